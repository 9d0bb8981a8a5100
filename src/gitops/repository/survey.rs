//! What a repository applies, as far as that can be seen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::BlindSpot;
use crate::base::findings::Report;
use crate::base::yaml::Node;
use crate::rules::manifest::{Location, Manifest, Root, flux_kustomizations};

/// Its locations start at the given folder, so they can be compared with another state's.
#[derive(Default)]
pub(crate) struct Survey {
    pub parts: Vec<Part>,
    /// Each beside the root that its pools have while nothing is composed from it.
    pub requests: Vec<(Node, Arc<Root>)>,
    /// The faults of files, and the pools that nothing applies.
    pub report: Report,
    pub unapplied_pools: usize,
    /// The tops that a kustomization or Flux Kustomization holds together, with or without objects.
    pub tops: BTreeSet<String>,
    /// Whether any file has a Flux Kustomization, applied or not.
    pub(super) has_flux: bool,
    /// What leads to each folder and file.
    pub(super) includers: BTreeMap<Location, Vec<Includer>>,
    /// The name of every kustomization and Flux Kustomization, whatever it includes.
    pub(super) includer_names: BTreeSet<String>,
}

/// All that follows from one folder or file that nothing else leads to.
#[derive(Default)]
pub(crate) struct Part {
    pub(super) entry: Location,
    pub objects: Vec<Manifest>,
    pub blind_spots: Vec<BlindSpot>,
    /// The objects of the folders that could not be built, as they are written.
    pub unbuilt: Vec<Manifest>,
}

/// A kustomization or Flux Kustomization that leads to a folder or file.
#[derive(Clone)]
pub(super) struct Includer {
    pub name: String,
    /// For a Flux Kustomization, the entry of the part that it belongs to.
    pub flux_part: Option<Location>,
    /// Whether what it led to is no longer applied once it is gone.
    pub is_the_only_way: bool,
    /// Whether it is a Flux Kustomization for another folder than its own.
    pub switches_on: bool,
}

impl Survey {
    /// Drops what only looks like a root of its own, because the other state includes it.
    ///
    /// A base whose overlay is deleted, or a folder that leaves its parent's list, is no longer
    /// applied, although its files stay. Likewise it was not applied before it joined that list.
    pub fn drop_stranded(old: &mut Self, new: &mut Self) {
        // Where Flux Kustomizations are kept with the files, a folder without one was switched off.
        let stranded_before = old.stranded(new, |part, includer| {
            let is_outermost = flux_kustomizations(&part.objects).next().is_some();
            old.has_flux && includer.switches_on && !is_outermost
        });
        let stranded_after = new.stranded(old, |_, includer| includer.is_the_only_way);
        old.parts
            .retain(|part| !stranded_before.contains(&part.entry));
        new.parts
            .retain(|part| !stranded_after.contains(&part.entry));
    }

    /// The entries that only `other` includes, by an includer that exists here too or is missed.
    fn stranded(
        &self,
        other: &Self,
        is_missed: impl Fn(&Part, &Includer) -> bool,
    ) -> BTreeSet<Location> {
        let is_stranded = |part: &&Part| {
            let mut includers = other.includers.get(&part.entry).into_iter().flatten();
            !self.includers.contains_key(&part.entry)
                && includers.any(|it| self.includer_names.contains(&it.name) || is_missed(part, it))
        };
        self.parts
            .iter()
            .filter(is_stranded)
            .map(|part| part.entry.clone())
            .collect()
    }

    /// Whether a Flux Kustomization of another part leads to this entry.
    pub(super) fn is_covered(&self, entry: &Location) -> bool {
        let mut includers = self.includers.get(entry).into_iter().flatten();
        includers.any(|it| it.flux_part.as_ref().is_some_and(|part| part != entry))
    }

    /// Whether a Flux Kustomization of this name is applied.
    pub fn has_applier(&self, name: &str) -> bool {
        self.includer_names.contains(name)
    }
}
