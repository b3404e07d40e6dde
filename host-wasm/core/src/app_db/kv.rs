//! The key-value table, which also holds the app's `localStorage`.
//!
//! Hooks save state whenever it changes, and never retry. So a write that arrives inside the app's
//! own transaction must outlive that transaction, however it ends. It is numbered and committed to
//! a second database, the log. The app's file records the last number that it holds, in the same
//! transaction as the value; any rollback takes the number back too, and what is missing is applied
//! again.

use rusqlite::{OptionalExtension, params};
use snug_schemas::{frames::DbResult, json::Json};

use super::{AppDb, DbError, Op, Outcome, guard::Mode};
use crate::storage::{Database, DiskError, Files};

pub const CREATE_TABLE: &str = "CREATE TABLE IF NOT EXISTS snug_kv (key TEXT PRIMARY KEY, value TEXT)";

/// Followed by the item's key as a JSON string.
const LOCAL_STORAGE: &str = "localStorage:";

/// The header field that holds the last number. An app cannot set it.
pub const MARK: &str = "application_id";

pub struct KvWrite {
    pub key: String,
    /// `None` removes the key.
    pub value: Option<Json>,
}

impl KvWrite {
    pub fn local_storage(key: &Json, value: Option<Json>) -> Self {
        Self { key: format!("{LOCAL_STORAGE}{}", key.get()), value }
    }
}

impl AppDb {
    /// Keys and values, each a JSON string.
    pub fn local_storage(&self) -> Result<Vec<(Json, Json)>, DbError> {
        self.command(CREATE_TABLE)?;
        let mut statement = self.db.prepare(
            "SELECT substr(key, length(?1) + 1), value FROM main.snug_kv
             WHERE key > ?1 || '\"' AND key < ?1 || '#' ORDER BY rowid",
        )?;
        let mut rows = statement.query([LOCAL_STORAGE])?;
        let mut items = Vec::new();
        while let Some(row) = rows.next()? {
            let string =
                |column| Json::parse(row.get(column).ok()?).ok().filter(|json| json.get().starts_with('"'));
            items.extend(string(0).zip(string(1)));
        }
        Ok(items)
    }

    pub(super) fn clear_local_storage(&mut self) -> Outcome {
        for (key, _) in self.local_storage()? {
            self.run_alone(&Op::KvWrite(KvWrite::local_storage(&key, None)), None)?;
        }
        Ok(DbResult::Nothing)
    }

    pub(super) fn read_kv(&self, key: &str) -> Outcome {
        // The app's own SQL may have dropped the table.
        self.command(CREATE_TABLE)?;
        let mut statement =
            self.db.prepare_cached("SELECT CAST(value AS TEXT) FROM main.snug_kv WHERE key = ?")?;
        match statement.query_row([key], |row| row.get::<_, Option<String>>(0)).optional()? {
            None => Ok(DbResult::Nothing),
            Some(None) => Ok(DbResult::Value(Json::default())),
            Some(Some(text)) => Json::parse(text).map(DbResult::Value).map_err(|_| DbError::NotJson),
        }
    }

    pub(super) fn write_kv(&self, key: &str, value: Option<&str>) -> Outcome {
        self.command(CREATE_TABLE)?;
        let history = self.history();
        let written = match value {
            // Hooks write every key back as soon as they have read it, which should cost no commit.
            Some(value) => self
                .db
                .prepare_cached(
                    "INSERT INTO main.snug_kv (key, value) VALUES (?1, ?2)
                     ON CONFLICT DO UPDATE SET value = ?2 WHERE value IS NOT ?2",
                )?
                .execute([key, value]),
            None => self.db.prepare_cached("DELETE FROM main.snug_kv WHERE key = ?")?.execute([key]),
        };
        self.restore(history);
        written?;
        Ok(DbResult::Nothing)
    }

