//! A response's output items: shown as their deltas come, and kept as each is completed.

use serde_json::{Value, json};
use stoa_core::messages::ToolCall;

use crate::draft::{Draft, MAX_REPLY_PARTS};
use crate::json::{Field, Joiner};
use crate::native::Slot;
use crate::{ModelError, Stop};

const PARAGRAPH: &str = "\n\n";

#[derive(Default)]
pub(super) struct Items {
    items: Vec<Item>,
    text: Joiner,
    reasoning: Joiner,
    /// The next reasoning begins a part of its own.
    begins_paragraph: bool,
}

#[derive(Default)]
struct Item {
    index: Option<i64>,
    /// How much of the reply's text it has given.
    text_bytes: usize,
    has_thought: bool,
    whole: Option<Value>,
}

impl Items {
    pub fn say(
        &mut self,
        index: Option<i64>,
        delta: Field<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<(), ModelError> {
        let text = self.text.push(delta);
        self.item(index)?.say(&text, draft);
        Ok(())
    }

    pub fn think(
        &mut self,
        index: Option<i64>,
        delta: Field<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<(), ModelError> {
        let (reasoning, begins_paragraph) =
            (self.reasoning.push(delta), std::mem::take(&mut self.begins_paragraph));
        self.item(index)?.think(&reasoning, begins_paragraph, draft);
        Ok(())
    }

    pub fn begin_paragraph(&mut self) {
        self.begins_paragraph = true;
    }

    /// Its words are shown now unless they came as deltas.
    pub fn complete(
        &mut self,
        index: Option<i64>,
        whole: Field<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<(), ModelError> {
        let item = self.item(index)?;
        if item.whole.is_some() {
            return Ok(());
        }
        draft.other_bytes += whole.json().len();
        let whole = whole.value();
        let words = |list: &str| -> Vec<&str> {
            let parts = whole[list].as_array().into_iter().flatten();
            parts.filter_map(|part| part["text"].as_str().or(part["refusal"].as_str())).collect()
        };
        match whole["type"].as_str() {
            Some("message") if item.text_bytes == 0 => item.say(&words("content").concat(), draft),
            Some("reasoning") if !item.has_thought => {
                item.think(&[words("summary"), words("content")].concat().join(PARAGRAPH), true, draft);
            }
            _ => {}
        }
        item.whole = Some(whole);
        Ok(())
    }

    /// For servers that send the items only with the whole response.
    pub fn complete_all(&mut self, output: &[Field<'_>], draft: &mut Draft<'_>) -> Result<(), ModelError> {
        if self.items.iter().any(|item| item.whole.is_some()) {
            return Ok(());
        }
        let has_spoken = self.items.iter().any(|item| item.index.is_none());
        for (index, whole) in (0..).zip(output) {
            // Deltas without an index cannot be matched to an item, and have said its words already.
            if !has_spoken || whole.value()["type"] == "function_call" {
                self.complete(Some(index), *whole, draft)?;
            }
        }
        Ok(())
    }

    pub fn finish(self, draft: &mut Draft<'_>) {
        let mut layout = Vec::new();
        for Item { text_bytes, whole, .. } in self.items {
            let whole = whole.unwrap_or_default();
            match whole["type"].as_str() {
                Some("function_call") => {
                    draft.calls.push(call_of(&whole));
                    layout.push(Slot::Call);
                }
                // Without its content the provider would look for it in a store, and not find it.
                Some("reasoning") if whole["encrypted_content"].is_string() => {
                    layout.push(Slot::Block(whole))
                }
                _ if text_bytes > 0 => {
                    if whole["content"].as_array().into_iter().flatten().any(|part| part["type"] == "refusal")
                    {
                        draft.stop = Some(Stop::Refused);
                    }
                    layout.extend(
                        whole["phase"]
                            .as_str()
                            .map(|phase| Slot::Block(json!({"type": "message", "phase": phase}))),
                    );
                    layout.push(Slot::Text(text_bytes));
                }
                _ => {}
            }
        }
        if layout.iter().any(|slot| matches!(slot, Slot::Block(_))) {
            draft.native.layout = layout;
        }
    }

    /// Without an index it is the one that is still open.
    fn item(&mut self, index: Option<i64>) -> Result<&mut Item, ModelError> {
        let found = self
            .items
            .iter()
            .rposition(|item| item.index == index && (index.is_some() || item.whole.is_none()));
        if found.is_none() {
            if self.items.len() == MAX_REPLY_PARTS {
                return Err(ModelError::too_large());
            }
            self.items.push(Item { index, ..Item::default() });
        }
        let at = found.unwrap_or(self.items.len() - 1);
        Ok(&mut self.items[at])
    }
}

impl Item {
    /// A second message of one reply begins a paragraph.
    fn say(&mut self, text: &str, draft: &mut Draft<'_>) {
        let before = draft.text.len();
        if self.text_bytes == 0 && before > 0 && !text.is_empty() {
            draft.say(PARAGRAPH);
        }
        draft.say(text);
        self.text_bytes += draft.text.len() - before;
    }

    fn think(&mut self, reasoning: &str, begins_paragraph: bool, draft: &mut Draft<'_>) {
        if (begins_paragraph || !self.has_thought) && !draft.reasoning.is_empty() && !reasoning.is_empty() {
            draft.think(PARAGRAPH);
        }
        draft.think(reasoning);
        self.has_thought |= !reasoning.is_empty();
    }
}

/// Results name `call_id`, which is not the item's `id`.
fn call_of(item: &Value) -> ToolCall {
    let text = |name: &str| item[name].as_str().unwrap_or_default().to_owned();
    let arguments =
        if item["arguments"].is_object() { item["arguments"].to_string() } else { text("arguments") };
    ToolCall { id: text("call_id"), name: text("name"), arguments }
}
