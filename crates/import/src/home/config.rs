//! `config.yaml`, with the variables of `.env`. The reader's own environment is never looked at.

use std::collections::HashMap;

use serde_json::Value;
use stoa_core::imports::ItemKind;
use stoa_core::names::slug;
use stoa_core::text::storable;
use stoa_core::tools::Toolset;

use super::Home;
use crate::{Output, Result};

/// How a word that stands before a secret ends.
const SIGNS_OF_A_SECRET: [&str; 8] =
    ["key", "token", "secret", "password", "passwd", "bearer", "authorization", "credentials"];
/// A word of letters and digits that is this long was not typed by hand.
const RANDOM_CHARS: usize = 20;

/// For an address or a command line, which are stored in the open.
pub fn may_be_secret(text: &str) -> bool {
    let url = url::Url::parse(text).ok().filter(|url| url.has_host());
    let telling = url.as_ref().map_or(text, |url| url.path()).to_lowercase();
    let is_telling = |word: &str| {
        SIGNS_OF_A_SECRET.iter().any(|sign| word.ends_with(sign))
            || word.len() >= RANDOM_CHARS && word.contains(|c: char| c.is_ascii_digit())
    };
    text.contains("${")
        || url.is_some_and(|url| url.password().is_some() || url.query().is_some())
        || telling.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(is_telling)
}

pub struct Config {
    pub values: Value,
    pub variables: HashMap<String, String>,
}

/// Null if the file is missing or has been refused.
pub fn yaml(home: &Home<'_>, path: &str, out: &mut Output<'_>) -> Result<Value> {
    // Hermes' own parser lets the last of two keys win.
    let options = serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins, with_snippet: false };
    match home
        .text(path, out)?
        .map(|text| serde_saphyr::from_str_with_options::<Option<Value>>(&text, options))
    {
        Some(Ok(values)) => Ok(values.unwrap_or_default()),
        Some(Err(error)) => {
            // The parser's own words may quote a key.
            let line = error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default();
            home.refuse(path, format!("is not YAML{line}"), out).map(|()| Value::Null)
        }
        None => Ok(Value::Null),
    }
}

/// A list, or one string that stands for it.
pub fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), |text| storable(text.into()));
    items.iter().filter(|item| !item.is_null()).map(text).collect()
}

/// `None` means all. MCP servers are not switched by these names in Hermes.
pub fn toolsets(names: &[String]) -> Option<Vec<Toolset>> {
    let is_bundle = |name: &String| name.starts_with("hermes-") || name == "all" || name == "*";
    if names.is_empty() || names.iter().any(is_bundle) {
        return None;
    }
    let is_named = |toolset: &Toolset| {
        *toolset == Toolset::Mcp || names.iter().any(|it| toolset_of(it) == Some(*toolset))
    };
    Some(Toolset::ALL.into_iter().filter(is_named).collect())
}

fn toolset_of(name: &str) -> Option<Toolset> {
    match name {
        "code_execution" => Some(Toolset::Code),
        "session_search" => Some(Toolset::Memory),
        "todo" | "clarify" => Some(Toolset::Planning),
        "search" => Some(Toolset::Web),
        "cronjob" => Some(Toolset::Cron),
        same => same.parse().ok(),
    }
}

impl Config {
    pub fn read(home: &Home<'_>, out: &mut Output<'_>) -> Result<Self> {
        let env = home.text(".env", out)?.unwrap_or_default();
        let mut variables = HashMap::new();
        for (name, value) in
            env.lines().filter_map(|line| line.trim().trim_start_matches("export ").split_once('='))
        {
            let value = value.trim();
            let quoted =
                ['"', '\''].iter().find_map(|quote| Some(value.strip_prefix(*quote)?.rsplit_once(*quote)?.0));
            let plain = value.split(" #").next().unwrap_or_default().trim_end();
            variables.insert(name.trim().to_owned(), quoted.unwrap_or(plain).to_owned());
        }
        Ok(Self { values: yaml(home, "config.yaml", out)?, variables })
    }

    /// Fills in each `${NAME}`. `None` if `.env` lacks one.
    pub fn expand(&self, text: &str) -> Option<String> {
        let mut pieces = text.split("${");
        let mut expanded = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}')?;
            expanded.extend([self.variables.get(name)?, rest]);
        }
        Some(expanded)
    }

    pub fn toolsets(&self) -> Option<Vec<Toolset>> {
        let chosen = toolsets(&strings(&self.values["platform_toolsets"]["cli"]));
        let off = Vec::from_iter(
            strings(&self.values["agent"]["disabled_toolsets"]).iter().filter_map(|it| toolset_of(it)),
        );
        if off.is_empty() {
            return chosen;
        }
        Some(
            chosen
                .unwrap_or(Toolset::ALL.into())
                .into_iter()
                .filter(|toolset| !off.contains(toolset))
                .collect(),
        )
    }

    /// Those of these skills that are not switched off, or `None` if that is all of them.
    pub fn usable(&self, mut skills: Vec<String>) -> Option<Vec<String>> {
        let (off, count) = (strings(&self.values["skills"]["disabled"]), skills.len());
        skills.retain(|name| !off.iter().any(|it| slug(it).as_ref() == Ok(name)));
        Some(skills).filter(|skills| skills.len() < count)
    }

    pub fn point_out_the_rest(&self, home: &Home<'_>, out: &mut Output<'_>) -> Result<()> {
        for folder in strings(&self.values["skills"]["external_dirs"]) {
            let note = "These skills lie outside the home, and were not read. Copy them into its skills folder, and import again.";
            out.point_out(ItemKind::Skill, &folder, note)?;
        }
        if home.has("auth.json") {
            out.point_out(
                ItemKind::Other,
                &home.label("auth.json"),
                "Sign-ins to providers cannot be moved. Use an API key.",
            )?;
        }
        Ok(())
    }
}
