//! The agent's tools: which a session has, and calling one without the model.

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::Opening;
use stoa_core::sessions::Session;
use stoa_core::tools::{ToolInfo, Toolset};
use stoa_store::runs::NewRun;
use stoa_store::{mcp, sessions};
use utoipa::ToSchema;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::extract::{IdempotencyKey, Json, Page};
use crate::messages::Sent;
use crate::problem::{Problem, Result};
use crate::sessions::refuse_subagent;

#[derive(Serialize, ToSchema)]
pub struct ToolsetInfo {
    name: Toolset,
    description: &'static str,
    /// The names of its built-in tools.
    tools: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct SessionTool {
    #[serde(flatten)]
    pub tool: ToolInfo,
    /// False if its toolset is off here, or it lacks something, as `web_search` does without an engine.
    pub offered: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewCall {
    /// A tool that the session's agent is offered.
    name: String,
    #[serde(default)]
    #[schema(value_type = HashMap<String, Value>)]
    arguments: Map<String, Value>,
}

/// The toolsets.
#[utoipa::path(get, path = "/toolsets", tag = "tools", responses((status = OK, body = Page<ToolsetInfo>)))]
pub async fn list_toolsets(State(app): State<App>, _: Caller) -> Json<Page<ToolsetInfo>> {
    let describe = |name: Toolset| {
        let tools = app.settings.tools.iter().filter(|tool| tool.toolset == name);
        ToolsetInfo {
            name,
            description: name.description(),
            tools: tools.map(|tool| tool.name.clone()).collect(),
        }
    };
    Json(Page { items: Toolset::ALL.map(describe).into(), next_cursor: None })
}

/// The built-in tools and those of a session's MCP servers, and whether its agent has each.
#[utoipa::path(get, path = "/sessions/{id}/tools", tag = "tools", params(("id" = Uuid, Path)),
    responses((status = OK, body = Page<SessionTool>)))]
pub async fn list_tools(
    State(app): State<App>,
    session: Readable<Session>,
) -> Result<Json<Page<SessionTool>>> {
    Ok(Json(Page { items: of_session(&app, &session.row).await?, next_cursor: None }))
}

/// Call a tool yourself. That is a run like any other, with the same sandbox and approvals, and no model.
#[utoipa::path(post, path = "/sessions/{id}/calls", tag = "tools", params(("id" = Uuid, Path), IdempotencyKey),
    request_body = NewCall, responses((status = ACCEPTED, body = Sent)))]
pub async fn call_tool(
    State(app): State<App>,
    session: Writable<Session>,
    key: IdempotencyKey,
    Json(call): Json<NewCall>,
) -> Result<(StatusCode, Json<Sent>)> {
    refuse_subagent(&session.row)?;
    let idempotency = key.for_request((session.row.id, &call))?;
    let all = of_session(&app, &session.row).await?;
    if !all.iter().any(|it| it.offered && it.tool.name == call.name) {
        return Err(Problem::invalid(
            "name",
            format!("is “{}”, which this chat's agent does not have", call.name),
        ));
    }
    let message = Message::new(MessageRole::User, format!("/{}", call.name));
    let run = NewRun {
        opening: Some(Opening::Call {
            name: call.name,
            arguments: Value::Object(call.arguments).to_string(),
        }),
        idempotency,
        ..NewRun::of(session.caller.actor.id, session.row.id, session.row.scope(), message)
    };
    Ok((StatusCode::ACCEPTED, Json(Sent { run_id: crate::runs::accept(&app, run).await?.run_id })))
}

pub async fn of_session(app: &App, session: &Session) -> Result<Vec<SessionTool>> {
    let standing = sessions::standing(&app.store, session).await?;
    let servers = mcp::usable(&app.store, session.scope()).await?;
    let of_servers = servers.iter().flat_map(|server| server.offered().map(|(info, _)| info));
    let all = app.settings.tools.iter().cloned().chain(of_servers);
    Ok(all.map(|tool| SessionTool { offered: standing.offers(&tool), tool }).collect())
}
