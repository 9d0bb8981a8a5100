//! What the pool's chart renders beside the MachinePool.

use super::object::view;
use super::{Property, from_base64};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;

view! {
    /// A pool as Karpenter gets it: its node class, and which nodes it may have.
    pub(crate) struct KarpenterPoolView: Kind::KarpenterMachinePool;
}

impl KarpenterPoolView {
    pub const NODE_CLASS: &str = "spec.ec2NodeClass";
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
