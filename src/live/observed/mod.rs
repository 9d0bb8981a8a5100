//! What has been read from the management cluster, and what follows from it.

mod cluster_values;
mod facts;
mod found_cluster;
mod image;
mod installed;
mod lookups;
mod machines;
mod observations;
mod read;
mod readiness;
mod state;
mod stop;
mod undeployed;

pub(super) use cluster_values::cluster_values_if_readable;
pub(super) use facts::{cluster_facts, facts_and_faults, require_aws};
pub use found_cluster::FoundCluster;
pub(super) use image::{machine_image, machine_image_if_known, name_current_image};
pub(super) use installed::{Platform, installs, is_management_cluster, platform, providers_of};
pub(super) use lookups::together;
pub(super) use machines::Machines;
pub(crate) use observations::Observations;
pub(super) use observations::Observed;
pub use observations::WorkloadAccess;
pub use read::{Read, Selectors};
pub(super) use readiness::{Progress, Readiness};
pub(super) use state::{ClusterState, no_such_cluster};
pub(crate) use stop::Stop;
pub(super) use undeployed::Undeployed;
pub use undeployed::UndeployedValue;
