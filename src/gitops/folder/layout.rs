//! The names and marks in a GitOps folder, and the changes to make to one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::findings::Findings;
use crate::gitops::plan::Plan;

/// Marks a file as ours. Stored folders depend on these words.
pub(super) const MARKER: &str = "# Written by gpu-pool-composer, folder format 1.";

pub(super) fn release_file(release: &str) -> String {
    format!("{release}.yaml")
}

/// The changes that make a folder hold a composition. Files that are right already do not appear.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FolderUpdate {
    /// The content of each file to write, by name.
    pub write: BTreeMap<String, String>,
    /// The files to remove.
    pub remove: Vec<String>,
    /// The Secrets to supply, and the releases that were kept although the request lacks them.
    pub warnings: Findings,
    /// What composing does to the objects and pools, if it overwrites or removes a release's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
}

// The files hold extra values and annotations, which may be anything.
impl std::fmt::Debug for FolderUpdate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FolderUpdate")
            .field("write", &self.write.keys())
            .field("remove", &self.remove)
            .field("warnings", &self.warnings)
            .field("plan", &self.plan)
            .finish()
    }
}
