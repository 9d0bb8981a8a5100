//! Writes a composition for the tool that delivers it.

mod adoption;
mod argocd;
mod composed_folder;
mod crossplane;
mod delivery;
mod folder;
mod format;
mod kustomization;
mod layout;
mod overwritten;
mod pulumi;
mod release_files;
mod storable;
mod terraform;

pub use format::{Format, Rendered};
pub use layout::FolderUpdate;
pub(crate) use release_files::{put_releases, remove_releases};
