//! What idle event streams cost one API process.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::{StreamExt, stream};
use serde::Serialize;
use stoa_testkit::Stack;

use crate::tree;

const PEOPLE: usize = 50;
const COUNTS: [usize; 2] = [500, 5_000];
const OPENED_AT_ONCE: usize = 50;
/// Long enough for every stream's heartbeat.
const PERIOD: Duration = Duration::from_secs(20);

#[derive(Serialize)]
pub struct Streams(Vec<Held>);

#[derive(Serialize)]
struct Held {
    streams: usize,
    postgres_connections: i64,
    redis_connections: usize,
    api_mib: f64,
    cpu_ms_per_s: f64,
}

pub async fn measure(stack: &Stack) -> Result<Streams> {
    let (mut people, mut open, mut all) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..PEOPLE {
        people.push(stack.member(&format!("person{number}")).await);
    }
    let (database, mut redis, root) = (stack.database().await, stack.redis().await, stack.up().pid());
    for streams in COUNTS {
        let more =
            stream::iter(open.len()..streams).map(|number| people[number % PEOPLE].events("/events", None));
        open.extend(more.buffered(OPENED_AT_ONCE).collect::<Vec<_>>().await);
        let before = tree::cpu_ms(root);
        tokio::time::sleep(PERIOD).await;
        let count =
            sqlx::query_scalar("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'stoa'");
        let clients: String = redis::cmd("CLIENT").arg("LIST").query_async(&mut redis).await?;
        all.push(Held {
            streams,
            cpu_ms_per_s: tree::cpu_ms(root).since(&before, PERIOD.as_secs_f64()).total,
            postgres_connections: count.fetch_one(&database).await?,
            // One of them is asking.
            redis_connections: clients.lines().count() - 1,
            api_mib: tree::memory_mib(root).stoa,
        });
    }
    let mut chats = Vec::new();
    for person in &people {
        chats.push(person.new_session().await);
    }
    for (stream, chat) in open.iter_mut().zip(chats.iter().cycle()) {
        let heard = stream.until("change").await.pop();
        ensure!(heard.is_some_and(|it| it.data["id"] == chat["id"]), "a stream missed its person's new chat");
    }
    Ok(Streams(all))
}

impl fmt::Display for Streams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "\n| Idle streams | Postgres connections | Redis connections | API, MiB | CPU a second, ms |"
        )?;
        writeln!(f, "|--:|--:|--:|--:|--:|")?;
        for Held { streams, postgres_connections, redis_connections, api_mib, cpu_ms_per_s } in &self.0 {
            writeln!(
                f,
                "| {streams} | {postgres_connections} | {redis_connections} | {api_mib:.0} | {cpu_ms_per_s:.1} |"
            )?;
        }
        Ok(())
    }
}
