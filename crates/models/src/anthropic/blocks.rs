//! Putting a reply's content blocks together.

use serde_json::{Value, json};
use stoa_core::messages::ToolCall;

use super::event::Piece;
use crate::draft::{Draft, MAX_REPLY_PARTS};
use crate::json::{Field, Joiner};
use crate::native::Slot;
use crate::{ModelError, parse_arguments, wire};

#[derive(Default)]
pub(super) struct Blocks {
    blocks: Vec<OpenBlock>,
}

struct OpenBlock {
    index: Option<i64>,
    joiner: Joiner,
    content: Content,
}

enum Content {
    Text {
        bytes: usize,
    },
    Thinking {
        text: String,
        signature: String,
    },
    /// `opening_input` counts only if none is streamed.
    Call {
        call: ToolCall,
        opening_input: String,
    },
    /// Redacted thinking, or a type that is unknown here. It is replayed as it came.
    Opaque {
        block: Value,
        streamed_input: String,
    },
}

impl Blocks {
    pub fn start(
        &mut self,
        index: Option<i64>,
        block: Field<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<(), ModelError> {
        let opening: Piece<'_> = wire::parse(block.json())?;
        draft.other_bytes += block.json().len();
        let content = match &*opening.r#type.text() {
            "text" => Content::Text { bytes: 0 },
            "thinking" => Content::Thinking { text: String::new(), signature: String::new() },
            "tool_use" => {
                let (id, name) = (opening.id.text().into_owned(), opening.name.text().into_owned());
                let opening_input = if opening.input.is_set() { opening.input.json() } else { "" }.to_owned();
                Content::Call { call: ToolCall { id, name, arguments: String::new() }, opening_input }
            }
            _ => Content::Opaque { block: block.value(), streamed_input: String::new() },
        };
        self.open(index, content)?.absorb(&opening, draft);
        Ok(())
    }

    pub fn extend(
        &mut self,
        index: Option<i64>,
        delta: &Piece<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<(), ModelError> {
        match self.blocks.iter_mut().rfind(|block| index.is_none() || block.index == index) {
            Some(block) => block.absorb(delta, draft),
            // Some gateways do not announce their text.
            None if delta.text.is_string() => {
                self.open(index, Content::Text { bytes: 0 })?.absorb(delta, draft)
            }
            None => {}
        }
        Ok(())
    }

    fn open(&mut self, index: Option<i64>, content: Content) -> Result<&mut OpenBlock, ModelError> {
        if self.blocks.len() == MAX_REPLY_PARTS {
            return Err(ModelError::too_large());
        }
        Ok(self.blocks.push_mut(OpenBlock { index, joiner: Joiner::default(), content }))
    }

    pub fn finish(self, draft: &mut Draft<'_>) {
        let layout: Vec<_> = self.blocks.into_iter().filter_map(|block| block.finish(draft)).collect();
        if layout.iter().any(|slot| matches!(slot, Slot::Block(_))) {
            draft.native.layout = layout;
        }
    }
}

impl OpenBlock {
    fn absorb(&mut self, piece: &Piece<'_>, draft: &mut Draft<'_>) {
        let words = match &mut self.content {
            Content::Text { .. } => piece.text,
            Content::Thinking { signature, .. } => {
                signature.push_str(&piece.signature.text());
                draft.other_bytes += piece.signature.json().len();
                piece.thinking
            }
            Content::Call { .. } | Content::Opaque { .. } => piece.partial_json,
        };
        let words = self.joiner.push(words);
        self.append(&words, draft);
    }

    fn append(&mut self, words: &str, draft: &mut Draft<'_>) {
        let kept = match &mut self.content {
            Content::Text { bytes } => {
                *bytes += words.len();
                return draft.say(words);
            }
            Content::Thinking { text, .. } => {
                draft.think(words);
                text
            }
            Content::Call { call, .. } => &mut call.arguments,
            Content::Opaque { streamed_input, .. } => streamed_input,
        };
        kept.push_str(words);
        draft.other_bytes += words.len();
    }

    fn finish(mut self, draft: &mut Draft<'_>) -> Option<Slot> {
        let rest = self.joiner.finish();
        self.append(rest, draft);
        match self.content {
            Content::Text { bytes } => Some(Slot::Text(bytes)),
            // Without a signature it would be refused. Without words it is merely not being shown.
            Content::Thinking { text, signature } => (!signature.is_empty())
                .then(|| Slot::Block(json!({"type": "thinking", "thinking": text, "signature": signature}))),
            Content::Call { mut call, opening_input } => {
                if call.arguments.is_empty() {
                    call.arguments = opening_input;
                }
                draft.calls.push(call);
                Some(Slot::Call)
            }
            Content::Opaque { mut block, streamed_input } => {
                let members = block.as_object_mut()?;
                if !streamed_input.is_empty() {
                    members.insert("input".into(), parse_arguments(&streamed_input).ok()?.into());
                }
                Some(Slot::Block(block))
            }
        }
    }
}