    /// A write inside the app's transaction.
    pub(super) fn write_kv_logged(&mut self, write: &KvWrite) -> Outcome {
        let (number, value) = (self.db.number(MARK)? + 1, write.value.as_ref().map(Json::get));
        // It has to fit after a rollback too, which takes back any room that the transaction freed.
        if self.size_at_begin + self.kv_log.size()? + value.map_or(0, str::len) as i64 > self.limit {
            return Err(DbError::full());
        }
        self.write_kv(&write.key, value)?;
        self.kv_log.append(number, &write.key, value)?;
        self.set_mark(number)?;
        Ok(DbResult::Nothing)
    }

    /// Applies again what a rollback or a crash took back, and empties the log when it can.
    pub(super) fn settle_kv(&mut self) -> Result<(), DbError> {
        if self.kv_log.is_settled() {
            return Ok(());
        }
        // These writes were acknowledged, so the limit does not apply to them.
        let limit = self.limit;
        self.set_limit(i64::MAX);
        let replayed = self.replay_log();
        self.set_limit(limit);
        replayed?;
        if !self.in_transaction() {
            self.db.flush()?;
            self.kv_log.clear()?;
        }
        Ok(())
    }

    fn replay_log(&mut self) -> Result<(), DbError> {
        for (number, key, value) in self.kv_log.after(self.db.number(MARK)?)? {
            match self.write_kv(&key, value.as_deref()) {
                // If the app's own trigger refuses the write, trying for ever would not help.
                Ok(_) | Err(DbError::Sql(_)) => self.set_mark(number)?,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn set_mark(&self, number: i64) -> rusqlite::Result<()> {
        self.guard.in_mode(Mode::Host, || self.db.execute_batch(&format!("PRAGMA {MARK} = {number}")))
    }
}

/// Most apps never need the log, so its files stay empty until one does.
pub struct KvLog {
    unused: Option<Files>,
    db: Option<Database>,
    is_settled: bool,
}

impl KvLog {
    pub fn open(files: Files) -> Result<Self, DbError> {
        let is_empty = files.is_empty()?;
        let mut log = Self { unused: Some(files), db: None, is_settled: true };
        if !is_empty {
            log.is_settled = log.after(i64::MIN)?.is_empty();
        }
        Ok(log)
    }

    fn size(&self) -> rusqlite::Result<i64> {
        self.db.as_ref().filter(|_| !self.is_settled).map_or(Ok(0), Database::size)
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn flush(&self) -> Result<(), DiskError> {
        self.db.as_ref().map_or(Ok(()), Database::flush)
    }

    pub fn is_flushed(&self) -> bool {
        self.db.as_ref().is_none_or(Database::is_flushed)
    }

    fn append(&mut self, number: i64, key: &str, value: Option<&str>) -> Result<(), DbError> {
        self.is_settled = false;
        let sql = "INSERT OR REPLACE INTO log VALUES (?, ?, ?)";
        self.db()?.prepare_cached(sql)?.execute(params![number, key, value])?;
        Ok(())
    }

    fn after(&mut self, number: i64) -> Result<Vec<(i64, String, Option<String>)>, DbError> {
        let mut statement =
            self.db()?.prepare_cached("SELECT * FROM log WHERE number > ? ORDER BY number")?;
        Ok(statement.query_map([number], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    fn clear(&mut self) -> Result<(), DbError> {
        let db = self.db()?;
        db.execute_batch("DELETE FROM log")?;
        db.flush()?;
        self.is_settled = true;
        Ok(())
    }

    fn db(&mut self) -> Result<&Database, DbError> {
        if let Some(files) = self.unused.take() {
            let db = Database::open(files)?;
            // Only the latest write of a key matters, so the log is never larger than the table.
            db.execute_batch(
                "CREATE TABLE IF NOT EXISTS log (number INTEGER PRIMARY KEY, key TEXT UNIQUE, value TEXT)",
            )?;
            self.db = Some(db);
        }
        self.db.as_ref().ok_or_else(|| DiskError::Other("the app must be started again".to_owned()).into())
    }
}
