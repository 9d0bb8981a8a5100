//! Runs the rules: over whole requests, and over the releases among manifests.

#[cfg(feature = "registry")]
mod chart_values;
mod claims;
mod documents;
mod helm_release;
mod pool_values;
mod releases;
mod requests;
mod source;
mod version;

#[cfg(feature = "registry")]
pub(crate) use chart_values::ValuesToValidate;
pub(crate) use documents::Documents;
pub use documents::check;
pub(crate) use releases::check_release;
pub(crate) use requests::{check_together, read_requests, read_requests_with};
