//! Whole skills: from the registry and from files, out to a file, and away. Each change is planned first.

use std::collections::HashMap;

use axum::extract::{FromRequest, Request, State};
use axum::response::Response;
use futures::StreamExt;
use serde::{Deserialize, Serialize};
use stoa_core::access::Scope;
use stoa_core::activity::Deed;
use stoa_core::plans::Plan;
use stoa_core::skills::{Installed, Package, Skill, SkillOrigin, SkillOriginKind, SkillWrite};
use stoa_plugins::{Draft, archive, packages};
use stoa_store::skills::{self, installs};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, ScopeFilter, Writable};
use crate::downloads::{self, Binary};
use crate::extract::{Json, Page, Query};
use crate::plans::{Intent, Unpacked, UploadName, off_thread, refusal, refuse_managed};
use crate::problem::{Problem, Result};
use crate::registry::client::{self, Registry};
use crate::registry::release::{Release, ScanVerdict};

const ASKED_AT_ONCE: usize = 8;

#[derive(Deserialize, ToSchema)]
pub struct SkillInstall {
    /// Or `owner/slug`.
    slug: String,
    /// Needed where several have a skill of this slug.
    owner: Option<String>,
    /// The latest unless given. The skill stays at it until it is updated.
    version: Option<String>,
    /// A project's id, or the nil id for the team. Without it the skill is your own.
    scope_id: Option<Uuid>,
}

#[derive(Deserialize, ToSchema)]
pub struct SkillUpgrade {
    /// The latest unless given.
    version: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Destination {
    /// A project's id, or the nil id for the team. Without it the skills are your own.
    scope_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub struct SkillUpdate {
    skill: Skill,
    /// Null if the registry has no other, or could not say.
    latest_version: Option<String>,
    has_local_edits: bool,
    /// What the registry has against the installed version, or why it could not be asked.
    error: Option<String>,
}

/// Install a skill from the registry. Every file is checked against its SHA-256, and nothing is run.
#[utoipa::path(post, path = "/skills/install", tag = "skills", params(Intent), request_body = SkillInstall,
    responses((status = OK, body = Plan)))]
pub async fn install_skill(
    State(app): State<App>,
    caller: Caller,
    Query(intent): Query<Intent>,
    Json(wanted): Json<SkillInstall>,
) -> Result<Json<Plan>> {
    let scope = caller.writable_scope(&app.store, wanted.scope_id).await?;
    let registry = Registry::of(&app).await?;
    let release = registry.release(&wanted.slug, wanted.owner.as_deref(), wanted.version.as_deref()).await?;
    let draft = from_registry(&app, &registry, scope, release, None).await?;
    settle(&app, caller, scope, intent, draft).await
}

/// Update a skill that came from the registry. A dry run shows the differences.
#[utoipa::path(post, path = "/skills/{id}/update", tag = "skills", params(("id" = Uuid, Path), Intent),
    request_body = SkillUpgrade, responses((status = OK, body = Plan)))]
pub async fn upgrade_skill(
    State(app): State<App>,
    skill: Writable<Skill>,
    Query(intent): Query<Intent>,
    Json(wanted): Json<SkillUpgrade>,
) -> Result<Json<Plan>> {
    let (caller, skill, registry) = (skill.caller, skill.row, Registry::of(&app).await?);
    let (slug, owner) = listed_as(&skill, &registry).ok_or_else(|| {
        refusal(format!("{} did not come from the registry at {}.", skill.name, registry.address))
    })?;
    let release = registry.release(slug, owner, wanted.version.as_deref()).await?;
    let scope = skill.scope;
    settle(&app, caller, scope, intent, from_registry(&app, &registry, scope, release, Some(skill)).await?)
        .await
}

