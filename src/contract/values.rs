//! The chart's values document.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::Value;

use super::{
    Accelerator, Cilium, ConsolidationPolicy, Kubelet, MinSize, Mirrors, NvidiaDriver, Prewarm, Proxy,
    RegistryCredential, Size, Switch, Volumes,
};
use crate::names::{
    ClusterName, ConsolidateAfter, Domain, ImageReference, KubernetesVersion, LabelKey, MachineImage, ObjectName,
    Organization, PoolName, Quantity, RegistryEndpoint, RegistryHost, Zone,
};
use crate::record::{Read, Reader, record};
use crate::yaml::{At, Node};

record! {
    /// The values of the `gpu-node-pool` chart. What is unset takes the chart's default.
    pub struct Values {
        /// The cluster that the nodes join.
        cluster("cluster"): Required<ClusterValues>,
        /// The pool itself.
        pool("pool"): Required<PoolValues>,
        /// Whether the nodes join Teleport.
        teleport("teleport"): Optional<Switch>,
    }
}

record! {
    /// The `cluster` block of the chart's values.
    pub struct ClusterValues {
        /// The Cluster's name.
        name("name"): Required<ClusterName>,
        /// The organization that owns the cluster.
        organization("organization"): Required<Organization>,
        /// The installation's base domain.
        base_domain("baseDomain"): Required<Domain>,
        /// The management cluster's name.
        management_cluster("managementCluster"): Required<ObjectName>,
        /// The registry of the pause image.
        container_registry("containerRegistry"): Optional<RegistryEndpoint>,
        /// The mirrors of each registry.
        registry_mirrors("registryMirrors"): Keyed<RegistryHost, Mirrors>,
        /// The login for each registry. Known charts do not read it.
        registry_credentials("registryCredentials"): Keyed<RegistryEndpoint, RegistryCredential>,
        /// The nodes' HTTP proxy.
        proxy("proxy"): Optional<Proxy>,
        /// The cluster's Cilium settings.
        cilium("cilium"): Optional<Cilium>,
        /// The cluster's kubelet settings.
        kubelet("kubelet"): Optional<Kubelet>,
    }
}

record! {
    /// The `pool` block of the chart's values.
    pub struct PoolValues {
        /// The pool's name within the cluster.
        name("name"): Required<PoolName>,
        /// The nodes' Kubernetes version, without a `v`.
        kubernetes_version("kubernetesVersion"): Required<KubernetesVersion>,
        /// The image that the nodes boot.
        machine_image("machineImage"): Required<MachineImage>,
        /// The GPU model.
        accelerator("accelerator"): Optional<Accelerator>,
        /// The instance sizes that Karpenter may launch.
        sizes("sizes"): Many<Size>,
        /// The availability zones; empty for all of the cluster's.
        zones("zones"): Many<Zone>,
        /// The fewest nodes.
        min_size("minSize"): Optional<MinSize>,
        /// The limits across all nodes. `nvidia.com/gpu` must be text.
        max_size("maxSize"): Keyed<LabelKey, Quantity>,
        /// How long a node stays once it could be removed.
        consolidate_after("consolidateAfter"): Optional<ConsolidateAfter>,
        /// Which nodes Karpenter removes.
        consolidation_policy("consolidationPolicy"): Optional<ConsolidationPolicy>,
        /// A node's disks.
        volumes("volumes"): Optional<Volumes>,
        /// Launches a first node at install.
        prewarm("prewarm"): Optional<Prewarm>,
        /// How a node gets its driver.
        nvidia_driver("nvidiaDriver"): Optional<NvidiaDriver>,
        /// Images that a node pulls while it boots.
        prefetch_images("prefetchImages"): Many<ImageReference>,
    }
}

/// Top-level keys that Giant Swarm's app platform injects. The chart's schema allows them and no template reads them.
pub(crate) const UNUSED_TEXT_KEYS: [&str; 8] =
    ["baseDomain", "clusterCA", "clusterCIDR", "clusterDNSIP", "clusterID", "gcpProject", "provider", "subscriptionID"];
pub(crate) const UNUSED_MAP_KEYS: [&str; 4] = ["bootstrapMode", "chartOperator", "ciliumNetworkPolicy", "global"];

/// A map with any content.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub(crate) struct AnyMap(pub Value);

impl Read for AnyMap {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        reader.entries(node, at).map(|_| Self(node.to_value()))
    }

    fn stand_in(_: &str) -> Self {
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
