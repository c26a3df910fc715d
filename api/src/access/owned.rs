//! The rows that access is checked on, and whose scope each is in.

use stoa_core::access::{Actor, Scope};
use stoa_core::approvals::Approval;
use stoa_core::mcp::McpServer;
use stoa_core::memory::Memory;
use stoa_core::profiles::Profile;
use stoa_core::projects::Project;
use stoa_core::runs::Run;
use stoa_core::schedules::Schedule;
use stoa_core::sessions::Session;
use stoa_core::skills::Skill;
use stoa_core::tasks::Task;
use stoa_core::workspaces::Workspace;
use stoa_store::{
    Store, approvals, mcp, memory, profiles, projects, runs, schedules, sessions, skills, tasks, workspaces,
};
use uuid::Uuid;

/// A row that belongs to a scope.
pub trait Owned: Sized + Send {
    const NAME: &'static str;
    fn load(
        store: &Store,
        id: Uuid,
        actor: Actor,
    ) -> impl Future<Output = stoa_store::Result<Option<Self>>> + Send;
    fn scope(&self) -> Scope;
}

impl Owned for Session {
    const NAME: &'static str = "session";

    async fn load(store: &Store, id: Uuid, actor: Actor) -> stoa_store::Result<Option<Self>> {
        sessions::get(store, id, actor.id).await
    }

    fn scope(&self) -> Scope {
        self.scope()
    }
}

/// For the rows that are the same for every reader.
macro_rules! owned {
    ($($row:ty, $name:literal, $get:path, |$it:ident| $scope:expr;)*) => {$(
        impl Owned for $row {
            const NAME: &'static str = $name;

            async fn load(store: &Store, id: Uuid, _: Actor) -> stoa_store::Result<Option<Self>> {
                $get(store, id).await
            }

            fn scope(&self) -> Scope {
                let $it = self;
                $scope
            }
        }
    )*};
}
owned! {
    Run, "run", runs::get, |run| run.scope();
    Workspace, "workspace", workspaces::get, |workspace| workspace.scope();
    Profile, "profile", profiles::get, |profile| profile.scope;
    Approval, "approval", approvals::get, |approval| approval.scope;
    Memory, "memory", memory::get, |memory| memory.scope;
    Skill, "skill", skills::get, |skill| skill.scope;
    Schedule, "schedule", schedules::get, |schedule| schedule.scope();
    McpServer, "server", mcp::get, |server| server.scope;
}

impl Owned for Project {
    const NAME: &'static str = "project";

    async fn load(store: &Store, id: Uuid, actor: Actor) -> stoa_store::Result<Option<Self>> {
        projects::get(store, id, actor.id).await
    }

    fn scope(&self) -> Scope {
        Scope::project(self.id)
    }
}

impl Owned for Task {
    const NAME: &'static str = "task";

    async fn load(store: &Store, id: Uuid, actor: Actor) -> stoa_store::Result<Option<Self>> {
        tasks::get(store, id, actor.id).await
    }

    fn scope(&self) -> Scope {
        self.scope()
    }
}
