//! What SQLite knows of a table's columns.

use rusqlite::{Connection, Row};

use super::sql_text::quote;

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
