//! The part of a repository that an object is applied with.

use std::collections::BTreeMap;

use super::{Fingerprint, Location};

/// What is applied together: a Flux Kustomization's path, a kustomization that nothing includes,
/// or the loose manifests of one folder.
#[derive(Clone, Default)]
pub(crate) struct Root {
    /// Tells it from the other roots, and stays the same from one state to the next.
    pub name: String,
    /// The name of the outermost root that leads to it, which may be its own. This is called its
    /// *top*. As far as files can tell, roots with the same top go to one management cluster.
    pub top: String,
    pub folder: Location,
    pub kind: RootKind,
    /// The Flux Kustomizations that lead here, with the one that applies it last.
    pub appliers: Vec<Applier>,
    /// The variables whose values were not seen, each with all that may decide its value.
    pub unresolved: BTreeMap<String, Fingerprint>,
}

/// What holds a root together.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum RootKind {
    /// The user has named its files, or it comes from a cluster.
    #[default]
    Named,
    /// Its files lie in one folder.
    Loose,
    /// A kustomization or a Flux Kustomization.
    Kustomized,
    /// It is what the requests of one folder compose.
    Requested,
}

impl Root {
    /// The greater, the nearer: the same root, then the same top, then by the common ancestor.
    pub fn nearness_to(&self, other: &Self) -> impl Ord + use<> {
        (
            self.name == other.name,
            self.top == other.top,
            self.folder.shared_steps(&other.folder),
            self.folder == other.folder,
        )
    }
}

/// A Flux Kustomization, as far as it decides what happens to the objects that it has applied.
#[derive(Clone)]
pub(crate) struct Applier {
    /// `<namespace>/<name>`.
    pub name: String,
    /// Whether it deletes an object that its path no longer gives.
    pub prunes: bool,
    /// Whether its objects are deleted with it.
    pub deletes_on_removal: bool,
    /// Where it takes its files from, and which cluster it applies them to.
    pub route: Fingerprint,
}
