//! Server-sent events: each token once, on any API process, for as long as one may watch.

use std::collections::HashSet;

use serde_json::json;
use stoa_testkit::{Event, EventStream, Script, field, text_of, token_text};

use crate::support::*;

fn last_id(events: &[Event]) -> Option<&str> {
    events.iter().rev().find_map(|event| event.id.as_deref())
}

fn assert_ids_are_unique(events: &[Event]) {
    let ids: HashSet<_> = events.iter().map(|event| event.id.as_ref().unwrap()).collect();
    assert_eq!(ids.len(), events.len(), "{events:?}");
}

/// Reads on until the reply has this text.
async fn read_up_to(stream: &mut EventStream, text: &str) -> Vec<Event> {
    let mut events = Vec::new();
    while shown_text(&events) != text {
        events.push(stream.next().await.unwrap());
    }
    events
}

#[tokio::test]
async fn a_stream_that_moves_between_two_apis_has_each_token_once() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let apis = [chat.person.clone(), chat.person.via(&stack.api().await)];
    // The hold keeps the run live, however slowly the first events are read.
    let run = chat.send(terminal("echo hi").reasoning("Hm.").tokens(300).delay_ms(8).hold_after(150)).await;

    let (mut events, mut moves) = (Vec::new(), 0);
    while events.last().is_none_or(|event: &Event| event.name != "done") {
        let mut stream = apis[moves % 2].events(&format!("/runs/{run}/events"), last_id(&events)).await;
        moves += 1;
        for _ in 0..3 {
            events.extend(stream.next().await);
            if text_of(&events) == token_text(150) {
                stack.model.release();
            }
        }
    }

    assert_eq!(text_of(&events), token_text(300));
    assert!(moves > 3 && !names(&events).contains(&"snapshot"));
    assert!(events.iter().all(|event| event.data["run_id"] == run));
    assert_ids_are_unique(&events);
    assert_eq!(apis[1].run_events(&run).await.rest().await, events);
}

#[tokio::test]
async fn a_point_that_is_gone_gets_a_snapshot() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let run = chat.send(terminal("true").tokens(30).hold_after(10)).await;
    let path = format!("/runs/{run}/events");
    let mut events = read_up_to(&mut chat.person.run_events(&run).await, &token_text(10)).await;

    stack.wipe_redis().await;
    let mut resumed = chat.person.events(&path, last_id(&events)).await;
    let snapshot = resumed.next().await.unwrap();
    assert_eq!((snapshot.name.as_str(), field(&snapshot.data, "partial")), ("snapshot", token_text(10)));
    assert_eq!(snapshot.data["messages"], json!(chat.messages().await));
    stack.model.release();
    events.push(snapshot);
    events.extend(resumed.rest().await);
    assert_eq!(shown_text(&events), token_text(30));
    assert_ids_are_unique(&events);

    stack.wipe_redis().await;
    for point in [None, events[3].id.as_deref(), Some("not an id")] {
        let replay = chat.person.events(&path, point).await.rest().await;
        assert_eq!(names(&replay), ["snapshot", "done"]);
        assert_eq!(replay[0].data["messages"], json!(chat.messages().await));
        assert_eq!(names(&chat.person.events(&path, last_id(&replay)).await.rest().await), ["done"]);
    }
}

#[tokio::test]
async fn without_redis_log_or_worker_a_watcher_still_gets_what_is_stored() {
    let stack = stack().no_worker().env("STOA_LEASE_SECONDS", 600).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let worker = stack.worker().await;
    let run = chat.send(terminal("true").tokens(5).hold_after(1)).await;
    chat.person.run_events(&run).await.until("text_delta").await;
    worker.kill();
    stack.wipe_redis().await;

    let snapshot = chat.person.run_events(&run).await.next().await.unwrap();

    assert_eq!((snapshot.name.as_str(), &snapshot.data["status"]), ("snapshot", &json!("running")));
    assert_eq!(snapshot.data["messages"], json!(chat.messages().await));
}

