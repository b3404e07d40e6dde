//! A statement's parameters, converted as sql.js converts them.

use rusqlite::{Statement, types::Value};
use snug_schemas::{json::Json, text::lossy};

use super::{Ahead, DbError, Outcome, rows};

pub fn run(statement: &mut Statement, params: &[Json], ahead: Ahead) -> Outcome {
    let expected = statement.parameter_count();
    if params.len() > expected {
        let given = params.len();
        return Err(DbError::Sql(format!(
            "the statement takes {expected} parameters, but {given} were given"
        )));
    }
    for (index, param) in (1..).zip(params) {
        let refused = || DbError::Sql(format!("parameter {index} is an object, which SQL cannot hold"));
        statement.raw_bind_parameter(index as usize, parameter(param).ok_or_else(refused)?)?;
    }

    rows::read(statement, ahead)
}

fn parameter(param: &Json) -> Option<Value> {
    let json = param.get();
    Some(match json.as_bytes().first()? {
        b'{' => return None,
        b'n' => Value::Null,
        b't' => 1.into(),
        b'f' => 0.into(),
        b'"' => {
            let mut text = lossy(&mut serde_json::Deserializer::from_str(json)).ok()?.into_owned();
            text.truncate(text.find('\0').unwrap_or(text.len()));
            text.into()
        }
        b'[' => {
            let byte = |element: &serde_json::value::RawValue| {
                element.get().parse::<f64>().map_or(0, |it| it as i64 as u8)
            };
            param.read::<Vec<_>>().ok()?.into_iter().map(byte).collect::<Vec<u8>>().into()
        }
        _ => {
            let number: f64 = json.parse().ok()?;
            // Anything else, `Date.now()` included, is a REAL, and apps have come to rely on that.
            if f64::from(number as i32) == number { (number as i32).into() } else { number.into() }
        }
    })
}
