//! Hermes' `state.db`.

use std::collections::HashSet;

use rusqlite::{OptionalExtension, Statement};
use stoa_core::imports::{MAX_ROWS, MAX_SESSIONS, Reading};

use crate::cells::Cells;
use crate::chains::{self, History, Session};
use crate::rows::{self, Rows};
use crate::sqlite::{Columns, Database, MAX_CELL_BYTES};
use crate::{Output, Result, refusal};

const FIRST_SCHEMA_WITH_MARKERS: f64 = 16.0;
const MAX_MODELS: usize = 100;

struct Messages<'a> {
    database: &'a Database,
    columns: Columns,
    places: Statement<'a>,
    row: Statement<'a>,
    models: Option<Statement<'a>>,
    marks_delegates: bool,
}

/// Returns its sessions' ids.
pub fn read(database: &Database, profile: Option<&str>, out: &mut Output<'_>) -> Result<HashSet<String>> {
    let (of_sessions, of_messages) =
        (database.columns("sessions", chains::COLUMNS)?, database.columns("messages", rows::COLUMNS)?);
    if !of_sessions.has_all(&["id", "started_at"]) || !of_messages.has_all(&["session_id", "role", "content"])
    {
        let complaint = "is a SQLite database, but not Hermes' or Minions'. If it is a copy, its -wal file may be missing";
        return Err(refusal(&database.path, complaint));
    }
    let count = format!("SELECT count(*) FROM (SELECT 1 FROM sessions LIMIT {})", MAX_SESSIONS + 1);
    let count: i64 =
        database.connection.query_row(&count, [], |row| row.get(0)).map_err(|it| database.failure(&it))?;
    if count > MAX_SESSIONS as i64 {
        return Err(refusal(&database.path, too_many_sessions()));
    }
    let mut sessions = Vec::with_capacity(count as usize);
    database.each_row("sessions", &of_sessions, |row| {
        sessions.extend(Session::of(row));
        Ok(())
    })?;
    chains::read(&sessions, &mut Messages::open(database, of_messages)?, profile, out)?;
    Ok(sessions.into_iter().map(|session| session.id.into()).collect())
}

pub fn too_many_sessions() -> String {
    format!("has more than {MAX_SESSIONS} sessions. Prune a copy of it with `hermes sessions prune`")
}

impl<'a> Messages<'a> {
    fn open(database: &'a Database, columns: Columns) -> Result<Self> {
        let (versions, mut marks_delegates) = (database.columns("schema_version", &["version"])?, true);
        if versions.has_all(&["version"]) {
            database.each_row("schema_version", &versions, |row| {
                marks_delegates =
                    row.number("version").is_none_or(|version| version >= FIRST_SCHEMA_WITH_MARKERS);
                Ok(())
            })?;
        }
        let usage = ["session_id", "model"];
        let has_models = database.columns("session_model_usage", &usage)?.has_all(&usage);
        let order = if columns.has_all(&["id"]) { "coalesce(CAST(id AS INTEGER), 0)" } else { "rowid" };
        let prepare = || {
            let places = by_session(database, "messages", &format!("{order}, rowid"))?;
            let models =
                has_models.then(|| by_session(database, "session_model_usage", "model, 0")).transpose()?;
            let row =
                database.connection.prepare(&format!("{} WHERE rowid = ?1", columns.select("messages")))?;
            Ok((places, models, row))
        };
        let (places, models, row) = prepare().map_err(|error| database.failure(&error))?;
        Ok(Self { database, columns, places, row, models, marks_delegates })
    }

    /// In the order in which they were stored, and at most one more than a conversation may have.
    fn rows_of(&mut self, chain: &[(usize, &Session)]) -> rusqlite::Result<Vec<(i64, i64)>> {
        let mut found = Vec::new();
        for (_, session) in chain {
            let room = MAX_ROWS + 1 - found.len();
            for place in
                self.places.query_map([&*session.id], |row| Ok((row.get(0)?, row.get(1)?)))?.take(room)
            {
                found.push(place?);
            }
        }
        found.sort_unstable();
        Ok(found)
    }

    fn add_rows(&mut self, chain: &[(usize, &Session)], rows: &mut Rows) -> Result<(), String> {
        let places = self.rows_of(chain).map_err(damaged)?;
        rows.reserve(places.len())?;
        for (_, rowid) in places {
            self.row.query_row([rowid], |row| Ok(rows.add(&self.columns.of(row)))).map_err(damaged)??;
        }
        Ok(())
    }
}

/// A statement that gives two values for each of a session's rows. Without an index, each session would cost
/// a scan of the whole table, so one is then made in a temporary file.
fn by_session<'a>(database: &'a Database, table: &str, values: &str) -> rusqlite::Result<Statement<'a>> {
    let connection = &database.connection;
    let index = connection.query_row(
        "SELECT l.name FROM pragma_index_list(?1) l, pragma_index_xinfo(l.name) c
         WHERE NOT l.partial AND c.seqno = 0 AND c.name = 'session_id' AND c.coll = 'BINARY'",
        [table],
        |row| row.get::<_, String>(0),
    );
    if let Some(index) = index.optional()? {
        let index = index.replace('"', "\"\"");
        return connection
            .prepare(&format!("SELECT {values} FROM {table} INDEXED BY \"{index}\" WHERE session_id = ?1"));
    }
    connection.execute_batch(&format!(
        "CREATE TEMP TABLE {table}_by_session (session_id TEXT, a, b);
         INSERT INTO temp.{table}_by_session SELECT session_id, {values} FROM {table};
         CREATE INDEX temp.{table}_sessions ON {table}_by_session (session_id)"
    ))?;
    connection.prepare(&format!("SELECT a, b FROM temp.{table}_by_session WHERE session_id = ?1"))
}

fn damaged(error: rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::TooBig) => {
            format!("One of its messages has more than {} MB.", MAX_CELL_BYTES / 1_000_000)
        }
        _ => format!("One of its rows cannot be read: {error}."),
    }
}

impl History for Messages<'_> {
    const READING: Reading = Reading::Database;

    fn read(&mut self, chain: &[(usize, &Session)], rows: &mut Rows) -> Result<Result<(), String>> {
        let added = self.add_rows(chain, rows);
        self.database.check_undisturbed().map(|()| added)
    }

    fn newest_message_at(&mut self, place: usize, session: &Session) -> Option<f64> {
        let places = self.rows_of(&[(place, session)]).ok()?;
        let time = |(_, rowid)| {
            self.row.query_row([rowid], |row| Ok(self.columns.of(row).number("timestamp"))).ok()?
        };
        places.into_iter().filter_map(time).reduce(f64::max)
    }

    fn marks_delegates(&self) -> bool {
        self.marks_delegates
    }

    fn other_models(&mut self, session: &Session) -> Vec<String> {
        let rows = self
            .models
            .as_mut()
            .and_then(|it| it.query_map([&*session.id], |row| row.get::<_, String>(0)).ok());
        let names = rows.into_iter().flatten().take(MAX_MODELS).map_while(Result::ok);
        names.filter(|name| !name.is_empty()).map(stoa_core::text::storable).collect()
    }
}
