//! People go on working while everything around them breaks, and afterwards nothing is lost or done twice.
//!
//! The seed fixes what is asked for and the order of the faults. Where each fault lands is up to the machine.

mod cluster;
mod findings;
mod havoc;
mod people;

use std::time::Instant;

use futures::future::join_all;
use stoa_testkit::{Stack, eventually, number_in};

use self::cluster::Cluster;
use self::havoc::Havoc;
use self::people::Person;
use crate::support::*;

const PEOPLE: usize = 4;

/// What is wrong afterwards.
async fn weather(stack: &Stack, turns: usize) -> Vec<String> {
    let (seed, start) = (number_in("STOA_TEST_SEED", 1) as u64, Instant::now());
    let mut random = fastrand::Rng::with_seed(seed);
    let (cluster, havoc) = (Cluster::start(stack).await, Havoc::default());
    let people = join_all((0..PEOPLE).map(|number| Person::join(&cluster, number))).await;
    let at_once = (turns / 100).clamp(20, 80);
    let lanes = people.iter().cycle().take(at_once).enumerate();
    let work = lanes.map(|(lane, person)| person.work(lane, turns / at_once, random.fork(), &havoc));
    let work = join_all(Vec::from_iter(work));
    let (seen, faults) = (havoc.during(&cluster, random, work).await, havoc.counts());

    let database = stack.database().await;
    eventually("the last run's end", || async {
        let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM jobs WHERE finished_at IS NULL");
        count.fetch_one(&database).await.ok().filter(|count| *count == 0)
    })
    .await;
    let seen = Vec::from_iter(seen.into_iter().flatten());
    eprintln!("Seed {seed}, {} turns in {:.0?}. Faults: {faults:?}", seen.len(), start.elapsed());
    eprintln!("{}", findings::figures(&database).await);
    findings::all(&cluster, &database, &people, &seen).await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_is_lost_or_done_twice_while_everything_breaks() {
    let stack = stack_with_short_leases().start().await;
    let findings = weather(&stack, number_in("STOA_TEST_TURNS", 200)).await;
    assert!(findings.is_empty(), "{findings:#?}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "it tests the test above, and takes as long"]
async fn without_the_mark_of_a_started_call_commands_are_found_to_run_twice() {
    let stack = stack_with_short_leases().start().await;
    let forget_marks = "CREATE FUNCTION forget() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.started_call = NULL; RETURN NEW; END';
                        CREATE TRIGGER forget BEFORE UPDATE ON jobs FOR EACH ROW EXECUTE FUNCTION forget()";
    sqlx::raw_sql(forget_marks).execute(&stack.database().await).await.unwrap();
    let findings = weather(&stack, 300).await;
    assert!(findings.iter().any(|finding| finding.contains("ran 2 times")), "{findings:#?}");
}
