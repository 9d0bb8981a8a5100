//! Brings requests onto the cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::converge::{bind_to_cluster, converge};
use crate::base::findings::{Code, Draft, Remedy, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Source;
use crate::compose::Composition;
use crate::live::guards::{Owner, drop_offline_guesses};
use crate::live::observed::{ClusterState, Observations, Stop, name_current_image, together};
use crate::live::writes::Decision;
use crate::live::{Changes, LiveOptions, WorkloadAccess};
use crate::model::names::values_secret_of;
use crate::model::request::Request;
use crate::rules::check::{self, check_together};
use crate::rules::manifest::FoundRelease;

/// Decides the writes that bring the requests onto the cluster. Pools that they do not mention
/// stay, and the plan names them.
///
/// The Cluster becomes the owner, even where a request has no uid. The companions and the backend
/// are brought in line with all of the cluster's pools. With [access](Observations::with_access) to
/// the workload cluster, the companions are checked against that too.
///
/// # Errors
///
/// It stops for a read, or is refused before any write. The reasons for a refusal are a fault in a
/// request, a stale uid, a pool that is newer than the running control plane, an object that is not
/// ours, a new pool whose old MachinePool is terminating, a companion that the cluster has from
/// elsewhere or that cannot work there, and a change that replaces a pool's nodes or may do so,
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
    let mut checked = check_together(requests);
    if checked.has_certain_errors() {
        checked.allow(&options.allow);
        let is_about = |draft: &Draft, position| draft.request == Some(position);
        name_images(requests.iter(), &mut checked, is_about, seen)?;
        return Err(checked.finish(&[]).into());
    }
    let mut decision = begin(requests, checked);
    let mut by_cluster = BTreeMap::<_, Vec<Request>>::new();
    for request in requests {
        let cluster = request.cluster();
        by_cluster
            .entry((cluster.effective_namespace(), cluster.name()))
            .or_default()
            .push(request.clone());
    }
    if by_cluster.len() > 1 && seen.access == WorkloadAccess::Connected {
        let message = "the requests are for several clusters, and the workload connection for one";
        let help = "apply each cluster's requests by themselves";
        return Err(Stop::refusal(Code::Conflict, message, help));
    }
    let states = by_cluster.keys();
    let states = states.map(|(namespace, name)| ClusterState::read(seen, namespace.as_str(), name));
    for (state, requests) in together(states)?.iter().zip(by_cluster.into_values()) {
        apply_to_cluster(state, requests, options, &mut decision)?;
    }
    Ok(decision.conclude()?)
}

/// Like [`Request::read`], and a finding about a missing or outdated image names the current one of
/// its cluster. Only such a finding takes any read.
///
/// # Errors
///
/// It stops for a read, or is refused with the file's faults.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::live::{self, Observations, Stop};
///
/// let sound = std::fs::read_to_string("fixtures/requests/minimal.yaml")?;
/// let read = |text: &str| live::read_requests(&Source::new("", text), &Observations::default());
///
/// assert_eq!(read(&sound)?.len(), 1);
/// assert!(matches!(read(&sound.replace("flatcar-", "")), Err(Stop::Needs(_))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_requests(source: &Source, seen: &Observations) -> Result<Vec<Request>, Stop> {
    let sources = std::slice::from_ref(source);
    let (read, mut report) = check::read_requests(sources);
    if report.has_certain_errors() {
        let is_about = |draft: &Draft, position: usize| {
            read.partition_point(|(_, document)| Some(document.span) <= draft.span) == position + 1
        };
        name_images(
            read.iter().map(|(request, _)| request),
            &mut report,
            is_about,
            seen,
        )?;
        return Err(report.finish(sources).into());
    }
    Ok(read.into_iter().map(|(request, _)| request).collect())
}

/// `is_about` tells whether a draft is about the request at a position.
fn name_images<'a>(
    requests: impl Iterator<Item = &'a Request>,
    report: &mut Report,
    is_about: impl Fn(&Draft, usize) -> bool,
    seen: &Observations,
) -> Result<(), Stop> {
    for (position, request) in requests.enumerate() {
        let drafts = report.drafts_mut().iter_mut();
        let is_wanted =
            |it: &&mut Draft| it.remedy == Some(Remedy::LookUpImage) && is_about(it, position);
        let drafts: Vec<&mut Draft> = drafts.filter(is_wanted).collect();
        if !drafts.is_empty() {
            let (namespace, name, _) = request.cluster().identity();
            let cluster = seen.get(Some(namespace.as_str()), name.as_str())?;
            name_current_image(seen, cluster.if_readable().as_ref(), drafts)?;
        }
    }
    Ok(())
}

/// Starts a decision with the warnings of checking the requests.
fn begin(requests: &[Request], mut checked: Report) -> Decision {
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
    decision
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
