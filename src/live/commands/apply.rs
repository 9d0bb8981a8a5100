//! Brings requests onto the cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::converge::{Premises, bind_to_cluster, converge};
use super::put::remove_unused_secret;
use crate::base::findings::{Code, Draft, Remedy, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Source;
use crate::compose::Composition;
use crate::gitops::plan::{Judge, RenderJob, RenderOutputs};
use crate::live::observed::{ClusterState, Observations, Stop, name_current_image, together};
use crate::live::writes::{Changes, Decision};
use crate::live::{LiveOptions, WorkloadAccess};
use crate::model::names::values_secret_of;
use crate::model::request::Request;
use crate::rules::check::{self, Known, check_each, check_together};
use crate::rules::manifest::FoundRelease;

/// The decision of [`apply`](crate::live::apply()).
pub(crate) fn apply(
    requests: &[Request],
    options: &LiveOptions,
    judge: &mut Judge<'_>,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let mut reports = check_each(requests, &Known::LIVE);
    if reports.iter().any(Report::has_certain_errors) {
        // Without a look at the cluster, all rules go by what the requests say of it.
        let mut checked = check_together(requests);
        checked.allow(&options.allow);
        let is_about = |draft: &Draft, position| draft.request == Some(position);
        name_images(requests.iter(), &mut checked, is_about, seen)?;
        return Err(checked.finish(&[]).into());
    }
    // `requests[0]` means nothing to someone who gave one file, or none.
    if requests
        .iter()
        .filter(|request| !request.pools().is_empty())
        .count()
        <= 1
    {
        for draft in reports.iter_mut().flat_map(Report::drafts_mut) {
            draft.request = None;
        }
    }
    let mut decision = Decision::default();
    let mut by_cluster = BTreeMap::<_, (Vec<Request>, Vec<Report>)>::new();
    for (request, report) in requests.iter().zip(reports) {
        let cluster = request.cluster();
        let key = (cluster.effective_namespace(), cluster.name());
        by_cluster
            .entry(key)
            .or_default()
            .extend([(request.clone(), report)]);
    }
    if by_cluster.len() > 1 && seen.access != WorkloadAccess::ManagementCluster {
        let message = "the requests are for several clusters, and the workload connection for one";
        let help = "apply each cluster's requests by themselves";
        return Err(Stop::refusal(Code::Conflict, message, help));
    }
    let states = by_cluster.keys();
    let states = states.map(|(namespace, name)| ClusterState::read(seen, namespace.as_str(), name));
    for (state, (requests, reports)) in together(states)?.iter().zip(by_cluster.into_values()) {
        apply_to_cluster(state, requests, reports, options, judge, &mut decision)?;
    }
    Ok(decision.conclude()?)
}

/// The decision of [`render_jobs`](crate::live::render_jobs()). A refusal may rest on the contract,
/// so it is left to the call that has the outputs.
pub(crate) fn render_jobs(
    requests: &[Request],
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Vec<RenderJob>, Stop> {
    let none = RenderOutputs::default();
    let mut judge = Judge::new(Some(&none));
    Stop::if_known(apply(requests, options, &mut judge, seen))?;
    Ok(judge.into_jobs())
}

/// The decision of [`read_requests`](crate::live::read_requests()).
pub(crate) fn read_requests(source: &Source, seen: &Observations) -> Result<Vec<Request>, Stop> {
    let sources = std::slice::from_ref(source);
    let (read, mut report) = check::read_requests(sources, &Known::default());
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
        let is_wanted = |draft: &&mut Draft| {
            draft.remedy == Some(Remedy::LookUpImage) && is_about(draft, position)
        };
        let drafts: Vec<&mut Draft> = drafts.filter(is_wanted).collect();
        if !drafts.is_empty() {
            let (namespace, name, _) = request.cluster().identity();
            let cluster = seen.get(Some(namespace.as_str()), name.as_str())?;
            name_current_image(seen, cluster.if_readable().as_ref(), drafts)?;
        }
    }
    Ok(())
}

fn apply_to_cluster(
    state: &ClusterState<'_>,
    mut requests: Vec<Request>,
    reports: Vec<Report>,
    options: &LiveOptions,
    judge: &mut Judge<'_>,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let pools: BTreeSet<String> = requests.iter().flat_map(Request::pool_names).collect();
    state.read_all(
        Kind::Secret,
        pools.iter().map(|pool| values_secret_of(pool)),
    )?;
    let options = &bind_to_cluster(state, &mut requests, options, &mut decision.report)?;
    let objects = Composition::unchecked(&requests).manifests();
    let premises = Premises {
        faults: reports,
        has_faulty_arguments: false,
        serves_through_others: false,
        judge,
    };
    let wanted = converge(state, &requests, premises, objects, options, decision)?;
    for pool in wanted.iter().filter(|it| pools.contains(it.name())) {
        remove_unused_secret(state, pool, options, decision)?;
    }
    let others = state.pools().filter(|pool| !pools.contains(pool.name()));
    decision
        .left_alone
        .extend(others.map(FoundRelease::pool_name));
    Ok(())
}
