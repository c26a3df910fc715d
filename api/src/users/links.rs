//! Invitations and password resets: making the links, and following them.
//!
//! A token travels in bodies, since paths are logged.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use chrono::{DateTime, TimeDelta, Utc};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::projects::ProjectRole;
use stoa_core::users::{Invitation, Role, check_email, check_password, normalise_email};
use stoa_store::activity::Entry;
use stoa_store::users::{self, links};
use stoa_store::{Error, logins};
use utoipa::ToSchema;
use uuid::Uuid;

use super::NewUser;
use crate::App;
use crate::access::Admin;
use crate::auth::{self, SignedIn, cookies, passwords};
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

/// Shown this once. It works once.
#[derive(Serialize, ToSchema)]
pub struct Link {
    /// The invitation's, or the person's.
    id: Uuid,
    url: String,
    token: String,
    expires_at: DateTime<Utc>,
    /// Whether it is also on its way by mail.
    mailed: bool,
}

impl Link {
    fn of(
        app: &App,
        headers: &HeaderMap,
        id: Uuid,
        issued: links::Issued,
        expires_at: DateTime<Utc>,
    ) -> Self {
        let url = app.settings.address_of(headers, &issued.path);
        Self { id, url, token: issued.token, expires_at, mailed: issued.is_mailed }
    }
}

#[derive(Deserialize, ToSchema)]
pub struct LinkToken {
    token: String,
}

#[derive(Serialize, ToSchema)]
pub struct LinkDetails {
    /// Whom it is for, unless it is an invitation to anyone.
    email: Option<String>,
    /// The name of whoever made it. Null for a password reset.
    invited_by: Option<String>,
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

#[derive(Deserialize, ToSchema)]
pub struct PasswordReset {
    token: String,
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

/// Make a link with which someone can choose a new password within a day, and mail it to them. For admins.
#[utoipa::path(post, path = "/users/{id}/password-reset", tag = "users", params(("id" = Uuid, Path)),
    responses((status = CREATED, body = Link)))]
pub async fn issue_password_reset(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
    headers: HeaderMap,
) -> Result<(StatusCode, Json<Link>)> {
    auth::require_passwords(&app).await?;
    let (user, issued) = (super::load(&app, id).await?, links::issue_reset(&app.store, id, true).await?);
    let summary = format!("Made a link that resets the password of {}", user.email);
    caller.did(Deed::PasswordResetIssued, summary).about(id).record(&app.store).await?;
    let expires_at = Utc::now() + TimeDelta::hours(links::RESET_HOURS);
    Ok((StatusCode::CREATED, Json(Link::of(&app, &headers, id, issued, expires_at))))
}

/// What an invitation or a password reset is for. This does not use it up.
#[utoipa::path(post, path = "/auth/link", tag = "auth", security(()), request_body = LinkToken, responses((status = OK, body = LinkDetails)))]
pub async fn describe_link(
    State(app): State<App>,
    Json(LinkToken { token }): Json<LinkToken>,
) -> Result<Json<LinkDetails>> {
    Ok(Json(match links::invitation(&app.store, token.trim()).await {
        Err(Error::WrongLink) => LinkDetails {
            email: Some(links::reset_is_for(&app.store, token.trim()).await?.email),
            invited_by: None,
        },
        found => {
            let Invitation { email, created_by, .. } = found?;
            LinkDetails { email, invited_by: users::get(&app.store, created_by).await?.map(|user| user.name) }
        }
    }))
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

/// Choose a new password, and be signed in. Every other sign-in ends.
///
/// It signs in even while passwords are off, which is the way back in when the identity provider is lost.
#[utoipa::path(post, path = "/auth/password-reset", tag = "auth", security(()), request_body = PasswordReset,
    responses((status = OK, body = SignedIn)))]
pub async fn reset_password(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    headers: HeaderMap,
    Json(given): Json<PasswordReset>,
) -> Result<Response> {
    cookies::check_origin_if(given.cookies, &app.settings, &headers)?;
    // Before the hash, which a stranger must not be able to make Stoa work for.
    links::reset_is_for(&app.store, given.token.trim()).await?;
    check_password(given.password.expose_secret())
        .map_err(|complaint| Problem::invalid("password", complaint))?;
    let id = links::reset_password(&app.store, given.token.trim(), &passwords::hash(given.password).await?)
        .await?;
    let entry =
        Entry::new(Some(id), Deed::PasswordChanged, "Chose a new password through a link, and signed in");
    entry.about(id).from_address(address).record(&app.store).await?;
    auth::issue(&app, logins::create(&app.store, id).await?, given.cookies).await
}
