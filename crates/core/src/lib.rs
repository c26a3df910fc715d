//! Stoa's vocabulary and rules. Nothing here does I/O, so every rule can be tested by calling it.

pub mod access;
pub mod activity;
pub mod approvals;
pub mod audit;
pub mod changes;
pub mod commands;
pub mod comments;
pub mod context;
pub mod events;
pub mod goals;
pub mod imports;
pub mod inbox;
pub mod mcp;
pub mod memory;
pub mod messages;
pub mod models;
pub mod names;
pub mod network;
pub mod notifications;
pub mod paths;
pub mod plans;
pub mod plugins;
pub mod profiles;
pub mod projects;
pub mod runs;
pub mod schedules;
pub mod search;
pub mod sessions;
pub mod settings;
pub mod skills;
pub mod spending;
pub mod sso;
pub mod subagents;
pub mod tasks;
pub mod text;
pub mod tools;
pub mod transcript;
pub mod usage;
pub mod users;
pub mod workers;
pub mod workspaces;

/// Declares an enum that has the same snake_case names in JSON, in the spec and in a `text` column.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($body:tt)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema, sqlx::Type)]
        #[serde(rename_all = "snake_case")]
        #[sqlx(type_name = "text", rename_all = "snake_case")]
        $(#[$meta])*
        pub enum $name { $($body)* }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = serde::de::value::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(name))
            }
        }
    };
}
pub(crate) use named_enum;
