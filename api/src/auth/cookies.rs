//! How a browser holds its tokens, out of reach of scripts.

use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use stoa_store::logins;

use super::tokens;
use crate::Settings;
use crate::problem::{Problem, Result};

struct Kind {
    name: &'static str,
    path: &'static str,
}

const ACCESS: Kind = Kind { name: "stoa_access", path: "/" };
const REFRESH: Kind = Kind { name: "stoa_refresh", path: "/api/v1/auth" };
const ATTEMPT: Kind = Kind { name: "stoa_sso", path: "/api/v1/auth/sso" };
const ATTEMPT_LIFETIME: Duration = Duration::from_secs(15 * 60);

/// What a browser carries to the identity provider and back.
pub fn attempt(headers: &HeaderMap) -> Option<String> {
    ATTEMPT.read(headers)
}

pub fn holding_attempt(settings: &Settings, value: String) -> CookieJar {
    CookieJar::new().add(ATTEMPT.write(settings, value, ATTEMPT_LIFETIME))
}

pub fn without_attempt(settings: &Settings, jar: CookieJar) -> CookieJar {
    jar.add(ATTEMPT.write(settings, String::new(), Duration::ZERO))
}

pub fn access_token(headers: &HeaderMap) -> Option<String> {
    ACCESS.read(headers)
}

pub fn refresh_token(headers: &HeaderMap) -> Option<String> {
    REFRESH.read(headers)
}

pub fn holding(settings: &Settings, access_token: String, refresh_token: String) -> CookieJar {
    CookieJar::new().add(ACCESS.write(settings, access_token, tokens::LIFETIME)).add(REFRESH.write(
        settings,
        refresh_token,
        logins::LIFETIME,
    ))
}

pub fn cleared(settings: &Settings) -> CookieJar {
    let cleared = [ACCESS, REFRESH].map(|kind| kind.write(settings, String::new(), Duration::ZERO));
    cleared.into_iter().fold(CookieJar::new(), CookieJar::add)
}

pub fn check_origin_if(uses_cookies: bool, settings: &Settings, headers: &HeaderMap) -> Result<()> {
    if uses_cookies { check_origin(settings, headers) } else { Ok(()) }
}

/// A browser sends cookies with another site's requests too, but it says whose request it is.
pub fn check_origin(settings: &Settings, headers: &HeaderMap) -> Result<()> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let origin = text(header::ORIGIN).unwrap_or_default();
    let is_public =
        settings.public_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin);
    let is_this_host = origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(header::HOST));
    if is_public || is_this_host {
        return Ok(());
    }
    let detail = "This request does not come from Stoa's own pages. Behind a proxy, set STOA_PUBLIC_URL.";
    Err(Problem::new(StatusCode::FORBIDDEN, "wrong_origin", detail))
}

impl Kind {
    fn read(&self, headers: &HeaderMap) -> Option<String> {
        Some(CookieJar::from_headers(headers).get(self.name)?.value().to_owned())
    }

    fn write(&self, settings: &Settings, value: String, lifetime: Duration) -> Cookie<'static> {
        Cookie::build((self.name, value))
            .path(format!("{}{}", settings.base_path(), self.path))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(settings.public_url.as_ref().is_some_and(|url| url.scheme() == "https"))
            .max_age(lifetime.try_into().unwrap_or_default())
            .build()
    }
}
