//! Usage, cost and budgets. A priced call costs a dime.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Script, eventually, field};

use crate::support::*;

async fn set_budget(person: &Client, scope_id: &str, limit: Option<f64>) -> Answer {
    person.put(&format!("/budgets/{scope_id}"), json!({"monthly_limit": limit})).await
}

fn costs(report: &Value, by: &str) -> Vec<String> {
    let cost =
        |group: &Value| group["cost"].as_f64().map_or("unknown".to_owned(), |cost| format!("{cost:.1}"));
    report[by]
        .as_array()
        .unwrap()
        .iter()
        .map(|group| format!("{} {}", field(group, "name"), cost(group)))
        .collect()
}

#[tokio::test]
async fn usage_adds_up_by_person_project_model_and_day_and_an_unknown_price_is_not_zero() {
    let stack = stack().no_worker().start().await;
    let (admin, ann, bob) = (stack.admin().await, stack.member("ann").await, stack.member("bob").await);
    let (worker, shared) = (stack.worker().await, project(&ann, &[(&bob, "editor")]).await);
    price_calls_at_a_dime(&admin).await;
    let provider = items(&admin, "/providers").await.remove(0);
    let unpriced = created(&admin, "/models", json!({"provider_id": provider["id"], "name": "local"})).await;
    let deleted = Chat::of(&ann).await;
    deleted.shell("true").await;
    ann.delete(&deleted.path("")).await.expect(204);
    Chat::with(&bob, json!({"project_id": shared})).await.ask("Hello").await;
    Chat::with(&bob, json!({"model_id": unpriced})).await.ask("Hello").await;
    let (database, period) = (stack.database().await, "from=2020-01-01&to=2020-12-31");
    let report = admin.get("/usage").await.expect(200);

    assert_eq!((&report["total"]["calls"], &report["total"]["unpriced_calls"]), (&json!(4), &json!(1)));
    assert_eq!(costs(&report, "by_user"), ["ann 0.2", "bob 0.1"]);
    assert_eq!(costs(&report, "by_project"), ["Private chats 0.2", "Shared 0.1"]);
    assert_eq!(costs(&report, "by_model"), ["scripted 0.3", "local unknown"]);
    assert_eq!(costs(&bob.get("/usage").await.expect(200), "by_user"), ["bob 0.1"]);
    assert_eq!(costs(&ann.get("/usage").await.expect(200), "by_model"), ["scripted 0.3"]);
    ann.delete(&format!("/projects/{shared}/members/{}", bob.id)).await.expect(204);
    assert_eq!(costs(&bob.get("/usage").await.expect(200), "by_project")[0], "A former project 0.1");

    // Older calls are read from the daily sums, which a worker makes when it starts.
    worker.terminate().await;
    let aging = "UPDATE team SET spending_summed_until = '-infinity';
        UPDATE model_calls SET created_at = CASE WHEN user_id = scope_id THEN '2020-03-01 23:59Z'::timestamptz ELSE '2020-03-02 00:00Z' END";
    sqlx::raw_sql(aging).execute(&database).await.unwrap();
    let _workers = [stack.worker().await, stack.worker().await];
    eventually("the sums", || async {
        sqlx::query("SELECT FROM summed_spending").fetch_optional(&database).await.unwrap()
    })
    .await;
    let summed = admin.get(&format!("/usage?{period}")).await.expect(200);
    assert_eq!(costs(&summed, "by_day"), ["2020-03-01 0.2", "2020-03-02 0.1"]);
    assert_eq!(costs(&summed, "by_model"), costs(&report, "by_model"));
    admin.get("/usage?from=2020-01-01").await.problem(400, "invalid_query");
}

