//! What a repository applies, as far as that can be seen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ground::Catalog;
use super::routes::{FailureKind, Includer, Premises, Trail};
use super::{BlindSpot, Repository, Unreached};
use crate::base::findings::Report;
use crate::base::yaml::Node;
use crate::rules::manifest::{Location, Manifest, Root};

/// Its names and locations start at the given folder, so they can be compared with another state's.
#[derive(Default)]
pub(crate) struct Survey {
    /// The releases of interest that were seen, with what they may refer to.
    pub objects: Vec<Manifest>,
    /// The same for the folders that could not be built, as they are written.
    pub unbuilt: Vec<Manifest>,
    /// Each beside the root that its pools have while nothing is composed from it.
    pub requests: Vec<(Node, Arc<Root>)>,
    pub blind_spots: Vec<BlindSpot>,
    pub unreached: Vec<Unreached>,
    /// Whether the repository has a pool anywhere, of interest or not.
    pub holds_pool: bool,
    /// The faults of files.
    pub report: Report,
    pub catalog: Catalog,
    /// The tops that a kustomization or Flux Kustomization holds together, with or without objects.
    pub tops: BTreeSet<String>,
    /// The names of the roots from which Flux may apply nothing, and so prune nothing.
    pub failing_roots: BTreeSet<String>,
    /// The files at which a survey has started, each with whether it is applied.
    starts: BTreeMap<Location, bool>,
    includers: BTreeMap<Location, Vec<Includer>>,
    includer_names: BTreeSet<String>,
}

impl Survey {
    /// One that has only the outline of the routes.
    pub(super) fn of(repository: &Repository, trail: &Trail) -> Self {
        let anchor = repository.anchor();
        let portable = |file: &usize| repository.files[*file].location.relative_to(&anchor);
        let mut survey = Self {
            tops: trail.tops.clone(),
            includers: trail
                .includers
                .iter()
                .map(|(file, it)| (portable(file), it.clone()))
                .collect(),
            includer_names: trail.includer_names.clone(),
            ..Self::default()
        };
        for part in &trail.parts {
            survey.starts.extend(
                part.start
                    .iter()
                    .map(|file| (portable(file), part.is_reached)),
            );
            let failing = part
                .failures
                .iter()
                .filter(|it| matches!(it.kind, FailureKind::Build | FailureKind::Entry { .. }));
            let roots = failing
                .map(|it| &it.root)
                .chain(part.unreadable.iter().map(|it| &it.2));
            survey
                .failing_roots
                .extend(roots.map(|root| root.name.clone()));
        }
        survey
    }

    /// What each of two states has to learn from the other, if anything.
    ///
    /// A base whose overlay is deleted, or a folder that leaves its parent's list, is no longer
    /// applied, although its files stay. Likewise it was not applied before it joined that list. A
    /// folder that no route has a say in stays as it was, whatever routes come or go beside it.
    pub(super) fn premises(old: &Self, new: &Self) -> [Option<Premises>; 2] {
        let before = Premises {
            stranded: old.stranded(new, |_| false),
            ..Premises::default()
        };
        let earlier = old
            .starts
            .iter()
            .filter(|(file, was)| new.starts.get(*file).is_some_and(|is| is != *was));
        let after = Premises {
            stranded: new.stranded(old, |includer| includer.is_the_only_way),
            is_applied: earlier.map(|(file, was)| (file.clone(), *was)).collect(),
        };
        [before, after]
            .map(|it| (!it.stranded.is_empty() || !it.is_applied.is_empty()).then_some(it))
    }

    /// The starts that only `other` includes, by an includer that exists here too or is missed.
    fn stranded(&self, other: &Self, is_missed: impl Fn(&Includer) -> bool) -> BTreeSet<Location> {
        let is_stranded = |file: &&Location| {
            let mut includers = other.includers.get(*file).into_iter().flatten();
            !self.includers.contains_key(*file)
                && includers.any(|it| self.includer_names.contains(&it.name) || is_missed(it))
        };
        self.starts.keys().filter(is_stranded).cloned().collect()
    }

    /// Whether a Flux Kustomization of this name is applied.
    pub fn has_applier(&self, name: &str) -> bool {
        self.includer_names.contains(name)
    }
}
