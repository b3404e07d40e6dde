//! A few stored values of each column, from which a model learns how dates and names are spelled.

use serde_json::Value;
use snug_core::{error::Result, hub::all};
use snug_schemas::{text::shortened, user_file::KV_TABLE};

use super::{Scratch, cell::Cell, quote};
use crate::prompt::fence;

/// A column of text with no more values than this is listed whole, since questions name them.
const LISTED: usize = 8;
const SAMPLED: usize = 3;
const LOOKED_AT_ROWS: usize = 2000;
const VALUE_UNITS: usize = 40;
const KV_UNITS: usize = 240;
const ALL_UNITS: usize = 6000;

pub fn samples(data: &Scratch) -> Result<String> {
    let mut lines = String::new();
    for table in data.tables()? {
        if table.name == KV_TABLE {
            let sql = format!("SELECT key, substr(value, 1, {KV_UNITS}) FROM {KV_TABLE} LIMIT 20");
            for row in all(data.db(), &sql, &[], Cell::all)? {
                lines += &format!("{KV_TABLE}: {}\n", list(&row, KV_UNITS - 1));
            }
            continue;
        }
        for column in
            table.columns.iter().filter(|column| table.key != [(*column).clone()] || *column != "id")
        {
            let sql = format!(
                "SELECT DISTINCT it FROM (SELECT {} AS it FROM {} LIMIT {LOOKED_AT_ROWS}) WHERE it NOT NULL LIMIT {}",
                quote(column),
                quote(&table.name),
                LISTED + 1,
            );
            let mut values = all(data.db(), &sql, &[], Cell::all)?.concat();
            if values.len() > LISTED || !values.iter().all(|value| matches!(value, Cell::Text(_))) {
                values.truncate(SAMPLED);
            }
            if !values.is_empty() && lines.len() < ALL_UNITS {
                lines += &format!("{}.{column}: {}\n", table.name, list(&values, VALUE_UNITS));
            }
        }
    }
    Ok(fence("sample_values", &shortened(&lines, ALL_UNITS)))
}

/// As SQL would write them, each on one line.
fn list(values: &[Cell], units: usize) -> String {
    let literal = |cell: &Cell| match cell.shown() {
        Value::String(text) => {
            format!("'{}'", shortened(&text, units).replace(char::is_control, " ").replace('\'', "''"))
        }
        other => other.to_string(),
    };
    values.iter().map(literal).collect::<Vec<_>>().join(", ")
}
