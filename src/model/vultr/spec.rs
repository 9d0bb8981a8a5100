//! `infrastructure.modelplane.ai/v1alpha1`, with the bounds of its schema and those that the schema
//! leaves to prose.

use crate::base::decode::{InvalidValue, bounded, choice, record, text_type};
use crate::model::contract::AnyMap;
use crate::model::names::{LabelValue, ObjectName, Triple, is_digits, require};

/// Where a manifest lists its node pools.
pub(crate) const NODE_POOLS: &str = "spec.nodePools";

record!(
    /// What a Vultr Kubernetes Engine cluster is to be.
    pub struct VultrClusterSpec {
        /// Vultr's region, such as `fra`.
        #[field(key = "region")]
        region: Required<VultrRegion>,
        /// The exact version.
        #[field(key = "kubernetesVersion", default = "v1.36.1+3", constant = VERSION)]
        kubernetes_version: Optional<VkeVersion>,
        /// The provider's login; the ClusterProviderConfig `default` if unset.
        #[field(key = "credentials")]
        credentials: Optional<Credentials>,
        /// One to eight pools.
        #[field(key = "nodePools")]
        node_pools: Many<NodePool>,
    }
);

record!(
    /// A reference to the configuration of Crossplane's Vultr provider.
    pub struct Credentials {
        /// Its kind.
        #[field(key = "type", default = "ClusterProviderConfig", constant = KIND)]
        kind: Optional<CredentialsType>,
        /// Its name.
        #[field(key = "name", default = "default", constant = NAME)]
        name: Optional<ObjectName>,
    }
);

choice! {
    /// A kind of provider configuration.
    pub enum CredentialsType: "a kind of provider configuration" {
        /// In the cluster's namespace.
        ProviderConfig = "ProviderConfig",
        /// For all namespaces.
        ClusterProviderConfig = "ClusterProviderConfig",
    }
}

record!(
    /// One node pool.
    pub struct NodePool {
        /// Its name, which becomes the node label `modelplane.ai/pool`.
        #[field(key = "name")]
        name: Required<NodePoolName>,
        /// What runs on it.
        #[field(key = "role")]
        role: Required<NodePoolRole>,
        /// Vultr's plan for its nodes.
        #[field(key = "plan")]
        plan: Required<PlanId>,
        /// How many nodes it starts with.
        #[field(key = "nodeCount", default = 1)]
        node_count: Optional<NodeCount>,
        /// The autoscaler's floor; `nodeCount` if unset.
        #[field(key = "minNodeCount")]
        min_node_count: Optional<NodeCount>,
        /// The autoscaler's ceiling. Without it, the size is fixed.
        #[field(key = "maxNodeCount")]
        max_node_count: Optional<NodeCount>,
        /// Its GPU, which a pool with the role `GPU` must name.
        #[field(key = "gpu")]
        gpu: Optional<Gpu>,
    }
);

choice! {
    /// What a node pool is for.
    pub enum NodePoolRole: "a role" {
        /// Controllers and gateways.
        System = "System",
        /// Models. Its nodes are tainted.
        Gpu = "GPU",
    }
}

record!(
    /// A pool's GPU.
    pub struct Gpu {
        /// Such as `nvidia-l40s`. It only labels the nodes: the plan decides what they have.
        #[field(key = "acceleratorType")]
        accelerator_type: Required<NonEmptyLabel>,
    }
);

record!(
    /// What Modelplane reports.
    pub struct VultrClusterStatus {
        /// The Secrets that give access to the cluster.
        #[field(key = "secrets")]
        secrets: Many<ClusterSecret>,
    }
);

record!(
    /// A Secret in the VultrCluster's namespace.
    pub struct ClusterSecret {
        /// What it holds.
        #[field(key = "type")]
        kind: Required<SecretType>,
        /// Its name.
        #[field(key = "name")]
        name: Required<ShortText>,
        /// The key that holds it.
        #[field(key = "key")]
        key: Required<ShortText>,
    }
);

choice! {
    /// What a cluster's Secret holds.
    pub enum SecretType: "a type of Secret" {
        /// A kubeconfig.
        Kubeconfig = "Kubeconfig",
    }
}

record!(
    /// The top level of a manifest. Its `spec` and `status` are decoded separately.
    pub(super) struct Envelope {
        /// The group and version.
        #[field(key = "apiVersion")]
        api_version: Required<String>,
        /// The kind.
        #[field(key = "kind")]
        kind: Required<String>,
        /// The metadata.
        #[field(key = "metadata")]
        metadata: Required<AnyMap>,
        /// The specification.
        #[field(key = "spec")]
        spec: Required<AnyMap>,
        /// The status.
        #[field(key = "status")]
        status: Optional<AnyMap>,
    }
);

bounded! {
    /// A number of nodes. Vultr never scales to zero.
    pub NodeCount, 1..=1000
}

text_type! {
    /// A Vultr region: 1 to 32 characters.
    pub struct VultrRegion;
    check = |text| length(text, "a region", 1, 32);
    schema = {"minLength": 1, "maxLength": 32};
}

text_type! {
    /// A Vultr plan, such as `vcg-l40s-16c-180g-48vram`: 1 to 63 characters.
    pub struct PlanId;
    check = |text| length(text, "a plan", 1, 63);
    schema = {"minLength": 1, "maxLength": 63};
}

text_type! {
    /// At most 253 characters.
    pub struct ShortText;
    check = |text| length(text, "a name or key", 0, 253);
    schema = {"maxLength": 253};
}

text_type! {
    /// A node pool's name: a label value of 1 to 40 characters.
    pub struct NodePoolName;
    check = |text| label(text, "a node pool name", 40);
    schema = {"minLength": 1, "maxLength": 40};
}

impl NodePoolName {
    pub(super) fn to_label(&self) -> LabelValue {
        // The name's own check includes that of a label value, so this parse cannot fail.
        self.as_str()
            .parse()
            .unwrap_or_else(|_| LabelValue::constant(""))
    }
}

text_type! {
    /// A label value that is not empty.
    pub struct NonEmptyLabel;
    check = |text| label(text, "a label value", 63);
    schema = {"minLength": 1, "maxLength": 63};
}

text_type! {
    /// A version of Vultr's Kubernetes, exact and with its build suffix: `v1.36.1+3`.
    pub struct VkeVersion;
    check = vke_version;
    schema = {"pattern": "^v[0-9]+\\.[0-9]+\\.[0-9]+\\+[0-9]+$", "maxLength": 16};
}

fn length(text: &str, what: &str, shortest: usize, longest: usize) -> Result<(), InvalidValue> {
    require(
        (shortest..=longest).contains(&text.chars().count()),
        text,
        what,
        &format!("use {shortest} to {longest} characters"),
    )
}

fn label(text: &str, what: &str, longest: usize) -> Result<LabelValue, InvalidValue> {
    length(text, what, 1, longest).and_then(|()| text.parse())
}

fn vke_version(text: &str) -> Result<(), InvalidValue> {
    let parts = text.strip_prefix('v').and_then(|rest| rest.split_once('+'));
    let is_exact = text.len() <= 16
        && parts
            .is_some_and(|(version, build)| Triple::parse(version).is_some() && is_digits(build));
    require(
        is_exact,
        text,
        "an exact version with its build suffix",
        "write it like `v1.36.1+3`; `vultr-cli kubernetes versions` lists them",
    )
}
