//! Which hosts a workspace may reach.

use axum::extract::State;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::network::check_host;
use stoa_core::workspaces::Workspace;
use stoa_store::{network, workspaces};
use utoipa::ToSchema;

use crate::App;
use crate::access::Manageable;
use crate::extract::{Json, distinct};
use crate::problem::{Problem, Result};
use crate::workspaces::refuse_copy;

const MAX_HOSTS: usize = 500;

#[derive(Deserialize, ToSchema)]
pub struct NetworkSettings {
    /// Each also covers the hosts beneath it. Null allows any, and an empty list closes the network.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required = true)]
    allowed_hosts: Option<Vec<String>>,
}

/// Narrow, close or open a workspace's network. It holds from the next call on.
#[utoipa::path(put, path = "/workspaces/{id}/network", tag = "workspaces", params(("id" = Uuid, Path)),
    request_body = NetworkSettings, responses((status = OK, body = Workspace)))]
pub async fn set_network(
    State(app): State<App>,
    workspace: Manageable<Workspace>,
    Json(settings): Json<NetworkSettings>,
) -> Result<Json<Workspace>> {
    refuse_copy(&workspace.row)?;
    let host = |typed: &String| {
        check_host(typed).ok_or_else(|| {
            Problem::invalid("allowed_hosts", format!("has “{typed}”, which is not a host's name"))
        })
    };
    let hosts = settings.allowed_hosts.map(|typed| match typed.len() {
        ..=MAX_HOSTS => {
            typed.iter().filter(|it| !it.trim().is_empty()).map(host).collect::<Result<_>>().map(distinct)
        }
        _ => Err(Problem::invalid("allowed_hosts", format!("may have at most {MAX_HOSTS} hosts"))),
    });
    let hosts: Option<Vec<String>> = hosts.transpose()?;
    network::set_allowed_hosts(&app.store, &workspace.row, hosts.as_deref()).await?;
    let reach = match hosts {
        None => "any host".to_owned(),
        Some(hosts) if hosts.is_empty() => "no host".to_owned(),
        // Admins read the log.
        Some(_) if workspace.row.scope().id == workspace.caller.actor.id => {
            "only the hosts on its list".to_owned()
        }
        Some(hosts) => hosts.join(", "),
    };
    let summary = format!("Let the workspace {} reach {reach}", workspace.row.name);
    workspace.record(&app.store, Deed::SettingsChanged, workspace.row.id, summary).await?;
    workspaces::get(&app.store, workspace.row.id).await?.map(Json).ok_or(Problem::not_found("workspace"))
}
