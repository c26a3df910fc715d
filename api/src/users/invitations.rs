//! Inviting someone, and joining.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use chrono::{TimeDelta, Utc};
use secrecy::SecretString;
use serde::Deserialize;
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::projects::ProjectRole;
use stoa_core::users::{Invitation, Role, check_email, normalise_email};
use stoa_store::activity::Entry;
use stoa_store::logins;
use stoa_store::users::{self, links};
use utoipa::ToSchema;
use uuid::Uuid;

use super::NewUser;
use super::links::Link;
use crate::App;
use crate::access::Admin;
use crate::auth::{self, SignedIn, cookies};
use crate::extract::{ClientAddress, Json, Page, Paging, PathId};
use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct NewInvitation {
    /// Without it, whoever has the link chooses.
    email: Option<String>,
    #[serde(default)]
    role: Role,
    /// A project that you own, which they then join.
    project_id: Option<Uuid>,
    /// `editor` unless given.
    project_role: Option<ProjectRole>,
}

#[derive(Deserialize, ToSchema)]
pub struct Joining {
    token: String,
    name: String,
    /// Unless the invitation has one.
    email: Option<String>,
    #[schema(value_type = String, format = Password)]
    password: SecretString,
    /// As for signing in.
    #[serde(default)]
    cookies: bool,
}

/// The invitations that can still be used, oldest first. For admins.
#[utoipa::path(get, path = "/invitations", tag = "users", params(Paging), responses((status = OK, body = Page<Invitation>)))]
pub async fn list_invitations(
    State(app): State<App>,
    _: Admin,
    paging: Paging,
) -> Result<Json<Page<Invitation>>> {
    Ok(paging.page(links::invitations(&app.store, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Make a link with which one person can join within seven days, and mail it if it has an address. For admins.
#[utoipa::path(post, path = "/invitations", tag = "users", request_body = NewInvitation, responses((status = CREATED, body = Link)))]
pub async fn create_invitation(
    State(app): State<App>,
    Admin(caller): Admin,
    headers: HeaderMap,
    Json(new): Json<NewInvitation>,
) -> Result<(StatusCode, Json<Link>)> {
    let email = new.email.map(|email| normalise_email(&email)).filter(|email| !email.is_empty());
    email
        .as_deref()
        .map(check_email)
        .transpose()
        .map_err(|complaint| Problem::invalid("email", complaint))?;
    if let Some(id) = new.project_id {
        caller.check(&app.store, Scope::project(id), Action::Manage, "project").await?;
    }
    let (id, expires_at) = (Uuid::now_v7(), Utc::now() + TimeDelta::days(links::INVITATION_DAYS));
    let summary = format!("Invited {} as {}", email.as_deref().unwrap_or("whoever has a link"), new.role);
    let project_role = new.project_role.unwrap_or(ProjectRole::Editor);
    let invitation = Invitation {
        id,
        email,
        role: new.role,
        project_id: new.project_id,
        project_role,
        created_by: caller.actor.id,
        expires_at,
    };
    let issued = links::invite(&app.store, &invitation).await?;
    caller
        .did(Deed::Invited, summary)
        .about(id)
        .within(Scope::of(caller.actor.id, new.project_id))
        .record(&app.store)
        .await?;
    Ok((StatusCode::CREATED, Json(Link::of(&app, &headers, id, issued, expires_at))))
}

/// Revoke an invitation. For admins.
#[utoipa::path(delete, path = "/invitations/{id}", tag = "users", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn revoke_invitation(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
) -> Result<StatusCode> {
    let email = links::revoke_invitation(&app.store, id).await?;
    let summary = email
        .map_or("Revoked an invitation".to_owned(), |email| format!("Revoked the invitation of {email}"));
    caller.did(Deed::InvitationRevoked, summary).about(id).record(&app.store).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Accept an invitation, and be signed in.
#[utoipa::path(post, path = "/auth/join", tag = "auth", security(()), request_body = Joining, responses((status = OK, body = SignedIn)))]
pub async fn join(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    headers: HeaderMap,
    Json(given): Json<Joining>,
) -> Result<Response> {
    cookies::check_origin_if(given.cookies, &app.settings, &headers)?;
    let invitation = links::invitation(&app.store, given.token.trim()).await?;
    auth::require_passwords(&app).await?;
    let email = invitation.email.clone().or(given.email).unwrap_or_default();
    let new = NewUser { email, name: given.name, password: given.password, role: invitation.role };
    let new = users::NewUser { is_vouched_for: invitation.email.is_some(), ..new.checked().await? };
    let user = links::accept_invitation(&app.store, &invitation, &new).await?;
    let joined = Entry::new(
        Some(user.id),
        Deed::UserAdded,
        format!("Joined by invitation as {}, with {}", user.role, user.email),
    );
    joined
        .about(user.id)
        .within(Scope::of(user.id, invitation.project_id))
        .from_address(address)
        .record(&app.store)
        .await?;
    auth::issue(&app, logins::create(&app.store, user.id).await?, given.cookies).await
}
