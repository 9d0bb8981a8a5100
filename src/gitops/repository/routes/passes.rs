//! A route's source and variables may lie anywhere, even further along it. So the routes are followed
//! again with what the last pass has found, until that stays the same.

use std::collections::{BTreeMap, BTreeSet};

use super::supply::Supplier;
use super::surveyor::Surveyor;
use super::trail::{Premises, Trail};
use crate::base::kubernetes::Kind;
use crate::gitops::repository::Repository;
use crate::gitops::repository::ground::Catalog;
use crate::rules::manifest::{Location, Manifest, flux_kustomizations};

/// Variables may come from a ConfigMap that has variables itself, and so on.
const MOST_PASSES: usize = 8;

/// Gives the paths that the caller has yet to look for, too.
pub fn follow_routes(repository: &Repository, premises: &Premises) -> (Trail, Vec<Location>) {
    let (mut supplier, mut has_flux, mut passes) = (Supplier::new(repository), false, 1);
    loop {
        let mut surveyor = Surveyor::new(repository, &mut supplier);
        surveyor.survey_starts(has_flux, premises);
        let trail = surveyor.trail;
        let steering = steering_objects(&trail, &supplier.known);
        let is_same = |(one, other): (&Manifest, &Manifest)| {
            one.node == other.node && one.root().name == other.root().name
        };
        let known = &supplier.known.objects;
        let is_settled = has_flux == trail.has_flux
            && steering.len() == known.len()
            && steering.iter().zip(known).all(is_same);
        if is_settled || passes == MOST_PASSES {
            return (trail, supplier.walker.wanted.into_iter().collect());
        }
        let mut known = Catalog::default();
        (known.makers, known.routed_tops) = (trail.catalog.makers, trail.catalog.routed_tops);
        steering.into_iter().for_each(|object| known.add(object));
        supplier.learn(known);
        (has_flux, passes) = (trail.has_flux, passes + 1);
    }
}

/// The Flux Kustomizations, and the objects that decide what they get.
fn steering_objects(trail: &Trail, known: &Catalog) -> Vec<Manifest> {
    let objects = || trail.parts.iter().flat_map(|part| &part.objects);
    let routes: Vec<_> = flux_kustomizations(objects()).collect();
    if routes.is_empty() {
        return Vec::new();
    }
    let holders: BTreeSet<&str> = routes
        .iter()
        .flat_map(|flux| flux.variable_holders())
        .map(|(_, name)| name)
        .collect();
    let steers = |object: &&Manifest| {
        object.is(Kind::FluxKustomization)
            || object.is(Kind::ArtifactGenerator)
            || object.is_flux_source()
            || (object.holds_values() && holders.contains(object.shown_name()))
    };
    // A holder that its own variables hide again would otherwise never be seen for good.
    let place = |object: &Manifest| (object.root().name.clone(), object.kind_and_name());
    let seen = known
        .objects
        .iter()
        .filter(|it| it.holds_values() && it.root().blind_spot.is_none());
    let seen: BTreeMap<_, _> = seen.map(|it| (place(it), it)).collect();
    let best = |object: &Manifest| {
        let earlier = object
            .root()
            .blind_spot
            .and_then(|_| seen.get(&place(object)).copied());
        earlier.unwrap_or(object).clone()
    };
    objects().filter(steers).map(best).collect()
}
