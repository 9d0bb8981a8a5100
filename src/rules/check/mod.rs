//! Runs the rules: over whole requests, and over the releases among manifests.

#[cfg(feature = "registry")]
mod chart_values;
mod claims;
mod helm_release;
mod known;
mod neighbour_releases;
mod neighbour_requests;
mod pool_values;
mod releases;
mod requests;
mod shape;
mod source;
mod version;

#[cfg(feature = "registry")]
pub(crate) use chart_values::ValuesToValidate;
pub(crate) use claims::Claims;
pub(crate) use known::Known;
pub(crate) use neighbour_releases::surround;
pub(crate) use neighbour_requests::consequences;
pub(crate) use releases::{check_inventory, check_release};
pub(crate) use requests::{
    check_each, check_together, decode_request, read_request, read_requests, read_requests_with,
};
pub(crate) use version::check_known_version;
