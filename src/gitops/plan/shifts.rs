//! Compares what a pool stands on in the two states, footing by footing.

use std::collections::{BTreeMap, BTreeSet};

use super::harmless::doubtful_changes;
use super::moves::Moves;
use super::{Impact, Reason};
use crate::base::findings::quoted;
use crate::base::yaml::{Node, Span};
use crate::gitops::repository::{Footing, Standing, Tie, variables_in};
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{Manifest, Root, RootKind};

/// A change in a pool's ground that is not known to be harmless.
pub(super) struct Shift {
    pub outcome: Outcome,
    pub message: String,
    /// Where it is in the new state. It is `None` for what is gone.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// Flux applies what it has held back, which may be anything.
    Releases,
    /// It may do anything to the pool, up to deleting it.
    Unknown,
    /// The same, in an object that is known only as it is written.
    Unseen,
    Deletes,
}

impl Shift {
    pub fn reason(&self) -> Option<Reason> {
        match self.outcome {
            Outcome::Releases | Outcome::Unknown => {
                Some(Reason::new(Impact::MayReplaceNodes, &self.message))
            }
            Outcome::Deletes => Some(Reason::new(Impact::DeletesPool, &self.message)),
            Outcome::Unseen => None,
        }
    }
}

pub(super) fn shifts(old: &Standing, new: &Standing, moves: Moves<'_>) -> Vec<Shift> {
    // A request or a cluster's object says nothing of its surroundings, nor does a file about a folder's.
    let is_in_folder = |it: &Standing| {
        matches!(
            it.object.root().kind,
            RootKind::Loose | RootKind::Kustomized
        )
    };
    let is_named = |it: &Standing| it.object.root().kind == RootKind::Named && !it.object.is_live();
    if !([old, new].into_iter().all(is_in_folder) || [old, new].into_iter().all(is_named)) {
        return Vec::new();
    }
    let mut comparison = Comparison {
        moves,
        pool: old.object.root(),
        shifts: Vec::new(),
        open: vec![(old.clone(), new.clone(), None)],
    };
    let mut seen = BTreeSet::new();
    while let Some((old, new, tie)) = comparison.open.pop() {
        if seen.insert((old.identity(), new.identity())) {
            comparison.compare_objects(&old, &new, tie);
            comparison.compare_footings(&old, &new, tie.is_none());
        }
    }
    comparison.finish()
}

/// What is deleted from under a pool that stays on the cluster although it is no longer applied.
pub(super) fn shifts_of_orphan(old: &Standing, moves: Moves<'_>) -> Vec<Shift> {
    let mut comparison = Comparison {
        moves,
        pool: old.object.root(),
        shifts: Vec::new(),
        open: Vec::new(),
    };
    for footing in moves.before.catalog.footings_of(old) {
        let is_of_route = matches!(footing.tie, Tie::Applier | Tie::Variables);
        if let Some(found) = footing
            .found
            .filter(|it| !is_of_route && moves.is_lost(&it.object))
        {
            comparison.note_deleted(footing.tie, &found.object, "is removed", true);
        }
    }
    comparison.finish()
}

struct Comparison<'a> {
    moves: Moves<'a>,
    /// The pool's root in the old state.
    pool: &'a Root,
    shifts: Vec<Shift>,
    /// The pairs that are yet to be compared, each with its tie. The pool itself has none.
    open: Vec<(Standing, Standing, Option<Tie>)>,
}

