//! The arguments of `create_node_pool`, under cluster-manager's names.

use crate::base::decode::{Decode, Field, InvalidValue, choice, record};
use crate::base::findings::{Code, Report};
use crate::base::yaml::Path;
use crate::live::Target;
use crate::model::contract::{Accelerator, Size};
use crate::model::names::{ChartVersion, ClusterName, FluxVersion, Namespace, PoolName, Zone};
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
    #[record(explain = explain_identity)]
    pub struct CreateArguments {
        /// The cluster's name.
        #[field(
            key = "cluster",
            sets = ["cluster", "pools[0].machineImage", "pools[0].kubernetesVersion"]
        )]
        cluster: Required<ClusterName>,
        /// The pool's name within the cluster.
        #[field(key = "name", sets = ["name", "pools", "pools[0].name"])]
        name: Required<PoolName>,
        /// The cluster's namespace. It is needed only if two clusters have the name.
        #[field(key = "namespace", setter = with_namespace)]
        namespace: Optional<Namespace>,
        /// Whether to change the cluster, or to give the files of a GitOps folder.
        #[field(key = "mode", setter = with_mode, default = "apply", sets = ["mode"])]
        mode: Optional<Mode>,
        /// Gives the result, and writes nothing.
        #[field(key = "dryRun", setter = with_dry_run, default = false)]
        dry_run: Optional<bool>,
        /// The GPU model; in a new pool by default `nvidia-l4`.
        #[field(key = "accelerator", setter = with_accelerator, sets = ["pools[0].accelerator"])]
        accelerator: Optional<Accelerator>,
        /// The instance sizes; in a new pool by default `xlarge`, `2xlarge` and `4xlarge`.
        #[field(key = "sizes", setter = with_sizes, sets = ["pools[0].sizes"])]
        sizes: Many<Size>,
        /// The most GPUs across all nodes; in a new pool by default 4.
        #[field(key = "maxGpus", setter = with_max_gpus, sets = ["pools[0].maxGpus"])]
        max_gpus: Optional<MaxGpus>,
        /// The availability zones; by default the model cache's, or else all of the cluster's.
        #[field(key = "zones", setter = with_zones, sets = ["pools[0].zones"])]
        zones: Many<Zone>,
        /// Launches a first node at install. It works only on the management cluster itself.
        #[field(key = "prewarm", setter = with_prewarm, sets = ["pools[0].prewarm"])]
        prewarm: Optional<bool>,
        /// The exact version of the pool's chart; by default the other pools', or else the newest.
        #[field(key = "chartVersion", setter = with_chart_version, sets = ["pools[0].chart"])]
        chart_version: Optional<ChartVersion>,
        /// The management cluster's Flux version; by default as in the other pools, or else 2.6.
        #[field(key = "fluxVersion", setter = with_flux_version, sets = ["release.fluxVersion"])]
        flux_version: Optional<FluxVersion>,
        /// Moves a pool that exists to its cluster's current image, proxy, mirrors and credentials,
        /// and serving to the platform's version.
        #[field(
            key = "followCluster",
            setter = with_follow_cluster,
            default = false,
            sets = ["followCluster"]
        )]
        follow_cluster: Optional<bool>,
        /// Allows a change that replaces the pool's nodes, or may do so.
        #[field(
            key = "allowNodeReplacement",
            setter = with_allow_node_replacement,
            default = false
        )]
        allow_node_replacement: Optional<bool>,
        /// The errors to let through as warnings, for this call.
        #[field(key = "allow", setter = with_allow)]
        allow: Many<Allowance>,
        /// Whether to add the GPU operator if the cluster has none.
        #[field(key = "operator", setter = with_operator, default = true, sets = ["operator"])]
        operator: Optional<bool>,
        /// The exact version of the operator's chart; by default the newest.
        #[field(
            key = "operatorVersion",
            setter = with_operator_version,
            sets = ["operator.chart"]
        )]
        operator_version: Optional<ChartVersion>,
        /// What the nodes bring themselves; by default as they are labelled, or else `flatcar`.
        #[field(key = "operatorShape", setter = with_operator_shape, sets = ["operator.shape"])]
        operator_shape: Optional<OperatorShape>,
        /// Whether to add model serving if the cluster has none.
        #[field(key = "serving", setter = with_serving, default = true, sets = ["serving"])]
        serving: Optional<bool>,
        /// The exact version of the serving slice's chart; by default the platform's.
        #[field(key = "servingVersion", setter = with_serving_version, sets = ["serving.chart"])]
        serving_version: Optional<ChartVersion>,
        /// Keeps downloaded models on a volume, which is billed. It holds for the whole cluster.
        #[field(
            key = "cache",
            setter = with_cache,
            sets = ["serving.cache", "serving.cacheClaim"]
        )]
        cache: Optional<bool>,
        /// Whether the slice brings the Gateway API; by default if the cluster is seen to lack it.
        #[field(
            key = "gatewayApiCrds",
            setter = with_gateway_api_crds,
            sets = ["serving.gatewayApiCrds"]
        )]
        gateway_api_crds: Optional<bool>,
        /// Whether the result has the manifests; by default in a dry run.
        #[field(key = "manifests", setter = with_manifests)]
        manifests: Optional<bool>,
    }
);

fn explain_identity(key: &str) -> Option<InvalidValue> {
    let message = "who may call the models is a setting of the server, and no argument";
    ["issuerUrl", "clientId", "identitySecret"]
        .contains(&key)
        .then(|| InvalidValue::new(Code::UnknownKey, message, "leave it out"))
}

impl CreateArguments {
    /// The arguments for this pool of this cluster, with nothing else mentioned.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::Accelerator;
    /// use gpu_pool_composer::live::{Arguments, CreateArguments, check_create_arguments};
    ///
    /// let typed = CreateArguments::new("wc1".parse()?, "gpu-t4".parse()?)
    ///     .with_accelerator(Accelerator::T4)
    ///     .with_serving(false);
    /// assert!(check_create_arguments(&Arguments::of(&typed)).is_empty());
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    pub fn new(cluster: ClusterName, name: PoolName) -> Self {
        Self {
            cluster: cluster.into(),
            name: name.into(),
            ..Self::unset()
        }
    }

    /// The argument that a place in a request comes from, and the steps from there to the place.
    pub(crate) fn origin_of(place: &Path) -> Option<(&'static str, Path)> {
        let mut origins = Vec::new();
        for (key, places) in Self::KEYS {
            origins.extend(
                places
                    .iter()
                    .filter_map(|set| Some((*key, place.strip_prefix(*set)?))),
            );
        }
        origins
            .into_iter()
            .min_by_key(|(_, rest)| rest.iter().count())
    }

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

    pub(crate) fn wants_manifests(&self) -> bool {
        self.manifests().copied().unwrap_or(self.dry_run.is_on())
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
        let is_in_block = |place: &&'static str| {
            let below = Path::from(*place).strip_prefix(companion.key());
            below.is_some_and(|rest| !rest.is_root())
        };
        let about_it = Self::KEYS
            .iter()
            .filter(|(_, places)| places.iter().any(is_in_block));
        about_it
            .map(|(key, _)| *key)
            .filter(|key| self.holds(key))
            .collect()
    }

    /// Finds the arguments about a companion that is declined.
    pub(crate) fn check(&self, report: &mut Report) {
        for &companion in Companion::ALL
            .iter()
            .filter(|companion| self.declines(**companion))
        {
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
