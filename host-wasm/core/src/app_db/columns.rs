//! What SQLite knows of a table's columns.

use rusqlite::{Connection, Row};

use super::{DbError, sql_text::quote};

pub struct Column {
    pub name: String,
    /// The type as it was declared.
    pub r#type: String,
    pub is_not_null: bool,
    pub default: Option<String>,
    pub is_key: bool,
    /// It is the only key and an `INTEGER`, so in a table with rowids it is the rowid.
    pub is_row_id: bool,
}

impl Column {
    pub fn is_in(&self, columns: &[Self]) -> bool {
        columns.iter().any(|other| other.name.eq_ignore_ascii_case(&self.name))
    }
}

/// Those that hold values of their own, so not the generated ones. Empty if there is no such table.
pub fn columns(db: &Connection, table: &str) -> rusqlite::Result<Vec<Column>> {
    let read = |row: &Row| {
        let (name, r#type, is_not_null) = (row.get(1)?, row.get(2)?, row.get(3)?);
        Ok(Column { name, r#type, is_not_null, default: row.get(4)?, is_key: row.get(5)?, is_row_id: false })
    };
    let mut statement = db.prepare(&format!("PRAGMA main.table_info({})", quote(table)))?;
    let mut columns: Vec<_> = statement.query_map([], read)?.collect::<Result<_, _>>()?;
    if let [key] = &mut columns.iter_mut().filter(|column| column.is_key).collect::<Vec<_>>()[..] {
        key.is_row_id = key.r#type.eq_ignore_ascii_case("INTEGER");
    }
    Ok(columns)
}

/// SQLite adds a generated column without computing it for the rows that are there. A row for which
/// it fails could not be inserted again, and so not be written to a user file.
pub(super) fn check_generated(db: &Connection) -> Result<(), DbError> {
    let sql = "SELECT t.name, c.name FROM main.sqlite_master t, pragma_table_xinfo(t.name, 'main') c
               WHERE t.type = 'table' AND t.sql LIKE '%AS%' AND c.hidden = 2";
    for (table, column) in
        db.prepare(sql)?.query_map([], |row| row.try_into())?.collect::<Result<Vec<(String, String)>, _>>()?
    {
        let compute = format!("SELECT count({}) FROM main.{} NOT INDEXED", quote(&column), quote(&table));
        db.execute_batch(&compute).map_err(|error| match error.into() {
            DbError::Sql(cause) => {
                DbError::Sql(format!("`{column}` cannot be computed for a row of `{table}`: {cause}"))
            }
            other => other,
        })?;
    }
    Ok(())
}
