//! The conditions in the status of a Flux object.

use super::Manifest;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub(crate) enum ConditionType {
    Ready,
    /// Flux has given up until something changes.
    Stalled,
}

impl ConditionType {
    fn name(self) -> &'static str {
        match self {
            Self::Ready => "Ready",
            Self::Stalled => "Stalled",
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

    /// Whether the condition is true of the object's present specification.
    pub(crate) fn holds(&self, wanted: ConditionType) -> bool {
        self.condition(wanted)
            .is_some_and(|condition| condition.is_true() && !condition.is_outdated())
    }
}

impl<'a> Condition<'a> {
    pub fn message(&self) -> Option<&'a str> {
        self.node.text_at("message")
    }

    fn is_true(&self) -> bool {
        self.node.text_at("status") == Some("True")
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
