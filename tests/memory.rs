//! Memory, and searching earlier chats.

use serde_json::{Value, json};
use stoa_testkit::{Client, Script, Stack, field};

use crate::support::*;

async fn prompt_of_a_new_chat(stack: &Stack, person: &Client, new_session: Value) -> String {
    Chat::with(person, new_session).await.ask("Hello").await;
    last_prompt(stack)
}

#[tokio::test]
async fn what_the_agent_remembers_has_its_source_and_history_and_can_be_undone() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let chat = Chat::of(&ann).await;
    let script = Script::new()
        .call("memory", json!({"action": "add", "target": "user", "content": "Drinks tea."}))
        .call("memory", json!({"action": "add", "target": "user", "content": "Drinks tea. "}))
        .expect("already")
        .call(
            "memory",
            json!({"action": "replace", "target": "user", "old_text": "tea", "content": "Drinks coffee."}),
        )
        .call("memory", json!({"action": "remove", "target": "memory", "old_text": "coffee"}))
        .expect("0 entries have old_text");
    assert_eq!(chat.ask(script.say("Noted.")).await, "Noted.");

    let [memory] = &items(&ann, "/memories").await[..] else { panic!("expected one memory") };
    assert_eq!((&memory["by_agent"], &memory["session_id"]), (&json!(true), &json!(chat.id)));
    let path = format!("/memories/{}", field(memory, "id"));
    assert_has(&prompt_of_a_new_chat(&stack, &ann, json!({})).await, "- Drinks coffee.");

    ann.post(&format!("{path}/undo"), json!({"version": 2})).await.expect(200);
    ann.post(&format!("{path}/undo"), json!({"version": 2})).await.problem(409, "changed");
    let history = items(&ann, &format!("{path}/history")).await;
    assert_eq!(each(&history, "text"), ["Drinks tea.", "Drinks coffee.", "Drinks tea."]);
    assert_eq!(history[0]["by_agent"], false);

    ann.delete(&path).await.expect(204);
    assert!(!prompt_of_a_new_chat(&stack, &ann, json!({})).await.contains("Drinks"));
    assert_eq!(items(&ann, "/memories?removed=true").await.len(), 1);
    ann.post(&format!("{path}/undo"), json!({})).await.expect(200);
    assert_has(&prompt_of_a_new_chat(&stack, &ann, json!({})).await, "- Drinks tea.");

    let knowing = Chat::of(&ann).await;
    knowing.ask("Hello").await;
    ann.delete(&format!("{path}?forever=true")).await.expect(204);
    knowing.ask("Hello").await;
    assert!(!last_prompt(&stack).contains("Drinks"));
    ann.get(&format!("{path}/history")).await.problem(404, "not_found");
}

#[tokio::test]
async fn each_profile_has_its_own_memory_and_the_teams_is_read_but_not_written() {
    let stack = stack().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    let teams = json!({"target": "memory", "text": "Deploy on Tuesdays.", "scope_id": uuid::Uuid::nil()});
    created(&admin, "/memories", teams).await;
    let poet = created(&ann, "/profiles", json!({"name": "poet"})).await;
    created(&ann, "/memories", json!({"target": "memory", "text": "Prefers sonnets.", "profile_id": poet}))
        .await;

    let of_the_poet = prompt_of_a_new_chat(&stack, &ann, json!({"profile_id": poet})).await;
    assert!(of_the_poet.contains("sonnets") && !of_the_poet.contains("Tuesdays"));
    let by_default = prompt_of_a_new_chat(&stack, &ann, json!({})).await;
    assert!(by_default.contains("Tuesdays") && !by_default.contains("sonnets"));

    let removal = json!({"action": "remove", "target": "memory", "old_text": "Tuesdays"});
    assert_has(&Chat::of(&admin).await.call("memory", removal).await, "0 entries");
}

#[tokio::test]
async fn a_full_memory_refuses_more_and_loses_nothing() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let adding = |text: String| json!({"action": "add", "target": "user", "content": text});

    assert_has(&chat.call("memory", adding("茶".repeat(1_990))).await, "1990 of 2000");
    assert_has(&chat.call("memory", adding("One fact too many.".into())).await, "Not saved");
    let typed = json!({"target": "user", "text": "x".repeat(19_000)});
    assert_has(&chat.person.post("/memories", typed).await.text(), "18010 of this list's 20000");

    assert_eq!(items(&chat.person, "/memories").await.len(), 1);
}

#[tokio::test]
async fn the_agent_finds_and_reads_earlier_chats() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    let (earlier, chat) = (Chat::with(&ann, json!({"title": "Birds"})).await, Chat::of(&ann).await);
    earlier.ask("The heron nests by the weir.").await;

    let found = chat.call("session_search", json!({"query": "weir heron"})).await;

    assert_eq!(found.lines().count(), 1, "{found}");
    assert_has(&found, &format!("\"Birds\" session_id={}", earlier.id));
    assert_has(
        &chat.call("session_search", json!({"session_id": earlier.id})).await,
        "user: The heron nests",
    );
    assert_has(&chat.call("session_search", json!({"query": "stork OR heron", "limit": ""})).await, "nests");
    assert_has(&chat.call("session_search", json!({})).await, "Birds");
}
