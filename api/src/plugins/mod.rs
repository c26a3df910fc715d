//! The team's plugins, for admins. Each change is planned first.

mod bundled;
mod hooks;
pub mod view;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use serde::Deserialize;
use stoa_core::access::Scope;
use stoa_core::activity::Deed;
use stoa_core::plans::Plan;
use stoa_core::plugins::{Plugin, PluginWrite, Settings, is_bundled};
use stoa_core::skills::Files;
use stoa_plugins::plugin_plans::{Taken, Whole};
use stoa_plugins::{Draft, manifest};
use stoa_store::plugins;
use utoipa::{IntoParams, ToSchema};

use crate::App;
use crate::access::{Admin, Caller};
use crate::downloads::Binary;
use crate::extract::{Json, Query};
use crate::plans::{Intent, Unpacked, UploadName, off_thread, refusal};
use crate::problem::{Problem, Result};

type Name = Result<Path<String>, PathRejection>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Bundled {
    /// In the place of a body: `achievements` or `northstar`.
    bundled: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct PluginSettingsPatch {
    /// What is left out stays as it is, and null goes back to the default. Text that spells a number or `true` will do.
    #[schema(value_type = HashMap<String, serde_json::Value>)]
    values: Settings,
}

/// Install a plugin from a zip, or a bundled one that was removed.
#[utoipa::path(post, path = "/plugins", tag = "plugins", params(Bundled, UploadName, Intent),
    request_body(content = Option<Binary>, content_type = "application/octet-stream"), responses((status = OK, body = Plan)))]
pub async fn install_plugin(
    State(app): State<App>,
    Admin(caller): Admin,
    Query(Bundled { bundled }): Query<Bundled>,
    Query(intent): Query<Intent>,
    Unpacked { files, .. }: Unpacked,
) -> Result<Json<Plan>> {
    let new = match bundled {
        Some(name) if is_bundled(&name) => whole(&name, files, None).await?,
        Some(_) => return Err(Problem::not_found("bundled plugin")),
        None => whole("", files, None).await?,
    };
    let name = new.plugin.name();
    if plugins::list(&app.store).await?.iter().any(|it| it.name() == name) {
        return Err(refusal(format!("{name} is installed already. Update it instead.")));
    }
    change(&app, caller, intent, "install", None, Some(new)).await
}

/// Update a plugin from a zip. `achievements` takes a catalogue, or with no body goes back to the release's.
#[utoipa::path(put, path = "/plugins/{name}", tag = "plugins", params(("name" = String, Path), UploadName, Intent),
    request_body(content = Option<Binary>, content_type = "application/octet-stream"), responses((status = OK, body = Plan)))]
pub async fn update_plugin(
    State(app): State<App>,
    Admin(caller): Admin,
    name: Name,
    Query(intent): Query<Intent>,
    Unpacked { files, .. }: Unpacked,
) -> Result<Json<Plan>> {
    let old = load(&app, name).await?;
    let new = whole(old.plugin.name(), files, Some(old.plugin.clone())).await?;
    if new.plugin.name() != old.plugin.name() {
        return Err(refusal(format!(
            "That is the plugin {}, and not {}.",
            new.plugin.name(),
            old.plugin.name()
        )));
    }
    change(&app, caller, intent, "update", Some(old), Some(new)).await
}

/// Enable a plugin.
#[utoipa::path(post, path = "/plugins/{name}/enable", tag = "plugins", params(("name" = String, Path), Intent), responses((status = OK, body = Plan)))]
pub async fn enable_plugin(
    State(app): State<App>,
    Admin(caller): Admin,
    name: Name,
    Query(intent): Query<Intent>,
) -> Result<Json<Plan>> {
    let old = load(&app, name).await?;
    change(&app, caller, intent, "enable", Some(old.clone()), Some(old.switched(true))).await
}

/// Disable a plugin. Its files, settings and data stay.
#[utoipa::path(post, path = "/plugins/{name}/disable", tag = "plugins", params(("name" = String, Path), Intent), responses((status = OK, body = Plan)))]
pub async fn disable_plugin(
    State(app): State<App>,
    Admin(caller): Admin,
    name: Name,
    Query(intent): Query<Intent>,
) -> Result<Json<Plan>> {
    let old = load(&app, name).await?;
    change(&app, caller, intent, "disable", Some(old.clone()), Some(old.switched(false))).await
}

/// Change a plugin's settings.
#[utoipa::path(patch, path = "/plugins/{name}/settings", tag = "plugins", params(("name" = String, Path), Intent),
    request_body = PluginSettingsPatch, responses((status = OK, body = Plan)))]
pub async fn configure_plugin(
    State(app): State<App>,
    Admin(caller): Admin,
    name: Name,
    Query(intent): Query<Intent>,
    Json(patch): Json<PluginSettingsPatch>,
) -> Result<Json<Plan>> {
    let old = load(&app, name).await?;
    let new = old.with_settings(patch.values).map_err(|detail| {
        Problem::new(axum::http::StatusCode::UNPROCESSABLE_ENTITY, "invalid_field", detail).about("values")
    })?;
    change(&app, caller, intent, "configure", Some(old), Some(new)).await
}

