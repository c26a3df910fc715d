//! What runs changed in a workspace, and undoing it.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Script, field};

use crate::support::*;

async fn undo(chat: &Chat, selection: Value) -> Answer {
    chat.person.post(&chat.path("/changes/undo"), selection).await
}

async fn turn(chat: &Chat, command: &str) -> String {
    field(&chat.run(terminal(command)).await, "id")
}

#[tokio::test]
async fn every_kind_of_change_is_found_and_undone_without_touching_git() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let (before, chat) = (Chat::asking(&admin, "never").await, Chat::with(&admin, json!({})).await);
    admin
        .patch(&chat.path(""), json!({"profile_id": before.session().await["profile_id"]}))
        .await
        .expect(200);
    let state = "find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -d '\\n' md5sum";
    let set_up = r"git init -q; printf 'one\ntwo\n' > edited; echo same > sneaky; touch -d 2020-01-01 sneaky; echo x > script
        mkdir -p gone/deep; echo x > gone/deep/file; ln -s /etc/passwd link; printf '\0\1' > binary; echo x > swapped";
    before.shell(set_up).await;
    let original = before.shell(state).await;

    let changing = r"sed -i s/two/2/ edited; echo SAME > sneaky; touch -d 2020-01-01 sneaky; chmod +x script; rm -r gone swapped
        ln -sfn edited link; printf '\0\2' > binary; mkdir swapped; echo x > swapped/inner; exit 4";
    let script = terminal(changing).call("write_file", json!({"path": "new/café file", "content": "text\n"}));
    let run = chat.run(script).await;

    let expected = [
        "modified binary", "modified edited", "deleted gone/deep/file", "modified link",
        "added new/café file", "modified script", "modified sneaky", "deleted swapped",
        "added swapped/inner",
    ];
    assert_eq!(chat.changed("").await, expected);
    let changes = admin.get(&chat.path("/changes")).await.expect(200);
    assert_eq!(changes["totals"], run["changes"]);
    assert!(chat.edited_since().await.is_empty());
    assert!(changes["items"][0]["diff"].is_null() && !changes.to_string().contains("root:"));
    assert_has(&field(&changes["items"][1], "diff"), " one\n-two\n+2\n");
    assert_eq!(
        (&changes["commands"][0]["command"], &changes["commands"][0]["exit_code"]),
        (&json!(changing), &json!(4))
    );

    undo(&chat, json!({"run_id": run["id"]})).await.expect(200);
    assert_eq!(before.shell(state).await, original);
    assert!(chat.changed("").await.is_empty());
    chat.ask("What now?").await;
    assert_has(&bodies(&stack).pop().unwrap().to_string(), "Undid the agent's changes to binary, edited");
}

#[tokio::test]
async fn files_that_are_no_longer_as_the_agent_left_them_are_marked() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("back", "1\n").await;
    turn(&chat, "rm back; echo 1 | tee gone rewritten same; seq 300000 | tee large > longer").await;
    assert!(chat.edited_since().await.is_empty());

    let editing = "touch back; rm gone; echo 2 > rewritten; echo 1 > same; echo 1 >> longer";
    Chat::of(&chat.person).await.shell(editing).await;

    assert_eq!(chat.edited_since().await, ["back", "gone", "longer", "rewritten"]);
}

#[tokio::test]
async fn an_undo_is_refused_whole_where_someone_has_edited_since() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("own", "0\n").await;
    let first = turn(&chat, "echo 1 >> own; echo 1 > shared; echo 1 > other").await;
    chat.write("shared", "a person's\n").await;

    assert_eq!(
        undo(&chat, json!({"run_id": first})).await.problem(409, "edited_since")["paths"],
        json!(["shared"])
    );
    assert_eq!(chat.read("own").await.unwrap(), "0\n1\n");

    let second = turn(&chat, "echo 2 >> own; echo 2 >> shared").await;
    assert_eq!(chat.changed("").await, ["added other", "modified own", "added shared", "modified shared"]);
    assert_eq!(items(&chat.person, &chat.path("/changes?path=own")).await[0]["added"], 2);
    undo(&chat, json!({"path": "shared"})).await.problem(409, "edited_since");
    undo(&chat, json!({"path": "own", "run_id": first})).await.problem(409, "edited_since");

    undo(&chat, json!({"run_id": second})).await.expect(200);
    undo(&chat, json!({"path": "own"})).await.expect(200);
    assert_eq!(
        [chat.read("own").await.unwrap(), chat.read("shared").await.unwrap()],
        ["0\n", "a person's\n"]
    );
    undo(&chat, json!({"path": "own"})).await.problem(404, "not_found");
    chat.keep_busy().await;
    undo(&chat, json!({"path": "other"})).await.problem(409, "busy");
}

#[tokio::test]
async fn ignored_files_are_no_changes_even_when_the_rules_change() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    for (path, text) in [
        (".gitignore", "\u{feff}*.log\r\nbuild/\r\n"),
        ("sub/.stoaignore", "data"),
        ("old.log", "x"),
        ("a.tmp", "x"),
    ] {
        chat.write(path, text).await;
    }

    let noise = "mkdir build node_modules env; touch new.log build/a node_modules/a env/pyvenv.cfg sub/data; mkfifo pipe";
    turn(&chat, &format!("{noise}; touch data; truncate -s 11M large")).await;
    assert_eq!(chat.changed("").await, ["added data", "added large"]);

    let run = turn(&chat, "echo '*.tmp' > .gitignore; truncate -s 12M large").await;
    assert_eq!(chat.changed(&format!("run_id={run}")).await, ["modified .gitignore", "modified large"]);
    assert_eq!(undo(&chat, json!({"run_id": run})).await.problem(409, "not_kept")["paths"], json!(["large"]));
}

