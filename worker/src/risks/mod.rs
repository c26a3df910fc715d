//! Telling, from a shell line, whether it destroys or publishes.
//!
//! It catches an agent's mistakes. It is no boundary, since any script can do the same unseen: the
//! sandbox is that.

mod arguments;
mod git;
mod programs;
mod shell;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use stoa_core::approvals::Rule;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    RecursiveDelete,
    DiscardChanges,
    Push,
    ForcePush,
    Publish,
    ChangeInfrastructure,
    DropData,
    Unreadable,
}

impl From<Risk> for Rule {
    /// Grants are stored under these ids.
    fn from(risk: Risk) -> Self {
        let (id, description) = match risk {
            Risk::RecursiveDelete => ("recursive_delete", "delete folders with all that is in them"),
            Risk::DiscardChanges => ("discard_changes", "discard work in git, as a hard reset does"),
            Risk::Push => ("git_push", "push to a git remote"),
            Risk::ForcePush => ("git_force_push", "overwrite or delete a git remote's branches"),
            Risk::Publish => ("publish", "publish packages, images, releases or pull requests"),
            Risk::ChangeInfrastructure => {
                ("change_infrastructure", "change or delete things in a cluster or a cloud")
            }
            Risk::DropData => ("drop_data", "drop tables or databases, or overwrite data"),
            Risk::Unreadable => ("unreadable_command", "run a script that another command fetches or prints"),
        };
        Self { id: id.into(), description: description.into() }
    }
}

pub fn of_script(script: &str) -> BTreeSet<Risk> {
    let mut risks = BTreeSet::new();
    shell::read(script, 0, &mut risks);
    risks
}
