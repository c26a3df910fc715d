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
use crate::auth::passwords;
use crate::extract::{Json, Page, Paging, label};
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

/// Who you are.
#[utoipa::path(get, path = "/me", tag = "users", responses((status = OK, body = User)))]
pub async fn get_me(State(app): State<App>, caller: Caller) -> Result<Json<User>> {
    users::get(&app.store, caller.actor.id).await?.map(Json).ok_or(Problem::not_found("user"))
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
