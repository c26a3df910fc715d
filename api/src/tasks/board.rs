//! Listing tasks.

use axum::extract::State;
use serde::{Deserialize, Serialize};
use stoa_core::tasks::{Task, TaskStatus};
use stoa_store::tasks;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, Paging, Query};
use crate::problem::Result;

const DONE_DAYS: i32 = 7;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TaskFilter {
    /// Only this project's.
    project_id: Option<Uuid>,
    owner_id: Option<Uuid>,
    /// With `true`, also those that were done more than seven days ago.
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StatusFilter {
    status: Option<TaskStatus>,
}

#[derive(Serialize, ToSchema)]
pub struct Board {
    /// Always all four, in order.
    columns: Vec<BoardColumn>,
}

#[derive(Serialize, ToSchema)]
pub struct BoardColumn {
    status: TaskStatus,
    total: i64,
    items: Vec<Task>,
    /// For `GET /tasks` with this status and the same filters.
    next_cursor: Option<String>,
}

/// The first page of each column. Tasks whose chats are archived are left out.
#[utoipa::path(get, path = "/board", tag = "tasks", params(TaskFilter, Paging), responses((status = OK, body = Board)))]
pub async fn get_board(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<TaskFilter>,
    paging: Paging,
) -> Result<Json<Board>> {
    let filter = filter.checked(&app, caller).await?;
    let column = async |status| {
        let (total, Page { items, next_cursor }) = page(&app, caller, &filter, Some(status), &paging).await?;
        Result::<_>::Ok(BoardColumn { status, total, items, next_cursor })
    };
    Ok(Json(Board { columns: futures::future::try_join_all(TaskStatus::ALL.map(column)).await? }))
}

/// Your tasks and your projects', in the board's order.
///
/// In progress, those that need a person come first; in review, the longest waiting; otherwise the newest.
#[utoipa::path(get, path = "/tasks", tag = "tasks", params(TaskFilter, StatusFilter, Paging), responses((status = OK, body = Page<Task>)))]
pub async fn list_tasks(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<TaskFilter>,
    Query(StatusFilter { status }): Query<StatusFilter>,
    paging: Paging,
) -> Result<Json<Page<Task>>> {
    Ok(Json(page(&app, caller, &filter.checked(&app, caller).await?, status, &paging).await?.1))
}

/// With the total.
async fn page(
    app: &App,
    caller: Caller,
    filter: &tasks::Filter,
    status: Option<TaskStatus>,
    paging: &Paging,
) -> Result<(i64, Page<Task>)> {
    let (offset, limit) = (i64::from(paging.cursor::<u32>()?.unwrap_or(0)), paging.limit() as i64);
    let tasks::Column { total, tasks } =
        tasks::list(&app.store, caller.actor.id, filter, status, offset, limit).await?;
    Ok((
        total,
        Page { items: tasks, next_cursor: (offset + limit < total).then(|| (offset + limit).to_string()) },
    ))
}

impl TaskFilter {
    async fn checked(self, app: &App, caller: Caller) -> Result<tasks::Filter> {
        let scopes = caller.scopes(&app.store, self.project_id).await?;
        Ok(tasks::Filter {
            scopes,
            owner_id: self.owner_id,
            done_within_days: (!self.all).then_some(DONE_DAYS),
        })
    }
}
