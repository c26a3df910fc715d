//! The team's mail server.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use stoa_core::activity::Deed;
use stoa_core::notifications::{Delivery, MailSecurity, MailSettings};
use stoa_core::users::check_email;
use stoa_store::notifications::deliveries;
use stoa_store::notifications::mail::{self, MailServer};
use utoipa::ToSchema;

use crate::App;
use crate::access::Admin;
use crate::extract::{Json, label};
use crate::problem::{Problem, Result};

#[derive(Serialize, ToSchema)]
pub struct TeamMail {
    /// Null until a server is set up.
    settings: Option<MailSettings>,
    has_password: bool,
    /// The latest invitations and password resets that were mailed.
    letters: Vec<Delivery>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewMailSettings {
    host: String,
    port: u16,
    security: MailSecurity,
    username: Option<String>,
    /// Leave it out to keep it, for the same host, port, security and username.
    #[schema(value_type = Option<String>, format = Password)]
    password: Option<SecretString>,
    /// An address, or `Name <address>`.
    from: String,
}

/// The server that mail is sent through. For admins.
#[utoipa::path(get, path = "/team/mail", tag = "settings", responses((status = OK, body = TeamMail)))]
pub async fn get_mail(State(app): State<App>, _: Admin) -> Result<Json<TeamMail>> {
    let (settings, password) = mail::server(&app.store).await?.map(|it| (it.settings, it.password)).unzip();
    Ok(Json(TeamMail {
        settings,
        has_password: password.flatten().is_some(),
        letters: deliveries::letters(&app.store).await?,
    }))
}

/// Set the server that mail is sent through. For admins.
#[utoipa::path(put, path = "/team/mail", tag = "settings", request_body = NewMailSettings, responses((status = OK, body = TeamMail)))]
pub async fn set_mail(
    State(app): State<App>,
    Admin(caller): Admin,
    headers: HeaderMap,
    Json(new): Json<NewMailSettings>,
) -> Result<Json<TeamMail>> {
    let settings = new.checked()?;
    let is_same = |old: &MailSettings| {
        (&old.host, old.port, old.security, &old.username)
            == (&settings.host, settings.port, settings.security, &settings.username)
    };
    let kept =
        mail::server(&app.store).await?.filter(|old| is_same(&old.settings)).and_then(|old| old.password);
    let password = new.password.filter(|it| !it.expose_secret().is_empty()).or(kept);
    match (&settings.username, &password) {
        (Some(_), None) => return Err(Problem::invalid("password", "must be given with a username")),
        (None, Some(_)) => return Err(Problem::invalid("username", "must be given with a password")),
        _ => {}
    }
    let summary = format!("Set the mail server to {}", settings.host);
    let server = MailServer { settings, password, app_url: app.settings.address_of(&headers, "") };
    mail::set_server(&app.store, Some(&server)).await?;
    caller.did(Deed::SettingsChanged, summary).record(&app.store).await?;
    get_mail(State(app), Admin(caller)).await
}

/// Stop sending mail. For admins.
#[utoipa::path(delete, path = "/team/mail", tag = "settings", responses((status = NO_CONTENT)))]
pub async fn remove_mail(State(app): State<App>, Admin(caller): Admin) -> Result<StatusCode> {
    mail::set_server(&app.store, None).await?;
    caller.did(Deed::SettingsChanged, "Removed the mail server").record(&app.store).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl NewMailSettings {
    fn checked(&self) -> Result<MailSettings> {
        let host = url::Host::parse(self.host.trim()).map_err(|_| {
            Problem::invalid("host", "must be a name such as smtp.example.com, without a port")
        })?;
        if self.port == 0 {
            return Err(Problem::invalid("port", "must be from 1 to 65535"));
        }
        let username = self.username.as_deref().filter(|name| !name.trim().is_empty());
        let settings = MailSettings {
            host: host.to_string().trim_matches(['[', ']']).to_owned(),
            port: self.port,
            security: self.security,
            username: username.map(|name| label("username", name)).transpose()?,
            from: label("from", &self.from)?,
        };
        check_email(settings.sender().1).map_err(|complaint| Problem::invalid("from", complaint))?;
        Ok(settings)
    }
}
