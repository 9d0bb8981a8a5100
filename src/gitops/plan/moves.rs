//! Whether Flux deletes an object that moves from one root to another, or is no longer applied.

use crate::base::findings::quoted;
use crate::gitops::repository::Survey;
use crate::gitops::review::State;
use crate::rules::manifest::{
    FluxKustomizationView, Manifest, Root, RootKind, SourceReference, View,
};

/// The two states, for what a root alone does not tell.
#[derive(Clone, Copy)]
pub(super) struct Moves<'a> {
    pub before: &'a Survey,
    pub after: &'a Survey,
}

impl<'a> Moves<'a> {
    pub fn between(before: &'a State, after: &'a State) -> Self {
        Self {
            before: &before.survey,
            after: &after.survey,
        }
    }

    /// Whether the object that was applied as `old` is the one that is applied as `new`.
    pub fn survives(self, old: &Manifest, new: &Manifest) -> bool {
        // A request or a single file says nothing about how it is delivered.
        if !matches!(new.root().kind, RootKind::Loose | RootKind::Kustomized) {
            return true;
        }
        !self.leaves_its_top(old.root(), new.root()) && !self.is_pruned(old, Some(new))
    }

    /// Whether an object that the new state lacks is deleted. Where no Flux Kustomization is in sight,
    /// one that prunes is assumed.
    pub fn is_deleted(self, old: &Manifest) -> bool {
        match self.before.catalog.applier_of(old) {
            Some(_) if old.root().maker.is_none() => self.is_pruned(old, None),
            _ => !old.is_never_pruned(),
        }
    }

    /// Whether an object of the old state is deleted, be it gone from the new one or moved.
    pub fn is_lost(self, old: &Manifest) -> bool {
        match self.afterwards_of(old) {
            Some(new) => !self.survives(old, new),
            None => self.is_deleted(old),
        }
    }

    /// Whether the new state may lack it only because a path on its route cannot be built.
    pub fn may_fail_to_build(self, old: &Manifest) -> bool {
        self.route_of(old)
            .any(|it| self.after.failing_roots.contains(&it.root().name))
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

    /// Another Flux Kustomization may take the object over first, but that is a race.
    fn is_pruned(self, old: &Manifest, new: Option<&Manifest>) -> bool {
        let Some(applier) = self
            .before
            .catalog
            .applier_of(old)
            .filter(|_| !old.is_never_pruned())
        else {
            return false;
        };
        let successor = new.and_then(|it| self.after.catalog.applier_of(it));
        if let Some(same) = successor.filter(|it| it.full_name() == applier.full_name()) {
            return applier.deletes_on_removal() && self.is_pruned(applier, Some(same));
        }
        match self.afterwards(applier) {
            Some(now) => applier.prunes() || now.prunes(),
            None => applier.deletes_on_removal(),
        }
    }

    /// The same object in the new state, and not its namesake on another cluster.
    fn afterwards_of(self, old: &Manifest) -> Option<&'a Manifest> {
        let to = SourceReference {
            kind: old.kind_name()?,
            name: old.shown_name(),
            namespace: old.namespace(),
        };
        let is_it = |it: &&Manifest| {
            it.root().is_reached()
                && (it.root().top == old.root().top || !self.before.tops.contains(&it.root().top))
        };
        self.after
            .catalog
            .find(to, old.root())
            .into_iter()
            .find(is_it)
    }

    fn afterwards(self, old: &FluxKustomizationView) -> Option<FluxKustomizationView> {
        self.afterwards_of(old)
            .cloned()
            .map(FluxKustomizationView::of)
    }

    /// The object of the old state, and then each Flux Kustomization that leads to it.
    fn route_of(self, old: &'a Manifest) -> impl Iterator<Item = &'a Manifest> {
        std::iter::successors(Some(old), move |it| {
            self.before.catalog.applier_of(it).map(|flux| &**flux)
        })
    }

    /// Why an object that the new state lacks stays on the cluster, if Flux was told to leave it.
    pub fn cause_of_staying(self, old: &Manifest) -> Option<String> {
        if old.is_never_pruned() && old.root().kind != RootKind::Requested {
            return Some("Flux is told never to prune it".into());
        }
        let applier = self.before.catalog.applier_of(old)?;
        let is_orphaned = self.afterwards(applier).is_none() && !applier.deletes_on_removal();
        is_orphaned.then(|| {
            format!(
                "Flux Kustomization {} goes without deleting it",
                quoted(&applier.full_name())
            )
        })
    }

    /// Why a pool is gone, if a Flux Kustomization has a part in that.
    pub fn cause_of_deletion(self, old: &Manifest) -> Option<String> {
        let appliers = || {
            self.route_of(old)
                .filter_map(|it| self.before.catalog.applier_of(it))
        };
        let gone = appliers().filter(|it| self.afterwards(it).is_none() && it.deletes_on_removal());
        if let Some(outermost) = gone.last() {
            let name = quoted(&outermost.full_name());
            return Some(format!(
                "Flux Kustomization {name} is removed or renamed, and deletes what it has applied"
            ));
        }
        let last = appliers().next()?;
        let effect = match self.is_pruned(old, None) {
            true if self.after.dead_ends.contains(&last.to_string()) => {
                "and uninstalls it once its path exists without it"
            }
            true => "so Flux uninstalls it",
            false => "and does not prune: the pool stays, unmanaged, until it is deleted by hand",
        };
        Some(format!(
            "Flux Kustomization {} no longer applies its HelmRelease, {effect}",
            quoted(&last.full_name())
        ))
    }
}
