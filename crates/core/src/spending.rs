//! What has been spent, and the budgets that limit it. Days and months are those of UTC.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::{Scope, ScopeKind};
use crate::named_enum;

const WARNING_SHARE: f64 = 0.8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Spent {
    pub calls: i64,
    /// Those whose price is unknown. They are in no cost, and count toward no budget.
    pub unpriced_calls: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub cache_read_tokens: i64,
    pub cache_write_tokens: i64,
    /// In US dollars. Null if no call's price is known.
    pub cost: Option<f64>,
}

impl std::ops::AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.unpriced_calls += more.unpriced_calls;
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
        self.cache_read_tokens += more.cache_read_tokens;
        self.cache_write_tokens += more.cache_write_tokens;
        self.cost = self.cost.into_iter().chain(more.cost).reduce(|a, b| a + b);
    }
}

/// One person's calls to one model in one place on one day.
#[derive(Debug, Clone)]
pub struct Spending {
    pub day: NaiveDate,
    pub user_id: Uuid,
    pub person: String,
    pub email: String,
    /// `None` in their private chats.
    pub project_id: Option<Uuid>,
    /// `None` also if it has been deleted.
    pub project: Option<String>,
    pub model: String,
    pub spent: Spent,
}

named_enum! {
    /// `warning` begins at 80%. At `reached` no further model call is made.
    #[derive(PartialOrd, Ord)]
    pub enum BudgetState { Fine, Warning, Reached }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Budget {
    /// A person's covers all that they send, in projects too.
    pub scope: Scope,
    /// The person's or the project's. Empty for the team.
    pub name: String,
    /// In US dollars. Null if there is no budget.
    pub monthly_limit: Option<f64>,
    /// This month.
    pub spent: f64,
    pub unpriced_calls: i64,
    pub state: BudgetState,
    /// A project's owners cannot change a budget that an admin set.
    pub set_by_admin: bool,
}

impl BudgetState {
    pub fn of(spent: f64, limit: Option<f64>) -> Self {
        // Sums of prices are a hair off, and eight dimes are 80% of a dollar.
        let has_reached = |share: f64| limit.is_some_and(|limit| spent >= limit * share - 1e-9);
        match () {
            () if has_reached(1.0) => Self::Reached,
            () if has_reached(WARNING_SHARE) => Self::Warning,
            () => Self::Fine,
        }
    }
}

impl Budget {
    pub fn describe(&self) -> String {
        let whose = match self.scope.kind {
            ScopeKind::Team => "The team's monthly budget".to_owned(),
            ScopeKind::Project => format!("The monthly budget of the project {}", self.name),
            ScopeKind::User => format!("{}'s monthly budget", self.name),
        };
        let figures =
            format!("{} of {}", dollars(self.spent), dollars(self.monthly_limit.unwrap_or_default()));
        let who = if self.set_by_admin { "An admin" } else { "One of its owners" };
        match self.state {
            BudgetState::Reached => format!("{whose} is used up ({figures}). {who} can raise it."),
            BudgetState::Warning | BudgetState::Fine => format!("{whose} is nearly used up ({figures})."),
        }
    }
}

pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.01 { format!("${amount:.4}") } else { format!("${amount:.2}") }
}