#[tokio::test]
async fn changes_outlast_a_dead_worker_and_include_subagents_and_stopped_runs() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let doomed = stack.worker().await;
    let helping = json!({"goal": terminal("echo x > by-subagent; sleep 600").to_string()});
    let run = chat
        .send(
            Script::new()
                .call("delegate_task", helping)
                .call("terminal", json!({"command": "echo x > last; sleep 600"})),
        )
        .await;

    chat.wait_for_file("by-subagent").await;
    doomed.kill();
    stack.worker().await;
    chat.wait_for_file("last").await;
    chat.person.post(&format!("/runs/{run}/cancel"), json!({})).await.expect(200);
    chat.person.wait_for_run(&run).await;

    assert_eq!(chat.changed("").await, ["added by-subagent", "added last"]);
    let changes = chat.person.get(&chat.path(&format!("/changes?run_id={run}"))).await.expect(200);
    assert_eq!(each(changes["commands"].as_array().unwrap(), "outcome"), ["unknown", "cancelled"]);
}

#[tokio::test]
async fn a_workspace_that_is_too_large_is_worked_in_and_says_that_it_was_not_recorded() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    turn(&chat, "mkdir data; for n in $(seq 210); do truncate -s 10000000 data/$n; done").await;

    assert_eq!(chat.shell("echo works").await, "works\n");
    assert_has(
        &field(&chat.person.get(&chat.path("/changes")).await.expect(200), "untracked"),
        ".stoaignore",
    );

    chat.write(".stoaignore", "data/").await;
    let run = turn(&chat, "touch new").await;
    assert_eq!(chat.changed(&format!("run_id={run}")).await, ["added new"]);
}

#[tokio::test]
async fn cleaning_removes_old_versions_that_nothing_names_and_no_other() {
    let stack = stack().no_worker().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let worker = stack.worker().await;
    chat.write("draft", "first draft").await;
    chat.write("kept", "original").await;
    turn(&chat, "echo changed > kept").await;
    chat.write("draft", "second draft").await;
    turn(&chat, "true").await;
    let find = |action: &str| {
        let script = format!(
            "find {}/workspaces/*/snapshots/objects -type f -exec {action} {{}} +",
            stack.data_dir().display()
        );
        String::from_utf8(std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout)
            .unwrap()
    };
    assert_has(&find("cat"), "first draft");
    find("touch -d '2 days ago'");

    worker.terminate().await;
    stack.worker().await;

    stoa_testkit::eventually("the cleaning", || async {
        (!find("cat").contains("first draft")).then_some(())
    })
    .await;
    assert_has(&find("cat"), "second draft");
    undo(&chat, json!({})).await.expect(200);
    assert_eq!(chat.read("kept").await.unwrap(), "original");
}

#[tokio::test]
async fn what_a_person_does_during_a_run_is_neither_shown_nor_undone() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let script = terminal(
        "echo 1 > both; echo $$ > started; until [ -e go ]; do sleep 0.05; done; echo agent >> uploaded",
    )
    .call("clarify", json!({"question": "Go on?"}))
    .call("terminal", json!({"command": "echo 2 >> both"}));
    let run = chat.send(script).await;
    chat.wait_for_file("started").await;
    chat.write("uploaded", "mine\n").await;
    chat.write("go", "").await;
    let question = chat.approval().await;
    Chat::of(&chat.person).await.shell("echo x > meanwhile").await;
    chat.answer(&question, json!({"note": "Yes."})).await.expect(200);
    chat.reply(&run).await;

    assert_eq!(chat.changed("").await, ["added both", "added started", "modified uploaded"]);
    undo(&chat, json!({"run_id": run})).await.expect(200);
    assert_eq!(chat.shell("ls; cat uploaded").await, "go\nmeanwhile\nuploaded\nmine\n");
}

#[tokio::test]
async fn links_folders_and_new_ignore_rules_neither_hide_a_change_nor_lose_a_file() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    for path in ["d/f", "src/a", "x"] {
        chat.write(path, "kept").await;
    }

    turn(
        &chat,
        "mv d e; ln -s e d; echo '*' > src/.gitignore; echo hidden > src/a; rm x; mkdir x; touch x/inner",
    )
    .await;

    assert!(chat.changed("").await.contains(&"modified src/a".to_owned()));
    chat.write("x/mine", "").await;
    assert_eq!(undo(&chat, json!({})).await.problem(409, "edited_since")["paths"], json!(["x"]));
    chat.person.delete(&format!("/workspaces/{}/content?path=x/mine", chat.workspace)).await.expect(204);
    undo(&chat, json!({})).await.expect(200);
    assert_eq!(chat.shell("ls -A . src; cat d/f src/a x").await, ".:\nd\nsrc\nx\n\nsrc:\na\nkeptkeptkept");
}
