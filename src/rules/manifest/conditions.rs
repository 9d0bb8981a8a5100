//! The conditions in the status of an object.

use super::Manifest;
use crate::base::kubernetes::flux;
use crate::base::yaml::Node;

#[derive(Clone, Copy)]
pub(crate) enum ConditionType {
    Ready,
    /// Flux is at work on it, or will try again.
    Reconciling,
    /// How the last install, upgrade or uninstall went. A rollback does not change it.
    Released,
    /// Flux has given up until something changes.
    Stalled,
    /// A Job has succeeded.
    Complete,
    /// A Job has given up.
    Failed,
    /// A MachinePool mirrors its KarpenterMachinePool's `Ready` in this.
    InfrastructureReady,
    /// A NodePool's node class has found its image, subnets and rights.
    NodeClassReady,
    /// The latest nodes of a NodePool have joined the cluster.
    NodeRegistrationHealthy,
    /// A NodeClaim has an instance.
    Launched,
    /// A NodeClaim's node has joined the cluster.
    Registered,
    /// That node is ready, has lost its start-up taints and advertises its GPUs.
    Initialized,
    /// A NodeClaim no longer matches its NodePool, and is to be replaced.
    Drifted,
    /// A pod was preempted or evicted.
    DisruptionTarget,
}

impl ConditionType {
    fn name(self) -> &'static str {
        match self {
            Self::Ready => "Ready",
            Self::Reconciling => "Reconciling",
            Self::Released => "Released",
            Self::Stalled => "Stalled",
            Self::Complete => "Complete",
            Self::Failed => "Failed",
            Self::InfrastructureReady => "InfrastructureReady",
            Self::NodeClassReady => "NodeClassReady",
            Self::NodeRegistrationHealthy => "NodeRegistrationHealthy",
            Self::Initialized => "Initialized",
            Self::Drifted => "Drifted",
            Self::Launched => "Launched",
            Self::Registered => "Registered",
            Self::DisruptionTarget => "DisruptionTarget",
        }
    }
}

pub(crate) struct Condition<'a> {
    object: &'a Manifest,
    node: &'a Node,
}

impl Manifest {
    /// Cluster API's v1beta2 writes some of its conditions only in their deprecated place.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = Condition<'_>> {
        let places = ["status.conditions", "status.deprecated.v1beta1.conditions"];
        let nodes = places.into_iter().flat_map(|it| self.node.items_at(it));
        nodes.map(|node| Condition { object: self, node })
    }

    pub(crate) fn condition(&self, wanted: ConditionType) -> Option<Condition<'_>> {
        self.conditions().find(|it| it.name() == wanted.name())
    }

    /// Whether it has the condition, and that is not true.
    pub(crate) fn has_unmet(&self, wanted: ConditionType) -> bool {
        self.condition(wanted).is_some_and(|it| !it.is_true())
    }

    /// The condition, if it speaks of the object's present specification.
    pub(crate) fn current(&self, wanted: ConditionType) -> Option<Condition<'_>> {
        self.condition(wanted).filter(|it| !it.is_outdated())
    }

    /// Whether the condition is true of the object's present specification.
    pub(crate) fn holds(&self, wanted: ConditionType) -> bool {
        self.current(wanted)
            .is_some_and(|condition| condition.is_true())
    }

    /// Whether Flux has written the whole status for the present specification. It writes the
    /// conditions a moment earlier.
    pub(crate) fn is_observed(&self) -> bool {
        self.node.text_at("status.observedGeneration") == self.generation()
    }

    /// Whether someone has asked Flux to look at it again, and Flux has not done so yet.
    pub(crate) fn has_open_request(&self) -> bool {
        self.annotation(flux::REQUESTED_AT).is_some_and(|request| {
            self.node.text_at("status.lastHandledReconcileAt") != Some(request)
        })
    }
}

impl<'a> Condition<'a> {
    pub fn name(&self) -> &'a str {
        self.node.text_at("type").unwrap_or_default()
    }

    /// Its reason and its message, as far as it has them.
    pub fn cause(&self) -> String {
        let parts = [self.reason(), self.message()].into_iter().flatten();
        match Vec::from_iter(parts.filter(|it| !it.is_empty()))[..] {
            [] => format!("{} is not true", self.name()),
            ref parts => parts.join(": "),
        }
    }

    pub fn message(&self) -> Option<&'a str> {
        self.node.text_at("message")
    }

    pub fn reason(&self) -> Option<&'a str> {
        self.node.text_at("reason")
    }

    pub fn since(&self) -> Option<&'a str> {
        self.node.text_at("lastTransitionTime")
    }

    pub fn is_true(&self) -> bool {
        self.node.text_at("status") == Some("True")
    }

    /// While Flux is at work, a condition is neither true nor false.
    pub fn is_false(&self) -> bool {
        self.node.text_at("status") == Some("False")
    }

    fn is_outdated(&self) -> bool {
        // Until Flux first looks at an object, its status has the generation -1.
        let of_status = self
            .object
            .node
            .text_at("status.observedGeneration")
            .filter(|seen| *seen != "-1");
        let observed = self.node.text_at("observedGeneration").or(of_status);
        observed.is_some() && observed != self.object.generation()
    }
}
