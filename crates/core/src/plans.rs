//! What an operation on skills or plugins would do. A dry run stops here, and a real one does exactly this.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::named_enum;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Plan {
    /// Give it as `plan_id` to have this very plan applied, or none.
    pub id: String,
    pub summary: String,
    /// False after a dry run.
    pub applied: bool,
    pub file_ops: Vec<FileOp>,
    pub config_ops: Vec<ConfigOp>,
    pub state_ops: Vec<StateOp>,
    pub warnings: Vec<String>,
    /// It deletes files, removes settings, loses data or is a removal.
    pub has_breaking_changes: bool,
    /// It is applied only if its `id` is given.
    pub needs_confirmation: bool,
    /// Why the plugin's own preview is missing from `warnings`.
    pub preview_error: Option<String>,
}

impl Plan {
    /// For the activity log, which tells what happened, while a summary tells what would.
    pub fn as_done(&self) -> String {
        format!("Applied the plan: {}", self.summary)
    }
}

named_enum! {
    pub enum FileAction { Create, Overwrite, Delete }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileOp {
    pub op: FileAction,
    /// Such as `skills/release/SKILL.md` or `plugins/standup/plugin.yaml`.
    pub path: String,
    /// Of what it will hold, or of what is deleted.
    pub bytes: usize,
    pub sha256: String,
    /// A unified diff, unless the file is not text or the plan has too much of it.
    pub diff: Option<String>,
}

/// Null is no value. A secret's is shown as eight dots.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ConfigOp {
    pub key: String,
    pub old: Value,
    pub new: Value,
}

/// Null means that the subject is not there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StateOp {
    /// Such as `plugin standup` or `command /standup`.
    pub subject: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.file_ops.is_empty() && self.config_ops.is_empty() && self.state_ops.is_empty()
    }

    pub fn change_state(&mut self, subject: impl Into<String>, old: Option<String>, new: Option<String>) {
        if old != new {
            self.state_ops.push(StateOp { subject: subject.into(), old, new });
        }
    }

    /// A warning that a person must have seen.
    pub fn ask(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
        self.needs_confirmation = true;
    }
}
