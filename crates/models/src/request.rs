//! What a model is asked, and where.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use secrecy::{ExposeSecret, SecretString};
use stoa_core::messages::Message;
use stoa_core::models::{Dialect, Effort, Protocol};
use uuid::Uuid;

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub protocol: Protocol,
    pub base_url: String,
    pub key: Option<SecretString>,
    pub dialect: Dialect,
    pub model: String,
    pub max_output_tokens: Option<i32>,
    pub effort: Option<Effort>,
    /// Names the provider and the model. `Message::native` is tagged with it, and replayed only to it.
    pub source: String,
}

impl Endpoint {
    /// Without the line break that pasting often adds.
    pub(crate) fn trimmed_key(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolSpec {
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    /// A JSON Schema.
    pub parameters: serde_json::Value,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl Image {
    pub(crate) fn data_url(&self) -> String {
        let mut url = format!("data:{};base64,", self.media_type);
        BASE64_STANDARD.encode_string(&self.bytes, &mut url);
        url
    }
}

/// What a model is given of an attachment.
#[derive(Debug, Clone)]
pub struct Attached {
    /// Added to its message's text.
    pub text: String,
    pub image: Option<Image>,
}

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    /// By `Attachment::id`. An attachment with no entry becomes the text "[image]".
    pub attachments: &'a HashMap<Uuid, Attached>,
    pub tools: &'a [ToolSpec],
}
