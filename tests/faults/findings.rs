//! What must hold once the faults are over. Each function says what does not.

use std::collections::HashMap;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, PgPool};
use stoa_testkit::{Event, field, token_text};

use super::cluster::Cluster;
use super::people::{IMPORTED_CHATS, IMPORTED_TEXTS, Person, Seen, TOKENS};
use crate::support::*;

/// A fault, and a query for the ids that have it.
const IN_THE_DATABASE: [(&str, &str); 12] = [
    (
        "a message was stored more than once",
        "SELECT split_part(text, E'\\n', 1) FROM messages WHERE role = 'user' AND text ~ '^m[0-9]+x' GROUP BY 1 HAVING count(*) > 1",
    ),
    (
        "more than one run in twenty was given up on",
        "SELECT count(error_code) FROM jobs HAVING count(error_code) * 20 > count(*)",
    ),
    (
        "a run failed for another reason than that it was given up on",
        "SELECT id || ' ' || coalesce(error, status) FROM jobs
         WHERE status <> 'succeeded' AND coalesce(error_code, '') NOT IN ('workers_lost', 'model_unavailable')",
    ),
    (
        "a chat's messages are not numbered from one without a gap",
        "SELECT session_id FROM messages GROUP BY 1 HAVING max(number) IS DISTINCT FROM count(*)",
    ),
    (
        "a run's messages have another's among them",
        "SELECT run_id FROM messages WHERE run_id IS NOT NULL GROUP BY 1 HAVING max(number) - min(number) + 1 <> count(*)",
    ),
    (
        "the calls of a reply are not followed by their results, one each",
        "SELECT m.id FROM messages m, jsonb_array_elements(tool_calls) WITH ORDINALITY call (it, place)
         WHERE NOT EXISTS (SELECT FROM messages WHERE session_id = m.session_id AND number = m.number + place AND tool_call_id = it ->> 'id')
         UNION ALL
         SELECT run_id FROM messages GROUP BY 1 HAVING sum(jsonb_array_length(tool_calls)) <> count(tool_call_id)",
    ),
    (
        "a run that succeeded has not exactly one answer",
        "SELECT jobs.id FROM jobs JOIN messages m ON m.session_id = jobs.session_id AND run_id = jobs.id WHERE status = 'succeeded'
         GROUP BY 1 HAVING count(*) FILTER (WHERE role = 'assistant' AND tool_calls = '[]') <> 1",
    ),
    (
        "a chat's usage is not that of its calls",
        "SELECT s.id FROM sessions s JOIN jobs ON session_id = s.id JOIN model_calls c ON run_id = jobs.id GROUP BY 1
         HAVING (s.input_tokens, s.output_tokens) <> (sum(c.input_tokens), sum(c.output_tokens)) OR abs(s.cost - sum(c.cost)) > 1e-9",
    ),
    (
        "a run's whole replies and its exactly counted calls differ in number",
        "SELECT id FROM jobs WHERE (SELECT count(*) FROM model_calls WHERE run_id = jobs.id AND NOT estimated) <> (
             SELECT count(*) FROM messages WHERE session_id = jobs.session_id AND run_id = jobs.id AND role = 'assistant' AND NOT incomplete)",
    ),
    ("an approval is left over", "SELECT id FROM approvals WHERE status <> 'answered'"),
    (
        "a card is not where its run's end puts it",
        "SELECT t.id FROM tasks t JOIN jobs ON session_id = t.id WHERE (t.status = 'in_review') <> (jobs.status = 'succeeded')",
    ),
    (
        "a schedule has not fired once and finished",
        "SELECT id FROM schedules WHERE status <> 'finished' OR (SELECT count(*) FROM firings WHERE schedule_id = id) <> 1",
    ),
];

pub async fn figures(database: &PgPool) -> String {
    let select = "SELECT json_build_object(
        'runs', (SELECT json_object_agg(ending, count) FROM (SELECT coalesce(error_code, status) ending, count(*) FROM jobs GROUP BY 1) it),
        'results', (SELECT json_object_agg(outcome, count) FROM (
            SELECT tool ->> 'outcome' outcome, count(*) FROM messages WHERE tool IS NOT NULL GROUP BY 1) it),
        'subagents', (SELECT count(parent_id) FROM jobs), 'approvals', (SELECT count(*) FROM approvals),
        'tasks', (SELECT count(*) FROM tasks), 'firings', (SELECT count(*) FROM firings),
        'imports', (SELECT count(finished_at) FROM imports))::text";
    sqlx::query_scalar(select).fetch_one(database).await.unwrap()
}

