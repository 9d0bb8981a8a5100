//! Resolves charts in an OCI registry, and checks values against a chart's own schema.
//!
//! It needs the `registry` feature. The asynchronous functions need a Tokio runtime with I/O and
//! time enabled.

mod challenge;
mod download;
mod downloaded_schemas;
mod login;
mod package;
mod repository;
#[cfg(feature = "kube-client")]
mod requests;
mod resolve;
mod schema;
mod settings;
mod transport;

#[doc(hidden)]
pub use download::{ChartArchive, Downloads};
pub use package::ChartPackage;
#[cfg(feature = "kube-client")]
pub(crate) use requests::check_requests;
pub use settings::Registry;
