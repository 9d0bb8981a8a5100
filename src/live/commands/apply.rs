//! Brings requests onto the cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::converge::{bind_to_cluster, converge};
use crate::check::check_together;
use crate::compose::Composition;
use crate::findings::Report;
use crate::kubernetes::Kind;
use crate::live::guards::{Owner, drop_offline_guesses};
use crate::live::observed::{ClusterState, Observations, Stop, together};
use crate::live::writes::Decision;
use crate::live::{Changes, LiveOptions};
use crate::manifest::FoundRelease;
use crate::names::values_secret_of;
use crate::request::Request;

/// Decides the writes that bring the requests onto the cluster. Pools that they do not mention
/// stay, and the plan names them.
///
/// The Cluster becomes the owner, even where a request has no uid. The companions and the backend
/// are brought in line with all of the cluster's pools.
///
/// # Errors
///
/// It stops for a read, or is refused before any write. The reasons for a refusal are a fault in a
/// request, a stale uid, a pool that is newer than the running control plane, an object that is not
/// ours, a new pool whose old MachinePool is terminating, and a change that replaces a pool's nodes,
/// uninstalls a release or turns a running model cache off.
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
    let states = by_cluster.keys();
    let states = states.map(|(namespace, name)| ClusterState::read(seen, namespace.as_str(), name));
    for (state, requests) in together(states)?.iter().zip(by_cluster.into_values()) {
        apply_to_cluster(state, requests, options, &mut decision)?;
    }
    Ok(decision.conclude()?)
}

/// Starts a decision with the report of checking the requests, unless that has an error.
fn begin(requests: &[Request], mut checked: Report) -> Result<Decision, Stop> {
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

fn apply_to_cluster(
    state: &ClusterState<'_>,
    mut requests: Vec<Request>,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let pools: BTreeSet<String> = requests.iter().flat_map(Request::pool_names).collect();
    state.read_all(Kind::Secret, pools.iter().map(|it| values_secret_of(it)))?;
    let options = &bind_to_cluster(state, &mut requests, options, &mut decision.report)?;
    let objects = Composition::unchecked(&requests).manifests();
    let wanted = converge(state, &requests, objects, options, decision)?;
    for pool in wanted.iter().filter(|it| pools.contains(it.name())) {
        remove_unused_secret(state, pool, options, decision)?;
    }
    let others = state.pools().filter(|it| !pools.contains(it.name()));
    decision
        .left_alone
        .extend(others.map(FoundRelease::pool_name));
    Ok(())
}

/// This write comes after the HelmRelease's update. A run may be cut off in between, so the
/// decision must not depend on what the live release refers to.
fn remove_unused_secret(
    state: &ClusterState<'_>,
    pool: &FoundRelease,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let name = values_secret_of(pool.name());
    let mut inputs = pool.inputs.iter();
    if inputs.all(|input| input.reference.name().as_str() != name)
        && let Some(secret) = Owner::of(state, options).secret_of(state, pool.name())?
    {
        decision.remove(&secret);
    }
    Ok(())
}
