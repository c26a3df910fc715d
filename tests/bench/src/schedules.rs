//! How late a firing is queued, among many schedules.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};
use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use futures::StreamExt;
use serde::Serialize;
use serde_json::json;
use stoa_testkit::{Client, Stack, field};

const SCHEDULES: usize = 10_000;
const PEOPLE: usize = 20;
/// Of those, so many are due in each of `STEADY_SECONDS` seconds, and then `BURST` in one.
const EACH_SECOND: usize = 50;
const STEADY_SECONDS: usize = 20;
const BURST: usize = 1_000;
/// Time to create those that are to fire, and for the steady ones to end before the burst.
const LEAD: TimeDelta = TimeDelta::seconds(15);
const PATIENCE: Duration = Duration::from_secs(120);

/// From a firing's time to the writing of its run, in ms.
#[derive(Serialize)]
pub struct Lateness {
    steady: Spread,
    burst: Spread,
}

#[derive(Serialize)]
struct Spread {
    median: f64,
    worst: f64,
}

pub async fn measure(stack: &Stack) -> Result<Lateness> {
    stack.model.stop_recording();
    let mut people = Vec::new();
    for number in 0..PEOPLE {
        people.push(stack.member(&format!("person{number}")).await);
    }
    let steady_count = EACH_SECOND * STEADY_SECONDS;
    let idle =
        (0..SCHEDULES - steady_count - BURST).map(|number| format!("{} {} 29 2 *", number % 60, number % 24));
    create(&people, idle).await;

    let start = Utc::now().trunc_subsecs(0) + LEAD;
    let burst_at = start + TimeDelta::seconds(STEADY_SECONDS as i64) + LEAD;
    let steady =
        (0..steady_count).map(|number| daily_at(start + TimeDelta::seconds((number / EACH_SECOND) as i64)));
    let steady = create(&people, steady).await;
    let burst = create(&people, std::iter::repeat_n(daily_at(burst_at), BURST)).await;
    ensure!(Utc::now() < start, "the schedules were not created in time");

    // Asking earlier would add to what is measured.
    tokio::time::sleep((burst_at + LEAD - Utc::now()).to_std()?).await;
    let both = async { Ok(Lateness { steady: spread(&steady).await?, burst: spread(&burst).await? }) };
    tokio::time::timeout(PATIENCE, both).await?
}

fn daily_at(time: DateTime<Utc>) -> String {
    time.format("%M %H * * * %S").to_string()
}

async fn create(people: &[Client], whens: impl Iterator<Item = String>) -> Vec<(&Client, String)> {
    let create = async |(when, person): (String, &Client)| {
        let new = json!({"name": "Report", "prompt": "Hello", "schedule": when});
        field(&person.post("/schedules", new).await.expect(201), "id")
    };
    let ids: Vec<String> =
        futures::stream::iter(whens.zip(people.iter().cycle())).map(create).buffered(8).collect().await;
    people.iter().cycle().zip(ids).collect()
}

async fn spread(schedules: &[(&Client, String)]) -> Result<Spread> {
    let mut late = Vec::new();
    for (person, id) in schedules {
        let firings = person.get(&format!("/schedules/{id}/runs")).await.expect(200)["items"].take();
        ensure!(firings.as_array().map(Vec::len) == Some(1), "a schedule fired as {firings}");
        let run = person.wait_for_run(&field(&firings[0], "run_id")).await;
        ensure!(run["status"] == "succeeded", "a firing ended as {run}");
        let time = |name| field(&firings[0], name).parse::<DateTime<Utc>>();
        late.push((time("created_at")? - time("due_at")?).as_seconds_f64() * 1e3);
    }
    late.sort_by(f64::total_cmp);
    Ok(Spread { median: late[late.len() / 2], worst: late[late.len() - 1] })
}

impl fmt::Display for Lateness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nAmong {SCHEDULES} schedules, a firing is queued this long after its time:")?;
        for (load, Spread { median, worst }) in
            [(format!("{EACH_SECOND} a second"), &self.steady), (format!("{BURST} at once"), &self.burst)]
        {
            writeln!(f, "- with {load}, {median:.0} ms at the median and {worst:.0} ms at worst")?;
        }
        Ok(())
    }
}
