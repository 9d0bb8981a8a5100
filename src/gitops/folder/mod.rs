//! Keeps a folder of generated files in step with a composition.

mod adoption;
mod composed_folder;
mod files;
mod kustomization;
mod layout;
mod overwritten;
mod release_files;

pub use layout::FolderUpdate;
pub(crate) use release_files::{put_releases, remove_releases};
