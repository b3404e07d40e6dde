//! An app's databases as whole files: making, copying, measuring and removing them.

use std::ops::{Deref, DerefMut};

use crate::{
    app_db::{AppDb, LOG_SUFFIX},
    error::Result,
    hub::files,
    platform::Notice,
    storage::{Database, DiskError, Lock, NewName, Store},
};

/// The kind of name that app data has.
pub const KIND: &str = "app";

/// How long an app holds still for a copy.
pub(crate) const STILL_MS: u32 = 3000;
const COPY_TRIES: u32 = 40;
const COPY_RETRY_MS: u32 = 250;

/// The lock of whoever runs or changes the app.
pub fn lock_name(app_id: &str) -> String {
    format!("app/{app_id}")
}

/// An app's committed data, to read. Call [`AppData::close`] when done.
pub struct AppData {
    db: Database,
    /// Either the app is kept from starting, or this is a copy.
    source: std::result::Result<Lock, NewName>,
}

impl AppData {
    pub async fn close(self, store: &Store) {
        drop(self.db);
        if let Err(copy) = self.source {
            store.discard(vec![copy.name.clone()]).await;
        }
    }
}

impl Deref for AppData {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.db
    }
}

impl DerefMut for AppData {
    fn deref_mut(&mut self) -> &mut Database {
        &mut self.db
    }
}

impl Store {
    /// The app's current database. It gets one when it first runs. The caller holds its lock.
    pub async fn app_file(&self, app_id: &str) -> Result<String> {
        if let Some(file) = self.hub(|hub| files::current(hub, app_id)).await? {
            return Ok(file);
        }
        let new = self.new_name(KIND).await?;
        let bytes = AppDb::create(self, &new.name).await?;
        self.hub(|hub| files::set_current(hub, app_id, &new.name, bytes)).await?;
        Ok(new.name.clone())
    }

    /// Opens what the hub has just given as the app's current database, or makes the first.
    pub async fn open_app(&self, app_id: &str, current: Option<String>) -> Result<(AppDb, String)> {
        let file = match current {
            Some(file) => file,
            None => self.app_file(app_id).await?,
        };
        Ok((AppDb::open(self, &file).await?, file))
    }

    /// Reads an app's data without stopping the app. `None` if it has never run.
    pub async fn read_app(&self, app_id: &str, hold_still: &dyn Fn()) -> Result<Option<AppData>> {
        let lock = self.lock_if_free(&lock_name(app_id)).await?;
        let Some(file) = self.hub(|hub| files::current(hub, app_id)).await? else { return Ok(None) };
        let source = match lock {
            Some(lock) => Ok(lock),
            None => Err(self
                .copy_app(&file, &|| {
                    self.platform.broadcast(Notice::HoldStill { app: app_id.to_owned() });
                    hold_still();
                })
                .await?),
        };
        let name = source.as_ref().map_or_else(|copy| &copy.name, |_| &file);
        Ok(Some(AppData { db: AppDb::open(self, name).await?.unguarded()?, source }))
    }

    /// Copies an app's database, whoever has it open. `when_moving` is called before another try.
    pub async fn copy_app(&self, file: &str, when_moving: &dyn Fn()) -> Result<NewName> {
        let copy = self.new_name(KIND).await?;
        let mut outcome = Err(DiskError::Busy);
        for _ in 0..COPY_TRIES {
            // The log goes first: what it loses meanwhile is in the main database by then.
            outcome = match self
                .copy(&format!("{file}{LOG_SUFFIX}"), &format!("{}{LOG_SUFFIX}", copy.name))
                .await
            {
                Ok(()) => self.copy(file, &copy.name).await,
                failed => failed,
            };
            if outcome != Err(DiskError::Busy) {
                break;
            }
            when_moving();
            self.platform.sleep(COPY_RETRY_MS).await;
        }
        if outcome.is_err() {
            self.discard(vec![copy.name.clone()]).await;
        }
        Ok(outcome.map(|()| copy)?)
    }

    /// Keeps a copy of the app's data that its user can go back to. The caller holds the app's lock.
    pub async fn snapshot(&self, app_id: &str, note: &str) -> Result<()> {
        let Some(file) = self.hub(|hub| files::current(hub, app_id)).await? else { return Ok(()) };
        let copy = self.copy_app(&file, &|| {}).await?;
        let pushed_out = self.hub(|hub| files::add_snapshot(hub, app_id, &copy.name, note)).await?;
        self.discard(pushed_out).await;
        Ok(())
    }

    /// Takes back the room of apps whose tabs closed without returning it.
    pub async fn reclaim_room(&self) -> Result<()> {
        for app_id in self.hub(files::open_apps).await? {
            let Some(_lock) = self.lock_if_free(&lock_name(&app_id)).await? else { continue };
            let Some(file) = self.hub(|hub| files::current(hub, &app_id)).await? else { continue };
            // A file that cannot be read cannot be exported either, so it needs no room.
            let size = AppDb::open(self, &file).await.map_or(0, |db| db.size());
            self.hub(|hub| files::release(hub, &file, size)).await?;
        }
        Ok(())
    }

    /// Removes databases that the hub no longer lists. One that stays is left for the next sweep.
    pub async fn discard(&self, files: Vec<String>) {
        for file in files {
            if !self.is_open(&file).await {
                self.remove(&format!("{file}{LOG_SUFFIX}")).await.ok();
                self.remove(&file).await.ok();
            }
        }
    }

    /// Removes what interrupted work left behind: each database with a made name that is neither
    /// listed nor still being made.
    pub async fn sweep(&self) -> Result<()> {
        let mut names = self.list().await?;
        names.retain(|name| name.contains('-') && !name.ends_with(LOG_SUFFIX));
        for name in self.hub(|hub| files::unlisted(hub, names)).await? {
            if let Some(_lock) = self.lock_if_free(&name).await? {
                // Its maker may have listed it since the first look.
                self.discard(self.hub(|hub| files::unlisted(hub, vec![name])).await?).await;
            }
        }
        Ok(())
    }
}
