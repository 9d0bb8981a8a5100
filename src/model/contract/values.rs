//! The chart's values document.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::Value;

use super::{
    Accelerator, Cilium, ConsolidationPolicy, Kubelet, MinSize, Mirrors, NvidiaDriver, Prewarm,
    Proxy, RegistryCredential, Size, Switch, Volumes,
};
use crate::base::decode::{Decode, Decoder, Outline, record};
use crate::base::yaml::{At, Node};
use crate::model::names::{
    ClusterName, ConsolidateAfter, Domain, ImageReference, KubernetesVersion, LabelKey,
    MachineImage, ObjectName, Organization, PoolName, Quantity, RegistryEndpoint, RegistryHost,
    Zone,
};

record!(
    /// The values of the `gpu-node-pool` chart. What is unset takes the chart's default.
    pub struct Values {
        /// The cluster that the nodes join.
        #[field(key = "cluster")]
        cluster: Required<ClusterValues>,
        /// The pool itself.
        #[field(key = "pool")]
        pool: Required<PoolValues>,
        /// Whether the nodes join Teleport.
        #[field(key = "teleport")]
        teleport: Optional<Switch>,
    }
);

record!(
    /// The `cluster` block of the chart's values.
    pub struct ClusterValues {
        /// The Cluster's name.
        #[field(key = "name")]
        name: Required<ClusterName>,
        /// The organization that owns the cluster.
        #[field(key = "organization")]
        organization: Required<Organization>,
        /// The installation's base domain.
        #[field(key = "baseDomain")]
        base_domain: Required<Domain>,
        /// The management cluster's name.
        #[field(key = "managementCluster")]
        management_cluster: Required<ObjectName>,
        /// The registry of the pause image.
        #[field(key = "containerRegistry", default = "gsoci.azurecr.io")]
        container_registry: Optional<RegistryEndpoint>,
        /// The mirrors of each registry.
        #[field(key = "registryMirrors")]
        registry_mirrors: Keyed<RegistryHost, Mirrors>,
        /// The login for each registry. Known charts do not read it.
        #[field(key = "registryCredentials")]
        registry_credentials: Keyed<RegistryEndpoint, RegistryCredential>,
        /// The nodes' HTTP proxy.
        #[field(key = "proxy")]
        proxy: Optional<Proxy>,
        /// The cluster's Cilium settings.
        #[field(key = "cilium")]
        cilium: Optional<Cilium>,
        /// The cluster's kubelet settings.
        #[field(key = "kubelet")]
        kubelet: Optional<Kubelet>,
    }
);

record!(
    /// The `pool` block of the chart's values.
    pub struct PoolValues {
        /// The pool's name within the cluster.
        #[field(key = "name")]
        name: Required<PoolName>,
        /// The nodes' Kubernetes version, without a `v`.
        #[field(key = "kubernetesVersion")]
        kubernetes_version: Required<KubernetesVersion>,
        /// The image that the nodes boot.
        #[field(key = "machineImage")]
        machine_image: Required<MachineImage>,
        /// The GPU model.
        #[field(key = "accelerator", default = "nvidia-l4")]
        accelerator: Optional<Accelerator>,
        /// The instance sizes that Karpenter may launch.
        #[field(key = "sizes", default = ["xlarge", "2xlarge", "4xlarge"])]
        sizes: Many<Size>,
        /// The availability zones; empty for all of the cluster's.
        #[field(key = "zones")]
        zones: Many<Zone>,
        /// The fewest nodes.
        #[field(key = "minSize", default = 0)]
        min_size: Optional<MinSize>,
        /// The limits across all nodes. `nvidia.com/gpu` must be text.
        #[field(key = "maxSize")]
        max_size: Keyed<LabelKey, Quantity>,
        /// How long a node stays once it could be removed.
        #[field(key = "consolidateAfter")]
        consolidate_after: Optional<ConsolidateAfter>,
        /// Which nodes Karpenter removes.
        #[field(key = "consolidationPolicy", default = "WhenEmpty")]
        consolidation_policy: Optional<ConsolidationPolicy>,
        /// A node's disks.
        #[field(key = "volumes")]
        volumes: Optional<Volumes>,
        /// Launches a first node at install.
        #[field(key = "prewarm")]
        prewarm: Optional<Prewarm>,
        /// How a node gets its driver.
        #[field(key = "nvidiaDriver")]
        nvidia_driver: Optional<NvidiaDriver>,
        /// Images that a node pulls while it boots.
        #[field(key = "prefetchImages")]
        prefetch_images: Many<ImageReference>,
    }
);

/// Top-level keys that Giant Swarm's app platform injects. The chart's schema allows them and no
/// template reads them.
pub(crate) const UNUSED_TEXT_KEYS: [&str; 8] = [
    "baseDomain",
    "clusterCA",
    "clusterCIDR",
    "clusterDNSIP",
    "clusterID",
    "gcpProject",
    "provider",
    "subscriptionID",
];
pub(crate) const UNUSED_MAP_KEYS: [&str; 4] = [
    "bootstrapMode",
    "chartOperator",
    "ciliumNetworkPolicy",
    "global",
];

/// A map with any content.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub(crate) struct AnyMap(pub Value);

impl Decode for AnyMap {
    const OUTLINE: Outline = Outline::Untyped;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        decoder.entries(node, at).map(|_| Self(node.to_value()))
    }

    fn placeholder(_: &str) -> Self {
        Self(Value::Object(serde_json::Map::new()))
    }
}

impl JsonSchema for AnyMap {
    fn schema_name() -> Cow<'static, str> {
        "AnyMap".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object"})
    }
}
