//! Writes a composition for the tool that delivers it.

mod adoption;
mod argocd;
mod crossplane;
mod delivery;
mod folder;
mod format;
mod kustomization;
mod layout;
mod pulumi;
mod secrets;
mod terraform;

pub(crate) use folder::FolderOptions;
pub use format::{Format, Rendered};
pub use layout::FolderUpdate;
