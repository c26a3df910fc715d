//! `stoa login` and `stoa logout`, and the file that holds the sign-in.

use std::io::{ErrorKind, IsTerminal, stderr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stoa_core::users::User;
use url::Url;

use super::http::{Api, Refusal, is_passing};
use super::input;
use super::output::{self, Json};
use crate::{address, private_file};

#[derive(Args)]
pub struct Arguments {
    /// Stoa's address [default: STOA_URL, the last one, or http://127.0.0.1:8780]
    #[arg(long, value_parser = address::base_url)]
    url: Option<Url>,
    /// Asked for if not given. The password is asked for, or read from a pipe
    #[arg(long)]
    email: Option<String>,
    /// Sign in from a browser, on any machine. It is the default where the team has single sign-on
    #[arg(long, conflicts_with = "email")]
    browser: bool,
    #[command(flatten)]
    json: Json,
}

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub url: Url,
    #[serde(flatten)]
    pub tokens: Tokens,
}

#[derive(Serialize, Deserialize)]
pub struct Tokens {
    pub access_token: String,
    pub refresh_token: String,
}

#[derive(Deserialize)]
struct SignedIn {
    #[serde(flatten)]
    tokens: Tokens,
    user: User,
}

impl Login {
    fn path() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("stoa/login.json"))
    }

    pub fn load() -> Result<Option<Self>> {
        let Some(path) = Self::path() else { return Ok(None) };
        match std::fs::read(&path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                Ok(None)
            }
            read => read
                .and_then(|bytes| Ok(Some(serde_json::from_slice(&bytes)?)))
                .with_context(|| format!("cannot read {}; delete it and sign in again", path.display())),
        }
    }

    pub fn save(&self) -> Result<()> {
        let path = Self::path().context("there is no home folder to keep the sign-in in")?;
        private_file::write(&path, serde_json::to_vec_pretty(self)?)
    }
}

pub async fn login(arguments: Arguments) -> Result<()> {
    let api = Api::anonymous(arguments.url)?;
    let has_sso = async || anyhow::Ok(!api.get::<Value>("auth/methods").await?["sso"].is_null());
    let SignedIn { tokens, user } = if arguments.browser || arguments.email.is_none() && has_sso().await? {
        from_a_browser(&api).await?
    } else {
        let ended = "the input ended before the email address and the password";
        let email = arguments.email.map_or_else(|| input::line("Email: ")?.context(ended), Ok)?;
        let password = input::secret("Password: ")?.context(ended)?;
        api.post("auth/login", json!({"email": email, "password": password})).await?
    };
    Login { url: api.url.clone(), tokens }.save()?;
    arguments.json.or_line(&user, format!("Signed in to {} as {}.", api.url, user.email))
}

async fn from_a_browser(api: &Api) -> Result<SignedIn> {
    #[derive(Deserialize)]
    struct Codes {
        user_code: String,
        device_code: String,
        expires_in: u64,
        interval: u64,
    }
    let Codes { user_code, device_code, expires_in, interval } = api.post("auth/device", Value::Null).await?;
    let page = api.url.join("device")?;
    output::note(format!("Open {page} and type this code:\n\n  {user_code}\n"));
    if stderr().is_terminal() {
        // Over SSH there is none to open, and the address will do.
        let _ = open::that_detached(page.as_str());
    }
    let approved = async {
        loop {
            tokio::time::sleep(Duration::from_secs(interval)).await;
            match api.post("auth/device/token", json!({"device_code": device_code})).await {
                Ok(Some(signed_in)) => return Ok(signed_in),
                Err(error) if !is_passing(&error) => return Err(error),
                _ => {}
            }
        }
    };
    let approved = tokio::time::timeout(Duration::from_secs(expires_in), approved).await;
    approved.ok().context("the code has expired. Run `stoa login` again")?
}

pub async fn logout(json: Json) -> Result<()> {
    let Some((login, path)) = Login::load()?.zip(Login::path()) else {
        return json.or_line(&json!({"was_signed_in": false}), "Not signed in.");
    };
    let api = Api::anonymous(Some(login.url.clone()))?.with_login(login);
    match api.send(Method::POST, "auth/logout", |request| request).await {
        Err(error) if error.downcast_ref::<Refusal>().is_none_or(|refusal| refusal.status != 401) => {
            return Err(error);
        }
        _ => std::fs::remove_file(path)?,
    }
    json.or_line(&json!({"was_signed_in": true}), "Signed out.")
}
