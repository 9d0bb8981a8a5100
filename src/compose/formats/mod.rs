//! Writes a composition for the tool that delivers it.

mod argocd;
mod crossplane;
mod delivery;
mod format;
mod pulumi;
mod storable;
mod terraform;

pub use format::{Format, Rendered};
pub use pulumi::PulumiProject;
pub(crate) use storable::{secret_file, storable};
