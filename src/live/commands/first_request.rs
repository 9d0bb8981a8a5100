//! Derives a first request, from a live cluster or from its facts.

use super::pool_draft::draft_pool;
use super::pool_facts::PoolFacts;
use super::pulled::Charts;
use super::snapshot::withhold_credentials;
use crate::base::findings::{Code, Findings, Remedy, Report, list};
use crate::base::yaml::Path;
use crate::gitops::import::Imported;
use crate::live::guards::{Owner, check_on_cluster, check_request, explain_teleport};
use crate::live::observed::{ClusterState, Observations, Stop, name_current_image};
use crate::live::workload::{Workload, detect, shape_of_nodes};
use crate::live::{CreateArguments, LiveOptions, Presence, Target, ToolInputs};
use crate::model::names::MachineImage;
use crate::model::request::{Cluster, Companion, Operator, Release, Request, Role};
use crate::rules::manifest::FoundRelease;

/// The decision of [`first_request`](crate::live::first_request()).
pub(crate) fn first_request(
    arguments: &CreateArguments,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Imported, Stop> {
    let target = Target {
        cluster: arguments.cluster().clone(),
        namespace: arguments.namespace().cloned(),
    };
    let (state, cluster) = ClusterState::require(seen, &target)?;
    state.read_ahead();
    let mut report = Report::in_order();
    let mut facts = PoolFacts::for_new_pool(&state, &cluster, options, &mut report)?;
    options.impose_on(&mut facts.settings);
    if report.has_errors() {
        return Err(report.finish(&[]).into());
    }
    let inputs = ToolInputs::default();
    let charts = Charts::new(&inputs, &[], options);
    let mut request = request_for(facts, arguments, &charts, &mut report);
    let workload = Workload::of(&state, options)?;
    let owner = Owner::of(&state, options);
    let found = detect(
        &state,
        workload,
        Companion::Operator,
        (request.cluster(), owner),
    )?
    .state;
    if found.status != Presence::Present {
        request = with_operator(request, arguments, &charts, &mut report);
    }
    if let Some(operator) = request.operator.get_mut() {
        operator
            .shape
            .update(shape_of_nodes(workload, &mut report)?);
        if let Some(why) = found.reason {
            let message =
                format!("the request has a GPU operator, and the cluster may have one: {why}");
            report
                .warning(Code::NotSeen, "operator", message)
                .help("if it has, take the block out; to find out, give access to that cluster")
                .remedy(Remedy::GiveWorkloadAccess);
        }
    }
    withhold_credentials(&mut request, &mut report);
    warn_of_other_pools(&state, &mut report);

    let mut faults = check_on_cluster(&state, &request, &state.surroundings_with(&[])?)?;
    check_request(&state, &request, &mut faults)?;
    explain_teleport(&mut faults, &state.name);
    name_current_image(seen, Some(&cluster), faults.drafts_mut())?;
    report.append(faults.sorted());
    Ok(Imported {
        requests: vec![request],
        warnings: report.conclude(&[])?,
    })
}

/// Like [`first_request`](crate::live::first_request()), for a cluster that is not read. `image` is
/// the one that the pool's nodes boot. It has the GPU operator unless the arguments decline that.
///
/// # Errors
///
/// It is refused if the pool would not work.
pub fn first_request_from_facts(
    arguments: &CreateArguments,
    options: &LiveOptions,
    cluster: Cluster,
    image: MachineImage,
) -> Result<Imported, Findings> {
    let facts = PoolFacts {
        cluster,
        settings: Release::default(),
        existing: None,
        image: Some(image),
        chart_in_use: None,
    };
    let (inputs, mut report) = (ToolInputs::default(), Report::default());
    let charts = Charts::new(&inputs, &[], options);
    // With no other pool to go by, the newest chart needs no remark.
    let request = request_for(facts, arguments, &charts, &mut Report::default());
    let request = with_operator(request, arguments, &charts, &mut report);
    Ok(Imported {
        warnings: request
            .check()
            .followed_by(report.finish(&[]))
            .into_result()?,
        requests: vec![request],
    })
}

/// For a cluster on which none was seen.
fn with_operator(
    request: Request,
    arguments: &CreateArguments,
    charts: &Charts<'_>,
    report: &mut Report,
) -> Request {
    if arguments.declines(Companion::Operator) {
        let message = "the request has no GPU operator, and no GPU is usable without one";
        report
            .warning(Code::NoOperator, Path::ROOT, message)
            .help("make sure that the cluster gets one");
        return request;
    }
    let (role, version) = (
        Role::Companion(Companion::Operator),
        arguments.operator_version(),
    );
    // The file shows the version, so that needs no remark.
    request.with_operator(Operator::new(charts.fresh(
        role,
        version,
        None,
        &mut Report::default(),
    )))
}

/// A first request is there to be edited, so it spells out the two keys that most people change.
fn request_for(
    facts: PoolFacts,
    arguments: &CreateArguments,
    charts: &Charts<'_>,
    report: &mut Report,
) -> Request {
    let spelt_out = arguments
        .clone()
        .with_accelerator(arguments.accelerator().copied().unwrap_or_default())
        .with_max_gpus(arguments.max_gpus().copied().unwrap_or_default());
    let draft = draft_pool(facts, &spelt_out, charts, report);
    Request {
        release: draft.settings.if_any(),
        ..Request::new(draft.cluster).with_pool(draft.pool)
    }
}

fn warn_of_other_pools(state: &ClusterState<'_>, report: &mut Report) {
    let names: Vec<String> = state.pools().map(FoundRelease::pool_name).collect();
    if !names.is_empty() {
        let message = format!(
            "the cluster has {} already, and the request has none of that",
            list(names)
        );
        report
            .warning(Code::NotImported, Path::ROOT, message)
            .help("to start from what is installed, take a snapshot")
            .remedy(Remedy::Snapshot);
    }
}
