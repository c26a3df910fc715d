//! `config.yaml`, with the variables of `.env`. The reader's own environment is never looked at.

use std::collections::HashMap;

use serde_json::{Value, json};
use stoa_core::imports::{ImportItem, ItemKind, SourceModel};
use stoa_core::models::Protocol;
use stoa_core::names::slug;
use stoa_core::text::storable;
use stoa_core::tools::Toolset;

use super::Home;
use crate::cells::Cells;
use crate::{Output, Result};

/// The providers that Hermes knows by name: their addresses, and the variables that hold their keys.
const KNOWN: [(&str, &str, &str); 8] = [
    ("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    ("anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    ("openai", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    ("gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    ("deepseek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    ("xai", "https://api.x.ai/v1", "XAI_API_KEY"),
    ("groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    ("mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
];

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
    variables: HashMap<String, String>,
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

    pub fn default_model(&self) -> Option<String> {
        match &self.values["model"] {
            Value::Object(_) => first_of(&self.values["model"], &["default", "model"]),
            _ => self.values.text("model"),
        }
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

    pub fn read_models(&self, home: &Home<'_>, out: &mut Output<'_>) -> Result<()> {
        let named = self.values["providers"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, it)| (name.clone(), it.clone()));
        let listed = self.values["custom_providers"].as_array().into_iter().flatten();
        let listed = listed.map(|it| (it.text("name").unwrap_or_else(|| "custom".into()), it.clone()));
        let mut providers = Vec::from_iter(named.chain(listed).filter(|(_, settings)| settings.is_object()));

        let mut main = Some(self.values["model"].clone()).filter(Value::is_object).unwrap_or(json!({}));
        let name = main.text("provider").filter(|name| name != "auto");
        let has_router = self.variables.contains_key(KNOWN[0].2) && main.text("base_url").is_none();
        let name = name.or_else(|| has_router.then(|| KNOWN[0].0.into()));
        let is_it = |(other, _): &&(String, Value)| {
            name.as_ref().is_some_and(|name| slug(name.trim_start_matches("custom:")) == slug(other))
        };
        if let Some((_, Value::Object(settings))) = providers.iter().find(is_it) {
            settings
                .iter()
                .filter(|(key, _)| *key != "models")
                .for_each(|(key, value)| main[key] = value.clone());
        }
        if let Some(model) =
            self.default_model().filter(|_| name.is_some() || main.text("base_url").is_some())
        {
            main["default_model"] = model.into();
            let name = providers.iter().find(is_it).map(|(name, _)| name.clone()).or(name);
            providers.insert(0, (name.unwrap_or_else(|| "custom".into()), main));
        }
        providers.iter().try_for_each(|(name, settings)| self.read_provider(home, name, settings, out))
    }

    fn read_provider(
        &self,
        home: &Home<'_>,
        name: &str,
        settings: &Value,
        out: &mut Output<'_>,
    ) -> Result<()> {
        let (known, label) = (
            KNOWN.iter().find(|(known, ..)| *known == name),
            format!("{name} in {}", home.label("config.yaml")),
        );
        let address = first_of(settings, &["base_url", "baseUrl", "api", "url"]);
        if !out.options.with_secrets && address.as_deref().is_some_and(may_be_secret) {
            return out.point_out(
                ItemKind::Model,
                &label,
                "Its address may hold a key. Import with secrets, or add it by hand.",
            );
        }
        let address = address.and_then(|it| self.expand(&it));
        let Some(base_url) = address.or(known.map(|(_, url, _)| (*url).into())) else {
            return out.point_out(
                ItemKind::Model,
                &label,
                "Hermes has no address for it, or signs in to it. Add it in Settings → Models.",
            );
        };
        let protocol = match first_of(settings, &["api_mode", "apiMode", "transport"]).as_deref() {
            Some("anthropic_messages") => Protocol::Anthropic,
            Some("codex_responses") => Protocol::Responses,
            None if name == "anthropic" => Protocol::Anthropic,
            Some("chat_completions" | "openai_chat") | None => Protocol::Openai,
            Some(other) => {
                return out.point_out(ItemKind::Model, &label, format!("Stoa does not speak {other}."));
            }
        };
        let variable =
            first_of(settings, &["key_env", "keyEnv", "api_key_env"]).or(known.map(|(.., it)| (*it).into()));
        let wanted =
            first_of(settings, &["api_key", "apiKey"]).or(variable.map(|name| format!("${{{name}}}")));
        let key = wanted.as_ref().filter(|_| out.options.with_secrets).and_then(|it| self.expand(it));

        let mut models = Vec::from_iter(first_of(settings, &["default_model", "defaultModel", "model"]));
        match &settings["models"] {
            Value::Object(by_name) => models.extend(by_name.keys().cloned().map(storable)),
            Value::Array(list) => models.extend(list.iter().filter_map(|it| {
                it.as_str().map(|it| storable(it.into())).or(first_of(it, &["id", "name"]))
            })),
            _ => {}
        }
        if models.is_empty() {
            out.point_out(
                ItemKind::Model,
                &label,
                "It names no model. Add it in Settings → Models, which lists what it offers.",
            )?;
        } else if settings.get("extra_headers").is_some_and(|headers| headers.is_object()) {
            out.point_out(ItemKind::Model, &label, "Its extra headers did not come along.")?;
        }
        let host = url::Url::parse(&base_url).ok().and_then(|url| url.host_str().map(str::to_owned));
        for model in models {
            let window =
                settings["models"][&model].number("context_length").or(settings.number("context_length"));
            out.push(ImportItem::Model(SourceModel {
                provider: host.clone().filter(|_| name == "custom").unwrap_or(name.into()),
                protocol,
                base_url: base_url.clone(),
                lacks_key: wanted.is_some() && key.is_none(),
                key: key.clone(),
                name: model,
                context_window: window.map(|tokens| tokens as i32).filter(|tokens| *tokens > 0),
            }))?;
        }
        Ok(())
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

fn first_of(settings: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| settings.text(name))
}
