//! A year of a team's chats, copied straight into the tables.

use std::fmt::Write;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use stoa_testkit::{Client, Stack, field};
use uuid::Uuid;

use crate::words::Words;

pub const PEOPLE_IN_A_PROJECT: usize = 10;
pub const CHATS_OF_EACH: usize = 500;
pub const MESSAGES_IN_A_CHAT: usize = TURNS * ROLES.len();
const TURNS: usize = 10;
const ROLES: [&str; 5] = ["user", "assistant", "tool", "tool", "assistant"];
const CHATS_AT_A_TIME: usize = 500;

const SESSIONS: &str =
    "sessions (id, scope_id, workspace_id, kind, title, title_words, is_task, created_at, updated_at)";
const TASKS: &str = "tasks (id, status, has_result, since, owner_id)";
const JOBS: &str =
    "jobs (id, session_id, user_id, message_id, status, attempt, error_code, error, created_at, finished_at)";
const MESSAGES: &str =
    "messages (id, session_id, number, run_id, role, text, tool_calls, attachments, words, created_at)";

pub struct Person {
    pub client: Client,
    /// Their own and their project's, each with its default workspace.
    places: [(Uuid, Uuid); 2],
}

/// Adds people with their projects and chats, to those who are there.
pub async fn add(stack: &Stack, people: &mut Vec<Person>, count: usize) -> Result<()> {
    let (mut database, first) = (stack.database().await.acquire().await?.detach(), people.len());
    for _ in 0..count / PEOPLE_IN_A_PROJECT {
        let owner = stack.member(&format!("person{}", people.len())).await;
        let project = field(&owner.post("/projects", json!({"name": "Shared"})).await.expect(201), "id");
        people.push(person(&mut database, owner.clone(), &project).await?);
        for _ in 1..PEOPLE_IN_A_PROJECT {
            let member = stack.member(&format!("person{}", people.len())).await;
            let path = format!("/projects/{project}/members/{}", member.id);
            owner.put(&path, json!({"role": "editor"})).await.expect(200);
            people.push(person(&mut database, member, &project).await?);
        }
    }
    fill(&mut database, &people[first..]).await?;
    Ok(database.close().await?)
}

async fn person(database: &mut PgConnection, client: Client, project: &str) -> Result<Person> {
    let mut places = [(client.id.parse()?, Uuid::nil()), (project.parse()?, Uuid::nil())];
    for (scope_id, workspace_id) in &mut places {
        let select = sqlx::query_scalar("SELECT id FROM workspaces WHERE scope_id = $1 AND is_default");
        *workspace_id = select.bind(*scope_id).fetch_one(&mut *database).await?;
    }
    Ok(Person { client: client.with_token(&client.new_api_key().await), places })
}

async fn fill(database: &mut PgConnection, people: &[Person]) -> Result<()> {
    // Building the search index afterwards is several times quicker than keeping it up.
    let select = "SELECT indexname::text, indexdef FROM pg_indexes WHERE tablename = 'messages' AND indexdef LIKE '%gin%'";
    let (index, definition): (String, String) = sqlx::query_as(select).fetch_one(&mut *database).await?;
    let prepare = format!(
        "SET session_replication_role = replica; SET maintenance_work_mem = '1GB'; DROP INDEX {index}"
    );
    sqlx::raw_sql(AssertSqlSafe(prepare)).execute(&mut *database).await?;

    let (total, now, mut words) = (people.len() * CHATS_OF_EACH, Utc::now(), Words::default());
    for start in (0..total).step_by(CHATS_AT_A_TIME) {
        let mut rows = Rows::default();
        for number in start..total.min(start + CHATS_AT_A_TIME) {
            let age = TimeDelta::days(365) / total as i32 * (total - number) as i32;
            rows.add_chat(&people[number % people.len()], number / people.len(), now - age, &mut words)?;
        }
        for (table, rows) in
            [(SESSIONS, rows.sessions), (TASKS, rows.tasks), (JOBS, rows.jobs), (MESSAGES, rows.messages)]
        {
            let mut copy = database.copy_in_raw(&format!("COPY {table} FROM STDIN (NULL '-')")).await?;
            copy.send(rows.as_bytes()).await?;
            copy.finish().await?;
        }
    }
    for statement in [definition.as_str(), "VACUUM ANALYZE", "CHECKPOINT"] {
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut *database).await?;
    }
    Ok(())
}

#[derive(Default)]
struct Rows {
    sessions: String,
    tasks: String,
    jobs: String,
    messages: String,
}

impl Rows {
    /// Of a person's chats three in ten are their project's, one in twenty is a task, and one in fifty has failed.
    fn add_chat(
        &mut self,
        person: &Person,
        number: usize,
        end: DateTime<Utc>,
        words: &mut Words,
    ) -> Result<()> {
        let (scope, workspace) = person.places[usize::from(number % 10 < 3)];
        let (user, is_task) = (&person.client.id, number.is_multiple_of(20));
        let start = end - TimeDelta::seconds(TURNS as i64);
        let (id, title, mark) = (id_at(start), words.prose(4), format!(" {:08x}", scope.as_u128() as u32));
        writeln!(
            self.sessions,
            "{id}\t{scope}\t{workspace}\tchat\t{title}\t{title}\t{is_task}\t{start}\t{end}"
        )?;
        if is_task {
            let newer = (CHATS_OF_EACH - 1 - number) / 20;
            let status = ["in_review", "in_progress", "backlog"].get(newer).unwrap_or(&"done");
            writeln!(self.tasks, "{id}\t{status}\ttrue\t{end}\t{user}")?;
        }
        for turn in 0..TURNS {
            let at = start + TimeDelta::seconds(turn as i64);
            let (run, ids, time) = (id_at(at), ROLES.map(|_| id_at(at)), at.to_string());
            let has_failed = number % 50 == 49 && turn == TURNS - 1;
            let (status, error) =
                if has_failed { ("failed", "model_refused\tRefused.") } else { ("succeeded", "-\t-") };
            writeln!(self.jobs, "{run}\t{id}\t{user}\t{}\t{status}\t1\t{error}\t{time}\t{time}", ids[0])?;
            for (place, (role, length)) in ROLES.into_iter().zip([10, 0, 40, 40, 25]).enumerate() {
                let text = words.prose(length);
                let is_searched = role != "tool" && length > 0;
                let indexed = if is_searched { format!(" {text}").replace(' ', &mark) } else { "-".into() };
                let (own, number) = (ids[place], turn * ROLES.len() + place + 1);
                writeln!(
                    self.messages,
                    "{own}\t{id}\t{number}\t{run}\t{role}\t{text}\t[]\t[]\t{indexed}\t{time}"
                )?;
            }
        }
        Ok(())
    }
}

fn id_at(time: DateTime<Utc>) -> Uuid {
    let random = std::array::from_fn(|_| fastrand::u8(..));
    uuid::Builder::from_unix_timestamp_millis(time.timestamp_millis() as u64, &random).into_uuid()
}
