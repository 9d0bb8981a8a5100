//! What has been read from the management cluster, and what follows from it.

mod cluster_values;
mod facts;
mod image;
mod installed;
mod observations;
mod readiness;
mod reads;
mod state;
mod stop;

pub(super) use cluster_values::cluster_values_if_readable;
pub(super) use facts::{cluster_facts, require_aws};
pub(super) use image::{machine_image, machine_image_if_known, name_current_image};
pub(super) use installed::{installs, is_management_cluster, platform, providers_of};
pub(super) use observations::Observed;
pub use observations::{Answer, Observations, Step, WorkloadAccess};
pub(super) use readiness::{Progress, Readiness};
pub(super) use reads::together;
pub(super) use state::{ClusterState, no_such_cluster};
pub use stop::{Read, Selectors, Stop};
