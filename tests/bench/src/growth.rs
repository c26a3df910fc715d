//! How the daily reads slow down between a team of 20 and one of 200.

use std::fmt;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;
use stoa_testkit::{Stack, field};

use crate::report::percentile;
use crate::seeding::{self, CHATS_OF_EACH, MESSAGES_IN_A_CHAT, Person};
use crate::words::Words;

const PEOPLE: usize = 200;
const SAMPLES: usize = 200;
const WARM_UP: usize = 20;
/// From this rank on, a word is in about one message of ten thousand.
const RARE: usize = 15_000;

#[derive(Clone, Copy)]
enum Read {
    Chats,
    Messages,
    Board,
    Inbox,
    RareWord,
    CommonWord,
}

const READS: [(Read, &str); 6] = [
    (Read::Chats, "The chat list"),
    (Read::Messages, "A page of messages"),
    (Read::Board, "The board"),
    (Read::Inbox, "The inbox"),
    (Read::RareWord, "Search, a rare word"),
    (Read::CommonWord, "Search, a common word"),
];

#[derive(Serialize)]
pub struct Growth(Vec<Times>);

/// The 95th percentiles.
#[derive(Serialize)]
struct Times {
    read: &'static str,
    tenth_ms: f64,
    whole_ms: f64,
}

pub async fn measure(stack: &Stack) -> Result<Growth> {
    let (mut people, mut times) = (Vec::new(), Vec::new());
    for count in [PEOPLE / 10, PEOPLE - PEOPLE / 10] {
        seeding::add(stack, &mut people, count).await?;
        for (read, _) in READS {
            times.push(time(&people, read).await?);
        }
    }
    let (tenth, whole) = times.split_at(READS.len());
    let row = |at: usize| Times { read: READS[at].1, tenth_ms: tenth[at], whole_ms: whole[at] };
    Ok(Growth((0..READS.len()).map(row).collect()))
}

/// Each request is another person's, so that the larger team's are spread over all its data.
async fn time(people: &[Person], read: Read) -> Result<f64> {
    let (words, mut times, mut empty) = (Words::default().all, Vec::new(), 0);
    for (number, person) in people.iter().cycle().take(WARM_UP + SAMPLES).enumerate() {
        let path = match read {
            Read::Chats => "/sessions".into(),
            Read::Messages => {
                let chats = person.client.get("/sessions?limit=200").await.expect(200);
                format!("/sessions/{}/messages", field(&chats["items"][number % 200], "id"))
            }
            Read::Board => "/board".into(),
            Read::Inbox => "/inbox".into(),
            Read::RareWord => format!("/search?q={}", words[RARE + number]),
            Read::CommonWord => format!("/search?q={}", words[number % 3]),
        };
        let start = Instant::now();
        let answer = person.client.get(&path).await;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        let answer = answer.expect(200);
        let count = |items: &Value| items.as_array().map_or(0, Vec::len);
        match read {
            Read::Messages => ensure!(count(&answer["items"]) == MESSAGES_IN_A_CHAT, "{path} is not whole"),
            Read::Board => ensure!(answer["columns"][2]["total"].as_u64() > Some(0), "nothing is in review"),
            Read::Inbox => ensure!(count(&answer["items"]) > 1, "the inbox is nearly empty"),
            Read::Chats | Read::CommonWord => ensure!(answer["next_cursor"].is_string(), "{path} is short"),
            Read::RareWord => empty += usize::from(count(&answer["items"]) == 0),
        }
    }
    ensure!(empty < SAMPLES / 4, "{empty} searches found nothing");
    Ok(percentile(times.into_iter().skip(WARM_UP), 95))
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (chats, messages) = (PEOPLE * CHATS_OF_EACH, PEOPLE * CHATS_OF_EACH * MESSAGES_IN_A_CHAT);
        writeln!(
            f,
            "\n| 95th percentile, ms | A tenth | {PEOPLE} people, {chats} chats, {messages} messages |\n|---|--:|--:|"
        )?;
        self.0
            .iter()
            .try_for_each(|it| writeln!(f, "| {} | {:.1} | {:.1} |", it.read, it.tenth_ms, it.whole_ms))
    }
}
