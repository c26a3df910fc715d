//! The agent's tools, and the instructions that it is given.

use serde_json::json;
use stoa_testkit::{Script, Stack, field};

use crate::support::*;

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let utf16 =
        [0xff, 0xfe].into_iter().chain("one\r\ntwö\r\n".encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let saved: [Vec<u8>; 4] =
        ["one\ntwö\n".into(), "one\ntwö".into(), "\u{feff}one\r\ntwö\r\n".into(), utf16];

    for bytes in saved {
        chat.write("a.txt", bytes).await;
        assert_eq!(chat.call("read_file", json!({"path": "a.txt"})).await, "1|one\n2|twö\n");
        assert_eq!(chat.call("search_files", json!({"pattern": "^twö$"})).await, "a.txt:2:twö\n");
    }
    let page = chat.call("read_file", json!({"path": "a.txt", "limit": 1})).await;
    assert_eq!(page, "1|one\n[Lines 1 to 1 of 2. Read on with offset 2.]");
    chat.write("a.png", b"\x89PNG\0\0".as_slice()).await;
    assert!(chat.call("read_file", json!({"path": "a.png"})).await.contains("binary file"));
}

#[tokio::test]
async fn a_patch_changes_only_what_it_names() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("run.sh", "\u{feff}a\r\nb\r\na\r\n").await;
    chat.shell("chmod +x run.sh").await;
    let patch = |old: &str, all: bool| {
        chat.call(
            "patch",
            json!({"path": "run.sh", "old_string": old, "new_string": "x\ny", "replace_all": all}),
        )
    };

    assert!(patch("a", false).await.contains("occurs 2 times"));
    assert!(patch("c", false).await.contains("not in the file"));
    assert_eq!(patch("a\nb", false).await, "Patched run.sh: 1 replacement.");
    assert_eq!(patch("a", true).await, "Patched run.sh: 1 replacement.");

    assert_eq!(chat.read("run.sh").await.unwrap(), "\u{feff}x\r\ny\r\nx\r\ny\r\n");
    assert_eq!(chat.shell("test -x run.sh && echo executable").await, "executable\n");
}

#[tokio::test]
async fn a_search_sees_what_git_would() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write(".gitignore", "\u{feff}build/\r\n*.log\r\n").await;
    chat.write("src/.gitignore", "!keep.log\n").await;
    for path in ["build/out.py", "debug.log", ".git/config", "src/keep.log", "src/main.py"] {
        chat.write(path, "needle\nneedle\n").await;
    }
    let search = |arguments| chat.call("search_files", arguments);

    assert_eq!(
        search(json!({"pattern": "needle", "output_mode": "count"})).await,
        "src/keep.log:2\nsrc/main.py:2\n"
    );
    assert_eq!(search(json!({"pattern": "*.py", "target": "files"})).await, "src/main.py\n");
    let page = search(json!({"pattern": "needle", "file_glob": "*.py", "limit": 1})).await;
    assert_eq!(page, "src/main.py:1:needle\n[There are more. Go on with offset 1.]");
    assert!(search(json!({"pattern": "("})).await.contains("not a valid regular expression"));
}

#[tokio::test]
async fn a_wrong_call_is_explained_to_the_model_and_the_run_goes_on() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let script = Script::new()
        .call("no_such_tool", json!({}))
        .expect("read_file, write_file")
        .call("read_file", json!({"path": 7}))
        .expect("path")
        .call_raw("terminal", "{not json")
        .expect("Nothing was run")
        .call("terminal", json!({"command": "echo out; echo err >&2; exit 3"}))
        .expect("out\nerr\n[Exit code 3.]")
        .call("terminal", json!({"command": "cat; echo before; sleep 600", "timeout": 2}))
        .expect("timed out")
        .call("terminal", json!({"command": "true", "workdir": ".."}))
        .expect("outside the workspace");

    assert_eq!(chat.ask(script.say("learned")).await, "learned");
}

