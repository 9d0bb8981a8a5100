//! The requests of a repository, and the objects that they compose.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::yaml::{Node, Path};
use crate::compose::Composition;
use crate::model::request::{Member, Request};
use crate::rules::manifest::{FoundRelease, Manifest, Root, RootKind};

/// A request, faulty or not, with its place.
pub(crate) struct Requested {
    pub request: Request,
    pub document: Node,
    pub root: Arc<Root>,
    pub is_sound: bool,
    /// The releases that stand for its own, by their positions in the inventory.
    pub outputs: Vec<usize>,
}

impl Requested {
    /// Whether the user has named its file, rather than a folder that has it.
    pub fn is_named(&self) -> bool {
        self.root.kind == RootKind::Named
    }

    /// The name of each release that it asks for, with the path of its block.
    pub fn release_names(&self) -> Vec<(String, Path)> {
        let cluster = self.request.cluster().name();
        let releases = self.request.releases().into_iter().map(|release| {
            let name = match release.member {
                Member::Pool(_, pool) => pool.name().within(cluster),
                Member::Companion(companion) => companion.release_name(cluster),
            };
            (name.to_string(), release.path())
        });
        releases.collect()
    }

    /// Its document, and the path of the block that asks for this release.
    pub fn block_of(&self, found: &FoundRelease) -> Option<(&Node, Path)> {
        let mut names = self.release_names().into_iter();
        let (_, path) = names.find(|(name, _)| name == found.name())?;
        Some((&self.document, path))
    }
}

/// The requests of each root, which are composed together.
pub(super) fn by_root(requests: &[Requested]) -> impl Iterator<Item = Vec<&Requested>> {
    let mut groups = BTreeMap::<&str, Vec<&Requested>>::new();
    for requested in requests {
        groups
            .entry(&requested.root.name)
            .or_default()
            .push(requested);
    }
    groups.into_values()
}

/// The objects of requests that share a root.
pub(super) fn compose(group: &[&Requested]) -> Vec<Manifest> {
    let root = Arc::new(Root {
        kind: RootKind::Requested,
        ..group
            .first()
            .map(|it| Root::clone(&it.root))
            .unwrap_or_default()
    });
    let manifests =
        Composition::unchecked(group.iter().map(|requested| &requested.request)).manifests();
    manifests
        .iter()
        .map(|manifest| manifest.within(&root))
        .collect()
}
