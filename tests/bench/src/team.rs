//! What a team's board costs: listing many tasks, and finding a change among many files.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::StreamExt;
use serde::Serialize;
use serde_json::{Value, json};
use stoa_testkit::{Client, Script, Stack, field};

const TASKS: usize = 2_000;
const WORKSPACES: usize = 8;
const FOLDERS: usize = 200;
const FILES_IN_EACH: usize = 100;
const SAMPLES: usize = 15;
/// Stoa reads a file again for as long as its times are this fresh.
const SETTLING: Duration = Duration::from_secs(3);

/// Medians.
#[derive(Serialize)]
pub struct Team {
    board_ms: f64,
    inbox_ms: f64,
    first_scan_ms: f64,
    /// A whole turn that changes one file, with its two scans.
    change_found_ms: f64,
}

pub async fn measure(stack: &Stack) -> Result<Team> {
    stack.model.stop_recording();
    let admin = stack.admin().await;
    let admin = admin.with_token(&admin.new_api_key().await);
    fill_board(&admin).await?;
    let board_ms = median(async |_| drop(admin.get("/board").await.expect(200))).await;
    let inbox_ms = median(async |_| drop(admin.get("/inbox").await.expect(200))).await;

    let chat = field(&admin.new_session().await, "id");
    let making = format!(
        "for d in $(seq {FOLDERS}); do mkdir $d; for f in $(seq {FILES_IN_EACH}); do printf '%2000s\\n' $d/$f > $d/$f; done; done"
    );
    // By a run of the OpenAI route's, which is never scanned.
    let body =
        json!({"model": "stoa", "messages": [{"role": "user", "content": command(&making).to_string()}]});
    admin
        .request(reqwest::Method::POST, "/v1/chat/completions")
        .json(&body)
        .send()
        .await?
        .error_for_status()?;
    tokio::time::sleep(SETTLING).await;
    let change = async |number: usize| {
        let run = admin.send(&chat, command(&format!("echo more >> 7/{}", number + 1))).await;
        admin.run_events(&run).await.rest().await;
    };
    let began = Instant::now();
    change(SAMPLES).await;
    let first_scan_ms = began.elapsed().as_secs_f64() * 1e3;
    let change_found_ms = median(change).await;
    let found = admin.get(&format!("/sessions/{chat}/changes")).await.expect(200);
    ensure!(
        found["totals"] == json!({"files": SAMPLES + 1, "added": SAMPLES + 1, "removed": 0}),
        "found {}",
        found["totals"]
    );
    Ok(Team { board_ms, inbox_ms, first_scan_ms, change_found_ms })
}

/// A quarter in each column. All but the backlog have really run, and changed a file.
async fn fill_board(admin: &Client) -> Result<()> {
    let project = field(&admin.post("/projects", json!({"name": "Board"})).await.expect(201), "id");
    let fill = async |_| {
        let workspace =
            admin.post("/workspaces", json!({"name": "Work", "project_id": project})).await.expect(201);
        for number in 0..TASKS / WORKSPACES {
            let script =
                Script::new().call("write_file", json!({"path": "notes", "content": number.to_string()}));
            let status = if number % 4 == 0 { "backlog" } else { "in_progress" };
            let new = json!({"text": format!("Task {number}\n{script}"), "project_id": project, "workspace_id": workspace["id"], "status": status});
            let task = admin.post("/tasks", new).await.expect(201);
            if let Some(run) = task["run_id"].as_str() {
                admin.run_events(run).await.rest().await;
                let status = ["in_progress", "in_review", "done"][number % 4 - 1];
                admin
                    .patch(&format!("/tasks/{}", field(&task, "id")), json!({"status": status}))
                    .await
                    .expect(200);
            }
        }
    };
    futures::stream::iter(0..WORKSPACES).for_each_concurrent(None, fill).await;
    let board = admin.get("/board").await.expect(200);
    let total: u64 = board["columns"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| &it["total"])
        .filter_map(Value::as_u64)
        .sum();
    ensure!(total == TASKS as u64, "the board has {total} tasks");
    Ok(())
}

fn command(line: &str) -> Script {
    Script::new().call("terminal", json!({"command": line}))
}

async fn median(work: impl AsyncFn(usize)) -> f64 {
    let mut times = Vec::new();
    for number in 0..SAMPLES {
        let began = Instant::now();
        work(number).await;
        times.push(began.elapsed());
    }
    times.sort_unstable();
    times[SAMPLES / 2].as_secs_f64() * 1e3
}

impl fmt::Display for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { board_ms, inbox_ms, first_scan_ms, change_found_ms } = self;
        writeln!(
            f,
            "\nWith {TASKS} tasks the board answers in {board_ms:.0} ms, and the inbox in {inbox_ms:.0} ms."
        )?;
        let files = FOLDERS * FILES_IN_EACH;
        writeln!(
            f,
            "Among {files} files, a turn that changes one takes {change_found_ms:.0} ms, and the first {first_scan_ms:.0} ms."
        )
    }
}
