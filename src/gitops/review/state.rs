//! One state of a repository, read and checked.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::outputs::{match_outputs, tell_neighbours};
use super::requested::{Requested, by_root, compose};
use super::skew::check_skews;
use super::stale_outputs::check_outputs;
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Node, Path, Span};
use crate::gitops::repository::{BlindSpot, Repository, Survey, Unreached};
use crate::model::vultr;
use crate::rules::check::{Claims, Known, check_inventory, read_request, surround};
use crate::rules::manifest::{FoundRelease, HelmReleaseView, Inventory, Manifest, RootKind};

pub(crate) struct State {
    pub requests: Vec<Requested>,
    /// What Flux applies.
    pub inventory: Inventory,
    pub blind_spots: Vec<BlindSpot>,
    /// Every finding but `cannot-tell`, which a plan and a check give on different terms.
    pub report: Report,
    pub unreached: Vec<Unreached>,
    pub survey: Arc<Survey>,
}

impl State {
    pub fn read(repository: &Repository, survey: Survey) -> Self {
        Self::read_given(repository, survey.into(), &repository.known)
    }

    pub fn read_given(repository: &Repository, survey: Arc<Survey>, known: &Known) -> Self {
        let mut report = survey.report.clone();
        let mut claims = Claims::among(repository.sources(), &repository.prices, known);
        let mut requests = Vec::new();
        for (document, root) in survey.requests.iter().cloned() {
            claims.enter(&root);
            let (request, faults) = read_request(&document, &mut claims);
            requests.extend(request.map(|request| Requested {
                request,
                document,
                root,
                is_sound: !faults.has_errors(),
                outputs: Vec::new(),
            }));
            report.append(faults);
        }
        survey
            .unreached
            .iter()
            .for_each(|pool| pool.report(&mut report));
        let mut blind_spots = survey.blind_spots.clone();
        let mut inventory = Inventory::new(survey.objects.clone());
        match_outputs(&mut requests, &inventory);
        tell_neighbours(&requests, &mut inventory.releases);
        for requested in &requests {
            requested.tell_outputs(&mut inventory.releases);
        }
        surround(&mut inventory.releases);
        for found in &mut inventory.releases {
            found.surroundings.prices = repository.prices.clone();
            let digest = found.digest().and_then(|digest| digest.parse().ok());
            found.is_validated = known.is_validated(found.role, digest.as_ref())
                || known.validated_places.contains(&found.release.node.span);
        }
        report.append(check_inventory(&inventory, &mut claims));
        report.append(check_skews(repository, &requests, &inventory));
        link_hidden_inputs(&inventory, &mut blind_spots, &mut report);
        report.append(check_outputs(&requests, &inventory, &blind_spots));
        Self {
            requests,
            inventory,
            blind_spots,
            report,
            unreached: survey.unreached.clone(),
            survey,
        }
    }

    /// The releases of the requests that have no manifests.
    pub fn requested_releases(&self) -> Vec<FoundRelease> {
        let mut manifests = Vec::new();
        for mut group in by_root(&self.requests) {
            group.retain(|requested| requested.outputs.is_empty());
            manifests.extend(compose(&group));
        }
        if !manifests.is_empty() {
            let holders = self
                .inventory
                .manifests
                .iter()
                .filter(|manifest| manifest.holds_values());
            manifests.extend(holders.cloned());
        }
        let mut releases = Inventory::new(manifests).releases;
        tell_neighbours(&self.requests, &mut releases);
        surround(&mut releases);
        releases
    }

    /// The name of each release that stands beside its request, and whether that one was named.
    pub fn outputs(&self) -> BTreeSet<(&str, bool)> {
        let mut outputs = BTreeSet::new();
        for requested in &self.requests {
            let names = requested
                .outputs
                .iter()
                .map(|output| self.inventory.releases[*output].name());
            outputs.extend(names.map(|name| (name, requested.is_named())));
        }
        outputs
    }

    /// The request that a release was composed from, and the path of the release's block in it.
    pub fn block_of(&self, found: &FoundRelease) -> Option<(&Node, Path)> {
        let root = found.release.root();
        let requests = self.requests.iter();
        let mut requests = requests
            .filter(|request| root.kind == RootKind::Requested && request.root.name == root.name);
        requests.find_map(|requested| requested.block_of(found))
    }

    /// Where a release starts: in its manifests, and in the request that it was composed from.
    pub fn places_of(&self, found: &FoundRelease) -> Vec<Span> {
        let mut places = vec![found.release.node.span];
        let is_found = |index: &usize| {
            self.inventory.releases[*index].release.node.span == found.release.node.span
        };
        let beside = self
            .requests
            .iter()
            .find(|request| request.outputs.iter().any(is_found));
        let beside = beside.and_then(|requested| requested.block_of(found));
        if let Some((request, block)) = self.block_of(found).or(beside) {
            places.push(request.locate(&block));
        }
        places
    }

    pub fn pools_seen(&self) -> usize {
        let requests = self
            .requests
            .iter()
            .filter(|request| request.outputs.is_empty());
        let requested: usize = requests.map(|request| request.request.pools().len()).sum();
        let gpu_pools = |cluster: &Manifest| vultr::gpu_pools(&cluster.node).count();
        let on_vultr: usize = self.inventory.vultr_clusters().map(gpu_pools).sum();
        self.inventory.pools().count() + requested + on_vultr
    }

    pub fn pools_skipped(&self) -> usize {
        self.pools_hidden() + self.unreached.iter().map(Unreached::count).sum::<usize>()
    }

    pub fn pools_hidden(&self) -> usize {
        self.blind_spots.iter().map(BlindSpot::pool_count).sum()
    }
}

/// Has each blind spot name the pools whose source or values it may hide. Such a source need not be
/// missing.
fn link_hidden_inputs(inventory: &Inventory, blind_spots: &mut [BlindSpot], report: &mut Report) {
    let mut excused = BTreeSet::new();
    for spot in blind_spots
        .iter_mut()
        .filter(|spot| !spot.hidden_names.is_empty())
    {
        for found in &inventory.releases {
            let source = found
                .release
                .source()
                .filter(|_| found.sources().next().is_none());
            let hides_source = source.is_some_and(|source| spot.may_hide_object(source.name));
            let mut absent = found.inputs.iter().filter(|input| input.object.is_none());
            if hides_source || absent.any(|it| spot.may_hide_object(it.reference.name().as_str())) {
                spot.affected.insert((found.role, found.pool_name()));
            }
            excused.extend(
                hides_source.then(|| found.release.node.locate(HelmReleaseView::CHART_REF)),
            );
        }
    }
    for draft in report.drafts_mut() {
        let is_excused = draft.span.is_some_and(|span| excused.contains(&span));
        draft.warn_only_if(draft.code == Code::MissingSource && is_excused);
    }
}
