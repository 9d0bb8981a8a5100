//! Resolves charts in an OCI registry, and checks values against a chart's own schema.
//!
//! It needs the `registry` feature. The asynchronous functions need a Tokio runtime with I/O and
//! time enabled.

mod blob;
mod challenge;
mod download;
mod downloaded_schemas;
mod failure;
#[cfg(feature = "kube-client")]
mod for_tools;
mod login;
mod package;
mod remote;
mod resolve;
mod schema;
mod settings;
mod transport;

pub use download::{ChartArchive, Downloads};
pub use package::ChartPackage;
pub use settings::Registry;
