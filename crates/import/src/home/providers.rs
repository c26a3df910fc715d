//! The providers and models of `config.yaml`.

use serde_json::{Value, json};
use stoa_core::imports::{ImportItem, ItemKind, SourceModel};
use stoa_core::models::Protocol;
use stoa_core::names::slug;
use stoa_core::text::storable;

use super::Home;
use super::config::{Config, may_be_secret};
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

impl Config {
    pub fn default_model(&self) -> Option<String> {
        match &self.values["model"] {
            Value::Object(_) => first_of(&self.values["model"], &["default", "model"]),
            _ => self.values.text("model"),
        }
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
}

fn first_of(settings: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| settings.text(name))
}
