//! Importing a whole Hermes home, and undoing it.

use serde_json::{Value, json};
use stoa_testkit::hermes::write_files;
use stoa_testkit::{Client, Hermes, field};
use tempfile::TempDir;

use crate::support::moving::*;
use crate::support::*;

const LISTS: [&str; 7] =
    ["/sessions", "/profiles", "/memories", "/skills", "/schedules", "/mcp-servers", "/models"];

fn home() -> TempDir {
    let (mut hermes, folder) = hermes();
    hermes.session("s", json!({})).talk("s", &["a", "b"]);
    Hermes::create(&folder.path().join("profiles/work")).session("w", json!({})).talk("w", &["c", "d"]);
    let config = "model: {default: theirs, provider: custom, base_url: 'http://127.0.0.1:9/v1', api_key: hush-key}\ntimezone: Asia/Tokyo\n\
                  mcp_servers:\n  notes: {command: 'true', env: {TOKEN: '${TOKEN}'}}";
    let jobs = json!({"jobs": [
        {"id": "1", "name": "Daily", "prompt": "Report", "skills": ["labels", "lost"], "schedule": {"kind": "cron", "expr": "0 9 * * *"}},
        {"id": "2", "name": "Past", "prompt": "Remind", "schedule": {"kind": "once", "run_at": "2020-01-01T09:00:00.5+01:00"}},
    ]});
    let files = [
        ("config.yaml", config),
        (".env", "TOKEN=hush-token"),
        ("SOUL.md", "Speak like a gardener."),
        ("memories/MEMORY.md", "The vents stick.\n§\nThe vents stick.\n§\nThe tank leaks."),
        ("skills/office/labels/SKILL.md", &skill("labels", "Print labels.", "Run it.")),
        ("skills/office/labels/scripts/print.sh", "echo label"),
        ("cron/jobs.json", &jobs.to_string()),
        ("plugins/mine/__init__.py", "raise SystemExit"),
    ];
    write_files(folder.path(), &files);
    folder
}

async fn sizes(person: &Client) -> Vec<usize> {
    futures::future::join_all(LISTS.map(async |list| items(person, list).await.len())).await
}

fn all(report: &Value, outcome: &str) -> u64 {
    report["counts"].as_array().unwrap().iter().map(|counts| counts[outcome].as_u64().unwrap()).sum()
}

#[tokio::test]
async fn a_member_finds_everything_there_but_keys_and_models() {
    let (stack, home) = (stack().start().await, home());
    let ann = stack.member("ann").await;
    let planned = import(&stack, &ann, home.path(), &["--dry-run"]).await;
    assert_eq!(sizes(&ann).await, [0, 1, 0, 0, 0, 0, 1]);

    let report = import(&stack, &ann, home.path(), &[]).await;
    assert_eq!(
        (sizes(&ann).await, all(&report, "imported"), all(&planned, "imported")),
        (vec![2, 3, 2, 1, 2, 1, 1], 10, 10)
    );
    for note in [
        "New chats now use it",
        "Only an admin can add a model",
        "TOKEN did not come along",
        "Python plugin",
        "without the skills lost",
        "Its time has passed",
    ] {
        assert_has(&report["attention"].to_string(), note);
    }
    let daily = items(&ann, "/schedules").await.pop().unwrap();
    assert_eq!(
        json!([daily["status"], daily["timezone"], daily["skills"]]),
        json!(["paused", "Asia/Tokyo", ["labels"]])
    );
    assert_eq!(items(&ann, "/mcp-servers").await[0]["enabled"], false);
    Chat::of(&ann).await.ask("Hello").await;
    ["like a gardener", "The tank leaks.", "labels: Print labels."]
        .iter()
        .for_each(|part| assert_has(&last_prompt(&stack), part));

    let again = import(&stack, &ann, home.path(), &[]).await;
    assert_eq!(["imported", "updated", "unchanged", "refused"].map(|it| all(&again, it)), [0, 0, 10, 0]);
    let labels = format!("/skills/{}", field(&items(&ann, "/skills").await[0], "id"));
    ann.patch(&labels, json!({"content": skill("labels", "Mine.", "")})).await.expect(200);
    write_files(
        home.path(),
        &[("SOUL.md", "Speak plainly."), ("skills/office/labels/scripts/print.sh", "echo new")],
    );
    let changed = import(&stack, &ann, home.path(), &[]).await;
    assert_eq!((all(&changed, "updated"), &changed["reasons"][0]["name"]), (1, &json!("labels")));
    assert_eq!(ann.get(&labels).await.expect(200)["description"], "Mine.");
    assert_eq!(
        ann.post(&format!("/schedules/{}/resume", field(&daily, "id")), json!({})).await.expect(200)["status"],
        "active"
    );
}

#[tokio::test]
async fn an_admin_gets_models_and_keys_come_only_when_asked_for() {
    let (stack, home) = (stack().start().await, home());
    let admin = stack.admin().await;
    let keys = async || {
        json!([
            items(&admin, "/providers").await[1]["has_key"],
            items(&admin, "/mcp-servers").await[0]["credential_names"]
        ])
    };

    import(&stack, &admin, home.path(), &[]).await;
    assert_eq!(keys().await, json!([false, []]));
    imported_chat(&admin, "s").await.ask("A model with no key is not this chat's.").await;
    for flags in [&["--with-secrets"][..], &[]] {
        let report = import(&stack, &admin, home.path(), flags).await;
        assert!(keys().await == json!([true, ["TOKEN"]]) && !report.to_string().contains("hush"));
    }
    let stored = "SELECT concat((SELECT json_agg(t) FROM import_items t), (SELECT json_agg(t) FROM providers t), (SELECT json_agg(t) FROM mcp_servers t))";
    let stored: String = sqlx::query_scalar(stored).fetch_one(&stack.database().await).await.unwrap();
    assert!(!stored.contains("hush") && !stack.up().logs().contains("hush"));
}

#[tokio::test]
async fn an_undo_removes_what_came_and_keeps_what_has_been_used() {
    let (stack, home) = (stack().start().await, home());
    let admin = stack.admin().await;
    let before = sizes(&admin).await;
    undo(&admin, &import(&stack, &admin, home.path(), &["--with-secrets"]).await).await;
    assert_eq!((sizes(&admin).await, items(&admin, "/providers").await.len()), (before, 1));

    let report = import(&stack, &admin, home.path(), &[]).await;
    imported_chat(&admin, "w").await.ask("Go on").await;
    let printed = stoa_as(&stack, &admin, &["import", "--undo", &field(&report, "id")]).await.unwrap();

    assert_eq!(Vec::from_iter(printed.lines().skip(1)), ["  profile “work”", "  conversation “w”"]);
    assert_eq!(sizes(&admin).await, [1, 2, 0, 0, 0, 0, 1]);
}
