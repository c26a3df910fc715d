//! Skills.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Method, Script, field};

use crate::support::*;

async fn put_file(person: &Client, id: &str, path: &str, content: impl Into<Vec<u8>>) -> Answer {
    let request = person.request(Method::PUT, &format!("/api/v1/skills/{id}/content"));
    Answer::of(request.query(&[("path", path)]).body(content.into())).await
}

fn managing(action: &str, mut arguments: Value) -> Value {
    (arguments["action"], arguments["name"]) = (action.into(), "release".into());
    arguments
}

#[tokio::test]
async fn a_skill_loads_in_three_steps_and_its_scripts_run_in_the_sandbox() {
    let stack = stack().start().await;
    let (chat, other) =
        (Chat::of(&stack.member("ann").await).await, Chat::of(&stack.member("bob").await).await);
    let text = skill("release", "Cuts a release.", "Run ${HERMES_SKILL_DIR}/scripts/cut.sh first.");
    let id = created(&chat.person, "/skills", json!({"content": text})).await;
    put_file(&chat.person, &id, "references/policy.md", "Never on Fridays.").await.expect(200);
    put_file(&chat.person, &id, "scripts/cut.sh", "#!/bin/sh\necho one\n").await.expect(200);

    let second_step = chat.call("skill_view", json!({"name": "release"})).await;
    assert!(
        last_prompt(&stack).contains("- release: Cuts a release.") && !last_prompt(&stack).contains("cut.sh")
    );
    assert_has(&second_step, "Run $SKILLS/release/scripts/cut.sh first.");
    assert!(second_step.contains("references/policy.md") && !second_step.contains("Fridays"));
    let third_step = json!({"name": "release", "file_path": "references/policy.md"});
    assert_eq!(chat.call("skill_view", third_step).await, "Never on Fridays.");

    assert_eq!(chat.shell("$SKILLS/release/scripts/cut.sh").await, "one\n");
    put_file(&chat.person, &id, "scripts/cut.sh", "#!/bin/sh\r\necho two\r\n").await.expect(200);
    assert_eq!(chat.shell("$SKILLS/release/scripts/cut.sh").await, "two\n");
    let script = chat.shell("realpath $SKILLS/release/scripts/cut.sh").await;
    assert_has(&chat.shell(&format!("echo x >> {script}")).await, "Permission denied");
    assert_has(&other.shell(&format!("cat {script}")).await, "Permission denied");
}

#[tokio::test]
async fn the_agent_creates_mends_and_deletes_a_skill() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let script = Script::new()
        .call("skill_manage", managing("create", json!({"content": "---\nname: release\n---\nTag it."})))
        .expect("must have a description")
        .call("skill_manage", managing("create", json!({"content": skill("release", "Ships.", "Tag it.")})))
        .call("skill_manage", managing("create", json!({"content": skill("release", "Again.", "Other.")})))
        .call("skill_manage", managing("patch", json!({"old_string": "Tag it", "new_string": "Sign it"})))
        .call("skill_manage", managing("write_file", json!({"file_path": "../out", "file_content": ""})))
        .expect("inside the skill")
        .call(
            "skill_manage",
            managing("write_file", json!({"file_path": "scripts/a", "file_content": "echo a"})),
        )
        .call("terminal", json!({"command": "sh $SKILLS/release/scripts/a"}));

    assert_eq!(chat.ask(script.echo_result()).await, "a\n");

    let path = format!("/skills/{}", field(&items(&chat.person, "/skills").await[0], "id"));
    let saved = chat.person.get(&path).await.expect(200);
    assert_eq!(saved["content"], skill("release", "Ships.", "Sign it."));
    assert_eq!(each(saved["files"].as_array().unwrap(), "path"), ["scripts/a"]);
    chat.call(
        "skill_manage",
        managing("edit", json!({"file_path": "notes.md", "content": skill("a", "b", "c")})),
    )
    .await;
    assert_eq!(chat.person.get(&path).await.expect(200)["content"], saved["content"]);
    let run = chat.send(Script::new().call("skill_manage", managing("delete", json!({})))).await;
    chat.answer(&chat.approval().await, json!({"decision": "once"})).await.expect(200);
    chat.reply(&run).await;
    chat.person.get(&path).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_skill_runs_as_a_command_and_ones_own_hides_the_teams() {
    let stack = stack().start().await;
    let (admin, chat) = (stack.admin().await, Chat::of(&stack.member("ann").await).await);
    let teams =
        json!({"content": skill("release", "Ships.", "The team's way."), "scope_id": uuid::Uuid::nil()});
    created(&admin, "/skills", teams).await;
    let last_sent =
        || bodies(&stack).pop().unwrap()["messages"].as_array().unwrap().last().unwrap().to_string();

    let suggested =
        items(&chat.person, &format!("/commands/suggestions?text=/rel&session_id={}", chat.id)).await;
    assert_eq!(suggested[0]["text"], "/release ");
    chat.run_command("/Release version 2").await;
    assert!(last_sent().contains("The team's way.") && last_sent().contains("version 2"));
    assert_has(&chat.call("skill_manage", managing("edit", json!({}))).await, "only admins change");

    created(&chat.person, "/skills", json!({"content": skill("release", "Ships.", "My way.")})).await;
    chat.run_command("/release").await;
    assert!(last_sent().contains("My way.") && !last_sent().contains("team's"));
}

#[tokio::test]
async fn a_skill_file_is_read_as_people_save_it_and_an_edit_is_never_lost() {
    let stack = stack().no_worker().start().await;
    let ann = stack.member("ann").await;
    let clean = skill("café-menu", "Use when: the menu changes", "Cook.");
    let id = created(&ann, "/skills", json!({"content": clean})).await;
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));

    for saved in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let read = put_file(&ann, &id, "SKILL.md", saved).await.expect(200);
        assert_eq!([&read["name"], &read["description"]], ["cafe-menu", "Use when: the menu changes"]);
    }
    assert_has(&put_file(&ann, &id, "SKILL.md", b"caf\xe9".as_slice()).await.text(), "UTF-8");
    for path in ["../escape", "/etc/escape", "a/../../escape"] {
        put_file(&ann, &id, path, "").await.problem(422, "invalid_field");
    }
    let stale = json!({"version": 1, "content": skill("cafe-menu", "Stale.", "Stale.")});
    ann.patch(&format!("/skills/{id}"), stale).await.problem(409, "changed");
    ann.post("/skills", json!({"content": clean})).await.problem(409, "name_taken");
}

#[tokio::test]
async fn a_long_skill_is_read_whole_a_page_at_a_time() {
    let stack = stack().env("STOA_MODEL_CONTEXT_WINDOW", 8192).start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let body: String = (0..2_000).map(|number| format!("é{number} ")).collect();
    created(&chat.person, "/skills", json!({"content": skill("long", "Long.", &body)})).await;
    let (mut read, mut offset) = (String::new(), Some("0".to_owned()));

    while let Some(from) = offset.take() {
        chat.run_command(&format!("/skill_view {}", json!({"name": "long", "offset": from}))).await;
        let page = field(&chat.last_result().await, "text");
        let (text, next) = page.split_once("\n[There is more. Go on with offset ").unzip();
        read += text.unwrap_or(&page);
        offset = next.map(|next| next.trim_end_matches(".]").to_owned());
    }

    assert_eq!(read, format!("# Skill: long\n\n{}", body.trim()));
}
