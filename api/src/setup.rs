//! Creating the first admin: from the settings, or through a link that works while there is no user.

use axum::extract::State;
use axum::http::StatusCode;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use stoa_core::activity::Deed;
use stoa_core::users::{Role, User};
use stoa_store::activity::Entry;
use stoa_store::keys::sha256;
use stoa_store::{Store, users};
use utoipa::ToSchema;

use crate::App;
use crate::extract::Json;
use crate::problem::{Problem, Result};
use crate::users::NewUser;

/// Every process derives the same one, so the link works on any of them.
pub fn token(store: &Store) -> String {
    store.keys.derive("set-up link", "")
}

/// Does nothing if there is a user already.
pub async fn create_admin(store: &Store, email: &str, password: SecretString) -> anyhow::Result<()> {
    if !users::exist(store).await? {
        let new = NewUser { email: email.to_owned(), name: "Admin".to_owned(), password, role: Role::Admin };
        let new = new.checked().await.map_err(|problem| anyhow::anyhow!(problem.detail))?;
        create_first(store, &new).await?;
    }
    Ok(())
}

async fn create_first(store: &Store, new: &users::NewUser) -> stoa_store::Result<Option<User>> {
    let Some(user) = users::create_first(store, new).await? else { return Ok(None) };
    Entry::new(Some(user.id), Deed::UserAdded, format!("Became the first admin, with {}", user.email))
        .about(user.id)
        .record(store)
        .await?;
    Ok(Some(user))
}

#[derive(Deserialize, ToSchema)]
pub(crate) struct Setup {
    /// From the link that Stoa prints when it starts without a user.
    token: String,
    email: String,
    name: String,
    #[schema(value_type = String, format = Password)]
    password: SecretString,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct SetupState {
    /// There is no user yet.
    needed: bool,
}

/// Whether Stoa is still to be set up.
#[utoipa::path(get, path = "/setup", tag = "auth", security(()), responses((status = OK, body = SetupState)))]
pub(crate) async fn get_setup(State(app): State<App>) -> Result<Json<SetupState>> {
    Ok(Json(SetupState { needed: !users::exist(&app.store).await? }))
}

/// Create the first admin.
#[utoipa::path(post, path = "/setup", tag = "auth", security(()), request_body = Setup,
    responses((status = CREATED, body = User)))]
pub(crate) async fn finish_setup(
    State(app): State<App>,
    Json(setup): Json<Setup>,
) -> Result<(StatusCode, Json<User>)> {
    let used = || Problem::new(StatusCode::CONFLICT, "already_set_up", "Stoa has been set up. Sign in.");
    // Hashes are compared, so that the time taken says nothing about the token.
    if sha256(setup.token.trim()) != sha256(token(&app.store)) {
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "wrong_link",
            "This is not the set-up link that Stoa printed.",
        ));
    }
    let new = NewUser { email: setup.email, name: setup.name, password: setup.password, role: Role::Admin };
    let user = create_first(&app.store, &new.checked().await?).await?.ok_or_else(used)?;
    Ok((StatusCode::CREATED, Json(user)))
}