#[tokio::test]
async fn the_heartbeat_supplies_a_done_that_redis_lost() {
    let stack = stack().env("STOA_LEASE_SECONDS", 3).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let run = chat.send(Script::new().tokens(20).hold_after(5)).await;
    let mut stream = chat.person.run_events(&run).await;
    let mut events = read_up_to(&mut stream, &token_text(5)).await;

    let mute = ["SETUSER", "default", "-publish", "-xadd"];
    redis::cmd("ACL").arg(&mute).exec_async(&mut stack.redis().await).await.unwrap();
    stack.model.release();
    events.extend(stream.rest().await);

    assert_eq!(names(&events), ["message", "text_delta", "snapshot", "done"]);
    assert_eq!(shown_text(&events), token_text(20));
}

#[tokio::test]
async fn a_tab_hears_of_what_its_person_can_see_and_follows_one_session() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let chat = Chat::of(&ann).await;
    let path = format!("/events?session_id={}", chat.id);
    let mut tab = ann.events(&path, None).await;
    assert_eq!(tab.next().await.unwrap().name, "resync");

    let private = Chat::of(&bob).await;
    private.ask("not for Ann").await;
    let shared = project(&bob, &[(&ann, "viewer")]).await;
    let mut events = tab.until("resync").await;
    let in_project = Chat::with(&bob, json!({"project_id": shared})).await;
    while events.last().unwrap().data["id"] != in_project.id {
        events.push(tab.next().await.unwrap());
    }
    let scope = json!({"kind": "project", "id": shared});
    assert_eq!(
        events.last().unwrap().data,
        json!({"type": "change", "kind": "session", "id": in_project.id, "scope": scope})
    );
    assert!(!format!("{events:?}").contains(&private.id));

    chat.send(Script::new().tokens(20).hold_after(5)).await;
    let second = chat.send(Script::new().say("next")).await;
    let mut events = read_up_to(&mut tab, &token_text(5)).await;
    let mut tab = ann.events(&path, last_id(&events)).await;
    stack.model.release();
    events.extend(tab.until("done").await);
    assert_eq!(text_of(&events), token_text(20));
    assert!(names(&events).contains(&"resync"));
    let events = tab.until("done").await;
    assert_eq!((text_of(&events).as_str(), &events.last().unwrap().data["run_id"]), ("next", &json!(second)));
}

#[tokio::test]
async fn streams_end_when_their_watcher_loses_access() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "viewer")]).await;
    let chat = Chat::with(&ann, json!({"project_id": shared})).await;
    let run = chat.send(Script::new().tokens(20).hold_after(5)).await;
    let elsewhere = bob.via(&stack.api().await);
    let key = ann.post("/api-keys", json!({"name": "script"})).await.expect(201);
    let second_login = ann.sign_in(&ann.email, &ann.password).await;
    let mut staying = ann.run_events(&run).await;
    let mut ending = [
        elsewhere.run_events(&run).await,
        elsewhere.events(&format!("/events?session_id={}", chat.id), None).await,
        ann.with_token(&field(&key, "key")).run_events(&run).await,
        second_login.events("/events", None).await,
    ];

    ann.delete(&format!("/projects/{shared}/members/{}", bob.id)).await.expect(204);
    ann.delete(&format!("/api-keys/{}", field(&key, "id"))).await.expect(204);
    second_login.post("/auth/logout", json!({})).await.expect(204);

    for stream in &mut ending {
        assert!(!names(&stream.rest().await).contains(&"done"));
    }
    stack.model.release();
    assert_eq!(text_of(&staying.rest().await), token_text(20));
}

#[tokio::test]
async fn watchers_cost_no_redis_connections_and_do_not_hold_up_a_stop() {
    let stack = stack().no_worker().env("STOA_SHUTDOWN_GRACE_SECONDS", 600).start().await;
    let api = stack.api().await;
    let chat = Chat::of(&stack.admin().await.via(&api)).await;
    let run = chat.send("waits for a worker").await;
    let mut redis = stack.redis().await;
    let mut connections = async || {
        redis::cmd("CLIENT").arg("LIST").query_async::<String>(&mut redis).await.unwrap().lines().count()
    };
    let mut streams = vec![chat.person.run_events(&run).await];
    let with_one = connections().await;

    for _ in 0..30 {
        streams.push(chat.person.run_events(&run).await);
    }

    assert_eq!(connections().await, with_one);
    assert!(api.terminate().await.success());
}
