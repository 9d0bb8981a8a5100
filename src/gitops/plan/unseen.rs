//! Finds the blind spots that differ between the two states. A blind spot is a part of a repository
//! that could not be read, such as an encrypted file. If it has changed, a pool may have changed too.

use std::collections::{BTreeMap, BTreeSet};

use super::moves::Moves;
use super::pairing::{OldAndNew, Pairable};
use crate::base::findings::Report;
use crate::base::yaml::Span;
use crate::gitops::repository::{BlindSpot, Notice, pools_of_vultr};
use crate::model::request::Role;
use crate::rules::manifest::{Fingerprint, FoundRelease, Manifest};

/// The warnings of a comparison. Each state counts its own files, so each has its own report.
#[derive(Default)]
pub(super) struct Notes {
    pub on_old: Report,
    pub on_new: Report,
}

impl Notes {
    /// Warns of a pool in the new state.
    pub fn cannot_tell(
        &mut self,
        pool: &FoundRelease,
        cause: &str,
        help: &'static str,
        span: Span,
    ) {
        // It is reported at once, so it needs nothing to be compared by.
        let spot = BlindSpot::about(pool, "", span, Fingerprint::default());
        spot.because(cause, help).report_in_plan(&mut self.on_new);
    }
}

/// What a blind spot can hide: a release, or a VultrCluster.
pub(super) trait Hideable: Pairable {
    /// The pools or the companion that it gives, each with its name.
    fn releases(&self) -> Vec<(Role, String)>;
}

impl Hideable for FoundRelease {
    fn releases(&self) -> Vec<(Role, String)> {
        vec![(self.role, self.pool_name())]
    }
}

impl Hideable for Manifest {
    fn releases(&self) -> Vec<(Role, String)> {
        pools_of_vultr(self).collect()
    }
}

/// The blind spots of each state that the other lacks, or has with other content.
pub(super) struct ChangedSpots<'a> {
    pub old: Vec<&'a BlindSpot>,
    pub new: Vec<&'a BlindSpot>,
}

impl<'a> ChangedSpots<'a> {
    pub fn between(old: &'a [BlindSpot], new: &'a [BlindSpot], moves: Moves<'_>) -> Self {
        let is_noticed = |spot: &&BlindSpot| spot.notice != Notice::Never;
        let mut changed = Self {
            old: old.iter().filter(is_noticed).collect(),
            new: new.iter().filter(is_noticed).collect(),
        };
        changed.cancel(|spot| Some((place(spot), spot.fingerprint)));
        // A spot that has only moved, as when `apps/` is renamed, is no change. It is one if another
        // spot now has its old place, or if it has moved between two clusters' folders that both
        // states have, such as from `clusters/a` to `clusters/b`.
        let places = |spots: &'a [BlindSpot]| spots.iter().map(place).collect::<BTreeSet<_>>();
        let (before, after) = (places(old), places(new));
        changed.cancel(|spot| {
            let stays = before.contains(&place(spot)) && after.contains(&place(spot));
            let top = &spot.root.top;
            (!stays).then(|| (spot.fingerprint, moves.is_in_both(top).then_some(top)))
        });
        changed
    }

    /// Takes away one spot of each state for each key that they share.
    fn cancel<K: Ord>(&mut self, key: impl Fn(&'a BlindSpot) -> Option<K>) {
        let count = |spots: &[&'a BlindSpot]| {
            let mut counts = BTreeMap::<K, usize>::new();
            spots
                .iter()
                .filter_map(|spot| key(spot))
                .for_each(|it| *counts.entry(it).or_default() += 1);
            counts
        };
        let (in_old, in_new) = (count(&self.old), count(&self.new));
        for (spots, mut others) in [(&mut self.old, in_new), (&mut self.new, in_old)] {
            spots.retain(|spot| match key(spot).and_then(|it| others.get_mut(&it)) {
                Some(left @ 1..) => {
                    *left -= 1;
                    false
                }
                _ => true,
            });
        }
    }

    /// Whether an object that only one state shows may be hidden in a blind spot of the other. It
    /// then counts neither as created nor as deleted.
    pub fn may_explain<T: Hideable>(&self, pair: &OldAndNew<&T>) -> bool {
        let (shown, spots) = match (pair.old, pair.new) {
            (Some(old), None) => (old, &self.new),
            (None, Some(new)) => (new, &self.old),
            _ => return false,
        };
        let releases = shown.releases();
        spots
            .iter()
            .any(|spot| spot.may_hide(shown.manifest(), &releases))
    }

    /// Whether a warning about these spots names the pool already.
    pub fn concern(&self, pool: &str) -> bool {
        let mut named = self
            .old
            .iter()
            .chain(&self.new)
            .flat_map(|spot| spot.releases.iter().chain(&spot.affected));
        named.any(|(_, name)| name == pool)
    }

    pub fn has(&self, spot: &BlindSpot) -> bool {
        self.old
            .iter()
            .chain(&self.new)
            .any(|it| std::ptr::eq(*it, spot))
    }

    /// Those that only the old state has.
    pub fn removed(&self) -> impl Iterator<Item = &'a BlindSpot> {
        let after: BTreeSet<_> = self.new.iter().map(|spot| place(spot)).collect();
        self.old
            .iter()
            .copied()
            .filter(move |spot| !after.contains(&place(spot)))
    }

    pub fn report(&self, notes: &mut Notes) {
        let before: BTreeMap<_, _> = self.old.iter().map(|spot| (place(spot), spot)).collect();
        for spot in &self.new {
            // A pool that it no longer hides may be the very one that is deleted.
            let mut named = BlindSpot::clone(spot);
            if let Some(old) = before.get(&place(spot)) {
                named.concern(spot.notice, &old.releases);
            }
            named.report_in_plan(&mut notes.on_new);
        }
        self.removed()
            .for_each(|spot| spot.report_in_plan(&mut notes.on_old));
    }
}

fn place(spot: &BlindSpot) -> (&str, &str) {
    (&spot.root.name, &spot.name)
}
