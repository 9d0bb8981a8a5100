//! Finds the object that a reference names.

use std::collections::BTreeMap;

use super::{Manifest, OciRepositoryView, View};
use crate::base::kubernetes::Kind;

type ByNamespace<'a> = BTreeMap<Option<&'a str>, Vec<&'a Manifest>>;

pub(crate) struct Index<'a> {
    /// By kind and name, both with the root's name and without.
    namesakes: BTreeMap<(&'a str, &'a str, Option<&'a str>), ByNamespace<'a>>,
}

/// The object that a reference is taken to name.
pub(crate) struct Match {
    pub object: Manifest,
    /// The namesakes that lie just as near, and say something else.
    pub rivals: Vec<Manifest>,
}

impl<'a> Index<'a> {
    pub fn new(manifests: impl IntoIterator<Item = &'a Manifest>) -> Self {
        let mut namesakes = BTreeMap::<_, ByNamespace<'a>>::new();
        for manifest in manifests {
            let kind = if manifest.stands_for(Kind::OciRepository) {
                let is_patch = OciRepositoryView::of(manifest.clone()).is_patch();
                (!is_patch || manifest.is_encrypted()).then_some(Kind::OciRepository.name())
            } else {
                manifest.kind_name()
            };
            if let (Some(kind), Some(name)) = (kind, manifest.name()) {
                for root in [Some(manifest.root().name.as_str()), None] {
                    let by_namespace = namesakes.entry((kind, name, root)).or_default();
                    let namespace = manifest.namespace();
                    by_namespace.entry(namespace).or_default().push(manifest);
                }
            }
        }
        Self { namesakes }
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
            let namesakes = self.namesakes.get(&(kind, name, root))?;
            let candidates: Vec<&Manifest> = match namespace {
                Some(_) => [namespace, None]
                    .iter()
                    .filter_map(|namespace| namesakes.get(namespace))
                    .flatten()
                    .copied()
                    .collect(),
                None => namesakes.values().flatten().copied().collect(),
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
        let candidates = || candidates.iter().copied();
        let best = candidates().map(rank).max()?;
        let mut nearest = candidates().filter(|found| rank(found) == best);
        let object = nearest.next()?.clone();
        let rivals = nearest.filter(|rival| rival.node != object.node);
        Some(Match {
            rivals: rivals.cloned().collect(),
            object,
        })
    }
}
