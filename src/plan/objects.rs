//! Pairs the objects of two states, and says what happens to each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Action, Change, ObjectPlan};
use crate::manifest::{Difference, Inventory, Manifest, MetadataMap, comparable, differences};
use crate::yaml::Path;

impl ObjectPlan {
    /// `None` if nothing changes.
    pub(crate) fn of(old: Option<&Manifest>, new: Option<&Manifest>) -> Option<Self> {
        let (action, object, differences) = match (old, new) {
            (Some(old), Some(new)) => (Action::Update, new, authors_differences(old, new)),
            (None, Some(new)) => (Action::Create, new, Vec::new()),
            (Some(old), None) => (Action::Delete, old, Vec::new()),
            (None, None) => return None,
        };
        if action == Action::Update && differences.is_empty() {
            return None;
        }
        let details: Vec<Change> = differences.into_iter().map(Change::from).collect();
        Some(Self {
            api_version: object.api_version().unwrap_or_default().into(),
            kind: object.kind_name().unwrap_or_default().into(),
            namespace: object.shown_namespace().into(),
            name: object.shown_name().into(),
            action,
            changes: details.iter().map(|change| change.path.clone()).collect(),
            details,
        })
    }
}

impl From<Difference> for Change {
    fn from(Difference { path, old, new }: Difference) -> Self {
        Self {
            path: path.to_string(),
            old,
            new,
        }
    }
}

/// Where only one side is live, the labels and annotations that others have added to it are no
/// change.
pub(super) fn authors_differences(old: &Manifest, new: &Manifest) -> Vec<Difference> {
    let mut found = differences(&comparable(old), &comparable(new));
    match (old.is_live(), new.is_live()) {
        (true, false) => found.retain(|it| it.new.is_some() || !is_added_by_others(old, &it.path)),
        (false, true) => found.retain(|it| it.old.is_some() || !is_added_by_others(new, &it.path)),
        _ => {}
    }
    found
}

fn is_added_by_others(live: &Manifest, path: &Path) -> bool {
    let Some(map) = MetadataMap::BOTH
        .into_iter()
        .find(|map| path.starts_with(map.path()))
    else {
        return false;
    };
    let parent = Path::from(map.path());
    !live
        .keys_written_here(map)
        .iter()
        .any(|key| parent.key(key) == *path)
}

/// What makes two objects the same one. The order of the fields keeps the objects of a release
/// together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Identity<'a> {
    name: Option<&'a str>,
    kind: Reverse<Option<&'a str>>,
    namespace: Option<&'a str>,
}

impl<'a> Identity<'a> {
    pub fn of(manifest: &'a Manifest) -> Self {
        Self {
            name: manifest.name(),
            kind: Reverse(manifest.kind_name()),
            namespace: manifest.namespace(),
        }
    }

    /// Takes this object's entry. Where kustomize is to fill in either side's namespace, any
    /// namespace matches.
    pub fn take_from<T>(self, entries: &mut BTreeMap<Self, T>) -> Option<T> {
        if let Some(exact) = entries.remove(&self) {
            return Some(exact);
        }
        let (&first, _) = entries
            .range(
                Self {
                    namespace: None,
                    ..self
                }..,
            )
            .next()?;
        let is_namesake = first.name == self.name && first.kind == self.kind;
        let lacks_a_namespace = first.namespace.is_none() || self.namespace.is_none();
        if is_namesake && lacks_a_namespace {
            entries.remove(&first)
        } else {
            None
        }
    }
}

/// Each object of either state, beside its counterpart in the other.
pub(super) fn pair_objects<'a>(
    old: &'a Inventory,
    new: &'a Inventory,
) -> Vec<(Option<&'a Manifest>, Option<&'a Manifest>)> {
    let mut before = planned_objects(old);
    let mut pairs = Vec::new();
    for (identity, object) in planned_objects(new) {
        pairs.push((identity.take_from(&mut before), Some(object)));
    }
    pairs.extend(before.into_values().map(|object| (Some(object), None)));
    pairs
}

/// The objects that belong to a release, and those that are planned by themselves.
fn planned_objects(inventory: &Inventory) -> BTreeMap<Identity<'_>, &Manifest> {
    let mut objects: Vec<&Manifest> = Vec::new();
    for found in &inventory.releases {
        objects.extend(found.source.as_deref());
        objects.extend(
            found
                .inputs
                .iter()
                .filter_map(|input| input.object.as_ref()),
        );
        objects.push(&found.release);
    }
    objects.extend(inventory.vultr_clusters());
    objects
        .into_iter()
        .map(|object| (Identity::of(object), object))
        .collect()
}
