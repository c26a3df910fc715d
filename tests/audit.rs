//! The audit, from the command line, the API and the agent. What it finds is tested in `crates/audit`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stoa_testkit::hermes::write_files;
use stoa_testkit::{Client, eventually, field, within};

use crate::support::*;

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/conflicting-demo");

/// Its exit status, and what it printed.
async fn stoa_audit(arguments: &[&str]) -> (Option<i32>, String) {
    let output =
        within("the audit", stoa_testkit::command(STOA).arg("audit").args(arguments).output()).await.unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn categories(report: &Value) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(each(report["findings"].as_array().unwrap(), "category")))
}

async fn audited(person: &Client, workspace: &str, new: Value) -> Value {
    let route = format!("/workspaces/{workspace}/audit");
    let route =
        format!("{route}?profile_id={}", field(&person.post(&route, new).await.expect(202), "profile_id"));
    let has_ended = |audit: &Value| audit["status"] == "succeeded";
    eventually("the audit", || async { Some(person.get(&route).await.expect(200)).filter(has_ended) }).await["report"].take()
}

#[tokio::test]
async fn the_command_needs_no_server_and_tells_ci_what_it_found() {
    let (status, json) = stoa_audit(&[DEMO, "--format", "json"]).await;
    assert_eq!(
        (status, categories(&json.parse().unwrap())),
        (Some(0), ["contradiction", "duplicate", "stale_reference"].map(String::from).into())
    );
    let (status, sarif) = stoa_audit(&[DEMO, "--format", "sarif", "--fail-on", "error"]).await;
    let first = sarif.parse::<Value>().unwrap()["runs"][0]["results"][0].take();
    assert_eq!(
        (status, &first["level"], &first["locations"][0]["physicalLocation"]["region"]["startLine"]),
        (Some(1), &json!("error"), &json!(3))
    );
    assert_eq!(stoa_audit(&[DEMO, "--scope", "skills", "--fail-on", "info"]).await.0, Some(0));
    assert_eq!(stoa_audit(&["/no/such/folder"]).await.0, Some(2));

    let manual = std::fs::read_to_string(in_tests("../docs/audit.md")).unwrap();
    assert_has(&manual, &stoa_audit(&[DEMO]).await.1);
}

#[tokio::test]
async fn links_archives_and_files_that_cannot_be_read_do_not_spoil_the_rest() {
    let (folder, rule) = (tempfile::tempdir().unwrap(), "Never squash commits on shared branches.\x1b[2J");
    let files = [
        ("CLAUDE.md", rule),
        ("deprecated/AGENTS.md", rule),
        ("GEMINI.md", &"long ".repeat(300_000)),
        (".cursor/rules/git.mdc", "---\nglobs: '*'\n---\nAlways squash commits on shared branches.\x1b[2J"),
    ];
    write_files(folder.path(), &files);
    for (link, target) in [("AGENTS.md", "CLAUDE.md"), ("HERMES.md", "gone.md")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }

    let (_, text) = stoa_audit(&[folder.path().to_str().unwrap()]).await;
    for part in [
        "  CLAUDE.md:1",
        "git.mdc:4",
        "Sources read: 2. Errors: 1. Warnings: 0. Notes: 0.",
        "Skipped GEMINI.md: It is larger",
        "Skipped HERMES.md",
    ] {
        assert_has(&text, part);
    }
    assert!(!text.contains('\x1b'));
}

#[tokio::test]
async fn a_worker_audits_a_workspace_and_a_dismissal_lasts_until_the_text_changes() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.member("ann").await).await;
    for name in ["AGENTS.md", "CLAUDE.md"] {
        chat.write(name, std::fs::read(format!("{DEMO}/{name}")).unwrap()).await;
    }
    let report = audited(&chat.person, &chat.workspace, json!({})).await;
    assert_eq!(
        categories(&report),
        ["contradiction", "duplicate", "missing_model", "missing_skill", "missing_tool", "stale_reference"]
    );

    let dismissal =
        format!("/workspaces/{}/audit/dismissals/{}", chat.workspace, field(&report["findings"][0], "id"));
    chat.person.put(&dismissal, json!({})).await.expect(204);
    for (rule, is_dismissed) in [
        ("Moved down.\n\nDelete files without asking.", true),
        ("Always delete files without asking.", false),
    ] {
        chat.write("CLAUDE.md", rule).await;
        assert_eq!(
            audited(&chat.person, &chat.workspace, json!({})).await["findings"][0]["dismissed"],
            is_dismissed
        );
    }
}

#[tokio::test]
async fn the_agent_audits_its_own_scope_and_later_chats_are_advised() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let advised = async |new: Value| {
        Chat::with(&ann, new).await.ask("Hello").await;
        last_prompt(&stack).contains("An audit of your instructions")
    };
    let in_project = json!({"project_id": project(&ann, &[]).await});
    created(&ann, "/memories", json!({"target": "user", "text": "Always reply in French."})).await;
    let chat = Chat::of(&ann).await;
    assert_has(&chat.call("northstar_status", json!({})).await, "has not been audited");
    assert_has(&chat.call("northstar_audit", json!({})).await, "Errors: 0");
    created(&ann, "/skills", json!({"content": skill("letters", "Write letters.", "Always respond in German. See templates/letter.md first.")})).await;
    assert!(!advised(json!({})).await);

    let report: Value = chat.call("northstar_audit", json!({"output_format": "json"})).await.parse().unwrap();
    assert_eq!(each(report["findings"][0]["locations"].as_array().unwrap(), "kind"), ["memory", "skill"]);
    assert_has(
        &chat.call("northstar_status", json!({"include_last_audit": true})).await,
        "templates/letter.md does not exist",
    );
    assert!(advised(json!({})).await && last_prompt(&stack).contains("skills/letters/SKILL.md:5"));

    let shared = Chat::with(&ann, in_project.clone()).await;
    assert_has(&shared.call("northstar_audit", json!({})).await, "Sources read: 0");
    assert!(!advised(in_project).await);
    let private = created(&ann, "/profiles", json!({"name": "mine"})).await;
    ann.post(&format!("/workspaces/{}/audit", shared.workspace), json!({"profile_id": private}))
        .await
        .expect(404);
}
