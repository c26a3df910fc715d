//! The catalogue's rules, on histories that the tests make up.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use stoa_core::messages::{MessageRole, Said, ToolCall};
use uuid::Uuid;

use crate::export::{AchievementFormat, ExportOptions, write};
use crate::record::lookup;
use crate::*;

/// From noon on a Monday.
fn hour(number: i64) -> DateTime<Utc> {
    "2026-03-02T12:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::hours(number)
}

fn said(role: MessageRole, text: &str) -> Said {
    Said { role, text: text.into(), tool_calls: Vec::new(), tool_name: None, at: hour(0) }
}

fn calls(tool: &str, arguments: serde_json::Value, count: usize) -> Said {
    let call = ToolCall { id: String::new(), name: tool.into(), arguments: arguments.to_string() };
    Said { tool_calls: vec![call; count], ..said(MessageRole::Assistant, "") }
}

fn go_on(tally: Tally, messages: &[Said]) -> Tally {
    let mut counter = Counter::new(Catalogue::built_in(), tally);
    messages.iter().for_each(|message| counter.add(message));
    counter.finish()
}

fn value(metric: &str, message: Said) -> u64 {
    lookup(&go_on(Tally::default(), &[message]).values(Catalogue::built_in(), Tz::UTC))(metric)
}

fn record(earlier: &Record, chats: &[Vec<Said>]) -> Record {
    let tallies =
        chats.iter().zip(0..).map(|(messages, id)| (Uuid::from_u128(id), go_on(Tally::default(), messages)));
    earlier.add_up(Catalogue::built_in(), Tz::UTC, tallies)
}

fn shelf(chats: &[Vec<Said>]) -> Shelf {
    let titles = HashMap::from([(Uuid::from_u128(0), Some("Q&A <b> | *x*".to_owned()))]);
    Shelf::of(Catalogue::built_in(), &record(&Record::default(), chats), &titles)
}

#[test]
fn keywords_are_whole_words_and_never_overlap() {
    for (metric, text, expected) in [
        ("env_var_error_events", "author, AUTH, authentication; missing api key in .env", 3),
        ("frontend_activity_events", "reaction React a.css a.cssx", 2),
        ("css_activity_events", "lifestyle styles", 1),
        ("traceback_events", "exceptional éexception Exceptions", 1),
        ("model_events", "ollama llama3", 2),
        ("git_events", "git \n status, legit diff, git_push", 1),
        ("test_events", "ok oks ok_ took", 1),
        ("config_events", "vite.config.ts tsconfig.json config.ts config.yaml .env .envy", 4),
        (
            "docker_conflict_events",
            "docker: the container name is already used, already\ndocker name\nalready",
            1,
        ),
        ("restart_after_error_events", "error in a skill", 0),
        ("restart_after_error_events", "error, so kill it", 1),
        ("yaml_error_events", "yaml", 0),
        ("total_errors", "failed with an error", 1),
        ("max_files_touched_in_session", "./a.py ~/b/é.md ./a.py /etc/c.py", 2),
    ] {
        assert_eq!(value(metric, said(MessageRole::User, text)), expected, "{metric} in {text:?}");
    }
}

