//! One person's schedule.

use serde_json::{Value, json};
use stoa_testkit::{Answer, Client, eventually, field};

use super::{Chat, created, items};

/// For a schedule that only Run now is to fire.
pub const MUCH_LATER: &str = "every 1000 days";

pub struct Schedule {
    pub person: Client,
    pub id: String,
}

impl Schedule {
    pub async fn of(person: &Client, when: &str, prompt: impl ToString) -> Self {
        Self::with(person, json!({"schedule": when, "prompt": prompt.to_string()})).await
    }

    pub async fn with(person: &Client, fields: Value) -> Self {
        let mut new = json!({"name": "Report", "prompt": "Hello", "schedule": MUCH_LATER});
        new.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        Self { person: person.clone(), id: created(person, "/schedules", new).await }
    }

    pub fn path(&self, rest: &str) -> String {
        format!("/schedules/{}{rest}", self.id)
    }

    pub async fn get(&self) -> Value {
        self.person.get(&self.path("")).await.expect(200)
    }

    pub async fn patch(&self, patch: Value) -> Answer {
        self.person.patch(&self.path(""), patch).await
    }

    /// `pause`, `resume` or `run`.
    pub async fn ask_to(&self, action: &str) -> Answer {
        self.person.post(&self.path(&format!("/{action}")), json!({})).await
    }

    /// Runs it now, and gives the firing once that has ended in any way.
    pub async fn run(&self) -> Value {
        self.person.wait_for_run(&field(&self.ask_to("run").await.expect(202), "run_id")).await;
        self.firings().await.remove(0)
    }

    /// Newest first.
    pub async fn firings(&self) -> Vec<Value> {
        items(&self.person, &self.path("/runs?limit=200")).await
    }

    /// Its newest firing, once that is as wanted.
    pub async fn firing_once(&self, is_so: impl Fn(&Value) -> bool) -> Value {
        eventually("a firing", || async { self.firings().await.into_iter().next().filter(&is_so) }).await
    }

    pub async fn once_it_is(&self, status: &str) -> Value {
        eventually(&format!("a schedule that is {status}"), || async {
            Some(self.get().await).filter(|it| it["status"] == status)
        })
        .await
    }

    pub async fn chat_of(&self, firing: &Value) -> Chat {
        let (person, id) = (self.person.clone(), field(firing, "session_id"));
        Chat { person, id, workspace: field(&self.get().await, "workspace_id") }
    }
}
