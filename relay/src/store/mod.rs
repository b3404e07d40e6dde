//! The relay's one SQLite file. The server and each command open it side by side.

mod cache;
mod columns;
pub(crate) mod meta;
pub(crate) mod record;
pub(crate) mod rows;
pub(crate) mod secrets;

use std::{
    fs,
    os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, PermissionsExt},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

pub(crate) use cache::Cache;
pub(crate) use columns::{AsJson, Word};
use rusqlite::{Connection, TransactionBehavior};
use snug_schemas::relay::ConnectionKey;

use crate::{Error, Result};

pub const FILE_NAME: &str = "relay.sqlite";
/// The space that the owner's devices share.
pub const OWNER_SPACE: u32 = 1;

/// The format version is the number of these that have run. Never edit one: add another.
const MIGRATIONS: &[&str] = &[include_str!("1.sql"), include_str!("2.sql")];

#[derive(Clone)]
pub struct Store(Arc<Open>);

struct Open {
    db: Mutex<Connection>,
    /// Closing any handle drops the process's locks on the file, so this one lives as long as `db`.
    file: fs::File,
}

/// Differs from an earlier one whenever any process has written in between.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Revision([u8; 4]);

impl Store {
    pub fn open(directory: &Path) -> Result<Self> {
        let path = directory.join(FILE_NAME);
        let cannot = |cause: String| Error::Setup(format!("cannot open {}: {cause}", path.display()));
        create_private(directory, &path).map_err(|error| cannot(error.to_string()))?;
        Self::connect(&path).map_err(|error| match error {
            Error::Storage(error) => cannot(error.to_string()),
            other => other,
        })
    }

    fn connect(path: &Path) -> Result<Self> {
        let db = Connection::open(path)?;
        // With a rollback journal and `secure_delete`, a revoked credential is gone at the commit.
        // A WAL would keep a copy.
        db.execute_batch("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;")?;
        let store = Self(Arc::new(Open { db: Mutex::new(db), file: fs::File::open(path)? }));
        store.write(migrate)?;
        Ok(store)
    }

    /// For a single statement, or for several that need not agree with each other.
    pub(crate) fn db(&self) -> MutexGuard<'_, Connection> {
        // A panic rolls its transaction back, so the connection stays usable.
        self.0.db.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work` as one transaction, which is on disk when this returns.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut db = self.db();
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = work(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }

    /// [`Self::write`], away from the threads that serve.
    pub(crate) async fn write_async<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.clone();
        tokio::task::spawn_blocking(move || store.write(work)).await.map_err(std::io::Error::from)?
    }

    /// The data directory.
    pub(crate) fn directory(&self) -> std::path::PathBuf {
        Path::new(self.db().path().unwrap_or_default()).with_file_name("")
    }

    /// Read under SQLite's lock, so it is never that of a commit which then fails.
    fn revision(&self) -> Result<Revision> {
        let mut db = self.db();
        let reading = db.transaction()?;
        reading.prepare_cached("SELECT 1 FROM meta")?.exists([])?;
        self.peek_revision()
    }

    /// For noticing that any process has written. It may be that of a commit which is not complete.
    pub(crate) fn revision_hint(&self) -> Option<Revision> {
        self.peek_revision().ok()
    }

    /// The header's change counter, which every commit raises outside WAL mode. Reading it takes one
    /// system call, where a query takes several. <https://sqlite.org/fileformat.html#file_change_counter>
    fn peek_revision(&self) -> Result<Revision> {
        let mut counter = [0; 4];
        self.0.file.read_exact_at(&mut counter, 24)?;
        Ok(Revision(counter))
    }
}

/// For `(space, app_id, slot) = (?, ?, ?)`.
pub(crate) fn key_of(key: &ConnectionKey) -> (u32, &str, &str) {
    (key.space, &key.app_id, &key.slot)
}

/// A time as it is stored. Later times sort later.
pub(crate) fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

/// SQLite gives its journal the mode of the database.
fn create_private(directory: &Path, file: &Path) -> std::io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    if !file.exists() {
        fs::OpenOptions::new().append(true).create(true).mode(0o600).open(file)?;
    }
    // A file that was restored from a backup may have lost its mode.
    fs::set_permissions(file, fs::Permissions::from_mode(0o600))
}

pub(crate) fn migrate(db: &Connection) -> Result<()> {
    let found = db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    let missing = MIGRATIONS.get(found..).ok_or(Error::TooNew { found, known: MIGRATIONS.len() })?;
    for (migration, version) in missing.iter().zip(found as u32 + 1..) {
        db.execute_batch(migration)?;
        db.pragma_update(None, "user_version", version)?;
    }
    Ok(())
}
