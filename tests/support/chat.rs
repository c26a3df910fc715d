//! One person in one session.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, Method, Script, eventually, field};

use super::{created, each, items, terminal};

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

    /// With a new profile of the person's own, which asks for approval `never`, `always` or when `risky`.
    pub async fn asking(person: &Client, policy: &str) -> Self {
        let profile = created(person, "/profiles", json!({"name": policy, "approval_policy": policy})).await;
        Self::with(person, json!({"profile_id": profile})).await
    }

    /// The chat of a new task.
    pub async fn of_task(person: &Client, new_task: Value) -> Self {
        let id = created(person, "/tasks", new_task).await;
        let workspace = field(&person.get(&format!("/sessions/{id}")).await.expect(200), "workspace_id");
        Self { person: person.clone(), id, workspace }
    }

    pub async fn task(&self) -> Value {
        self.person.get(&format!("/tasks/{}", self.id)).await.expect(200)
    }

    /// Its card, once that has this status or this state.
    pub async fn once_it_is(&self, wanted: &str) -> Value {
        let fits = |task: &Value| task["status"] == wanted || task["state"] == wanted;
        eventually(&format!("a task that is {wanted}"), || async { Some(self.task().await).filter(fits) })
            .await
    }

    pub async fn move_to(&self, status: &str) -> Answer {
        self.person.patch(&format!("/tasks/{}", self.id), json!({"status": status})).await
    }

    /// Each changed file, as `added path`.
    pub async fn changed(&self, query: &str) -> Vec<String> {
        let files = items(&self.person, &self.path(&format!("/changes?{query}"))).await;
        files.iter().map(|file| format!("{} {}", field(file, "kind"), field(file, "path"))).collect()
    }

    pub async fn edited_since(&self) -> Vec<String> {
        let files = items(&self.person, &self.path("/changes")).await;
        files.iter().filter(|file| file["is_edited_since"] == true).map(|file| field(file, "path")).collect()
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

    /// Types a slash command.
    pub async fn command(&self, text: &str) -> Answer {
        self.person.post("/commands", json!({"text": text, "session_id": self.id})).await
    }

    pub async fn notice(&self, text: &str) -> String {
        field(&self.command(text).await.expect(200), "notice")
    }

    /// Types a slash command, and gives its last run once that has ended in any way.
    pub async fn run_command(&self, text: &str) -> Value {
        self.person.wait_for_run(&field(&self.command(text).await.expect(200), "run_id")).await
    }

    /// The oldest approval or question that waits here, once there is one.
    pub async fn approval(&self) -> Value {
        let path = format!("/approvals?session_id={}", self.id);
        eventually("an approval", || async { items(&self.person, &path).await.into_iter().next() }).await
    }

    pub async fn answer(&self, approval: &Value, answer: Value) -> Answer {
        self.person.post(&format!("/approvals/{}", field(approval, "id")), answer).await
    }

    /// Waits until a run has succeeded, and gives the last message's text.
    pub async fn reply(&self, run_id: &str) -> String {
        let run = self.person.wait_for_run(run_id).await;
        assert_eq!(run["status"], "succeeded", "{run}");
        field(self.messages().await.last().unwrap(), "text")
    }

    /// The newest result of a tool.
    pub async fn last_result(&self) -> Value {
        self.messages().await.into_iter().rfind(|message| message["role"] == "tool").unwrap()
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
