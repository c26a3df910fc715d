//! Python, plots and background processes.

use serde_json::{Value, json};
use stoa_testkit::{Script, field};

use crate::support::*;

fn in_background(command: &str) -> Script {
    Script::new().call("terminal", json!({"command": command, "background": true})).expect("proc_1")
}

fn on_it(action: &str) -> Value {
    json!({"action": action, "session_id": "proc_1"})
}

#[tokio::test]
async fn python_runs_in_the_sandbox_and_its_plots_come_with_the_result() {
    let stack = stack_with_interpreters().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    chat.write("numbers_of_mine.py", "VALUES = [1, 4, 9]\n").await;
    let code = "import matplotlib.pyplot as plt\nfrom numbers_of_mine import VALUES\n\
        plt.plot(VALUES); plt.show()\nplt.bar('abc', VALUES); plt.savefig('bars.png')\nprint(sum(VALUES))";

    assert_has(&chat.call("execute_code", json!({"code": code})).await, "14\n");

    let plots = chat.last_result().await["attachments"].as_array().unwrap().clone();
    assert_eq!(each(&plots, "name"), ["figure-001.png", "figure-002.png"]);
    let plot = chat.person.get(&chat.path(&format!("/attachments/{}", field(&plots[0], "id")))).await;
    assert!(plot.bytes.starts_with(b"\x89PNG") && chat.read("bars.png").await.is_some());

    // What a code block's Run sends.
    let prying = format!("print('before')\nopen('{}/stoa.env')", stack.data_dir().display());
    let call = json!({"name": "execute_code", "arguments": {"code": prying}});
    let run = field(&chat.person.post(&chat.path("/calls"), call).await.expect(202), "run_id");
    assert_eq!(chat.person.wait_for_run(&run).await["error_code"], "command_failed");
    for part in ["before", "File \"cell.py\", line 2", "PermissionError"] {
        assert_has(&field(&chat.last_result().await, "text"), part);
    }
}

#[tokio::test]
async fn a_background_process_is_followed_fed_and_waited_for() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let script = in_background("echo ready; touch begun; read name; echo \"hello $name\"; exit 3")
        .call("terminal", json!({"command": "until [ -e begun ]; do sleep 0.05; done"}))
        .call("process", json!({"action": "list"}))
        .expect("proc_1 [Running] echo ready")
        .call("process", on_it("poll"))
        .expect("Still running")
        .call("process", json!({"action": "write", "session_id": "proc_1", "data": "world\n"}))
        .call("process", on_it("wait"))
        .expect("hello world")
        .expect("Exit code 3")
        .call("process", on_it("log"))
        .expect("ready\nhello world");

    assert_eq!(chat.ask(script.say("Followed.")).await, "Followed.");
}

#[tokio::test]
async fn a_background_process_ends_when_it_is_killed_when_its_run_parks_and_when_that_ends() {
    let stack = stack().start().await;
    let chat = Chat::of(&stack.admin().await).await;
    let lingering = |file: &str| {
        in_background(&format!("sleep 600 & echo $$ $! > {file}; wait"))
            .call("terminal", json!({"command": format!("until [ -s {file} ]; do sleep 0.05; done")}))
    };

    chat.ask(lingering("ended")).await;
    wait_until_dead(&chat.wait_for_file("ended").await).await;

    let run = chat.send(lingering("killed").call("process", on_it("kill")).hold_after(0)).await;
    wait_until_dead(&chat.wait_for_file("killed").await).await;
    stack.model.release();
    chat.reply(&run).await;

    let asking = lingering("parked").call("clarify", json!({"question": "Go on?"}));
    let run = chat.send(asking.call("process", on_it("poll")).echo_result()).await;
    let question = chat.approval().await;
    wait_until_dead(&chat.wait_for_file("parked").await).await;
    chat.answer(&question, json!({"note": "Yes."})).await.expect(200);
    assert_has(&chat.reply(&run).await, "There is no process");
    assert_has(&bodies(&stack).pop().unwrap().to_string(), "Yes.\\n[Any background process");
}
