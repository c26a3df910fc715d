//! What many of the tests do.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Event, Method, Script, Stack, StackBuilder, eventually, field};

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

/// One person in one session.
pub struct Chat {
    pub person: Client,
    pub id: String,
    pub workspace: String,
}

impl Chat {
    pub async fn of(person: &Client) -> Self {
        Self::with(person, json!({})).await
    }

    pub async fn with(person: &Client, new_session: Value) -> Self {
        let session = person.post("/sessions", new_session).await.expect(201);
        Self { person: person.clone(), id: field(&session, "id"), workspace: field(&session, "workspace_id") }
    }

    pub async fn send(&self, text: impl ToString) -> String {
        self.person.send(&self.id, text).await
    }

    pub async fn ask(&self, text: impl ToString) -> String {
        self.person.ask(&self.id, text).await
    }

    /// Sends a message, and gives its run once that has ended in any way.
    pub async fn run(&self, text: impl ToString) -> Value {
        self.person.wait_for_run(&self.send(text).await).await
    }

    /// What the model gets back from this call.
    pub async fn call(&self, tool: &str, arguments: Value) -> String {
        self.ask(Script::new().call(tool, arguments).echo_result()).await
    }

    pub async fn shell(&self, command: &str) -> String {
        self.ask(terminal(command).echo_result()).await
    }

    pub async fn messages(&self) -> Vec<Value> {
        self.person.messages(&self.id).await
    }

    pub async fn roles(&self) -> Vec<String> {
        each(&self.messages().await, "role")
    }

    pub async fn read(&self, path: &str) -> Option<String> {
        self.person.read_file(&self.workspace, path).await
    }

    pub async fn write(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.person.write_file(&self.workspace, path, content).await;
    }

    /// The route of the session, or one beneath it.
    pub fn path(&self, rest: &str) -> String {
        format!("/sessions/{}{rest}", self.id)
    }

    pub async fn session(&self) -> Value {
        self.person.get(&self.path("")).await.expect(200)
    }

    /// Sends a message with more than a text, and gives its run's id.
    pub async fn post(&self, message: Value) -> String {
        field(&self.person.post(&self.path("/messages"), message).await.expect(202), "run_id")
    }

    pub async fn attach(&self, name: &str, content: impl Into<Vec<u8>>) -> Value {
        let request = self.person.request(Method::POST, &format!("/api/v1{}", self.path("/attachments")));
        Answer::of(request.query(&[("name", name)]).body(content.into())).await.expect(201)
    }

    /// Starts a run that stays in a command until the file `go` is written.
    pub async fn keep_busy(&self) -> String {
        let run = self.send(terminal("echo $$ > started; until [ -e go ]; do sleep 0.05; done")).await;
        self.wait_for_file("started").await;
        run
    }

    /// A file's text, once a command has written a whole line to it.
    pub async fn wait_for_file(&self, path: &str) -> String {
        eventually(path, || async { self.read(path).await.filter(|text| text.ends_with('\n')) }).await
    }
}

/// A project of the owner's, with these other members.
pub async fn project(owner: &Client, members: &[(&Client, &str)]) -> String {
    let id = field(&owner.post("/projects", json!({"name": "Shared"})).await.expect(201), "id");
    for (member, role) in members {
        owner.put(&format!("/projects/{id}/members/{}", member.id), json!({"role": role})).await.expect(200);
    }
    id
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
