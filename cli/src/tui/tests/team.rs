//! What the server says of a small team at work.

use std::collections::HashMap;

use serde_json::{Value, json};
use uuid::Uuid;

pub const CHAT: Uuid = Uuid::from_u128(1);
pub const TASK: Uuid = Uuid::from_u128(2);
pub const APPROVAL: Uuid = Uuid::from_u128(3);
pub const SCHEDULE: Uuid = Uuid::from_u128(4);
pub const RUN: Uuid = Uuid::from_u128(5);
const AT: &str = "2026-03-02T09:30:00Z";
const DIFF: &str = "--- a/tax.py\n+++ b/tax.py\n@@ -1,2 +1,2 @@\n def tax(net):\n-    return net * 19\n+    return net * 0.19\n";
const REPLY: &str = "## Fixed\n\nThe rate was **a hundred times** too high:\n\n- `tax.py` now uses 0.19\n- 税率を修正しました ✅\n\n\
    | Net | Tax |\n|---|--:|\n| 100 | 19.00 |\n";

fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

pub fn page(items: impl IntoIterator<Item = Value>) -> Value {
    json!({"items": Vec::from_iter(items)})
}

fn usage() -> Value {
    json!({"input_tokens": 900, "output_tokens": 80, "cache_read_tokens": 0, "cache_write_tokens": 0,
        "estimated": false, "cost": 0.12})
}

pub fn session(id: Uuid, title: &str) -> Value {
    json!({"id": id, "title": title, "kind": "chat", "archived": false, "busy": false, "needs_answer": false,
        "pinned": false, "unread": false, "message_count": 6, "profile_id": id, "workspace_id": id, "tags": [],
        "todos": [], "toolsets": [], "usage": usage(), "created_at": AT, "updated_at": AT})
}

pub fn message(number: u8, role: &str, text: &str, more: Value) -> Value {
    let base = json!({"id": Uuid::from_u128(number.into()), "number": number, "role": role, "text": text,
        "attachments": [], "tool_calls": [], "incomplete": false, "replaced": false, "summary": false,
        "kept": 0, "created_at": AT});
    with(base, more)
}

