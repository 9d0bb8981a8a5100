//! Finds the object that a reference names.

use std::collections::BTreeMap;

use super::{Manifest, OciRepositoryView, View};
use crate::kubernetes::Kind;
use crate::yaml::Source;

pub(super) struct Index<'a> {
    by_kind_and_name: BTreeMap<(&'a str, &'a str), Vec<&'a Manifest>>,
    sources: &'a [Source],
}

impl<'a> Index<'a> {
    pub fn new(manifests: &'a [Manifest], sources: &'a [Source]) -> Self {
        let mut by_kind_and_name = BTreeMap::<_, Vec<_>>::new();
        for manifest in manifests {
            let is_patch = manifest.has_kind(Kind::OciRepository)
                && OciRepositoryView::of(manifest.clone()).is_patch();
            if let (Some(kind), Some(name), false) =
                (manifest.kind_name(), manifest.name(), is_patch)
            {
                by_kind_and_name
                    .entry((kind, name))
                    .or_default()
                    .push(manifest);
            }
        }
        Self {
            by_kind_and_name,
            sources,
        }
    }

    /// The object of this kind and name that lies nearest to the one that refers to it.
    ///
    /// Where either has no namespace, kustomize is to fill that in, and any namespace matches.
    pub fn find(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        name: &str,
        from: &Manifest,
    ) -> Option<Manifest> {
        let namesakes = self.by_kind_and_name.get(&(kind.name(), name))?;
        let candidates = namesakes
            .iter()
            .filter(|found| match (found.namespace(), namespace) {
                (Some(theirs), Some(wanted)) => theirs == wanted,
                _ => true,
            });
        let nearest = candidates.min_by_key(|found| {
            let in_other_namespace = found.namespace() != namespace;
            let in_other_file = found.node.span.file != from.node.span.file;
            let in_other_folder = folder_of(found, self.sources) != folder_of(from, self.sources);
            (in_other_namespace, in_other_file, in_other_folder)
        });
        nearest.map(|found| (*found).clone())
    }
}

/// The folder of the file that holds the manifest. It is `None` for a bare file name, and for no
/// file.
pub(crate) fn folder_of<'a>(manifest: &Manifest, sources: &'a [Source]) -> Option<&'a str> {
    let (folder, _) = manifest
        .node
        .span
        .file_name(sources)?
        .rsplit_once(['/', '\\'])?;
    Some(folder)
}
