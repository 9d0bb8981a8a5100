//! What the pool's chart renders beside the MachinePool.

use serde_json::Value;

use super::object::view;
use super::{Property, from_base64};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;
use crate::model::contract::{Accelerator, Capacity, Key, LibSource};

view! {
    /// A pool as Karpenter gets it: its node class, and which nodes it may have.
    pub(crate) struct KarpenterPoolView: Kind::KarpenterMachinePool;
}

impl KarpenterPoolView {
    pub const NODE_CLASS: &str = "spec.ec2NodeClass";
    pub const IMAGES: &str = "spec.ec2NodeClass.amiSelectorTerms";
    pub const TEMPLATE: &str = "spec.nodePool.template";
    pub const FAMILY_LABEL: &str = "karpenter.k8s.aws/instance-family";
    pub const SIZE_LABEL: &str = "karpenter.k8s.aws/instance-size";
    pub const LIMITS: &str = "spec.nodePool.limits";
    pub const REQUIREMENTS: &str = "spec.nodePool.template.spec.requirements";

    pub fn consolidation_policy(&self) -> Property<'_, String> {
        self.node
            .property("spec.nodePool.disruption.consolidationPolicy")
    }

    pub fn consolidate_after(&self) -> Property<'_, String> {
        self.node
            .property("spec.nodePool.disruption.consolidateAfter")
    }

    pub fn requirements(&self) -> impl Iterator<Item = Requirement<'_>> {
        let items = self.node.items_at(Self::REQUIREMENTS);
        items.iter().map(Requirement)
    }

    /// The values that a label of its nodes may have. It is empty unless one plain requirement
    /// lists them.
    pub fn allowed(&self, label: &str) -> Vec<&str> {
        let mut on_label = self.requirements().filter(|it| it.label() == label);
        let list = on_label.next().and_then(Requirement::allowed);
        let items = list.into_iter().flat_map(Node::items);
        items.filter_map(Node::text).collect()
    }

    /// The names of the images that its nodes may boot.
    pub fn images(&self) -> impl Iterator<Item = &str> {
        let terms = self.node.items_at(Self::IMAGES).iter();
        terms.filter_map(|term| term.text_at("name").or(term.text_at("id")))
    }

    /// The values that the chart has rendered this from, as far as it shows them.
    pub fn values(&self) -> Vec<(Key, Value)> {
        let value = |node: Option<&Node>| node.map(Node::to_value);
        let listed = |label| Some(self.allowed(label)).filter(|it| !it.is_empty());
        let family = self.allowed(Self::FAMILY_LABEL);
        let accelerator = Accelerator::ALL.iter().find(|it| family == [it.family()]);
        let has_requirements = self.requirements().next().is_some();
        let zones = has_requirements.then(|| self.allowed("topology.kubernetes.io/zone"));

        // The root volume comes first. Of the others, only `/var/lib` sets its speed.
        let disks = self.node.items_at("spec.ec2NodeClass.blockDeviceMappings");
        let is_lib = |disk: &&Node| {
            disk.text_at("deviceName") == Some("/dev/xvdd") || disk.at("ebs.iops").is_some()
        };
        let lib = disks.iter().skip(1).find(is_lib);
        let log = disks.iter().skip(1).find(|disk| !is_lib(disk));
        let of = |disk: Option<&Node>, path| value(disk?.at(path));
        let lib_source = log.map(|_| lib.map_or(LibSource::InstanceStore, |_| LibSource::Ebs));

        let values = [
            (Key::MachineImage, self.images().next().map(Value::from)),
            (Key::Accelerator, accelerator.map(|it| it.as_str().into())),
            (Key::Sizes, listed(Self::SIZE_LABEL).map(Value::from)),
            (Key::Zones, zones.map(Value::from)),
            (Key::MaxSize, value(self.node.at(Self::LIMITS))),
            (
                Key::ConsolidationPolicy,
                self.consolidation_policy().text().map(Value::from),
            ),
            (
                Key::ConsolidateAfter,
                self.consolidate_after().text().map(Value::from),
            ),
            (Key::RootVolume, of(disks.first(), "ebs.volumeSize")),
            (Key::LogVolume, of(log, "ebs.volumeSize")),
            (Key::LibSource, lib_source.map(|it| it.as_str().into())),
            (Key::LibVolume, of(lib, "ebs.volumeSize")),
            (Key::LibIops, of(lib, "ebs.iops")),
            (Key::LibThroughput, of(lib, "ebs.throughput")),
        ];
        let shown = values.into_iter();
        shown
            .filter_map(|(key, value)| Some((key, value?)))
            .collect()
    }

    /// A capacity, with the limits and instance types that this has.
    pub fn bound(&self, capacity: Capacity) -> Capacity {
        let limits = self.node.at(Self::LIMITS);
        capacity.limited_as_rendered(
            |resource| limits?.get(resource)?.text()?.parse().ok(),
            &self.allowed(Self::FAMILY_LABEL),
            &self.allowed(Self::SIZE_LABEL),
        )
    }
}

/// What Karpenter asks of one label of a node.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Requirement<'a>(pub &'a Node);

impl<'a> Requirement<'a> {
    pub fn label(self) -> &'a str {
        self.0.text_at("key").unwrap_or_default()
    }

    /// The values that it allows, if it says no more than that.
    pub fn allowed(self) -> Option<&'a Node> {
        let is_plain = self.0.text_at("operator") == Some("In") && self.0.entries().len() == 3;
        let values = self.0.at("values").filter(|it| !it.items().is_empty());
        values.filter(|_| is_plain)
    }
}

view! {
    /// The bootstrap: what a node writes and runs before it joins.
    pub(crate) struct KubeadmConfigView: Kind::KubeadmConfig;
}

impl KubeadmConfigView {
    pub const SPEC: &str = "spec";
    pub const FILES: &str = "spec.files";

    pub fn files(&self) -> impl Iterator<Item = BootFile<'_>> {
        self.node.items_at(Self::FILES).iter().map(BootFile)
    }
}

/// A file that the bootstrap writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BootFile<'a>(&'a Node);

impl<'a> BootFile<'a> {
    pub fn path(self) -> &'a str {
        self.0.text_at("path").unwrap_or_default()
    }

    /// Its owner, its permissions and the like.
    pub fn attributes(self) -> Node {
        self.0
            .with_keys(|key| !["path", "content", "encoding"].contains(&key))
    }

    /// `None` if it is compressed, or is no text.
    pub fn text(self) -> Option<String> {
        let content = self.0.text_at("content").unwrap_or_default();
        match self.0.text_at("encoding").unwrap_or_default() {
            "" => Some(content.into()),
            "base64" => from_base64(content),
            _ => None,
        }
    }
}
