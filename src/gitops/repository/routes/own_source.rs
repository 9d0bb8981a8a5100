//! Tells which of Flux's sources are this repository. A file cannot say which repository it lies in,
//! so the Flux Kustomizations have to prove it.

use std::collections::{BTreeMap, BTreeSet};

use crate::gitops::repository::Repository;
use crate::gitops::repository::ground::Catalog;
use crate::gitops::repository::instance::{BOOTSTRAPPED, FLUX_INSTANCE};
use crate::rules::manifest::{
    EXTERNAL_ARTIFACT, FluxKustomizationView, FluxSourceView, Location, Manifest,
    flux_kustomizations,
};

/// The address and the revision of a source.
type Place = (String, String);

#[derive(Default)]
pub(super) struct OwnSource {
    names: BTreeSet<String>,
    places: BTreeSet<Place>,
}

impl OwnSource {
    /// The source that a cluster syncs is this repository. Without one, it is the source for which
    /// the most paths exist here.
    pub fn of(repository: &Repository, known: &Catalog) -> Self {
        let (mut own, mut votes) = (Self::default(), BTreeMap::<Place, usize>::new());
        for flux in flux_kustomizations(&known.objects) {
            let folder = repository.top.join(flux.path().as_str());
            let source = flux.source().filter(|it| it.kind != EXTERNAL_ARTIFACT);
            let Some(source) = source.filter(|_| repository.has_folder(&folder)) else {
                continue;
            };
            let place = known
                .find(source, flux.root())
                .first()
                .map(|it| place_of(it));
            // The empty path exists everywhere, so it proves nothing.
            let has_path = flux.path() != Location::default();
            let is_bootstrapped =
                source.name == BOOTSTRAPPED && source.namespace.is_none_or(|it| it == BOOTSTRAPPED);
            let is_of_instance = known
                .maker_of(&flux)
                .is_some_and(|it| it.kind_name() == Some(FLUX_INSTANCE));
            if is_bootstrapped
                || is_of_instance
                || (has_path && lies_within(repository, &flux, &folder))
            {
                own.names.insert(source.name.into());
                own.places.extend(place);
            } else if let Some(place) = place.filter(|_| has_path) {
                *votes.entry(place).or_default() += 1;
            }
        }
        if own.names.is_empty() {
            let most = votes.values().copied().max();
            own.places.extend(
                votes
                    .into_iter()
                    .filter(|it| Some(it.1) == most)
                    .map(|it| it.0),
            );
        }
        own
    }

    /// `None` if only its path can tell. `defined` is the source, if the repository has it.
    pub fn has(&self, name: &str, defined: Option<&Manifest>) -> Option<bool> {
        let is_own_name = name == BOOTSTRAPPED || self.names.contains(name);
        match defined {
            Some(source) if !self.names.is_empty() || !self.places.is_empty() => {
                Some(self.places.contains(&place_of(source)))
            }
            _ if is_own_name => Some(true),
            _ => (!self.names.is_empty()).then_some(false),
        }
    }
}

fn place_of(source: &Manifest) -> Place {
    let source = FluxSourceView(source);
    (source.address(), source.revision())
}

/// Whether its own file lies in this folder.
pub(super) fn lies_within(
    repository: &Repository,
    flux: &FluxKustomizationView,
    folder: &Location,
) -> bool {
    let file = repository.files.get(flux.node.span.file as usize);
    file.is_some_and(|file| file.location.is_within(folder))
}
