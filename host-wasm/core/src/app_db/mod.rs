//! One app's own database, and the operations that the app may run on it.

mod columns;
mod counters;
mod error;
mod exec;
mod functions;
pub mod generated;
mod group;
pub mod guard;
mod image;
mod kv;
mod memory;
pub mod names;
mod rollback;
mod rows;
pub mod sql_text;
mod values;

use std::sync::Arc;

use rusqlite::{config::DbConfig, limits::Limit};
use snug_schemas::{
    api::FailureCode,
    frames::{DbRequest, DbResult},
    json::Json,
    limits::USER_FILE_BYTES,
};

pub use self::{
    columns::{Column, columns},
    error::DbError,
    kv::{CREATE_TABLE as CREATE_KV_TABLE, KvWrite},
    rows::Ahead,
};
use self::{counters::Counters, guard::Guard, kv::KvLog, memory::HEAP_BYTES, rollback::Abandoned};
use crate::{
    error::{Error, Result},
    platform::Clock,
    storage::{Database, DiskError, PAGE_BYTES, Store},
};

/// Follows a database's name, for the name of its [`kv`] log.
pub const LOG_SUFFIX: &str = "-kv";

/// The longest string, blob or row.
const VALUE_BYTES: i32 = 16 << 20;
/// An app's temporary tables, which stay in memory.
const TEMP_BYTES: usize = 32 << 20;

pub type Outcome = std::result::Result<DbResult, DbError>;

pub enum Op {
    Exec { sql: String, params: Vec<Json> },
    KvGet { key: String },
    KvWrite(KvWrite),
    ClearLocalStorage,
    Export,
    Import { base64: String },
}

impl Op {
    /// Whether it is certain to change nothing.
    pub fn is_read(&self) -> bool {
        match self {
            Self::Exec { sql, .. } => sql_text::first_word(sql).eq_ignore_ascii_case("SELECT"),
            Self::KvGet { .. } | Self::Export => true,
            _ => false,
        }
    }
}

impl From<DbRequest> for Op {
    fn from(request: DbRequest) -> Self {
        match request {
            DbRequest::Exec(it) => {
                Self::Exec { sql: it.sql.into_string(), params: it.params.0.unwrap_or_default() }
            }
            DbRequest::KvGet(it) => Self::KvGet { key: it.key.into_string() },
            DbRequest::KvSet(it) => {
                Self::KvWrite(KvWrite { key: it.key.into_string(), value: Some(it.value) })
            }
            DbRequest::Export(_) => Self::Export,
            DbRequest::Import(it) => Self::Import { base64: it.bytes_base64.into_string() },
        }
    }
}

pub struct AppDb {
    db: Database,
    guard: Arc<Guard>,
    counters: Arc<Counters>,
    kv_log: KvLog,
    clock: Clock,
    abandoned: Option<Abandoned>,
    /// The size that the database may reach.
    limit: i64,
    /// Its size when the app's transaction began, which a rollback brings back.
    size_at_begin: i64,
    /// The savepoint that began it, if `BEGIN` did not.
    outer_savepoint: Option<String>,
}

impl AppDb {
    /// Makes an empty database, and gives its size. Only once this has succeeded may the hub name it.
    pub async fn create(store: &Store, name: &str) -> Result<i64> {
        let db = Database::open(store.files(name).await?)?;
        db.execute_batch(kv::CREATE_TABLE)?;
        db.flush()?;
        Ok(db.size()?)
    }

    pub async fn open(store: &Store, name: &str) -> Result<Self> {
        let log_name = format!("{name}{LOG_SUFFIX}");
        let (files, log_files) = futures::future::try_join(store.files(name), store.files(&log_name)).await?;
        if files.is_empty()? {
            return Err(Error::new(
                FailureCode::Corrupt,
                "the file with this app's data is missing or empty",
            ));
        }
        let clock = store.platform.clock();
        let mut db = Database::open(files)?;
        let (guard, counters) = confine(&mut db, clock)?;
        db.set_prepared_statement_cache_capacity(64);
        let mut this = Self {
            db,
            guard,
            counters,
            kv_log: KvLog::open(log_files)?,
            clock,
            abandoned: None,
            limit: i64::MAX,
            size_at_begin: 0,
            outer_savepoint: None,
        };
        this.settle_kv()?;
        Ok(this)
    }

