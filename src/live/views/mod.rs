//! Typed views of the objects that only a live cluster has.

mod extensions;
mod job;
mod kserve;
mod kubeconfig;
mod nodes;
mod pods;
mod storage;

pub(crate) use extensions::{ClusterIssuerView, DefinitionView};
pub(crate) use job::JobView;
pub(crate) use kubeconfig::KubeconfigView;
pub(crate) use nodes::{EventView, NodeClaimView, NodePoolView, NodeView};
pub(crate) use pods::{DaemonSetView, DeploymentView, PodView};
pub(crate) use storage::{ClaimView, StorageClassView, VolumeTier, VolumeView};
