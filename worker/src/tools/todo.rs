use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::text::{shorten, storable};
use stoa_core::tools::{Todo, TodoStatus, Toolset, checklist};
use stoa_store::runs::edits::Edit;

use super::{Context, Effect, Output, Tool, ToolError};

const MAX_TODOS: usize = 100;
const MAX_CONTENT_CHARS: usize = 300;
const MAX_ID_CHARS: usize = 60;

pub struct TodoTool;

#[derive(Deserialize)]
pub struct Arguments {
    todos: Option<Vec<Item>>,
    merge: Option<bool>,
}

#[derive(Deserialize)]
struct Item {
    /// Models send numbers too.
    id: Option<Value>,
    content: Option<String>,
    status: Option<TodoStatus>,
}

impl Tool for TodoTool {
    const NAME: &'static str = "todo";
    const TOOLSET: Toolset = Toolset::Planning;
    const DESCRIPTION: &'static str = "Keep a checklist that the person sees, for work of three steps or more. Update it as you \
        go. With merge, items are changed by id and the rest stay. With no todos, it reads the list.";
    const EFFECT: Effect = Effect::Stored;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "todos": { "type": "array", "items": { "type": "object", "properties": {
                    "id": { "type": "string" },
                    "content": { "type": "string" },
                    "status": { "type": "string", "enum": ["pending", "in_progress", "completed", "cancelled"] },
                } } },
                "merge": { "type": "boolean" },
            },
        })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { todos: items, merge }: Arguments,
    ) -> Result<Output, ToolError> {
        let shown = |todos: &[Todo]| {
            if todos.is_empty() { "The list is empty.".to_owned() } else { checklist(todos) }
        };
        let Some(items) = items else { return Ok(Output::text(shown(&context.claim.todos))) };
        let mut todos = if merge == Some(true) { context.claim.todos } else { Vec::new() };
        for Item { id, content, status } in items {
            let id = match id {
                Some(Value::String(id)) => line(&id, MAX_ID_CHARS),
                Some(Value::Number(id)) => id.to_string(),
                _ => (todos.len() + 1..)
                    .map(|it| it.to_string())
                    .find(|id| todos.iter().all(|it| it.id != *id))
                    .unwrap_or_default(),
            };
            let content = content.map(|it| line(&it, MAX_CONTENT_CHARS)).filter(|it| !it.is_empty());
            if let Some(todo) = todos.iter_mut().find(|todo| todo.id == id) {
                todo.status = status.unwrap_or(todo.status);
                todo.content = content.unwrap_or(todo.content.clone());
            } else if todos.len() < MAX_TODOS {
                let content = content.ok_or_else(|| {
                    format!("Item {id:?} is new, so it needs content. Nothing was changed.")
                })?;
                todos.push(Todo { id, content, status: status.unwrap_or(TodoStatus::Pending) });
            } else {
                return Err(format!("A list may have {MAX_TODOS} items. Nothing was changed.").into());
            }
        }
        let text = shown(&todos);
        Ok(Output::stored(Edit::Todos(todos), text))
    }
}

fn line(text: &str, max_chars: usize) -> String {
    storable(shorten(&text.split_whitespace().collect::<Vec<_>>().join(" "), max_chars).into_owned())
}
