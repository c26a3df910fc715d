//! Comparing what a release promised with what there is now.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// Words for people, which may be rewritten. A field of the same name is described by an object, and so still counts.
const PROSE: [&str; 3] = ["description", "summary", "title"];

/// The folder of each pinned release.
pub fn releases() -> Vec<PathBuf> {
    let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/releases");
    let folders = std::fs::read_dir(all).expect("no release is pinned").flatten().map(|entry| entry.path());
    folders.filter(|path| path.is_dir()).collect()
}

pub fn read_json(path: &Path) -> Value {
    let text = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.parse().unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The places of `old` that `new` lacks, or has otherwise. It may have more fields, and more items in any order.
pub fn lost(old: &Value, new: &Value) -> Vec<String> {
    let within =
        |key: &str, places: Vec<String>| Vec::from_iter(places.iter().map(|place| format!("/{key}{place}")));
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let of_field = |(key, old): (&String, _)| match new.get(key) {
                Some(new) => within(key, lost(old, new)),
                None => vec![format!("/{key} is gone")],
            };
            old.iter().flat_map(of_field).collect()
        }
        (Value::Array(old), Value::Array(new)) => {
            let of_item = |(place, old): (usize, &Value)| {
                let nearest = new.iter().map(|new| lost(old, new)).min_by_key(Vec::len);
                within(&place.to_string(), nearest.unwrap_or_else(|| vec![" is gone".into()]))
            };
            old.iter().enumerate().flat_map(of_item).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!(" was {old}, and is {new}")],
    }
}

/// A spec or a schema without what only people read.
pub fn without_prose(mut schema: Value) -> Value {
    match &mut schema {
        Value::Object(fields) => {
            fields.retain(|key, value| !(PROSE.contains(&&**key) && value.is_string() || key == "examples"));
            fields.values_mut().for_each(|value| *value = without_prose(value.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| *item = without_prose(item.take())),
        _ => {}
    }
    schema
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_additions_pass() {
        let old = json!({"a": [{"name": "x", "type": 1}, 2], "b": null});
        assert_eq!(
            lost(&old, &json!({"a": [3, 2, {"name": "x", "type": 1, "more": 0}], "b": null, "c": 0})),
            [""; 0]
        );
        assert_eq!(
            lost(&old, &json!({"a": [{"name": "x", "type": 2}, 2]})),
            ["/a/0/type was 1, and is 2", "/b is gone"]
        );
        assert_eq!(lost(&old, &json!({"a": [], "b": null})), ["/a/0 is gone", "/a/1 is gone"]);
        let schema = json!({"description": "Words", "properties": {"description": {"title": "Words"}}});
        assert_eq!(without_prose(schema), json!({"properties": {"description": {}}}));
    }
}
