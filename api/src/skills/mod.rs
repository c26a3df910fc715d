//! Skills, and the files in them.

pub mod installs;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use stoa_core::skills::{Document, MAIN_FILE, MAX_FILE_BYTES, Skill, SkillFile, check_path};
use stoa_store::skills::{self, Change, Edit};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, ScopeFilter, Writable};
use crate::downloads::{self, Binary, Delivery};
use crate::extract::{Json, Page, Paging, Query, label, present, whole_body};
use crate::problem::{Problem, Result};

#[derive(Serialize, ToSchema)]
pub struct SkillDetail {
    #[serde(flatten)]
    skill: Skill,
    /// Its `SKILL.md`.
    content: String,
    /// All the others.
    files: Vec<SkillFile>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewSkill {
    /// A project's id, or the nil id for the team. Without it the skill is your own.
    scope_id: Option<Uuid>,
    /// Its `SKILL.md`, whose front matter gives its name and its description.
    content: String,
    /// For a `SKILL.md` that has no name.
    name: Option<String>,
    category: Option<String>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct SkillPatch {
    /// The version that you read. If it is no longer current, nothing is changed.
    version: Option<i32>,
    /// Its `SKILL.md`. Another name in its front matter renames the skill.
    content: Option<String>,
    #[serde(default, deserialize_with = "present")]
    category: Option<Option<String>>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SkillPath {
    /// Such as `scripts/run.sh`.
    path: String,
    /// For a change: the skill's version that you read. If it is no longer current, nothing is changed.
    version: Option<i32>,
}

/// Your skills, your projects' and the team's, oldest first.
#[utoipa::path(get, path = "/skills", tag = "skills", params(ScopeFilter, Paging), responses((status = OK, body = Page<Skill>)))]
pub async fn list_skills(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<ScopeFilter>,
    paging: Paging,
) -> Result<Json<Page<Skill>>> {
    let scopes = filter.scopes(&app.store, caller).await?;
    Ok(paging.page(skills::list(&app.store, &scopes, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Create a skill.
#[utoipa::path(post, path = "/skills", tag = "skills", request_body = NewSkill, responses((status = CREATED, body = SkillDetail)))]
pub async fn create_skill(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewSkill>,
) -> Result<(StatusCode, Json<SkillDetail>)> {
    let scope = caller.writable_scope(&app.store, new.scope_id).await?;
    let change = Change::create(scope, document(&new.content, new.name.as_deref())?, category(new.category)?);
    Ok((StatusCode::CREATED, save(&app, caller, change).await?))
}

/// A skill, with its `SKILL.md` and the names of its other files.
#[utoipa::path(get, path = "/skills/{id}", tag = "skills", params(("id" = Uuid, Path)), responses((status = OK, body = SkillDetail)))]
pub async fn get_skill(State(app): State<App>, skill: Readable<Skill>) -> Result<Json<SkillDetail>> {
    detail(&app, skill.row).await
}

/// Change a skill's `SKILL.md` or its category.
#[utoipa::path(patch, path = "/skills/{id}", tag = "skills", params(("id" = Uuid, Path)), request_body = SkillPatch,
    responses((status = OK, body = SkillDetail)))]
pub async fn update_skill(
    State(app): State<App>,
    skill: Writable<Skill>,
    Json(patch): Json<SkillPatch>,
) -> Result<Json<SkillDetail>> {
    let edit = Edit::Update {
        document: patch.content.map(|content| document(&content, Some(&skill.row.name))).transpose()?,
        category: patch.category.map(category).transpose()?,
    };
    crate::plans::refuse_managed(skill.row.plugin())?;
    save(&app, skill.caller, Change::of(&skill.row, patch.version, edit)).await
}

/// The bytes of a skill's file.
#[utoipa::path(get, path = "/skills/{id}/content", tag = "skills", params(("id" = Uuid, Path), SkillPath, Delivery),
    responses((status = OK, body = Binary, content_type = "application/octet-stream")))]
pub async fn read_skill_file(
    State(app): State<App>,
    skill: Readable<Skill>,
    Query(file): Query<SkillPath>,
    Query(delivery): Query<Delivery>,
) -> Result<Response> {
    let path = file.checked()?;
    let bytes = skills::read(&app.store, skill.row.id, &path).await?.ok_or(Problem::not_found("file"))?;
    Ok(delivery.apply(&path, downloads::inert(bytes.into(), downloads::media_type_of(&path))))
}

/// Create or replace a skill's file, of up to 10 MB.
#[utoipa::path(put, path = "/skills/{id}/content", tag = "skills", params(("id" = Uuid, Path), SkillPath),
    request_body(content = Binary, content_type = "application/octet-stream"), responses((status = OK, body = SkillDetail)))]
pub async fn write_skill_file(
    State(app): State<App>,
    skill: Writable<Skill>,
    Query(file): Query<SkillPath>,
    headers: axum::http::HeaderMap,
    body: Body,
) -> Result<Json<SkillDetail>> {
    let path = file.checked()?;
    let bytes = whole_body(&headers, body, "A skill's file", MAX_FILE_BYTES as u64).await?;
    let edit = if path == MAIN_FILE {
        let document = Document::read(&bytes, Some(&skill.row.name));
        let document =
            document.map_err(|complaint| Problem::invalid(MAIN_FILE, complaint).about("content"))?;
        Edit::Update { document: Some(document), category: None }
    } else {
        Edit::File { path, content: Some(bytes) }
    };
    crate::plans::refuse_managed(skill.row.plugin())?;
    save(&app, skill.caller, Change::of(&skill.row, file.version, edit)).await
}

/// Remove a skill's file.
#[utoipa::path(delete, path = "/skills/{id}/content", tag = "skills", params(("id" = Uuid, Path), SkillPath),
    responses((status = OK, body = SkillDetail)))]
pub async fn delete_skill_file(
    State(app): State<App>,
    skill: Writable<Skill>,
    Query(file): Query<SkillPath>,
) -> Result<Json<SkillDetail>> {
    let path = Some(file.checked()?).filter(|path| path != MAIN_FILE);
    let path =
        path.ok_or_else(|| Problem::invalid("path", "cannot be SKILL.md: delete the skill instead"))?;
    crate::plans::refuse_managed(skill.row.plugin())?;
    save(&app, skill.caller, Change::of(&skill.row, file.version, Edit::File { path, content: None })).await
}

impl SkillPath {
    fn checked(&self) -> Result<String> {
        check_path(&self.path).map_err(|complaint| Problem::invalid("path", complaint))
    }
}

fn document(content: &str, default_name: Option<&str>) -> Result<Document> {
    Document::parse(content, default_name)
        .map_err(|complaint| Problem::invalid(MAIN_FILE, complaint).about("content"))
}

fn category(typed: Option<String>) -> Result<Option<String>> {
    typed.filter(|typed| !typed.trim().is_empty()).map(|typed| label("category", &typed)).transpose()
}

async fn save(app: &App, caller: Caller, change: Change) -> Result<Json<SkillDetail>> {
    skills::save(&app.store, &change, caller.actor.id).await?;
    detail(app, skills::get(&app.store, change.id).await?.ok_or(Problem::not_found("skill"))?).await
}

async fn detail(app: &App, skill: Skill) -> Result<Json<SkillDetail>> {
    let mut files = skills::files(&app.store, skill.id).await?;
    files.retain(|file| file.path != MAIN_FILE);
    Ok(Json(SkillDetail { content: skills::instructions(&app.store, skill.id).await?, files, skill }))
}
