//! Writing databases as Hermes does, with only the columns that a test gives.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use serde_json::{Value, json};

/// Monday, 2 March 2026, at noon UTC.
pub const START: f64 = 1_772_452_800.0;

pub struct Hermes {
    pub path: PathBuf,
    pub connection: Connection,
    columns: BTreeSet<(&'static str, String)>,
    /// Goes on by a second with each row.
    pub clock: f64,
}

impl Hermes {
    pub fn create(folder: &Path) -> Self {
        std::fs::create_dir_all(folder).expect("cannot make the folder");
        let path = folder.join("state.db");
        let connection = Connection::open(&path).expect("cannot make the database");
        let mut hermes = Self { path, connection, columns: BTreeSet::new(), clock: START };
        hermes.sql(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE schema_version (version INTEGER NOT NULL); INSERT INTO schema_version VALUES (22);
             CREATE TABLE sessions (id TEXT PRIMARY KEY);
             CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT, timestamp REAL);
             CREATE INDEX idx_messages_session ON messages (session_id, timestamp)",
        );
        let present =
            ["session_id", "role", "content", "timestamp"].map(|name| ("messages", name.to_owned()));
        hermes.columns.extend(present.into_iter().chain([("sessions", "id".into())]));
        hermes
    }

    pub fn sql(&mut self, statements: &str) -> &mut Self {
        self.connection.execute_batch(statements).unwrap_or_else(|error| panic!("{error}: {statements}"));
        self
    }

    pub fn session(&mut self, id: &str, cells: Value) -> &mut Self {
        self.insert("sessions", json!({"id": id, "source": "cli", "started_at": self.clock}), cells)
    }

    pub fn row(&mut self, session_id: &str, role: &str, content: &str, cells: Value) -> &mut Self {
        self.clock += 1.0;
        self.insert(
            "messages",
            json!({"session_id": session_id, "role": role, "content": content, "timestamp": self.clock}),
            cells,
        )
    }

    /// The person and the agent in turn.
    pub fn talk(&mut self, session_id: &str, texts: &[&str]) -> &mut Self {
        for (text, role) in texts.iter().zip(["user", "assistant"].iter().cycle()) {
            self.row(session_id, role, text, json!({}));
        }
        self
    }

    pub fn call(&mut self, session_id: &str, id: &str, tool: &str, arguments: Value) -> &mut Self {
        let calls = json!([{"id": id, "type": "function", "function": {"name": tool, "arguments": arguments.to_string()}}]);
        self.row(session_id, "assistant", "", json!({"tool_calls": calls}))
    }

    pub fn result(&mut self, session_id: &str, id: &str, text: &str) -> &mut Self {
        self.row(session_id, "tool", text, json!({"tool_call_id": id}))
    }

    /// Moves all that is in the log into the file.
    pub fn close(self) -> PathBuf {
        self.path
    }

    fn insert(&mut self, table: &'static str, usual: Value, given: Value) -> &mut Self {
        let (Value::Object(mut cells), Value::Object(given)) = (usual, given) else {
            panic!("cells are an object")
        };
        cells.extend(given);
        for name in cells.keys() {
            if self.columns.insert((table, name.clone())) {
                self.sql(&format!("ALTER TABLE {table} ADD {name}"));
            }
        }
        let cell = |value: &Value| match value {
            Value::Null => Cell::Null,
            Value::String(text) => Cell::Text(text.clone()),
            Value::Number(number) => {
                number.as_i64().map_or(Cell::Real(number.as_f64().unwrap_or_default()), Cell::Integer)
            }
            other => Cell::Text(other.to_string()),
        };
        let (names, places) =
            (Vec::from_iter(cells.keys().cloned()).join(", "), vec!["?"; cells.len()].join(", "));
        let insert = format!("INSERT INTO {table} ({names}) VALUES ({places})");
        self.connection
            .execute(&insert, rusqlite::params_from_iter(cells.values().map(cell)))
            .expect("cannot add a row");
        self
    }
}

/// Writes files, each with the folders above it.
pub fn write_files(folder: &Path, files: &[(&str, &str)]) {
    for (path, content) in files {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| std::fs::write(&path, content))
            .expect("cannot write a file");
    }
}
