//! Decides which of the folders that were not built matter, and asks for their builds.

use std::collections::BTreeMap;

use super::ledger::Ledger;
use super::stakes::Releases;
use crate::base::kubernetes::Kind;
use crate::gitops::repository::routes::Overlay;
use crate::gitops::repository::telltales::may_be_same;
use crate::gitops::repository::{Build, Notice};
use crate::rules::manifest::{Manifest, Reach};

impl Ledger<'_> {
    /// Notices the overlays that hide no pool or footing as they are written, and may once built.
    /// `live` are the numbers of the blind spots that are in any part.
    pub fn weigh_overlays(&mut self, live: &[usize]) -> Vec<Build> {
        let mut hidden = BTreeMap::<usize, Vec<&Manifest>>::new();
        for object in &self.catalog.objects {
            if let Some(number) = object.root().blind_spot {
                hidden.entry(number).or_default().push(object);
            }
        }
        let mut builds = BTreeMap::new();
        for &number in live {
            let objects = hidden.remove(&number).unwrap_or_default();
            objects
                .iter()
                .for_each(|it| self.unseen[number].spot.note_hidden(it));
            let Some(overlay) = self.unseen[number].overlay.take() else {
                continue;
            };
            if self.weigh_overlay(number, &overlay, &objects) && !self.lies_below_open_build(number)
            {
                builds.extend(overlay.build.clone().map(|build| (build.id.clone(), build)));
            }
            self.unseen[number].overlay = Some(overlay);
        }
        builds.into_values().collect()
    }

    /// Says whether it is to be built.
    fn weigh_overlay(&mut self, number: usize, overlay: &Overlay, objects: &[&Manifest]) -> bool {
        let concerned: Releases = objects
            .iter()
            .flat_map(|it| self.lacking_what_it_may_become(it, overlay))
            .collect();
        let has = |kind: Kind| objects.iter().any(|it| it.is(kind));
        // A patch may send a route anywhere, or make any source a route's.
        let hides_route = has(Kind::FluxKustomization);
        // The pools are held to their control plane's version.
        let patches_control_plane =
            has(Kind::KubeadmControlPlane) && patches_control_plane(overlay);
        let spot = &mut self.unseen[number].spot;
        let is_given = spot.root.reach == Reach::Given;
        if (is_given && overlay.may_make_pool)
            || (self.holds_pool && patches_control_plane && spot.root.is_reached())
        {
            spot.concern(Notice::Always, &concerned);
        } else if !concerned.is_empty()
            || (hides_route && is_given && (self.holds_pool || overlay.speaks_of_gpus))
        {
            spot.concern(Notice::IfChanged, &concerned);
        }
        if spot.notice == Notice::Always {
            overlay
                .instructions
                .words()
                .for_each(|word| spot.mentions.add(word));
        }
        // Flux applies nothing from a path in which one folder fails.
        let shares_path_with_pool =
            !spot.root.appliers.is_empty() && self.route_roots.contains_key(&spot.root.name);
        spot.notice != Notice::Never || hides_route || shares_path_with_pool
    }

    /// The pools that refer to an object which is not there, and which this one may be once built.
    fn lacking_what_it_may_become(&self, object: &Manifest, overlay: &Overlay) -> Releases {
        let Some(missing) = object.kind_name().and_then(|kind| self.missing.get(kind)) else {
            return Releases::new();
        };
        let name = object.shown_name();
        let mut wanted = Vec::new();
        if overlay.renames || object.is(Kind::Namespace) {
            wanted.extend(
                overlay
                    .instructions
                    .words()
                    .filter_map(|word| missing.get(word)),
            );
        }
        if overlay.has_affix || name.contains("${") {
            let may_be = |other: &str| {
                may_be_same(name, other) || (overlay.has_affix && other.contains(name))
            };
            wanted.extend(missing.iter().filter(|it| may_be(it.0)).map(|it| it.1));
        }
        let by_top = wanted.into_iter().flat_map(BTreeMap::values);
        let near = by_top.filter(|(root, _)| root.may_share_cluster(object.root()));
        near.flat_map(|(_, releases)| releases.iter().cloned())
            .collect()
    }

    /// Until that one is done, it is open what else needs a build.
    fn lies_below_open_build(&self, number: usize) -> bool {
        let outer = |number: &usize| self.unseen.get(*number)?.spot.root.blind_spot;
        let mut outers =
            std::iter::successors(outer(&number), outer).filter_map(|it| self.unseen.get(it));
        outers.any(|it| {
            it.overlay
                .as_ref()
                .is_some_and(|overlay| overlay.build.is_some())
        })
    }
}

pub(super) fn patches_control_plane(overlay: &Overlay) -> bool {
    overlay
        .instructions
        .words()
        .any(|word| word == Kind::KubeadmControlPlane.name())
}