impl Comparison<'_> {
    /// Beside a deletion, nothing else is worth saying.
    fn finish(mut self) -> Vec<Shift> {
        let (deletes, mut said) = (
            self.shifts.iter().any(|it| it.outcome == Outcome::Deletes),
            BTreeSet::new(),
        );
        self.shifts.retain(|it| {
            (!deletes || it.outcome == Outcome::Deletes) && said.insert(it.message.clone())
        });
        self.shifts
    }

    fn compare_objects(&mut self, old: &Standing, new: &Standing, tie: Option<Tie>) {
        let (before, after) = (&old.object, &new.object);
        let is_pools_own = new.is_rated && matches!(tie, None | Some(Tie::Chart | Tie::Values));
        let is_resumed = before.is_suspended() && !after.is_suspended() && !is_pools_own;
        if is_resumed || (before.is_held() && !after.is_held()) {
            let message = format!(
                "{} is resumed, so Flux applies whatever has changed meanwhile",
                shown(after)
            );
            self.shifts.push(Shift {
                outcome: Outcome::Releases,
                message,
                span: Some(after.node.span),
            });
        }
        for change in doubtful_changes(old, new, tie) {
            let path = Masker::of_objects([before, after]).path(&change.path);
            self.doubt(
                format!(
                    "{path} of {} changes: that is not known to be harmless",
                    shown(after)
                ),
                before,
                Some(after),
            );
        }
        if !is_pools_own && has_other_unseen_variables(before, after) {
            self.doubt(
                format!(
                    "a variable of {} changes, and its value was not seen",
                    shown(after)
                ),
                before,
                Some(after),
            );
        }
    }

    fn compare_footings(&mut self, old: &Standing, new: &Standing, is_pool: bool) {
        let mut pairs = BTreeMap::<(Tie, String), [Option<Footing>; 2]>::new();
        for (side, footings) in [
            self.moves.before.catalog.footings_of(old),
            self.moves.after.catalog.footings_of(new),
        ]
        .into_iter()
        .enumerate()
        {
            for footing in footings {
                let key = (footing.tie, footing.label.clone());
                pairs.entry(key).or_default()[side] = Some(footing);
            }
        }
        let is_rated = old.is_rated && new.is_rated;
        for ((tie, _), [before, after]) in pairs {
            let found = |footing: &Option<Footing>| footing.as_ref()?.found.clone();
            let now = found(&after).filter(|now| !self.is_fallback(found(&before).as_ref(), now));
            match (found(&before), now) {
                (Some(then), Some(now)) => self.note_stays(tie, then, now, is_pool),
                // Which Flux Kustomization deletes what is decided for the pool as a whole, and its own
                // source and values have rules of their own.
                _ if tie == Tie::Applier
                    || (is_rated && (tie == Tie::Chart || (tie == Tie::Values && is_pool))) => {}
                (Some(then), None) => self.note_goes(tie, &then, after.is_some(), is_pool),
                (None, now) => self.note_comes(tie, [before, after], now, new),
            }
        }
    }

    fn note_stays(&mut self, tie: Tie, then: Standing, now: Standing, is_pool: bool) {
        let (before, after) = (&then.object, &now.object);
        let is_same = before.is_same_object(after);
        if tie == Tie::Maker && !is_same {
            self.doubt(
                format!(
                    "{} is replaced, and deletes what it has made",
                    shown(before)
                ),
                before,
                Some(after),
            );
        } else if is_same
            && tie != Tie::Applier
            && !self.moves.survives(before, after)
            && !self.stays_in_place(before, after)
        {
            self.note_deleted(tie, before, "is deleted as it moves", is_pool);
        }
        self.open.push((then, now, Some(tie)));
    }

    /// Whether the old object is still where it was, and the pool has only found a nearer namesake.
    fn stays_in_place(&self, old: &Manifest, new: &Manifest) -> bool {
        old.root().name != new.root().name && self.moves.after.catalog.has(old)
    }

    fn note_goes(&mut self, tie: Tie, then: &Standing, is_still_named: bool, is_pool: bool) {
        let is_harmless = match is_still_named || tie == Tie::Namer {
            true => !self.moves.is_deleted(&then.object),
            false => tie == Tie::Owner || (tie == Tie::Variables && then.is_rated),
        };
        if !is_harmless {
            self.note_deleted(tie, &then.object, "is removed", is_pool);
        }
    }

    fn note_deleted(&mut self, tie: Tie, object: &Manifest, how: &str, is_pool: bool) {
        let root = object.root();
        let is_certain =
            root.is_reached() && root.blind_spot.is_none() && !self.moves.may_fail_to_build(object);
        // Another kustomization's Namespace may well be another cluster's.
        let is_pools_own = root.top == self.pool.top || self.pool.kind != RootKind::Kustomized;
        if tie == Tie::Owner && is_pool && is_certain && is_pools_own {
            let message = format!("{} {how}, and the pool with it", shown(object));
            self.shifts.push(Shift {
                outcome: Outcome::Deletes,
                message,
                span: None,
            });
        } else {
            self.doubt(
                format!("{} {how}, and the pool depends on it", shown(object)),
                object,
                None,
            );
        }
    }

    /// `now` is the object that the old state lacks, unless the new one does too.
    fn note_comes(
        &mut self,
        tie: Tie,
        [before, after]: [Option<Footing>; 2],
        now: Option<Standing>,
        referrer: &Standing,
    ) {
        let name = |footing: &Footing| (footing.kind.clone(), footing.name.clone());
        let is_named_alike = before.as_ref().map(name) == after.as_ref().map(name);
        let is_harmless = match &now {
            _ if tie == Tie::Owner => true,
            None => is_named_alike,
            // A source that was only named is now defined, or a holder is added whose values were seen.
            Some(now) => {
                now.is_rated
                    && if tie == Tie::Variables {
                        before.is_none()
                    } else {
                        is_named_alike
                    }
            }
        };
        if let Some(footing) = after.or(before).filter(|_| !is_harmless) {
            let object = now.as_ref().map_or(&referrer.object, |it| &it.object);
            let how = if now.is_some() {
                "is new"
            } else {
                "was not seen, and comes or goes"
            };
            let message = format!(
                "{} {} {how}, and the pool depends on it",
                footing.kind,
                quoted(&footing.name)
            );
            self.doubt(message, object, Some(object));
        }
    }

    /// Whether the pool's own is gone, and this is one of another top that was there all along.
    fn is_fallback(&self, then: Option<&Standing>, now: &Standing) -> bool {
        then.is_some_and(|then| {
            let (before, after) = (then.object.root(), now.object.root());
            let has_left_its_route = before.is_reached() && !after.is_reached();
            has_left_its_route
                || (before.top != after.top && self.moves.before.catalog.has(&now.object))
        })
    }

    fn doubt(&mut self, message: String, old: &Manifest, new: Option<&Manifest>) {
        let is_hidden = new
            .into_iter()
            .chain([old])
            .any(|it| it.root().blind_spot.is_some());
        let outcome = if is_hidden {
            Outcome::Unseen
        } else {
            Outcome::Unknown
        };
        self.shifts.push(Shift {
            outcome,
            message,
            span: new.map(|it| it.node.span),
        });
    }
}

fn shown(object: &Manifest) -> String {
    format!(
        "{} {}",
        object.kind_name().unwrap_or_default(),
        quoted(object.shown_name())
    )
}

fn has_other_unseen_variables(old: &Manifest, new: &Manifest) -> bool {
    let (before, after) = (&old.root().unresolved, &new.root().unresolved);
    let texts = || new.node.descendants().into_iter().filter_map(Node::text);
    before != after
        && texts()
            .flat_map(variables_in)
            .any(|it| before.get(it.name) != after.get(it.name))
}