pub async fn all(
    cluster: &Cluster<'_>,
    database: &PgPool,
    people: &[Person<'_>],
    seen: &[Seen],
) -> Vec<String> {
    let mut findings = Vec::new();
    for (fault, query) in IN_THE_DATABASE {
        let select = sqlx::query_scalar(AssertSqlSafe(format!("SELECT id::text FROM ({query}) found (id)")));
        let ids: Vec<String> = select.fetch_all(database).await.unwrap();
        findings.extend(ids.iter().map(|id| format!("{fault}: {id}")));
    }
    for seen in seen {
        findings.extend(match seen {
            Seen::Run { run_id, events } => of_run(database, run_id, events).await,
            Seen::Import { mark, ended } => of_import(database, mark, ended).await,
        });
    }
    findings.extend(of_commands(database, people).await);
    findings.extend(of_processes(cluster));
    findings
}

async fn of_run(database: &PgPool, run_id: &str, events: &[Event]) -> Option<String> {
    let select = "SELECT status, (SELECT text FROM messages WHERE session_id = jobs.session_id AND run_id = jobs.id ORDER BY number DESC LIMIT 1),
                         (SELECT coalesce(sum(output_tokens), 0)::bigint FROM model_calls WHERE run_id = jobs.id)
                  FROM jobs WHERE id = $1::uuid";
    let found = sqlx::query_as(select).bind(run_id).fetch_optional(database).await.unwrap();
    let Some::<(String, String, i64)>((status, text, tokens)) = found else {
        return Some(format!("the accepted run {run_id} is gone"));
    };
    let done = &events.last().unwrap().data;
    if (&done["status"], &done["usage"]["output_tokens"]) != (&json!(status), &json!(tokens)) {
        Some(format!("run {run_id} is {status} with {tokens} tokens, and its watcher was told {done}"))
    } else if status == "succeeded" && (text != token_text(TOKENS) || shown_text(events) != text) {
        Some(format!(
            "run {run_id} stored {text:?}, and its watcher saw {:?} in {events:?}",
            shown_text(events)
        ))
    } else {
        None
    }
}

async fn of_import(database: &PgPool, mark: &str, ended: &Value) -> Option<String> {
    let select = "SELECT ARRAY (SELECT text FROM messages WHERE session_id = s.id ORDER BY number) FROM sessions s WHERE starts_with(source_id, $1)";
    let chats: Vec<Vec<String>> = sqlx::query_scalar(select).bind(mark).fetch_all(database).await.unwrap();
    let is_whole = chats == [IMPORTED_TEXTS; IMPORTED_CHATS]
        && ["imported", "unchanged"]
            .map(|it| ended["counts"][0][it].as_u64())
            .into_iter()
            .sum::<Option<u64>>()
            == Some(IMPORTED_CHATS as u64);
    (!is_whole).then(|| format!("the import {mark} left {} chats, and reports {ended}", chats.len()))
}

/// Each command adds its own line to a file.
async fn of_commands(database: &PgPool, people: &[Person<'_>]) -> Vec<String> {
    let mut times = HashMap::<String, usize>::new();
    for Person { client, workspace, .. } in people {
        let effects = client.read_file(workspace, "effects").await.unwrap();
        effects.lines().for_each(|line| *times.entry(line.to_owned()).or_default() += 1);
    }
    let select = "SELECT split_part(it ->> 'arguments', ' ', 2), result.tool ->> 'outcome'
                  FROM messages m, jsonb_array_elements(m.tool_calls) it, messages result
                  WHERE it ->> 'name' = 'terminal' AND result.session_id = m.session_id AND result.tool_call_id = it ->> 'id'";
    let mut findings = Vec::new();
    for (line, outcome) in sqlx::query_as::<_, (String, String)>(select).fetch_all(database).await.unwrap() {
        let count = times.remove(&line).unwrap_or(0);
        if count > 1 || count == 0 && outcome == "succeeded" {
            findings.push(format!("the command {line} ran {count} times, and its result is {outcome}"));
        }
    }
    findings.extend(times.keys().map(|line| format!("the command {line} ran, and no chat says so")));
    findings
}

fn of_processes(cluster: &Cluster<'_>) -> Vec<String> {
    let (mut findings, mut endings) = (Vec::new(), HashMap::<String, usize>::new());
    for node in cluster.apis.iter().chain(&cluster.workers) {
        findings.extend(
            node.process().exit_status().map(|status| format!("a process ended by itself: {status}")),
        );
        for line in node.processes.lock().iter().map(|process| process.logs()).collect::<String>().lines() {
            let record: Value = line.parse().unwrap_or_default();
            if record["message"] == "run ended" {
                *endings.entry(field(&record["span"], "run_id")).or_default() += 1;
            } else if line.contains("panicked") {
                findings.push(line.to_owned());
            }
        }
    }
    findings.extend(
        endings.iter().filter(|(_, count)| **count > 1).map(|(id, _)| format!("run {id} ended twice")),
    );
    let workspaces = cluster.stack.data_dir().join("workspaces");
    for process in std::fs::read_dir("/proc").unwrap().flatten() {
        if process.path().join("cwd").read_link().is_ok_and(|folder| folder.starts_with(&workspaces)) {
            findings.push(format!("the command {:?} is still running", process.file_name()));
        }
    }
    findings
}
