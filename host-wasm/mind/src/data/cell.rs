//! One stored value, kept exactly. SQLite's text need not be UTF-8.

use std::cmp::Ordering;

use rusqlite::{
    Row, ToSql,
    types::{Assign, ValueRef},
};
use serde_json::Value;
use snug_schemas::{text::prefix, text::shortened};

const SHOWN_UNITS: usize = 500;
const CONTEXT_BYTES: usize = 30;
/// JavaScript rounds whole numbers past this.
const EXACT: u64 = 1 << 53;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Vec<u8>),
    Blob(Vec<u8>),
}

impl Cell {
    pub fn all(row: &Row) -> rusqlite::Result<Vec<Self>> {
        let cell = |value| match value {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(number) => Self::Integer(number),
            ValueRef::Real(number) => Self::Real(number),
            ValueRef::Text(bytes) => Self::Text(bytes.to_vec()),
            ValueRef::Blob(bytes) => Self::Blob(bytes.to_vec()),
        };
        (0..row.as_ref().column_count()).map(|index| row.get_ref(index).map(cell)).collect()
    }

    /// As a person or a model reads it.
    pub fn shown(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) if number.unsigned_abs() > EXACT => number.to_string().into(),
            Self::Integer(number) => (*number).into(),
            Self::Real(number) if !number.is_finite() => number.to_string().into(),
            // The last digits of a sum are the noise of binary fractions.
            Self::Real(number) => match format!("{number:.14e}").parse().unwrap_or(*number) {
                whole if whole == (whole as i64) as f64 && whole.abs() < EXACT as f64 => {
                    (whole as i64).into()
                }
                number => number.into(),
            },
            Self::Text(bytes) => shortened(&String::from_utf8_lossy(bytes), SHOWN_UNITS).into(),
            Self::Blob(bytes) => format!("({} bytes)", bytes.len()).into(),
        }
    }

    /// An old and a new value, shown so that they differ if they do. Long texts start near their first difference.
    pub fn shown_beside(&self, new: &Self) -> (Value, Value) {
        if let (Self::Text(old), Self::Text(new)) = (self, new)
            && old != new
            && old.len().max(new.len()) > SHOWN_UNITS
        {
            let [old, new] = [old, new].map(|bytes| String::from_utf8_lossy(bytes));
            let start = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
            let ends = old.as_bytes()[start..].iter().rev().zip(new.as_bytes()[start..].iter().rev());
            let end = ends.take_while(|(old, new)| old == new).count().saturating_sub(CONTEXT_BYTES);
            let window = |text: &str| {
                let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
                let part = &text[from..text.ceil_char_boundary(text.len() - end)];
                let (shown, mark) = (prefix(part, SHOWN_UNITS), |is_cut| if is_cut { "…" } else { "" });
                let hidden = match part[shown.len()..].chars().count() {
                    0 => String::new(),
                    count => format!(" (and {count} more characters that may differ)"),
                };
                format!("{}{shown}{}{hidden}", mark(from > 0), mark(from + shown.len() < text.len())).into()
            };
            return (window(&old), window(&new));
        }
        match (self.shown(), new.shown()) {
            (old, shown) if old == shown && self != new => {
                (old, format!("{} (changed)", shown.as_str().map_or(shown.to_string(), str::to_owned)).into())
            }
            pair => pair,
        }
    }

    /// The order of SQLite's `BINARY` collation.
    pub fn order(&self, other: &Self) -> Ordering {
        fn rank(cell: &Cell) -> (u8, f64, i64, &[u8]) {
            match cell {
                Cell::Null => (0, 0.0, 0, &[]),
                Cell::Integer(number) => (1, *number as f64, *number, &[]),
                Cell::Real(number) => (1, *number, *number as i64, &[]),
                Cell::Text(bytes) => (2, 0.0, 0, bytes),
                Cell::Blob(bytes) => (3, 0.0, 0, bytes),
            }
        }
        rank(self).partial_cmp(&rank(other)).unwrap_or(Ordering::Equal)
    }
}

impl ToSql for Cell {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Null => ValueRef::Null,
            Self::Integer(number) => ValueRef::Integer(*number),
            Self::Real(number) => ValueRef::Real(*number),
            Self::Text(bytes) => ValueRef::Text(bytes),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
        };
        value.to_sql(assign)
    }
}
