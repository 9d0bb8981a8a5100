//! Finds the object that a reference names.

use std::collections::BTreeMap;

use super::{Manifest, OciRepositoryView, View};
use crate::kubernetes::Kind;

type ByNamespace<'a> = BTreeMap<Option<&'a str>, Vec<&'a Manifest>>;

pub(crate) struct Index<'a> {
    by_kind_and_name: BTreeMap<(&'a str, &'a str), ByNamespace<'a>>,
}

/// The object that a reference is taken to name.
pub(crate) struct Match {
    pub object: Manifest,
    /// The namesakes that lie just as near, and say something else.
    pub rivals: Vec<Manifest>,
}

impl<'a> Index<'a> {
    pub fn new(manifests: impl IntoIterator<Item = &'a Manifest>) -> Self {
        let mut by_kind_and_name = BTreeMap::<_, ByNamespace<'a>>::new();
        for manifest in manifests {
            let kind = if manifest.stands_for(Kind::OciRepository) {
                let is_patch = OciRepositoryView::of(manifest.clone()).is_patch();
                (!is_patch || manifest.is_encrypted()).then_some(Kind::OciRepository.name())
            } else {
                manifest.kind_name()
            };
            if let (Some(kind), Some(name)) = (kind, manifest.name()) {
                let namesakes = by_kind_and_name.entry((kind, name)).or_default();
                let namespace = manifest.namespace();
                namesakes.entry(namespace).or_default().push(manifest);
            }
        }
        Self { by_kind_and_name }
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
        let namesakes = self.by_kind_and_name.get(&(kind, name))?;
        let candidates: Vec<&Vec<&Manifest>> = match namespace {
            Some(_) => [namespace, None]
                .iter()
                .filter_map(|namespace| namesakes.get(namespace))
                .collect(),
            None => namesakes.values().collect(),
        };
        let rank = |found: &Manifest| {
            let is_in_same_file = found.node.span.file == from.node.span.file;
            let is_in_namespace = found.namespace() == namespace;
            (
                from.root().nearness_to(found.root()),
                is_in_namespace,
                is_in_same_file,
            )
        };
        let candidates = || candidates.iter().copied().flatten().copied();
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
