//! A statement's rows as JSON, under the size limit.

use rusqlite::Statement;
use snug_cells::write_row;
use snug_schemas::{
    frames::DbResult,
    json::{Rows, to_text},
    limits::{DB_FRAME_BYTES, DB_RESULT_BYTES},
    transport::NO_ROWS_AHEAD,
};

use super::{DbError, Outcome, memory::check_room_to_read};

/// Takes rows that go [ahead of their frame](snug_schemas::transport). The app then reads some
/// while the next are being found.
pub type Ahead<'a> = Option<&'a dyn Fn(&str)>;

/// Chromium passes a message of over 64 KB through shared memory, which is slower.
const PIECE_BYTES: usize = 30 << 10;

/// Runs a statement whose parameters are bound.
pub fn read(statement: &mut Statement, ahead: Ahead) -> Outcome {
    let mut sent_bytes = 0;
    let outcome = write_table(statement, ahead, &mut sent_bytes);
    if let Some(send) = ahead.filter(|_| outcome.is_err() && sent_bytes > 0) {
        send(NO_ROWS_AHEAD);
    }
    outcome
}

fn write_table(statement: &mut Statement, ahead: Ahead, sent_bytes: &mut usize) -> Outcome {
    let mut json = vec![b'['];
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next()? {
        check_room_to_read()?;
        if let Some(send) = ahead.filter(|_| json.len() > PIECE_BYTES) {
            let piece = close(json);
            // Where two pieces join, one comma takes the place of two brackets.
            *sent_bytes += piece.len() - 1;
            send(&piece);
            json = piece.into_bytes();
            json.truncate(1);
        } else if json.len() > 1 {
            json.push(b',');
        }
        if !write_row(&mut json, row, DB_RESULT_BYTES.saturating_sub(*sent_bytes + "]".len()))? {
            return Err(too_large());
        }
    }
    drop(rows);

    // Only now are the names certain: a changed schema recompiles the statement at its first step.
    let columns: Vec<_> = statement.column_names().map(|name| name.to_owned().into()).collect();
    let rest = close(json);
    // A frame that is refused later would leave the rows ahead of it to the next one.
    if *sent_bytes > 0 && *sent_bytes + rest.len() + to_text(&columns).len() > DB_FRAME_BYTES {
        return Err(too_large());
    }
    // SAFETY: the loop above writes an array, and `write_row` each array in it.
    Ok(DbResult::Table { rows: unsafe { Rows::written(rest) }, columns })
}

/// SQLite's text is not always UTF-8. Mending it replaces no ASCII, so the JSON stays whole.
fn close(mut json: Vec<u8>) -> String {
    json.push(b']');
    String::from_utf8(json).unwrap_or_else(|bytes| String::from_utf8_lossy(bytes.as_bytes()).into_owned())
}

fn too_large() -> DbError {
    DbError::TooLarge(format!(
        "the result is over {DB_RESULT_BYTES} bytes as JSON; select fewer rows or columns"
    ))
}
