//! Whether an object survives moving from one root to another.

use super::{Impact, Reason};
use crate::base::findings::quoted;
use crate::gitops::repository::Survey;
use crate::gitops::review::State;
use crate::rules::manifest::{Applier, Root, RootKind};

/// The two states, for what a root alone does not tell.
#[derive(Clone, Copy)]
pub(super) struct Moves<'a> {
    before: &'a Survey,
    after: &'a Survey,
}

impl<'a> Moves<'a> {
    pub fn between(before: &'a State, after: &'a State) -> Self {
        Self {
            before: &before.survey,
            after: &after.survey,
        }
    }

    /// Whether an object that was applied with `old` is the one that is applied with `new`.
    pub fn survives(self, old: &Root, new: &Root) -> bool {
        // A request or a single file says nothing about how it is delivered.
        if !matches!(new.kind, RootKind::Loose | RootKind::Kustomized) {
            return true;
        }
        !self.leaves_its_top(old, new) && !self.is_pruned(old, &new.appliers)
    }

    /// Whether a kustomization or Flux Kustomization holds this top together in both states.
    pub fn is_in_both(self, top: &str) -> bool {
        self.before.tops.contains(top) && self.after.tops.contains(top)
    }

    /// Whether the top that applied it is still there, and no longer does. A Flux Kustomization
    /// whose own file has moved to a new folder is taken to stay on its cluster.
    fn leaves_its_top(self, old: &Root, new: &Root) -> bool {
        let appliers = old.appliers.last().zip(new.appliers.last());
        let keeps_applier = appliers.is_some_and(|(old, new)| old.name == new.name);
        old.top != new.top
            && old.kind == RootKind::Kustomized
            && self.after.tops.contains(&old.top)
            && (!keeps_applier || self.before.tops.contains(&new.top))
    }

    /// Whether a Flux Kustomization deletes an object which is now applied by `appliers`.
    ///
    /// Another may take the object over first, but that is a race.
    fn is_pruned(self, old: &Root, appliers: &[Applier]) -> bool {
        let mut now = appliers.iter().rev();
        for applier in old.appliers.iter().rev() {
            match now.next() {
                Some(same) if same.name == applier.name && same.deletes_on_removal => {}
                Some(same) if same.name == applier.name => return false,
                _ if self.after.has_applier(&applier.name) => {
                    return applier.prunes;
                }
                _ => return applier.deletes_on_removal,
            }
        }
        false
    }

    /// Why a pool of this root is gone, if a Flux Kustomization has a part in that.
    pub fn cause_of_deletion(self, old: &Root) -> Option<String> {
        let mut appliers = old.appliers.iter();
        if let Some(gone) = appliers
            .find(|applier| !self.after.has_applier(&applier.name) && applier.deletes_on_removal)
        {
            let name = quoted(&gone.name);
            return Some(format!(
                "Flux Kustomization {name} is removed or renamed, and deletes what it has applied"
            ));
        }
        let last = old.appliers.last()?;
        let effect = if last.prunes {
            "so Flux uninstalls it"
        } else {
            "and does not prune: the pool stays, unmanaged, until it is deleted by hand"
        };
        Some(format!(
            "Flux Kustomization {} no longer applies its HelmRelease, {effect}",
            quoted(&last.name)
        ))
    }
}

/// It is set if a Flux Kustomization on the way gets another source, or another cluster.
pub(super) fn route_reason(old: &Root, new: &Root) -> Option<Reason> {
    let mut pairs = old.appliers.iter().rev().zip(new.appliers.iter().rev());
    let (_, changed) = pairs.find(|(old, new)| old.route != new.route)?;
    let message = format!(
        "Flux Kustomization {} gets another source or cluster, which was not seen",
        quoted(&changed.name)
    );
    Some(Reason::new(Impact::MayReplaceNodes, message))
}
