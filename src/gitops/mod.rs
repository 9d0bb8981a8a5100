//! Works on the files of a GitOps repository: checks them, plans a change, and writes folders.

pub(crate) mod folder;
pub(crate) mod import;
pub mod plan;
pub mod repository;
pub(crate) mod review;
pub mod upgrade;
