//! Providers and their models.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;
use crate::usage::Prices;

named_enum! {
    /// The wire protocol: OpenAI's Chat Completions, OpenAI's Responses or Anthropic's Messages.
    #[derive(Default)]
    pub enum Protocol { #[default] Openai, Responses, Anthropic }
}

named_enum! {
    /// How hard a model is asked to think. Each model accepts only some of these.
    pub enum Effort { None, Minimal, Low, Medium, High, Xhigh, Max }
}

named_enum! {
    /// The field in which a Chat Completions server gets its earlier reasoning back.
    #[derive(Default)]
    pub enum ReasoningEcho {
        /// The field in which it arrived.
        #[default]
        Auto,
        Off,
        Reasoning,
        ReasoningContent,
    }
}

named_enum! {
    /// The field that limits the length of a Chat Completions reply.
    #[derive(Default)]
    pub enum OutputLimitField { #[default] MaxCompletionTokens, MaxTokens }
}

/// The points on which Chat Completions servers contradict each other.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Dialect {
    pub reasoning_echo: ReasoningEcho,
    pub output_limit_field: OutputLimitField,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Provider {
    pub id: Uuid,
    pub name: String,
    pub protocol: Protocol,
    pub base_url: String,
    /// The key itself is never shown.
    pub has_key: bool,
    pub dialect: Dialect,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Model {
    pub id: Uuid,
    pub provider_id: Uuid,
    pub provider_name: String,
    /// The provider's own name for it.
    pub name: String,
    /// In tokens. Null leaves it to the provider to refuse a prompt that is too long.
    pub context_window: Option<i32>,
    /// Null leaves it to the provider.
    pub max_output_tokens: Option<i32>,
    /// Null leaves it to the provider.
    pub effort: Option<Effort>,
    /// Null means unknown, not free.
    pub prices: Option<Prices>,
    pub is_default: bool,
}

/// A model that a provider offers, with what the provider says of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OfferedModel {
    pub name: String,
    pub context_window: Option<i32>,
    pub prices: Option<Prices>,
}

/// A provider's address as it is stored.
pub fn check_base_url(typed: &str) -> Result<String, String> {
    let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("must be an address that starts with http:// or https://")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("must not hold a name or a password: the key has a setting of its own".into());
    }
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

/// A provider's key without the spaces that pasting leaves, or `None` if it is blank.
pub fn check_key(typed: &str) -> Result<Option<&str>, String> {
    match typed.trim() {
        "" => Ok(None),
        key if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(key)),
        _ => Err("must be one word of ASCII characters".into()),
    }
}
