//! Starting, stopping and logging.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use stoa_testkit::{Answer, Method, Script, Stack, field, within};

use crate::support::*;

/// What the command says as it fails.
async fn refusal(stack: &Stack, command: &str, change: (&str, &str)) -> String {
    let output = stack.command().arg(command).envs(stack.settings()).env(change.0, change.1).output();
    let output = within("a refusal to start", output).await.unwrap();
    assert_eq!(output.status.code(), Some(1), "{change:?}");
    String::from_utf8(output.stderr).unwrap().lines().last().unwrap().to_owned()
}

#[tokio::test]
async fn a_bad_setting_stops_the_start_and_is_named() {
    let stack = stack().no_worker().start().await;
    let taken_port = stack.url().replace("http://", "");
    let wrong_password = |name| {
        let mut url = url::Url::parse(&stack.setting(name)).unwrap();
        url.set_password(Some("hunter2")).unwrap();
        url.to_string()
    };
    let under_a_file = stack.data_dir().join("stoa.env/data").display().to_string();
    let cases = [
        ("api", "STOA_DATABASE_URL", ""),
        ("migrate", "STOA_DATABASE_URL", "mysql://root:hunter2@127.0.0.1/stoa"),
        ("worker", "STOA_DATABASE_URL", &wrong_password("STOA_DATABASE_URL")),
        ("api", "STOA_REDIS_URL", &wrong_password("STOA_REDIS_URL")),
        ("api", "STOA_SECRET_KEY", "hunter2"),
        ("worker", "STOA_SECRET_KEY", "hunter2, and long enough, but not this database's"),
        ("api", "STOA_DATA_DIR", &under_a_file),
        ("up", "STOA_DATA_DIR", &stack.setting("STOA_DATA_DIR")),
        ("api", "STOA_LISTEN", "8780"),
        ("up", "STOA_LISTEN", &taken_port),
        ("api", "STOA_PUBLIC_URL", "stoa.example.com"),
        ("api", "STOA_TRUSTED_PROXIES", "10.0.0.0/8, proxy"),
        ("api", "STOA_ADMIN_PASSWORD", "hunter2"),
        ("api", "STOA_ADMIN_EMAIL", ""),
        ("api", "STOA_MODEL_URL", "localhost:11434"),
        ("api", "STOA_MODEL_PROTOCOL", "gemini"),
        ("api", "STOA_MODEL", ""),
        ("api", "STOA_LOG", "verbose"),
        ("worker", "STOA_WORKER_CONCURRENCY", "0"),
        ("worker", "STOA_LEASE_SECONDS", "15s"),
        ("worker", "STOA_RUNS_PER_USER", "many"),
        ("worker", "STOA_SANDBOX", "maybe"),
    ];
    for (command, name, value) in cases {
        let said = refusal(&stack, command, (name, value)).await;
        assert!(
            said.starts_with("error: ") && said.contains(name) && !said.contains("hunter2"),
            "{name}: {said}"
        );
    }
    stack
        .worker_with(&[
            ("STOA_LISTEN", "ignored"),
            ("STOA_SECRET_KEY", &format!("{}\r\n", stack.setting("STOA_SECRET_KEY"))),
        ])
        .await;
}

#[tokio::test]
async fn up_keeps_its_stores_private_and_stops_them() {
    let mut stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.ask("kept").await;
    let mode = |name| std::fs::metadata(stack.data_dir().join(name)).unwrap().permissions().mode() & 0o077;
    assert_eq!([".", "stoa.env", "up.json"].map(mode), [0; 3]);
    let fsync =
        sqlx::query_scalar::<_, String>("SHOW fsync").fetch_one(&stack.database().await).await.unwrap();
    assert_eq!(fsync, "on");
    let info = redis::cmd("INFO").query_async::<redis::InfoDict>(&mut stack.redis().await).await.unwrap();
    let postmaster = std::fs::read_to_string(stack.data_dir().join("postgres/data/postmaster.pid")).unwrap();
    let stores = [info.get::<String>("process_id").unwrap(), postmaster.lines().next().unwrap().to_owned()];
    assert!(stores.iter().all(|pid| is_alive(pid)));

    assert!(stack.up().terminate().await.success());
    assert!(!stores.iter().any(|pid| is_alive(pid)));

    stack.restart().await;
    assert_eq!(chat.person.via(stack.up()).messages(&chat.id).await[0]["text"], "kept");
}

#[tokio::test]
async fn many_processes_can_migrate_one_new_database_and_up_uses_the_stores_it_is_given() {
    let host = stack().no_worker().start().await;
    sqlx::query("CREATE DATABASE other").execute(&host.database().await).await.unwrap();
    let database = format!("{}/other", host.setting("STOA_DATABASE_URL").rsplit_once('/').unwrap().0);

    let migrations =
        (0..4).map(|_| host.command().arg("migrate").env("STOA_DATABASE_URL", &database).output());
    for output in within("the migrations", futures::future::join_all(migrations)).await {
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    }
    let guest = stack()
        .env("STOA_DATABASE_URL", database)
        .env("STOA_REDIS_URL", host.setting("STOA_REDIS_URL"))
        .start()
        .await;

    Chat::of(&guest.admin().await).await.ask("hi").await;
    assert!(!guest.data_dir().join("postgres").exists() && !guest.data_dir().join("redis").exists());
}

/// What a later release's migration may do is in docs/development.md.
#[tokio::test]
async fn a_release_goes_on_running_and_starts_again_on_the_next_ones_schema() {
    let mut stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let turn = || Script::new().call("terminal", json!({"command": "echo hi"})).expect("hi").say("Done.");
    assert_eq!(chat.ask(turn()).await, "Done.");

    let later_migration = "DO $$ DECLARE it text; BEGIN
            FOR it IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> '_sqlx_migrations' LOOP
                EXECUTE format('ALTER TABLE %I ADD later integer NOT NULL DEFAULT 1', it);
                COMMIT;
            END LOOP;
            CREATE TABLE later (session_id uuid REFERENCES sessions ON DELETE CASCADE);
            INSERT INTO _sqlx_migrations VALUES (9999, 'later', now(), true, '', 0);
        END $$";
    sqlx::raw_sql(later_migration).execute(&stack.database().await).await.unwrap();

    assert_eq!(chat.ask(turn()).await, "Done.");
    assert!(stack.up().terminate().await.success());
    stack.restart().await;
    let person = chat.person.via(stack.up());
    assert_eq!(person.messages(&chat.id).await.len(), 8);
    assert_eq!(Chat::of(&person).await.ask(turn()).await, "Done.");
}

#[tokio::test]
async fn logs_are_json_and_lead_from_a_request_to_its_run() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let request = chat.person.request(Method::POST, &format!("/api/v1/sessions/{}/messages", chat.id));
    let answer =
        Answer::of(request.header("x-request-id", "from-the-proxy").body(r#"{"text": "private words"}"#))
            .await;
    let run = field(&answer.expect(202), "run_id");
    stack.up().wait_for_log("run ended").await;

    let logs = stack.up().logs();
    let records: Vec<Value> = logs.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let record = |message: &str| records.iter().find(|record| record["message"] == message).unwrap();
    assert_eq!(answer.header("x-request-id"), "from-the-proxy");
    assert_eq!(record("run accepted")["span"]["request_id"], "from-the-proxy");
    assert!(record("run accepted")["run_id"] == run && record("run ended")["span"]["run_id"] == run);
    assert!(!logs.contains("private words"));
    for probe in ["/healthz", "/readyz"] {
        Answer::of(stack.anonymous().request(Method::GET, probe)).await.expect(200);
    }
}
