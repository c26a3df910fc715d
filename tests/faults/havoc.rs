//! One fault after another. What one has broken off is still being taken over when the next comes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use stoa_testkit::{Condition, Link, eventually};
use tokio::time::sleep;

use super::cluster::{Cluster, Node};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    KillWorker,
    StopWorker,
    PauseWorker,
    KillApi,
    PauseApi,
    WipeRedis,
    RestartRedis,
    CrashPostgres,
    BreakPostgresLink,
    BreakRedisLink,
    BreakModelLink,
}

/// Dealt like cards, so that a short test meets them all.
const DECK: [Fault; 15] = {
    use Fault::*;
    [
        KillWorker, KillWorker, KillWorker, StopWorker, PauseWorker, KillApi, PauseApi, WipeRedis,
        RestartRedis, CrashPostgres, BreakPostgresLink, BreakPostgresLink, BreakRedisLink, BreakModelLink,
        BreakModelLink,
    ]
};

/// The faults that it has caused.
#[derive(Default)]
pub struct Havoc(RefCell<Vec<Fault>>);

impl Havoc {
    pub async fn during<T>(
        &self,
        cluster: &Cluster<'_>,
        mut random: Rng,
        work: impl Future<Output = T>,
    ) -> T {
        let is_over = Cell::new(false);
        let havoc = async {
            let mut deck = Vec::new();
            while !is_over.get() {
                if deck.is_empty() {
                    deck = DECK.to_vec();
                    random.shuffle(&mut deck);
                }
                let fault = deck.pop().unwrap();
                sleep(Duration::from_millis(random.u64(200..1_500))).await;
                cause(fault, cluster, &mut random).await;
                self.0.borrow_mut().push(fault);
            }
        };
        let work = async {
            let result = work.await;
            is_over.set(true);
            result
        };
        tokio::join!(work, havoc).0
    }

    pub fn has_dealt_all(&self) -> bool {
        self.0.borrow().len() >= DECK.len()
    }

    pub fn counts(&self) -> BTreeMap<Fault, usize> {
        let mut counts = BTreeMap::new();
        self.0.borrow().iter().for_each(|fault| *counts.entry(*fault).or_default() += 1);
        counts
    }
}

async fn cause(fault: Fault, cluster: &Cluster<'_>, random: &mut Rng) {
    let stack = cluster.stack;
    let (api, worker) = (random.choice(&cluster.apis).unwrap(), random.choice(&cluster.workers).unwrap());
    let either = if random.u8(..3) == 0 { api } else { worker };
    // On both sides of a lease's length.
    let a_while = Duration::from_millis(random.u64(300..4_500));
    match fault {
        Fault::KillWorker => replace(worker, cluster).await,
        Fault::KillApi => replace(api, cluster).await,
        Fault::StopWorker => {
            assert!(worker.process().terminate().await.success());
            worker.start_process(stack).await;
        }
        Fault::PauseWorker => pause(worker, a_while).await,
        Fault::PauseApi => pause(api, a_while).await,
        Fault::WipeRedis => stack.wipe_redis().await,
        Fault::RestartRedis | Fault::CrashPostgres => {
            if fault == Fault::RestartRedis {
                stack.crash_redis().await
            } else {
                stack.crash_postgres().await
            }
            let is_ready = async || stack.anonymous().request(reqwest::Method::GET, "/readyz").send().await;
            eventually("the stores' return", || async {
                is_ready().await.ok().filter(|it| it.status() == 200)
            })
            .await;
        }
        Fault::BreakPostgresLink => spoil(&either.postgres, a_while, random).await,
        Fault::BreakRedisLink => spoil(&either.redis, a_while, random).await,
        Fault::BreakModelLink => spoil(&cluster.model, a_while / 2, random).await,
    }
}

async fn replace(node: &Node, cluster: &Cluster<'_>) {
    assert_eq!(node.process().exit_status(), None, "a process ended by itself");
    node.process().kill();
    node.start_process(cluster.stack).await;
}

async fn pause(node: &Node, length: Duration) {
    node.process().pause().await;
    sleep(length).await;
    node.process().resume();
}

async fn spoil(link: &Link, length: Duration, random: &mut Rng) {
    use Condition::*;
    let slow = Slow(Duration::from_millis(random.u64(20..200)));
    // Deaf and then cut is a write that lands, and whose writer never hears of it.
    let stages = [[slow, slow], [Stalled, Stalled], [Deaf, Cut], [Deaf, Cut], [slow, Cut], [Cut, Cut]];
    for condition in random.choice(stages).unwrap() {
        link.set(condition);
        sleep(length / 2).await;
    }
    link.set(Sound);
}
