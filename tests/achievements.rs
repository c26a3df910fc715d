//! Badges, from runs and from imports. What is counted is tested in `crates/achievements`.

use serde_json::{Value, json};
use stoa_testkit::hermes::write_files;
use stoa_testkit::{Client, Hermes, eventually, field};

use crate::support::moving::*;
use crate::support::*;

/// A badge, once all has been counted.
async fn badge(person: &Client, id: &str) -> Value {
    let is_current = |status: &Value| status["is_stale"] == false && status["state"] == "idle";
    eventually("the counting", || async {
        Some(person.get("/achievements/scan-status").await.expect(200)).filter(is_current)
    })
    .await;
    person.get(&format!("/achievements/{id}")).await.expect(200)
}

/// Terminal calls, and chats.
async fn counted(person: &Client) -> [u64; 2] {
    [badge(person, "terminal_goblin").await, badge(person, "marathon_operator").await]
        .map(|it| it["progress"].as_u64().unwrap())
}

fn add_calls(hermes: &mut Hermes, session_id: &str, tool: &str, count: usize) {
    for _ in 0..count {
        let id = hermes.clock.to_string();
        hermes.call(session_id, &id, tool, json!({})).result(session_id, &id, "fine");
    }
}

#[tokio::test]
async fn each_persons_own_runs_count_once_and_a_chat_out_of_reach_is_not_named() {
    let stack = stack().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);
    let shared = project(&bob, &[(&ann, "editor")]).await;
    let chat = Chat::with(&ann, json!({"project_id": shared, "title": "Plans"})).await;
    for person in [&ann, &bob, &ann] {
        person.ask(&chat.id, terminal("true")).await;
    }
    assert_eq!((counted(&ann).await, counted(&bob).await), ([2, 1], [1, 1]));
    assert_eq!(
        badge(&ann, "terminal_goblin").await["evidence"],
        json!({"session_id": chat.id, "title": "Plans", "value": 2})
    );
    assert_eq!(badge(&ann, "five_model_flight").await["progress"], 1);

    let fork = created(&ann, &chat.path("/fork"), json!({})).await;
    ann.ask(&fork, terminal("true")).await;
    chat.run_command("/compact").await;
    ann.post("/achievements/rescan", json!({})).await.expect(202);
    assert_eq!(counted(&ann).await, [3, 2]);
    bob.delete(&format!("/projects/{shared}/members/{}", ann.id)).await.expect(204);
    let all = ann.get("/achievements").await.expect(200).to_string();
    assert!(!all.contains("Plans") && !all.contains(&chat.id) && counted(&ann).await == [3, 2]);
}

