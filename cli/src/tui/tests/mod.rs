//! Each screen at 80×24, and what its keys ask of the server. `INSTA_UPDATE=always` rewrites the snapshots.

mod stage;
mod team;

use crossterm::event::Event;
use crossterm::event::KeyCode::{self, BackTab, Down, Enter, Esc, F, Right, Tab};
use insta::assert_snapshot;
use ratatui::style::Color;
use serde_json::{Value, json};
use stoa_achievements::Tier;
use stoa_achievements::text::TIER_COLOURS;
use stoa_core::events::RunEvent;

use self::stage::Stage;
use self::team::*;
use super::chat;
use super::news::News;

fn in_the_chat(answers: impl IntoIterator<Item = (String, Value)>) -> Stage {
    let mut stage = Stage::new();
    stage.answers.extend(answers);
    chat::open(&mut stage.app, Some(CHAT));
    stage
}

fn only_message(text: &str) -> (String, Value) {
    (format!("sessions/{CHAT}/messages?limit=100"), page([message(1, "user", text, json!({}))]))
}

fn run_that_is(status: &str) -> (String, Value) {
    (format!("sessions/{CHAT}/runs?limit=20"), page([run(status)]))
}

#[test]
fn a_chat_folds_its_steps_and_gains_the_list_on_a_wide_screen() {
    let mut stage = in_the_chat([]);
    assert_snapshot!("chat", stage.screen());
    assert_snapshot!("chat_wide_and_unfolded", stage.resize(110, 34).control('o').screen());
    assert_eq!(stage.cell("+    return").fg, Color::Green);
}

#[test]
fn a_reply_streams_and_ctrl_c_stops_it() {
    let mut stage = in_the_chat([only_message("Plan it"), run_that_is("running")]);
    for text in ["1. Read\n2. **Wri", "te**\n\n```sh\nmake te"] {
        stage.app.hear(News::Run(RunEvent::TextDelta { text: text.into() }));
    }
    assert_snapshot!("chat_streaming", stage.screen());
    stage.control('c');
    assert_eq!(stage.sent, [("POST commands".into(), json!({"text": "/stop", "session_id": CHAT}))]);
    assert!(!stage.app.is_leaving);
}

#[test]
fn the_list_searches_and_opens_a_chat() {
    let mut stage = Stage::new();
    assert_snapshot!("new_chat", stage.screen());
    assert_snapshot!("chat_list", stage.press(&[Esc]).screen());
    let hit = json!({"session_id": CHAT, "title": "The tax bug", "snippet": "Why is the tax wrong?"});
    stage.answers.insert("search?q=tax&limit=50".into(), page([hit]));
    assert_snapshot!("chat_search", stage.handle(Event::Paste("tax".into())).screen());
    assert_eq!(stage.press(&[Enter]).app.chat.session_id(), Some(CHAT));
}

#[test]
fn a_command_is_completed_from_the_servers_suggestions() {
    let suggest =
        |name: &str, about: &str| json!({"text": format!("{name} "), "label": name, "description": about});
    let suggestions =
        page([suggest("/memory", "Show what is remembered"), suggest("/model", "Choose the model")]);
    let path = |text: &str| format!("commands/suggestions?text={text}&session_id={CHAT}");
    let answers = [(path("%2Fm"), suggestions), (path("%2Fmodel%20"), page([])), only_message("Hello")];
    let mut stage = in_the_chat(answers);
    assert_snapshot!("chat_commands", stage.handle(Event::Paste("/m".into())).screen());
    let screen = stage.press(&[Down, Tab]).screen();
    assert!(screen.contains("│/model ") && !screen.contains("/memory"), "{screen}");
}

#[test]
fn a_paste_is_sent_as_one_message_and_comes_back_if_refused() {
    let mut stage = in_the_chat([]);
    stage.handle(Event::Paste("one\r\ntwo\rthree".into())).control('j').type_in("q?");
    assert_eq!(stage.sent, []);
    let screen = stage.press(&[Enter]).screen();
    let body = json!({"text": "one\ntwo\nthree\nq?", "steers": false});
    assert_eq!(stage.sent, [(format!("POST sessions/{CHAT}/messages"), body)]);
    assert!(screen.contains("│three") && screen.contains("Refused"), "{screen}");
}