/// Those of your skills for which the registry has another version or a warning.
#[utoipa::path(get, path = "/skills/updates", tag = "skills", params(ScopeFilter), responses((status = OK, body = Page<SkillUpdate>)))]
pub async fn list_skill_updates(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<ScopeFilter>,
) -> Result<Json<Page<SkillUpdate>>> {
    let mut all = skills::list(&app.store, &filter.scopes(&app.store, caller).await?, None, i64::MAX).await?;
    all.retain(|skill| skill.origin.as_ref().is_some_and(|it| it.kind == SkillOriginKind::Registry));
    if all.is_empty() {
        return Ok(Json(Page { items: Vec::new(), next_cursor: None }));
    }
    let registry = &Registry::of(&app).await?;
    let edited = &installs::edited(&app.store, &Vec::from_iter(all.iter().map(|skill| skill.id))).await?;
    let ask = |skill: Skill| async move {
        let Some((slug, owner)) = listed_as(&skill, registry) else { return Ok(None) };
        let installed = skill.origin.as_ref().and_then(|it| it.version.as_deref());
        let mut latest_version = None;
        let is_condemned = async {
            let detail = registry.detail(slug, owner).await?;
            latest_version = detail["latestVersion"]["version"].as_str().map(str::to_owned);
            registry.condemns(&detail, slug, owner, installed).await
        };
        let error = match is_condemned.await {
            Ok(true) => Some("The registry now finds the installed version malicious. Remove it.".into()),
            Ok(false) => None,
            Err(problem) if problem.status >= 429 => return Err(problem),
            Err(problem) => Some(problem.detail),
        };
        latest_version.take_if(|latest| installed == Some(latest));
        Ok((latest_version.is_some() || error.is_some()).then(|| SkillUpdate {
            has_local_edits: edited.contains(&skill.id),
            skill,
            latest_version,
            error,
        }))
    };
    let (mut answers, mut items) = (futures::stream::iter(all).map(ask).buffered(ASKED_AT_ONCE), Vec::new());
    while let Some(answer) = answers.next().await {
        items.extend(answer?);
    }
    Ok(Json(Page { items, next_cursor: None }))
}

/// Import the skills in a zip, or one `SKILL.md`.
#[utoipa::path(post, path = "/skills/import", tag = "skills", params(Destination, UploadName, Intent),
    request_body(content = Binary, content_type = "application/octet-stream"), responses((status = OK, body = Plan)))]
pub async fn import_skills(
    State(app): State<App>,
    caller: Caller,
    Query(Destination { scope_id }): Query<Destination>,
    Query(intent): Query<Intent>,
    request: Request,
) -> Result<Json<Plan>> {
    let scope = caller.writable_scope(&app.store, scope_id).await?;
    let Unpacked { name, mut files } = Unpacked::from_request(request, &app).await?;
    let origin = SkillOrigin::new(SkillOriginKind::Upload, &name);
    let found = off_thread(move || {
        // A lone file is a skill's, whatever it was saved as.
        if let Some(text) = files.remove(&name) {
            files.insert(stoa_core::skills::MAIN_FILE.into(), text);
        }
        Ok(packages::find(&files, name.rsplit_once('.').map_or(&name, |(stem, _)| stem)))
    });
    let packages::Found { packages, skipped } = found.await?;
    let mut draft = Draft::new(match &packages[..] {
        [] if skipped.is_empty() => return Err(refusal("It has no SKILL.md.")),
        [] => return Err(refusal(skipped.join(" "))),
        [one] => format!("Import the skill {}", one.name),
        several => format!("Import {} skills", several.len()),
    });
    draft.plan.warnings = skipped;
    settle(&app, caller, scope, intent, put_all(&app, scope, draft, packages, origin, None).await?).await
}

/// A skill as a zip.
#[utoipa::path(get, path = "/skills/{id}/archive", tag = "skills", params(("id" = Uuid, Path)),
    responses((status = OK, body = Binary, content_type = "application/zip")))]
pub async fn export_skill(State(app): State<App>, skill: Readable<Skill>) -> Result<Response> {
    let Installed { skill, files, .. } = installs::whole(&app.store, skill.row).await?;
    let name = format!("{}.zip", skill.name);
    let zip = stoa_store::volume::blocking(move || archive::zip(&skill.name, &files)).await?;
    Ok(downloads::saved_as(&name, downloads::inert(zip.into(), "application/zip")))
}

/// Delete a skill with its files.
#[utoipa::path(delete, path = "/skills/{id}", tag = "skills", params(("id" = Uuid, Path), Intent), responses((status = OK, body = Plan)))]
pub async fn delete_skill(
    State(app): State<App>,
    skill: Writable<Skill>,
    Query(intent): Query<Intent>,
) -> Result<Json<Plan>> {
    refuse_managed(skill.row.plugin())?;
    let (caller, scope, old) = (skill.caller, skill.row.scope, installs::whole(&app.store, skill.row).await?);
    let draft = off_thread(move || {
        let mut draft = Draft::new(format!("Delete the skill {}", old.skill.name));
        draft.remove(&old);
        Ok(draft)
    });
    settle(&app, caller, scope, intent, draft.await?).await
}

