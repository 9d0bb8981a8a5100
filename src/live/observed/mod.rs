//! What has been read from the management cluster, and what follows from it.

mod cluster_values;
mod facts;
mod installed;
mod observations;
mod readiness;
mod reads;
mod state;
mod stop;

pub(super) use facts::{cluster_facts, machine_image, require_aws};
pub(super) use installed::{Platform, platform, provider_of};
pub(super) use observations::Observed;
pub use observations::{Answer, Observations, Step};
pub(super) use readiness::{Progress, Readiness};
pub(super) use reads::together;
pub(super) use state::{ClusterState, no_such_cluster};
pub use stop::{Read, Stop};
