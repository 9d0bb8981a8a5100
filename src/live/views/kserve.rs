//! What KServe's models and configs have in common.

use crate::rules::manifest::Manifest;

fn is_kserves(finalizer: &str) -> bool {
    finalizer.starts_with("serving.kserve.io/")
}

impl Manifest {
    /// Only KServe's controller takes such a finalizer off again.
    pub(in crate::live) fn has_kserves_finalizer(&self) -> bool {
        self.finalizers().any(is_kserves)
    }

    /// The list of its other finalizers, if it has any.
    pub(in crate::live) fn finalizers_beside_kserves(&self) -> Option<serde_json::Value> {
        let others: Vec<&str> = self.finalizers().filter(|it| !is_kserves(it)).collect();
        (!others.is_empty()).then(|| others.into())
    }
}
