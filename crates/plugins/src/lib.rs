//! Other people's skills and plugins: reading them, and planning what installing them would change.
//!
//! Nothing here does I/O or runs anything. An error is a whole sentence for the person who brought the files.

pub mod archive;
mod draft;
pub mod manifest;
pub mod packages;
pub mod plugin_plans;
mod settings;
pub mod skill_plans;
#[cfg(test)]
mod tests;

pub use draft::{Draft, sha256_hex};
