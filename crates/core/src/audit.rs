//! What an audit of an agent's instructions reports.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;

named_enum! {
    /// `home` is the profile's persona, memory and settings, `project` the workspace's instruction files, and `full` all three.
    #[derive(Default)]
    pub enum AuditScope { #[default] Full, Home, Project, Skills }
}

named_enum! {
    pub enum SourceKind { Persona, Memory, Settings, File, Skill }
}

impl AuditScope {
    pub fn covers(self, kind: SourceKind) -> bool {
        self == Self::Full
            || self
                == match kind {
                    SourceKind::Persona | SourceKind::Memory | SourceKind::Settings => Self::Home,
                    SourceKind::File => Self::Project,
                    SourceKind::Skill => Self::Skills,
                }
    }
}

named_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum FindingCategory { Contradiction, Duplicate, StaleReference, MissingTool, MissingSkill, MissingModel }
}

named_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum Severity { Error, Warning, Info }
}

named_enum! {
    pub enum Confidence { High, Medium, Low }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    /// It stays the same until one of its passages changes.
    pub id: String,
    pub category: FindingCategory,
    pub severity: Severity,
    pub confidence: Confidence,
    pub message: String,
    pub locations: Vec<Location>,
    pub fix: String,
    pub dismissed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Location {
    /// From the root. What a server keeps outside the workspace has a made-up one.
    pub path: String,
    /// From 1.
    pub line: usize,
    /// The passage, with secrets masked.
    pub text: String,
    pub kind: SourceKind,
    /// On a server: the profile, the memory or the skill. Null for a file.
    pub id: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceRead {
    pub path: String,
    pub kind: SourceKind,
    pub lines: usize,
}

/// A file that was not read, or a check that was not made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Skipped {
    pub subject: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AuditReport {
    pub scope: AuditScope,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// By category, dismissed ones included.
    pub counts: BTreeMap<String, usize>,
    pub sources: Vec<SourceRead>,
    pub skipped: Vec<Skipped>,
}

named_enum! {
    pub enum AuditStatus { None, Running, Succeeded, Failed }
}

/// The last audit of one profile in one workspace.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Audit {
    pub workspace_id: Uuid,
    pub profile_id: Uuid,
    pub status: AuditStatus,
    /// The last that succeeded, also while another is running.
    pub report: Option<AuditReport>,
    pub error: Option<String>,
    pub finished_at: Option<DateTime<Utc>>,
}
