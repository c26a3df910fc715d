//! Profiles, and the prompt and tools that follow from them.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Method, Script, ScriptedModel, field};

use crate::support::*;

async fn new_model(admin: &Client, name: &str) -> String {
    let provider = items(admin, "/providers").await.remove(0);
    created(admin, "/models", json!({"provider_id": provider["id"], "name": name})).await
}

#[tokio::test]
async fn a_profile_sets_the_agent_and_a_change_holds_from_the_next_turn() {
    let stack = stack().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    for name in ["wanted", "unwanted"] {
        created(&ann, "/skills", json!({"content": skill(name, "A skill.", "Do it.")})).await;
    }
    let new = json!({
        "name": "Code Review", "persona": "Speak like a pirate.", "model_id": new_model(&admin, "large").await,
        "effort": "high", "toolsets": ["skills"], "skills": ["wanted"],
    });
    let profile = format!("/profiles/{}", created(&ann, "/profiles", new.clone()).await);
    ann.post("/profiles", new).await.problem(409, "name_taken");
    let chat = Chat::of(&ann).await;
    chat.ask("First.").await;

    chat.notice("/profile review").await;
    assert_eq!(chat.call("skills_list", json!({})).await, "wanted: A skill.");

    let request = bodies(&stack).pop().unwrap();
    assert_eq!((&request["model"], &request["reasoning_effort"]), (&json!("large"), &json!("high")));
    assert_eq!(offered(&request), ["skills_list", "skill_view", "skill_manage"]);
    assert!(last_prompt(&stack).contains("pirate") && !last_prompt(&stack).contains("unwanted"));

    ann.patch(&profile, json!({"persona": "Be brief.", "version": 1})).await.expect(200);
    ann.patch(&profile, json!({"persona": "Be stale.", "version": 1})).await.problem(409, "changed");
    chat.ask("Again.").await;
    assert!(last_prompt(&stack).contains("Be brief.") && !last_prompt(&stack).contains("pirate"));

    ann.delete(&profile).await.expect(204);
    chat.ask("Still there?").await;
    assert_eq!(bodies(&stack).pop().unwrap()["model"], ScriptedModel::NAME);
    assert_eq!(offered(&bodies(&stack).pop().unwrap()), offered(&request));
    assert!(!last_prompt(&stack).contains("Be brief."));
}

#[tokio::test]
async fn a_profile_is_a_default_for_new_chats_and_a_model_for_openai_clients() {
    let stack = stack().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    let teams = json!({"name": "helpdesk", "persona": "Help.", "scope_id": uuid::Uuid::nil()});
    created(&admin, "/profiles", teams).await;
    let own = created(&ann, "/profiles", json!({"name": "poet", "persona": "Rhyme."})).await;
    let shared = project(&ann, &[]).await;

    let built_in = ann.new_session().await["profile_id"].clone();
    ann.patch("/me/settings", json!({"profile_id": own})).await.expect(200);
    assert_eq!(ann.new_session().await["profile_id"], own);
    assert_eq!(Chat::with(&ann, json!({"project_id": shared})).await.session().await["profile_id"], built_in);

    let models = Answer::of(ann.request(Method::GET, "/v1/models")).await.expect(200);
    assert_eq!(each(models["data"].as_array().unwrap(), "id"), ["stoa", "helpdesk", "poet"]);
    let body = json!({"model": "poet", "messages": [{"role": "user", "content": "Hello"}]});
    let completion =
        |client: &Client| Answer::of(client.request(Method::POST, "/v1/chat/completions").json(&body));
    completion(&ann).await.expect(200);
    assert_has(&last_prompt(&stack), "Rhyme.");
    completion(&admin).await.expect(404);
}

#[tokio::test]
async fn fallback_models_take_over_in_order_for_that_run_alone() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let fallbacks = [new_model(&admin, "second").await, new_model(&admin, "third").await];
    let profile =
        created(&admin, "/profiles", json!({"name": "sturdy", "fallback_model_ids": fallbacks})).await;
    let chat = Chat::with(&admin, json!({"profile_id": profile})).await;
    for status in [503, 503, 401] {
        stack.model.enqueue_raw(status, &[("retry-after", "0")], "Not now.");
    }

    assert_eq!(chat.shell("echo through").await, "through\n");
    chat.ask("And now?").await;

    assert_eq!(
        each(&bodies(&stack), "model"),
        ["scripted", "scripted", "second", "third", "third", "scripted"]
    );
}

#[tokio::test]
async fn the_prompt_and_the_default_tools_stay_under_twelve_kilobytes() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    admin.put("/team/web-search", json!({"engine": "tavily", "key": "unused"})).await.expect(200);
    let chat = Chat::with(&admin, json!({"project_id": project(&admin, &[]).await})).await;

    chat.ask("Hello").await;

    let request = bodies(&stack).remove(0);
    assert_eq!(offered(&request), each(&items(&admin, &chat.path("/tools")).await, "name"));
    let bytes = request["messages"][0].to_string().len() + request["tools"].to_string().len();
    assert!(bytes < 12_000, "{bytes}");
}

#[tokio::test]
async fn what_the_agent_learns_in_a_chat_never_changes_what_was_sent_before() {
    let stack = stack().no_worker().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let first = stack.worker().await;
    let learning = Script::new()
        .call("memory", json!({"target": "user", "content": "Likes tea."}))
        .call(
            "skill_manage",
            json!({"action": "create", "name": "brew", "content": skill("brew", "Tea.", "Boil.")}),
        )
        .call("todo", json!({"todos": [{"content": "Brew"}]}))
        .call("clarify", json!({"question": "Milk?"}));
    let run = chat.send(learning).await;
    let question = chat.approval().await;
    first.terminate().await;
    stack.worker().await;
    chat.answer(&question, json!({"note": "No."})).await.expect(200);
    chat.reply(&run).await;
    chat.run_command("/brew a pot").await;

    let requests = bodies(&stack);
    let messages = |request: &Value| request["messages"].as_array().unwrap().clone();
    assert_eq!(requests.len(), 6);
    for pair in requests.windows(2) {
        assert!(messages(&pair[1]).starts_with(&messages(&pair[0])));
        assert_eq!(pair[0]["tools"].to_string(), pair[1]["tools"].to_string());
    }

    chat.run_command("/compact").await;
    chat.ask("Go on.").await;
    assert!(last_prompt(&stack).contains("Likes tea.") && last_prompt(&stack).contains("- brew: Tea."));
    assert_has(&field(&bodies(&stack).pop().unwrap()["messages"][1], "content"), "[pending] Brew");
}
