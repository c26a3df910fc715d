//! Usage, cost and budgets.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::response::Response;
use chrono::{Datelike, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use stoa_core::access::Action;
use stoa_core::activity::Deed;
use stoa_core::spending::{Budget, Spending, Spent, dollars};
use stoa_store::spending;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::access::Caller;
use crate::extract::{Json, Page, PathId, Query};
use crate::problem::{Problem, Result};
use crate::{App, spreadsheet};

const MAX_DAYS: i64 = 366;
const MAX_LIMIT: f64 = 1e9;
const COLUMNS: [&str; 12] = [
    "day", "person", "email", "project", "model", "calls", "unpriced_calls", "input_tokens", "output_tokens",
    "cache_read_tokens", "cache_write_tokens", "cost_usd",
];

/// Days are those of UTC. An admin sees everyone's; anyone else their own, and their projects'.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UsageFilter {
    /// The first of `to`'s month unless given. At most 366 days before `to`.
    from: Option<NaiveDate>,
    /// Today unless given, and included.
    to: Option<NaiveDate>,
    user_id: Option<Uuid>,
    project_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub struct UsageReport {
    from: NaiveDate,
    to: NaiveDate,
    total: Spent,
    /// Oldest first, without days on which nothing was used.
    by_day: Vec<UsageGroup>,
    /// These three have the dearest first.
    by_user: Vec<UsageGroup>,
    by_project: Vec<UsageGroup>,
    by_model: Vec<UsageGroup>,
}

#[derive(Serialize, ToSchema)]
pub struct UsageGroup {
    /// A person's or a project's. Null for private chats, a day and a model.
    id: Option<Uuid>,
    name: String,
    #[serde(flatten)]
    spent: Spent,
}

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

/// Tokens and cost by day, person, project and model.
#[utoipa::path(get, path = "/usage", tag = "spending", params(UsageFilter), responses((status = OK, body = UsageReport)))]
pub async fn get_usage(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<UsageFilter>,
) -> Result<Json<UsageReport>> {
    let filter = filter.checked(caller)?;
    let rows = spending::list(&app.store, &filter).await?;
    let by = |key: fn(&Spending) -> (String, Option<Uuid>)| {
        let mut groups = BTreeMap::<_, Spent>::new();
        rows.iter().for_each(|row| *groups.entry(key(row)).or_default() += row.spent);
        groups.into_iter().map(|((name, id), spent)| UsageGroup { id, name, spent }).collect::<Vec<_>>()
    };
    let dearest_first = |mut groups: Vec<UsageGroup>| {
        let cost = |group: &UsageGroup| group.spent.cost.unwrap_or(0.0);
        groups.sort_by(|a, b| {
            cost(b).total_cmp(&cost(a)).then(b.spent.input_tokens.cmp(&a.spent.input_tokens))
        });
        groups
    };
    Ok(Json(UsageReport {
        from: filter.from,
        to: filter.to,
        total: by(|_| Default::default()).pop().map(|all| all.spent).unwrap_or_default(),
        by_day: by(|row| (row.day.to_string(), None)),
        by_user: dearest_first(by(|row| (row.person.clone(), Some(row.user_id)))),
        by_project: dearest_first(by(|row| (place_of(row).to_owned(), row.project_id))),
        by_model: dearest_first(by(|row| (row.model.clone(), None))),
    }))
}

/// The same as CSV, with a row for each day, person, project and model. A cost that is not known is `unknown`.
#[utoipa::path(get, path = "/usage/export", tag = "spending", params(UsageFilter),
    responses((status = OK, body = String, content_type = "text/csv")))]
pub async fn export_usage(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<UsageFilter>,
) -> Result<Response> {
    let filter = filter.checked(caller)?;
    let cells = |row: Spending| {
        let Spent {
            calls,
            unpriced_calls,
            input_tokens,
            output_tokens,
            cache_read_tokens,
            cache_write_tokens,
            cost,
        } = row.spent;
        let counts =
            [calls, unpriced_calls, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens];
        let (place, cost) =
            (place_of(&row).to_owned(), cost.map_or("unknown".to_owned(), |cost| format!("{cost:.6}")));
        [row.day.to_string(), row.person, row.email, place, row.model]
            .into_iter()
            .chain(counts.map(|it| it.to_string()))
            .chain([cost])
    };
    let rows = spreadsheet::rows(spending::list(&app.store, &filter).await?.into_iter().map(cells))?;
    let body = [spreadsheet::BYTE_ORDER_MARK, &spreadsheet::rows([COLUMNS])?, &rows].concat();
    Ok(spreadsheet::download(&format!("stoa-usage-{}-{}.csv", filter.from, filter.to), body))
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

fn place_of(row: &Spending) -> &str {
    row.project.as_deref().unwrap_or(if row.project_id.is_some() {
        "A former project"
    } else {
        "Private chats"
    })
}

impl UsageFilter {
    fn checked(self, caller: Caller) -> Result<spending::Filter> {
        let to = self.to.unwrap_or(Utc::now().date_naive());
        let from = self.from.or(to.with_day(1)).unwrap_or(to);
        if !(0..=MAX_DAYS).contains(&(to - from).num_days()) || !(1970..=9999).contains(&to.year()) {
            return Err(Problem::bad_request(
                "invalid_query",
                format!("from must be at most {MAX_DAYS} days before to."),
            )
            .about("from"));
        }
        let seen_by = caller.as_admin().is_err().then_some(caller.actor.id);
        Ok(spending::Filter { from, to, user_id: self.user_id, project_id: self.project_id, seen_by })
    }
}
