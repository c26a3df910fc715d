//! Every route in the spec, against everyone who must not get through it.

mod routes;
mod things;

use std::collections::BTreeSet;

use futures::StreamExt;
use serde_json::{Value, json};
use stoa_testkit::{Client, field};

use self::routes::ROUTES;
use self::routes::Rule::{self, *};
use self::things::{Ids, SECRET, things};
use crate::installs::registry::stack_with_a_registry;
use crate::support::*;

/// The route without its query, its body and the names of its parameters.
fn shape(route: &str) -> String {
    let parts = route.split('?').next().unwrap().split(" {").next().unwrap().split('/');
    parts.map(|part| if part.starts_with('{') { "{}" } else { part }).collect::<Vec<_>>().join("/")
}

/// The status, and the body unless it is a stream.
async fn call(client: &Client, route: &str, ids: &Ids) -> (u16, String) {
    let mut route = route.replace("{password}", &client.password).replace("{secret}", "TOKEN");
    if route.contains("{device}") {
        // A code is approved by one person.
        let codes = client.post("/auth/device", json!({})).await.expect(200);
        route = route.replace("{device}", &field(&codes, "user_code"));
    }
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

/// One person in each role.
struct Cast {
    owner: Client,
    editor: Client,
    viewer: Client,
    /// Whom the routes about a person are aimed at.
    other: Client,
    /// Was an owner of each project.
    removed: Client,
    /// These two use keys, with which signing out is a route like any other.
    admin: Client,
    stranger: Client,
    signed_out: [Client; 4],
    of_the_team: Ids,
}

#[tokio::test]
async fn every_role_gets_through_the_routes_that_are_its_own_and_no_others() {
    let (stack, _registry) = stack_with_a_registry().await;
    let (admin, stranger, other) =
        (stack.admin().await, stack.member("stranger").await, stack.member("other").await);
    let (model, disabled) = (items(&admin, "/models").await.remove(0), stack.member("disabled").await);
    let cast = Cast {
        owner: stack.member("owner").await,
        editor: stack.member("editor").await,
        viewer: stack.member("viewer").await,
        removed: stack.member("removed").await,
        admin: admin.with_token(&admin.new_api_key().await),
        stranger: stranger.with_token(&stranger.new_api_key().await),
        signed_out: [
            stack.anonymous(),
            other.with_token("a.b.c"),
            other.with_token("stoa_0"),
            disabled.clone(),
        ],
        of_the_team: vec![
            ("team", uuid::Uuid::nil().to_string()),
            ("finding", "0123456789abcdef".into()),
            ("badge", "marathon_operator".into()),
            ("slug", "notes".into()),
            ("plugin", "northstar".into()),
            ("site", stack.url()),
            ("subscription", json!({"endpoint": stack.url(), "keys": push_keys()}).to_string()),
            ("user", other.id.clone()),
            ("model", field(&model, "id")),
            ("provider", field(&model, "provider_id")),
        ],
        other,
    };
    admin.patch(&format!("/users/{}", disabled.id), json!({"disabled": true})).await.expect(200);

    let guarded = futures::stream::iter(ROUTES.iter().filter(|(_, rule)| *rule != Open));
    guarded.for_each_concurrent(4, |(route, rule)| try_route(&cast, route, *rule)).await;
}

async fn try_route(cast: &Cast, route: &str, rule: Rule) {
    let Cast { owner, editor, viewer, other, removed, admin, stranger, .. } = cast;
    // Each route has things of its own, since it may change or delete them.
    let shared =
        project(owner, &[(viewer, "viewer"), (editor, "editor"), (other, "viewer"), (removed, "owner")])
            .await;
    owner.delete(&format!("/projects/{shared}/members/{}", removed.id)).await.expect(204);
    let owned = [things(owner, None, route).await, things(owner, Some(&shared), route).await];
    let [private, in_project] =
        owned.clone().map(|ids| [ids, cast.of_the_team.clone(), vec![("project", shared.clone())]].concat());
    let made_up: Ids = private.iter().map(|(name, _)| (*name, uuid::Uuid::now_v7().to_string())).collect();
    let is_let_in = |status: u16| ![401, 403].contains(&status) && status < 500;

    for signed_out in &cast.signed_out {
        assert_eq!(call(signed_out, route, &private).await.0, 401, "{route}");
    }
    let members = [viewer, editor, owner];
    let (refused, allowed) = match rule {
        Open | Admins => {
            for member in [viewer, editor, owner, stranger] {
                assert_eq!(call(member, route, &private).await.0, 403, "{route}");
            }
            return assert!(is_let_in(call(admin, route, &made_up).await.0), "{route}");
        }
        Anyone | Overview => {
            for (outsider, may_see_ids) in [(stranger, false), (admin, rule == Overview)] {
                let (status, body) = call(outsider, route, &private).await;
                assert!(status < 300 && !body.contains(SECRET), "{route}: {body}");
                let seen =
                    owned.iter().flatten().map(|(_, id)| id).chain([&shared]).find(|id| body.contains(*id));
                assert!(may_see_ids || seen.is_none(), "{route}: {body}");
            }
            return;
        }
        Personal => (&members[..0], &members[2..]),
        Viewers => members.split_at(0),
        Editors => members.split_at(1),
        Owners => members.split_at(2),
    };
    for (outsider, ids) in
        [admin, stranger, removed].into_iter().flat_map(|it| [(it, &private), (it, &in_project)])
    {
        let answer = call(outsider, route, ids).await;
        assert_eq!(answer.0, 404, "{route}");
        assert_eq!(answer, call(outsider, route, &made_up).await, "{route} tells what exists");
    }
    for member in refused {
        assert_eq!(call(member, route, &in_project).await.0, 403, "{route}");
    }
    // The same request works for the least role that may, so the refusals were about access. The others
    // may find that it has been done.
    let (status, body) = call(allowed[0], route, &in_project).await;
    assert!(status < 300, "{route}: {body}");
    for member in &allowed[1..] {
        assert!(is_let_in(call(member, route, &in_project).await.0), "{route}");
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
