//! A release's backup, and the answers that it gave just before.

use std::path::Path;

use serde_json::{Map, Value, json};
use sqlx::AssertSqlSafe;
use stoa_testkit::promises::{lost, read_json};
use stoa_testkit::{Client, field};

use super::everything;
use crate::support::*;

const KEY: &str = "the key of the pinned releases, which is no secret";
const NEXT_KEY: &str = "another key for them, which is no secret either";
/// Their rows last only for moments.
const PASSING_TABLES: [&str; 3] = ["uncounted", "workers", "discarded_folders"];

async fn answer(owner: &Client, path: &str) -> Value {
    let answer = owner.get(path).await;
    Some(answer.expect(200)).filter(|json| !json.is_null()).unwrap_or_else(|| answer.text().into())
}

pub async fn pin(folder: &Path) {
    // Not the usual temporary folder, whose name may be a person's.
    let stack = stack().parent_dir("/tmp").no_worker().env("STOA_SECRET_KEY", KEY).start().await;
    let (owner, mut pinned, paths) = everything::make(&stack).await;
    let database = stack.database().await;
    let tables =
        sqlx::query_scalar::<_, String>("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
    for table in tables.fetch_all(&database).await.unwrap() {
        let row = sqlx::query(AssertSqlSafe(format!("SELECT FROM {table}"))).fetch_optional(&database).await;
        assert!(row.unwrap().is_some() || PASSING_TABLES.contains(&&*table), "the fixture has no {table}");
    }
    // Or only a Postgres that has lz4 could restore it.
    let plain =
        ["text", "reasoning", "tool_calls", "words"].map(|it| format!("ALTER {it} SET COMPRESSION default"));
    sqlx::raw_sql(AssertSqlSafe(format!("ALTER TABLE messages {}", plain.join(", "))))
        .execute(&database)
        .await
        .unwrap();
    let mut answers = Map::new();
    for path in paths {
        answers.insert(path.clone(), answer(&owner, &path).await);
    }
    pinned["answers"] = answers.into();
    std::fs::write(folder.join("stored.json"), format!("{pinned}\n")).unwrap();
    let backup = folder.join("backup.tgz");
    let (is_done, said) = operate(&stack, stack.data_dir(), &[], &["backup", backup.to_str().unwrap()]).await;
    assert!(is_done, "{said}");
}

pub async fn check(folder: &Path) {
    let (pinned, scratch) = (read_json(&folder.join("stored.json")), tempfile::tempdir().unwrap());
    let (other, data_dir) = (stack().no_worker().start().await, scratch.path().join("data"));
    let backup = folder.join("backup.tgz");
    // Restoring migrates, which fails if a migration has been edited.
    let (is_done, said) =
        operate(&other, &data_dir, &[("STOA_SECRET_KEY", KEY)], &["restore", backup.to_str().unwrap()]).await;
    assert!(is_done, "{said}");
    let stack = stack().no_model().no_worker().env("STOA_DATA_DIR", data_dir.display()).start().await;

    let owner = stack.anonymous().sign_in(&field(&pinned, "email"), &field(&pinned, "password")).await;
    for (path, then) in pinned["answers"].as_object().unwrap() {
        assert_eq!(lost(then, &answer(&owner, path).await), [""; 0], "{path}");
    }
    owner.with_token(&field(&pinned, "api_key")).get("/me").await.expect(200);

    // Its mail server is long gone.
    owner.delete("/team/mail").await.expect(204);
    let model = ["STOA_MODEL_URL", "STOA_MODEL_KEY", "STOA_MODEL"].map(|name| (name, other.setting(name)));
    stack.worker_with(&model.each_ref().map(|(name, value)| (*name, value.as_str()))).await;
    let chat =
        Chat { person: owner.clone(), id: field(&pinned, "task"), workspace: field(&pinned, "workspace") };
    owner.post(&chat.path("/changes/undo"), json!({})).await.expect(200);
    assert_eq!(chat.shell("cat notes; echo ${#TOKEN}").await, "Before\n11\n");
    assert_has(&last_prompt(&other), "The tank leaks");

    // This opens every secret.
    let stores = ["STOA_DATABASE_URL", "STOA_REDIS_URL"].map(|name| (name, stack.setting(name)));
    let mut settings = vec![("STOA_SECRET_KEY", NEXT_KEY), ("STOA_SPARE_SECRET_KEY", KEY)];
    settings.extend(stores.iter().map(|(name, value)| (*name, value.as_str())));
    let (is_done, said) = operate(&stack, &data_dir, &settings, &["rotate-key"]).await;
    assert!(is_done, "{said}");
}
