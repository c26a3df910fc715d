//! Firing exactly once: across lost workers, changes of the clocks and downtime.

use chrono::{DateTime, Datelike, SubsecRound, TimeDelta, Utc};
use futures::StreamExt;
use serde_json::json;
use stoa_store::Store;
use stoa_store::schedules::{firing, history};
use stoa_testkit::{Script, Stack, eventually, field, within};

use crate::support::*;

/// What a worker's tick does, at times of the test's choosing. The stack's own workers keep to the real
/// time, at which nothing here is due.
struct Clock(Store);

impl Clock {
    async fn of(stack: &Stack) -> Self {
        Self(Store {
            database: stoa_store::database::Database::connect(&stack.setting("STOA_DATABASE_URL"), 4)
                .await
                .unwrap(),
            redis: stoa_store::redis::Redis::connect(&stack.setting("STOA_REDIS_URL")).await.unwrap(),
            volume: stoa_store::volume::Volume::open(stack.data_dir()).unwrap(),
            keys: stoa_store::keys::Keys::new(&stack.setting("STOA_SECRET_KEY").into()).unwrap(),
            runs_per_user: 32,
        })
    }

    /// Three workers tick at once. Returns when what they have fired has ended.
    async fn strike(&self, now: DateTime<Utc>, schedule: &Schedule) {
        let fired = futures::future::join_all([(); 3].map(|()| firing::fire_due(&self.0, now))).await;
        if fired.into_iter().map(Result::unwrap).sum::<usize>() > 0 {
            schedule.firing_once(|it| it["status"] == "succeeded").await;
        }
    }
}

fn at(time: &str) -> DateTime<Utc> {
    time.parse().unwrap()
}

#[tokio::test]
async fn the_clock_changes_and_leap_day_each_fire_once() {
    let stack = stack().start().await;
    let (ann, clock) = (stack.member("ann").await, Clock::of(&stack).await);
    let database = stack.database().await;
    #[rustfmt::skip]
    let cases: [(&str, &str, &str, &[&str]); 8] = [
        ("Europe/Berlin", "30 2 * * *", "2090-03-25T23:00:00Z", &["03-26T01:00"]),
        ("Europe/Berlin", "30 2 * * *", "2090-10-28T23:00:00Z", &["10-29T00:30"]),
        ("America/New_York", "0,30 2,3 * * *", "2090-03-12T05:00:00Z", &["03-12T07:00", "03-12T07:30"]),
        ("America/New_York", "30 1,2 * * *", "2090-11-05T04:00:00Z", &["11-05T05:30", "11-05T07:30"]),
        ("Australia/Lord_Howe", "daily at 2:15", "2090-09-30T14:00:00Z", &["09-30T15:30"]),
        ("Australia/Lord_Howe", "daily at 1:45", "2090-04-01T13:00:00Z", &["04-01T14:45"]),
        ("Asia/Kolkata", "last day of every month at 9am", "2092-02-29T01:00:00Z", &["02-29T03:30"]),
        ("Asia/Kolkata", "last day of every month at 9am", "2092-02-28T01:00:00Z", &[]),
    ];
    for (zone, when, start, expected) in cases {
        let (schedule, start) =
            (Schedule::with(&ann, json!({"schedule": when, "timezone": zone})).await, at(start));
        // It fires at the start of the night, and from there finds its own times.
        let skip_ahead =
            sqlx::query("UPDATE schedules SET next_run_at = $1 WHERE status = 'active'").bind(start);
        skip_ahead.execute(&database).await.unwrap();
        for tick in 0..=24 {
            clock.strike(start + TimeDelta::minutes(10 * tick), &schedule).await;
        }
        let firings = schedule.firings().await;
        let due: Vec<String> = each(&firings, "due_at").into_iter().rev().skip(1).collect();
        let expected: Vec<String> =
            expected.iter().map(|time| format!("{}-{time}:00Z", start.year())).collect();
        assert_eq!(due, expected, "{when} in {zone}");
        assert!(firings.iter().all(|it| it["missed"] == 0));
        schedule.ask_to("pause").await.expect(200);
    }
}

