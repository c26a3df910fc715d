//! Settings, and one's own account.

use serde_json::{Value, json};
use stoa_testkit::field;

use crate::support::*;

#[tokio::test]
async fn a_chats_choice_beats_ones_own_default_which_beats_the_teams() {
    let stack = stack().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    let provider = items(&admin, "/providers").await.remove(0);
    let add = async |name: &str| {
        field(
            &admin.post("/models", json!({"provider_id": provider["id"], "name": name})).await.expect(201),
            "id",
        )
    };
    let (teams, own) = (add("the team's").await, add("her own").await);
    let used = async |new_session: Value| {
        Chat::with(&ann, new_session).await.ask("hi").await;
        let body = stack.model.requests().pop().unwrap().body;
        format!("{}, {}", field(&body, "model"), body["reasoning_effort"].as_str().unwrap_or("unset"))
    };

    assert_eq!(used(json!({})).await, "scripted, unset");
    admin.patch("/team/settings", json!({"model_id": teams, "effort": "low"})).await.expect(200);
    assert_eq!(used(json!({})).await, "the team's, low");
    ann.patch("/me/settings", json!({"model_id": own, "effort": "medium"})).await.expect(200);
    assert_eq!(used(json!({})).await, "her own, medium");
    assert_eq!(used(json!({"model_id": teams, "effort": "high"})).await, "the team's, high");
    admin.delete(&format!("/models/{own}")).await.expect(204);
    assert_eq!(used(json!({})).await, "the team's, medium");
}

#[tokio::test]
async fn settings_are_kept_for_each_person() {
    let stack = stack().no_worker().start().await;
    let (ann, bob) = (stack.member("ann").await, stack.member("bob").await);

    ann.patch("/me/settings", json!({"theme": "dark", "timezone": " america/new york"})).await.expect(200);
    ann.patch("/me/settings", json!({"send_key": "mod_enter"})).await.expect(200);
    ann.patch("/me/settings", json!({"timezone": "Mars/Olympus"})).await.problem(422, "invalid_field");

    let expected = json!({"profile_id": null, "model_id": null, "effort": null, "send_key": "mod_enter", "theme": "dark", "timezone": "America/New_York"});
    assert_eq!(ann.get("/me/settings").await.expect(200), expected);
    assert_eq!(bob.get("/me/settings").await.expect(200)["theme"], "system");
}

#[tokio::test]
async fn a_new_password_signs_out_every_other_device() {
    let stack = stack().no_worker().start().await;
    let here = stack.member("ann").await;
    let elsewhere = here.sign_in(&here.email, &here.password).await;
    let change = |current: &str| {
        here.post("/me/password", json!({"current_password": current, "new_password": "a new password"}))
    };

    change("a guess").await.problem(403, "wrong_credentials");
    elsewhere.get("/me").await.expect(200);
    change(&here.password).await.expect(204);

    elsewhere.get("/me").await.problem(401, "invalid_token");
    here.get("/me").await.expect(200);
    here.post("/auth/login", json!({"email": here.email, "password": here.password})).await.expect(401);
    here.sign_in(&here.email, "a new password").await;
}

#[tokio::test]
async fn a_role_changes_at_once_and_one_admin_remains() {
    let stack = stack().no_worker().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("ann").await);
    let (admins, anns) = (format!("/users/{}", admin.id), format!("/users/{}", ann.id));

    admin.patch(&admins, json!({"role": "member"})).await.problem(409, "last_admin");
    admin.patch(&anns, json!({"role": "admin"})).await.expect(200);
    ann.patch(&admins, json!({"role": "member"})).await.expect(200);

    admin.get("/providers").await.problem(403, "forbidden");
}
