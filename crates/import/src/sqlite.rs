//! Opening someone's SQLite file, without trusting it and without leaving a trace.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use url::Url;

use crate::cells::Cells;
use crate::{Error, Result, refusal};

/// A cell may be larger than a conversation's text, since it may hold pictures.
pub const MAX_CELL_BYTES: i32 = 100_000_000;
const PATIENCE_WITH_LOCKS: Duration = Duration::from_secs(10);

/// All that is read through it is read in one transaction.
pub struct Database {
    pub connection: Connection,
    pub path: PathBuf,
    /// Set if it is read without locks, which holds only while nobody writes.
    unlocked_at: Option<[Option<SystemTime>; 2]>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let whole = path.canonicalize().map_err(|error| refusal(path, format!("cannot be read: {error}")))?;
        let mut url = Url::from_file_path(&whole).map_err(|()| refusal(path, "cannot be read"))?;
        // An ordinary reader would create a log and its index beside the file, or rewrite that index.
        let has_log = beside(&whole, "-wal").exists();
        let is_in_use = has_log && beside(&whole, "-shm").exists();
        url.set_query(Some(match (has_log, is_in_use) {
            (_, true) => "mode=ro&readonly_shm=1",
            (true, false) if cfg!(windows) => "mode=ro&vfs=win32-none",
            (true, false) => "mode=ro&vfs=unix-none",
            (false, false) => "immutable=1",
        }));
        let unlocked_at = (!is_in_use).then(|| last_writes(&whole));
        let connection = connect(&url, has_log && !is_in_use).map_err(|error| unreadable(path, &error))?;
        Ok(Self { connection, path: whole, unlocked_at })
    }

    /// Call it after reading, and before believing what was read.
    pub fn check_undisturbed(&self) -> Result<()> {
        match self.unlocked_at {
            Some(before) if before != last_writes(&self.path) => {
                Err(refusal(&self.path, "was written to while it was being read. Run the import again"))
            }
            _ => Ok(()),
        }
    }

    pub fn failure(&self, error: &rusqlite::Error) -> Error {
        unreadable(&self.path, error)
    }

    /// Those of these columns that the table has. Views, virtual tables and generated columns can run code,
    /// and count as missing.
    pub fn columns(&self, table: &str, wanted: &[&'static str]) -> Result<Columns> {
        let present = || {
            let mut select = self.connection.prepare(
                "SELECT c.name FROM sqlite_schema t, pragma_table_info(t.name) c
                 WHERE t.type = 'table' AND t.rootpage > 0 AND t.name = ?1",
            )?;
            select.query_map([table], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()
        };
        let present = present().map_err(|error| self.failure(&error))?;
        Ok(Columns(wanted.iter().copied().filter(|name| present.iter().any(|it| it == name)).collect()))
    }

    /// Calls `take` for each row of a table.
    pub fn each_row(
        &self,
        table: &str,
        columns: &Columns,
        mut take: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let failed = |error| self.failure(&error);
        let mut select = self.connection.prepare(&columns.select(table)).map_err(failed)?;
        let mut rows = select.query([]).map_err(failed)?;
        while let Some(row) = rows.next().map_err(failed)? {
            take(&columns.of(row))?;
        }
        self.check_undisturbed()
    }
}

fn connect(url: &Url, indexes_log_in_memory: bool) -> rusqlite::Result<Connection> {
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(url.as_str(), flags)?;
    for (setting, value) in [
        (DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true),
        (DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true),
        (DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false),
        (DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false),
        (DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false),
    ] {
        connection.set_db_config(setting, value)?;
    }
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)?;
    connection.busy_timeout(PATIENCE_WITH_LOCKS)?;
    if indexes_log_in_memory {
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }
    connection.execute_batch("PRAGMA cell_size_check = ON; PRAGMA temp_store = FILE; BEGIN")?;
    Ok(connection)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn last_writes(path: &Path) -> [Option<SystemTime>; 2] {
    ["", "-wal"].map(|suffix| beside(path, suffix).metadata().and_then(|it| it.modified()).ok())
}

fn unreadable(path: &Path, error: &rusqlite::Error) -> Error {
    refusal(path, format!("cannot be read: {error}"))
}

pub struct Columns(Vec<&'static str>);

impl Columns {
    pub fn has_all(&self, names: &[&str]) -> bool {
        names.iter().all(|name| self.0.contains(name))
    }

    pub fn select(&self, table: &str) -> String {
        format!("SELECT {} FROM {table}", self.0.join(", "))
    }

    pub fn of<'a>(&'a self, row: &'a rusqlite::Row<'a>) -> Row<'a> {
        Row { names: &self.0, row }
    }
}

pub struct Row<'a> {
    names: &'a [&'static str],
    row: &'a rusqlite::Row<'a>,
}

impl Row<'_> {
    fn cell(&self, name: &str) -> Option<ValueRef<'_>> {
        self.row.get_ref(self.names.iter().position(|it| *it == name)?).ok()
    }
}

impl Cells for Row<'_> {
    fn raw(&self, name: &str) -> Option<Cow<'_, str>> {
        match self.cell(name)? {
            ValueRef::Null => None,
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes)),
            ValueRef::Integer(number) => Some(number.to_string().into()),
            ValueRef::Real(number) => Some(number.to_string().into()),
        }
    }

    fn number(&self, name: &str) -> Option<f64> {
        let number = match self.cell(name)? {
            ValueRef::Integer(number) => number as f64,
            ValueRef::Real(number) => number,
            _ => self.raw(name)?.trim().parse().ok()?,
        };
        Some(number).filter(|number| number.is_finite())
    }
}