#[tokio::test]
async fn the_export_is_safe_in_a_spreadsheet() {
    let stack = stack().start().await;
    let ann = stack.member("ann").await;
    ann.patch("/me", json!({"name": "=HYPERLINK(\"x\"),José"})).await.expect(200);
    let shared = created(&ann, "/projects", json!({"name": "a; @SUM(1)"})).await;
    Chat::with(&ann, json!({"project_id": shared})).await.ask("Hello").await;

    let export = ann.get("/usage/export").await;

    assert_has(export.header("content-disposition"), "attachment");
    assert!(export.text().starts_with("\u{feff}\"day\",\"person\""));
    let row =
        r#","'=HYPERLINK(""x""),José","ann@example.com","a;' @SUM(1)","scripted",1,1,100,20,0,0,"unknown""#;
    assert!(export.text().ends_with(&format!("{row}\r\n")), "{}", export.text());
}

#[tokio::test]
async fn a_budget_warns_at_four_fifths_and_stops_before_the_next_call_saying_whose_it_was() {
    let stack = stack().start().await;
    let (admin, ann) = (stack.admin().await, stack.member("Ann").await);
    price_calls_at_a_dime(&admin).await;
    let shared = project(&ann, &[]).await;
    let (chat, private) = (Chat::with(&ann, json!({"project_id": shared})).await, Chat::of(&ann).await);
    let warnings = async |person: &Client| each(&items(person, "/inbox").await, "text").join("\n");
    set_budget(&ann, &shared, Some(0.5)).await.expect(200);

    for _ in 0..4 {
        assert_eq!(warnings(&ann).await, "");
        chat.ask("Hello").await;
    }
    assert_has(&warnings(&ann).await, "nearly used up ($0.40 of $0.50)");
    let stopped = chat.run(terminal("true").forever()).await;
    assert_eq!((&stopped["error_code"], stack.model.requests().len()), (&json!("budget_reached"), 5));
    assert_has(&field(&stopped, "error"), "the project Shared is used up ($0.50 of $0.50)");
    private.ask("Hello").await;

    set_budget(&admin, &ann.id, Some(0.6)).await.expect(200);
    assert_has(&field(&private.run("Hello").await, "error"), "Ann's monthly budget");
    Chat::of(&admin).await.ask("Hello").await;
    set_budget(&admin, &uuid::Uuid::nil().to_string(), Some(0.7)).await.expect(200);
    assert_has(&field(&Chat::of(&admin).await.run("Hello").await, "error"), "The team's monthly budget");
    assert_eq!(each(&items(&ann, "/budgets").await, "state"), ["reached"; 3]);

    let last_month = "UPDATE model_calls SET created_at = created_at - interval '32 days'; UPDATE team SET spending_summed_until = '-infinity'";
    sqlx::raw_sql(last_month).execute(&stack.database().await).await.unwrap();
    chat.ask("Hello").await;
}

#[tokio::test]
async fn a_budget_that_is_set_in_mid_run_stops_it_and_only_the_right_people_set_one() {
    let stack = stack().start().await;
    let (admin, ann, bob) = (stack.admin().await, stack.member("ann").await, stack.member("bob").await);
    let shared = project(&ann, &[(&bob, "editor")]).await;
    let chat = Chat::with(&ann, json!({"project_id": shared})).await;
    let run = chat.keep_busy().await;

    set_budget(&admin, &shared, Some(0.0)).await.expect(200);
    chat.write("go", "").await;

    assert_eq!(ann.wait_for_run(&run).await["error_code"], "budget_reached");
    let delegating =
        chat.run_command(&format!("/delegate_task {}", json!({"goal": Script::new().to_string()}))).await;
    assert_eq!((&delegating["status"], stack.model.requests().len()), (&json!("failed"), 1));
    for (person, scope_id, status) in
        [(&ann, &shared, 403), (&bob, &shared, 403), (&ann, &ann.id, 403), (&ann, &bob.id, 404)]
    {
        set_budget(person, scope_id, None).await.expect(status);
    }
    set_budget(&admin, &shared, Some(-1.0)).await.problem(422, "invalid_field");
}
