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
    /// What Cluster API's v1beta2 has in the place of `Ready`.
    Available,
    /// A NodeClaim has an instance.
    Launched,
    /// A NodeClaim's node has joined the cluster.
    Registered,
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
            Self::Available => "Available",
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
    pub(crate) fn condition(&self, wanted: ConditionType) -> Option<Condition<'_>> {
        let conditions = self.node.items_at("status.conditions");
        let node = conditions
            .iter()
            .find(|condition| condition.text_at("type") == Some(wanted.name()))?;
        Some(Condition { object: self, node })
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
