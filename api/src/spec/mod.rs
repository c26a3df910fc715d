//! The OpenAPI document: what the routes declare, plus what holds for all of them.

pub(crate) mod problems;
mod shapes;

use std::collections::BTreeSet;

use axum::http::StatusCode;
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::problem::Problem;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Stoa",
        description = "Send `Authorization: Bearer` with an API key or with the `access_token` of a sign-in. \
                       Errors are RFC 9457 documents with a stable `code`. Ignore fields and events that you do not know."
    ),
    components(schemas(
        Problem,
        crate::sessions::KindFilter,
        crate::sessions::ArchivedFilter,
        crate::sessions::export::ExportFormat,
        crate::projects::Contents,
        crate::registry::RegistrySort,
        stoa_achievements::AchievementStateFilter,
        stoa_achievements::AchievementSort,
        stoa_achievements::SortOrder,
        stoa_achievements::export::AchievementFormat
    ))
)]
struct Outline;

pub fn outline() -> utoipa::openapi::OpenApi {
    let mut outline = Outline::openapi();
    outline.info.license = None;
    outline
}

pub fn spec() -> Value {
    let mut spec = json!(crate::router::documented().into_openapi());
    // Relative to the document, so that it holds under any sub-path.
    spec["servers"] = json!([{"url": ".."}]);
    spec["security"] = json!([{"bearer": []}]);
    spec["components"]["securitySchemes"] = json!({"bearer": {
        "type": "http",
        "scheme": "bearer",
        "description": "An API key, or the `access_token` of a sign-in, which lasts 15 minutes.",
    }});
    spec["components"]["responses"] = problems::responses();
    shapes::name_events(&mut spec["components"]["schemas"]);
    shapes::name_page_items(&mut spec["components"]["schemas"]);

    let notes: Value = serde_json::from_str(include_str!("notes.json")).unwrap_or_default();
    spec["tags"] =
        entries(&notes["tags"]).map(|(name, about)| json!({"name": name, "description": about})).collect();
    for (name, example) in entries(&notes["examples"]) {
        spec["components"]["schemas"][name]["examples"] = json!([example]);
    }

    let mut sent_by_clients = BTreeSet::new();
    let schemas = spec["components"]["schemas"].clone();
    let methods = members(&mut spec["paths"]).filter_map(Value::as_object_mut).flatten();
    for (method, operation) in methods {
        for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
            if response["description"].as_str().is_none_or(str::is_empty) {
                response["description"] =
                    status.parse::<StatusCode>().ok().and_then(|it| it.canonical_reason()).into();
            }
            // A file is served as what it is.
            if let Some(bytes) = response.pointer("/content/application~1octet-stream").cloned() {
                response["content"]["*/*"] = bytes;
            }
        }
        // Generators take `[{}]` for a scheme.
        if let Some(security) = operation.get_mut("security") {
            *security = json!([]);
        }
        problems::declare(method, operation);
        if let Some(body) = operation.get("requestBody") {
            collect_references(body, &schemas, &mut sent_by_clients);
        }
    }
    for (name, schema) in spec["components"]["schemas"].as_object_mut().into_iter().flatten() {
        if !sent_by_clients.contains(name) {
            require_every_field(schema);
        }
    }
    spec
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(|object| object.values_mut())
}

fn collect_references(value: &Value, schemas: &Value, found: &mut BTreeSet<String>) {
    match value {
        Value::Object(object) => object.values().for_each(|value| collect_references(value, schemas, found)),
        Value::Array(items) => items.iter().for_each(|value| collect_references(value, schemas, found)),
        Value::String(text) => {
            if let Some(name) = text.strip_prefix("#/components/schemas/")
                && found.insert(name.to_owned())
            {
                collect_references(&schemas[name], schemas, found);
            }
        }
        _ => {}
    }
}

/// An answer has every field, null or not, and generated clients are simpler for knowing it.
fn require_every_field(schema: &mut Value) {
    if let Some(properties) = schema.get_mut("properties") {
        members(properties).for_each(require_every_field);
        let names = properties.as_object().into_iter().flat_map(|properties| properties.keys().cloned());
        schema["required"] = names.collect();
    }
    if let Some(items) = schema.get_mut("items") {
        require_every_field(items);
    }
    for combination in ["allOf", "oneOf"] {
        let parts = schema.get_mut(combination).and_then(Value::as_array_mut);
        parts.into_iter().flatten().for_each(require_every_field);
    }
}
