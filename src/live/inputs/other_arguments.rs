//! The arguments of the four tools beside `create_node_pool`.

use super::{CreateArguments, Mode, Target};
use crate::base::decode::{choice, record};
use crate::model::names::{ChartVersion, ClusterName, Namespace, PoolName};
use crate::model::request::Allowance;

record!(
    /// Takes a GPU node pool away. The GPU operator goes with the last one, and so does model
    /// serving unless it was enabled by itself.
    pub(crate) struct DeleteArguments {
        /// The cluster's name.
        #[field(key = "cluster")]
        cluster: Required<ClusterName>,
        /// The pool's name within the cluster.
        #[field(key = "name")]
        name: Required<PoolName>,
        /// The cluster's namespace. It is needed only if two clusters have the name.
        #[field(key = "namespace")]
        namespace: Optional<Namespace>,
        /// Whether to change the cluster, or to give the files of a GitOps folder.
        #[field(key = "mode", default = "apply")]
        mode: Optional<Mode>,
        /// Gives the result, and writes nothing.
        #[field(key = "dryRun", default = false)]
        dry_run: Optional<bool>,
        /// Deletes the pool although it is in use, or may be: a node is busy, or a model waits.
        #[field(key = "force", default = false)]
        force: Optional<bool>,
        /// The errors to let through as warnings, for this call.
        #[field(key = "allow")]
        allow: Many<Allowance>,
    }
);

record!(
    /// Lists a cluster's GPU node pools with their phase, sizes and cost. A deleted one is
    /// `removing` until its machines are gone.
    pub(crate) struct ListArguments {
        /// The cluster's name.
        #[field(key = "cluster")]
        cluster: Required<ClusterName>,
        /// The cluster's namespace. It is needed only if two clusters have the name.
        #[field(key = "namespace")]
        namespace: Optional<Namespace>,
    }
);

choice! {
    /// The mode of a tool that gives no files.
    pub(crate) enum LiveMode: "a mode of this tool" {
        /// On the management cluster.
        Apply = "apply",
    }
}

record!(
    /// Adds model serving to a cluster, or changes it. It needs no pool, and outlives the last.
    pub(crate) struct EnableArguments {
        /// The cluster's name.
        #[field(key = "cluster")]
        cluster: Required<ClusterName>,
        /// The cluster's namespace. It is needed only if two clusters have the name.
        #[field(key = "namespace")]
        namespace: Optional<Namespace>,
        /// Serving by itself is only changed on the cluster.
        #[field(key = "mode")]
        mode: Optional<LiveMode>,
        /// Gives the result, and writes nothing.
        #[field(key = "dryRun", default = false)]
        dry_run: Optional<bool>,
        /// Keeps downloaded models on a volume, which is billed.
        #[field(key = "cache")]
        cache: Optional<bool>,
        /// The exact version of the serving slice's chart; by default the platform's.
        #[field(key = "servingVersion")]
        serving_version: Optional<ChartVersion>,
        /// Whether the slice brings the Gateway API; by default if the cluster is seen to lack it.
        #[field(key = "gatewayApiCrds")]
        gateway_api_crds: Optional<bool>,
        /// Moves serving that exists to the platform's version.
        #[field(key = "followCluster", default = false)]
        follow_cluster: Optional<bool>,
        /// The errors to let through as warnings, for this call.
        #[field(key = "allow")]
        allow: Many<Allowance>,
        /// Whether the result has the manifests; by default in a dry run.
        #[field(key = "manifests")]
        manifests: Optional<bool>,
    }
);

record!(
    /// Takes model serving and its backend away. The pools and the model cache stay.
    pub(crate) struct DisableArguments {
        /// The cluster's name.
        #[field(key = "cluster")]
        cluster: Required<ClusterName>,
        /// The cluster's namespace. It is needed only if two clusters have the name.
        #[field(key = "namespace")]
        namespace: Optional<Namespace>,
        /// Serving by itself is only changed on the cluster.
        #[field(key = "mode")]
        mode: Optional<LiveMode>,
        /// Gives the result, and writes nothing.
        #[field(key = "dryRun", default = false)]
        dry_run: Optional<bool>,
        /// Takes it away although models are served, which deletes model-manager's.
        #[field(key = "force", default = false)]
        force: Optional<bool>,
        /// The errors to let through as warnings, for this call.
        #[field(key = "allow")]
        allow: Many<Allowance>,
    }
);

impl Target {
    pub(crate) fn of(cluster: &ClusterName, namespace: Option<&Namespace>) -> Self {
        Self {
            cluster: cluster.clone(),
            namespace: namespace.cloned(),
        }
    }
}

/// Enabling serving is a creation without a pool or an operator.
impl From<EnableArguments> for CreateArguments {
    fn from(enable: EnableArguments) -> Self {
        Self {
            cluster: enable.cluster,
            namespace: enable.namespace,
            dry_run: enable.dry_run,
            cache: enable.cache,
            serving_version: enable.serving_version,
            gateway_api_crds: enable.gateway_api_crds,
            follow_cluster: enable.follow_cluster,
            allow: enable.allow,
            manifests: enable.manifests,
            ..Self::unset()
        }
    }
}
