//! Finds each object's counterpart in the other state.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::rules::manifest::{FoundRelease, Manifest};

/// An object, or a release.
pub(super) trait Pairable {
    fn manifest(&self) -> &Manifest;

    /// Whether nothing but its place differs.
    fn is_like(&self, other: &Self) -> bool;
}

impl Pairable for Manifest {
    fn manifest(&self) -> &Manifest {
        self
    }

    fn is_like(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

impl Pairable for FoundRelease {
    fn manifest(&self) -> &Manifest {
        &self.release
    }

    fn is_like(&self, other: &Self) -> bool {
        self.objects()
            .map(|object| &object.node)
            .eq(other.objects().map(|object| &object.node))
    }
}

/// Something of either state, beside its counterpart if it has one.
pub(super) struct OldAndNew<T> {
    pub old: Option<T>,
    pub new: Option<T>,
    /// Whether its state has another of this name and namespace, in another root.
    pub shares_name: bool,
    /// Whether another counterpart would fit just as well.
    pub is_ambiguous: bool,
}

impl<T> OldAndNew<T> {
    /// The same pair, with its sides in another form.
    pub fn with<U>(&self, old: Option<U>, new: Option<U>) -> OldAndNew<U> {
        OldAndNew {
            old,
            new,
            shares_name: self.shares_name,
            is_ambiguous: self.is_ambiguous,
        }
    }
}

/// Pairs by kind, name and namespace: within a root first, and then what has moved.
///
/// `may_be_one` says whether two objects of one name can be the same object on a cluster. The order of the
/// result keeps the objects of a release together, and has those that go last.
pub(super) fn pair_up<'a, T: Pairable>(
    old: impl IntoIterator<Item = &'a T>,
    new: impl IntoIterator<Item = &'a T>,
    may_be_one: impl Fn(&T, &T) -> bool,
) -> Vec<OldAndNew<&'a T>> {
    let mut groups = BTreeMap::<_, SameNamed<'a, T>>::new();
    let key = |item: &'a T| (item.manifest().name(), Reverse(item.manifest().kind_name()));
    for item in old {
        groups.entry(key(item)).or_default().old.push(item);
    }
    for item in new {
        groups.entry(key(item)).or_default().new.push(item);
    }
    let mut pairs = Vec::new();
    for group in groups.into_values() {
        pairs.extend(group.into_pairs(&may_be_one));
    }
    pairs.sort_by_key(|pair| pair.new.is_none());
    pairs
}

/// What has one kind and name, and is not paired yet.
struct SameNamed<'a, T> {
    old: Vec<&'a T>,
    new: Vec<&'a T>,
    /// Each pair with whether it is ambiguous.
    paired: Vec<(&'a T, &'a T, bool)>,
}

impl<T> Default for SameNamed<'_, T> {
    fn default() -> Self {
        Self {
            old: Vec::new(),
            new: Vec::new(),
            paired: Vec::new(),
        }
    }
}

impl<'a, T: Pairable> SameNamed<'a, T> {
    fn into_pairs(mut self, may_be_one: impl Fn(&T, &T) -> bool) -> Vec<OldAndNew<&'a T>> {
        // Where another tool is to fill in either side's namespace, any namespace matches.
        let fits = |old: &T, new: &T| {
            let namespaces = namespace(old).zip(namespace(new));
            namespaces.is_none_or(|(old, new)| old == new) && may_be_one(old, new)
        };
        let root = |item: &'a T| item.manifest().root();
        self.pair_in_place(&may_be_one);
        self.pair_by(|it| &root(it).name, fits);
        self.pair_by(|it| &root(it).top, fits);
        // Of those that are alike, it does not matter which is which.
        let settled = self.paired.len();
        self.pair_by(|_| "", |old, new| fits(old, new) && old.is_like(new));
        self.paired[settled..]
            .iter_mut()
            .for_each(|pair| pair.2 = false);
        self.pair_by(|_| "", fits);

        let paired = self
            .paired
            .iter()
            .map(|&(old, new, it)| (Some(old), Some(new), it));
        let added = self.new.iter().map(|&new| (None, Some(new), false));
        let removed = self.old.iter().map(|&old| (Some(old), None, false));
        let all: Vec<_> = paired.chain(added).chain(removed).collect();
        let mut counts = BTreeMap::<_, usize>::new();
        for (old, new, _) in &all {
            *counts.entry(new.or(*old).and_then(namespace)).or_default() += 1;
        }
        let pairs = all.into_iter().map(|(old, new, is_ambiguous)| OldAndNew {
            old,
            new,
            shares_name: counts.get(&new.or(old).and_then(namespace)) > Some(&1),
            is_ambiguous,
        });
        pairs.collect()
    }

    /// Pairs what keeps its root and namespace, which is nearly everything, without a search.
    fn pair_in_place(&mut self, may_be_one: impl Fn(&T, &T) -> bool) {
        let place = |item: &'a T| (&item.manifest().root().name, namespace(item));
        let mut by_place = BTreeMap::new();
        let duplicates = self
            .old
            .drain(..)
            .filter_map(|old| by_place.insert(place(old), old));
        self.old = duplicates.collect();
        self.new.retain(|&new| {
            let old = by_place
                .get(&place(new))
                .copied()
                .filter(|old| may_be_one(old, new));
            if let Some(old) = old {
                by_place.remove(&place(new));
                self.paired.push((old, new, false));
            }
            old.is_none()
        });
        self.old.extend(by_place.into_values());
    }

    /// Pairs what has the same `place` and fits. Only those with the same place and namespace are
    /// compared, unless one lacks a namespace.
    fn pair_by(&mut self, place: impl Fn(&'a T) -> &'a str, fits: impl Fn(&'a T, &'a T) -> bool) {
        let has_namespaces = self
            .old
            .iter()
            .chain(&self.new)
            .all(|it| namespace(*it).is_some());
        let key = |item: &'a T| (place(item), namespace(item).filter(|_| has_namespaces));
        let mut groups = BTreeMap::<_, Self>::new();
        for old in self.old.drain(..) {
            groups.entry(key(old)).or_default().old.push(old);
        }
        for &new in &self.new {
            groups.entry(key(new)).or_default().new.push(new);
        }
        self.new.retain(|&new| {
            let pair = groups
                .get_mut(&key(new))
                .and_then(|it| it.take_counterpart(new, &fits));
            self.paired.extend(pair);
            pair.is_none()
        });
        self.old = groups.into_values().flat_map(|change| change.old).collect();
    }

    fn take_counterpart(
        &mut self,
        new: &'a T,
        fits: impl Fn(&'a T, &'a T) -> bool,
    ) -> Option<(&'a T, &'a T, bool)> {
        let position = self.old.iter().position(|old| fits(old, new))?;
        let old = self.old.remove(position);
        let is_ambiguous = self.old.iter().any(|other| fits(other, new))
            || self
                .new
                .iter()
                .filter(|other| fits(old, other))
                .nth(1)
                .is_some();
        Some((old, new, is_ambiguous))
    }
}

fn namespace<T: Pairable>(item: &T) -> Option<&str> {
    item.manifest().namespace()
}
