//! Rewriting derived schemas into the shapes that client generators handle well.

use serde_json::{Value, json};

use super::entries;

const SCHEMAS: &str = "#/components/schemas/";

fn reference(name: &str) -> Value {
    json!({"$ref": format!("{SCHEMAS}{name}")})
}

/// Gives each event a flat schema of its own, such as `TextDeltaEvent`. Generators drop an `allOf` over a `oneOf`.
pub fn name_events(schemas: &mut Value) {
    for union in ["RunEventData", "Notice"] {
        let mut references = Vec::new();
        for mut event in variants(&schemas[union], schemas) {
            let tag = |name: &str| event["properties"][name]["enum"][0].as_str();
            let words =
                tag("phase").map_or(tag("type").unwrap_or_default().into(), |phase| format!("tool_{phase}"));
            let capitalised = words.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
            let name = capitalised.collect::<String>() + "Event";
            if let Some(fields) = event.as_object_mut() {
                fields.retain(|_, value| !value.is_null());
            }
            references.push(reference(&name));
            schemas[name] = event;
        }
        schemas[union] =
            json!({"oneOf": references, "description": "An event's data. Its `type` is the event's name."});
    }
    let parts = ["RunEvent", "ToolProgress", "ToolPhase", "Change", "Failure"];
    schemas.as_object_mut().into_iter().for_each(|all| all.retain(|name, _| !parts.contains(&name.as_str())));
}

/// Each way to satisfy a schema, as one object.
fn variants(schema: &Value, schemas: &Value) -> Vec<Value> {
    if let Some(name) = schema["$ref"].as_str().and_then(|it| it.strip_prefix(SCHEMAS)) {
        variants(&schemas[name], schemas)
    } else if let Some(choices) = schema["oneOf"].as_array() {
        choices.iter().flat_map(|choice| variants(choice, schemas)).collect()
    } else if let Some(parts) = schema["allOf"].as_array() {
        let empty = json!({"type": "object", "description": null, "properties": {}});
        parts.iter().fold(vec![empty], |so_far, part| {
            let more = variants(part, schemas);
            so_far.iter().flat_map(|object| more.iter().map(|more| joined(object.clone(), more))).collect()
        })
    } else {
        vec![schema.clone()]
    }
}

fn joined(mut object: Value, more: &Value) -> Value {
    entries(&more["properties"]).for_each(|(name, field)| object["properties"][name] = field.clone());
    if object["description"].is_null() {
        object["description"] = more["description"].clone();
    }
    object
}

/// A page is derived with a copy of its item's schema, for which a generator would make a second type.
pub fn name_page_items(schemas: &mut Value) {
    let items =
        Vec::from_iter(entries(schemas).filter_map(|(name, _)| Some(name.strip_prefix("Page_")?.to_owned())));
    for item in items {
        if schemas.get(&item).is_some() {
            schemas[format!("Page_{item}")]["properties"]["items"]["items"] = reference(&item);
        }
    }
}
