//! A copy of one app's data in memory, under the guard that the app's own SQL has.

use std::sync::Arc;

use rusqlite::{Connection, Statement, config::DbConfig};
use snug_core::{
    Host,
    app_db::{AppDb, CREATE_KV_TABLE, DbError, confine, guard::Guard},
    app_files,
    error::Result,
    hub::all,
    platform::Clock,
    storage::{Database, NewName, Store, pour},
};
use snug_schemas::{full::chat::CountedStatement, text::shortened, user_file::KV_TABLE};

use super::Tried;
use crate::prompt::fence;

const SCHEMA_UNITS: usize = 16_000;
const ROW_IDS: [&str; 3] = ["_rowid_", "rowid", "oid"];

pub struct Scratch {
    db: Database,
    guard: Arc<Guard>,
    clock: Clock,
}

#[derive(Clone, PartialEq)]
pub struct Table {
    pub name: String,
    /// Without the generated ones.
    pub columns: Vec<String>,
    /// What tells its rows apart: some of `columns`, or a name for the row id.
    pub key: Vec<String>,
}

impl Scratch {
    pub fn empty(clock: Clock) -> Result<Self> {
        let db = Database::scratch(Vec::new(), clock)?;
        db.execute_batch(&format!("PRAGMA auto_vacuum = FULL; {CREATE_KV_TABLE}"))?;
        Self::confined(db, clock)
    }

    /// The app keeps running.
    pub async fn of_app(host: &Host, id: &str) -> Result<Self> {
        let store = &host.services.store;
        let clock = store.platform.clock();
        let Some(data) = host.views.read(id).await? else { return Self::empty(clock) };
        let copy = Self::of(&data, clock);
        data.close(store).await;
        copy
    }

    /// The caller holds the app's lock.
    pub async fn of_file(store: &Store, file: &str) -> Result<Self> {
        Self::of(&*AppDb::open(store, file).await?.unguarded()?, store.platform.clock())
    }

    pub fn copy(&self) -> Result<Self> {
        Self::of(&self.db, self.clock)
    }

    fn of(source: &Connection, clock: Clock) -> Result<Self> {
        let mut db = Database::scratch(Vec::new(), clock)?;
        pour(source, &mut db)?;
        Self::confined(db, clock)
    }

    fn confined(mut db: Database, clock: Clock) -> Result<Self> {
        let (guard, _) = confine(&mut db, clock)?;
        Ok(Self { db, guard, clock })
    }

    /// The same schema with no rows.
    pub fn emptied(&self) -> Result<Self> {
        let empty = Self::empty(self.clock)?;
        self.definitions()?.iter().try_for_each(|sql| empty.db().execute_batch(sql))?;
        Ok(empty)
    }

    /// Writes it to a new file that the hub does not list yet, and gives the size too.
    pub async fn save(&self, store: &Store) -> Result<(NewName, i64)> {
        let new = store.new_name(app_files::KIND).await?;
        let write = async {
            let mut db = Database::open(store.files(&new.name).await?)?;
            pour(&self.db, &mut db)?;
            db.flush()?;
            Ok(db.size()?)
        };
        match write.await {
            Ok(bytes) => Ok((new, bytes)),
            Err(error) => {
                store.discard(vec![new.name.clone()]).await;
                Err(error)
            }
        }
    }

    /// What runs on it next has the whole of a statement's time.
    pub fn db(&self) -> &Connection {
        self.guard.restart_deadline();
        &self.db
    }

    /// One statement that a model wrote.
    pub fn prepare(&self, sql: &str) -> Tried<Statement<'_>> {
        // Otherwise a misspelt "column" is a string: its sum is 0, and it differs from every value.
        self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false).map_err(blame)?;
        let statement = self.db().prepare(sql).map_err(|error| match error {
            rusqlite::Error::MultipleStatement => "this is more than one statement".to_owned(),
            error => blame(error),
        })?;
        match statement.parameter_count() {
            0 => Ok(statement),
            _ => Err("write the values into the SQL, not as parameters".to_owned()),
        }
    }

    /// Runs one statement that a model wrote.
    pub fn run(&self, sql: &str) -> Tried<CountedStatement> {
        let (mut statement, before) = (self.prepare(sql)?, self.db.total_changes());
        let mut rows = statement.raw_query();
        while rows.next().map_err(blame)?.is_some() {}
        // After other kinds of statement, `changes` still tells of an earlier one.
        let count = if self.db.total_changes() == before { 0 } else { self.db.changes() as u32 };
        Ok(CountedStatement { sql: sql.trim().to_owned(), count })
    }

    /// The `CREATE` statements of all that the app has made.
    pub fn definitions(&self) -> Result<Vec<String>> {
        let sql = "SELECT sql FROM main.sqlite_master
                   WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*' AND name <> ? ORDER BY rowid";
        all(self.db(), sql, &[&KV_TABLE], |row| row.get(0))
    }

    /// For a model. It holds no stored value.
    pub fn schema(&self) -> Result<String> {
        let mut lines = self.definitions()?;
        if self.tables()?.iter().any(|table| table.name == KV_TABLE) {
            lines.push(format!("CREATE TABLE {KV_TABLE} (key TEXT PRIMARY KEY, value TEXT /* JSON */)"));
        }
        let lines: String =
            lines.iter().flat_map(|sql| sql.lines()).flat_map(|line| [line.trim(), "\n"]).collect();
        Ok(fence("app_schema", &shortened(&lines, SCHEMA_UNITS)))
    }

    /// The key-value table counts only if it has rows.
    pub fn tables(&self) -> Result<Vec<Table>> {
        let sql = "SELECT name, wr FROM pragma_table_list
                   WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name";
        let mut tables = Vec::new();
        for (name, lacks_row_id) in all(self.db(), sql, &[], |row| <(String, bool)>::try_from(row))? {
            if name != KV_TABLE || self.db().prepare(&format!("SELECT 1 FROM {KV_TABLE}"))?.exists([])? {
                tables.push(self.shape(name, lacks_row_id)?);
            }
        }
        Ok(tables)
    }

    pub fn columns(&self, table: &str) -> Result<Vec<String>> {
        Ok(self.shape(table.to_owned(), false)?.columns)
    }

    fn shape(&self, name: String, lacks_row_id: bool) -> Result<Table> {
        let found = snug_core::app_db::columns(self.db(), &name)?;
        let columns: Vec<_> = found.iter().map(|column| column.name.clone()).collect();
        let is_free = |id: &&str| !columns.iter().any(|column| column.eq_ignore_ascii_case(id));
        let is_row_id = found.iter().any(|column| column.is_row_id);
        let key = match ROW_IDS.into_iter().find(is_free) {
            _ if lacks_row_id || is_row_id => {
                found.into_iter().filter(|it| it.is_key).map(|it| it.name).collect()
            }
            Some(id) => vec![id.to_owned()],
            None => columns.clone(),
        };
        Ok(Table { name, columns, key })
    }
}

/// SQLite's error, in the words that an app would get.
pub fn blame(error: rusqlite::Error) -> String {
    DbError::from(error).to_string()
}
