//! Writes SQLite's values as JSON, converted as sql.js converts them.
//!
//! A large result spends half its time here. It is a crate of its own so that it can be compiled
//! for speed, where the rest of the host is compiled for size.

use rusqlite::{Row, types::ValueRef};
use serde::Serialize;

/// Appends an array, and says whether `json` then has at most `limit` bytes. If not, the array may
/// be unfinished. Text is copied as it is, and SQLite's is not always UTF-8.
#[inline(never)]
pub fn write_row(json: &mut Vec<u8>, row: &Row, limit: usize) -> rusqlite::Result<bool> {
    json.push(b'[');
    for column in 0..row.as_ref().column_count() {
        if column > 0 {
            json.push(b',');
        }
        write_cell(json, row.get_ref(column)?);
        if json.len() >= limit {
            return Ok(false);
        }
    }
    json.push(b']');
    Ok(true)
}

fn write_cell(json: &mut Vec<u8>, cell: ValueRef) {
    match cell {
        ValueRef::Null => json.extend_from_slice(b"null"),
        ValueRef::Integer(number) => write(json, number),
        // `JSON.parse` reads a number this large as infinity.
        ValueRef::Real(f64::INFINITY) => json.extend_from_slice(b"1e999"),
        ValueRef::Real(f64::NEG_INFINITY) => json.extend_from_slice(b"-1e999"),
        ValueRef::Real(number) => write(json, number),
        ValueRef::Text(bytes) if bytes.iter().all(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\') => {
            json.push(b'"');
            json.extend_from_slice(bytes);
            json.push(b'"');
        }
        ValueRef::Text(bytes) => write(json, String::from_utf8_lossy(bytes)),
        ValueRef::Blob(bytes) => write(json, bytes),
    }
}

fn write(json: &mut Vec<u8>, value: impl Serialize) {
    serde_json::to_writer(json, &value).expect("a vector takes any write");
}
