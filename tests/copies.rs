//! Tasks that work in their own copies.

use serde_json::json;
use stoa_testkit::{Client, field};

use crate::support::*;

const LINES: &str = "one\ntwo\nthree\nfour\nfive\n";

async fn in_a_copy(person: &Client, command: &str) -> Chat {
    Chat::of_task(person, json!({"text": terminal(command).echo_result().to_string(), "own_copy": true}))
        .await
}

#[tokio::test]
async fn copies_work_side_by_side_and_accepting_merges_each_back() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let original = Chat::of(&admin).await;
    original.write("text", LINES).await;
    original.shell("echo x > doomed; mkdir node_modules; echo needed > node_modules/a; ln -s text link; truncate -s 11M large").await;
    admin
        .put(&format!("/workspaces/{}/secrets/TOKEN", original.workspace), json!({"value": "a token"}))
        .await
        .expect(200);
    let meeting =
        |own: &str, other: &str| format!("touch ~/{own}; until [ -e ~/{other} ]; do sleep 0.05; done");

    let left = format!(
        "{}; sed -i s/one/ONE/ text; rm doomed; echo x >> large; cat node_modules/a; echo $TOKEN",
        meeting("a", "b")
    );
    let right = format!(
        "{}; sed -i s/five/FIVE/ text; install -D /dev/null bin/tool; touch node_modules/built",
        meeting("b", "a")
    );
    let (left, right) = (in_a_copy(&admin, &left).await, in_a_copy(&admin, &right).await);

    assert_eq!(left.once_it_is("in_review").await["result"], "needed\n[secret]\n");
    right.once_it_is("in_review").await;
    assert_eq!(original.read("text").await.unwrap(), LINES);
    assert_eq!(right.read("link").await.unwrap(), LINES.replace("five", "FIVE"));
    assert_eq!(items(&admin, "/workspaces").await.len(), 1);

    left.move_to("done").await.expect(200);
    assert!(left.edited_since().await.is_empty() && right.edited_since().await.is_empty());
    right.move_to("done").await.expect(200);
    assert_eq!(left.edited_since().await, ["text"]);

    assert_eq!(original.read("text").await.unwrap(), "ONE\ntwo\nthree\nfour\nFIVE\n");
    assert_eq!(
        original.shell("stat -c '%s %a' large bin/tool; ls -d do*").await.lines().take(2).collect::<Vec<_>>(),
        ["11534338 644", "0 755"]
    );
    assert_eq!(original.read("doomed").await, None);
    assert!(
        right.read("node_modules/built").await.is_some()
            && original.read("node_modules/built").await.is_none()
    );

    assert_eq!(left.shell("tail -1 text; echo six >> text").await, "FIVE\n");
    assert!(!original.read("text").await.unwrap().contains("six"));
}

#[tokio::test]
async fn conflicts_are_named_and_nothing_is_merged_until_they_are_settled() {
    let stack = stack().start().await;
    let original = Chat::of(&stack.admin().await).await;
    original.write("text", LINES).await;
    original.write("removed", LINES).await;
    let task = in_a_copy(&original.person, "sed -i s/two/mine/ text removed; echo x > harmless").await;
    task.once_it_is("in_review").await;
    original.shell("sed -i s/two/theirs/ text; rm removed; echo x > later").await;

    assert_eq!(task.move_to("done").await.problem(409, "conflicts")["paths"], json!(["removed", "text"]));
    assert_eq!((original.read("harmless").await, &task.task().await["status"]), (None, &json!("in_review")));
    let path = format!("/tasks/{}", task.id);
    task.person.patch(&path, json!({"own_copy": false})).await.problem(409, "has_copy");

    let updated = task.person.post(&format!("{path}/update-copy"), json!({})).await.expect(200);
    assert_eq!(updated["conflicts"], json!(["removed", "text"]));
    assert_has(&task.read("text").await.unwrap(), "<<<<<<< this task\nmine\n");
    assert!(task.read("later").await.is_some());
    assert_eq!(task.move_to("done").await.problem(409, "conflicts")["paths"], json!(["text"]));
    task.shell("sed -i '/^[<=>|]/d; /theirs/d' text").await;

    task.move_to("done").await.expect(200);
    assert_eq!(original.read("text").await.unwrap(), LINES.replace("two", "mine"));
    assert!(original.read("harmless").await.is_some() && original.read("removed").await.is_some());
    assert_eq!(task.person.patch(&path, json!({"own_copy": false})).await.expect(200)["own_copy"], false);
}

#[tokio::test]
async fn a_merge_waits_for_the_task_that_has_the_turn_and_a_deleted_task_takes_its_copy_along() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let task = in_a_copy(&admin, "touch new; pwd").await;
    let folder = field(&task.once_it_is("in_review").await, "result");
    let holder = Chat::of_task(&admin, json!({"text": "Holder", "status": "backlog"})).await;
    holder.keep_busy().await;

    assert_has(&field(&task.move_to("done").await.problem(409, "workspace_busy"), "detail"), "Holder");
    admin
        .patch(&format!("/workspaces/{}", task.workspace), json!({"is_default": true}))
        .await
        .problem(409, "is_copy");
    let fork = admin.post(&task.path("/fork"), json!({})).await.expect(201);
    assert_eq!(fork["workspace_id"], holder.workspace);

    admin.delete(&task.path("")).await.expect(204);
    assert!(!std::path::Path::new(folder.trim()).exists());
    admin.get(&format!("/workspaces/{}", task.workspace)).await.problem(404, "not_found");
}

#[tokio::test]
async fn neither_side_of_a_conflict_that_is_not_text_is_lost() {
    let stack = stack().start().await;
    let original = Chat::of(&stack.admin().await).await;
    let task = in_a_copy(&original.person, r"printf '\0task' > logo").await;
    task.once_it_is("in_review").await;
    original.write("logo", "\0person").await;

    task.person.post(&format!("/tasks/{}/update-copy", task.id), json!({})).await.expect(200);
    task.move_to("done").await.expect(200);

    assert_eq!(original.shell("cut -c2- logo logo.workspace").await, "task\nperson\n");
}
