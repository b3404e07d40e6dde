//! SQLite adds a generated column without computing it for the rows that are there. A row for which
//! it fails could not be inserted again, and so not be written to a user file.

use rusqlite::Connection;

use super::{DbError, sql_text::quote};

/// The generated columns that are not stored, each with its table first.
pub fn list(db: &Connection) -> Result<Vec<(String, String)>, DbError> {
    let sql = "SELECT t.name, c.name FROM main.sqlite_master t, pragma_table_xinfo(t.name, 'main') c
               WHERE t.type = 'table' AND c.hidden = 2";
    Ok(db.prepare(sql)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

/// Computes every one that is not among the `known`.
pub fn check(db: &Connection, known: &[(String, String)]) -> Result<(), DbError> {
    for (table, column) in list(db)?.iter().filter(|it| !known.contains(it)) {
        let compute = format!("SELECT count({}) FROM main.{} NOT INDEXED", quote(column), quote(table));
        db.execute_batch(&compute).map_err(|error| match error.into() {
            DbError::Sql(cause) => {
                DbError::Sql(format!("`{column}` cannot be computed for a row of `{table}`: {cause}"))
            }
            other => other,
        })?;
    }
    Ok(())
}