#[tokio::test]
async fn after_a_days_downtime_it_fires_once_and_records_what_it_missed() {
    let stack = stack().start().await;
    let (ann, clock) = (stack.member("ann").await, Clock::of(&stack).await);
    let hourly = Schedule::of(&ann, "every 1h", "Hello").await;
    let once = Schedule::of(&ann, "in 2 hours", "Hello").await;
    let first = at(&field(&hourly.get().await, "next_run_at"));
    for _ in 0..2 {
        clock.strike(first + TimeDelta::minutes(24 * 60 + 10), &hourly).await;
    }

    let firings = hourly.firings().await;
    assert_eq!((firings.len(), &firings[0]["missed"]), (1, &json!(24)));
    assert_eq!(
        ["missed_since", "due_at"].map(|name| at(&field(&firings[0], name))),
        [first, first + TimeDelta::days(1)]
    );
    assert_eq!(at(&field(&hourly.get().await, "next_run_at")), first + TimeDelta::hours(25));
    assert_eq!((once.firings().await.len(), &once.get().await["status"]), (1, &json!("finished")));

    // Even if its next time were put back, the row of that time stands in the way.
    let rewind = sqlx::query("UPDATE schedules SET next_run_at = $1 WHERE status = 'active'").bind(first);
    rewind.execute(&stack.database().await).await.unwrap();
    clock.strike(first + TimeDelta::days(1), &hourly).await;
    assert_eq!((hourly.firings().await.len(), items(&ann, "/sessions?kind=cron").await.len()), (1, 2));
}

#[tokio::test]
async fn a_one_off_whose_time_comes_during_a_run_now_waits_for_that() {
    let stack = stack().start().await;
    let (ann, clock) = (stack.member("ann").await, Clock::of(&stack).await);
    let once = Schedule::of(&ann, "in 2 hours", Script::new().hold_after(0)).await;
    let manual = field(&once.ask_to("run").await.expect(202), "run_id");
    firing::fire_due(&clock.0, Utc::now() + TimeDelta::hours(3)).await.unwrap();
    assert_eq!((once.firings().await.len(), &once.get().await["status"]), (1, &json!("active")));

    stack.model.release();
    ann.wait_for_run(&manual).await;
    clock.strike(Utc::now() + TimeDelta::hours(4), &once).await;
    assert_eq!((once.firings().await.len(), &once.get().await["status"]), (2, &json!("finished")));
}

