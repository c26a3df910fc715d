//! What needs the caller.

use axum::extract::State;
use axum::http::StatusCode;
use chrono::Utc;
use serde::Serialize;
use stoa_core::access::{Action, ScopeKind};
use stoa_core::inbox::{InboxItem, InboxKind};
use stoa_core::spending::BudgetState;
use stoa_store::keys::sha256;
use stoa_store::{inbox, notifications, spending};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Paging, PathId};
use crate::problem::{Problem, Result};

#[derive(Serialize, ToSchema)]
pub struct Inbox {
    items: Vec<InboxItem>,
    next_cursor: Option<String>,
    total: usize,
    /// How many of your notifications you have not read.
    unread_notifications: i64,
}

/// What needs you: budgets, then what holds a run up, then reviews, and then failures and mentions.
///
/// An approval is yours if you sent its run, or own or review its task.
#[utoipa::path(get, path = "/inbox", tag = "inbox", params(Paging), responses((status = OK, body = Inbox)))]
pub async fn get_inbox(State(app): State<App>, caller: Caller, paging: Paging) -> Result<Json<Inbox>> {
    let (all, offset) = (all_of(&app, caller).await?, paging.cursor::<u32>()?.unwrap_or(0) as usize);
    let (total, end) = (all.len(), offset + paging.limit());
    let items = all.into_iter().take(end).skip(offset).collect();
    let unread_notifications = notifications::count_unread(&app.store, caller.actor.id).await?;
    Ok(Json(Inbox {
        items,
        next_cursor: (end < total).then(|| end.to_string()),
        total,
        unread_notifications,
    }))
}

/// Take a failure, a stopped task, a mention or a budget's warning out of your inbox.
#[utoipa::path(delete, path = "/inbox/{id}", tag = "inbox", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn dismiss_item(State(app): State<App>, caller: Caller, PathId(id): PathId) -> Result<StatusCode> {
    let item =
        all_of(&app, caller).await?.into_iter().find(|item| item.id == id && item.kind.can_be_dismissed());
    inbox::dismiss(&app.store, caller.actor.id, item.ok_or(Problem::not_found("item to dismiss"))?.id)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn all_of(app: &App, caller: Caller) -> Result<Vec<InboxItem>> {
    let mut items = budget_warnings(app, caller).await?;
    items.extend(inbox::list(&app.store, caller.actor.id).await?);
    Ok(items)
}

/// For those who manage the budget's scope, and for admins if they set it.
async fn budget_warnings(app: &App, caller: Caller) -> Result<Vec<InboxItem>> {
    let (mut items, now) = (Vec::new(), Utc::now());
    for budget in
        spending::budgets(&app.store, None, true).await?.into_iter().filter(|it| it.state > BudgetState::Fine)
    {
        let is_theirs = budget.set_by_admin && caller.as_admin().is_ok();
        if is_theirs || caller.check(&app.store, budget.scope, Action::Manage, "budget").await.is_ok() {
            // Another month, limit or state is another warning.
            let name = sha256(format!(
                "{} {} {:?} {}",
                budget.scope.id,
                now.format("%Y-%m"),
                budget.monthly_limit,
                budget.state
            ));
            items.push(InboxItem {
                id: Uuid::from_slice(&name[..16]).map_err(Problem::internal)?,
                kind: InboxKind::Budget,
                session_id: None,
                title: None,
                project_id: (budget.scope.kind == ScopeKind::Project).then_some(budget.scope.id),
                text: budget.describe(),
                author_id: None,
                unread: false,
                at: now,
            });
        }
    }
    if !items.is_empty() {
        let dismissed =
            inbox::dismissed(&app.store, caller.actor.id, &items.iter().map(|it| it.id).collect::<Vec<_>>())
                .await?;
        items.retain(|item| !dismissed.contains(&item.id));
    }
    Ok(items)
}
