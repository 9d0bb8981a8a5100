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
    /// The Flux Kustomizations whose path is of another source or does not exist, by name.
    pub dead_ends: BTreeSet<String>,
    /// The files at which a survey has started, each with whether it is applied.
    starts: BTreeMap<Location, bool>,
    includers: BTreeMap<Location, Vec<Includer>>,
    includer_names: BTreeSet<String>,
}

/// Whose word counts on which starts are stranded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    Lists,
    Routes,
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
            survey
                .dead_ends
                .extend(part.dead_ends.iter().map(|it| it.object.to_string()));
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

    /// Adds what the old and the new state have to learn from each other, and says which has.
    ///
    /// A base whose overlay is deleted, or a folder that leaves its parent's list, is no longer
    /// applied, although its files stay. Likewise it was not applied before it joined that list. A
    /// folder that no route has a say in stays as it was, whatever routes come or go beside it.
    pub(super) fn compare_starts(
        [old, new]: &[Self; 2],
        round: Round,
        premises: &mut [Premises; 2],
    ) -> [bool; 2] {
        let size = |it: &Premises| it.stranded.len() + it.is_applied.len();
        let sizes = premises.each_ref().map(size);
        let [before, after] = premises;
        before.stranded.extend(old.stranded(new, round, |_| false));
        after
            .stranded
            .extend(new.stranded(old, round, |includer| includer.is_the_only_way));
        let differs = |(file, was): &(&Location, &bool)| {
            round == Round::Routes && new.starts.get(*file).is_some_and(|is| is != *was)
        };
        after.is_applied.extend(
            old.starts
                .iter()
                .filter(differs)
                .map(|(file, was)| (file.clone(), *was)),
        );
        [size(before) > sizes[0], size(after) > sizes[1]]
    }

    /// The starts that only `other` includes, by an includer that exists here too or is missed.
    fn stranded<'a>(
        &'a self,
        other: &'a Self,
        round: Round,
        is_missed: impl Fn(&Includer) -> bool,
    ) -> Vec<Location> {
        let includers = |survey: &'a Self, file: &Location| {
            let all = survey.includers.get(file).into_iter().flatten();
            all.filter(move |it| round == Round::Routes || !it.is_route)
        };
        let is_stranded = |file: &&Location| {
            includers(self, file).next().is_none()
                && includers(other, file)
                    .any(|it| self.includer_names.contains(&it.name) || is_missed(it))
        };
        self.starts.keys().filter(is_stranded).cloned().collect()
    }

    /// Whether a Flux Kustomization of this name is applied.
    pub fn has_applier(&self, name: &str) -> bool {
        self.includer_names.contains(name)
    }
}
