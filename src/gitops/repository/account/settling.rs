//! Turns what following the routes has found into a survey.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ledger::Ledger;
use super::mentions::mentioned_in;
use super::overlays::patches_control_plane;
use super::stakes::Stake;
use crate::base::findings::Report;
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, Span};
use crate::gitops::repository::artifact::Packer;
use crate::gitops::repository::file::is_checked;
use crate::gitops::repository::routes::{Part, Trail, Use};
use crate::gitops::repository::{BlindSpot, Build, Notice, Repository, Survey};
use crate::rules::manifest::{Location, Manifest, Reach, Root, RootKind};

/// Gives the builds that would show more, too.
pub fn settle(repository: &Repository, mut trail: Trail) -> (Survey, Vec<Build>) {
    let anchor = repository.anchor();
    let left_out = left_out(repository, &trail, &anchor);
    trail.parts.push(left_out);
    let mut catalog = std::mem::take(&mut trail.catalog);
    for object in trail.parts.iter().flat_map(|part| &part.objects) {
        catalog.add(object.clone());
    }
    let mut ledger = Ledger {
        repository,
        catalog: &catalog,
        anchor,
        packed: Packer::new(repository).on_disk(),
        unseen: std::mem::take(&mut trail.unseen),
        spots: Vec::new(),
        unreached: Vec::new(),
        report: Report::default(),
        holds_pool: repository
            .files
            .iter()
            .any(|file| !file.requests.is_empty()),
        route_roots: BTreeMap::new(),
        files: BTreeMap::new(),
        unreached_files: BTreeMap::new(),
        names: BTreeSet::new(),
        missing: BTreeMap::new(),
    };
    let mut survey = Survey::of(repository, &trail);
    let live: Vec<usize> = trail
        .parts
        .iter()
        .flat_map(|part| &part.unseen)
        .copied()
        .collect();
    ledger.weigh(trail.parts, &live);
    let builds = ledger.weigh_overlays(&live);
    survey.requests = ledger.requests();
    (survey.objects, survey.unbuilt) = ledger.objects_to_check();
    survey.blind_spots = ledger.blind_spots(&live);
    (survey.report, survey.unreached, survey.holds_pool) =
        (ledger.report, ledger.unreached, ledger.holds_pool);
    survey.catalog = catalog;
    (survey, builds)
}

/// The objects of the files that no part has.
fn left_out(repository: &Repository, trail: &Trail, anchor: &Location) -> Part {
    let in_parts = trail
        .parts
        .iter()
        .flat_map(|part| part.resources.iter().chain(&part.inputs));
    let real = |file: &usize| repository.real(&repository.files[*file].location);
    let mut used: BTreeSet<Location> = in_parts.chain(&trail.inputs).map(real).collect();
    let mut part = Part::default();
    for (number, file) in repository.files.iter().enumerate() {
        if file.has_content() && used.insert(real(&number)) {
            let root = Arc::new(Root::at(
                &file.location.folder(),
                anchor,
                RootKind::Loose,
                Reach::LeftOut,
            ));
            part.objects
                .extend(file.manifests.iter().map(|it| it.within(&root)));
            part.unreadable
                .extend(file.fault.as_ref().map(|_| (number, Use::Unlisted, root)));
        }
    }
    part
}

