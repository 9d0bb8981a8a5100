//! Finds the object that a reference names.

use std::collections::BTreeMap;

use super::{Manifest, OciRepositoryView, View};
use crate::base::kubernetes::Kind;

type ByNamespace<'a> = BTreeMap<Option<&'a str>, Vec<&'a Manifest>>;

pub(crate) struct Index<'a> {
    /// By kind and name, both with the root's name and without.
    same_named: BTreeMap<(&'a str, &'a str, Option<&'a str>), ByNamespace<'a>>,
}

/// The object that a reference is taken to name.
pub(crate) struct Match {
    pub object: Manifest,
    /// The objects of the same name that lie just as near, and have other content.
    pub other_matches: Vec<Manifest>,
}

impl<'a> Index<'a> {
    pub fn new(manifests: impl IntoIterator<Item = &'a Manifest>) -> Self {
        let mut same_named = BTreeMap::<_, ByNamespace<'a>>::new();
        for manifest in manifests {
            let kind = if manifest.resembles(Kind::OciRepository) {
                let is_patch = OciRepositoryView::of(manifest.clone()).is_patch();
                (!is_patch || manifest.is_encrypted()).then_some(Kind::OciRepository.name())
            } else {
                manifest.kind_name()
            };
            if let (Some(kind), Some(name)) = (kind, manifest.name()) {
                for root in [Some(manifest.root().name.as_str()), None] {
                    let by_namespace = same_named.entry((kind, name, root)).or_default();
                    let namespace = manifest.namespace();
                    by_namespace.entry(namespace).or_default().push(manifest);
                }
            }
        }
        Self { same_named }
    }

    /// The object of this kind and name that lies nearest to the one that refers to it.
    ///
    /// Where either has no namespace, another tool is to fill that in, and any namespace matches.
    pub fn find(
        &self,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
        from: &Manifest,
    ) -> Option<Match> {
        let candidates_in = |root: Option<&str>| {
            let same_named = self.same_named.get(&(kind, name, root))?;
            let candidates: Vec<&Manifest> = match namespace {
                Some(_) => [namespace, None]
                    .iter()
                    .filter_map(|namespace| same_named.get(namespace))
                    .flatten()
                    .copied()
                    .collect(),
                None => same_named.values().flatten().copied().collect(),
            };
            (!candidates.is_empty()).then_some(candidates)
        };
        // Nothing is nearer than the same root, so the others need a look only if that has none.
        let candidates = candidates_in(Some(&from.root().name)).or_else(|| candidates_in(None))?;
        let rank = |found: &Manifest| {
            let is_in_same_file = found.node.span.file == from.node.span.file;
            let is_in_namespace = found.namespace() == namespace;
            (
                from.root().nearness_to(found.root()),
                is_in_namespace,
                is_in_same_file,
            )
        };
        let may_serve = |found: &&Manifest| from.root().may_share_cluster(found.root());
        let candidates = || candidates.iter().copied().filter(may_serve);
        let best = candidates().map(rank).max()?;
        let mut nearest = candidates().filter(|found| rank(found) == best);
        let object = nearest.next()?.clone();
        let other_matches = nearest.filter(|other| other.node != object.node);
        Some(Match {
            other_matches: other_matches.cloned().collect(),
            object,
        })
    }
}
