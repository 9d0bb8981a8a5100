//! The kinds of Cluster API.

use std::collections::BTreeSet;

use super::object::view;
use super::{ConditionType, Manifest, Property};
use crate::base::kubernetes::{Kind, group_of, labels};
use crate::base::yaml::Node;
use crate::model::names::{KubernetesVersion, OwnerApiVersion, Region, organization_of};

view! {
    /// A workload cluster, or the management cluster itself.
    pub(crate) struct ClusterView: Kind::Cluster;
}

impl ClusterView {
    /// The label that holds the version of the cluster's Giant Swarm Release.
    pub const RELEASE_LABEL: &str = "release.giantswarm.io/version";

    /// The version under which it was read, which is one that the server serves.
    pub fn served_version(&self) -> Property<'_, OwnerApiVersion> {
        self.node.property("apiVersion")
    }

    /// The organization that its label names, or else its namespace.
    pub fn effective_organization(&self) -> Option<&str> {
        self.label("giantswarm.io/organization")
            .or_else(|| organization_of(self.namespace()?))
    }

    pub fn release_version(&self) -> Option<&str> {
        self.label(Self::RELEASE_LABEL)
            .map(|version| version.trim_start_matches('v'))
    }

    pub fn control_plane(&self) -> Option<ObjectReference<'_>> {
        self.node.at("spec.controlPlaneRef").map(ObjectReference)
    }

    /// The version that a Cluster with a ClusterClass gives its control plane.
    pub fn topology_version(&self) -> Option<KubernetesVersion> {
        version_at(self, "spec.topology.version")
    }

    pub fn infrastructure(&self) -> Option<ObjectReference<'_>> {
        self.node.at("spec.infrastructureRef").map(ObjectReference)
    }

    pub fn service_blocks(&self) -> Option<&Node> {
        self.node.at("spec.clusterNetwork.services.cidrBlocks")
    }

    pub fn pod_blocks(&self) -> Option<&Node> {
        self.node.at("spec.clusterNetwork.pods.cidrBlocks")
    }
}

/// A Cluster's reference to another object in its namespace.
pub(crate) struct ObjectReference<'a>(&'a Node);

impl<'a> ObjectReference<'a> {
    pub fn kind(&self) -> Option<&'a str> {
        self.field("kind")
    }

    pub fn name(&self) -> Option<&'a str> {
        self.field("name")
    }

    /// The API versions to try, in order. A v1beta1 Cluster names one, and a v1beta2 Cluster only
    /// the group.
    pub fn api_versions(&self) -> Vec<String> {
        let named = self.field("apiVersion");
        let Some(group) = named.and_then(group_of).or(self.field("apiGroup")) else {
            return Vec::new();
        };
        let guesses = ["v1beta2", "v1beta1"].map(|version| format!("{group}/{version}"));
        named.map(String::from).into_iter().chain(guesses).collect()
    }

    fn field(&self, key: &'static str) -> Option<&'a str> {
        self.0.property::<String>(key).non_empty()
    }
}

/// Whichever kind a Cluster names as its control plane.
pub(crate) struct ControlPlaneView(pub Manifest);

impl ControlPlaneView {
    /// The version that it runs. During an upgrade, that is lower than the one that it is asked to
    /// run.
    pub fn running_version(&self) -> Option<KubernetesVersion> {
        let versions = ["status.version", "spec.version"]
            .into_iter()
            .filter_map(|path| version_at(&self.0, path));
        versions.min()
    }

    /// The cluster that it is labelled for, or else named after.
    pub fn cluster_name(&self) -> Option<&str> {
        let label = self.0.label("cluster.x-k8s.io/cluster-name");
        let name = self
            .0
            .name()
            .map(|it| it.strip_suffix("-control-plane").unwrap_or(it));
        label.or(self.0.label(labels::CLUSTER)).or(name)
    }
}

fn version_at(object: &Manifest, path: &'static str) -> Option<KubernetesVersion> {
    let without_suffix = object.node.text_at(path)?.split(['-', '+']).next()?;
    without_suffix.parse().ok()
}

view! {
    /// A cluster's network on AWS.
    pub(crate) struct AwsClusterView: Kind::AwsCluster;
}

impl AwsClusterView {
    pub fn region(&self) -> Property<'_, Region> {
        self.node.property("spec.region")
    }

    /// The availability zones that have a subnet for nodes.
    pub fn node_zones(&self) -> BTreeSet<String> {
        let mut zones = BTreeSet::new();
        for subnet in self.node.items_at("spec.network.subnets") {
            let role = subnet
                .at("tags")
                .and_then(|tags| tags.get("giantswarm.io/role")?.text());
            if let (Some("nodes"), Some(zone)) = (role, subnet.text_at("availabilityZone")) {
                zones.insert(zone.to_owned());
            }
        }
        zones
    }
}

view! {
    /// The nodes of one pool, as the chart renders them.
    pub(crate) struct MachinePoolView: Kind::MachinePool;
}

impl MachinePoolView {
    pub const VERSION: &str = "spec.template.spec.version";
    pub const BOOTSTRAP_NAME: &str = "spec.template.spec.bootstrap.configRef.name";

    /// The Cluster that it says it belongs to.
    pub fn cluster(&self) -> Option<&str> {
        self.node
            .text_at("spec.clusterName")
            .or(self.label("cluster.x-k8s.io/cluster-name"))
            .or(self.label(labels::CLUSTER))
    }

    /// The name of the KubeadmConfig that its nodes boot with.
    pub fn bootstrap_name(&self) -> Option<&str> {
        self.node.text_at(Self::BOOTSTRAP_NAME)
    }

    /// Whether its KarpenterMachinePool has been set up. Its `Ready` and its phase `Running` show
    /// that too, but they end whenever a node launches.
    pub fn is_provisioned(&self) -> bool {
        let flags = [
            "status.initialization.infrastructureProvisioned",
            "status.infrastructureReady",
        ];
        flags.into_iter().any(|it| self.node.property(it).is_on())
            || self
                .condition(ConditionType::Ready)
                .is_some_and(|it| it.is_true())
            || self.phase() == Some("Running")
    }

    pub fn phase(&self) -> Option<&str> {
        self.node.text_at("status.phase")
    }

    /// The larger of how many nodes it asks for and how many it has.
    pub fn replicas(&self) -> Option<u32> {
        let counts = ["spec.replicas", "status.replicas"].map(|path| self.node.text_at(path));
        counts
            .into_iter()
            .filter_map(|count| count?.parse().ok())
            .max()
    }
}