fn listed_as<'a>(skill: &'a Skill, registry: &Registry<'_>) -> Option<(&'a str, Option<&'a str>)> {
    let origin = skill.origin.as_ref().filter(|origin| origin.source == registry.address)?;
    Some((origin.slug.as_deref()?, origin.owner.as_deref()))
}

async fn from_registry(
    app: &App,
    registry: &Registry<'_>,
    scope: Scope,
    release: Release,
    replaced: Option<Skill>,
) -> Result<Draft<SkillWrite>> {
    let Release { slug, owner, version, .. } = &release;
    let verb = if replaced.is_some() { "Update to" } else { "Install" };
    let mut draft = Draft::new(format!("{verb} {owner}/{slug} {version}"));
    match release.verdict {
        ScanVerdict::Malicious => {
            return Err(client::blocked("The registry's scan found this skill malicious."));
        }
        ScanVerdict::Pending => return Err(client::scan_pending()),
        ScanVerdict::Suspicious => {
            draft.plan.ask("The registry's scan found it suspicious. Read its files first.")
        }
        ScanVerdict::Unscanned => draft.plan.ask("The registry has not scanned it. Read its files first."),
        ScanVerdict::Clean => {}
    }
    draft.basis.push(format!("{:?}", release.verdict));
    let origin = SkillOrigin {
        owner: Some(owner.clone()),
        slug: Some(slug.clone()),
        version: Some(version.clone()),
        ..SkillOrigin::new(SkillOriginKind::Registry, &registry.address)
    };
    let files = registry.download(&release).await?;
    let (package, was_described) =
        off_thread(move || packages::of_registry(files, &release.slug, &release.summary)).await?;
    if was_described {
        draft
            .plan
            .warnings
            .push("Its SKILL.md has no description, so the registry's summary is put in.".into());
    }
    put_all(app, scope, draft, vec![package], origin, replaced).await
}

/// Each takes the place of the scope's skill of its name, or of `replaced`.
async fn put_all(
    app: &App,
    scope: Scope,
    mut draft: Draft<SkillWrite>,
    packages: Vec<Package>,
    origin: SkillOrigin,
    mut replaced: Option<Skill>,
) -> Result<Draft<SkillWrite>> {
    let present = skills::list(&app.store, &[scope], None, i64::MAX).await?;
    let mut present: HashMap<_, _> = present.into_iter().map(|skill| (skill.name.clone(), skill)).collect();
    let mut pairs = Vec::new();
    for package in packages {
        let old = match (replaced.take(), present.remove(&package.name)) {
            (Some(replaced), Some(namesake)) if replaced.id != namesake.id => {
                return Err(refusal(format!(
                    "That version is called {}, as another skill here is.",
                    package.name
                )));
            }
            (replaced, namesake) => replaced.or(namesake),
        };
        refuse_managed(old.as_ref().and_then(Skill::plugin))?;
        pairs.push((
            futures::future::OptionFuture::from(old.map(|it| installs::whole(&app.store, it)))
                .await
                .transpose()?,
            package,
        ));
    }
    off_thread(move || {
        pairs.into_iter().for_each(|(old, package)| draft.put(old.as_ref(), package, origin.clone()));
        Ok(draft)
    })
    .await
}

async fn settle(
    app: &App,
    caller: Caller,
    scope: Scope,
    intent: Intent,
    mut draft: Draft<SkillWrite>,
) -> Result<Json<Plan>, Problem> {
    draft.basis.push(scope.id.to_string());
    if intent.decide(app, &mut draft)?
        && let Some(first) = draft.writes.first()
    {
        installs::apply(&app.store, scope, &draft.writes, caller.actor.id).await?;
        let deed = if first.wanted.is_some() { Deed::Installed } else { Deed::Deleted };
        caller.did(deed, draft.plan.as_done()).about(first.id).within(scope).record(&app.store).await?;
    }
    Ok(Json(draft.plan))
}
