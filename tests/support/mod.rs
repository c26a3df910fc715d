//! What many of the tests do.

mod chat;
pub mod moving;
mod schedule;

use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use stoa_testkit::{Client, Event, Script, Stack, StackBuilder, eventually, field, within};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

pub use self::chat::Chat;
pub use self::schedule::{MUCH_LATER, Schedule};

pub const STOA: &str = env!("CARGO_BIN_EXE_stoa");

pub fn stack() -> StackBuilder {
    Stack::builder(STOA)
}

/// For tests that wait for a lease to run out, and start their own workers.
pub fn stack_with_short_leases() -> StackBuilder {
    stack().no_worker().env("STOA_LEASE_SECONDS", 3)
}

pub fn terminal(command: &str) -> Script {
    Script::new().call("terminal", json!({"command": command}))
}

/// A project of the owner's, with these other members.
pub async fn project(owner: &Client, members: &[(&Client, &str)]) -> String {
    let id = field(&owner.post("/projects", json!({"name": "Shared"})).await.expect(201), "id");
    for (member, role) in members {
        owner.put(&format!("/projects/{id}/members/{}", member.id), json!({"role": role})).await.expect(200);
    }
    id
}

/// Creates something, and gives its id.
pub async fn created(client: &Client, path: &str, new: Value) -> String {
    field(&client.post(path, new).await.expect(201), "id")
}

/// Makes each of the scripted model's calls cost a dime.
pub async fn price_calls_at_a_dime(admin: &Client) {
    let model = field(&items(admin, "/models").await[0], "id");
    admin
        .patch(&format!("/models/{model}"), json!({"prices": {"input": 800, "output": 1000}}))
        .await
        .expect(200);
}

pub fn skill(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n")
}

/// What the model has been sent, oldest first.
pub fn bodies(stack: &Stack) -> Vec<Value> {
    stack.model.requests().into_iter().map(|request| request.body).collect()
}

pub fn last_prompt(stack: &Stack) -> String {
    field(&bodies(stack).pop().unwrap()["messages"][0], "content")
}

/// The names of the tools that a request offers.
pub fn offered(request: &Value) -> Vec<String> {
    request["tools"].as_array().into_iter().flatten().map(|tool| field(&tool["function"], "name")).collect()
}

pub fn python() -> String {
    std::env::var("STOA_TEST_PYTHON").expect("scripts/test sets STOA_TEST_PYTHON")
}

/// Its commands find the tests' own Python, with its packages, and their Node.
pub fn stack_with_interpreters() -> StackBuilder {
    let printed = |program: &str, arguments: [&str; 2]| {
        String::from_utf8(std::process::Command::new(program).args(arguments).output().unwrap().stdout)
            .unwrap()
    };
    let python = printed(&python(), ["-c", "import sys; print(sys.prefix, sys.base_prefix, sep=',')"]);
    let node = printed("node", ["-p", "path.resolve(process.execPath, '../..')"]);
    stack().env("STOA_SANDBOX_READ", [python.trim(), node.trim(), &in_tests("")].join(","))
}

/// Starts a server that prints its address, among other things.
pub async fn start_server(program: &str, arguments: &[&str]) -> (String, Child) {
    let mut command = stoa_testkit::command(program);
    let mut child = command.args(arguments).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    loop {
        let url = within("the server's address", lines.next_line()).await.unwrap().unwrap();
        if url.starts_with("http://") {
            tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
            return (url, child);
        }
    }
}

pub fn in_tests(path: &str) -> String {
    let tests = std::fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests")).unwrap();
    tests.join(path).display().to_string()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}

pub fn each(objects: &[Value], name: &str) -> Vec<String> {
    objects.iter().map(|object| field(object, name)).collect()
}

pub async fn items(client: &Client, path: &str) -> Vec<Value> {
    client.get(path).await.expect(200)["items"].as_array().unwrap().clone()
}

/// The unfinished or last reply, as a client that knows only the contract's events would show it.
pub fn shown_text(events: &[Event]) -> String {
    let mut shown = String::new();
    for Event { name, data, .. } in events {
        match name.as_str() {
            "text_delta" => shown += &field(data, "text"),
            "step_reset" => shown.clear(),
            "snapshot" => {
                // A snapshot made between the last reply and `done` has that reply among its messages.
                let is_answer =
                    |last: &&Value| last["role"] == "assistant" && last["tool_calls"] == json!([]);
                let answer = data["messages"].as_array().unwrap().last().filter(is_answer);
                shown = answer.map_or_else(|| field(data, "partial"), |answer| field(answer, "text"));
            }
            _ => {}
        }
    }
    shown
}

pub fn names(events: &[Event]) -> Vec<&str> {
    let mut names: Vec<&str> = events.iter().map(|event| event.name.as_str()).collect();
    names.dedup();
    names
}

pub fn is_alive(pid: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, rest)| !rest.starts_with('Z'))
}

pub async fn wait_until_dead(pids: &str) {
    let all_dead = || async { (!pids.split_whitespace().any(is_alive)).then_some(()) };
    eventually(&format!("the end of processes {pids}"), all_dead).await;
}

/// Runs an operator's command. Returns whether it succeeded, and all that it said.
pub async fn operate(
    stack: &Stack,
    data_dir: &Path,
    env: &[(&str, &str)],
    arguments: &[&str],
) -> (bool, String) {
    let mut command = stack.command();
    command.env("STOA_DATA_DIR", data_dir).envs(env.iter().copied()).args(arguments);
    let output = within("the command", command.output()).await.unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub fn push_keys() -> Value {
    json!({"p256dh": "A".repeat(87), "auth": "A".repeat(22)})
}
