//! What an owner has, for others to try to reach.

use serde_json::json;
use stoa_testkit::{Answer, Client, Method, Script, field};

use crate::support::*;

pub const SECRET: &str = "the owner's secret";

pub type Ids = Vec<(&'static str, String)>;

/// One of each thing that the route may touch, in a project or as the owner's own.
pub async fn things(owner: &Client, project_id: Option<&str>, route: &str) -> Ids {
    let workspace = created(owner, "/workspaces", json!({"name": "Named", "project_id": project_id})).await;
    let chat = Chat::with(owner, json!({"project_id": project_id, "workspace_id": workspace})).await;
    let run = chat.run(SECRET).await;
    chat.write("notes", SECRET).await;
    let mut ids = vec![
        ("session", chat.id.clone()),
        ("workspace", chat.workspace.clone()),
        ("run", field(&run, "id")),
        ("message", field(&chat.messages().await[0], "id")),
        ("attachment", field(&chat.attach("a", SECRET).await, "id")),
        ("key", created(owner, "/api-keys", json!({"name": "Named"})).await),
    ];
    if route.contains("/imports") {
        let id = created(owner, "/imports", json!({"name": SECRET, "project_id": project_id})).await;
        Answer::of(owner.request(Method::PUT, &format!("/api/v1/imports/{id}/files?name=a")))
            .await
            .expect(204);
        ids.push(("import", id));
    }
    ids.extend(of_the_agent(owner, project_id, route).await);
    ids.extend(in_the_chat(&chat, route).await);
    ids.extend(scheduled(owner, project_id, route).await);
    ids
}

/// A schedule that has fired, and so has told its owner.
async fn scheduled(owner: &Client, project_id: Option<&str>, route: &str) -> Ids {
    if !["/schedules", "/notifications", "/deliveries", "/webhooks", "/push"]
        .iter()
        .any(|it| route.contains(it))
    {
        return Ids::new();
    }
    let new = json!({"name": SECRET, "prompt": SECRET, "schedule": "in 9 days", "project_id": project_id});
    let schedule = created(owner, "/schedules", new).await;
    let mut ids = vec![("schedule", schedule.clone())];
    // Stoa's own address, which its guard refuses to post to.
    let site = format!("{}/{schedule}", owner.url());
    if route.contains("/webhooks") || route.contains("/deliveries") {
        ids.push(("webhook", created(owner, "/me/webhooks", json!({"url": site, "name": SECRET})).await));
    } else if route.contains("/push") {
        let new = json!({"endpoint": site, "keys": push_keys(), "name": SECRET});
        ids.push(("browser", created(owner, "/me/push-subscriptions", new).await));
    }
    let fired = owner.post(&format!("/schedules/{schedule}/run"), json!({})).await.expect(202);
    owner.wait_for_run(&field(&fired, "run_id")).await;
    ids
}

async fn of_the_agent(owner: &Client, scope_id: Option<&str>, route: &str) -> Ids {
    if route.contains("{skill}/update") {
        owner.post("/skills/install", json!({"slug": "notes", "scope_id": scope_id})).await.expect(200);
        let skills = items(owner, &format!("/skills?scope_id={}", scope_id.unwrap_or(&owner.id))).await;
        return vec![("skill", field(skills.iter().find(|it| it["name"] == "notes").unwrap(), "id"))];
    }
    let name = uuid::Uuid::now_v7().to_string();
    let kinds = [
        ("profile", "/profiles", json!({"name": name, "persona": SECRET})),
        ("memory", "/memories", json!({"target": "user", "text": SECRET})),
        ("skill", "/skills", json!({"content": skill(&name, SECRET, SECRET)})),
        ("server", "/mcp-servers", json!({"name": name, "transport": {"type": "stdio", "command": "true"}})),
    ];
    let mut ids = Ids::new();
    for (kind, path, mut new) in kinds.into_iter().filter(|(_, path, _)| route.contains(path)) {
        new["scope_id"] = json!(scope_id);
        let id = created(owner, path, new).await;
        if kind == "skill" {
            let file = owner.request(Method::PUT, &format!("/api/v1/skills/{id}/content?path=notes"));
            Answer::of(file.body(SECRET)).await.expect(200);
        }
        ids.push((kind, id));
    }
    ids
}

async fn in_the_chat(chat: &Chat, route: &str) -> Ids {
    let (owner, workspace) = (&chat.person, format!("/workspaces/{}", chat.workspace));
    if route.contains("{waiting_run}") {
        chat.send(Script::new().hold_after(0)).await;
        vec![("waiting_run", chat.send(SECRET).await)]
    } else if route.contains("{session_with_goal}") {
        let goal = owner.put(&chat.path("/goal"), json!({"text": SECRET, "max_turns": 1})).await.expect(202);
        owner.wait_for_run(&field(&goal, "run_id")).await;
        vec![("session_with_goal", chat.id.clone())]
    } else if ["/tasks", "/board", "/inbox", "/changes"].iter().any(|part| route.contains(part)) {
        owner.put(&chat.path("/task"), json!({"own_copy": route.contains("copy")})).await.expect(200);
        chat.call("write_file", json!({"path": "notes", "content": ""})).await;
        let mut ids = vec![("task", chat.id.clone())];
        if route.contains("{failed_run}") {
            ids.push((
                "failed_run",
                field(&chat.run(Script::new().call_raw("terminal", "{").forever()).await, "id"),
            ));
        }
        ids
    } else if route.contains("/comments") {
        vec![("comment", created(owner, &chat.path("/comments"), json!({"text": SECRET})).await)]
    } else if route.contains("/approvals") {
        chat.send(terminal("rm -r build")).await;
        vec![("approval", field(&chat.approval().await, "id"))]
    } else if route.contains("{grant}") {
        chat.send(terminal("rm -r build")).await;
        chat.answer(&chat.approval().await, json!({"decision": "always"})).await.expect(200);
        vec![("grant", field(&items(owner, &format!("{workspace}/grants")).await[0], "id"))]
    } else {
        owner.put(&format!("{workspace}/secrets/TOKEN"), json!({"value": "a token"})).await.expect(200);
        Ids::new()
    }
}
