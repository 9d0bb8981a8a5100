//! The kinds that are read on the cluster that a pool's nodes join.

mod extensions;
mod nodes;
mod pods;
mod storage;

pub(crate) use extensions::{ClusterIssuerView, DefinitionView};
pub(crate) use nodes::{EventView, NodeClaimView, NodeView};
pub(crate) use pods::{DaemonSetView, DeploymentView, PodView};
pub(crate) use storage::{ClaimView, StorageClassView, VolumeTier, VolumeView};