#[tokio::test]
async fn long_output_is_cut_for_the_model_and_kept_whole_for_people() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let whole: String = (1..=200_000).map(|n| format!("{n}\n")).collect();

    let seen = chat.shell("seq 200000").await;

    assert!(
        seen.len() < 60_000
            && seen.starts_with("1\n2\n")
            && seen.ends_with("200000\n")
            && seen.contains("left out")
    );
    let result = &chat.messages().await[2];
    assert_eq!(result["tool"]["output_bytes"], whole.len());
    let output =
        chat.person.get(&format!("/sessions/{}/messages/{}/output", chat.id, field(result, "id"))).await;
    let export = chat.person.get(&format!("/sessions/{}/export", chat.id)).await.expect(200);
    assert!(output.text() == whole && export["messages"][2]["text"] == whole);
    assert!(chat.shell("yes").await.ends_with("MiB of output.]"));
}

async fn prompt_of_a_new_chat(stack: &Stack, like: &Chat) -> String {
    Chat::of(&like.person).await.ask("hi").await;
    field(&stack.model.requests().last().unwrap().body["messages"][0], "content")
}

#[tokio::test]
async fn the_first_kind_of_instruction_file_goes_into_the_prompt() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let lowest_first = [".cursor/rules/style.mdc", "CLAUDE.md", "AGENTS.md", ".hermes.md"];

    for name in lowest_first {
        chat.write(name, format!("\u{feff}Rules of {name}.\r\nSecond line.")).await;
        let prompt = prompt_of_a_new_chat(&stack, &chat).await;
        assert!(prompt.contains(&format!("\nRules of {name}.\nSecond line.")), "{prompt}");
        assert_eq!(prompt.matches("Rules of").count(), 1);
    }

    chat.write(".hermes.md", format!("Start {} end.", "x".repeat(100_000))).await;
    let prompt = prompt_of_a_new_chat(&stack, &chat).await;
    assert!(prompt.len() < 25_000 && prompt.contains("Start x") && prompt.contains("x end."));
}

#[tokio::test]
async fn a_subfolders_instructions_come_once_with_the_first_call_that_goes_there() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("web/AGENTS.md", "Use tabs.").await;
    chat.write("web/src/app.ts", "let a;").await;

    assert!(chat.call("read_file", json!({"path": "web/src/app.ts"})).await.contains("Use tabs."));
    assert!(!chat.call("read_file", json!({"path": "web/src/app.ts"})).await.contains("Use tabs."));
}

#[tokio::test]
async fn chats_that_patch_one_file_at_once_lose_no_edit() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let mut chats = Vec::new();
    for _ in 0..8 {
        chats.push(Chat::of(&admin).await);
    }
    let lines = |state: &str| (0..8).map(|n| format!("{n} {state}\n")).collect::<String>();
    chats[0].write("shared", lines("0")).await;

    let edits = chats.iter().enumerate().map(|(n, chat)| {
        let patch = |step| json!({"path": "shared", "old_string": format!("{n} {step}"), "new_string": format!("{n} {}", step + 1)});
        chat.ask((0..5).fold(Script::new(), |script, step| script.call("patch", patch(step)).expect("Patched")))
    });
    futures::future::join_all(edits).await;

    assert_eq!(chats[0].read("shared").await.unwrap(), lines("5"));
}

#[tokio::test]
async fn awkward_files_and_arguments_give_the_model_a_way_forward() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("app.log", "ok\0\nERROR two\n").await;
    chat.write("min.js", format!("{}needle{}", "x".repeat(5000), "y".repeat(5000))).await;
    chat.write("old.txt", b"caf\xe9\n12\n".as_slice()).await;
    let script = terminal("chmod 444 old.txt")
        .call("search_files", json!({"pattern": "ERROR", "path": "app.log"}))
        .expect("app.log:2:ERROR two")
        .call("search_files", json!({"pattern": "needle"}))
        .expect("xneedley")
        .call("read_file", json!({"path": "old.txt", "limit": "1"}))
        .expect("not UTF-8")
        .expect("Lines 1 to 1")
        .call("patch", json!({"path": "old.txt", "old_string": "12", "new_string": "13"}))
        .expect("permissions forbid")
        .call("write_file", json!({"path": "~/.profile", "content": ""}))
        .expect("$HOME");

    assert_eq!(chat.ask(script.say("learned")).await, "learned");
}
