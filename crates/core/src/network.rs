//! What a workspace's commands and web tools may reach, and the secrets that its commands get.

use chrono::{DateTime, Utc};
use serde::Serialize;
use url::{Host, Url};
use utoipa::ToSchema;

use crate::named_enum;

/// A shorter value could not be masked without garbling ordinary output.
pub const MIN_SECRET_CHARS: usize = 4;
pub const MAX_SECRET_BYTES: usize = 16_000;
/// The sandbox sets these, or its shell obeys them before the command begins.
const RESERVED_VARIABLES: &[&str] = &[
    "PATH", "HOME", "TMPDIR", "SKILLS", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "BASH_ENV",
    "LD_PRELOAD",
];

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Secret {
    /// The variable that commands find it in. Its value is never shown.
    pub name: String,
    pub updated_at: DateTime<Utc>,
}

named_enum! {
    pub enum SearchEngine { Searxng, Brave, Tavily }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct WebSearchSettings {
    /// Null turns `web_search` off.
    pub engine: Option<SearchEngine>,
    /// Null means the engine's public address. SearXNG has none.
    pub url: Option<String>,
    pub has_key: bool,
}

/// The host in what a person typed or pasted: `*.Example.com`, or a whole address.
pub fn check_host(typed: &str) -> Option<String> {
    let typed = typed.trim();
    let address = typed.split_once("://").map_or(typed, |(_, rest)| rest);
    let url = Url::parse(&format!("http://{}", address.trim_start_matches(['*', '.']))).ok()?;
    let host = url.host_str()?.trim_end_matches('.');
    let is_plain = host.chars().all(|c| c.is_ascii_alphanumeric() || "-._[]:".contains(c));
    (is_plain && !host.is_empty()).then(|| host.to_owned())
}

/// A listed name also covers those beneath it. `None` allows all.
pub fn allows(allowed_hosts: Option<&[String]>, host: &Host<&str>) -> bool {
    let name = host.to_string();
    let covers = |listed: &String| match name.trim_end_matches('.').strip_suffix(listed.as_str()) {
        Some(rest) => rest.is_empty() || rest.ends_with('.') && matches!(host, Host::Domain(_)),
        None => false,
    };
    allowed_hosts.is_none_or(|hosts| hosts.iter().any(covers))
}

/// The error follows the field's name.
pub fn check_variable_name(name: &str) -> Result<(), String> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_plain || !(1..=128).contains(&name.len()) || name.starts_with(|c: char| c.is_ascii_digit()) {
        return Err("must be a variable's name, such as GITHUB_TOKEN".into());
    }
    if RESERVED_VARIABLES.contains(&name.to_uppercase().as_str()) {
        return Err(format!("cannot be {name}, which the sandbox needs"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_host_covers_itself_and_what_is_beneath_it() {
        let list = ["*.Example.com", "https://bücher.example/path", "192.0.2.1:80"]
            .map(|it| check_host(it).unwrap());
        let is_allowed =
            |host: &str| allows(Some(&list), &Url::parse(&format!("http://{host}")).unwrap().host().unwrap());
        for host in ["example.com", "a.b.EXAMPLE.com.", "bücher.example", "192.0.2.1"] {
            assert!(is_allowed(host), "{host}");
        }
        for host in ["notexample.com", "example.com.evil.test", "example.com@evil.test", "192.0.2.11"] {
            assert!(!is_allowed(host), "{host}");
        }
        assert_eq!([check_host("*"), check_host("a b"), check_host("a*.com")], [None, None, None]);
    }
}
