//! Installing skills and plugins. Every change here goes through `Change::checked`, which holds it to its plan.

mod bundled;
mod cli;
mod files;
mod plugins;
pub mod registry;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Write};
use std::path::Path;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, PgPool};
use stoa_testkit::{Answer, Client, Method, Stack, eventually, field};
use zip::write::SimpleFileOptions;

use crate::support::*;

pub const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/standup-plugin");

pub fn zip_of(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        match content.strip_prefix("-> ") {
            Some(target) => writer.add_symlink(path, target, SimpleFileOptions::default()).unwrap(),
            None => {
                writer.start_file(path, SimpleFileOptions::default()).unwrap();
                writer.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    writer.finish().unwrap().into_inner()
}

/// A request that answers with a plan.
#[derive(Clone)]
pub struct Change {
    person: Client,
    route: String,
    body: Vec<u8>,
}

impl Change {
    /// `route` begins with its method.
    pub fn new(person: &Client, route: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { person: person.clone(), route: route.into(), body: body.into() }
    }

    pub async fn send(&self, query: &[(&str, &str)]) -> Answer {
        let (method, path) = self.route.split_once(' ').unwrap();
        let request = self.person.request(method.parse::<Method>().unwrap(), &format!("/api/v1{path}"));
        Answer::of(request.query(query).body(self.body.clone())).await
    }

    pub async fn preview(&self) -> Value {
        self.send(&[("dry_run", "true")]).await.expect(200)
    }

    /// Its dry run changes nothing, and its real run exactly what that listed. Gives the plan.
    pub async fn checked(&self, stack: &Stack) -> Value {
        let (database, admin) = (stack.database().await, stack.admin().await);
        let (everything_before, files_before) = (everything(stack).await, stored_files(&database).await);
        let states_before = states(&database, &admin).await;
        let mut plan = self.preview().await;
        assert_unchanged(stack, &everything_before).await;
        assert_eq!(plan["applied"], false);

        plan["applied"] = true.into();
        assert_eq!(self.send(&[("plan_id", &field(&plan, "id"))]).await.expect(200), plan);
        let mut expected = files_before;
        for file in plan["file_ops"].as_array().unwrap() {
            let (path, hash) = (field(file, "path"), field(file, "sha256"));
            match &*field(file, "op") {
                "create" => assert_eq!(expected.insert(path, hash), None),
                "overwrite" => assert!(expected.insert(path, hash.clone()).is_some_and(|old| old != hash)),
                _ => assert_eq!(expected.remove(&path), Some(hash)),
            }
        }
        assert_eq!(stored_files(&database).await, expected);

        let states_after = states(&database, &admin).await;
        let subjects = states_before.keys().chain(states_after.keys()).cloned();
        let changed =
            BTreeSet::from_iter(subjects.filter(|it| states_before.get(it) != states_after.get(it)));
        let settings = each(plan["config_ops"].as_array().unwrap(), "key");
        let listed = each(plan["state_ops"].as_array().unwrap(), "subject").into_iter().chain(settings);
        // Hooks and people's data are not among those states, and are looked at by their own tests.
        let is_seen =
            |it: &String| !["hook ", "everyone's ", "audits "].iter().any(|kind| it.starts_with(kind));
        assert_eq!(BTreeSet::from_iter(listed.filter(is_seen)), changed);
        plan
    }

    /// It is refused, with nothing left behind. Gives the reason.
    pub async fn refused(&self, stack: &Stack, status: u16, code: &str) -> String {
        let before = everything(stack).await;
        let reason = field(&self.send(&[]).await.problem(status, code), "detail");
        assert_unchanged(stack, &before).await;
        reason
    }
}

pub fn warnings(plan: &Value) -> String {
    Vec::from_iter(plan["warnings"].as_array().unwrap().iter().filter_map(Value::as_str)).join("\n")
}

/// Each table's rows and each file on the volume, once the workers have nothing left to do.
pub async fn everything(stack: &Stack) -> BTreeMap<String, String> {
    let database = stack.database().await;
    let is_idle = "SELECT FROM team WHERE NOT EXISTS (SELECT FROM uncounted) AND NOT EXISTS (SELECT FROM jobs WHERE finished_at IS NULL)
                   AND NOT EXISTS (SELECT FROM mcp_servers WHERE check_due IS NOT NULL)";
    eventually("the workers' rest", || async {
        sqlx::query(is_idle).fetch_optional(&database).await.unwrap()
    })
    .await;
    // Those two hold heartbeats.
    let tables = "SELECT tablename::text FROM pg_tables
                  WHERE schemaname = 'public' AND tablename NOT IN ('workers', 'scheduler')";
    let mut found = BTreeMap::new();
    for table in sqlx::query_scalar::<_, String>(tables).fetch_all(&database).await.unwrap() {
        let rows =
            format!("SELECT coalesce(md5(string_agg(t::text, '' ORDER BY t::text)), '') FROM {table} t");
        found.insert(table, sqlx::query_scalar(AssertSqlSafe(rows)).fetch_one(&database).await.unwrap());
    }
    list_volume(stack.data_dir(), &mut found);
    found
}

pub async fn assert_unchanged(stack: &Stack, before: &BTreeMap<String, String>) {
    let after = everything(stack).await;
    let changed = before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
    assert_eq!(BTreeSet::from_iter(changed), BTreeSet::new());
}

fn list_volume(folder: &Path, found: &mut BTreeMap<String, String>) {
    for entry in folder.read_dir().unwrap().flatten() {
        let (path, metadata) = (entry.path(), entry.metadata().unwrap());
        if !path.ends_with("postgres") && !path.ends_with("redis") {
            found.insert(
                path.display().to_string(),
                format!("{:?}", metadata.is_file().then(|| std::fs::read(&path))),
            );
            metadata.is_dir().then(|| list_volume(&path, found));
        }
    }
}

async fn stored_files(database: &PgPool) -> BTreeMap<String, String> {
    let select = "SELECT 'skills/' || name || '/' || path, encode(sha256(content), 'hex')
                  FROM skill_files JOIN skills ON id = skill_id WHERE plugin_id IS NULL
                  UNION ALL SELECT 'plugins/' || name || '/' || path, encode(sha256(content), 'hex')
                  FROM plugin_files JOIN plugins ON id = plugin_id";
    sqlx::query_as(select).fetch_all(database).await.unwrap().into_iter().collect()
}

/// By the names that a plan gives them.
async fn states(database: &PgPool, admin: &Client) -> BTreeMap<String, String> {
    let select = "SELECT 'skill ' || name, coalesce(origin::text, '') FROM skills
                  UNION ALL SELECT 'MCP server ' || name, id || ' ' || sealed_credentials FROM mcp_servers
                  UNION ALL SELECT 'command /' || jsonb_object_keys(manifest -> 'commands'), '' FROM plugins WHERE is_active";
    let mut states = BTreeMap::from_iter(sqlx::query_as(select).fetch_all(database).await.unwrap());
    for plugin in items(admin, "/plugins").await.iter().filter(|it| it["status"] != "not_installed") {
        let name = field(plugin, "name");
        states.insert(format!("plugin {name}"), format!("{} {}", plugin["version"], plugin["status"]));
        for setting in plugin["settings"].as_array().unwrap() {
            let value = &setting[if setting["is_set"] == true { "value" } else { "default" }];
            if setting["is_set"] == true || !value.is_null() {
                states.insert(format!("{name}.{}", field(setting, "name")), value.to_string());
            }
        }
    }
    states
}

/// Kills an API process whose transaction has come as far as what `lock` holds.
pub async fn kill_in_mid_install(stack: &Stack, change: &Change, lock: &'static str) {
    let (api, before, database) = (stack.api().await, everything(stack).await, stack.database().await);
    let mut holder = database.begin().await.unwrap();
    sqlx::query(lock).execute(&mut *holder).await.unwrap();
    let change = Change { person: change.person.via(&api), ..change.clone() };
    let has_written =
        "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND backend_xid IS NOT NULL";
    let waiter =
        || async { sqlx::query_scalar::<_, i32>(has_written).fetch_optional(&database).await.unwrap() };
    let backend = tokio::select! {
        answer = change.send(&[]) => panic!("it was not held up: {}", answer.text()),
        backend = async {
            let backend = eventually("the install's first writes", waiter).await;
            api.kill();
            backend
        } => backend,
    };
    api.wait_for_exit().await;
    holder.rollback().await.unwrap();
    wait_until_dead(&backend.to_string()).await;
    assert_unchanged(stack, &before).await;
}
