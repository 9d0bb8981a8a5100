//! Modelplane's `VultrCluster`: its typed spec and status, its rules, and adding a GPU node pool to
//! one.
//!
//! [`check`](crate::check()) and [`plan`](crate::plan::plan) recognise the kind as well.

mod add;
mod gpu_pools;
mod manifest;
mod node_pool;
mod plans;
mod rules;
mod spec;

pub use add::{AddedPool, add_pool};
pub(crate) use gpu_pools::{GpuPoolView, gpu_pools, possible_pool_names};
pub use manifest::VultrCluster;
pub use node_pool::NewVultrPool;
pub(crate) use rules::{check_manifest, fill_defaults};
pub(crate) use spec::NODE_POOLS;
pub use spec::{
    ClusterSecret, Credentials, CredentialsType, Gpu, NodeCount, NodePool, NodePoolName,
    NodePoolRole, NonEmptyLabel, PlanId, SecretType, ShortText, VkeVersion, VultrClusterSpec,
    VultrClusterStatus, VultrRegion,
};