#[test]
fn envelopes_are_not_text_and_arguments_are() {
    let result = |text| value("total_errors", said(MessageRole::Tool, text));
    assert_eq!(
        [r#"{"output": "fine", "error": null}"#, r#"{"output": "a\nerror"}"#, r#"{"error": "no such file"}"#]
            .map(result),
        [0, 1, 1]
    );
    let command =
        || calls("terminal", json!({"command": "git commit -m x && pytest", "background": true}), 1);
    assert_eq!(
        ["git_events", "test_events", "total_process_calls"].map(|metric| value(metric, command())),
        [1, 1, 1]
    );
    for (metric, tool, expected) in [
        ("total_patch_calls", "mcp_ci_dispatch", 0),
        ("memory_write_events", "memory_search", 0),
        ("image_vision_calls", "mcp_ops_provision_host", 0),
        ("image_vision_calls", "browser_vision", 1),
        ("browser_calls", "browser_vision", 1),
    ] {
        assert_eq!(value(metric, calls(tool, json!({}), 1)), expected, "{tool}");
    }
}

#[test]
fn a_line_that_once_took_cubic_time_is_read_to_its_end() {
    assert_eq!(
        value(
            "docker_conflict_events",
            said(MessageRole::User, &("docker name ".repeat(50_000) + "already"))
        ),
        1
    );
}

#[test]
fn a_maker_has_one_spelling_and_night_is_the_persons_own() {
    let mut tally = go_on(Tally::default(), &[said(MessageRole::User, "hi")]);
    ["claude-sonnet-4", "anthropic/claude-sonnet-4", "gpt-5", "openai/gpt-5", "o3", "None", "llama3:8b"]
        .iter()
        .for_each(|it| tally.used_model(it, "", hour(0)));
    let values = |zone| {
        let values = tally.values(Catalogue::built_in(), zone);
        ["distinct_model_count", "distinct_provider_count", "local_model_chat_sessions", "night_sessions"]
            .map(lookup(&values))
    };
    assert_eq!((values(Tz::UTC), values(Tz::Pacific__Auckland)), ([6, 3, 1, 0], [6, 3, 1, 1]));
}

#[test]
fn tiers_are_dated_by_the_history_and_stay_when_it_goes() {
    let at = |number, count| Said { at: hour(number), ..calls("todo", json!({}), count) };
    let earned = record(&Record::default(), &[vec![at(9, 199), at(20, 1), at(30, 331)], vec![at(15, 58)]]);
    let badge = |record| {
        Shelf::of(Catalogue::built_in(), record, &HashMap::new()).find("let_him_cook").unwrap().clone()
    };

    let cook = badge(&earned);
    assert_eq!(
        (cook.tier, cook.progress, cook.progress_pct, cook.evidence),
        (Some(Tier::Silver), 531, 4, None)
    );
    assert_eq!(Vec::from_iter(cook.tiers.iter().map_while(|tier| tier.reached_at)), [hour(20), hour(30)]);
    let emptied = record(&earned, &[]);
    assert_eq!((badge(&emptied).tiers, badge(&emptied).progress_pct), (cook.tiers, 0));
    assert_eq!(shelf(&[vec![at(0, 58)]]).find("Let Him Cook").unwrap().progress_pct, 29);
}

#[test]
fn full_send_takes_one_chat() {
    let parts = [("terminal", 180), ("patch", 120), ("web_search", 60)]
        .map(|(tool, count)| calls(tool, json!({}), count));
    let full_send = |chats: &[Vec<Said>]| {
        shelf(chats).find("full_send").map(|it| (it.unlocked, it.progress_pct)).unwrap()
    };
    assert_eq!(
        (full_send(&parts.clone().map(|it| vec![it])), full_send(&[parts.to_vec()])),
        ((false, 33), (true, 100))
    );
}

#[test]
fn a_secret_gives_nothing_away_and_an_export_names_no_chat_unasked() {
    let shelf = shelf(&[vec![calls("delegate_task", json!({}), 5)]]);
    let export = |format, with_chats| {
        write(
            &shelf,
            &ExportOptions { format: Some(format), state: Some(AchievementStateFilter::All), with_chats },
            hour(0),
        )
    };
    for (format, escaped) in [
        (AchievementFormat::Json, "Q&A <b> | *x*"),
        (AchievementFormat::Markdown, r"Q&amp;A &lt;b&gt; \| \*x\*"),
        (AchievementFormat::Svg, "Q&amp;A &lt;b&gt; | *x*"),
    ] {
        assert!(
            export(format, true).contains(escaped) && !export(format, false).contains("*x"),
            "{format:?}"
        );
        assert!(
            !["port_3000", "Port 3000", "port_conflict", "00000000-"]
                .iter()
                .any(|it| export(format, false).contains(it))
        );
    }
    let secrets = shelf.in_state(AchievementStateFilter::Secret);
    assert!(
        secrets.len() == 8 && secrets.iter().all(|it| it.tiers.is_empty() && it.next_threshold.is_none())
    );
    assert!(shelf.find("port_3000_taken").is_none() && shelf.badges.len() == 60);
    let summary = shelf.summary();
    assert!(
        summary.strengths == ["Agent Autonomy"]
            && summary.gaps.len() == 3
            && !summary.gaps.contains(&summary.strengths[0])
    );
}

fn message() -> impl Strategy<Value = (usize, Said, bool)> {
    let words = [
        "error", "yaml", "typo", "npm install", "ok", "git push", "\n", "./a.py", "./b.md", "8080 in use",
        "claude", "restart",
    ];
    let tools = prop::sample::select(vec!["terminal", "patch", "web_search", "delegate_task"]);
    (
        0..3_usize,
        prop::collection::vec(prop::sample::select(words.to_vec()), 0..6),
        tools,
        0..90_usize,
        0..6_i64,
        any::<bool>(),
    )
        .prop_map(|(chat, words, tool, count, at, is_counted_now)| {
            (
                chat,
                Said { text: words.join(" "), at: hour(at), ..calls(tool, json!({}), count) },
                is_counted_now,
            )
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn counting_as_messages_arrive_equals_a_full_rescan(history in prop::collection::vec(message(), 1..25)) {
        let (catalogue, mut live) = (Catalogue::built_in(), Record::default());
        let (mut chats, mut tallies, mut counted) = (vec![Vec::new(); 3], vec![Tally::default(); 3], [0; 3]);
        let arrivals = history.into_iter().map(|(chat, message, is_counted_now)| (chat, Some(message), is_counted_now));
        for (chat, message, is_counted_now) in arrivals.chain((0..3).map(|chat| (chat, None, true))) {
            chats[chat].extend(message);
            if is_counted_now {
                let stored: Tally = serde_json::from_value(json!(tallies[chat])).unwrap();
                tallies[chat] = go_on(stored.clone(), &chats[chat][std::mem::replace(&mut counted[chat], chats[chat].len())..]);
                live.absorb(catalogue, Tz::UTC, Uuid::from_u128(chat as u128), &stored, &tallies[chat]);
                live.award(catalogue, hour(99));
            }
        }

        let rescanned = record(&Record::default(), &chats);
        let figures = |record| Vec::from_iter(Shelf::of(catalogue, record, &HashMap::new()).badges.into_iter().map(|it| (it.state, it.tier, it.progress)));
        prop_assert_eq!(figures(&live), figures(&rescanned));
        prop_assert_eq!(&live.add_up(catalogue, Tz::UTC, (0..).map(Uuid::from_u128).zip(tallies)), &rescanned);
    }
}
