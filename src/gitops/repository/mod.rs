//! What Flux applies from a repository's files, and what cannot be told from them.
//!
//! A [`Repository`] follows plain `resources` lists and the paths of Flux Kustomizations itself.
//! Where a patch, generator or variable reaches a pool, it asks for a [`Build`] by the real tool.
//! What it has not seen becomes a `cannot-tell` finding.

mod blind_spot;
mod build;
mod building;
mod closing;
mod dead_ends;
mod entries;
mod file;
mod files;
mod flux_paths;
mod job;
mod needs;
mod origins;
mod relevance;
mod sealed;
mod survey;
mod surveyor;
mod telltales;
mod tree;
mod unbuilt;
mod unreadable;
mod variables;
mod walker;

pub(crate) use blind_spot::{BlindSpot, BrokenFile, Notice};
pub use build::Build;
pub(crate) use file::manifests_in;
pub use files::Repository;
pub use needs::Needs;
pub(crate) use relevance::pools_of_vultr;
pub(crate) use survey::Survey;
pub(crate) use variables::variables_in;