    /// The bare database, for the host's own SQL. It keeps the functions that the app's schema may use.
    pub fn unguarded(mut self) -> Result<Database> {
        Guard::remove(&mut self.db)?;
        Ok(self.db)
    }

    /// A database whose size cannot be read cannot grow either.
    pub fn size(&self) -> i64 {
        self.db.size().unwrap_or(0)
    }

    /// A write that needs more than `bytes` fails. SQLite never sets it below the present size.
    pub fn set_limit(&mut self, bytes: i64) {
        self.limit = bytes;
        let pages = (bytes / PAGE_BYTES as i64).clamp(1, i32::MAX.into());
        self.guard.in_mode(guard::Mode::Host, || self.db.number(&format!("max_page_count = {pages}"))).ok();
    }

    pub fn limit(&self) -> i64 {
        self.limit
    }

    /// Whether the app has a transaction open.
    pub fn in_transaction(&self) -> bool {
        !self.db.is_autocommit()
    }

    pub fn flush(&self) -> std::result::Result<(), DiskError> {
        self.kv_log.flush()?;
        self.db.flush()
    }

    pub fn is_flushed(&self) -> bool {
        self.db.is_flushed() && self.kv_log.is_flushed()
    }

    fn apply(&mut self, op: &Op, ahead: Ahead) -> Outcome {
        self.guard.restart_deadline();
        match op {
            Op::Exec { sql, params } => {
                if !self.in_transaction() && sql_text::Verb::of(sql) == sql_text::Verb::Begin {
                    (self.size_at_begin, self.outer_savepoint) = (self.size(), sql_text::savepoint(sql));
                }
                self.exec(sql, params, ahead)
            }
            Op::KvGet { key } => self.read_kv(key),
            Op::KvWrite(write) => self.write_kv(&write.key, write.value.as_ref().map(Json::get)),
            Op::ClearLocalStorage => self.clear_local_storage(),
            Op::Export => self.export(),
            Op::Import { base64 } => self.import(base64),
        }
    }

    /// Runs one of the host's own statements that takes no parameters.
    fn command(&self, sql: &str) -> rusqlite::Result<()> {
        self.guard.restart_deadline();
        self.db.prepare_cached(sql)?.raw_execute().map(drop)
    }

    fn roll_back(&self) {
        if self.in_transaction() {
            // With a WAL this only drops pages from memory.
            self.command("ROLLBACK").ok();
        }
    }
}

/// Gives a connection that will run an app's SQL the limits, the functions and the guard for it.
pub fn confine(db: &mut Database, clock: Clock) -> rusqlite::Result<(Arc<Guard>, Arc<Counters>)> {
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, VALUE_BYTES)?;
    // The WebAssembly stack is small, and overflowing it would stop every app in the tab.
    db.set_limit(Limit::SQLITE_LIMIT_TRIGGER_DEPTH, 50)?;
    db.set_limit(Limit::SQLITE_LIMIT_EXPR_DEPTH, 400)?;
    db.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 2000)?;
    db.number(&format!("hard_heap_limit = {HEAP_BYTES}"))?;
    db.number(&format!("max_page_count = {}", USER_FILE_BYTES / PAGE_BYTES))?;
    db.number(&format!("temp.max_page_count = {}", TEMP_BYTES / PAGE_BYTES))?;
    db.execute_batch("PRAGMA cache_size = -16384; PRAGMA cell_size_check = ON")?;
    functions::register(db)?;
    Ok((Guard::install(db, clock)?, Counters::install(db)?))
}
