//! `infrastructure.modelplane.ai/v1alpha1`, with the bounds of its schema and those that the schema leaves to prose.

use crate::contract::AnyMap;
use crate::names::{LabelValue, ObjectName, Triple, is_digits, require};
use crate::record::{InvalidValue, bounded, choice, record, text_type};

pub(super) const DEFAULT_VERSION: &str = "v1.36.1+3";
pub(super) const DEFAULT_CREDENTIALS: &str = "default";

record! {
    /// What a Vultr Kubernetes Engine cluster is to be.
    pub struct VultrClusterSpec {
        /// Vultr's region, such as `fra`.
        region("region"): Required<Region>,
        /// The exact version; `v1.36.1+3` if unset.
        kubernetes_version("kubernetesVersion"): Optional<VkeVersion> = DEFAULT_VERSION,
        /// The provider's login; the ClusterProviderConfig `default` if unset.
        credentials("credentials"): Optional<Credentials>,
        /// One to eight pools.
        node_pools("nodePools"): Many<NodePool>,
    }
}

record! {
    /// A reference to the configuration of Crossplane's Vultr provider.
    pub struct Credentials {
        /// Its kind; `ClusterProviderConfig` if unset.
        kind("type"): Optional<CredentialsType>,
        /// Its name; `default` if unset.
        name("name"): Optional<ObjectName> = DEFAULT_CREDENTIALS,
    }
}

choice! {
    /// A kind of provider configuration.
    pub enum CredentialsType: "a kind of provider configuration" {
        /// In the cluster's namespace.
        ProviderConfig = "ProviderConfig",
        /// For all namespaces.
        ClusterProviderConfig = "ClusterProviderConfig",
    }
}

record! {
    /// One node pool.
    pub struct NodePool {
        /// Its name, which becomes the node label `modelplane.ai/pool`.
        name("name"): Required<NodePoolName>,
        /// What runs on it.
        role("role"): Required<NodePoolRole>,
        /// Vultr's plan for its nodes.
        plan("plan"): Required<PlanId>,
        /// How many nodes it starts with; 1 if unset.
        node_count("nodeCount"): Optional<NodeCount> = 1,
        /// The autoscaler's floor; `nodeCount` if unset.
        min_node_count("minNodeCount"): Optional<NodeCount>,
        /// The autoscaler's ceiling. Without it, the size is fixed.
        max_node_count("maxNodeCount"): Optional<NodeCount>,
        /// Its GPU, which a pool with the role `GPU` must name.
        gpu("gpu"): Optional<Gpu>,
    }
}

choice! {
    /// What a node pool is for.
    pub enum NodePoolRole: "a role" {
        /// Controllers and gateways.
        System = "System",
        /// Models. Its nodes are tainted.
        Gpu = "GPU",
    }
}

record! {
    /// A pool's GPU.
    pub struct Gpu {
        /// Such as `nvidia-l40s`. It only labels the nodes: the plan decides what they have.
        accelerator_type("acceleratorType"): Required<NonEmptyLabel>,
    }
}

record! {
    /// What Modelplane reports.
    pub struct VultrClusterStatus {
        /// The Secrets that give access to the cluster.
        secrets("secrets"): Many<ClusterSecret>,
    }
}

record! {
    /// A Secret in the VultrCluster's namespace.
    pub struct ClusterSecret {
        /// What it holds.
        kind("type"): Required<SecretType>,
        /// Its name.
        name("name"): Required<ShortText>,
        /// The key that holds it.
        key("key"): Required<ShortText>,
    }
}

choice! {
    /// What a cluster's Secret holds.
    pub enum SecretType: "a type of Secret" {
        /// A kubeconfig.
        Kubeconfig = "Kubeconfig",
    }
}

record! {
    /// The top level, of which `spec` and `status` are read apart.
    pub(super) struct Envelope {
        /// The group and version.
        api_version("apiVersion"): Required<String>,
        /// The kind.
        kind("kind"): Required<String>,
        /// The metadata.
        metadata("metadata"): Required<AnyMap>,
        /// The specification.
        spec("spec"): Required<AnyMap>,
        /// The status.
        status("status"): Optional<AnyMap>,
    }
}

bounded! {
    /// A number of nodes. Vultr never scales to zero.
    pub NodeCount, 1..=1000
}

text_type! {
    /// A Vultr region: 1 to 32 characters.
    pub Region, |text| length(text, "a region", 1, 32), {"minLength": 1, "maxLength": 32}
}

text_type! {
    /// A Vultr plan, such as `vcg-l40s-16c-180g-48vram`: 1 to 63 characters.
    pub PlanId, |text| length(text, "a plan", 1, 63), {"minLength": 1, "maxLength": 63}
}

text_type! {
    /// At most 253 characters.
    pub ShortText, |text| length(text, "a name or key", 0, 253), {"maxLength": 253}
}

text_type! {
    /// A node pool's name: a label value of 1 to 40 characters.
    pub NodePoolName, |text| label(text, "a node pool name", 40), {"minLength": 1, "maxLength": 40}
}

text_type! {
    /// A label value that is not empty.
    pub NonEmptyLabel, |text| label(text, "a label value", 63), {"minLength": 1, "maxLength": 63}
}

text_type! {
    /// A version of Vultr's Kubernetes, exact and with its build suffix: `v1.36.1+3`.
    pub VkeVersion, vke_version, {"pattern": "^v[0-9]+\\.[0-9]+\\.[0-9]+\\+[0-9]+$", "maxLength": 16}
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
    let parts = text.strip_prefix('v').and_then(|rest| rest.split_once('+')).filter(|_| text.len() <= 16);
    let is_exact = parts.is_some_and(|(version, build)| Triple::parse(version).is_some() && is_digits(build));
    require(
        is_exact,
        text,
        "an exact version with its build suffix",
        "write it like `v1.36.1+3`; `vultr-cli kubernetes versions` lists them",
    )
}
