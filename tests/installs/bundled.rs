//! The two plugins that are built in.

use super::*;

const CATALOGUE: &str = include_str!("../../crates/achievements/catalogue.yaml");

fn with_a_badge(id: &str, first_tier: u32) -> String {
    let tiers = format!("[total_terminal_calls, [{first_tier}, 20, 30, 40, 50]]");
    format!(
        "{CATALOGUE}  - {{id: {id}, name: New, description: New., category: New, icon: flame, tiers: {tiers}}}\n"
    )
}

async fn badge(stack: &Stack, person: &Client, id: &str) -> Answer {
    everything(stack).await;
    person.get(&format!("/achievements/{id}")).await
}

#[tokio::test]
async fn achievements_take_another_catalogue_and_can_be_removed_and_installed_again() {
    let stack = stack().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    let update = |text: String| Change::new(&admin, "PUT /plugins/achievements?name=catalogue.yaml", text);
    Chat::of(&ann).await.shell("true").await;

    let plan = update(with_a_badge("first_command", 1)).checked(&stack).await;
    assert_eq!((&*warnings(&plan), &plan["has_breaking_changes"]), ("Added: first_command.", &json!(false)));
    assert_eq!(badge(&stack, &ann, "first_command").await.expect(200)["tier"], "Copper");

    assert_has(
        &warnings(&update(with_a_badge("first_command", 10)).preview().await),
        "Thresholds moved: first_command, from 1 / 20",
    );
    let plan = update(with_a_badge("other", 1)).preview().await;
    assert_has(&warnings(&plan), "Removed: first_command. Unlocks that would be orphaned: 1.");
    assert_eq!(plan["has_breaking_changes"], true);
    assert_has(&update(with_a_badge("other", 0)).refused(&stack, 422, "cannot_install").await, "other needs");

    let unlocked = ann.get("/achievements").await.expect(200)["unlocked_count"].clone();
    Change::new(&admin, "POST /plugins/achievements/disable", "").checked(&stack).await;
    ann.get("/achievements").await.problem(404, "plugin_off");
    let plan = Change::new(&admin, "DELETE /plugins/achievements", "").checked(&stack).await;
    assert_has(&warnings(&plan), &format!("Unlocks that would be deleted: {unlocked}."));
    Chat::of(&ann).await.shell("true").await;
    let left = everything(&stack).await;
    assert_eq!([&left["tallies"], &left["achievement_records"]], ["", ""]);

    Change::new(&admin, "POST /plugins?bundled=achievements", "").checked(&stack).await;
    assert_eq!(badge(&stack, &ann, "terminal_goblin").await.expect(200)["progress"], 2);
    badge(&stack, &ann, "first_command").await.expect(404);
}

#[tokio::test]
async fn without_northstar_there_is_no_audit_and_its_reports_go_with_it() {
    let stack = stack().start().await;
    let admin = stack.admin().await;
    let chat = Chat::of(&admin).await;
    let route = format!("/workspaces/{}/audit", chat.workspace);
    let is_offered = async || {
        Chat::of(&admin).await.ask("Hello").await;
        offered(&bodies(&stack).pop().unwrap()).contains(&"northstar_audit".to_owned())
    };
    chat.call("northstar_audit", json!({})).await;

    Change::new(&admin, "POST /plugins/northstar/disable", "").checked(&stack).await;
    admin.post(&route, json!({})).await.problem(404, "plugin_off");
    assert!(!is_offered().await);
    Change::new(&admin, "POST /plugins/northstar/enable", "").checked(&stack).await;
    assert_eq!(admin.get(&route).await.expect(200)["status"], "succeeded");

    let plan = Change::new(&admin, "DELETE /plugins/northstar", "").checked(&stack).await;
    assert_has(&warnings(&plan), "Audits that would be deleted: 1.");
    Change::new(&admin, "POST /plugins?bundled=northstar", "").checked(&stack).await;
    assert!(admin.get(&route).await.expect(200)["report"].is_null() && is_offered().await);
}
