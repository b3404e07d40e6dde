//! Lets SQLite use [`File`]s that are already open.
//!
//! Opening an OPFS file is asynchronous and SQLite is not, so a database's files are opened first
//! and lent here under a made-up name. Unlike a pool of handles, this leaves plain SQLite files on
//! the disk, and holds no file that its tab is not using.

use std::{
    cell::{Cell, RefCell},
    ffi::CStr,
    rc::Rc,
    sync::Once,
    time::Duration,
};

use litemap::LiteMap;
use rsqlite_vfs::{
    AccessMode, DeviceCharacteristics, LockLevel, OpenOptions, OpenRequest, OpenedFile, OsCallback,
    SQLiteIoMethods, SQLiteVfs, SyncOptions, VfsError, VfsErrorCode, VfsFile, VfsResult, VfsStore,
};

use super::{DiskError, File, memory::MemoryFile};
use crate::platform::Clock;

pub const NAME: &CStr = c"snug";

/// How long a write may wait for its flush. Half of the promised second is left for being late.
pub const FLUSH_AFTER_MS: u32 = 500;

thread_local! {
    static LENT: RefCell<LiteMap<String, Handle>> = RefCell::default();
    static LOANS: Cell<u64> = const { Cell::new(0) };
}

/// A database's two files, for as long as SQLite may use them.
pub struct Loan {
    pub name: String,
    wal: Handle,
}

impl Loan {
    pub fn new(main: Box<dyn File>, wal: Box<dyn File>, clock: Clock) -> Self {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            // SAFETY: `Once` serialises the registration, the default callbacks agree with each
            // other, and the registration is never dropped.
            let registered = unsafe { rsqlite_vfs::register_vfs::<Vfs, Vfs>("snug", Os(clock), false) };
            registered.expect("the VFS is registered once").into_raw();
        });
        let name = format!("db{}", LOANS.replace(LOANS.get() + 1));
        let wal = Handle::new(wal, clock);
        LENT.with_borrow_mut(|lent| {
            lent.insert(name.clone(), Handle::new(main, clock));
            lent.insert(format!("{name}-wal"), wal.clone());
        });
        Self { name, wal }
    }

    /// Makes every commit so far safe from a power cut.
    pub fn flush(&self) -> Result<(), DiskError> {
        if self.is_flushed() { Ok(()) } else { self.wal.flush() }
    }

    /// Empties the main file, if that can be done.
    pub fn erase(&self) {
        Handle::named(&self.name).map(|mut main| main.truncate(0));
    }

    pub fn is_flushed(&self) -> bool {
        self.wal.0.unflushed_since.get().is_none()
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        LENT.with_borrow_mut(|lent| {
            lent.remove(&self.name);
            lent.remove(&format!("{}-wal", self.name));
        });
    }
}

/// Stands in for the flush timers while a long statement keeps them from firing.
pub fn flush_overdue(now: f64) {
    LENT.with_borrow(|lent| {
        let overdue = |since: f64| now - since > f64::from(FLUSH_AFTER_MS);
        let logs = lent.iter().filter(|(name, _)| name.ends_with("-wal")).map(|(_, handle)| handle);
        for handle in logs.filter(|handle| handle.0.unflushed_since.get().is_some_and(overdue)) {
            // A file that fails stays unflushed, so its own timer tries again and reports it.
            handle.flush().ok();
        }
    });
}

#[derive(Clone)]
struct Handle(Rc<Shared>);

struct Shared {
    file: Box<dyn File>,
    clock: Clock,
    unflushed_since: Cell<Option<f64>>,
}

impl Handle {
    fn new(file: Box<dyn File>, clock: Clock) -> Self {
        Self(Rc::new(Shared { file, clock, unflushed_since: Cell::new(None) }))
    }

    fn named(name: &str) -> Option<Self> {
        LENT.with_borrow(|lent| lent.get(name).cloned())
    }

    fn flush(&self) -> Result<(), DiskError> {
        self.0.file.flush()?;
        self.0.unflushed_since.set(None);
        Ok(())
    }
}

