#![doc = include_str!("../README.md")]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

// Data flows down this list: a module uses only those above it. The empty lines keep rustfmt from sorting it.
mod yaml;

mod findings;

mod record;

pub mod names;

pub mod contract;

pub mod request;

mod compose;

pub mod pin;

pub mod vultr;

mod inspect;

mod import;

pub mod plan;

mod output;

pub mod live;

#[cfg(feature = "kube")]
pub mod cluster;

#[cfg(feature = "registry")]
pub mod registry;

pub use compose::{Composition, compose, objects};
pub use findings::{Code, Finding, Findings, Severity};
pub use import::{ImportOptions, Imported, import};
pub use inspect::check;
pub use output::{FolderUpdate, Format, Rendered};
pub use record::InvalidValue;
pub use yaml::Source;
