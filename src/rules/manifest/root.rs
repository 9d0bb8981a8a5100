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
    pub reach: Reach,
    /// Whether its top applies itself, and so is surely one whole cluster.
    pub is_bootstrapped: bool,
    /// The number of the blind spot that hides its objects, which are then only as they are written.
    pub blind_spot: Option<usize>,
    /// The number of the object that makes its objects on the cluster, as a ResourceSet does.
    pub maker: Option<usize>,
}

/// Whether a root is applied, and whether the user has asked about it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// A route reaches it, and passes through a given file or folder.
    #[default]
    Given,
    /// A route reaches it, and none of its files was given.
    Elsewhere,
    /// No route reaches it. One that is out of sight may.
    Unreached,
    /// A kustomization or an ignore rule leaves it out.
    LeftOut,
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
    /// The root of a folder that no Flux Kustomization leads to. Its name starts at `anchor`.
    pub fn at(folder: &Location, anchor: &Location, kind: RootKind, reach: Reach) -> Self {
        let name = folder.relative_to(anchor).to_string();
        Self {
            top: name.clone(),
            name,
            folder: folder.clone(),
            kind,
            reach,
            ..Self::default()
        }
    }

    pub fn may_share_cluster(&self, other: &Self) -> bool {
        self.top == other.top || !(self.is_bootstrapped && other.is_bootstrapped)
    }

    pub fn is_reached(&self) -> bool {
        self.reach <= Reach::Elsewhere
    }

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

/// A Flux Kustomization on a root's route.
#[derive(Clone)]
pub(crate) struct Applier {
    /// `<namespace>/<name>`.
    pub name: String,
    /// Its number among those that were followed.
    pub number: usize,
}