fn failed(code: VfsErrorCode) -> impl Fn(DiskError) -> VfsError {
    move |error| {
        let code = match error {
            DiskError::Full => VfsErrorCode::Full,
            DiskError::Damaged => VfsErrorCode::Corrupt,
            _ => code,
        };
        VfsError::new(code, error.to_string().into())
    }
}

impl VfsFile for Handle {
    fn read(&mut self, buffer: &mut [u8], at: u64) -> VfsResult<usize> {
        self.0.file.read(buffer, at).map_err(failed(VfsErrorCode::IoRead))
    }

    fn write(&mut self, bytes: &[u8], at: u64) -> VfsResult<()> {
        if self.0.unflushed_since.get().is_none() {
            self.0.unflushed_since.set(Some((self.0.clock)()));
        }
        self.0.file.write(bytes, at).map_err(failed(VfsErrorCode::IoWrite))
    }

    fn truncate(&mut self, size: u64) -> VfsResult<()> {
        self.0.file.truncate(size).map_err(failed(VfsErrorCode::IoTruncate))
    }

    fn sync(&mut self, _: SyncOptions) -> VfsResult<()> {
        self.flush().map_err(failed(VfsErrorCode::IoSync))
    }

    fn size(&self) -> VfsResult<u64> {
        self.0.file.size().map_err(failed(VfsErrorCode::IoStat))
    }

    fn device_characteristics(&self) -> DeviceCharacteristics {
        DeviceCharacteristics::POWERSAFE_OVERWRITE
    }

    // Each file has one connection, so there is nobody to lock out.
    fn lock(&mut self, _: LockLevel) -> VfsResult<()> {
        Ok(())
    }

    fn unlock(&mut self, _: LockLevel) -> VfsResult<()> {
        Ok(())
    }

    fn check_reserved_lock(&self) -> VfsResult<bool> {
        Ok(false)
    }
}

struct Vfs;

impl VfsStore for Vfs {
    type File = Handle;
    type AppData = Os;

    /// Whatever was not lent lives in memory: temporary files, and the rollback journal that a
    /// new database uses once, on its way to WAL.
    fn open_file(os: &Os, request: OpenRequest<'_>) -> VfsResult<OpenedFile<Handle>> {
        let lent = request.filename.and_then(|name| Handle::named(name.path()));
        let file = lent.unwrap_or_else(|| Handle::new(Box::new(MemoryFile::default()), os.0));
        Ok(OpenedFile { file, access: request.options.access() })
    }

    fn close_file(_: &Os, _: Option<&str>, _: Handle, _: OpenOptions) -> VfsResult<()> {
        Ok(())
    }

    /// A lent file cannot be deleted, so an empty one counts as missing.
    fn access(_: &Os, name: &str, _: AccessMode) -> VfsResult<bool> {
        Handle::named(name).map_or(Ok(false), |file| Ok(file.size()? > 0))
    }

    fn delete_file(_: &Os, name: &str, _: bool) -> VfsResult<()> {
        // Each close deletes the WAL, and in OPFS emptying an empty file takes a millisecond.
        let filled = Handle::named(name).filter(|file| !matches!(file.size(), Ok(0)));
        filled.map_or(Ok(()), |mut file| file.truncate(0))
    }

    fn full_pathname(_: &Os, name: &str) -> VfsResult<String> {
        Ok(name.to_owned())
    }
}

impl SQLiteIoMethods for Vfs {
    type Store = Self;
}

impl SQLiteVfs<Self> for Vfs {
    type Os = Os;

    fn os(os: &Os) -> &Os {
        os
    }
}

/// SQLite asks a connection's VFS only for the time. It seeds itself from the default VFS, and
/// sleeps only on a lock.
struct Os(Clock);

impl OsCallback for Os {
    fn sleep(&self, _: Duration) {}

    fn random(&self, _: &mut [u8]) -> usize {
        0
    }

    fn epoch_timestamp_in_ms(&self) -> VfsResult<i64> {
        Ok((self.0)() as i64)
    }
}
