//! Brings requests onto the cluster.

use std::collections::BTreeMap;

use crate::check::{check_release, check_together};
use crate::compose::Composition;
use crate::compose::objects::Object;
use crate::contract::Surroundings;
use crate::findings::{Code, Remedy, Report};
use crate::kubernetes::{Kind, labels};
use crate::live::guards::{
    Owner, check_launch, check_references, check_request, check_role, check_unmentioned_pool,
    drop_offline_guesses,
};
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::shared::{covering, put_backend, sync_companion};
use crate::live::writes::Decision;
use crate::live::{Changes, LiveOptions};
use crate::manifest::{ClusterView, FoundRelease, HelmReleaseView, Inventory, Manifest, View};
use crate::names::values_secret_of;
use crate::plan::{Impact, compare_pools, possible_rename, uninstall_cause};
use crate::request::{Cluster, Companion, Request, Role, ValuesKind};
use crate::yaml::Path;

/// Decides the writes that bring the requests onto the cluster. Pools that they do not mention
/// stay.
///
/// The Cluster becomes the owner, even where a request has no uid. The companions and the backend
/// are brought in line with all of the cluster's pools.
///
/// # Errors
///
/// It stops for a read, or is refused before any write. The reasons for a refusal are a fault in a
/// request, a stale uid, a pool that is newer than the running control plane, an object that is not
/// ours, and a change that replaces a pool's nodes or uninstalls a release.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::live::{self, Answer, LiveOptions, Observations, Stop};
/// use gpu_pool_composer::request::Request;
///
/// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
/// let requests = Request::read(&source)?;
///
/// let mut seen = Observations::default();
/// let changes = loop {
///     match live::apply(&requests, &LiveOptions::default(), &seen) {
///         // Here the API server has nothing yet.
///         Err(Stop::Needs(read)) => seen.insert(read, Answer::Objects(Vec::new())),
///         decided => break decided?,
///     }
/// };
/// assert_eq!(changes.writes[1].to_string(), "create HelmRelease org-acme/wc1-gpu-l4");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn apply(
    requests: &[Request],
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let mut decision = begin(requests, check_together(requests))?;
    let mut by_cluster = BTreeMap::<_, Vec<Request>>::new();
    for request in requests {
        let cluster = request.cluster();
        by_cluster
            .entry((cluster.effective_namespace(), cluster.name()))
            .or_default()
            .push(request.clone());
    }
    for ((namespace, name), requests) in by_cluster {
        let state = ClusterState::read(seen, namespace.as_str(), name)?;
        apply_to_cluster(&state, requests, options, &mut decision)?;
    }
    Ok(decision.conclude()?)
}

/// Starts a decision with the report of checking the requests, unless that has an error.
pub(super) fn begin(requests: &[Request], mut checked: Report) -> Result<Decision, Stop> {
    if checked.has_errors() {
        return Err(checked.finish(&[]).into());
    }
    drop_offline_guesses(&mut checked);
    // `requests[0]` means nothing to someone who gave one file, or none.
    if requests
        .iter()
        .filter(|request| !request.pools().is_empty())
        .count()
        <= 1
    {
        for draft in checked.drafts_mut() {
            draft.request = None;
        }
    }
    let mut decision = Decision::default();
    decision.report.append(checked);
    Ok(decision)
}

