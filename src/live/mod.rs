//! The decisions about a live management cluster, as pure functions over what has been read from it.
//!
//! Each function either finishes or [stops](Stop) to ask for one more [`Read`]. Answer it in the [`Observations`] and
//! call again. With the `kube` feature, `cluster::ManagementCluster` runs that loop and makes the writes.

mod apply;
mod backend;
mod create;
mod create_companions;
mod delete;
mod detect;
mod facts;
mod guards;
mod layers;
mod new_pool;
mod observe;
mod scene;
mod shared;
mod snapshot;
mod status;
mod writes;

use serde::Deserialize;

pub use apply::apply;
pub use backend::{ClusterAccess, backend};
pub use create::create;
pub use delete::delete;
pub use new_pool::NewPool;
pub use observe::{Answer, Observations, Read, Stop};
pub use snapshot::snapshot;
pub use status::{PoolStatus, status};
pub use writes::{Changes, Write};

use crate::names::{ClusterName, LabelValue, Namespace, ObjectName};
use crate::request::Release;

/// A cluster, by name.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    /// The Cluster's name.
    pub cluster: ClusterName,
    /// Its namespace. Without one, all namespaces are searched.
    pub namespace: Option<Namespace>,
}

impl Target {
    /// The cluster of this name, in whichever namespace.
    pub fn new(cluster: ClusterName) -> Self {
        Self { cluster, namespace: None }
    }
}

/// The installation's settings, and which guards to lift.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct LiveOptions {
    /// The `managed-by` label of our own objects, if it is not `cluster-manager`. A request's own counts over it.
    pub managed_by: Option<LabelValue>,
    /// The management cluster's name, for a cluster whose values lack it.
    pub management_cluster: Option<ObjectName>,
    /// Where the backend document goes, if not to `agent-platform`.
    pub model_manager_namespace: Option<Namespace>,
    /// Where models run on the cluster, if not in `model-serving`.
    pub serving_namespace: Option<Namespace>,
    /// Allows a change that replaces every node of a pool.
    pub allow_node_replacement: bool,
    /// Deletes a pool although it has nodes, or Flux would leave them behind.
    pub force: bool,
}

impl LiveOptions {
    fn manager(&self) -> &str {
        self.managed_by.as_ref().map_or(Release::MANAGED_BY, LabelValue::as_str)
    }

    fn backend_namespace(&self) -> &str {
        self.model_manager_namespace.as_ref().map_or("agent-platform", Namespace::as_str)
    }
}
