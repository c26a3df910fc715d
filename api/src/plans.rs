//! What all planned operations share: `dry_run`, and applying a plan only as it was shown.

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::plans::Plan;
use stoa_core::skills::Files;
use stoa_plugins::Draft;
use stoa_plugins::archive::{self, MAX_ARCHIVE_BYTES};
use utoipa::IntoParams;

use crate::App;
use crate::extract::{Query, whole_body};
use crate::problem::{Problem, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Intent {
    /// With `true`, the plan is made and nothing is changed.
    #[serde(default)]
    dry_run: bool,
    /// The `id` of a plan that you have seen. If the plan is now another, nothing is changed.
    plan_id: Option<String>,
}

impl Intent {
    /// Names the plan, and says whether to apply it now. The name is keyed, since a plan may rest on secrets.
    pub fn decide<W>(&self, app: &App, draft: &mut Draft<W>) -> Result<bool> {
        draft.plan.id = app.store.keys.derive("plan", &draft.essence());
        let Plan { id, needs_confirmation, warnings, preview_error, .. } = &draft.plan;
        match &self.plan_id {
            Some(seen) if seen != id => Err(stoa_store::Error::StalePlan.into()),
            None if *needs_confirmation && !self.dry_run => {
                let reasons =
                    Vec::from_iter(warnings.iter().chain(preview_error).map(String::as_str)).join(" ");
                let detail =
                    format!("Make a dry run, and give its plan's id as `plan_id` to confirm this. {reasons}");
                Err(Problem::new(StatusCode::CONFLICT, "confirmation_needed", detail))
            }
            _ => {
                draft.plan.applied = !self.dry_run;
                Ok(draft.plan.applied)
            }
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UploadName {
    /// The name of what you send. It is a zip, unless this ends in `.md` or `.yaml`.
    name: Option<String>,
}

/// A request's body, unpacked. An empty one has no files.
pub struct Unpacked {
    pub name: String,
    pub files: Files,
}

impl FromRequest<App> for Unpacked {
    type Rejection = Problem;

    async fn from_request(request: Request<Body>, app: &App) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let Query(UploadName { name }) = Query::from_request_parts(&mut parts, app).await?;
        let name = crate::extract::label("name", name.as_deref().unwrap_or("upload.zip"))?;
        let bytes = whole_body(&parts.headers, body, "An archive", MAX_ARCHIVE_BYTES).await?;
        off_thread(move || {
            let files = if bytes.is_empty() { Files::new() } else { archive::read_upload(&name, bytes)? };
            Ok(Self { name, files })
        })
        .await
    }
}

/// For unpacking, hashing and comparing files. An error says what is wrong with them.
pub async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Problem::internal)?.map_err(refusal)
}

pub fn refusal(detail: impl std::fmt::Display) -> Problem {
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "cannot_install", detail)
}

/// For a plugin's skill or MCP server.
pub fn refuse_managed(plugin: Option<&str>) -> Result<()> {
    plugin.map_or(Ok(()), |plugin| {
        let detail =
            format!("This belongs to the plugin {plugin}. An admin can update, disable or remove that.");
        Err(Problem::new(StatusCode::CONFLICT, "managed_by_plugin", detail))
    })
}
