//! The `exec` operation: one statement of the app's.

use std::{ffi::c_int, ptr, sync::atomic::Ordering::Relaxed};

use rusqlite::{Connection, Statement, ffi};
use snug_schemas::{
    frames::DbResult,
    json::{Json, Rows},
};

use super::{
    Ahead, AppDb, DbError, Outcome,
    counters::Counters,
    generated,
    guard::Mode,
    names,
    sql_text::{Verb, first_word, is_filler, skip_filler},
    values,
};

/// A longer statement holds its own data, and so would only fill SQLite's memory if it were kept.
const CACHED_SQL_BYTES: usize = 16 << 10;

impl AppDb {
    pub(super) fn exec(&self, sql: &str, params: &[Json], ahead: Ahead) -> Outcome {
        let sql = self.only_statement(sql)?;
        self.counters.aim(sql, self.db.changes() as i64);
        let outcome = match Verb::of(sql) {
            Verb::Rows => {
                self.with_statement(sql, |statement| self.count(statement, params, ahead)).flatten()
            }
            Verb::Define => return self.define(sql, params),
            Verb::Vacuum => self.guard.in_mode(Mode::Vacuum, || self.run_once(sql, params)),
            _ => self.run_once(sql, params),
        };
        outcome.map_err(|error| self.blame(error))
    }

    /// The statement without what surrounds it. Nothing has run if there is a second one.
    fn only_statement<'a>(&self, sql: &'a str) -> Result<&'a str, DbError> {
        // Like a C string, SQL ends at a NUL.
        let sql = skip_filler(sql.split('\0').next().unwrap_or("")).trim_end_matches(is_filler);
        if !sql.contains(';') {
            return Ok(sql);
        }
        // Only SQLite knows which semicolons are in strings or in a trigger's body.
        let length = self.guard.in_mode(Mode::Probe, || first_statement_length(&self.db, sql));
        match length.and_then(|length| sql.split_at_checked(length)) {
            Some((first, rest)) if skip_filler(rest).is_empty() => Ok(first),
            Some(_) => Err(DbError::MultiStatement),
            // It does not compile. Compiling it again will say why.
            None => Ok(sql),
        }
    }

    fn run_once(&self, sql: &str, params: &[Json]) -> Outcome {
        values::run(&mut self.db.prepare(sql)?, params, None)
    }

    pub(super) fn only_reads(&self, sql: &str) -> bool {
        self.only_statement(sql).and_then(|sql| self.with_statement(sql, |it| it.readonly())).unwrap_or(false)
    }

    fn with_statement<T>(&self, sql: &str, work: impl FnOnce(&mut Statement) -> T) -> Result<T, DbError> {
        let mut statement = self.db.prepare_cached(sql)?;
        let value = work(&mut statement);
        if sql.len() > CACHED_SQL_BYTES {
            statement.discard();
        }
        Ok(value)
    }

    /// Runs DDL, and takes it back if it leaves something that no user file could hold.
    fn define(&self, sql: &str, params: &[Json]) -> Outcome {
        let alters = first_word(sql).eq_ignore_ascii_case("ALTER");
        let known = alters.then(|| generated::list(&self.db)).transpose()?;
        self.all_or_nothing(&mut || {
            let result = self.run_once(sql, params).map_err(|error| self.blame(error))?;
            names::check(&self.db)?;
            known.iter().try_for_each(|known| generated::check(&self.db, known))?;
            Ok(result)
        })
    }

    /// For a statement that can fail in the host's eyes after SQLite has carried it out.
    fn all_or_nothing(&self, work: &mut dyn FnMut() -> Outcome) -> Outcome {
        let was_in_transaction = self.in_transaction();
        self.command("SAVEPOINT snug_statement")?;
        let outcome =
            work().and_then(|result| Ok(self.command("RELEASE snug_statement").map(|()| result)?));
        if outcome.is_err() && !was_in_transaction {
            self.roll_back();
        } else if outcome.is_err() && self.in_transaction() {
            self.command("ROLLBACK TO snug_statement")?;
            self.command("RELEASE snug_statement")?;
        }
        outcome
    }

    fn count(&self, statement: &mut Statement, params: &[Json], ahead: Ahead) -> Outcome {
        if statement.readonly() {
            return values::run(statement, params, ahead);
        }
        let before = self.db.total_changes();
        let outcome = match statement.column_count() {
            0 => values::run(statement, params, None),
            // What `RETURNING` gives may turn out too large.
            _ => self.all_or_nothing(&mut || values::run(statement, params, None)),
        };
        self.counters.last.store(self.db.changes() as i64, Relaxed);
        self.counters.total.fetch_add((self.db.total_changes() - before) as i64, Relaxed);
        outcome
    }

    fn blame(&self, error: DbError) -> DbError {
        self.guard.refusal().unwrap_or(error)
    }

    /// What an app can learn about its earlier statements.
    pub(super) fn history(&self) -> History {
        let Counters { last, total, .. } = &*self.counters;
        History { row_id: self.db.last_insert_rowid(), last: last.load(Relaxed), total: total.load(Relaxed) }
    }

    /// Hides from the app whatever has run since `history` was taken.
    pub(super) fn restore(&self, history: History) {
        // SAFETY: the handle is this open connection's own.
        unsafe { ffi::sqlite3_set_last_insert_rowid(self.db.handle(), history.row_id) };
        self.counters.last.store(history.last, Relaxed);
        self.counters.total.store(history.total, Relaxed);
    }
}

pub fn no_rows() -> DbResult {
    DbResult::Table { rows: Rows::default(), columns: Vec::new() }
}

fn first_statement_length(db: &Connection, sql: &str) -> Option<usize> {
    let (mut statement, mut tail) = (ptr::null_mut(), ptr::null());
    let length = c_int::try_from(sql.len()).ok()?;
    // SAFETY: SQLite reads `length` bytes of `sql` and points `tail` into them. The statement is
    // finalised unused, and finalising a null one does nothing.
    let code = unsafe {
        let code =
            ffi::sqlite3_prepare_v3(db.handle(), sql.as_ptr().cast(), length, 0, &mut statement, &mut tail);
        ffi::sqlite3_finalize(statement);
        code
    };
    (code == ffi::SQLITE_OK).then(|| tail.addr() - sql.as_ptr().addr())
}

#[derive(Clone, Copy)]
pub struct History {
    row_id: i64,
    last: i64,
    total: i64,
}
