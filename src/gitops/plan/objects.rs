//! Pairs the objects of two states, and says what happens to each.

use std::collections::BTreeSet;

use super::moves::Moves;
use super::pairing::pair_up;
use super::{Action, Change, ObjectPlan};
use crate::base::yaml::Path;
use crate::rules::disclosure::{ShownChange, shown_changes};
use crate::rules::manifest::{Difference, Manifest, MetadataMap, comparable, differences};

impl ObjectPlan {
    /// `None` if nothing changes.
    pub(crate) fn of(old: Option<&Manifest>, new: Option<&Manifest>) -> Option<Self> {
        let (action, object, changes) = match (old, new) {
            (Some(old), Some(new)) => match authors_differences(old, new) {
                found if found.is_empty() => return None,
                found => (Action::Update, new, shown_changes(old, new, found)),
            },
            (None, Some(new)) => (Action::Create, new, Vec::new()),
            (Some(old), None) => (Action::Delete, old, Vec::new()),
            (None, None) => return None,
        };
        let mut plan = Self::without_changes(action, object);
        for change in changes {
            plan.add_change(change.into());
        }
        Some(plan)
    }

    pub(crate) fn without_changes(action: Action, object: &Manifest) -> Self {
        Self {
            api_version: object.api_version().unwrap_or_default().into(),
            kind: object.kind_name().unwrap_or_default().into(),
            namespace: object.shown_namespace().into(),
            name: object.shown_name().into(),
            action,
            changes: Vec::new(),
            details: Vec::new(),
            workload: false,
            root: None,
        }
    }

    pub(crate) fn add_change(&mut self, change: Change) {
        self.changes.push(change.path.clone());
        self.details.push(change);
    }
}

impl From<ShownChange> for Change {
    fn from(ShownChange { path, old, new }: ShownChange) -> Self {
        Self { path, old, new }
    }
}

/// Where only one side is live, the labels and annotations that others have added to it are no
/// change.
pub(super) fn authors_differences(old: &Manifest, new: &Manifest) -> Vec<Difference> {
    if old.node == new.node {
        return Vec::new();
    }
    let mut found = differences(&comparable(old), &comparable(new));
    match (old.is_live(), new.is_live()) {
        (true, false) => {
            found.retain(|change| change.new.is_some() || !is_added_by_others(old, &change.path))
        }
        (false, true) => {
            found.retain(|change| change.old.is_some() || !is_added_by_others(new, &change.path))
        }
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

/// What happens to each object of these releases, and of the others that are planned by themselves.
pub(super) fn plan_objects<'a>(
    old: impl IntoIterator<Item = &'a Manifest>,
    new: impl IntoIterator<Item = &'a Manifest>,
    moves: Moves<'_>,
) -> Vec<ObjectPlan> {
    let survives = |old: &Manifest, new: &Manifest| moves.survives(old, new);
    let pairs = pair_up(each_once(old), each_once(new), survives);
    let plans = pairs.into_iter().filter_map(|pair| {
        let root = pair.new.or(pair.old)?.root();
        Some(ObjectPlan {
            root: pair.shares_name.then(|| root.name.clone()),
            ..ObjectPlan::of(pair.old, pair.new)?
        })
    });
    plans.collect()
}

/// Releases may share a source or values.
fn each_once<'a>(
    objects: impl IntoIterator<Item = &'a Manifest>,
) -> impl Iterator<Item = &'a Manifest> {
    let mut seen = BTreeSet::new();
    objects.into_iter().filter(move |&it| {
        seen.insert((it.name(), it.kind_name(), it.namespace(), &it.root().name))
    })
}
