//! What has been read from the management cluster, and what follows from it.

mod cluster_values;
mod facts;
mod installed;
mod reads;
mod state;
mod stop;

pub(super) use facts::{cluster_facts, machine_image, require_aws};
pub(super) use installed::{Platform, platform, provider_of};
pub(super) use reads::Observed;
pub use reads::{Answer, Observations};
pub(super) use state::ClusterState;
pub use stop::{Read, Stop};
