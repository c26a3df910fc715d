//! Every route in the spec, against everyone who must not get through it.

mod routes;
mod things;

use std::collections::BTreeSet;

use serde_json::Value;
use stoa_testkit::{Client, field};

use self::routes::ROUTES;
use self::routes::Rule::{self, *};
use self::things::{Ids, SECRET, things};
use crate::support::*;

/// The route without its query, its body and the names of its parameters.
fn shape(route: &str) -> String {
    let parts = route.split('?').next().unwrap().split(" {").next().unwrap().split('/');
    parts.map(|part| if part.starts_with('{') { "{}" } else { part }).collect::<Vec<_>>().join("/")
}

/// The status, and the body unless it is a stream.
async fn call(client: &Client, route: &str, ids: &Ids) -> (u16, String) {
    let route = route.replace("{password}", &client.password).replace("{secret}", "TOKEN");
    let route = ids.iter().fold(route, |route, (name, id)| route.replace(&format!("{{{name}}}"), id));
    let mut parts = route.splitn(3, ' ');
    let request = client.request(parts.next().unwrap().parse().unwrap(), parts.next().unwrap());
    let response = request.body(parts.next().unwrap_or_default().to_owned()).send().await.unwrap();
    let (status, kind) = (response.status().as_u16(), response.headers().get("content-type").cloned());
    let is_stream = kind.is_some_and(|kind| kind == "text/event-stream");
    (status, if is_stream { String::new() } else { response.text().await.unwrap() })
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
        ("team", uuid::Uuid::nil().to_string()),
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
    let own = Chat::of(&stranger).await;
    let mut ids =
        vec![("session", own.id), ("own_workspace", own.workspace), ("project", project(&owner, &[]).await)];
    ids.extend(things(&owner, None, "/profiles {grant}").await);

    for route in [
        "GET /api/v1/sessions/{session}/messages/{message}/output",
        "GET /api/v1/sessions/{session}/attachments/{attachment}",
        r#"POST /api/v1/sessions {"workspace_id": "{workspace}"}"#,
        r#"PATCH /api/v1/sessions/{session} {"workspace_id": "{workspace}"}"#,
        r#"POST /api/v1/sessions {"profile_id": "{profile}"}"#,
        r#"PATCH /api/v1/sessions/{session} {"profile_id": "{profile}"}"#,
        r#"PATCH /api/v1/me/settings {"profile_id": "{profile}"}"#,
        r#"POST /api/v1/memories {"profile_id": "{profile}", "target": "user", "text": "Text"}"#,
        "DELETE /api/v1/workspaces/{own_workspace}/grants/{grant}",
        r#"PATCH /api/v1/sessions/{session} {"project_id": "{project}"}"#,
        r#"POST /api/v1/sessions/{session}/fork {"message_id": "{message}"}"#,
        r#"POST /api/v1/sessions/{session}/messages {"text": "Text", "attachment_ids": ["{attachment}"]}"#,
        r#"POST /api/v1/sessions/{session}/messages {"text": "Text", "replaces": "{message}"}"#,
    ] {
        assert_eq!(call(&stranger, route, &ids).await.0, 404, "{route}");
    }
}
