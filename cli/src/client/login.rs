//! `stoa login` and `stoa logout`, and the file that holds the sign-in.

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdin};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;
use stoa_core::users::User;
use url::Url;

use super::http::{Api, Refusal};
use super::output;
use crate::{private_file, settings};

#[derive(Args)]
pub struct Arguments {
    /// Stoa's address [default: STOA_URL, the last one, or http://127.0.0.1:8780]
    #[arg(long, value_parser = settings::base_url)]
    url: Option<Url>,
    /// Asked for if not given. The password is asked for, or read from a pipe
    #[arg(long)]
    email: Option<String>,
    /// Print the user as JSON
    #[arg(long)]
    json: bool,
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
    let mut api = Api::anonymous(arguments.url)?;
    let email = arguments.email.map_or_else(|| ask("Email: "), Ok)?;
    let password = if stdin().is_terminal() { rpassword::prompt_password("Password: ")? } else { ask("")? };
    let SignedIn { tokens, user } =
        api.post("auth/login", json!({"email": email, "password": password})).await?;
    Login { url: api.url.clone(), tokens }.save()?;
    if arguments.json {
        output::json(&user)
    } else {
        output::line(format!("Signed in to {} as {}.", api.url, user.email))
    }
}

pub async fn logout() -> Result<()> {
    let Some((login, path)) = Login::load()?.zip(Login::path()) else {
        return output::line("Not signed in.");
    };
    let mut api = Api::anonymous(Some(login.url.clone()))?.with_login(login);
    match api.send(Method::POST, "auth/logout", |request| request).await {
        Err(error) if error.downcast_ref::<Refusal>().is_none_or(|refusal| refusal.status != 401) => {
            return Err(error);
        }
        _ => std::fs::remove_file(path)?,
    }
    output::line("Signed out.")
}

fn ask(prompt: &str) -> Result<String> {
    if stdin().is_terminal() {
        write!(stderr(), "{prompt}")?;
    }
    let mut answer = String::new();
    ensure!(stdin().read_line(&mut answer)? > 0, "the input ended before the email address and the password");
    Ok(answer.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}
