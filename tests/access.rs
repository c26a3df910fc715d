//! Every route in the spec, against everyone who must not get through it.

use std::collections::BTreeSet;

use base64::Engine;
use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Method, field};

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

/// A method and a path, with the query that makes the request a sound one.
const ROUTES: &[(&str, Rule)] = &[
    ("GET /healthz", Open),
    ("GET /readyz", Open),
    ("POST /api/v1/setup", Open),
    ("POST /api/v1/auth/login", Open),
    ("POST /api/v1/auth/refresh", Open),
    ("POST /api/v1/auth/logout", Anyone),
    ("GET /api/v1/me", Anyone),
    ("GET /api/v1/users", Anyone),
    ("POST /api/v1/users", Admins),
    ("GET /api/v1/api-keys", Anyone),
    ("POST /api/v1/api-keys", Anyone),
    ("DELETE /api/v1/api-keys/{key}", Personal),
    ("GET /api/v1/projects", Anyone),
    ("POST /api/v1/projects", Anyone),
    ("GET /api/v1/projects/{project}", Viewers),
    ("GET /api/v1/projects/{project}/members", Viewers),
    ("PUT /api/v1/projects/{project}/members/{user}", Owners),
    ("DELETE /api/v1/projects/{project}/members/{user}", Owners),
    ("GET /api/v1/providers", Admins),
    ("POST /api/v1/providers", Admins),
    ("PATCH /api/v1/providers/{provider}", Admins),
    ("DELETE /api/v1/providers/{provider}", Admins),
    ("GET /api/v1/models", Anyone),
    ("POST /api/v1/models", Admins),
    ("PATCH /api/v1/models/{model}", Admins),
    ("DELETE /api/v1/models/{model}", Admins),
    ("GET /api/v1/workspaces", Anyone),
    ("GET /api/v1/workspaces/{workspace}/content?path=notes", Viewers),
    ("PUT /api/v1/workspaces/{workspace}/content?path=notes", Editors),
    ("GET /api/v1/sessions?kind=all&archived=all", Anyone),
    ("GET /api/v1/sessions?project_id={project}", Viewers),
    ("POST /api/v1/sessions", Anyone),
    ("GET /api/v1/sessions/{session}", Viewers),
    ("PATCH /api/v1/sessions/{session}", Editors),
    ("GET /api/v1/sessions/{session}/messages", Viewers),
    ("POST /api/v1/sessions/{session}/messages", Editors),
    ("GET /api/v1/sessions/{session}/messages/{message}/output", Viewers),
    ("GET /api/v1/sessions/{api_session}/messages/{api_message}/attachments/{attachment}", Personal),
    ("GET /api/v1/sessions/{session}/export", Viewers),
    ("GET /api/v1/sessions/{session}/runs", Viewers),
    ("GET /api/v1/runs/{run}", Viewers),
    ("POST /api/v1/runs/{run}/cancel", Editors),
    ("GET /api/v1/runs/{run}/events", Viewers),
    ("GET /api/v1/events?session_id={session}", Viewers),
    ("GET /v1/models", Anyone),
    ("POST /v1/chat/completions", Anyone),
];

const SECRET: &str = "the owner's secret";