impl Ledger<'_> {
    fn weigh(&mut self, parts: Vec<Part>, live: &[usize]) {
        let (repository, catalog) = (self.repository, self.catalog);
        let stakes = Stake::all_among(&catalog.objects);
        self.holds_pool |= stakes.iter().any(Stake::is_pool);
        let unreached = parts
            .iter()
            .filter(|part| !part.is_reached && !part.start.is_empty());
        let unreached: BTreeMap<&str, &Part> = unreached
            .filter_map(|part| Some((part.objects.first()?.root().name.as_str(), part)))
            .collect();
        // Most repositories hide nothing, and then no pool's ground has to be looked up here.
        let has_doubts = !live.is_empty()
            || parts
                .iter()
                .any(|it| !it.failures.is_empty() || !it.unreadable.is_empty());
        for stake in &stakes {
            let root = stake.standing.object.root();
            if root.reach == Reach::Given {
                self.weigh_local_chart(stake);
            }
            if !root.is_reached() && stake.is_pool() {
                let part = unreached
                    .get(root.name.as_str())
                    .filter(|_| root.reach == Reach::Unreached);
                self.add_unreached(stake, part.copied());
            } else if root.reach == Reach::Given
                && (has_doubts || stake.objects.iter().any(|it| it.namespace().is_none()))
            {
                self.enter_stake(stake);
            }
        }
        for file in (0..repository.files.len()).filter(|it| repository.files[*it].installs_pool) {
            if !parts.iter().any(|part| part.inputs.contains(&file)) {
                self.add_unparsed(file, [].into(), "another tool than Flux installs it");
            }
        }
        for object in catalog.objects.iter().filter(|it| it.is_encrypted()) {
            self.weigh_encrypted(object);
        }
        self.weigh_wrappers(&stakes, live);
        let (mut dead_ends, mut failures, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            dead_ends.extend(part.dead_ends);
            failures.extend(part.failures);
            unreadable.extend(part.unreadable);
        }
        self.weigh_dead_ends(dead_ends, &stakes);
        for (file, used, root) in unreadable {
            self.weigh_unreadable(file, used, &root);
        }
        failures
            .into_iter()
            .for_each(|failure| self.weigh_failure(failure));
    }

    fn enter_stake(&mut self, stake: &Stake) {
        self.enter(&stake.standing, &stake.releases);
        for object in &stake.objects {
            self.enter_object(object, Notice::Always, &stake.releases);
        }
        if let Some(unseen) = self.unseen_of(&stake.standing.object) {
            unseen.spot.releases.extend(stake.releases.iter().cloned());
            unseen.spot.add_anchor(stake.standing.clone());
        }
        self.check_namespaces(stake);
    }

    fn weigh_wrappers(&mut self, stakes: &[Stake], live: &[usize]) {
        let catalog = self.catalog;
        let spot_of = |object: &Manifest| object.root().blind_spot;
        let with_pool: BTreeSet<usize> = stakes
            .iter()
            .filter_map(|it| spot_of(&it.standing.object))
            .collect();
        let with_objects: BTreeSet<usize> = catalog.objects.iter().filter_map(spot_of).collect();
        for number in live {
            if let Some(wrapper) = self.unseen[*number].wrapper.clone() {
                self.weigh_wrapper(
                    &wrapper,
                    with_pool.contains(number),
                    with_objects.contains(number),
                );
            }
        }
    }

    /// Each beside the root that its pools have while nothing is composed from it.
    fn requests(&mut self) -> Vec<(Node, Arc<Root>)> {
        let (repository, mut requests) = (self.repository, Vec::new());
        for (number, file) in repository.files.iter().enumerate() {
            let is_named = repository.is_named(number);
            if file.is_blank && is_named {
                self.report.parse(&repository.sources()[number], number);
            }
            if !file.requests.is_empty()
                && repository.is_given(number)
                && !repository.is_hidden(number)
            {
                let root = Arc::new(match is_named {
                    true => Root::at(&self.anchor, &self.anchor, RootKind::Named, Reach::Given),
                    false => Root::at(
                        &file.location.folder(),
                        &self.anchor,
                        RootKind::Loose,
                        Reach::Given,
                    ),
                });
                requests.extend(file.requests.iter().map(|it| (it.clone(), root.clone())));
            }
        }
        requests
    }

    /// The objects that were seen, and then those that are only as they are written. Of what the user
    /// has not asked about, they have only what a pool may refer to.
    fn objects_to_check(&self) -> (Vec<Manifest>, Vec<Manifest>) {
        let objects = self.catalog.objects.iter();
        let given = objects.clone().filter(|it| it.root().reach == Reach::Given);
        let given_tops: BTreeSet<&String> = given.map(|it| &it.root().top).collect();
        let (mut seen, mut unbuilt) = (Vec::new(), Vec::new());
        for object in objects.filter(|it| is_checked(it)) {
            let root = object.root();
            let may_be_pool =
                object.resembles(Kind::HelmRelease) || object.has_kind(Kind::VultrCluster);
            let is_of_other_cluster =
                self.catalog.routed_tops.contains(&root.top) && !given_tops.contains(&root.top);
            let is_wanted = root.reach == Reach::Given
                || (root.reach != Reach::LeftOut && !may_be_pool && !is_of_other_cluster);
            let is_cluster = object.is(Kind::Cluster) || object.is(Kind::KubeadmControlPlane);
            match root
                .blind_spot
                .and_then(|it| self.unseen.get(it))
                .map(|it| &it.overlay)
            {
                _ if !is_wanted => {}
                None => seen.push(object.clone()),
                Some(Some(overlay)) if is_cluster && !patches_control_plane(overlay) => {
                    seen.push(object.clone())
                }
                Some(Some(_)) => unbuilt.push(object.clone()),
                Some(None) => {}
            }
        }
        (seen, unbuilt)
    }

    fn blind_spots(&mut self, live: &[usize]) -> Vec<BlindSpot> {
        let mut spots: Vec<BlindSpot> = live
            .iter()
            .map(|it| self.unseen[*it].spot.clone())
            .collect();
        spots.append(&mut self.spots);
        spots.retain(|spot| spot.notice != Notice::Never || spot.broken_file.is_some());
        let errors = self.report.drafts().iter().filter(|it| it.is_error());
        let failing: BTreeSet<Span> = errors
            .filter_map(|it| it.span)
            .flat_map(|it| [it, Span::of_file(it.file as usize)])
            .collect();
        // A check has said it already.
        for spot in spots.iter_mut().filter(|spot| failing.contains(&spot.span)) {
            spot.notice = spot.notice.min(Notice::IfChanged);
        }
        for spot in spots.iter_mut().filter(|spot| spot.pool_count() > 0) {
            spot.fingerprint = spot.fingerprint.and_all(mentioned_in(spot, self.catalog));
        }
        spots
    }
}
