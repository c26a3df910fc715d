//! The real TUI on a real terminal. Its screens have their snapshots in `cli/src/tui/tests`.

use serde_json::json;
use stoa_testkit::{Script, token_text};

use super::*;

#[tokio::test]
async fn a_chat_an_approval_and_a_badges_evidence() {
    let stack = signed_in().await;
    let tmux = on_a_terminal(&stack, r#""$STOA" tui"#, "").await;
    tmux.wait_for("New chat").await;

    tmux.paste(&format!("Tidy 漢字 up\n{}", terminal("rm -rf build").say("All **clean**\x1b]2;taken\x07.")))
        .await;
    tmux.press(&["Enter"]).await;
    assert_has(&tmux.wait_for("Press Enter to answer.").await, "rm -rf build");
    tmux.press(&["Enter"]).await;
    tmux.wait_for("y allow once").await;
    tmux.press(&["y"]).await;
    tmux.wait_for("All clean␛]2;taken␇.").await;
    assert_ne!(tmux.tell("#{pane_title}").await, "taken");

    tmux.type_in("/titl").await;
    tmux.wait_for("Tab complete").await;
    tmux.press(&["Tab"]).await;
    tmux.type_in("Spring cleaning").await;
    tmux.press(&["Enter"]).await;
    tmux.wait_until("the title", |it| it.lines().nth(2).is_some_and(|row| row.contains("Spring cleaning")))
        .await;

    tmux.press(&["C-n", "BTab"]).await;
    tmux.wait_for("unlocked").await;
    tmux.press(&["Enter"]).await;
    assert_has(&tmux.wait_for("Spring cleaning").await, "Copper");
    tmux.press(&["1"]).await;
    tmux.wait_for("All clean").await;

    tmux.resize((120, 30)).await;
    assert_has(&tmux.wait_for("Esc to choose or search").await, &"─".repeat(120));
    tmux.press(&["C-q"]).await;
    tmux.wait_for("ended with 0").await;
    assert_eq!(tmux.tell("#{alternate_on} #{cursor_flag}").await, "0 1");
}

#[tokio::test]
async fn it_reconnects_and_shows_what_it_missed_once() {
    let stack = stack().start().await;
    let (api, admin) = (stack.api().await, stack.admin().await);
    let (url, chat) = (api.url(), Chat::with(&admin, json!({"title": "Counting"})).await);
    let line = format!(r#"STOA_URL={url} STOA_TOKEN="$PROMPT" "$STOA" tui --session {}"#, chat.id);
    let tmux = on_a_terminal(&stack, &line, &admin.new_api_key().await).await;
    let run = chat.send(Script::new().tokens(12).hold_after(5)).await;
    tmux.wait_for(token_text(5).trim()).await;

    api.kill();
    tmux.wait_for("Reconnecting…").await;
    stack.model.release();
    chat.reply(&run).await;
    stack.api_with(&[("STOA_LISTEN", url.trim_start_matches("http://"))]).await;

    let is_current = |screen: &str| screen.contains(token_text(12).trim()) && screen.contains("Enter send");
    assert_eq!(tmux.wait_until("the whole reply", is_current).await.matches("t0 ").count(), 1);
}

#[tokio::test]
async fn without_colour_the_open_tab_still_stands_out() {
    let stack = signed_in().await;
    for (setting, has_colour) in [("", true), ("1", false)] {
        let tmux = on_a_terminal(&stack, &format!(r#"NO_COLOR={setting} "$STOA" tui"#), "").await;
        tmux.wait_for("Enter send").await;
        let screen = tmux.styled_screen().await;
        assert_eq!(screen.contains("\x1b[38;5;"), has_colour, "{screen:?}");
        assert_has(screen.split(" Chat ").next().unwrap(), "7m");
    }
}
