//! Goals.

use serde_json::{Value, json};
use stoa_testkit::{Script, eventually, field};

use crate::support::*;

fn verdict(verdict: &str, reason: &str) -> Script {
    Script::new().say(&format!("```json\n{}\n```", json!({"verdict": verdict, "reason": reason})))
}

/// A goal whose turns count themselves in a file. Each one's report is the script that its judge follows.
async fn goal_judged_by(chat: &Chat, judges: &[Script]) -> String {
    for (judge, turn) in judges.iter().zip(1..) {
        chat.write(&format!("judge-{turn}"), judge.to_string()).await;
    }
    format!("Finish it.\n{}", terminal("echo turn >> turns; cat judge-$(wc -l < turns)").echo_result())
}

async fn once_it_is(chat: &Chat, status: &str) -> Value {
    let goal =
        || async { Some(chat.session().await["goal"].clone()).filter(|goal| goal["status"] == status) };
    eventually(&format!("a goal that is {status}"), goal).await
}

async fn turns(chat: &Chat) -> usize {
    chat.read("turns").await.unwrap().lines().count()
}

#[tokio::test]
async fn a_goal_goes_on_until_it_is_judged_done_though_every_worker_dies() {
    let stack = stack_with_short_leases().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let worker = stack.worker().await;
    let judges = [
        verdict("continue", "No tests yet."),
        verdict("continue", "").hold_after(1),
        verdict("done", "All there."),
    ];
    chat.command(&format!("/goal {}", goal_judged_by(&chat, &judges).await)).await.expect(200);

    stack.model.wait_for_held(1).await;
    worker.kill();
    stack.wipe_redis().await;
    assert_has(&chat.notice("/goal status").await, "Working on turn 2 of 20.");
    stack.model.release();
    stack.worker().await;

    let goal = once_it_is(&chat, "done").await;
    assert_eq!((&goal["turns_used"], &goal["last_reason"]), (&json!(3), &json!("All there.")));
    assert_eq!(turns(&chat).await, 3);
    assert_eq!(chat.roles().await, ["user", "assistant", "tool", "assistant"].repeat(3));
    assert_has(&field(&chat.messages().await[4], "text"), "The judge says: No tests yet.");

    let asked = stack.model.requests().len();
    chat.ask("Thanks.").await;
    assert_eq!(stack.model.requests().len(), asked + 1, "an ordinary turn is not judged");
}

#[tokio::test]
async fn a_goal_pauses_at_its_limit_and_can_be_resumed_and_cleared() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let more = || verdict("continue", "More.");
    let text = goal_judged_by(&chat, &[more(), more(), more(), verdict("done", "")]).await;
    chat.person.put(&chat.path("/goal"), json!({"text": text, "max_turns": 2})).await.expect(202);

    assert_eq!(once_it_is(&chat, "paused").await["paused_reason"], "It reached its limit of 2 turns.");
    assert_eq!(turns(&chat).await, 2);

    chat.run_command("/goal resume").await;
    once_it_is(&chat, "done").await;
    assert_eq!(turns(&chat).await, 4);
    chat.notice("/goal clear").await;
    assert!(chat.session().await["goal"].is_null());
}

#[tokio::test]
async fn pausing_lets_the_turn_finish_and_starts_no_other() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let text = goal_judged_by(&chat, &[verdict("continue", "More.").hold_after(0)]).await;
    let run = field(&chat.person.put(&chat.path("/goal"), json!({"text": text})).await.expect(202), "run_id");
    stack.model.wait_for_held(1).await;

    chat.notice("/goal pause").await;
    stack.model.release();

    chat.reply(&run).await;
    assert_eq!(chat.session().await["goal"]["status"], "paused");
    assert_eq!(items(&chat.person, &chat.path("/runs")).await.len(), 1);
}

#[tokio::test]
async fn a_judge_that_says_nothing_useful_or_a_stopped_turn_pauses_the_goal() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;

    chat.command("/goal Be helpful.").await.expect(200);
    assert_has(&field(&once_it_is(&chat, "paused").await, "paused_reason"), "no verdict 3 times");

    chat.command(&format!("/goal Wait.\n{}", Script::new().hold_after(0))).await.expect(200);
    stack.model.wait_for_held(1).await;
    let turn = field(&chat.session().await["goal"], "run_id");
    chat.person.post(&format!("/runs/{turn}/cancel"), json!({})).await.expect(200);
    assert_has(&field(&once_it_is(&chat, "paused").await, "paused_reason"), "stopped");
}

#[tokio::test]
async fn stop_holds_however_quickly_the_turns_follow_each_other() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let endless = json!({"text": Script::new().say(&verdict("continue", "").to_string()).to_string(), "max_turns": 500});

    for stop in ["/stop", "/goal stop"].repeat(4) {
        chat.person.put(&chat.path("/goal"), endless.clone()).await.expect(202);
        eventually("a turn", || async { (chat.session().await["goal"]["turns_used"] != 0).then_some(()) })
            .await;
        chat.command(stop).await.expect(200);

        let goal = chat.session().await["goal"].clone();
        assert_eq!((&goal["status"], &goal["text"]), (&json!("paused"), &endless["text"]));
        chat.person.wait_for_run(&field(&goal, "run_id")).await;
        assert_eq!(chat.session().await["busy"], false);
    }
}

#[tokio::test]
async fn retrying_a_goal_pursues_it_anew() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let text = goal_judged_by(&chat, &[verdict("done", "First."), verdict("done", "Second.")]).await;
    chat.run_command(&format!("/goal {text}")).await;

    chat.run_command("/retry").await;

    assert_eq!(once_it_is(&chat, "done").await["last_reason"], "Second.");
}
