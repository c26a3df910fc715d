//! Who may do what. [`check`] is the only place that decides it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;
use crate::projects::ProjectRole;
use crate::users::Role;

named_enum! {
    pub enum ScopeKind { User, Project, Team }
}

/// Who owns a thing. A user's or a project's scope has that user's or project's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Scope {
    pub kind: ScopeKind,
    pub id: Uuid,
}

impl Scope {
    pub const TEAM: Self = Self { kind: ScopeKind::Team, id: Uuid::nil() };

    pub fn user(id: Uuid) -> Self {
        Self { kind: ScopeKind::User, id }
    }

    pub fn project(id: Uuid) -> Self {
        Self { kind: ScopeKind::Project, id }
    }

    /// The scope of a session or a workspace, which is never the team's.
    pub fn of(scope_id: Uuid, project_id: Option<Uuid>) -> Self {
        project_id.map_or(Self::user(scope_id), Self::project)
    }
}

/// The person who asks, or for whom a run acts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Actor {
    pub id: Uuid,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Read,
    /// Send, approve, move, or change content.
    Write,
    /// Change the scope itself: its name and its members.
    Manage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Denied {
    /// The actor must not learn that the thing exists.
    Hidden,
    /// The actor sees the thing but may not do this to it.
    Forbidden,
}

/// Decides whether `actor` may do `action` in `scope`, given their `membership` if it is a project.
///
/// Being an admin counts only in the team's scope: it opens nobody's sessions.
pub fn check(
    actor: Actor,
    scope: Scope,
    membership: Option<ProjectRole>,
    action: Action,
) -> Result<(), Denied> {
    let allowed = match scope.kind {
        ScopeKind::User if scope.id == actor.id => true,
        ScopeKind::User => return Err(Denied::Hidden),
        ScopeKind::Team => action == Action::Read || actor.role == Role::Admin,
        ScopeKind::Project => match membership.ok_or(Denied::Hidden)? {
            ProjectRole::Owner => true,
            ProjectRole::Editor => action != Action::Manage,
            ProjectRole::Viewer => action == Action::Read,
        },
    };
    if allowed { Ok(()) } else { Err(Denied::Forbidden) }
}

#[cfg(test)]
mod tests {
    use super::Denied::{Forbidden, Hidden};
    use super::*;

    #[test]
    fn every_standing_gets_its_rights_and_no_more() {
        let member = Actor { id: Uuid::now_v7(), role: Role::Member };
        let admin = Actor { id: Uuid::now_v7(), role: Role::Admin };
        let project = Scope::project(Uuid::now_v7());
        let cases = [
            (member, Scope::user(member.id), None, [Ok(()); 3]),
            (member, Scope::user(admin.id), None, [Err(Hidden); 3]),
            (admin, Scope::user(member.id), None, [Err(Hidden); 3]),
            (admin, project, None, [Err(Hidden); 3]),
            (member, project, Some(ProjectRole::Owner), [Ok(()); 3]),
            (member, project, Some(ProjectRole::Editor), [Ok(()), Ok(()), Err(Forbidden)]),
            (admin, project, Some(ProjectRole::Viewer), [Ok(()), Err(Forbidden), Err(Forbidden)]),
            (member, Scope::TEAM, None, [Ok(()), Err(Forbidden), Err(Forbidden)]),
            (admin, Scope::TEAM, None, [Ok(()); 3]),
        ];
        for (actor, scope, membership, expected) in cases {
            let answers =
                [Action::Read, Action::Write, Action::Manage].map(|a| check(actor, scope, membership, a));
            assert_eq!(answers, expected, "{actor:?} as {membership:?} in {scope:?}");
        }
    }
}
