//! Access as argument types: a handler gets a row only through the check, so it cannot forget it.

mod owned;

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use serde::Deserialize;
use stoa_core::access::{self, Action, Actor, Denied, Scope, ScopeKind};
use stoa_core::activity::Deed;
use stoa_store::activity::Entry;
use stoa_store::{Store, api_keys, logins, projects};
use utoipa::IntoParams;
use uuid::Uuid;

pub use self::owned::Owned;
use crate::App;
use crate::auth::cookies;
use crate::extract::PathId;
use crate::problem::{Problem, Result};

const ONLY_ADMINS: &str = "Only an admin may do that.";

/// Whoever is signed in. Postgres is asked each time, so signing out takes effect at once.
#[derive(Clone, Copy)]
pub struct Caller {
    pub actor: Actor,
    /// The id of the sign-in or of the API key.
    pub credential: Uuid,
}

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let token = match (bearer_token(parts), cookies::access_token(&parts.headers)) {
            (Some(token), _) => token.to_owned(),
            (None, Some(token)) if parts.method.is_safe() => token,
            (None, Some(token)) => cookies::check_origin(&app.settings, &parts.headers).map(|()| token)?,
            (None, None) => {
                return Err(Problem::signed_out(
                    "unauthenticated",
                    "Sign in, or send an API key as a bearer token.",
                ));
            }
        };
        let found = if token.starts_with(api_keys::PREFIX) {
            api_keys::authenticate(&app.store, &token).await?
        } else if let Some(login) = app.tokens.verify(&token) {
            logins::actor(&app.store, login).await?.map(|actor| (login, actor))
        } else {
            None
        };
        let (credential, actor) = found.ok_or(Problem::signed_out(
            "invalid_token",
            "This token is wrong, has expired or was revoked.",
        ))?;
        Ok(Self { actor, credential })
    }
}

/// Another scheme is not Stoa's: a proxy in front of it may ask for Basic.
fn bearer_token(parts: &Parts) -> Option<&str> {
    let (scheme, token) = parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Caller {
    /// For a scope that the body names. `thing` is what a refusal speaks of.
    pub async fn check(&self, store: &Store, scope: Scope, action: Action, thing: &str) -> Result<()> {
        let membership = projects::membership(store, scope, self.actor.id).await?;
        access::check(self.actor, scope, membership, action).map_err(|denied| match (denied, scope.kind) {
            (Denied::Hidden, _) => Problem::not_found(thing),
            (Denied::Forbidden, ScopeKind::Team) => Problem::forbidden(ONLY_ADMINS),
            (Denied::Forbidden, _) => Problem::forbidden("Your role in this project does not allow that."),
        })
    }

    /// The scope that a `scope_id` names: the caller's own if there is none.
    pub fn scope_named(&self, id: Option<Uuid>) -> Scope {
        match id.unwrap_or(self.actor.id) {
            id if id == self.actor.id => Scope::user(id),
            id if id == Scope::TEAM.id => Scope::TEAM,
            id => Scope::project(id),
        }
    }

    pub async fn writable_scope(&self, store: &Store, id: Option<Uuid>) -> Result<Scope> {
        let scope = self.scope_named(id);
        self.check(store, scope, Action::Write, "project").await.map(|()| scope)
    }

    /// That project alone, or else all that the caller can read.
    pub async fn scopes(&self, store: &Store, project_id: Option<Uuid>) -> Result<Vec<Scope>> {
        match project_id.map(Scope::project) {
            Some(scope) => self.check(store, scope, Action::Read, "project").await.map(|()| vec![scope]),
            None => Ok(projects::visible_scopes(store, self.actor.id).await?),
        }
    }

    /// An entry for the activity log, to be recorded once the deed is done.
    pub fn did(&self, action: Deed, summary: impl Into<String>) -> Entry {
        Entry::new(Some(self.actor.id), action, summary)
    }

    pub fn as_admin(&self) -> Result<Admin> {
        let allowed = access::check(self.actor, Scope::TEAM, None, Action::Write);
        allowed.map(|()| Admin(*self)).map_err(|_| Problem::forbidden(ONLY_ADMINS))
    }

    /// For a row that the query or the body names.
    pub async fn load<T: Owned>(&self, store: &Store, id: Uuid, action: Action) -> Result<T> {
        let row = T::load(store, id, self.actor).await?.ok_or(Problem::not_found(T::NAME))?;
        self.check(store, row.scope(), action, T::NAME).await?;
        Ok(row)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ScopeFilter {
    /// Only one owner's: your id, a project's, or the nil id for the team.
    scope_id: Option<Uuid>,
}

impl ScopeFilter {
    pub async fn scopes(&self, store: &Store, caller: Caller) -> Result<Vec<Scope>> {
        match self.scope_id.map(|id| caller.scope_named(Some(id))) {
            Some(scope) => caller.check(store, scope, Action::Read, "project").await.map(|()| vec![scope]),
            None => caller.scopes(store, None).await,
        }
    }
}

/// A caller who may change what the team owns.
pub struct Admin(pub Caller);

impl FromRequestParts<App> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Caller::from_request_parts(parts, app).await?.as_admin()
    }
}

/// The row that the path's first id names, given that the caller may do `A` to it.
pub struct Allowed<A, T> {
    pub row: T,
    pub caller: Caller,
    action: PhantomData<A>,
}

pub type Readable<T> = Allowed<Read, T>;
pub type Writable<T> = Allowed<Write, T>;
pub type Manageable<T> = Allowed<Manage, T>;

impl<A: Needs, T: Owned> FromRequestParts<App> for Allowed<A, T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        let id =
            PathId::<0>::from_request_parts(parts, app).await.map_err(|_| Problem::not_found(T::NAME))?;
        Ok(Self { row: caller.load(&app.store, id.0, A::ACTION).await?, caller, action: PhantomData })
    }
}

impl<A, T: Owned> Allowed<A, T> {
    /// Records in the activity log what the caller has done to the row.
    pub async fn record(
        &self,
        store: &Store,
        action: Deed,
        id: Uuid,
        summary: impl Into<String>,
    ) -> Result<()> {
        Ok(self.caller.did(action, summary).about(id).within(self.row.scope()).record(store).await?)
    }
}

pub trait Needs {
    const ACTION: Action;
}

macro_rules! needs {
    ($($action:ident),*) => {$(
        pub struct $action;

        impl Needs for $action {
            const ACTION: Action = Action::$action;
        }
    )*};
}
needs!(Read, Write, Manage);
