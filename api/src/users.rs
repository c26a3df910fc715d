//! People.

use axum::extract::State;
use axum::http::StatusCode;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use stoa_core::users::{Role, User, check_email, check_password, normalise_email};
use stoa_store::users;
use utoipa::ToSchema;

use crate::App;
use crate::access::{Admin, Caller};
use crate::auth::{check_guess, passwords};
use crate::extract::{ClientAddress, Json, Page, Paging, PathId, label};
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
            password_hash: passwords::hash(self.password).await?,
        })
    }
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct UserPatch {
    name: Option<String>,
    role: Option<Role>,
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
    Ok(StatusCode::NO_CONTENT)
}

/// The team, oldest account first.
#[utoipa::path(get, path = "/users", tag = "users", params(Paging), responses((status = OK, body = Page<User>)))]
pub async fn list_users(State(app): State<App>, _: Caller, paging: Paging) -> Result<Json<Page<User>>> {
    Ok(paging.page(users::list(&app.store, paging.cursor()?, paging.rows()).await?, |user| user.id))
}

/// Create a user. For admins.
#[utoipa::path(post, path = "/users", tag = "users", request_body = NewUser,
    responses((status = CREATED, body = User)))]
pub async fn create_user(
    State(app): State<App>,
    _: Admin,
    Json(new): Json<NewUser>,
) -> Result<(StatusCode, Json<User>)> {
    Ok((StatusCode::CREATED, Json(users::create(&app.store, &new.checked().await?).await?)))
}

/// Change someone's name or role. For admins.
#[utoipa::path(patch, path = "/users/{id}", tag = "users", params(("id" = Uuid, Path)), request_body = UserPatch,
    responses((status = OK, body = User)))]
pub async fn update_user(
    State(app): State<App>,
    _: Admin,
    PathId(id): PathId,
    Json(patch): Json<UserPatch>,
) -> Result<Json<User>> {
    let name = patch.name.map(|name| label("name", &name)).transpose()?;
    Ok(Json(users::update(&app.store, id, name.as_deref(), patch.role).await?))
}
