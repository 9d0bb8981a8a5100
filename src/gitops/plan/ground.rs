//! Gives each pool the reasons and warnings that lie in its ground.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::moves::Moves;
use super::pairing::{Pairable, pair_up};
use super::shifts::{Outcome, Shift, shifts, shifts_of_orphan};
use super::unseen::{ChangedSpots, Notes};
use super::{Impact, PoolPlan, Reason};
use crate::base::yaml::Span;
use crate::gitops::repository::{BlindSpot, Standing};
use crate::model::request::Role;
use crate::rules::manifest::{Fingerprint, FoundRelease, Manifest};

const REVIEW_HELP: &str = "review what that does to the pool";

pub(super) struct Grounds<'a> {
    moves: Moves<'a>,
    changed_spots: &'a ChangedSpots<'a>,
    /// One warning for each change, by its message, with all the pools that it concerns.
    warnings: BTreeMap<String, BlindSpot>,
}

/// A pool or route in a blind spot.
struct Anchor<'a> {
    spot: &'a BlindSpot,
    standing: &'a Standing,
}

impl Pairable for Anchor<'_> {
    fn manifest(&self) -> &Manifest {
        &self.standing.object
    }

    fn is_like(&self, other: &Self) -> bool {
        self.manifest().node == other.manifest().node
    }
}

impl<'a> Grounds<'a> {
    pub fn new(moves: Moves<'a>, changed_spots: &'a ChangedSpots<'a>) -> Self {
        Self {
            moves,
            changed_spots,
            warnings: BTreeMap::new(),
        }
    }

    /// For a pool that both states show.
    pub fn reasons(&mut self, pool: &str, old: &Standing, new: &Standing) -> Vec<Reason> {
        self.weighed(pool, &new.object, &shifts(old, new, self.moves))
    }

    /// The plan of a release that is no longer applied, if Flux was told to leave it on the cluster.
    pub fn plan_of_orphan(&mut self, old: &FoundRelease) -> Option<PoolPlan> {
        let (cause, name) = (self.moves.cause_of_staying(&old.release)?, old.pool_name());
        let mut shifts = shifts_of_orphan(&Standing::of_release(old), self.moves);
        shifts.retain(|_| old.role == Role::Pool);
        let mut reasons = self.weighed(&name, &old.release, &shifts);
        if reasons.is_empty() {
            reasons.push(Reason::new(
                Impact::None,
                format!("{cause}: the pool stays, unmanaged"),
            ));
        }
        Some(PoolPlan::new(name, old.release.shown_namespace(), reasons))
    }

    fn weighed(&mut self, pool: &str, object: &Manifest, shifts: &[Shift]) -> Vec<Reason> {
        for shift in shifts {
            if shift.outcome == Outcome::Unknown
                || (shift.outcome == Outcome::Unseen && !self.changed_spots.concern(pool))
            {
                self.warn(shift, object, [(Role::Pool, pool.into())].into());
            }
        }
        shifts.iter().filter_map(Shift::reason).collect()
    }

    /// A blind spot that stays the same may still be moved, or stand on something else.
    pub fn compare_hidden(&mut self, old: &[BlindSpot], new: &[BlindSpot]) {
        let [old, new] = [old, new].map(|spots| {
            let same = spots.iter().filter(|spot| !self.changed_spots.has(spot));
            Vec::from_iter(same.flat_map(|spot| {
                spot.anchors
                    .iter()
                    .map(move |standing| Anchor { spot, standing })
            }))
        });
        let moves = self.moves;
        for pair in pair_up(&old, &new, |old, new| {
            moves.survives(old.manifest(), new.manifest())
        }) {
            let Some(anchor) = pair.new.or(pair.old) else {
                continue;
            };
            let shifts = match pair.old.zip(pair.new) {
                Some((old, new)) => shifts(old.standing, new.standing, moves),
                None => vec![Shift {
                    outcome: Outcome::Unseen,
                    message: "it gets another route".into(),
                    span: None,
                }],
            };
            for mut shift in shifts {
                shift.message = format!("{}, and {}", anchor.spot.cause, shift.message);
                let pools = anchor.spot.releases.iter().chain(&anchor.spot.affected);
                self.warn(&shift, anchor.manifest(), pools.cloned().collect());
            }
        }
    }

    fn warn(&mut self, shift: &Shift, object: &Manifest, pools: BTreeSet<(Role, String)>) {
        let spot = self
            .warnings
            .entry(shift.message.clone())
            .or_insert_with(|| {
                let span = shift.span.unwrap_or(Span::NOWHERE);
                BlindSpot::new(
                    "",
                    &Arc::new(object.root().clone()),
                    span,
                    Fingerprint::default(),
                )
                .because(&shift.message, REVIEW_HELP)
            });
        spot.affected.extend(pools);
    }

    pub fn report(self, notes: &mut Notes) {
        self.warnings
            .values()
            .for_each(|spot| spot.report_in_plan(&mut notes.on_new));
    }
}