fn messages() -> [Value; 5] {
    let calls = json!([
        {"id": "a", "name": "terminal", "arguments": r#"{"command": "pytest -q"}"#},
        {"id": "b", "name": "patch", "arguments": r#"{"path": "tax.py"}"#},
    ]);
    let ran = json!({"name": "terminal", "outcome": "succeeded", "exit_code": 1});
    let patched = json!({"name": "patch", "outcome": "succeeded", "diff": DIFF});
    [
        message(1, "user", "Why is the tax wrong?", json!({})),
        message(2, "assistant", "", json!({"tool_calls": calls, "reasoning": "The tests will tell."})),
        message(3, "tool", "1 failed", json!({"tool_call_id": "a", "tool": ran})),
        message(4, "tool", "Patched.", json!({"tool_call_id": "b", "tool": patched})),
        message(5, "assistant", REPLY, json!({})),
    ]
}

pub fn run(status: &str) -> Value {
    json!({"id": RUN, "session_id": CHAT, "user_id": CHAT, "status": status, "attempt": 1, "model": "large",
        "waits_for": (status == "waiting").then_some("approval"),
        "model_calls": 2, "cancel_requested": false, "steers": false, "queued_attachments": [], "usage": usage(),
        "changes": {"files": 0, "added": 0, "removed": 0}, "created_at": AT})
}

pub fn approval() -> Value {
    json!({"id": APPROVAL, "kind": "approval", "tool": "terminal", "subject": "make clean\nrm -rf build", "choices": [],
        "rules": [{"id": "recursive_delete", "description": "delete a folder with all that is in it"}],
        "run_id": RUN, "session_id": CHAT, "session_title": "The tax bug", "tool_call_id": "c",
        "scope": {"kind": "user", "id": CHAT}, "status": "waiting", "created_at": AT, "expires_at": AT})
}

fn task(id: Uuid, title: &str, status: &str, more: Value) -> Value {
    let base = json!({"id": id, "title": title, "status": status, "owner_id": id, "workspace_id": id, "round": 1,
        "has_result": false, "own_copy": false, "unread": false, "since": AT,
        "changes": {"files": 0, "added": 0, "removed": 0}});
    with(base, more)
}

fn schedule(id: Uuid, name: &str, more: Value) -> Value {
    let base = json!({"id": id, "name": name, "schedule": "weekdays at 7:05", "meaning": "Every weekday at 07:05",
        "timezone": "Europe/Berlin", "prompt": "Sum up.", "status": "active", "owner_id": id, "profile_id": id,
        "deliver": [], "skills": [], "toolsets": [], "next_times": [], "failures": 0, "runs": 2, "created_at": AT});
    with(base, more)
}

fn firing(day: u8, more: Value) -> Value {
    let base = json!({"run_id": Uuid::from_u128(day.into()), "session_id": CHAT, "status": "succeeded", "output": "",
        "due_at": format!("2026-03-0{day}T06:05:00Z"), "created_at": AT, "deliveries": [], "delivery": "none",
        "missed": 0, "skipped": 0, "usage": usage(), "changes": {"files": 0, "added": 0, "removed": 0}});
    with(base, more)
}

fn badges() -> [Value; 2] {
    let tiers = json!([{"name": "Copper", "threshold": 10, "reached_at": AT},
        {"name": "Silver", "threshold": 100, "reached_at": AT}, {"name": "Gold", "threshold": 1000}]);
    let earned = json!({"id": "shell", "name": "Shell Dweller", "description": "Run commands.", "category": "Tools",
        "criteria": "Commands, over all your chats.", "kind": "lifetime", "icon": "", "secret": false,
        "state": "unlocked", "unlocked": true, "discovered": true, "unit": "commands", "tiers": tiers,
        "requirements": [], "tier": "Silver", "next_tier": "Gold", "progress": 420, "next_threshold": 1000,
        "progress_pct": 35, "top_sessions": [{"session_id": CHAT, "title": "The tax bug", "value": 61}]});
    let ahead = json!({"id": "owl", "name": "Night Owl", "description": "Work late.", "category": "Habits",
        "state": "discovered", "unlocked": false, "tier": null, "next_tier": "Copper", "unit": "chats",
        "progress": 3, "next_threshold": 10, "progress_pct": 30, "top_sessions": []});
    [earned.clone(), with(earned, ahead)]
}

pub fn answers() -> HashMap<String, Value> {
    let other = Uuid::from_u128;
    let done = json!({"run_id": RUN, "result": "The rate is right now.", "has_result": true, "cost": 0.12,
        "changes": {"files": 1, "added": 1, "removed": 1}});
    let reviewed = task(TASK, "Correct the tax on invoices to firms abroad", "in_review", done);
    let column =
        |status: &str, tasks: &[Value]| (format!("tasks?status={status}&limit=200"), page(tasks.to_vec()));
    let changes = json!({"items": [{"path": "tax.py", "kind": "modified", "added": 1, "removed": 1, "diff": DIFF,
        "is_edited_since": true}],
        "commands": [{"command": "pytest -q", "exit_code": 0, "number": 2, "session_id": TASK, "tool": "terminal"}]});
    let item = |id: Uuid, kind: &str, title: &str, text: &str| json!({"id": id, "kind": kind, "title": title, "text": text, "session_id": CHAT, "unread": true, "at": AT});
    let inbox = [
        item(APPROVAL, "approval", "The tax bug", "make clean\nrm -rf build"),
        item(TASK, "review", "Correct the tax", "The rate is right now."),
    ];
    let chats =
        [session(CHAT, "The tax bug"), with(session(other(9), "请总结这份报告"), json!({"unread": true}))];
    let schedules = [
        schedule(SCHEDULE, "Digest", json!({"next_run_at": "2026-03-04T06:05:00Z"})),
        schedule(other(9), "Backups", json!({"status": "paused", "paused_reason": "failures"})),
    ];
    let firings = [
        firing(3, json!({"output": "Four commits, all green."})),
        firing(2, json!({"status": "failed", "error": "The model is overloaded."})),
    ];
    let shelf = json!({"achievements": badges(), "categories": ["Tools", "Habits"], "unlocked_count": 1,
        "discovered_count": 1, "secret_count": 0, "total_count": 2, "filtered_count": 2, "matched_count": 2,
        "generated_at": 0, "is_stale": false});
    let [earned, _] = badges();
    HashMap::from([
        ("inbox?limit=200".into(), json!({"items": inbox, "total": 2})),
        ("sessions?limit=200".into(), page(chats)),
        (format!("sessions/{CHAT}"), session(CHAT, "The tax bug")),
        (format!("sessions/{CHAT}/messages?limit=100"), page(messages())),
        (format!("sessions/{CHAT}/runs?limit=20"), page([run("succeeded")])),
        (format!("approvals?session_id={CHAT}"), page([])),
        (format!("approvals/{APPROVAL}"), approval()),
        column("backlog", &[task(other(7), "Write the release notes", "backlog", json!({}))]),
        column("in_progress", &[task(other(8), "Upgrade", "in_progress", json!({"state": "running"}))]),
        column("in_review", std::slice::from_ref(&reviewed)),
        column("done", &[]),
        (format!("tasks/{TASK}"), reviewed),
        (format!("sessions/{TASK}/changes?this_round=true&limit=200"), changes),
        ("schedules?limit=200".into(), page(schedules)),
        (format!("schedules/{SCHEDULE}/runs?limit=100"), page(firings)),
        ("achievements".into(), shelf),
        ("achievements/shell".into(), earned),
    ])
}
