//! Reading a Chat Completions request. Sampling settings are ignored: the agent's own apply.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use stoa_core::messages::{Attachment, Message, MessageRole, ToolCall, image_type};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct CompletionRequest {
    /// `stoa` for the default agent.
    pub model: String,
    /// The last must be a user's. The others become the session's history.
    pub messages: Vec<ChatMessage>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    /// Refused unless empty: the agent has tools of its own.
    #[schema(value_type = Option<Vec<Object>>)]
    tools: Option<Vec<IgnoredAny>>,
    #[schema(ignore)]
    #[schema(value_type = Option<Vec<Object>>)]
    functions: Option<Vec<IgnoredAny>>,
    /// Refused unless 1.
    n: Option<u32>,
}

#[derive(Deserialize, ToSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ChatMessage {
    role: ChatRole,
    content: Option<ChatContent>,
    tool_calls: Option<Vec<ChatToolCall>>,
    tool_call_id: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ChatRole {
    System,
    Developer,
    User,
    Assistant,
    Tool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected a string, or a list of text and image_url parts")]
enum ChatContent {
    Text(String),
    Parts(Vec<ChatPart>),
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ChatPart {
    Text { text: String },
    Refusal { refusal: String },
    ImageUrl { image_url: ChatImage },
}

#[derive(Serialize, Deserialize, ToSchema)]
struct ChatImage {
    /// A `data:` URL with a PNG, JPEG, GIF or WebP in base64. Stoa fetches no other.
    url: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct ChatToolCall {
    id: String,
    function: ChatFunction,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct ChatFunction {
    name: String,
    arguments: String,
}

pub struct Conversation {
    pub history: Vec<Message>,
    pub message: Message,
    /// The bytes of the messages' attachments.
    pub images: Vec<(Attachment, Vec<u8>)>,
}

impl CompletionRequest {
    pub fn streams(&self) -> bool {
        self.stream == Some(true)
    }

    pub fn wants_usage_chunk(&self) -> bool {
        self.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true))
    }

    pub fn into_conversation(self) -> Result<Conversation> {
        if [&self.tools, &self.functions].into_iter().flatten().any(|tools| !tools.is_empty()) {
            let detail = "Stoa's agent runs its own tools, and cannot call yours. Leave `tools` out.";
            return Err(Problem::bad_request("tools_not_supported", detail).about("tools"));
        }
        if self.n.is_some_and(|n| n != 1) {
            return Err(Problem::invalid("n", "must be 1"));
        }
        let mut images = Vec::new();
        let converted = self.messages.into_iter().map(|message| message.convert(&mut images));
        let mut history = converted.collect::<Result<Vec<_>>>()?;
        let says_something =
            |message: &Message| !message.text.trim().is_empty() || !message.attachments.is_empty();
        match history.pop().filter(|last| last.role == MessageRole::User && says_something(last)) {
            Some(message) => Ok(Conversation { history, message, images }),
            None => Err(Problem::invalid("messages", "must end with a user's message that is not empty")),
        }
    }
}

impl ChatMessage {
    fn convert(self, images: &mut Vec<(Attachment, Vec<u8>)>) -> Result<Message> {
        let parts = match self.content {
            None => Vec::new(),
            Some(ChatContent::Text(text)) => vec![ChatPart::Text { text }],
            Some(ChatContent::Parts(parts)) => parts,
        };
        let (mut texts, mut attachments) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                ChatPart::Text { text } | ChatPart::Refusal { refusal: text } => texts.push(text),
                ChatPart::ImageUrl { image_url } => {
                    let (media_type, bytes) = decode_image(&image_url.url).ok_or_else(|| {
                        Problem::invalid(
                            "image_url",
                            "must be a data: URL with a PNG, JPEG, GIF or WebP in base64",
                        )
                    })?;
                    let (name, media_type) = (media_type.replace('/', "."), media_type.to_owned());
                    let attachment =
                        Attachment { id: Uuid::now_v7(), name, media_type, bytes: bytes.len() as u64 };
                    attachments.push(attachment.clone());
                    images.push((attachment, bytes));
                }
            }
        }
        let mut message = Message { attachments, ..Message::new(MessageRole::User, texts.join("\n")) };
        match self.role {
            ChatRole::User => {}
            ChatRole::System | ChatRole::Developer => message.role = MessageRole::System,
            ChatRole::Tool => (message.role, message.tool_call_id) = (MessageRole::Tool, self.tool_call_id),
            ChatRole::Assistant => {
                let calls = self.tool_calls.into_iter().flatten().map(|ChatToolCall { id, function }| {
                    ToolCall { id, name: function.name, arguments: function.arguments }
                });
                (message.role, message.tool_calls) = (MessageRole::Assistant, calls.collect());
            }
        }
        Ok(message)
    }
}

fn decode_image(url: &str) -> Option<(&'static str, Vec<u8>)> {
    let (_, encoded) = url.strip_prefix("data:")?.split_once(";base64,")?;
    // `base64` and its like wrap their lines.
    let bytes =
        BASE64.decode(encoded.split_ascii_whitespace().collect::<String>().trim_end_matches('=')).ok()?;
    Some((image_type(&bytes)?, bytes))
}
