//! Mistral's content, which is a list of text and thinking parts.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::draft::Draft;
use crate::json::{Field, Joiner};
use crate::native::Slot;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    r#type: Field<'a>,
    text: Field<'a>,
    thinking: Field<'a>,
}

/// Notes where thinking stood in the text. The pieces of one part are joined, as they would be unstreamed.
#[derive(Default)]
pub(super) struct Parts {
    thoughts: Vec<Thought>,
    joiner: Joiner,
}

#[derive(Default)]
struct Thought {
    /// How much text came before it.
    offset: usize,
    text: String,
    members: Map<String, Value>,
}

impl Parts {
    /// Takes in a thinking part, and gives back the text of any other.
    pub fn push<'a>(&mut self, item: Field<'a>, draft: &mut Draft<'_>) -> Field<'a> {
        let Some(part) = item.parse::<Part<'a>>() else { return item };
        if part.r#type.text() != "thinking" {
            return part.text;
        }
        draft.other_bytes += item.json().len();
        let offset = draft.text.len();
        let mut thought = self
            .thoughts
            .pop_if(|last| last.offset == offset)
            .unwrap_or(Thought { offset, ..Thought::default() });
        let nested =
            part.thinking.items().into_iter().filter_map(|inner| Some(inner.parse::<Part<'_>>()?.text));
        for piece in nested.chain([part.thinking]) {
            let piece = self.joiner.push(piece);
            thought.text.push_str(&piece);
            draft.think(&piece);
        }
        if let Value::Object(members) = item.value() {
            thought.members.extend(members.into_iter().filter(|(_, value)| !value.is_null()));
        }
        self.thoughts.push(thought);
        Field::default()
    }

    pub fn finish(mut self, draft: &mut Draft<'_>) {
        draft.think(self.joiner.finish());
        let mut placed = 0;
        for Thought { offset, text, mut members } in self.thoughts {
            members.insert("thinking".into(), json!([{"type": "text", "text": text}]));
            draft.native.layout.extend([Slot::Text(offset - placed), Slot::Block(members.into())]);
            placed = offset;
        }
    }
}
