//! Pairs the objects of two states.

use std::collections::BTreeMap;

use super::{Action, ObjectPlan};
use crate::inspect::{Inventory, Manifest, changes, comparable};

impl ObjectPlan {
    /// `None` if nothing changes.
    pub(crate) fn of(old: Option<&Manifest>, new: Option<&Manifest>) -> Option<Self> {
        let (action, details) = match (old, new) {
            (Some(old), Some(new)) => {
                let mut details = changes(&comparable(old), &comparable(new));
                details.retain(|change| {
                    !(old.is_live() && !new.is_live() && change.new.is_none() && is_added_by_others(old, &change.path))
                });
                details.retain(|change| {
                    !(new.is_live() && !old.is_live() && change.old.is_none() && is_added_by_others(new, &change.path))
                });
                (Action::Update, Some(details).filter(|details| !details.is_empty())?)
            }
            (None, _) => (Action::Create, Vec::new()),
            (_, None) => (Action::Delete, Vec::new()),
        };
        let object = new.or(old)?;
        Some(Self {
            api_version: object.text("apiVersion").into(),
            kind: object.kind().into(),
            namespace: object.namespace().into(),
            name: object.name().into(),
            action,
            changes: details.iter().map(|change| change.path.clone()).collect(),
            details,
        })
    }
}

/// Whether `path` is a label or annotation of a live object that this library did not write.
fn is_added_by_others(live: &Manifest, path: &str) -> bool {
    ["labels", "annotations"].iter().any(|map| {
        let parent = format!("metadata.{map}");
        crate::yaml::is_within(path, &parent)
            && !live.keys_written_here(map).any(|key| crate::yaml::child_path(&parent, key) == path)
    })
}

/// Name, kind and namespace; in that order, so that the objects of a release stand together.
pub(super) type Identity<'a> = (&'a str, std::cmp::Reverse<&'a str>, &'a str);

pub(super) fn identity(manifest: &Manifest) -> Identity<'_> {
    (manifest.name(), std::cmp::Reverse(manifest.kind()), manifest.namespace())
}

/// Takes the entry of this identity. Where kustomize is to fill in a namespace, any namespace matches.
pub(super) fn take_match<'a, T>(entries: &mut BTreeMap<Identity<'a>, T>, wanted: Identity<'a>) -> Option<T> {
    let (name, kind, namespace) = wanted;
    let namesake = entries.range((name, kind, "")..).next().map(|(found, _)| *found);
    let loose =
        namesake.filter(|found| (found.0, found.1) == (name, kind) && (found.2.is_empty() || namespace.is_empty()));
    entries.remove(&wanted).or_else(|| entries.remove(&loose?))
}

/// The objects that belong to a release, or are planned by themselves.
pub(super) fn members(inventory: &Inventory) -> BTreeMap<Identity<'_>, &Manifest> {
    let of_releases = inventory.releases.iter().flat_map(|found| {
        let inputs = found.inputs.iter().filter_map(|input| input.object.as_ref());
        found.source.iter().chain(inputs).chain([&found.release])
    });
    of_releases.chain(inventory.vultr_clusters()).map(|manifest| (identity(manifest), manifest)).collect()
}
