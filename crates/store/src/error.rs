use stoa_core::skills::{MAX_FILES, MAX_SKILL_BYTES};

use crate::changes::some_of;
use crate::volume::FileError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Postgres: {0}")]
    Database(sqlx::Error),
    #[error("Postgres restarted before a commit had reached its disk")]
    CommitLost,
    #[error("migrating the database: {0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error("Redis: {0}")]
    Redis(#[from] redis::RedisError),
    #[error("the data folder: {0}")]
    Volume(#[from] std::io::Error),
    #[error("STOA_SECRET_KEY is not the key that this database's secrets were stored with")]
    WrongKey,
    #[error("the system's cryptography failed")]
    Crypto(#[from] aws_lc_rs::error::Unspecified),

    #[error("Someone already has this email address.")]
    EmailTaken,
    #[error("This name is already taken.")]
    NameTaken,
    #[error("A project needs at least one owner.")]
    LastOwner,
    #[error("The team needs at least one admin.")]
    LastAdmin,
    #[error("The agent is still working here. Stop it, or wait until it has finished.")]
    Busy,
    #[error("More has been said in this chat since you looked. Read that first: it would be replaced too.")]
    UnseenMessages,
    #[error("This run has started, or is not an ordinary message, so it can no longer be changed.")]
    AlreadyStarted,
    #[error("The default workspace cannot be deleted. Make another the default first.")]
    DefaultWorkspace,
    #[error("This folder is a workspace already, or lies in one, or has one in it.")]
    FolderTaken,
    #[error("This Idempotency-Key was already used for a different request.")]
    IdempotencyKeyReused,
    #[error("Someone has changed this since it was read.")]
    Changed,
    #[error("This has been answered already, or no longer waits.")]
    AlreadyAnswered,
    #[error("The built-in profile cannot be renamed or deleted.")]
    DefaultProfile,
    #[error("A skill may have at most {MAX_FILES} files and {} MB.", MAX_SKILL_BYTES / 1_000_000)]
    SkillTooLarge,
    #[error("A file and a folder of a skill cannot have the same path.")]
    PathTaken,
    #[error("Only a run that succeeds puts a task in review, and this task's last did not.")]
    NothingToReview,
    #[error("This task has started. Send it a message instead.")]
    TaskStarted,
    #[error(
        "A task's own copy is in the way. Accept the task or undo its changes, and then turn the copy off."
    )]
    HasCopy,
    #[error("The task “{0}” is working in this workspace. Try again when its run has ended.")]
    WorkspaceBusy(String),
    #[error("Nothing was merged. These have also been changed in the workspace: {}.", some_of(.0))]
    Conflicts(Vec<String>),
    #[error("These have been edited since, and that would be lost: {}.", some_of(.0))]
    EditedSince(Vec<String>),
    #[error("Nothing was undone. These were too large to be kept: {}.", some_of(.0))]
    NotKept(Vec<String>),
    #[error("{0:?} {1}.")]
    File(String, FileError),
    #[error("This link is wrong, has been used or has expired. Ask an admin for a new one.")]
    WrongLink,
    #[error("This schedule has no time left. Give it a new time or more repeats, or use Run now.")]
    ScheduleOver,
    #[error("This schedule's last run has not ended. Wait for it, or stop it.")]
    StillFiring,
    #[error("This import has ended or is being read, or has no files to read.")]
    ImportClosed,
    #[error("Something has changed since this plan was made, so it was not applied. Look at a new one.")]
    StalePlan,
    #[error("The plugin {0} is off. An admin can enable or install it.")]
    PluginOff(&'static str),
    /// A field, and the complaint that follows its name.
    #[error("{0} {1}.")]
    Invalid(&'static str, String),
    /// The request names a thing of this kind that does not exist.
    #[error("There is no such {0}.")]
    Missing(&'static str),
}

/// Constraints are the source of truth, so a violated one is turned into what it means.
impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error().and_then(|error| error.constraint()) {
            Some("users_email_key") => Self::EmailTaken,
            Some(
                "providers_name_key"
                | "models_name_key"
                | "profiles_name_key"
                | "skills_name_key"
                | "plugins_name_key"
                | "mcp_servers_name_key",
            ) => Self::NameTaken,
            Some("jobs_idempotency_key") => Self::IdempotencyKeyReused,
            Some("sessions_source_key") => {
                Self::Invalid("project_id", "names a place that has this imported chat already".into())
            }
            Some("project_members_user_id_fkey") => Self::Missing("user"),
            Some("models_provider_fkey") => Self::Missing("provider"),
            Some(
                "sessions_model_fkey"
                | "users_model_fkey"
                | "team_model_fkey"
                | "profiles_model_fkey"
                | "schedules_model_fkey",
            ) => Self::Missing("model"),
            Some(
                "audits_profile_fkey"
                | "sessions_profile_fkey"
                | "users_profile_fkey"
                | "memories_profile_fkey"
                | "schedules_profile_fkey",
            ) => Self::Missing("profile"),
            Some(
                "audits_workspace_fkey"
                | "dismissed_findings_workspace_fkey"
                | "sessions_workspace_fkey"
                | "workspace_secrets_workspace_fkey"
                | "schedules_workspace_fkey",
            ) => Self::Missing("workspace"),
            Some("pins_session_fkey" | "read_marks_session_fkey") => Self::Missing("session"),
            Some(
                "sessions_scope_id_fkey"
                | "workspaces_scope_id_fkey"
                | "project_members_project_id_fkey"
                | "profiles_scope_fkey"
                | "skills_scope_fkey"
                | "budgets_scope_fkey"
                | "memories_scope_fkey"
                | "schedules_scope_fkey"
                | "imports_scope_fkey"
                | "mcp_servers_scope_fkey",
            ) => Self::Missing("project"),
            _ => Self::Database(error),
        }
    }
}

impl Error {
    /// A plan has checked its names, so one that is taken now has been taken since.
    pub(crate) fn into_stale_plan(self) -> Self {
        if matches!(self, Self::NameTaken) { Self::StalePlan } else { self }
    }

    /// Whether what is stored stands against a change, for a reason that its words give.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Changed
                | Self::NameTaken
                | Self::SkillTooLarge
                | Self::PathTaken
                | Self::Missing(_)
                | Self::Invalid(..)
                | Self::ScheduleOver
                | Self::StillFiring
        )
    }

    /// Whether a store is out of reach or too busy, so that the same request may work later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Database(sqlx::Error::Database(error)) => {
                // Connection exceptions, rolled-back transactions, exhausted resources, shutdowns,
                // a primary that has become a standby, and a transaction that was given up on.
                let classes = ["08", "40", "53", "57", "25006", "25P03"];
                error.code().is_some_and(|code| classes.iter().any(|class| code.starts_with(class)))
            }
            Self::Database(error) => {
                matches!(error, sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut)
            }
            Self::CommitLost | Self::Redis(_) => true,
            _ => false,
        }
    }
}
