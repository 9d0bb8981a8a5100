//! The arguments of the two tools, under cluster-manager's names.

use crate::base::decode::{Field, choice, record};
use crate::base::findings::{Code, Report};
use crate::live::Target;
use crate::model::contract::{Accelerator, Size};
use crate::model::names::{
    ChartVersion, ClusterName, FluxVersion, FreeText, IssuerUrl, Namespace, ObjectName, PoolName,
    Zone,
};
use crate::model::request::{Allowance, Companion, MaxGpus, OperatorShape};

choice! {
    /// Where a tool makes its change.
    pub enum Mode: "a mode" {
        /// On the management cluster.
        Apply = "apply",
        /// In the files of a GitOps folder, which the caller commits.
        Commit = "commit",
    }
}

record!(
    /// Adds a GPU node pool to a cluster, or changes one. In a pool that exists, what is left out
    /// stays as it is.
    pub(crate) struct CreateArguments {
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
        /// The GPU model; in a new pool by default `nvidia-l4`.
        #[field(key = "accelerator")]
        accelerator: Optional<Accelerator>,
        /// The instance sizes; in a new pool by default `xlarge`, `2xlarge` and `4xlarge`.
        #[field(key = "sizes")]
        sizes: Many<Size>,
        /// The most GPUs across all nodes; in a new pool by default 4.
        #[field(key = "maxGpus")]
        max_gpus: Optional<MaxGpus>,
        /// The availability zones; by default the model cache's, or else all of the cluster's.
        #[field(key = "zones")]
        zones: Many<Zone>,
        /// Launches a first node at install. It works only on the management cluster itself.
        #[field(key = "prewarm")]
        prewarm: Optional<bool>,
        /// The exact version of the pool's chart.
        #[field(key = "chartVersion")]
        chart_version: Optional<ChartVersion>,
        /// The management cluster's Flux version.
        #[field(key = "fluxVersion")]
        flux_version: Optional<FluxVersion>,
        /// Allows a change that replaces the pool's nodes, or may do so.
        #[field(key = "allowNodeReplacement", default = false)]
        allow_node_replacement: Optional<bool>,
        /// The errors to let through as warnings, for this call.
        #[field(key = "allow")]
        allow: Many<Allowance>,
        /// Whether to add the GPU operator if the cluster has none.
        #[field(key = "operator", default = true)]
        operator: Optional<bool>,
        /// The exact version of the operator's chart.
        #[field(key = "operatorVersion")]
        operator_version: Optional<ChartVersion>,
        /// What the nodes bring themselves.
        #[field(key = "operatorShape")]
        operator_shape: Optional<OperatorShape>,
        /// Whether to add model serving if the cluster has none.
        #[field(key = "serving", default = true)]
        serving: Optional<bool>,
        /// The exact version of the serving slice's chart.
        #[field(key = "servingVersion")]
        serving_version: Optional<ChartVersion>,
        /// Keeps downloaded models on a volume, which is billed. It holds for the whole cluster.
        #[field(key = "cache")]
        cache: Optional<bool>,
        /// Whether the slice brings the Gateway API; by default if the cluster is seen to lack it.
        #[field(key = "gatewayApiCrds")]
        gateway_api_crds: Optional<bool>,
        /// The OpenID Connect issuer; by default the platform's.
        #[field(key = "issuerUrl")]
        issuer_url: Optional<IssuerUrl>,
        /// The OpenID Connect client; by default the platform's.
        #[field(key = "clientId")]
        client_id: Optional<FreeText>,
        /// The Secret of that client; by default the platform's.
        #[field(key = "identitySecret")]
        identity_secret: Optional<ObjectName>,
    }
);

record!(
    /// Takes a GPU node pool away. The GPU operator and model serving go with the last one.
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

impl CreateArguments {
    /// `None` if the cluster's name or namespace is faulty.
    pub(crate) fn target(&self) -> Option<Target> {
        let is_sound = self.namespace().is_some() || !self.namespace.is_given();
        is_sound.then_some(Target {
            cluster: self.cluster.get()?.clone(),
            namespace: self.namespace().cloned(),
        })
    }

    pub(crate) fn is_commit(&self) -> bool {
        self.mode() == Some(&Mode::Commit)
    }

    pub(crate) fn declines(&self, companion: Companion) -> bool {
        match companion {
            Companion::Operator => self.operator.is_off(),
            Companion::Serving => self.serving.is_off(),
        }
    }

    pub(crate) fn version_of(&self, companion: Companion) -> Option<&ChartVersion> {
        match companion {
            Companion::Operator => self.operator_version(),
            Companion::Serving => self.serving_version(),
        }
    }

    /// The arguments about a companion that are given.
    pub(crate) fn mentions_of(&self, companion: Companion) -> Vec<&'static str> {
        let keys: &[&str] = match companion {
            Companion::Operator => &["operatorVersion", "operatorShape"],
            Companion::Serving => &[
                "servingVersion",
                "cache",
                "gatewayApiCrds",
                "issuerUrl",
                "clientId",
                "identitySecret",
            ],
        };
        let is_given = |key: &&str| crate::base::decode::Decode::holds(self, key);
        keys.iter().copied().filter(is_given).collect()
    }

    /// Finds the arguments about a companion that is declined.
    pub(crate) fn check(&self, report: &mut Report) {
        for &companion in Companion::ALL.iter().filter(|it| self.declines(**it)) {
            let declined = companion.key();
            for key in self.mentions_of(companion) {
                if key != "cache" {
                    let message = format!("this has no effect, since `{declined}` is false");
                    report.warning(Code::DoubtfulValue, key, message);
                } else if self.cache.is_on() {
                    report
                        .error(Code::Conflict, key, "without serving there is no cache")
                        .help("leave one of the two out");
                }
            }
        }
    }
}

impl DeleteArguments {
    pub(crate) fn target(&self) -> Target {
        Target {
            cluster: self.cluster().clone(),
            namespace: self.namespace().cloned(),
        }
    }
}
