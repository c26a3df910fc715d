//! The log of who did what. It has names, and never what anybody said.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;

named_enum! {
    pub enum Category { SignIn, Membership, Key, Settings, Approval, Deletion }
}

named_enum! {
    pub enum Deed {
        SignedIn, SignInRefused, SignedOut, PasswordChanged, PasswordResetIssued,
        UserAdded, UserChanged, UserRemoved, Invited, InvitationRevoked, ProjectCreated, MemberSet, MemberRemoved, SessionMoved,
        KeyCreated, KeyRevoked, SecretSet, SecretRemoved,
        SettingsChanged, BudgetChanged, Installed,
        ApprovalAnswered, GrantRevoked,
        Deleted,
    }
}

impl Deed {
    pub fn category(self) -> Category {
        use Deed::*;
        match self {
            SignedIn | SignInRefused | SignedOut | PasswordChanged | PasswordResetIssued => Category::SignIn,
            UserAdded | UserChanged | UserRemoved | Invited | InvitationRevoked | ProjectCreated
            | MemberSet | MemberRemoved | SessionMoved => Category::Membership,
            KeyCreated | KeyRevoked | SecretSet | SecretRemoved => Category::Key,
            SettingsChanged | BudgetChanged | Installed => Category::Settings,
            ApprovalAnswered | GrantRevoked => Category::Approval,
            Deleted => Category::Deletion,
        }
    }
}

/// Its names are those of its time.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Activity {
    pub id: Uuid,
    pub at: DateTime<Utc>,
    /// Null for the server's command line, and for someone who has no account.
    pub actor_id: Option<Uuid>,
    pub actor_name: Option<String>,
    pub category: Category,
    pub action: Deed,
    pub subject_id: Option<Uuid>,
    /// For people, as in "Made Ann an editor".
    pub summary: String,
    pub project_id: Option<Uuid>,
    pub project_name: Option<String>,
    /// Where a sign-in came from.
    pub address: Option<String>,
}
