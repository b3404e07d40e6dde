//! The `export` and `import` operations: the app's whole database as one SQLite file.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use snug_schemas::{frames::DbResult, limits::DB_IMAGE_BYTES, user_file::SQLITE_MAGIC};

use super::{AppDb, DbError, Outcome, PAGE_BYTES, confine, generated, guard::Mode, kv, names};
use crate::storage::{Database, pour};

/// Writes as `btoa` does, and reads as `atob` does once white space is gone.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// Where the header keeps [`kv::MARK`], which means nothing outside this host.
const MARK_BYTES: std::ops::Range<usize> = 68..72;

const ENCODING_BYTE: usize = 59;

impl AppDb {
    pub(super) fn export(&mut self) -> Outcome {
        self.command(kv::CREATE_TABLE)?;
        let is_used = "SELECT EXISTS (SELECT 1 FROM main.sqlite_master WHERE tbl_name <> 'snug_kv')
                       OR EXISTS (SELECT 1 FROM main.snug_kv)";
        if !self.db.query_row(is_used, [], |row| row.get(0))? {
            return Ok(DbResult::Image { base64: String::new() });
        }
        check_size(self.db.size()? as usize)?;
        let mut image = self.db.image()?;
        image[MARK_BYTES].fill(0);
        Ok(DbResult::Image { base64: BASE64.encode(image) })
    }

    /// Replaces everything in one commit, or nothing.
    pub(super) fn import(&mut self, base64: &str) -> Outcome {
        let packed: Vec<u8> = base64.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let mut image =
            BASE64.decode(packed).map_err(|_| DbError::BadImport("it is not base64".to_owned()))?;
        check_size(image.len())?;
        if !image.starts_with(SQLITE_MAGIC) || image.len() < MARK_BYTES.end {
            return Err(DbError::BadImport("it is not a SQLite file".to_owned()));
        }
        if image[ENCODING_BYTE] > 1 {
            return Err(DbError::BadImport("its text is UTF-16".to_owned()));
        }
        image[MARK_BYTES].fill(0);
        let source = self.inspect(image).map_err(|cause| DbError::BadImport(cause.to_string()))?;

        self.roll_back();
        self.settle_kv()?;
        pour(&source, &mut self.db)?;
        Ok(DbResult::Nothing)
    }

    /// Opens a stranger's file on its own, and checks that the app could have made it.
    fn inspect(&self, image: Vec<u8>) -> Result<Database, DbError> {
        let mut source = Database::scratch(image, self.clock)?;
        names::check(&source)?;
        let (guard, _) = confine(&mut source, self.clock)?;
        let verdict: String = source.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(DbError::Sql(verdict));
        }
        generated::check(&source, &[])?;
        // The copy brings these settings along, and a database with a WAL cannot change its page size.
        let settings = format!("PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = FULL");
        let rebuild = || source.execute_batch(&settings).and_then(|()| source.vacuumed(self.clock));
        Ok(guard.in_mode(Mode::Host, rebuild)?)
    }
}

fn check_size(bytes: usize) -> Result<(), DbError> {
    if bytes > DB_IMAGE_BYTES {
        return Err(DbError::TooLarge(format!(
            "the database has {bytes} bytes; a frame carries {DB_IMAGE_BYTES}"
        )));
    }
    Ok(())
}
