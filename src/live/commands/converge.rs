//! What `apply` and `create` share: the checks and the writes that make a cluster's objects as
//! they are wanted.

use std::collections::BTreeSet;

use super::pool_plans::Planner;
use super::put::put_objects;
use crate::base::findings::{Code, Report};
use crate::base::kubernetes::Kind;
use crate::gitops::plan::Judge;
use crate::live::LiveOptions;
use crate::live::guards::{
    CompanionGuard, Owner, check_cache, check_changes, check_launch, check_merged_values,
    check_request, check_unmentioned_pool, warn_of_begun_teardown,
};
use crate::live::observed::{ClusterState, Stop, name_current_image, together};
use crate::live::shared::{covering, keep_backend_true, may_make_backend, put_backend, synced};
use crate::live::workload::{
    Workload, discovery_namespace, heal_stranded_configs, reclaim_namespace,
};
use crate::live::writes::Decision;
use crate::model::contract::Surroundings;
use crate::model::request::{Cluster, Companion, Request, Role, ValuesKind};
use crate::rules::companion::serving::target_namespace;
use crate::rules::manifest::{
    ClusterView, FoundRelease, HelmReleaseView, Inventory, Manifest, View,
};

/// Checks the requests against their cluster, and gives them its uid and the manager. Returns the
/// options under which they are applied.
pub(super) fn bind_to_cluster(
    state: &ClusterState<'_>,
    requests: &mut [Request],
    options: &LiveOptions,
    report: &mut Report,
) -> Result<LiveOptions, Stop> {
    if requests.iter().any(|request| !request.pools().is_empty()) {
        state.read_ahead();
    }
    for request in requests.iter_mut() {
        check_request(state, request, report)?;
        if let Some(cluster) = &state.cluster {
            set_owner(&mut request.cluster.value, cluster, report);
        }
        set_manager(request, options);
    }
    Ok(match requests.first() {
        Some(first) => with_manager_of(first, options),
        None => options.clone(),
    })
}

/// What is known of some requests before they are held against the cluster.
pub(super) struct Premises<'a, 'b> {
    /// What is wrong with each by itself.
    pub faults: Vec<Report>,
    /// Whether they were made from faulty arguments, which are reported elsewhere.
    pub has_faulty_arguments: bool,
    /// Whether their pools are meant for serving that someone else provides.
    pub serves_through_others: bool,
    /// It may know what their charts render.
    pub judge: &'a mut Judge<'b>,
}

