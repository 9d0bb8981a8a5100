//! Nodes, Karpenter's claims for them, and the events that it records.

use crate::base::kubernetes::Kind;
use crate::model::contract::{GPU, POOL_NODE_LABEL};
use crate::rules::manifest::view;
use crate::rules::manifest::{Condition, ConditionType};

view! {
    /// A node that has joined the cluster.
    pub(crate) struct NodeView: Kind::Node;
}

impl NodeView {
    /// The full name of its pool.
    pub fn pool(&self) -> Option<&str> {
        self.label(POOL_NODE_LABEL)
    }

    /// The Cluster that Cluster API has made it for.
    pub fn cluster(&self) -> Option<&str> {
        self.annotation("cluster.x-k8s.io/cluster-name")
    }

    /// Whether it tells the GPU operator that it has a driver already.
    pub fn brings_driver(&self) -> bool {
        self.label("nvidia.com/gpu.deploy.driver")
            .is_some_and(|deploy| deploy != "true")
    }

    pub fn operating_system(&self) -> Option<&str> {
        self.node
            .property::<String>("status.nodeInfo.osImage")
            .non_empty()
    }

    /// Whether a GPU operator or a device plugin has been at work on it.
    pub fn advertises_gpus(&self) -> bool {
        let allocatable = self.node.at("status.allocatable");
        let gpus = allocatable.and_then(|resources| resources.get(GPU)?.text());
        self.label("nvidia.com/gpu.present") == Some("true") || gpus.is_some_and(|it| it != "0")
    }
}

view! {
    /// Karpenter's request for one node.
    pub(crate) struct NodeClaimView: Kind::NodeClaim;
}

impl NodeClaimView {
    /// The NodePool, which has the pool's full name.
    pub fn pool(&self) -> Option<&str> {
        self.label("karpenter.sh/nodepool")
    }

    pub fn is_for(&self, node: &NodeView) -> bool {
        let instance = self.node.text_at("status.providerID");
        self.node.text_at("status.nodeName") == node.name()
            || (instance.is_some() && instance == node.node.text_at("spec.providerID"))
    }

    /// The condition that says why it has no node. A launch that is refused leaves `Launched`
    /// unknown, with the cause as its reason.
    pub fn failure(&self) -> Option<Condition<'_>> {
        let is_refused = |it: &Condition<'_>| {
            !it.is_true() && it.reason().is_some_and(|it| it != "AwaitingReconciliation")
        };
        let launched = self.condition(ConditionType::Launched).filter(is_refused);
        let registered = self.condition(ConditionType::Registered);
        launched.or(registered.filter(Condition::is_false))
    }

    /// When its instance was launched, if that has not joined the cluster yet.
    pub fn unjoined_since(&self) -> Option<&str> {
        let launched = self.condition(ConditionType::Launched)?;
        let is_unjoined = launched.is_true() && self.has_unmet(ConditionType::Registered);
        launched.since().filter(|_| is_unjoined)
    }

    pub fn has_drifted(&self) -> bool {
        self.condition(ConditionType::Drifted)
            .is_some_and(|it| it.is_true())
    }
}

view! {
    /// Which nodes Karpenter may launch for one pool. It has the pool's full name.
    pub(crate) struct NodePoolView: Kind::NodePool;
}

impl NodePoolView {
    /// The condition for which Karpenter passes it over, so that it makes no claim at all.
    pub fn failure(&self) -> Option<Condition<'_>> {
        [ConditionType::NodeClassReady, ConditionType::Ready]
            .into_iter()
            .find_map(|wanted| self.condition(wanted).filter(Condition::is_false))
    }
}

view! {
    /// Something that has happened to an object.
    pub(crate) struct EventView: Kind::Event;
}

impl EventView {
    /// The name of the object that it is about, if that has this kind.
    pub fn subject(&self, kind: Kind) -> Option<&str> {
        let is_of_kind = self.node.text_at("involvedObject.kind") == Some(kind.name());
        self.node
            .text_at("involvedObject.name")
            .filter(|_| is_of_kind)
    }

    pub fn is_warning(&self) -> bool {
        self.node.text_at("type") == Some("Warning")
    }

    pub fn reason(&self) -> Option<&str> {
        self.node.text_at("reason")
    }

    pub fn message(&self) -> Option<&str> {
        self.node.text_at("message")
    }

    /// When it last happened.
    pub fn time(&self) -> Option<&str> {
        let mut times = ["lastTimestamp", "eventTime"].into_iter();
        times
            .find_map(|key| self.node.text_at(key))
            .or(self.created_at())
    }
}
