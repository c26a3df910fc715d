//! What the model is given of a file that came with a message. Its tools can read the rest.

use std::path::Path;

use stoa_core::messages::{Attachment, image_type};
use stoa_core::text::{decode, storable};
use stoa_models::{Attached, Image};

/// No provider takes a larger picture.
pub const MAX_IMAGE_BYTES: u64 = 20_000_000;

/// A tool's picture is for people. A model that cannot see would fail on it for the rest of the chat.
pub fn mention(path: &Path) -> Attached {
    Attached { text: format!("[A picture is shown in the chat. It is at {}]", path.display()), image: None }
}

/// A picture is shown, and a text of up to `budget` bytes is quoted.
pub fn load(path: &Path, attachment: &Attachment, budget: usize) -> Attached {
    let Attachment { name, media_type, bytes: size, .. } = attachment;
    let max_bytes = if media_type.starts_with("image/") { MAX_IMAGE_BYTES } else { budget as u64 };
    let read = if *size <= max_bytes { std::fs::read(path) } else { path.metadata().map(|_| Vec::new()) };
    let Ok(bytes) = read else {
        return Attached {
            text: format!("[The attached file {name:?} is no longer available.]"),
            image: None,
        };
    };
    let note = format!("[Attached: {name:?} ({media_type}, {size} bytes), read-only at {}]", path.display());
    if let Some(media_type) = image_type(&bytes) {
        return Attached { text: note, image: Some(Image { media_type: media_type.into(), bytes }) };
    }
    let content = decode(&bytes);
    let is_quotable =
        (1..=budget).contains(&bytes.len()) && !content.contains(['\0', char::REPLACEMENT_CHARACTER]);
    let text = if is_quotable { format!("{note}\n<attachment>\n{content}\n</attachment>") } else { note };
    Attached { text: storable(text), image: None }
}
