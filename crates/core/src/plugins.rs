//! Plugins: versioned bundles of skills, MCP servers, slash commands, settings and hooks, which the team shares.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::mcp::McpTransport;
use crate::named_enum;
use crate::network::MAX_SECRET_BYTES;
use crate::skills::{Files, Package};

pub const MANIFEST_FILE: &str = "plugin.yaml";
/// Hooks and MCP servers find the plugin's files through it.
pub const FOLDER_VARIABLE: &str = "PLUGIN_DIR";
pub const ACHIEVEMENTS: &str = "achievements";
pub const CATALOGUE_FILE: &str = "catalogue.yaml";
pub const NORTHSTAR: &str = "northstar";
pub const BUNDLED: [(&str, &str); 2] = [
    (ACHIEVEMENTS, "Badges for what people and their agents have done"),
    (NORTHSTAR, "The audit of instructions for contradictions, duplicates and stale references"),
];

/// Values by setting's name.
pub type Settings = BTreeMap<String, Value>;

/// What a plugin's files say, checked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub author: Option<String>,
    pub skills: Vec<String>,
    pub settings: BTreeMap<String, Setting>,
    pub commands: BTreeMap<String, SlashCommand>,
    pub mcp_servers: BTreeMap<String, ServerTemplate>,
    /// Each is a shell line.
    pub hooks: BTreeMap<Hook, String>,
    pub hook_seconds: u64,
    /// What its files have that Stoa does not use.
    pub notes: Vec<String>,
}

named_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum Hook { PreLlmCall, DryRunPreview }
}

named_enum! {
    #[derive(Default)]
    pub enum SettingType { #[default] String, Integer, Number, Boolean }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = PluginSettingSchema)]
pub struct Setting {
    pub r#type: SettingType,
    pub description: String,
    /// Until it has a value, the plugin does nothing.
    pub required: bool,
    /// Only MCP servers get it, and it is never shown.
    pub secret: bool,
    /// If there are any, the value must be one of them.
    pub choices: Vec<Value>,
    pub default: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SlashCommand {
    pub description: String,
    /// `$ARGUMENTS` is what follows the command, and `${name}` a setting.
    pub prompt: String,
}

/// `${name}` in its address or its credentials is a setting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ServerTemplate {
    pub transport: McpTransport,
    pub credentials: BTreeMap<String, String>,
}

named_enum! {
    pub enum PluginStatus { Enabled, Disabled, NeedsSettings, Broken, NotInstalled }
}

/// One that is installed.
#[derive(Clone)]
pub struct Plugin {
    pub id: Uuid,
    pub revision: i32,
    pub manifest: Manifest,
    /// Of its files. A bundled one that is as the release has it has none.
    pub digest: Option<String>,
    pub enabled: bool,
    pub is_active: bool,
    /// Those that an admin has given, secrets included.
    pub settings: Settings,
    pub error: Option<String>,
    pub updated_at: DateTime<Utc>,
}

/// What the store is to make of one plugin. It is refused unless the plugin still has `revision`.
pub struct PluginWrite {
    pub id: Uuid,
    pub name: String,
    /// `None` for a new one.
    pub revision: Option<i32>,
    /// `None` removes it, with its data.
    pub wanted: Option<WantedPlugin>,
}

/// In each, `None` leaves what is stored.
pub struct WantedPlugin {
    pub plugin: Plugin,
    pub files: Option<Files>,
    pub skills: Option<Vec<Package>>,
    pub servers: Option<BTreeMap<String, ServerTemplate>>,
}

/// One run of a hook.
#[derive(Serialize, Deserialize)]
pub struct HookTrial {
    pub command: String,
    pub seconds: u64,
    pub input: Value,
}

impl HookTrial {
    /// `None` if the plugin has no such hook. `input` is an object, to which its name and its settings are added.
    pub fn of(plugin: &Plugin, hook: Hook, mut input: Value) -> Option<Self> {
        let command = plugin.manifest.hooks.get(&hook)?.clone();
        (input["hook"], input["settings"]) =
            (hook.to_string().into(), serde_json::json!(plugin.values(false)));
        Some(Self { command, seconds: plugin.manifest.hook_seconds, input })
    }
}

pub fn is_bundled(name: &str) -> bool {
    BUNDLED.iter().any(|(bundled, _)| *bundled == name)
}

impl Manifest {
    pub fn bundled(name: &str) -> Self {
        let description = BUNDLED.iter().find(|(bundled, _)| *bundled == name).map_or("", |(_, it)| it);
        Self {
            name: name.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: description.into(),
            ..Self::default()
        }
    }
}

impl Plugin {
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn status(&self) -> PluginStatus {
        match self {
            Self { enabled: false, .. } => PluginStatus::Disabled,
            Self { error: Some(_), .. } => PluginStatus::Broken,
            Self { is_active: false, .. } => PluginStatus::NeedsSettings,
            _ => PluginStatus::Enabled,
        }
    }

    /// Each setting that has a value or a default.
    pub fn values(&self, with_secrets: bool) -> Settings {
        let shown = self.manifest.settings.iter().filter(|(_, setting)| with_secrets || !setting.secret);
        let values =
            shown.map(|(name, it)| (name.clone(), self.settings.get(name).unwrap_or(&it.default).clone()));
        values.filter(|(_, value)| !value.is_null()).collect()
    }

    /// Puts in each `${name}` that is a setting's, in one pass, so that no value is read as a template.
    pub fn fill_in(&self, template: &str, with_secrets: bool) -> String {
        let (values, mut pieces) = (self.values(with_secrets), template.split("${"));
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| match piece.split_once('}') {
            Some((name, rest)) if self.manifest.settings.contains_key(name) => {
                text + &values.get(name).map(plain).unwrap_or_default() + rest
            }
            _ => text + "${" + piece,
        })
    }

    /// What `/name argument` asks of the model.
    pub fn prompt(&self, command: &SlashCommand, argument: &str) -> String {
        let parts = Vec::from_iter(command.prompt.split("$ARGUMENTS").map(|part| self.fill_in(part, false)));
        match &parts[..] {
            [whole] => format!("{}\n\n{argument}", whole.trim_end()).trim_end().into(),
            _ => parts.join(argument),
        }
    }
}

/// A value as a person would type it.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Setting {
    /// Takes a value of its type, or text that spells one. The error follows the setting's name.
    pub fn check(&self, given: &Value) -> Result<Value, String> {
        let typed = plain(given);
        let (value, expected) = match (self.r#type, typed.trim()) {
            (SettingType::String, text) => {
                let fits = !given.is_array() && !given.is_object() && text.len() <= MAX_SECRET_BYTES;
                (fits.then(|| text.into()), "text of at most 16,000 bytes")
            }
            (SettingType::Integer, text) => (text.parse::<i64>().ok().map(Value::from), "a whole number"),
            (SettingType::Number, text) => (text.parse().ok().map(Value::Number), "a number"),
            (SettingType::Boolean, text) => match text.to_lowercase().as_str() {
                "true" | "yes" | "on" => (Some(true.into()), ""),
                "false" | "no" | "off" => (Some(false.into()), ""),
                _ => (None, "true or false"),
            },
        };
        match value.ok_or(format!("must be {expected}"))? {
            value if self.choices.is_empty() || self.choices.contains(&value) => Ok(value),
            _ => Err(format!("must be one of {}", Vec::from_iter(self.choices.iter().map(plain)).join(", "))),
        }
    }
}
