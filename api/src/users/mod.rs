//! People.

pub mod invitations;
pub mod links;
pub mod resets;

use axum::extract::State;
use axum::http::StatusCode;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::users::{Role, User, UserStatus, check_email, check_password, normalise_email};
use stoa_store::users;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Admin, Caller};
use crate::auth::{check_guess, passwords};
use crate::extract::{ClientAddress, Json, Page, Paging, PathId, Query, label};
use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct NewUser {
    pub email: String,
    pub name: String,
    /// 8 to 1,024 characters.
    #[schema(value_type = String, format = Password)]
    pub password: SecretString,
    #[serde(default)]
    pub role: Role,
}

impl NewUser {
    pub async fn checked(self) -> Result<users::NewUser> {
        let (email, name) = (normalise_email(&self.email), label("name", &self.name)?);
        check_email(&email).map_err(|complaint| Problem::invalid("email", complaint))?;
        check_password(self.password.expose_secret())
            .map_err(|complaint| Problem::invalid("password", complaint))?;
        Ok(users::NewUser {
            email,
            name,
            role: self.role,
            is_vouched_for: true,
            password_hash: Some(passwords::hash(self.password).await?),
        })
    }
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct UserPatch {
    name: Option<String>,
    role: Option<Role>,
    /// True ends their sign-ins, API keys, streams and runs at once, and keeps them out. What is theirs stays.
    disabled: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UserFilter {
    /// With `true`, also those who were removed, whose names are still on what they wrote.
    #[serde(default)]
    with_removed: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct OwnName {
    name: String,
}

#[derive(Deserialize, ToSchema)]
pub struct PasswordChange {
    #[schema(value_type = String, format = Password)]
    current_password: SecretString,
    /// 8 to 1,024 characters.
    #[schema(value_type = String, format = Password)]
    new_password: SecretString,
}

/// Who you are.
#[utoipa::path(get, path = "/me", tag = "users", responses((status = OK, body = User)))]
pub async fn get_me(State(app): State<App>, caller: Caller) -> Result<Json<User>> {
    users::get(&app.store, caller.actor.id).await?.map(Json).ok_or(Problem::not_found("user"))
}

/// Change your name.
#[utoipa::path(patch, path = "/me", tag = "users", request_body = OwnName, responses((status = OK, body = User)))]
pub async fn update_me(
    State(app): State<App>,
    caller: Caller,
    Json(OwnName { name }): Json<OwnName>,
) -> Result<Json<User>> {
    Ok(Json(users::update(&app.store, caller.actor.id, Some(&label("name", &name)?), None).await?))
}

/// Change your password, which signs you out everywhere else. API keys keep working.
#[utoipa::path(post, path = "/me/password", tag = "users", request_body = PasswordChange, responses((status = NO_CONTENT)))]
pub async fn change_password(
    State(app): State<App>,
    caller: Caller,
    ClientAddress(address): ClientAddress,
    Json(change): Json<PasswordChange>,
) -> Result<StatusCode> {
    check_password(change.new_password.expose_secret())
        .map_err(|complaint| Problem::invalid("new_password", complaint))?;
    let Json(me) = get_me(State(app.clone()), caller).await?;
    if check_guess(&app, &me.email, change.current_password, address).await?.is_none() {
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "wrong_credentials",
            "This is not your current password.",
        )
        .about("current_password"));
    }
    users::set_password(&app.store, me.id, &passwords::hash(change.new_password).await?, caller.credential)
        .await?;
    caller
        .did(Deed::PasswordChanged, "Changed their password")
        .about(me.id)
        .from_address(address)
        .record(&app.store)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The team, oldest account first.
#[utoipa::path(get, path = "/users", tag = "users", params(UserFilter, Paging), responses((status = OK, body = Page<User>)))]
pub async fn list_users(
    State(app): State<App>,
    _: Caller,
    Query(filter): Query<UserFilter>,
    paging: Paging,
) -> Result<Json<Page<User>>> {
    Ok(paging
        .page(users::list(&app.store, filter.with_removed, paging.cursor()?, paging.rows()).await?, |user| {
            user.id
        }))
}

/// Create a user. For admins.
#[utoipa::path(post, path = "/users", tag = "users", request_body = NewUser,
    responses((status = CREATED, body = User)))]
pub async fn create_user(
    State(app): State<App>,
    Admin(caller): Admin,
    Json(new): Json<NewUser>,
) -> Result<(StatusCode, Json<User>)> {
    let user = users::create(&app.store, &new.checked().await?).await?;
    caller
        .did(Deed::UserAdded, format!("Added {} as {}", user.email, user.role))
        .about(user.id)
        .record(&app.store)
        .await?;
    Ok((StatusCode::CREATED, Json(user)))
}

/// Change someone's name or role, or disable them. For admins.
#[utoipa::path(patch, path = "/users/{id}", tag = "users", params(("id" = Uuid, Path)), request_body = UserPatch,
    responses((status = OK, body = User)))]
pub async fn update_user(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
    Json(patch): Json<UserPatch>,
) -> Result<Json<User>> {
    let name = patch.name.map(|name| label("name", &name)).transpose()?;
    let old = load(&app, id).await?;
    let record =
        async |summary: String| caller.did(Deed::UserChanged, summary).about(id).record(&app.store).await;
    let mut user = users::update(&app.store, id, name.as_deref(), patch.role).await?;
    if user.name != old.name {
        record(format!("Renamed {} to {}", user.email, user.name)).await?;
    }
    if user.role != old.role {
        record(format!(
            "Made {} {}",
            user.email,
            if user.role == Role::Admin { "an admin" } else { "a member" }
        ))
        .await?;
    }
    if let Some(is_disabled) = patch.disabled {
        user = users::set_disabled(&app.store, id, is_disabled, caller.actor.id).await?;
    }
    if user.status != old.status {
        record(format!(
            "{} {}",
            if user.status == UserStatus::Active { "Enabled" } else { "Disabled" },
            user.email
        ))
        .await?;
    }
    Ok(Json(user))
}

/// Remove someone for good, with their private chats, files, memory and skills. For admins.
///
/// What they wrote in projects stays. A project that they alone own goes to another of its members, or is
/// deleted if it has none.
#[utoipa::path(delete, path = "/users/{id}", tag = "users", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn remove_user(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
) -> Result<StatusCode> {
    let user = load(&app, id).await?;
    users::remove(&app.store, id, caller.actor.id).await?;
    caller
        .did(Deed::UserRemoved, format!("Removed {}, and all that was their own", user.email))
        .about(id)
        .record(&app.store)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Anyone who has not been removed.
pub async fn load(app: &App, id: Uuid) -> Result<User> {
    users::get(&app.store, id)
        .await?
        .filter(|user| user.status != UserStatus::Removed)
        .ok_or(Problem::not_found("user"))
}
