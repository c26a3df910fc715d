//! Browsing the team's skill registry. Browsers never call it themselves.

pub mod client;
pub mod release;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stoa_core::skills::MAX_FILE_BYTES;
use stoa_core::text::{decode, is_binary};
use utoipa::{IntoParams, ToSchema};

use self::client::Registry;
use self::release::{Release, ScanVerdict};
use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, Paging, Query};
use crate::problem::{Problem, Result};

/// The registry may send an empty page that is not its last.
const MAX_EMPTY_PAGES: usize = 5;

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RegistrySort {
    Recommended,
    Trending,
    Downloads,
    Stars,
    Updated,
    Name,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Browsing {
    /// With it the answer is one page, the best match first.
    q: Option<String>,
    /// `recommended` unless given.
    sort: Option<RegistrySort>,
}

#[derive(Serialize, ToSchema)]
pub struct RegistrySkill {
    slug: String,
    /// Null where the registry's list leaves it out.
    owner: Option<String>,
    name: String,
    summary: String,
    version: Option<String>,
    downloads: Option<u64>,
    stars: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Which {
    /// Needed where several have a skill of this slug.
    owner: Option<String>,
    /// The latest unless given.
    version: Option<String>,
    /// The file to read. Its `SKILL.md` unless given.
    path: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct RegistryListing {
    #[serde(flatten)]
    release: Release,
    /// That file's text. Null if it is not text, or if the registry keeps it back.
    content: Option<String>,
}

/// Browse or search the registry's skills.
#[utoipa::path(get, path = "/registry/skills", tag = "skills", params(Browsing, Paging), responses((status = OK, body = Page<RegistrySkill>)))]
pub async fn list_registry_skills(
    State(app): State<App>,
    _: Caller,
    Query(Browsing { q, sort }): Query<Browsing>,
    paging: Paging,
) -> Result<Json<Page<RegistrySkill>>> {
    let (registry, limit) = (Registry::of(&app).await?, paging.limit().to_string());
    let limit = ("limit", Some(&*limit));
    let items = |list: &Value| Vec::from_iter(list.as_array().into_iter().flatten().filter_map(summarise));
    if let Some(q) = q.as_deref().map(str::trim).filter(|q| !q.is_empty()) {
        let found: Value = registry.cached(registry.api(&["search"], &[("q", Some(q)), limit])?).await?;
        return Ok(Json(Page { items: items(&found["results"]), next_cursor: None }));
    }
    let sort = serde_json::json!(sort.unwrap_or(RegistrySort::Recommended));
    let mut page = Page { items: Vec::new(), next_cursor: paging.cursor::<String>()? };
    for _ in 0..MAX_EMPTY_PAGES {
        let parameters = [("sort", sort.as_str()), limit, ("cursor", page.next_cursor.as_deref())];
        let found: Value = registry.cached(registry.api(&["skills"], &parameters)?).await?;
        page = Page {
            items: items(&found["items"]),
            next_cursor: found["nextCursor"].as_str().map(str::to_owned),
        };
        if !page.items.is_empty() || page.next_cursor.is_none() {
            break;
        }
    }
    Ok(Json(page))
}

/// A skill in the registry, with its text and the verdict of its scan.
#[utoipa::path(get, path = "/registry/skills/{slug}", tag = "skills", params(("slug" = String, Path), Which),
    responses((status = OK, body = RegistryListing)))]
pub async fn get_registry_skill(
    State(app): State<App>,
    _: Caller,
    slug: Result<Path<String>, PathRejection>,
    Query(Which { owner, version, path }): Query<Which>,
) -> Result<Json<RegistryListing>> {
    let (registry, Path(slug)) = (Registry::of(&app).await?, slug.map_err(|_| Problem::not_found("skill"))?);
    let release = registry.release(&slug, owner.as_deref(), version.as_deref()).await?;
    let mut paths = release.files.iter().map(|file| file.path.as_str());
    let path = match path {
        Some(wanted) => Some(paths.find(|path| *path == wanted).ok_or(Problem::not_found("file"))?),
        None => paths.find(|path| ["skill.md", "skills.md"].contains(&path.to_lowercase().as_str())),
    };
    let mut content = None;
    if path.is_some() {
        let parameters =
            [("path", path), ("ownerHandle", Some(&release.owner)), ("version", Some(&release.version))];
        content = match registry
            .fetch(registry.api(&["skills", &release.slug, "file"], &parameters)?, MAX_FILE_BYTES)
            .await
        {
            Ok(file) => Some(decode(&file.bytes).into_owned()).filter(|text| !is_binary(text)),
            Err(_) if release.verdict >= ScanVerdict::Pending => None,
            Err(problem) => return Err(problem),
        };
    }
    Ok(Json(RegistryListing { release, content }))
}

/// A search and a list name things differently.
fn summarise(item: &Value) -> Option<RegistrySkill> {
    let text =
        |pointers: &[&str]| pointers.iter().find_map(|it| item.pointer(it)?.as_str()).map(str::to_owned);
    Some(RegistrySkill {
        slug: text(&["/slug"])?,
        owner: text(&["/ownerHandle", "/owner/handle"]),
        name: text(&["/displayName", "/slug"])?,
        summary: text(&["/summary"]).unwrap_or_default(),
        version: text(&["/version", "/latestVersion/version"]),
        downloads: item["stats"]["downloads"].as_u64(),
        stars: item["stats"]["stars"].as_u64(),
    })
}
