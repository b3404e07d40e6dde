//! Runs a draft's `schema.sql` on a copy of the app's data.

use std::ffi::CString;

use snug_core::app_db::{
    generated, names,
    sql_text::{Verb, first_word, skip_filler},
};
use snug_schemas::text::shortened;

use crate::data::{Effect, Scratch, Table, Tried};

const MAX_BYTES: usize = 64 << 10;

pub struct Migrated {
    pub data: Scratch,
    /// It has tables only if it touches rows in columns that were there, which only the user may allow.
    pub effect: Effect,
}

pub fn migrate(data: &Scratch, script: &str) -> Tried<Migrated> {
    run(data, script).map_err(|cause| match data.emptied().map(|empty| run(&empty, script)) {
        Ok(Err(same)) if same == cause => format!("schema.sql: {cause}"),
        // The rest of the message could quote a row, and the builder reads none.
        _ => {
            format!(
                "schema.sql fails on the stored rows: {}",
                shortened(cause.split(':').next().unwrap_or(""), 40)
            )
        }
    })
}

fn run(before: &Scratch, script: &str) -> Tried<Migrated> {
    let data = before.copy().map_err(|error| error.to_string())?;
    let mut counted = Vec::new();
    for sql in statements(script)? {
        match Verb::of(sql) {
            Verb::Rows | Verb::Define => {
                counted.push(data.run(sql).map_err(|cause| format!("{cause}, in {}", shortened(sql, 200)))?)
            }
            // Habits that mean nothing here: all of it is stored at once, or none.
            Verb::Begin | Verb::Commit => {}
            _ if first_word(sql).eq_ignore_ascii_case("PRAGMA") => {}
            _ => return Err(format!("this kind of statement is not allowed: {}", shortened(sql, 200))),
        }
    }
    let check =
        || names::check(data.db()).and_then(|()| generated::check(data.db(), &generated::list(before.db())?));
    check().map_err(|error| error.to_string())?;
    if counted.is_empty() {
        return Ok(Migrated { data, effect: Effect { statements: counted, tables: Vec::new() } });
    }
    let mut effect = Effect::between(before, &data, counted)?;
    let old = before.tables().map_err(|error| error.to_string())?;
    let is_touched = |table: &Table| {
        let mut rows =
            effect.tables.iter().filter(|diff| diff.table.name == table.name).flat_map(|diff| &diff.rows);
        rows.any(|row| row.differs_within(table.columns.len()))
    };
    // Otherwise the new tables and columns stay in, since they show where values go.
    if !old.iter().any(is_touched) {
        effect.tables.clear();
    }
    Ok(Migrated { data, effect })
}

fn statements(script: &str) -> Tried<Vec<&str>> {
    if script.len() > MAX_BYTES {
        return Err(format!("it may have at most {MAX_BYTES} bytes"));
    }
    // Only SQLite knows which semicolons are in strings or in a trigger's body.
    // SAFETY: it reads the string up to its NUL, and keeps nothing.
    let is_whole = |sql: &str| {
        CString::new(sql).is_ok_and(|sql| unsafe { rusqlite::ffi::sqlite3_complete(sql.as_ptr()) } == 1)
    };
    let (mut statements, mut rest) = (Vec::new(), skip_filler(script));
    while !rest.is_empty() {
        let end = rest
            .match_indices(';')
            .map(|(at, _)| at)
            .find(|&at| is_whole(&rest[..=at]))
            .unwrap_or(rest.len());
        statements.push(&rest[..end]);
        rest = skip_filler(&rest[end..]);
    }
    Ok(statements)
}