#[tokio::test]
async fn an_imported_history_counts_once_is_dated_and_outlasts_its_chats() {
    let (stack, (mut hermes, folder)) = (stack().start().await, hermes());
    let ann = stack.member("ann").await;
    hermes
        .session("s", json!({"title": "Old"}))
        .session("helper", json!({"source": "subagent"}))
        .talk("helper", &["a"]);
    add_calls(&mut hermes, "s", "delegate_task", 5);
    add_calls(&mut hermes, "s", "terminal", 2);
    let unlocks = json!({"unlocks": {"port_3000_taken": {"unlocked_at": 1_700_000_000, "first_tier": "Silver"}, "retired": {"unlocked_at": 1}}});
    write_files(folder.path(), &[("plugins/hermes-achievements/state.json", &unlocks.to_string())]);
    import(&stack, &ann, folder.path(), &[]).await;

    let (earned, kept) = (badge(&ann, "subagent_commander").await, badge(&ann, "port_3000_taken").await);
    assert_eq!(
        json!([earned["tier"], earned["tiers"][0]["reached_at"]]),
        json!(["Copper", "2026-03-02T12:00:15Z"])
    );
    assert_eq!(json!([kept["tier"], kept["unlocked_at"]]), json!(["Silver", 1_700_000_000]));
    assert_eq!(
        each(&items(&ann, "/achievements/recent-unlocks").await, "id"),
        ["subagent_commander", "port_3000_taken"]
    );
    let chat = imported_chat(&ann, "s").await;
    assert_eq!(ann.get(&chat.path("/badges")).await.expect(200)["badges"][0]["id"], "subagent_commander");
    assert_eq!(badge(&ann, "night_shift_operator").await["progress"], 0);
    ann.patch("/me/settings", json!({"timezone": "Pacific/Auckland"})).await.expect(200);
    assert_eq!(badge(&ann, "night_shift_operator").await["progress"], 1);

    ann.delete(&chat.path("")).await.expect(204);
    import(&stack, &ann, &hermes.path, &[]).await;
    project(&ann, &[]).await;
    assert_eq!(counted(&ann).await, [2, 1]);
    import(&stack, &ann, &hermes.path, &["--project", "Shared", "--kind", "chat"]).await;
    assert_eq!(counted(&ann).await, [2, 1]);
    let own = all_sessions(&ann)
        .await
        .into_iter()
        .find(|it| it["title"] == "Old" && it["project_id"].is_null())
        .unwrap();
    ann.ask(&field(&own, "id"), terminal("true")).await;
    add_calls(&mut hermes, "s", "terminal", 1);
    import(&stack, &ann, &hermes.path, &[]).await;
    assert_eq!(counted(&ann).await, [4, 1]);

    for (session, change) in all_sessions(&ann).await.iter().zip([true, false].iter().cycle()) {
        let route = format!("/sessions/{}", field(session, "id"));
        if *change {
            ann.delete(&route).await.expect(204)
        } else {
            ann.patch(&route, json!({"archived": true})).await.expect(200)
        };
    }
    ann.post("/achievements/rescan", json!({})).await.expect(202);
    assert_eq!(
        (counted(&ann).await, &badge(&ann, "subagent_commander").await["tiers"]),
        ([4, 1], &earned["tiers"])
    );
}

#[tokio::test]
async fn history_that_comes_again_in_any_shape_awards_no_false_tier() {
    let (stack, (mut hermes, folder)) = (stack().start().await, hermes());
    let ann = stack.member("ann").await;
    let delegations = async || badge(&ann, "subagent_commander").await;
    add_calls(hermes.session("s", json!({})), "s", "delegate_task", 3);
    for is_undone in [true, false] {
        let report = import(&stack, &ann, &hermes.path, &[]).await;
        assert_eq!(delegations().await["progress"], 3);
        if is_undone {
            undo(&ann, &report).await;
            assert_eq!(delegations().await["progress"], 0);
        } else {
            ann.delete(&imported_chat(&ann, "s").await.path("")).await.expect(204);
        }
    }
    import(&stack, &ann, &hermes.path, &[]).await;
    imported_chat(&ann, "s").await.ask("Go on").await;
    hermes.sql("INSERT INTO messages (id, session_id, role, content) VALUES (-1, 's', 'user', 'earlier'), (0, 's', 'user', 'still')");
    import(&stack, &ann, folder.path(), &[]).await;
    ann.post("/achievements/rescan", json!({})).await.expect(202);

    assert_eq!((all_sessions(&ann).await.len(), counted(&ann).await), (2, [0, 1]));
    assert_eq!(
        json!([delegations().await["progress"], delegations().await["state"]]),
        json!([3, "discovered"])
    );
}

