//! Every route in the spec, against everyone who must not get through it.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stoa_testkit::{Client, field};

use self::Rule::*;
use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Rule {
    /// It needs no sign-in.
    Open,
    /// Anyone who is signed in may use it, and sees nothing of others'.
    Anyone,
    Admins,
    /// Only the person whose thing it is.
    Personal,
    /// These three are about a thing in a scope, and name the least role that may do it.
    Viewers,
    Editors,
    Owners,
}

/// A method and a path, with the query and the body that make the request a sound one.
#[rustfmt::skip]
const ROUTES: &[(&str, Rule)] = &[
    ("GET /healthz", Open),
    ("GET /readyz", Open),
    ("GET /api/v1/setup", Open),
    ("POST /api/v1/setup", Open),
    ("POST /api/v1/auth/login", Open),
    ("POST /api/v1/auth/refresh", Open),
    ("POST /api/v1/auth/logout", Anyone),
    ("GET /api/v1/me", Anyone),
    (r#"PATCH /api/v1/me {"name": "Name"}"#, Anyone),
    (r#"POST /api/v1/me/password {"current_password": "{password}", "new_password": "{password}"}"#, Anyone),
    ("GET /api/v1/me/settings", Anyone),
    ("PATCH /api/v1/me/settings", Anyone),
    ("GET /api/v1/team/settings", Anyone),
    ("PATCH /api/v1/team/settings", Admins),
    ("GET /api/v1/users", Anyone),
    ("POST /api/v1/users", Admins),
    ("PATCH /api/v1/users/{user}", Admins),
    ("GET /api/v1/api-keys", Anyone),
    (r#"POST /api/v1/api-keys {"name": "Name"}"#, Anyone),
    ("DELETE /api/v1/api-keys/{key}", Personal),
    ("GET /api/v1/projects", Anyone),
    (r#"POST /api/v1/projects {"name": "Name"}"#, Anyone),
    ("GET /api/v1/projects/{project}", Viewers),
    ("PATCH /api/v1/projects/{project}", Owners),
    ("DELETE /api/v1/projects/{project}", Owners),
    ("GET /api/v1/projects/{project}/members", Viewers),
    (r#"PUT /api/v1/projects/{project}/members/{user} {"role": "editor"}"#, Owners),
    ("DELETE /api/v1/projects/{project}/members/{user}", Owners),
    ("GET /api/v1/providers", Admins),
    ("POST /api/v1/providers", Admins),
    ("POST /api/v1/providers/discover", Admins),
    ("PATCH /api/v1/providers/{provider}", Admins),
    ("DELETE /api/v1/providers/{provider}", Admins),
    ("GET /api/v1/models", Anyone),
    ("POST /api/v1/models", Admins),
    ("PATCH /api/v1/models/{model}", Admins),
    ("DELETE /api/v1/models/{model}", Admins),
    ("GET /api/v1/workspace-roots", Admins),
    ("GET /api/v1/workspaces", Anyone),
    (r#"POST /api/v1/workspaces {"name": "Name", "project_id": "{project}"}"#, Editors),
    (r#"POST /api/v1/workspaces {"name": "Name", "path": "/"}"#, Admins),
    ("PATCH /api/v1/workspaces/{workspace}", Editors),
    ("DELETE /api/v1/workspaces/{workspace}", Owners),
    ("GET /api/v1/workspaces/{workspace}/files", Viewers),
    ("GET /api/v1/workspaces/{workspace}/archive", Viewers),
    ("GET /api/v1/workspaces/{workspace}/content?path=notes", Viewers),
    ("PUT /api/v1/workspaces/{workspace}/content?path=notes", Editors),
    ("DELETE /api/v1/workspaces/{workspace}/content?path=notes", Editors),
    (r#"POST /api/v1/workspaces/{workspace}/folders {"path": "new"}"#, Editors),
    (r#"POST /api/v1/workspaces/{workspace}/move {"from": "notes", "to": "new"}"#, Editors),
    ("GET /api/v1/sessions?kind=all&archived=all", Anyone),
    ("GET /api/v1/sessions?project_id={project}", Viewers),
    ("POST /api/v1/sessions", Anyone),
    (r#"POST /api/v1/sessions {"project_id": "{project}"}"#, Editors),
    (r#"POST /api/v1/sessions/import?project_id={project} {"messages": []}"#, Editors),
    ("GET /api/v1/sessions/{session}", Viewers),
    ("PATCH /api/v1/sessions/{session}", Editors),
    ("DELETE /api/v1/sessions/{session}", Editors),
    ("PUT /api/v1/sessions/{session}/pin", Viewers),
    ("DELETE /api/v1/sessions/{session}/pin", Viewers),
    ("POST /api/v1/sessions/{session}/fork", Editors),
    ("GET /api/v1/sessions/{session}/messages", Viewers),
    (r#"POST /api/v1/sessions/{session}/messages {"text": "Text"}"#, Editors),
    ("GET /api/v1/sessions/{session}/messages/{message}/output", Viewers),
    ("POST /api/v1/sessions/{session}/attachments?name=a", Editors),
    ("GET /api/v1/sessions/{session}/attachments/{attachment}", Viewers),
    ("GET /api/v1/sessions/{session}/export", Viewers),
    ("GET /api/v1/sessions/{session}/runs", Viewers),
    ("GET /api/v1/search?q=secret", Anyone),
    ("GET /api/v1/search?q=secret&project_id={project}", Viewers),
    ("GET /api/v1/commands", Anyone),
    ("GET /api/v1/commands/suggestions?text=/workspace+&session_id={session}", Viewers),
    (r#"POST /api/v1/commands {"text": "/usage", "session_id": "{session}"}"#, Viewers),
    (r#"POST /api/v1/commands {"text": "/title New", "session_id": "{session}"}"#, Editors),
    (r#"POST /api/v1/commands {"text": "/clear", "session_id": "{session}"}"#, Editors),
    (r#"POST /api/v1/commands {"text": "/unknown", "session_id": "{session}"}"#, Editors),
    ("GET /api/v1/runs/{run}", Viewers),
    ("PATCH /api/v1/runs/{waiting_run}", Owners),
    ("POST /api/v1/runs/{run}/cancel", Editors),
    ("GET /api/v1/runs/{run}/events", Viewers),
    ("GET /api/v1/events?session_id={session}", Viewers),
    ("GET /v1/models", Anyone),
    (r#"POST /v1/chat/completions {"model": "stoa", "messages": [{"role": "user", "content": "Text"}]}"#, Anyone),
];

const SECRET: &str = "the owner's secret";

type Ids = Vec<(&'static str, String)>;

/// The route without its query, its body and the names of its parameters.
fn shape(route: &str) -> String {
    let parts = route.split('?').next().unwrap().split(" {").next().unwrap().split('/');
    parts.map(|part| if part.starts_with('{') { "{}" } else { part }).collect::<Vec<_>>().join("/")
}

/// The status, and the body unless it is a stream.
async fn call(client: &Client, route: &str, ids: &Ids) -> (u16, String) {
    let route = route.replace("{password}", &client.password);
    let route = ids.iter().fold(route, |route, (name, id)| route.replace(&format!("{{{name}}}"), id));
    let mut parts = route.splitn(3, ' ');
    let request = client.request(parts.next().unwrap().parse().unwrap(), parts.next().unwrap());
    let response = request.body(parts.next().unwrap_or_default().to_owned()).send().await.unwrap();
    let (status, kind) = (response.status().as_u16(), response.headers().get("content-type").cloned());
    let is_stream = kind.is_some_and(|kind| kind == "text/event-stream");
    (status, if is_stream { String::new() } else { response.text().await.unwrap() })
}

/// One of each thing that the owner can have, in a project or as their own.
async fn things(owner: &Client, project_id: Option<&str>, route: &str) -> Ids {
    let workspace =
        owner.post("/workspaces", json!({"name": SECRET, "project_id": project_id})).await.expect(201);
    let chat = Chat::with(owner, json!({"project_id": project_id, "workspace_id": workspace["id"]})).await;
    let run = chat.run(SECRET).await;
    chat.write("notes", SECRET).await;
    let mut ids = vec![
        ("session", chat.id.clone()),
        ("workspace", chat.workspace.clone()),
        ("run", field(&run, "id")),
        ("message", field(&chat.messages().await[0], "id")),
        ("attachment", field(&chat.attach("a", SECRET).await, "id")),
        ("key", field(&owner.post("/api-keys", json!({"name": SECRET})).await.expect(201), "id")),
    ];
    if route.contains("{waiting_run}") {
        chat.send(stoa_testkit::Script::new().hold_after(0)).await;
        ids.push(("waiting_run", chat.send(SECRET).await));
    }
    ids
}

#[test]
fn the_table_has_every_route_in_the_spec() {
    let spec: Value = stoa_api::spec();
    let (mut in_spec, mut open_in_spec) = (BTreeSet::new(), BTreeSet::new());
    for (path, methods) in spec["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let route = shape(&format!("{} {path}", method.to_uppercase()));
            open_in_spec.extend(operation.get("security").map(|_| route.clone()));
            in_spec.insert(route);
        }
    }
    let in_table = |wanted: fn(Rule) -> bool| -> BTreeSet<String> {
        ROUTES.iter().filter(|(_, rule)| wanted(*rule)).map(|(route, _)| shape(route)).collect()
    };

    assert_eq!(in_spec.symmetric_difference(&in_table(|_| true)).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(open_in_spec, in_table(|rule| rule == Open));
}

#[tokio::test]
async fn nobody_gets_through_a_route_that_is_not_theirs() {
    let stack = stack().start().await;
    let (admin, owner, stranger) =
        (stack.admin().await, stack.member("owner").await, stack.member("stranger").await);
    let (viewer, editor, other) =
        (stack.member("viewer").await, stack.member("editor").await, stack.member("other").await);
    let model = items(&admin, "/models").await.remove(0);
    let of_the_team = vec![
        ("user", other.id.clone()),
        ("model", field(&model, "id")),
        ("provider", field(&model, "provider_id")),
    ];
    // With keys, signing out is a route like any other.
    let outsiders =
        [admin.with_token(&admin.new_api_key().await), stranger.with_token(&stranger.new_api_key().await)];

    for &(route, rule) in ROUTES.iter().filter(|(_, rule)| *rule != Open) {
        // Each route has things of its own, since it may change or delete them.
        let shared = project(&owner, &[(&viewer, "viewer"), (&editor, "editor"), (&other, "viewer")]).await;
        let owned = [things(&owner, None, route).await, things(&owner, Some(&shared), route).await];
        let [private, in_project] =
            owned.clone().map(|ids| [ids, of_the_team.clone(), vec![("project", shared.clone())]].concat());
        let made_up: Ids =
            private.iter().map(|(name, _)| (*name, uuid::Uuid::now_v7().to_string())).collect();

        for signed_out in [stack.anonymous(), owner.with_token("a.b.c"), owner.with_token("stoa_0")] {
            assert_eq!(call(&signed_out, route, &private).await.0, 401, "{route}");
        }
        let (refused, allowed) = match rule {
            Open | Admins => {
                assert_eq!(call(&owner, route, &private).await.0, 403, "{route}");
                continue;
            }
            Anyone => {
                for outsider in &outsiders {
                    let (status, body) = call(outsider, route, &private).await;
                    assert!(
                        status < 300 && !body.contains(SECRET) && !body.contains(&shared),
                        "{route}: {body}"
                    );
                    assert_eq!(owned.iter().flatten().find(|(_, id)| body.contains(id)), None, "{route}");
                }
                continue;
            }
            Personal => (vec![], &owner),
            Viewers => (vec![], &viewer),
            Editors => (vec![&viewer], &editor),
            Owners => (vec![&viewer, &editor], &owner),
        };
        for (outsider, ids) in
            outsiders.iter().flat_map(|outsider| [(outsider, &private), (outsider, &in_project)])
        {
            let answer = call(outsider, route, ids).await;
            assert_eq!(answer.0, 404, "{route}");
            assert_eq!(answer, call(outsider, route, &made_up).await, "{route} tells what exists");
        }
        for member in refused {
            assert_eq!(call(member, route, &in_project).await.0, 403, "{route}");
        }
        // The same request works for the right person, so the refusals were about access.
        let (status, body) = call(allowed, route, &in_project).await;
        assert!(status < 300, "{route}: {body}");
    }
}

#[tokio::test]
async fn ones_own_session_is_no_way_to_others_things() {
    let stack = stack().start().await;
    let (owner, stranger) = (stack.member("owner").await, stack.member("stranger").await);
    let mut ids = vec![("session", Chat::of(&stranger).await.id), ("project", project(&owner, &[]).await)];
    ids.extend(things(&owner, None, "").await);

    for route in [
        "GET /api/v1/sessions/{session}/messages/{message}/output",
        "GET /api/v1/sessions/{session}/attachments/{attachment}",
        r#"POST /api/v1/sessions {"workspace_id": "{workspace}"}"#,
        r#"PATCH /api/v1/sessions/{session} {"workspace_id": "{workspace}"}"#,
        r#"PATCH /api/v1/sessions/{session} {"project_id": "{project}"}"#,
        r#"POST /api/v1/sessions/{session}/fork {"message_id": "{message}"}"#,
        r#"POST /api/v1/sessions/{session}/messages {"text": "Text", "attachment_ids": ["{attachment}"]}"#,
        r#"POST /api/v1/sessions/{session}/messages {"text": "Text", "replaces": "{message}"}"#,
    ] {
        assert_eq!(call(&stranger, route, &ids).await.0, 404, "{route}");
    }
}
