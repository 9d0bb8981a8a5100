//! Changes the user's files: completely or not at all, and one run at a time.

mod file;
mod folder;
mod locks;
mod staging;

pub use file::{create_file, read_for_editing};
pub use folder::LockedFolder;