/// Decides the writes of `objects`, which come from `requests`, and of what must follow them.
/// Returns the releases among the objects.
pub(super) fn converge(
    state: &ClusterState<'_>,
    requests: &[Request],
    premises: Premises<'_, '_>,
    mut objects: Vec<Manifest>,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<Vec<FoundRelease>, Stop> {
    let Some(cluster) = requests.first().map(Request::cluster) else {
        return Ok(Vec::new());
    };
    let owner = Owner::of(state, options);
    let report = &mut decision.report;
    let uncovered = joined(state, &objects)?;
    let names: BTreeSet<&str> = uncovered.iter().map(FoundRelease::name).collect();
    let is_unmentioned = |found: &&FoundRelease| !names.contains(found.name());
    let unmentioned: Vec<&FoundRelease> = state.pools().filter(is_unmentioned).collect();
    let mentioned = uncovered.iter().filter(|found| found.role == Role::Pool);
    let pools: Vec<&FoundRelease> = unmentioned.iter().copied().chain(mentioned).collect();

    // A composed companion knows only the requests' pools, and the cluster may have more.
    let cover = |found| covering(state, found, &pools, report);
    let wanted: Vec<FoundRelease> = uncovered.iter().map(cover).collect();
    let mut following = Vec::new();
    for &companion in Companion::ALL {
        if state.companion(companion).filter(is_unmentioned).is_some() {
            following.extend(synced(state, companion, &pools, owner, report));
        }
    }

    let changing = [&*wanted, &following].concat();
    let (before, after) = surroundings(state, requests, &changing, options)?;
    let are_sound =
        !premises.has_faulty_arguments && !premises.faults.iter().any(Report::has_certain_errors);
    for (request, own) in requests.iter().zip(premises.faults) {
        report.append(check_launch(state, request, own, &after)?);
    }
    for pool in unmentioned.iter().filter(|_| before != after) {
        report.append(check_unmentioned_pool(pool, &before, &after));
    }
    check_changes(state, &wanted, report)?;
    if are_sound {
        check_merged_values(state, &wanted, report);
    }
    check_cache(state, &wanted, options, report)?;
    warn_of_begun_teardown(state, report)?;
    let workload = Workload::of(state, options)?;
    let companions = CompanionGuard {
        state,
        workload,
        options,
    };
    companions.check(requests, report)?;
    let is_slice = |found: &&FoundRelease| found.role == Role::Companion(Companion::Serving);
    let installed = state.companion(Companion::Serving);
    if let Some(slice) = changing.iter().find(is_slice).or(installed) {
        companions.check_cache_zone(slice, &pools, report)?;
    }
    name_current_image(state.seen, state.cluster.as_ref(), report.drafts_mut())?;
    let mut planner = Planner {
        state,
        workload,
        judge: premises.judge,
        surroundings: [&before, &after],
        retries: false,
    };
    let planned = wanted.iter().filter(|found| found.role == Role::Pool);
    let mut plans = together(planned.map(|pool| planner.plan(pool, report)))?.concat();
    plans.sort_by(|a, b| a.name.cmp(&b.name));
    for plan in &plans {
        plan.require_consent(options.allow_node_replacement, report);
    }
    decision.pools.extend(plans);

    for found in wanted.iter().filter(|found| found.role != Role::Pool) {
        let is_it = |object: &&mut Manifest| object.is_same_object(&found.release);
        if let Some(object) = objects.iter_mut().find(is_it) {
            *object = Manifest::clone(&found.release);
        }
    }
    let has_our_slice = serves_models(state, requests, owner);
    if has_our_slice {
        heal_stranded_configs(
            state,
            workload,
            target_namespace(cluster).as_str(),
            decision,
        )?;
    }
    put_objects(state, &objects, owner, decision)?;
    for found in following {
        let live = state.flux_object(Kind::HelmRelease, found.name());
        decision.put(live, found.release.node.to_value());
    }
    if has_our_slice {
        put_backend(state, cluster, &pools, None, options, decision)?;
    } else if premises.serves_through_others && may_make_backend(state, options)? {
        put_backend(
            state,
            cluster,
            &pools,
            discovery_namespace(workload)?,
            options,
            decision,
        )?;
    } else {
        keep_backend_true(state, &pools, options, decision)?;
    }
    if requests.iter().any(|request| request.serving().is_some()) {
        reclaim_namespace(state, workload, options, decision)?;
    }
    decision.report.allow(&options.allow);
    Ok(wanted)
}

/// The request's own `managedBy` decides which live objects are ours.
fn with_manager_of(request: &Request, options: &LiveOptions) -> LiveOptions {
    let managed_by = request.release().and_then(|release| release.managed_by());
    LiveOptions {
        managed_by: managed_by.cloned(),
        ..options.clone()
    }
}

fn set_owner(facts: &mut Cluster, cluster: &ClusterView, report: &mut Report) {
    let Some(uid) = cluster.uid().value() else {
        let message = "the live Cluster has no valid uid, so it cannot own the objects";
        report
            .error(Code::InvalidValue, "cluster.uid", message)
            .help("read the Cluster whole, with its `metadata.uid`");
        return;
    };
    facts.uid = Some(uid).into();
    if facts.owner_api_version().is_none() {
        facts
            .owner_api_version
            .update(cluster.served_version().value());
    }
}

/// A request's own `managedBy` takes precedence over that of the options.
fn set_manager(request: &mut Request, options: &LiveOptions) {
    let mut settings = request.release().cloned().unwrap_or_default();
    if settings.managed_by().is_none() {
        settings.managed_by.update(options.managed_by.clone());
    }
    request.release = settings.into();
}

/// The releases among the objects, joined to what they refer to.
pub(super) fn joined(
    state: &ClusterState<'_>,
    objects: &[Manifest],
) -> Result<Vec<FoundRelease>, Stop> {
    let releases = objects
        .iter()
        .filter(|object| object.has_kind(Kind::HelmRelease));
    let releases: Vec<HelmReleaseView> = releases.cloned().map(HelmReleaseView::of).collect();
    let releases: Vec<&HelmReleaseView> = releases.iter().collect();
    let mut live = state.seen.values_objects(&releases, ValuesKind::ALL)?;
    let installed = releases
        .iter()
        .filter_map(|release| state.release(release.name()?));
    live.extend(installed.flat_map(FoundRelease::sources).cloned());
    // The live objects come last, so that a wanted one is found before its live version.
    let mut seen = BTreeSet::new();
    let all = objects.iter().chain(&live);
    let once =
        all.filter(|object| seen.insert((object.name(), object.kind_name(), object.namespace())));
    Ok(Inventory::new(once.cloned().collect()).releases)
}

/// The cluster's surroundings before the change, and after it.
fn surroundings(
    state: &ClusterState<'_>,
    requests: &[Request],
    wanted: &[FoundRelease],
    options: &LiveOptions,
) -> Result<(Surroundings, Surroundings), Stop> {
    let mut before = state.surroundings_with(&[])?;
    let mut after = state.surroundings_with(wanted)?;
    let stated = requests
        .iter()
        .find_map(|request| request.cluster().region());
    after.region = state.region()?.or(stated.cloned()).or(after.region);
    before.region = after.region.clone();
    (before.prices, after.prices) = (options.prices.clone(), options.prices.clone());
    Ok((before, after))
}

/// Whether the cluster will have a slice of ours.
fn serves_models(state: &ClusterState<'_>, requests: &[Request], owner: Owner<'_>) -> bool {
    let live = state
        .companion(Companion::Serving)
        .map(|slice| &slice.release);
    live.is_some_and(|slice| owner.owns(slice) && !slice.is_being_deleted())
        || requests.iter().any(|request| request.serving().is_some())
}