#[tokio::test]
async fn three_failures_in_a_row_pause_it_and_tell_its_owner() {
    let stack = stack().start().await;
    let (ann, clock) = (stack.member("ann").await, Clock::of(&stack).await);
    let schedule = Schedule::with(&ann, json!({"deliver": ["email"]})).await;
    let refuse = || stack.model.enqueue_raw(400, &[], r#"{"error": {"message": "No credit"}}"#);
    for (place, fails) in [true, true, false, true, true, true].into_iter().enumerate() {
        if place == 5 {
            refuse();
            assert_eq!(schedule.run().await["status"], "failed");
        }
        if fails {
            refuse();
        }
        firing::fire_due(&clock.0, at(&field(&schedule.get().await, "next_run_at"))).await.unwrap();
        schedule.firing_once(|it| it["finished_at"].is_string()).await;
    }

    assert_eq!(schedule.get().await["paused_reason"], "failures");
    let told = items(&ann, "/notifications").await;
    assert_eq!(each(&told[..2], "title"), ["Paused: Report", "Failed: Report"]);
    assert_has(&field(&told[1], "text"), "No credit");
    // There is no mail server, so the one result is shown in the app.
    assert_eq!((told.len(), &told[5]["kind"]), (8, &json!("schedule_finished")));
    let resumed = schedule.ask_to("resume").await.expect(200);
    assert_eq!((&resumed["failures"], &resumed["paused_reason"]), (&json!(0), &json!(null)));
}

#[tokio::test]
async fn neither_an_unreadable_schedule_nor_one_whose_workspace_is_going_holds_up_the_others() {
    let stack = stack().no_worker().start().await;
    let (ann, clock, database) = (stack.member("ann").await, Clock::of(&stack).await, stack.database().await);
    let workspace = created(&ann, "/workspaces", json!({"name": "Going"})).await;
    let (sound, unreadable) = (Schedule::with(&ann, json!({})).await, Schedule::with(&ann, json!({})).await);
    let waiting = Schedule::with(&ann, json!({"workspace_id": workspace})).await;
    let spoil = sqlx::query(r#"UPDATE schedules SET timing = '{"kind": "later"}' WHERE id::text = $1"#);
    spoil.bind(&unreadable.id).execute(&database).await.unwrap();
    let mut deleting = database.begin().await.unwrap();
    let lock = sqlx::query("SELECT FROM workspaces WHERE id::text = $1 FOR UPDATE").bind(&workspace);
    lock.execute(&mut *deleting).await.unwrap();

    let due = at(&field(&waiting.get().await, "next_run_at"));
    within("the tick", firing::fire_due(&clock.0, due)).await.unwrap();
    assert_eq!([sound.firings().await.len(), waiting.firings().await.len()], [1, 0]);
    assert_eq!(unreadable.get().await["paused_reason"], "internal");
    deleting.rollback().await.unwrap();
    firing::fire_due(&clock.0, due).await.unwrap();
    assert_eq!(waiting.firings().await.len(), 1);
}

#[tokio::test]
async fn old_firings_are_pruned_unless_someone_has_made_them_their_own() {
    let stack = stack().start().await;
    let (ann, clock) = (stack.member("ann").await, Clock::of(&stack).await);
    let schedule = Schedule::with(&ann, json!({"keep_days": 7})).await;
    let for_ever = Schedule::with(&ann, json!({"keep_days": null})).await;
    let finished = Schedule::with(&ann, json!({"schedule": "in 1s", "keep_days": 1})).await;
    finished.firing_once(|it| it["status"] == "succeeded").await;
    for it in [&schedule, &schedule, &schedule, &schedule, &for_ever, &for_ever, &finished] {
        it.run().await;
    }
    let [latest, _, imported, continued] = each(&schedule.firings().await, "session_id").try_into().unwrap();
    ann.ask(&continued, "And then?").await;
    let import = sqlx::query("UPDATE sessions SET source_id = 'theirs' WHERE id::text = $1").bind(&imported);
    import.execute(&stack.database().await).await.unwrap();

    history::prune(&clock.0, Utc::now() + TimeDelta::days(6)).await.unwrap();
    assert_eq!(schedule.firings().await.len(), 4);
    history::prune(&clock.0, Utc::now() + TimeDelta::days(8)).await.unwrap();
    assert_eq!(each(&schedule.firings().await, "session_id"), [latest, imported, continued]);
    assert_eq!([for_ever.firings().await.len(), finished.firings().await.len()], [2, 2]);
    assert_eq!(items(&ann, "/sessions?kind=cron").await.len(), 7);
}

#[tokio::test]
async fn a_thousand_schedules_due_in_one_second_each_fire_once_while_workers_are_killed() {
    const SCHEDULES: i64 = 1_000;
    // On a busy machine a new worker takes seconds to open its connections. With a shorter lease its runs would
    // lose four in a row, and rightly fail.
    let stack = stack().no_worker().env("STOA_LEASE_SECONDS", 12).env("STOA_DATABASE_CONNECTIONS", 4);
    let stack = stack.env("STOA_WORKER_CONCURRENCY", 24).start().await;
    stack.model.stop_recording();
    let (people, database) = ([stack.admin().await, stack.member("ann").await], stack.database().await);
    let create = |number: i64| Schedule::with(&people[number as usize % 2], json!({}));
    futures::stream::iter(0..SCHEDULES).map(create).buffer_unordered(8).count().await;
    let count = async |from: &'static str| -> i64 {
        sqlx::query_scalar(sqlx::AssertSqlSafe(format!("SELECT count(*) FROM {from}")))
            .fetch_one(&database)
            .await
            .unwrap()
    };
    let mut workers = vec![stack.worker().await, stack.worker().await, stack.worker().await];

    // This lock stops each worker in the middle of firing, where it is then killed.
    let mut obstacle = database.begin().await.unwrap();
    sqlx::query("LOCK firings IN SHARE MODE").execute(&mut *obstacle).await.unwrap();
    let due = Utc::now().trunc_subsecs(0);
    sqlx::query("UPDATE schedules SET next_run_at = $1").bind(due).execute(&database).await.unwrap();
    eventually("three workers that are firing", || async {
        (count("pg_locks WHERE relation = 'firings'::regclass AND NOT granted").await >= 3).then_some(())
    })
    .await;
    workers.iter().for_each(|worker| worker.kill());
    workers = vec![stack.worker().await, stack.worker().await, stack.worker().await];
    obstacle.rollback().await.unwrap();
    // Each wait is for a few runs, so that a slow machine is no failure.
    for (step, ended) in (0..=SCHEDULES).step_by(50).enumerate() {
        let has_got_so_far = || async {
            (count("firings").await > 0 && count("jobs WHERE finished_at IS NOT NULL").await >= ended)
                .then_some(())
        };
        eventually(&format!("{ended} runs to end"), has_got_so_far).await;
        if step % 3 == 0 {
            workers[step / 3 % 3].kill();
            workers[step / 3 % 3] = stack.worker().await;
        }
    }

    for each_once in [
        "firings",
        "(SELECT DISTINCT schedule_id FROM firings) it",
        "schedules WHERE runs = 1 AND next_run_at > now()",
        "sessions",
        "jobs WHERE status = 'succeeded'",
        "messages WHERE role = 'assistant'",
        "notifications",
    ] {
        assert_eq!(count(each_once).await, SCHEDULES, "{each_once}");
    }
    assert!(count("jobs WHERE attempt > 1").await > 0, "no worker was killed with a run in hand");
}
