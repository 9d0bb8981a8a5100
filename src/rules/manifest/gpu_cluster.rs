//! Our own Crossplane composite.

use super::Manifest;
use crate::base::yaml::Node;

impl Manifest {
    /// The request in a composite: its `spec`, less the key in which Crossplane has its settings.
    pub fn request_of_composite(&self) -> Node {
        let spec = self.node.get(Self::SPEC).cloned().unwrap_or_default();
        spec.with_keys(|key| key != "crossplane")
    }
}
