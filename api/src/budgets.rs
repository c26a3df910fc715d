//! Monthly budgets.

use axum::extract::State;
use serde::Deserialize;
use stoa_core::access::Action;
use stoa_core::activity::Deed;
use stoa_core::spending::{Budget, dollars};
use stoa_store::spending;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, PathId, Query};
use crate::problem::{Problem, Result};

const MAX_LIMIT: f64 = 1e9;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BudgetFilter {
    /// For admins: with `true`, every person's and project's.
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct NewBudget {
    /// In US dollars. Null removes the budget, and 0 stops all model calls.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required = true)]
    monthly_limit: Option<f64>,
}

/// This month's spending against each budget that covers you: the team's, your projects' and your own.
///
/// The team's is listed for someone who is not an admin only if it has a limit.
#[utoipa::path(get, path = "/budgets", tag = "spending", params(BudgetFilter), responses((status = OK, body = Page<Budget>)))]
pub async fn list_budgets(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<BudgetFilter>,
) -> Result<Json<Page<Budget>>> {
    let scope_ids: Option<Vec<Uuid>> = match filter.all {
        true => caller.as_admin().map(|_| None)?,
        false => Some(caller.scopes(&app.store, None).await?.iter().map(|scope| scope.id).collect()),
    };
    let mut items = spending::budgets(&app.store, scope_ids.as_deref(), false).await?;
    items.retain(|it| !it.scope.id.is_nil() || it.monthly_limit.is_some() || caller.as_admin().is_ok());
    Ok(Json(Page { items, next_cursor: None }))
}

/// Set the budget of a person, a project, or with the nil id the team.
///
/// For admins, and for a project's owners unless an admin has set it.
#[utoipa::path(put, path = "/budgets/{scope_id}", tag = "spending", params(("scope_id" = Uuid, Path)), request_body = NewBudget,
    responses((status = OK, body = Budget)))]
pub async fn set_budget(
    State(app): State<App>,
    caller: Caller,
    PathId(id): PathId,
    Json(NewBudget { monthly_limit }): Json<NewBudget>,
) -> Result<Json<Budget>> {
    let is_admin = caller.as_admin().is_ok();
    match id {
        _ if is_admin => {}
        id if id == caller.actor.id => _ = caller.as_admin()?,
        id => caller.check(&app.store, caller.scope_named(Some(id)), Action::Manage, "project").await?,
    }
    if monthly_limit.is_some_and(|limit| !(0.0..=MAX_LIMIT).contains(&limit)) {
        return Err(Problem::invalid("monthly_limit", format!("must be from 0 to {MAX_LIMIT}")));
    }
    let current = async || {
        spending::budgets(&app.store, Some(&[id]), false).await?.pop().ok_or(Problem::not_found("project"))
    };
    let Budget { scope, name, .. } = current().await?;
    if !spending::set_budget(&app.store, scope, monthly_limit, is_admin).await? {
        return Err(Problem::forbidden("An admin has set this budget, and only an admin may change it."));
    }
    let (whose, limit) =
        (if id.is_nil() { "the team" } else { &name }, monthly_limit.map_or("no limit".to_owned(), dollars));
    let summary = format!("Set the monthly budget of {whose} to {limit}");
    caller.did(Deed::BudgetChanged, summary).about(id).within(scope).record(&app.store).await?;
    current().await.map(Json)
}