#[tokio::test]
async fn a_killed_scan_resumes() {
    let (stack, (mut hermes, _folder)) = (stack().no_worker().start().await, hermes());
    let (ann, database, first) = (stack.member("ann").await, stack.database().await, stack.worker().await);
    (0..130)
        .for_each(|id| add_calls(hermes.session(&id.to_string(), json!({})), &id.to_string(), "terminal", 1));
    import(&stack, &ann, &hermes.path, &[]).await;
    assert_eq!(counted(&ann).await, [130, 130]);
    first.kill();
    ann.post("/achievements/rescan", json!({})).await.expect(202);

    // This stops the worker at its last batch.
    let mut obstacle = database.begin().await.unwrap();
    let last = "SELECT FROM tallies WHERE session_id = (SELECT session_id FROM uncounted WHERE from_the_start OFFSET 129) FOR UPDATE";
    sqlx::query(last).execute(&mut *obstacle).await.unwrap();
    let second = stack.worker().await;
    let is_partway = |status: &Value| status["done"].as_u64() > Some(0);
    let status = eventually("progress", || async {
        Some(ann.get("/achievements/scan-status").await.expect(200)).filter(is_partway)
    })
    .await;
    assert!(status["state"] == "running" && status["total"] == 130 && status["done"] != 130, "{status}");
    second.kill();
    obstacle.rollback().await.unwrap();
    stack.worker().await;

    assert_eq!(counted(&ann).await, [130, 130]);
    assert_eq!(ann.get("/achievements/scan-status").await.expect(200)["run_count"], 1);
}

#[tokio::test]
async fn badges_are_filtered_exported_and_shown_in_a_terminal_a_chat_and_a_prompt() {
    let (stack, (mut hermes, folder)) = (stack().start().await, hermes());
    let ann = stack.member("ann").await;
    add_calls(hermes.session("s", json!({"title": "Private title"})), "s", "delegate_task", 40);
    import(&stack, &ann, &hermes.path, &[]).await;
    let stoa =
        async |arguments: &[&str]| stoa_as(&stack, &ann, &[&["achievements"], arguments].concat()).await;
    let overview = stoa(&["rescan"]).await.unwrap();
    assert!(
        overview.starts_with("1 of 60 badges unlocked, the best at Silver.")
            && !overview.contains(['\x1b', '░']),
        "{overview}"
    );

    let found = ann.get("/achievements?category=agent+autonomy&sort_by=evidence&limit=3").await.expect(200);
    assert_eq!(
        each(found["achievements"].as_array().unwrap(), "id"),
        ["autonomous_avalanche", "let_him_cook", "subagent_commander"]
    );
    assert_eq!(
        json!(["filtered_count", "matched_count", "unlocked_count", "secret_count"].map(|it| &found[it])),
        json!([3, 7, 1, 8])
    );
    for wrong in ["state=won", "category=Cooking", "sort_by=size", "order=up", "limit=0"] {
        ann.get(&format!("/achievements?{wrong}")).await.expect(400);
    }
    ann.get("/achievements/port_3000_taken").await.expect(404);

    let chat = Chat::of(&ann).await;
    let listed = stoa(&["list", "--category", "Agent Autonomy", "--state", "unlocked"]).await.unwrap();
    assert_eq!(
        chat.notice("/badges list --category “Agent Autonomy” --state unlocked").await,
        listed.trim_end()
    );
    assert_has(&chat.notice("/ach show subagent commander").await, "Private title");
    assert!(
        stoa(&["list", "--colour"]).await.is_err()
            && chat.command("/achievements list --colour").await.status == 422
    );
    let sheet = folder.path().join("badges.svg");
    stoa(&["export", "--format", "svg", "--output", sheet.to_str().unwrap()]).await.unwrap();
    let sheet = std::fs::read_to_string(sheet).unwrap();
    assert!(
        sheet.contains("Subagent Commander")
            && !sheet.contains("Let Him Cook")
            && !sheet.contains("Private title")
    );

    // The scripted model is a local one, so her first run earns a badge, and the count changes a moment later.
    chat.ask("Hello").await;
    assert_eq!(badge(&ann, "open_weights_pilgrim").await["tier"], "Copper");
    let team = json!({"name": "coach", "scope_id": uuid::Uuid::nil(), "with_achievements": true});
    let coach = created(&stack.admin().await, "/profiles", team).await;
    for (new, is_told) in [
        (json!({}), false),
        (json!({"profile_id": coach}), true),
        (json!({"profile_id": coach, "project_id": project(&ann, &[]).await}), false),
    ] {
        Chat::with(&ann, new).await.ask("Hello").await;
        let prompt = last_prompt(&stack);
        assert_eq!([prompt.contains("badges"), prompt.contains("2 of 60 badges")], [is_told; 2], "{prompt}");
    }
}