#[test]
fn an_approval_is_answered_only_from_its_dialog() {
    let waiting = (format!("approvals?session_id={CHAT}"), page([approval()]));
    let mut stage = in_the_chat([only_message("Clean up"), run_that_is("waiting"), waiting]);
    assert_snapshot!("chat_waiting", stage.screen());
    assert_eq!(stage.type_in("y").control('u').sent, []);
    assert_snapshot!("approval", stage.press(&[Enter]).screen());
    stage.type_in("nKeep it").press(&[Enter]);
    let denial = json!({"decision": "deny", "note": "Keep it"});
    assert_eq!(stage.sent, [(format!("POST approvals/{APPROVAL}"), denial)]);
}

#[test]
fn the_inbox_answers_and_reviews() {
    let mut stage = Stage::new();
    assert_snapshot!("inbox", stage.press(&[Tab]).screen());
    stage.press(&[Enter]).type_in("c");
    assert_snapshot!("review", stage.press(&[Down, Enter]).screen());
    stage.type_in("a");
    let allowed = (format!("POST approvals/{APPROVAL}"), json!({"decision": "session"}));
    let accepted = (format!("PATCH tasks/{TASK}"), json!({"status": "done", "seen_run_id": RUN}));
    assert_eq!(stage.sent, [allowed, accepted]);
}

#[test]
fn the_board_moves_a_card_and_requests_changes() {
    let mut stage = Stage::new();
    assert_snapshot!("board", stage.press(&[Tab, Tab, Right, Right]).screen());
    stage.type_in("mb").press(&[Enter]).type_in("rRound it").press(&[Enter]);
    let moved = (format!("PATCH tasks/{TASK}"), json!({"status": "backlog", "seen_run_id": null}));
    assert_eq!(
        stage.sent,
        [moved, (format!("POST tasks/{TASK}/request-changes"), json!({"note": "Round it"}))]
    );
}

#[test]
fn a_schedule_shows_its_history_and_is_paused_and_run() {
    let mut stage = Stage::new();
    assert_snapshot!("schedules", stage.press(&[BackTab, BackTab]).screen());
    stage.type_in("pr").press(&[Enter, Enter]);
    assert_eq!(stage.sent, ["pause", "run"].map(|it| (format!("POST schedules/{SCHEDULE}/{it}"), json!({}))));
    assert_eq!(stage.app.chat.session_id(), Some(CHAT));
}

#[test]
fn a_badge_has_its_tiers_colour_and_expands_to_its_evidence() {
    let mut stage = Stage::new();
    assert_snapshot!("achievements", stage.press(&[BackTab]).screen());
    assert_eq!(stage.cell("Silver").fg, Color::Indexed(TIER_COLOURS[Tier::Silver as usize]));
    assert_snapshot!("achievement_expanded", stage.press(&[Enter]).screen());
    assert_eq!(stage.type_in("1").app.chat.session_id(), Some(CHAT));
}

#[test]
fn help_lists_the_keys() {
    assert_snapshot!("help", Stage::new().press(&[F(1)]).screen());
}

/// Some key of each screen and dialog, in an order that visits them all.
const TOUR: &[KeyCode] = &[
    Esc,
    Esc,
    Tab,
    Enter,
    Esc,
    Down,
    Enter,
    Esc,
    Tab,
    Right,
    Right,
    Enter,
    Esc,
    Tab,
    Enter,
    Tab,
    Enter,
    F(1),
];

#[test]
fn nobodys_escape_sequences_reach_a_cell() {
    let mut stage = in_the_chat([]);
    for answer in stage.answers.values_mut() {
        let mut text = answer.to_string();
        for word in ["tax", "rate", "build", "pytest", "Digest", "commits", "Shell", "large"] {
            text = text.replace(word, &format!(r"\u001b]0;x\u0007\u009b2J\r{word}"));
        }
        *answer = text.parse().unwrap();
    }
    assert!(stage.control('o').screen().contains("␛]0;x␇"));
    for key in TOUR {
        let screen = stage.press(&[*key]).screen();
        assert!(!screen.contains(|it: char| it.is_control() && it != '\n'), "{screen:?}");
    }
}

#[test]
fn no_screen_is_too_small_to_be_drawn() {
    for (width, height) in [(1, 1), (2, 30), (7, 4), (20, 8), (100, 2)] {
        let mut stage = in_the_chat([]);
        stage.resize(width, height).control('o');
        for key in TOUR {
            assert_eq!(stage.press(&[*key]).screen().lines().count(), usize::from(height));
        }
    }
}
