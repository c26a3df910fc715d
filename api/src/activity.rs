//! Reading the activity log. Handlers write to it through [`Caller::did`].

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use chrono::{DateTime, Datelike, SecondsFormat, Utc};
use serde::Deserialize;
use stoa_core::activity::{Activity, Category};
use stoa_core::text::storable;
use stoa_store::activity;
use utoipa::IntoParams;
use uuid::Uuid;

use crate::access::Caller;
use crate::extract::{Json, Page, Paging, Query};
use crate::problem::{Problem, Result};
use crate::{App, spreadsheet};

const ROWS_AT_A_TIME: i64 = 1_000;
const COLUMNS: [&str; 9] =
    ["time", "person", "category", "action", "summary", "project", "address", "person_id", "subject_id"];

/// An admin sees all. Anyone else sees what they did, what was done to their account, and the projects that they own.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ActivityFilter {
    actor_id: Option<Uuid>,
    project_id: Option<Uuid>,
    category: Option<Category>,
    since: Option<DateTime<Utc>>,
    before: Option<DateTime<Utc>>,
    /// Text in the summary, a name or the address.
    q: Option<String>,
}

/// Who did what, newest first.
#[utoipa::path(get, path = "/activity", tag = "activity", params(ActivityFilter, Paging), responses((status = OK, body = Page<Activity>)))]
pub async fn list_activity(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<ActivityFilter>,
    paging: Paging,
) -> Result<Json<Page<Activity>>> {
    Ok(paging.page(
        activity::list(&app.store, &filter.checked(caller)?, paging.cursor()?, paging.rows()).await?,
        |it| it.id,
    ))
}

/// All that the filter finds, as CSV.
#[utoipa::path(get, path = "/activity/export", tag = "activity", params(ActivityFilter),
    responses((status = OK, body = String, content_type = "text/csv")))]
pub async fn export_activity(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<ActivityFilter>,
) -> Result<Response> {
    let (filter, heading) = (filter.checked(caller)?, spreadsheet::rows([COLUMNS])?);
    let chunks: futures::stream::BoxStream<'_, std::io::Result<Vec<u8>>> = Box::pin(
        async_stream::try_stream! {
            yield [spreadsheet::BYTE_ORDER_MARK, &heading].concat();
            let mut before = None;
            loop {
                let entries = activity::list(&app.store, &filter, before, ROWS_AT_A_TIME).await.map_err(std::io::Error::other)?;
                let Some(last) = entries.last() else { break };
                before = Some(last.id);
                yield spreadsheet::rows(entries.into_iter().map(cells)).map_err(|problem| std::io::Error::other(problem.detail))?;
            }
        },
    );
    Ok(spreadsheet::download("stoa-activity.csv", Body::from_stream(chunks)))
}

fn cells(it: Activity) -> [String; 9] {
    let [actor_id, subject_id] = [it.actor_id, it.subject_id].map(|id| id.map(|id| id.to_string()));
    let (time, category, action) =
        (it.at.to_rfc3339_opts(SecondsFormat::Secs, true), it.category.to_string(), it.action.to_string());
    [
        Some(time),
        it.actor_name,
        Some(category),
        Some(action),
        Some(it.summary),
        it.project_name,
        it.address,
        actor_id,
        subject_id,
    ]
    .map(Option::unwrap_or_default)
}

impl ActivityFilter {
    fn checked(self, caller: Caller) -> Result<activity::Filter> {
        let Self { actor_id, project_id, category, since, before, q } = self;
        if since.iter().chain(&before).any(|time| !(1..=9999).contains(&time.year())) {
            return Err(Problem::bad_request(
                "invalid_query",
                "since and before must lie in the years 1 to 9999.",
            ));
        }
        let (seen_by, words) =
            (caller.as_admin().is_err().then_some(caller.actor.id), q.map(|q| storable(q.trim().to_owned())));
        Ok(activity::Filter { seen_by, actor_id, project_id, category, from: since, to: before, words })
    }
}
