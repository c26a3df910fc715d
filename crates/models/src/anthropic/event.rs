//! The shape of a Messages event. One struct serves every type, since a tagged enum would copy.

use serde::Deserialize;

use crate::draft::Counts;
use crate::json::Field;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct StreamEvent<'a> {
    pub r#type: Field<'a>,
    pub index: Field<'a>,
    pub message: Field<'a>,
    pub content_block: Field<'a>,
    #[serde(deserialize_with = "if_well_formed")]
    pub delta: Option<Piece<'a>>,
    pub usage: Field<'a>,
    pub error: Field<'a>,
}

/// A block's opening, a delta to a block, or a delta to the message.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Piece<'a> {
    pub r#type: Field<'a>,
    pub text: Field<'a>,
    pub thinking: Field<'a>,
    pub signature: Field<'a>,
    pub id: Field<'a>,
    pub name: Field<'a>,
    pub input: Field<'a>,
    pub partial_json: Field<'a>,
    pub stop_reason: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct MessageFields<'a> {
    pub content: Field<'a>,
    pub stop_reason: Field<'a>,
    pub usage: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct EventUsage<'a> {
    input_tokens: Field<'a>,
    output_tokens: Field<'a>,
    cache_read_input_tokens: Field<'a>,
    cache_creation_input_tokens: Field<'a>,
}

pub(super) fn read_usage(usage: Field<'_>, counts: &mut Counts) {
    let Some(usage) = usage.parse::<EventUsage<'_>>() else { return };
    counts.cache_is_extra = true;
    counts.input.update(usage.input_tokens);
    counts.output.update(usage.output_tokens);
    counts.cache_read.update(usage.cache_read_input_tokens);
    counts.cache_write.update(usage.cache_creation_input_tokens);
}

/// An event of an unknown type may mean something else by `delta`.
fn if_well_formed<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Piece<'de>>, D::Error> {
    Field::deserialize(deserializer).map(Field::parse)
}