type Ids = Vec<(&'static str, String)>;

/// The route without its query and the names of its parameters.
fn shape(route: &str) -> String {
    let parts = route.split('?').next().unwrap().split('/');
    parts.map(|part| if part.starts_with('{') { "{}" } else { part }).collect::<Vec<_>>().join("/")
}

/// The status, and the body unless it is a stream.
async fn call(client: &Client, route: &str, ids: &Ids) -> (u16, String) {
    let route =
        ids.iter().fold(route.to_owned(), |route, (name, id)| route.replace(&format!("{{{name}}}"), id));
    let (method, path) = route.split_once(' ').unwrap();
    let body = json!({
        "name": "Name", "text": "Text", "role": "viewer", "model": "stoa",
        "messages": [{"role": "user", "content": "Text"}],
    });
    let request = client.request(method.parse().unwrap(), path);
    let response = if method == "GET" { request } else { request.json(&body) }.send().await.unwrap();
    let (status, kind) = (response.status().as_u16(), response.headers().get("content-type").cloned());
    let is_stream = kind.is_some_and(|kind| kind == "text/event-stream");
    (status, if is_stream { String::new() } else { response.text().await.unwrap() })
}

async fn things_in(chat: &Chat) -> Ids {
    let run = chat.run(SECRET).await;
    chat.write("notes", SECRET).await;
    vec![
        ("session", chat.id.clone()),
        ("workspace", chat.workspace.clone()),
        ("run", field(&run, "id")),
        ("message", field(&chat.messages().await[0], "id")),
    ]
}

async fn personal_things(owner: &Client) -> Ids {
    let url = format!("data:image/gif;base64,{}", base64::engine::general_purpose::STANDARD.encode("GIF89a"));
    let content = json!([{"type": "image_url", "image_url": {"url": url}}]);
    let body = json!({"model": "stoa", "messages": [{"role": "user", "content": content}]});
    let answer = Answer::of(owner.request(Method::POST, "/v1/chat/completions").json(&body)).await;
    let session = answer.header("x-stoa-session-id").to_owned();
    let message = owner.messages(&session).await.remove(0);
    vec![
        ("key", field(&owner.post("/api-keys", json!({"name": SECRET})).await.expect(201), "id")),
        ("api_session", session),
        ("api_message", field(&message, "id")),
        ("attachment", field(&message["attachments"][0], "id")),
    ]
}

#[tokio::test]
async fn the_table_has_every_route_in_the_spec() {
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
    let shared = project(&owner, &[(&viewer, "viewer"), (&editor, "editor"), (&other, "viewer")]).await;
    let model = items(&admin, "/models").await.remove(0);
    let mut common = personal_things(&owner).await;
    common.extend([("project", shared.clone()), ("user", other.id.clone())]);
    common.extend([("model", field(&model, "id")), ("provider", field(&model, "provider_id"))]);
    let private = [things_in(&Chat::of(&owner).await).await, common.clone()].concat();
    let in_project =
        [things_in(&Chat::with(&owner, json!({"project_id": shared})).await).await, common].concat();
    let made_up: Ids = private.iter().map(|(name, _)| (*name, uuid::Uuid::now_v7().to_string())).collect();
    // With keys, signing out is a route like any other.
    let (admin, stranger) =
        (admin.with_token(&admin.new_api_key().await), stranger.with_token(&stranger.new_api_key().await));

    for &(route, rule) in ROUTES.iter().filter(|(_, rule)| *rule != Open) {
        for signed_out in [stack.anonymous(), owner.with_token("a.b.c"), owner.with_token("stoa_0")] {
            assert_eq!(call(&signed_out, route, &private).await.0, 401, "{route}");
        }
        match rule {
            Open => {}
            Admins => assert_eq!(call(&owner, route, &private).await.0, 403, "{route}"),
            Anyone => {
                for outsider in [&stranger, &admin] {
                    let (status, body) = call(outsider, route, &private).await;
                    let mut owners = private
                        .iter()
                        .chain(&in_project)
                        .filter(|(name, _)| !["user", "model", "provider"].contains(name));
                    assert!(status < 300 && !body.contains(SECRET), "{route}: {body}");
                    assert_eq!(owners.find(|(_, id)| body.contains(id)), None, "{route}");
                }
            }
            Personal | Viewers | Editors | Owners => {
                for (outsider, ids) in [
                    (&stranger, &private),
                    (&stranger, &in_project),
                    (&admin, &private),
                    (&admin, &in_project),
                ] {
                    let answer = call(outsider, route, ids).await;
                    assert_eq!(answer.0, 404, "{route}");
                    assert_eq!(answer, call(outsider, route, &made_up).await, "{route} tells what exists");
                }
                let (refused, allowed) = match rule {
                    Viewers => (vec![], &viewer),
                    Editors => (vec![&viewer], &editor),
                    Owners => (vec![&viewer, &editor], &owner),
                    _ => (vec![], &owner),
                };
                for member in refused {
                    assert_eq!(call(member, route, &in_project).await.0, 403, "{route}");
                }
                // The same request works for the right person, so the refusals were about access.
                let (status, body) = call(allowed, route, &in_project).await;
                assert!(status < 300, "{route}: {body}");
            }
        }
    }

    stranger.post("/sessions", json!({"project_id": shared})).await.problem(404, "not_found");
    viewer.post("/sessions", json!({"project_id": shared})).await.problem(403, "forbidden");
    let own = Chat::of(&stranger).await;
    let through_own_session = [vec![("session", own.id.clone()), ("api_session", own.id)], private].concat();
    for (route, _) in ROUTES.iter().filter(|(route, _)| route.contains("message}")) {
        assert_eq!(call(&stranger, route, &through_own_session).await.0, 404, "{route}");
    }
}

#[tokio::test]
async fn a_project_always_has_an_owner_and_anyone_may_leave() {
    let stack = stack().no_worker().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "viewer")]).await;
    let member = |person: &Client| format!("/projects/{shared}/members/{}", person.id);

    ann.put(&member(&ann), json!({"role": "editor"})).await.problem(409, "last_owner");
    ann.delete(&member(&ann)).await.problem(409, "last_owner");
    bob.delete(&member(&bob)).await.expect(204);

    assert!(items(&bob, "/projects").await.is_empty());
    assert_eq!(each(&items(&ann, &format!("/projects/{shared}/members")).await, "role"), ["owner"]);
}
