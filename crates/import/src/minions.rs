//! Minions' board. It keeps no messages: a task has the id of a conversation in Hermes.

use stoa_core::imports::{ImportItem, ItemKind, MAX_SESSIONS, SourceTask};
use stoa_core::sessions::SessionKind;
use stoa_core::tasks::TaskStatus;

use crate::cells::{Cells, time};
use crate::sqlite::Database;
use crate::{Output, Result, refusal};

const COLUMNS: &[&str] = &["id", "title", "description", "status", "created_at", "updated_at"];

pub fn is_board(database: &Database) -> Result<bool> {
    let telling = ["id", "title", "status", "agent_model"];
    Ok(database.columns("tasks", &telling)?.has_all(&telling))
}

pub fn read(database: &Database, out: &mut Output<'_>) -> Result<()> {
    if !out.wants(SessionKind::Chat) {
        return Ok(());
    }
    let count = format!("SELECT count(*) FROM (SELECT 1 FROM tasks LIMIT {})", MAX_SESSIONS + 1);
    let count: i64 =
        database.connection.query_row(&count, [], |row| row.get(0)).map_err(|it| database.failure(&it))?;
    if count > MAX_SESSIONS as i64 {
        return Err(refusal(&database.path, format!("has more than {MAX_SESSIONS} tasks")));
    }
    out.batch.progress.total += count as usize;
    database.each_row("tasks", &database.columns("tasks", COLUMNS)?, |row| {
        out.batch.progress.done += 1;
        let source_id = row.text("id").unwrap_or_default();
        let title = row.text("title").unwrap_or_else(|| source_id.clone());
        let at = |name| row.number(name).and_then(|milliseconds| time(milliseconds / 1e3));
        let (status, created_at) =
            (row.text("status").unwrap_or_default(), at("created_at").unwrap_or_default());
        match status.parse::<TaskStatus>() {
            Ok(status) => out.push(ImportItem::Task(SourceTask {
                source_id,
                title,
                description: row.text("description").unwrap_or_default(),
                status,
                created_at,
                updated_at: at("updated_at").unwrap_or(created_at),
            })),
            Err(_) => out.refuse(
                ItemKind::Task,
                &source_id,
                &title,
                format!("Its status is “{status}”, which the board lacks."),
            ),
        }
    })
}
