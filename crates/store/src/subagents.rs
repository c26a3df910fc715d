//! Reading subagents. They are started by [`crate::runs::parking`].

use sqlx::types::Json;
use stoa_core::messages::ToolCall;
use stoa_core::runs::RunStatus;
use stoa_core::subagents::Subagent;
use uuid::Uuid;

use crate::{Result, Store};

macro_rules! select_subagents {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT s.id, j.id AS run_id, j.parent_id AS "parent_run_id!", j.parent_call_id AS "call_id!", s.title,
                      j.status AS "status: RunStatus", j.error, s.input_tokens + s.output_tokens AS "tokens!", s.cost,
                      j.started_at, j.finished_at,
                      (SELECT tool_calls -> -1 FROM messages WHERE session_id = s.id AND number IS NOT NULL AND tool_calls <> '[]'
                       ORDER BY number DESC LIMIT 1) AS "step: Json<ToolCall>"
               FROM sessions s JOIN jobs j ON j.session_id = s.id "# + $rest
            $(, $argument)*
        )
        .map(|row| Subagent {
            session_id: row.id,
            run_id: row.run_id,
            parent_run_id: row.parent_run_id,
            tool_call_id: row.call_id,
            title: row.title.unwrap_or_default(),
            status: row.status,
            step: row.step.map(|call| call.0),
            error: row.error,
            tokens: row.tokens,
            cost: row.cost,
            started_at: row.started_at,
            finished_at: row.finished_at,
        })
    };
}

/// Those that a session's runs have started, oldest first.
pub async fn of_session(
    store: &Store,
    session_id: Uuid,
    after: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Subagent>> {
    let select = select_subagents!(
        "WHERE s.parent_id = $1 AND j.id > $2 ORDER BY j.id LIMIT $3",
        session_id,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// In the order of the call's tasks.
pub async fn of_call(store: &Store, run_id: Uuid, reply_id: Uuid, call_id: &str) -> Result<Vec<Subagent>> {
    let select = select_subagents!(
        "WHERE j.parent_id = $1 AND j.parent_reply_id = $2 AND j.parent_call_id = $3 ORDER BY j.id",
        run_id,
        reply_id,
        call_id
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// How many a run has started.
pub async fn count(store: &Store, run_id: Uuid) -> Result<i64> {
    let select = sqlx::query_scalar!(r#"SELECT count(*) AS "count!" FROM jobs WHERE parent_id = $1"#, run_id);
    Ok(select.fetch_one(store.pool()).await?)
}