/// Remove a plugin, with its settings and its data.
#[utoipa::path(delete, path = "/plugins/{name}", tag = "plugins", params(("name" = String, Path), Intent), responses((status = OK, body = Plan)))]
pub async fn remove_plugin(
    State(app): State<App>,
    Admin(caller): Admin,
    name: Name,
    Query(intent): Query<Intent>,
) -> Result<Json<Plan>> {
    change(&app, caller, intent, "remove", Some(load(&app, name).await?), None).await
}

/// Check every installed plugin again: its files, its hooks and its MCP servers.
#[utoipa::path(post, path = "/plugins/rescan", tag = "plugins", params(Intent), responses((status = OK, body = Plan)))]
pub async fn rescan_plugins(
    State(app): State<App>,
    Admin(caller): Admin,
    Query(intent): Query<Intent>,
) -> Result<Json<Plan>> {
    let all = plugins::list(&app.store).await?;
    let mut draft = Draft::new(format!("Recheck every installed plugin ({})", all.len()));
    let check = async |plugin| {
        let old = with_files(&app, plugin).await?;
        let failure = hooks::check(&app, &old).await;
        Result::<_>::Ok((taken(&app, &old.plugin).await?, old, failure))
    };
    for (taken, old, failure) in futures::future::try_join_all(all.into_iter().map(check)).await? {
        let error = failure.unwrap_or_else(|no_trial| {
            draft.plan.preview_error = Some(no_trial);
            old.plugin.error.clone()
        });
        draft.change(Some(&old), Some(old.with_error(error)), &taken, true).map_err(refusal)?;
    }
    settle(&app, caller, intent, draft).await
}

async fn load(app: &App, name: Name) -> Result<Whole> {
    let name = name.map(|Path(name)| name.to_lowercase()).unwrap_or_default();
    let found = plugins::list(&app.store).await?.into_iter().find(|plugin| plugin.name() == name);
    with_files(app, found.ok_or(Problem::not_found("installed plugin"))?).await
}

async fn with_files(app: &App, plugin: Plugin) -> Result<Whole> {
    let files = plugins::files(&app.store, &plugin).await?;
    off_thread(move || Ok(Whole::of_stored(plugin, files))).await
}

/// `name` is the plugin that they are meant to be, if that is known.
async fn whole(name: &str, files: Files, old: Option<Plugin>) -> Result<Whole> {
    let name = name.to_owned();
    off_thread(move || {
        let bundle = if is_bundled(&name) { bundled::read(&name, files)? } else { manifest::read(files)? };
        if is_bundled(&bundle.manifest.name) && bundle.manifest.name != name {
            return Err(format!("{} is the name of a bundled plugin.", bundle.manifest.name));
        }
        Ok(Whole::of_bundle(bundle, old.as_ref()))
    })
    .await
}

async fn taken(app: &App, plugin: &Plugin) -> Result<Taken> {
    let (skills, servers) = plugins::names_beside(&app.store, plugin.id).await?;
    let others = plugins::active(&app.store).await?.into_iter().filter(|other| other.id != plugin.id);
    let commands = others
        .flat_map(|other| other.manifest.commands.into_keys())
        .chain(crate::commands::fixed_names().map(str::to_owned))
        .chain(app.settings.tools.iter().map(|tool| tool.name.clone()));
    let named = |kind: &'static str| move |name: String| format!("{kind}{name}");
    let (skills, servers) =
        (skills.into_iter().map(named("skill ")), servers.into_iter().map(named("MCP server ")));
    Ok(skills.chain(servers).chain(commands.map(named("command /"))).collect())
}

async fn change(
    app: &App,
    caller: Caller,
    intent: Intent,
    operation: &'static str,
    old: Option<Whole>,
    new: Option<Whole>,
) -> Result<Json<Plan>> {
    let subject = &new.as_ref().or(old.as_ref()).ok_or(Problem::not_found("plugin"))?.plugin;
    let (verb, taken) = (operation[..1].to_uppercase() + &operation[1..], taken(app, subject).await?);
    let mut draft = Draft::new(format!("{verb} the plugin {}", subject.name()));
    let (mut draft, old, new) = off_thread(move || {
        draft.change(old.as_ref(), new.clone(), &taken, false).map(|()| (draft, old, new))
    })
    .await?;
    if !draft.writes.is_empty() {
        bundled::preview(app, old.as_ref(), new.as_ref(), &mut draft.plan).await?;
        hooks::preview(app, operation, old.as_ref(), new.as_ref(), &mut draft.plan).await;
    }
    settle(app, caller, intent, draft).await
}

async fn settle(
    app: &App,
    caller: Caller,
    intent: Intent,
    mut draft: Draft<PluginWrite>,
) -> Result<Json<Plan>> {
    draft.plan.needs_confirmation |= draft.plan.preview_error.is_some();
    if intent.decide(app, &mut draft)?
        && let Some(first) = draft.writes.first()
    {
        plugins::apply(&app.store, &draft.writes, caller.actor.id).await?;
        let deed = if first.wanted.is_some() { Deed::Installed } else { Deed::Deleted };
        caller.did(deed, draft.plan.as_done()).about(first.id).within(Scope::TEAM).record(&app.store).await?;
    }
    Ok(Json(draft.plan))
}
