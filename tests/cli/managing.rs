//! Tasks, schedules, sessions, memory and the lists.

use serde_json::json;
use stoa_testkit::field;

use super::*;

#[tokio::test]
async fn a_task_is_added_listed_shown_and_moved() {
    let stack = signed_in().await;
    let admin = stack.admin().await;
    project(&admin, &[]).await;
    let text = format!("Greet \x1b[2J\n{}", terminal("echo hello > greeting; exit 3").say("Greeted."));

    let added = stoa(&stack, &["task", "add", "--project", "shared", "--backlog", "--json", &text]).await;
    let id = field(&serde_json::from_str(&added.out).unwrap(), "id");
    assert_has(&stoa(&stack, &["task", "move", &id, "review"]).await.err, "Only a run that succeeds");
    assert_has(&stoa(&stack, &["task", "move", &id, "In progress"]).await.out, "in_progress");
    let chat = Chat { person: admin, id: id.clone(), workspace: String::new() };
    chat.once_it_is("in_review").await;

    let listed = stoa(&stack, &["task", "list", "--status", "in_review"]).await.out;
    assert!(
        listed.contains(&id)
            && listed.contains("unknown")
            && listed.contains("Greeted.")
            && !listed.contains('\x1b')
    );
    let shown = stoa(&stack, &["task", "show", &id, "--diff"]).await.out;
    for part in ["[exit 3]", "greeting  +1 -0", "\n+hello\n"] {
        assert_has(&shown, part);
    }
    stoa(&stack, &["task", "move", &id, "in_progress", "--note", "Louder."]).await;
    assert_eq!(chat.once_it_is("in_review").await["round"], 2);
    assert_eq!(stoa(&stack, &["task", "move", &id, "done"]).await.code, Some(0));
    assert_eq!(chat.task().await["status"], "done");
    assert_has(&stoa(&stack, &["task", "add", "--project", "nonesuch", "Text"]).await.err, "nonesuch");
}

#[tokio::test]
async fn a_schedule_is_managed_by_its_name() {
    let stack = signed_in().await;
    let schedule = async |arguments: &[&str]| stoa(&stack, &[&["schedule"], arguments].concat()).await;

    let added =
        schedule(&["add", "2099-01-01 9am", "Say", "hello", "--name", "Hi", "--timezone", "Asia/Tokyo"])
            .await;
    assert_has(&added.out, "Next: Thursday 1 January 2099 at 09:00");
    let refused = schedule(&["edit", "hi", "--when", "every day at 7"]).await;
    assert_eq!(refused.code, Some(1));
    assert_has(&refused.err, "morning or evening");
    let edited = schedule(&["edit", "hi", "--when", MUCH_LATER, "--keep-days", "0", "--json"]).await;
    let edited: Value = edited.out.parse().unwrap();
    assert_eq!((&edited["prompt"], &edited["keep_days"]), (&json!("Say hello"), &Value::Null));
    assert_has(&schedule(&["pause", "hi"]).await.out, "It is paused.");
    let fired: Value = schedule(&["run", "hi", "please", "--json"]).await.out.parse().unwrap();
    stack.admin().await.wait_for_run(&field(&fired, "run_id")).await;
    assert_has(&schedule(&["show", "hi"]).await.out, "Hello from the scripted model.");
    schedule(&["resume", &field(&edited, "id")]).await;
    assert_has(&schedule(&["list"]).await.out, "Asia/Tokyo  succeeded");
    assert_has(&schedule(&["preview", "weekdays", "at", "7:05"]).await.out, "Every weekday at 07:05 (UTC)");
    schedule(&["delete", "hi"]).await;
    assert_has(&schedule(&["list"]).await.err, "No schedules.");
}

#[tokio::test]
async fn a_session_is_found_renamed_forked_and_put_away() {
    let stack = signed_in().await;
    let say = async |line: &str| stoa(&stack, &Vec::from_iter(line.split(' '))).await;
    let id = field(&say("run --json Where are the quokkas").await.json(), "session_id");

    assert_has(&say("search quokkas").await.text(), &id);
    assert_eq!(
        say(&format!("session rename {id} Small animals --json")).await.json()["title"],
        "Small animals"
    );
    let fork = say(&format!("session fork {id}")).await.text();
    say(&format!("session pin {id}")).await.text();
    assert_eq!(stack.admin().await.get(&format!("/sessions/{id}")).await.expect(200)["pinned"], true);
    say(&format!("session archive {id}")).await.text();
    let listed = say("session list").await.text();
    assert!(listed.contains(fork.trim()) && !listed.contains(&id), "{listed}");
    assert_has(&say("session list --archived").await.text(), &id);
    assert_has(&say(&format!("session stop {id}")).await.text(), "Nothing was running.");
    say(&format!("session delete {id}")).await.text();
    assert_eq!(say(&format!("session show {id}")).await.code, Some(4));
}

#[tokio::test]
async fn memory_and_the_lists_have_their_commands() {
    let stack = signed_in().await;
    let say = async |line: &str| stoa(&stack, &Vec::from_iter(line.split(' '))).await;
    project(&stack.admin().await, &[]).await;

    let id = field(&say("memory add --about-me --json Likes tea").await.json(), "id");
    say(&format!("memory edit {id} Likes coffee")).await.text();
    assert_has(&say("memory list").await.text(), "Likes coffee");
    assert_has(&say("memory list --project shared").await.err, "nothing");
    say("run Hello").await.text();
    assert_has(&last_prompt(&stack), "Likes coffee");
    say(&format!("memory remove {id}")).await.text();
    assert_eq!(say("memory list --json").await.json()["items"], json!([]));

    for (command, part) in [
        ("whoami", ADMIN_EMAIL),
        ("models", "scripted (default)"),
        ("profiles", "(default)"),
        ("projects", "Shared"),
        ("workspaces", "(default)"),
        ("usage", "scripted"),
    ] {
        assert_has(&say(command).await.text(), part);
    }
    assert!(say("notifications --all --json").await.json()["items"].is_array());
}