/// All of the requests are for the cluster of `state`.
pub(super) fn apply_to_cluster(
    state: &ClusterState<'_>,
    mut requests: Vec<Request>,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    for request in &mut requests {
        check_request(state, request, &mut decision.report)?;
        if let Some(cluster) = &state.cluster {
            set_owner(&mut request.cluster.value, cluster, &mut decision.report);
        }
        set_manager(request, options);
    }
    let Some(first) = requests.first() else {
        return Ok(());
    };
    let options = &with_manager_of(first, options);
    let owner = Owner {
        cluster: &state.name,
        manager: options.manager(),
    };

    let composition = Composition::unchecked(&requests);
    let wanted = wanted_inventory(state, &composition)?;
    let (before, after) = surroundings(state, &requests, &wanted)?;
    for request in &requests {
        check_launch(state, request, &after, &mut decision.report)?;
    }
    let is_wanted =
        |found: &FoundRelease| wanted.releases.iter().any(|new| new.name() == found.name());
    if before != after {
        for pool in state.pools().filter(|found| !is_wanted(found)) {
            decision
                .report
                .append(check_unmentioned_pool(pool, &before, &after));
        }
    }
    let pools: Vec<&FoundRelease> = state
        .pools()
        .filter(|found| !is_wanted(found))
        .chain(wanted.pools())
        .collect();
    for new in &wanted.releases {
        check_against_live(state, new, &mut decision.report)?;
    }
    plan_pools(state, &wanted, (&before, &after), options, decision);

    for object in composition.objects() {
        put_object(state, object, &pools, owner, decision)?;
    }
    for pool in wanted.pools() {
        remove_unused_secret(state, pool, owner, decision)?;
    }
    for &companion in Companion::ALL {
        if !state.companion(companion).is_some_and(is_wanted) {
            sync_companion(state, companion, &pools, owner, decision);
        }
    }
    if serves_models(state, &requests, owner) {
        put_backend(state, first.cluster(), &pools, options, decision)?;
    }
    Ok(())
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

/// The composed releases, joined to the values that they refer to.
fn wanted_inventory(
    state: &ClusterState<'_>,
    composition: &Composition,
) -> Result<Inventory, Stop> {
    let mut manifests = composition.manifests();
    let mut referenced = Vec::new();
    for release in manifests
        .iter()
        .filter(|manifest| manifest.has_kind(Kind::HelmRelease))
    {
        referenced.extend(
            state
                .seen
                .values_objects(&HelmReleaseView::of(release.clone()), ValuesKind::ALL)?,
        );
    }
    // The live objects come last, so that a composed Secret is found before its live version.
    manifests.extend(referenced);
    Ok(Inventory::new(manifests))
}

/// The cluster's surroundings before the change, and after it.
fn surroundings(
    state: &ClusterState<'_>,
    requests: &[Request],
    wanted: &Inventory,
) -> Result<(Surroundings, Surroundings), Stop> {
    let mut before = state.surroundings_with(&[])?;
    let mut after = state.surroundings_with(&wanted.releases)?;
    let stated = requests.iter().find_map(|it| it.cluster().region());
    after.region = state.region()?.or(stated.cloned()).or(after.region);
    before.region = after.region.clone();
    Ok((before, after))
}

fn check_against_live(
    state: &ClusterState<'_>,
    new: &FoundRelease,
    report: &mut Report,
) -> Result<(), Stop> {
    check_references(state, new, report)?;
    // The values in referenced Secrets were not known when the request was checked.
    report.append(check_release(new, &[]).only_errors());
    if let Some(cause) = state
        .release(new.name())
        .and_then(|old| uninstall_cause(old, new).or_else(|| possible_rename(old, new)))
    {
        report
            .error(
                Code::ReplacesNodes,
                Path::ROOT,
                format!("{}: {cause}", new.name()),
            )
            .help("delete it first, if that is meant");
    }
    let pool = new.pool_name();
    if let Some(rival) = state
        .inventory
        .pools()
        .find(|old| old.pool_name() == pool && old.name() != new.name())
    {
        let message = format!("HelmRelease {} renders pool {pool} already", rival.name());
        report
            .error(Code::NameCollision, Path::ROOT, message)
            .help("choose another name");
    }
    Ok(())
}

/// Plans the pools, and refuses a change that replaces their nodes.
fn plan_pools(
    state: &ClusterState<'_>,
    wanted: &Inventory,
    (before, after): (&Surroundings, &Surroundings),
    options: &LiveOptions,
    decision: &mut Decision,
) {
    let live = wanted.pools().filter_map(|new| state.release(new.name()));
    let live: Vec<FoundRelease> = live.map(|found| found.surrounded_by(before)).collect();
    let wanted: Vec<FoundRelease> = wanted.pools().map(|it| it.surrounded_by(after)).collect();
    for pool in compare_pools(&live, &wanted) {
        if let Some(gravest) = pool.reasons.first()
            && gravest.impact == Impact::ReplacesNodes
            && !options.allow_node_replacement
        {
            let message = format!(
                "the change replaces the nodes of {}: {}",
                pool.name, gravest.message
            );
            decision
                .report
                .error(Code::ReplacesNodes, Path::ROOT, message)
                .help("if that is meant, allow node replacement")
                .remedy(Remedy::AllowNodeReplacement);
        }
        decision.pools.push(pool);
    }
}

fn put_object(
    state: &ClusterState<'_>,
    object: &Object,
    pools: &[&FoundRelease],
    owner: Owner<'_>,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let (kind, metadata) = (object.typed_kind(), object.metadata());
    let live = match object {
        Object::OciRepository(_) | Object::HelmRelease(_) => {
            state.flux_object(kind, &metadata.name).cloned()
        }
        Object::Secret(_) => state
            .seen
            .get_kind(kind, Some(&state.namespace), &metadata.name)?
            .or_refuse()?,
    };
    if let Some(live) = &live {
        // Each request may name a manager of its own.
        let manager = metadata
            .labels
            .get(labels::MANAGED_BY)
            .map_or(owner.manager, String::as_str);
        check_role(live, object.role(), &mut decision.report);
        Owner { manager, ..owner }.check_writable(live, &mut decision.report);
    }
    let mut wanted = object.to_value();
    // A composed companion knows only the requests' pools, and the cluster may have more.
    if let (Object::HelmRelease(_), Role::Companion(companion)) = (object, object.role()) {
        wanted = covering(
            companion,
            &HelmReleaseView::of(Manifest::from_value(&wanted)),
            pools,
            &[],
        );
    }
    decision.put(live.as_ref(), wanted);
    Ok(())
}

/// This write comes after the HelmRelease's update. A run may be cut off in between, so the
/// decision must not depend on what the live release refers to.
fn remove_unused_secret(
    state: &ClusterState<'_>,
    pool: &FoundRelease,
    owner: Owner<'_>,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let name = values_secret_of(pool.name());
    if pool
        .inputs
        .iter()
        .all(|input| input.reference.name().as_str() != name)
        && let Some(secret) = owner.secret_of(state, pool.name())?
    {
        decision.remove(&secret);
    }
    Ok(())
}

/// Whether the cluster will have a slice of ours, and so needs a backend.
fn serves_models(state: &ClusterState<'_>, requests: &[Request], owner: Owner<'_>) -> bool {
    let live = state
        .companion(Companion::Serving)
        .map(|slice| &slice.release);
    live.is_some_and(|slice| owner.owns(slice) && !slice.is_being_deleted())
        || requests.iter().any(|request| request.serving().is_some())
}
