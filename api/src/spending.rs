//! Reports of usage and cost.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::response::Response;
use chrono::{Datelike, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use stoa_core::spending::{Spending, Spent};
use stoa_store::spending;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::access::Caller;
use crate::extract::{Json, Query};
use crate::problem::{Problem, Result};
use crate::{App, spreadsheet};

const MAX_DAYS: i64 = 366;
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
