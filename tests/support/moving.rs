//! Someone who moves in from Hermes.

use std::path::Path;

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Hermes, Method, Stack, eventually, field, within};
use tempfile::TempDir;

use super::{Chat, created, items};

pub fn hermes() -> (Hermes, TempDir) {
    let folder = TempDir::new().unwrap();
    (Hermes::create(folder.path()), folder)
}

pub fn command_of(stack: &Stack, person: &Client) -> tokio::process::Command {
    let mut command = stack.command();
    command.env("STOA_URL", person.url()).env("STOA_TOKEN", person.token()).kill_on_drop(true);
    command
}

/// What a client command prints, or else its complaint.
pub async fn stoa_as(stack: &Stack, person: &Client, arguments: &[&str]) -> Result<String, String> {
    let output = within("the command", command_of(stack, person).args(arguments).output()).await.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// The report of `stoa import`.
pub async fn import(stack: &Stack, person: &Client, path: &Path, flags: &[&str]) -> Value {
    let arguments = [&["import", "--json", path.to_str().unwrap()], flags].concat();
    stoa_as(stack, person, &arguments).await.unwrap().parse().unwrap()
}

/// Opens an import with these files, and gives its route.
pub async fn upload(person: &Client, new: Value, files: &[&Path]) -> String {
    let route = format!("/imports/{}", created(person, "/imports", new).await);
    for file in files {
        let request = person.request(Method::PUT, &format!("/api/v1{route}/files"));
        Answer::of(request.query(&[("name", file.to_str())]).body(std::fs::read(file).unwrap()))
            .await
            .expect(204);
    }
    route
}

pub async fn ended(person: &Client, route: &str) -> Value {
    let has_ended = |import: &Value| ["succeeded", "failed", "undone"].contains(&&*field(import, "status"));
    eventually("the import's end", || async { Some(person.get(route).await.expect(200)).filter(has_ended) })
        .await
}

pub async fn undo(person: &Client, report: &Value) {
    let route = format!("/imports/{}", field(report, "id"));
    person.post(&format!("{route}/undo"), json!({})).await.expect(202);
    assert_eq!(ended(person, &route).await["status"], "undone");
}

pub async fn all_sessions(person: &Client) -> Vec<Value> {
    items(person, "/sessions?kind=all&archived=all&limit=200").await
}

pub async fn imported_chat(person: &Client, source_id: &str) -> Chat {
    let session = all_sessions(person).await.into_iter().find(|it| it["source_id"] == source_id).unwrap();
    Chat { person: person.clone(), id: field(&session, "id"), workspace: field(&session, "workspace_id") }
}
