//! What the screens know of the server, and what they want of it. Nothing here waits.

use std::any::Any;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;
use stoa_core::events::{Change, ChangeKind};

use super::app::App;
use crate::client::http::Page;

/// Answers that are off the screen are dropped once there are more than this.
const MAX_KEPT: usize = 48;

type Then = Box<dyn FnOnce(&mut App, Result<Value>)>;

pub struct Call {
    pub method: Method,
    pub path: String,
    pub body: Value,
    /// It is tried again after a lost connection, under one idempotency key.
    pub starts_work: bool,
    pub then: Then,
}

#[derive(Default)]
pub struct Server {
    known: HashMap<String, Known>,
    /// The beginnings of the paths that have changed.
    changed: Vec<String>,
    calls: Vec<Call>,
}

struct Known {
    value: Option<Rc<dyn Any>>,
    parse: fn(Value) -> Result<Rc<dyn Any>>,
    is_stale: bool,
    is_on_its_way: bool,
    is_shown: bool,
}

fn parsed<T: DeserializeOwned>(answer: Value) -> Result<T> {
    serde_json::from_value(answer).context("the answer is not one that this release of stoa knows")
}

impl Server {
    /// The last answer for this path. For as long as each frame asks, it is kept current.
    pub fn get<T: DeserializeOwned + 'static>(&mut self, path: &str) -> Option<Rc<T>> {
        let known = self.known.entry(path.to_owned()).or_insert(Known {
            value: None,
            parse: |answer| Ok(Rc::new(parsed::<T>(answer)?)),
            is_stale: true,
            is_on_its_way: false,
            is_shown: true,
        });
        known.is_shown = true;
        known.value.clone()?.downcast().ok()
    }

    pub fn items<T: DeserializeOwned + Clone + 'static>(&mut self, path: &str) -> Option<Vec<T>> {
        self.get::<Page<T>>(path).map(|page| page.items.clone())
    }

    pub fn fetch<T: DeserializeOwned>(&mut self, path: String, then: impl FnOnce(&mut App, T) + 'static) {
        self.try_call(Method::GET, path, Value::Null, move |app, answer| match answer {
            Ok(answer) => then(app, answer),
            Err(error) => app.complain(&error),
        });
    }

    /// `done` is said once it has worked.
    pub fn act(&mut self, method: Method, path: String, body: Value, done: &'static str) {
        self.try_call(method, path, body, move |app, answer: Result<Value>| match answer {
            Ok(_) => app.say(done),
            Err(error) => app.complain(&error),
        });
    }

    pub fn try_call<T: DeserializeOwned>(
        &mut self,
        method: Method,
        path: String,
        body: Value,
        then: impl FnOnce(&mut App, Result<T>) + 'static,
    ) {
        let starts_work = ["commands", "/messages", "/request-changes"].iter().any(|end| path.ends_with(end));
        let then: Then = Box::new(|app, answer| then(app, answer.and_then(parsed)));
        self.calls.push(Call { method, path, body, starts_work, then });
    }

    pub fn note(&mut self, Change { kind, id, .. }: Change) {
        let paths: &[&str] = match kind {
            ChangeKind::Session => &["sessions?", "search", "inbox", "tasks"],
            ChangeKind::Run => &["inbox", "tasks", "schedules"],
            ChangeKind::Approval => &["approvals", "inbox", "tasks"],
            ChangeKind::Task | ChangeKind::Changes => &["inbox", "tasks"],
            ChangeKind::Inbox | ChangeKind::Comments | ChangeKind::Budget => &["inbox"],
            ChangeKind::Schedule => &["schedules"],
            ChangeKind::Achievements => &["achievements"],
            ChangeKind::Import => &["sessions?", "search"],
            ChangeKind::Project | ChangeKind::User => &[""],
            ChangeKind::Skill | ChangeKind::Plugin | ChangeKind::McpServer => &["commands"],
            ChangeKind::Model | ChangeKind::Profile | ChangeKind::Workspace | ChangeKind::Settings => {
                &["commands"]
            }
            _ => &[],
        };
        paths.iter().for_each(|path| self.outdate(path));
        if kind == ChangeKind::Session {
            self.outdate(&format!("sessions/{id}"));
        }
    }

    /// All that begins so is fetched again, after the next [`Self::apply_changes`].
    pub fn outdate(&mut self, beginning: &str) {
        self.changed.push(beginning.to_owned());
    }

    pub fn apply_changes(&mut self) {
        for (path, known) in &mut self.known {
            known.is_stale |= self.changed.iter().any(|beginning| path.starts_with(beginning));
        }
        self.changed.clear();
    }

    /// After each frame. A path is never asked for twice at once, so its answers come in order.
    pub fn take_calls(&mut self) -> Vec<Call> {
        if self.known.len() > MAX_KEPT {
            self.known.retain(|_, known| known.is_shown || known.is_on_its_way);
        }
        let mut wanted = Vec::new();
        for (path, known) in &mut self.known {
            if std::mem::take(&mut known.is_shown) && known.is_stale && !known.is_on_its_way {
                (known.is_stale, known.is_on_its_way) = (false, true);
                wanted.push(path.clone());
            }
        }
        for path in wanted {
            self.try_call(Method::GET, path.clone(), Value::Null, move |app, answer| {
                let Some(known) = app.server.known.get_mut(&path) else { return };
                known.is_on_its_way = false;
                match answer.and_then(known.parse) {
                    Ok(value) => known.value = Some(value),
                    Err(error) => app.complain(&error),
                }
            });
        }
        std::mem::take(&mut self.calls)
    }
}
