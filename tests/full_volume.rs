//! A volume that fills up: nothing stored is harmed, people are told why, and deleting a file mends it.

use serde_json::json;
use stoa_testkit::{Answer, Method, Stack, eventually, field};

use crate::support::*;

/// The first holds the stores, which have a disk of their own.
async fn stack_on_a_small_volume(reserve_mb: u32) -> (Stack, Stack) {
    let stores = stack().no_worker().no_model().start().await;
    let mut small = Stack::builder(in_tests("on-a-small-volume")).env("BINARY", STOA);
    for name in ["STOA_DATABASE_URL", "STOA_REDIS_URL", "STOA_SECRET_KEY"] {
        small = small.env(name, stores.setting(name));
    }
    (stores, small.env("STOA_DISK_RESERVE_MB", reserve_mb).start().await)
}

#[tokio::test]
#[ignore = "it needs user namespaces"]
async fn a_command_that_keeps_writing_is_killed_while_there_is_still_room() {
    let (_stores, stack) = stack_on_a_small_volume(25).await;
    let (ann, bob) = (Chat::of(&stack.member("ann").await).await, Chat::of(&stack.member("bob").await).await);

    let ending = ann.shell("head -c 30M /dev/zero > large; sleep 60").await;

    assert_has(&ending, "the disk was nearly full");
    assert_eq!(bob.shell("echo kept > notes; cat notes").await, "kept\n");
}

#[tokio::test]
#[ignore = "it needs user namespaces"]
async fn on_a_full_volume_writes_are_refused_whole_and_runs_go_on() {
    let (_stores, stack) = stack_on_a_small_volume(0).await;
    let (ann, bob) = (Chat::of(&stack.member("ann").await).await, Chat::of(&stack.member("bob").await).await);
    bob.write("notes", "Before\n").await;
    let upload = async |method, route: String| {
        Answer::of(bob.person.request(method, &format!("/api/v1{route}")).body("After\n")).await
    };

    assert_has(&ann.shell("cat /dev/zero > large").await, "No space left");
    // The run's end has given back the room of its own notes.
    let attach = || async {
        Some(upload(Method::POST, bob.path("/attachments?name=more")).await).filter(|it| it.status != 201)
    };

    eventually("the last of the room", attach).await.problem(507, "disk_full");
    upload(Method::PUT, format!("/workspaces/{}/content?path=notes", bob.workspace))
        .await
        .problem(507, "disk_full");
    assert_has(&bob.call("write_file", json!({"path": "notes", "content": "After\n"})).await, "disk is full");
    let patch = json!({"path": "notes", "old_string": "Before", "new_string": "After"});
    assert_has(&bob.call("patch", patch).await, "disk is full");
    assert_has(&bob.shell("seq 100000").await, "100000");
    assert_eq!(bob.shell("ls -A; cat notes").await, "notes\nBefore\n");
    let changes = bob.person.get(&bob.path("/changes")).await.expect(200);
    assert_has(&field(&changes, "untracked"), "disk is full");

    ann.shell("rm large").await;
    assert_eq!(bob.shell("echo After > notes; cat notes").await, "After\n");
    assert_eq!(bob.changed("").await, ["modified notes"]);
}
