//! Whether a pool is in use: by its nodes and models where those can be seen, and else by its
//! replicas.

use crate::base::findings::{About, Code, Draft, Remedy, Report, list};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::live::LiveOptions;
use crate::live::observed::{ClusterState, Observed, Stop, together};
use crate::live::shared::{is_serving_namespace_assumed, serving_namespace};
use crate::live::views::{DefinitionView, NodeClaimView};
use crate::live::workload::{Busy, Usage, Workload, pool_nodes, served_models, waiting_models};
use crate::rules::manifest::{FoundRelease, MachinePoolView};

/// Reports each busy node, and returns the claims of the idle ones. With `force`, the findings are
/// only warnings.
pub(crate) fn check_nodes(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    pool: &FoundRelease,
    force: bool,
    report: &mut Report,
) -> Result<Vec<NodeClaimView>, Stop> {
    let name = pool.pool_name();
    let (machines, nodes) = (state.machines_of(pool), pool_nodes(workload, &name));
    let (by_replicas, nodes) = (sign_of_use(&name, &machines?), nodes?);
    let mut refuse = |message: String, help: &str, about: Option<About>| {
        let finding = report.error(Code::PoolInUse, Path::ROOT, message);
        or_by_force(finding, help, force).about = about.map(Box::new);
    };
    if let Some(sign) = by_replicas.filter(|_| nodes.nodes.is_empty()) {
        let wait = "remove its workloads and wait for the nodes to go";
        match nodes.unread_nodes.as_ref().or(nodes.unread_claims.as_ref()) {
            Some(unread) => refuse(
                format!("{sign}, and which of its nodes are idle is not known: {unread}"),
                wait,
                None,
            ),
            None if lacks_karpenter(workload)? => refuse(
                format!("{sign}, and the workload cluster has no Karpenter to tell more"),
                wait,
                None,
            ),
            // The replicas lag by minutes.
            None => {}
        }
    }
    let mut idle = Vec::new();
    for usage in together(nodes.nodes.iter().map(|node| nodes.usage(node, workload)))? {
        match usage {
            Usage::Busy(Busy { node, models, why }) => {
                let help = match models.is_empty() {
                    true => "remove its workloads".into(),
                    false => format!("unload {}", list(&models)),
                };
                refuse(
                    why,
                    &help,
                    Some(About {
                        nodes: vec![node],
                        models,
                        ..About::default()
                    }),
                );
            }
            Usage::Idle(claim) => idle.push(claim.clone()),
            Usage::Leaving => {}
        }
    }
    if let Some(unread) = nodes.unread()
        && nodes.nodes.is_empty()
        && workload.has_access()
    {
        let consequence = "the pool may have a node that its replicas do not show yet";
        let finding = workload.refuse_deletion(unread, consequence, report);
        finding.warn_only_if(force);
    }
    Ok(idle)
}

/// Whether the pool is shown to have no node. Its replicas lag, so what can be seen of the workload
/// cluster must agree.
pub(crate) fn has_no_nodes(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    pool: &FoundRelease,
) -> Result<bool, Stop> {
    let (machines, nodes) = (
        state.machines_of(pool),
        pool_nodes(workload, &pool.pool_name()),
    );
    let has_no_replicas = match machines? {
        Observed::Found(machines) => machines.replicas() == Some(0),
        // A pool that has lost its MachinePool may have left its nodes behind.
        Observed::Absent => !pool.release.has_history(),
        Observed::Forbidden(_) => false,
    };
    let nodes = nodes?;
    let has_gap = nodes.unread().is_some();
    Ok(has_no_replicas && nodes.nodes.is_empty() && !(has_gap && workload.has_access()))
}

fn lacks_karpenter(workload: Workload<'_>) -> Result<bool, Stop> {
    let definition = workload.get::<DefinitionView>(&Kind::NodeClaim.definition())?;
    Ok(matches!(definition, Ok(None)))
}

fn sign_of_use(name: &str, machines: &Observed<MachinePoolView>) -> Option<String> {
    match machines {
        Observed::Found(machines) => match machines.replicas() {
            Some(count @ 1..) => Some(format!("MachinePool {name} has {count} replicas")),
            _ => None,
        },
        Observed::Absent => None,
        Observed::Forbidden(_) => Some(format!(
            "the account may not read MachinePool {name}, which may have replicas"
        )),
    }
}

/// Reports each model that may be waiting for the pool with this full name. With `None`, no pool
/// is left, and every model without a node counts.
pub(crate) fn check_models(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    pool: Option<&str>,
    options: &LiveOptions,
    report: &mut Report,
) -> Result<(), Stop> {
    if !workload.has_access() {
        return Ok(());
    }
    let namespace = serving_namespace(state, options)?;
    if is_serving_namespace_assumed(state, options)? {
        let message = format!(
            "the account may not read the backend, so waiting models are looked for only in \
             {namespace}"
        );
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("make sure that no model waits elsewhere");
    }
    match waiting_models(workload, &namespace, pool)? {
        Ok(waiting) => {
            for (model, message) in waiting {
                let finding = report.error(Code::ModelWaiting, Path::ROOT, message);
                or_by_force(finding, "unload the model", options.force)
                    .about()
                    .models
                    .push(model.shown_name().into());
            }
        }
        Err(unread) => {
            let consequence = "a model may be waiting for a node";
            let finding = workload.refuse_deletion(&unread, consequence, report);
            finding.warn_only_if(options.force);
        }
    }
    Ok(())
}

/// Reports each model that would stop with serving, whoever has made it.
pub(crate) fn check_nothing_is_served(
    workload: Workload<'_>,
    options: &LiveOptions,
    report: &mut Report,
) -> Result<(), Stop> {
    // The slice's controller serves every namespace.
    match served_models(workload, None)? {
        Ok(models) => {
            for model in models.iter().filter(|model| !model.is_being_deleted()) {
                let finding =
                    report.error(Code::ModelServed, Path::ROOT, format!("{model} is served"));
                or_by_force(finding, "unload the model", options.force)
                    .about()
                    .models
                    .push(model.shown_name().into());
            }
        }
        // Without any access, the teardown says so.
        Err(_) if !workload.has_access() => {}
        Err(unread) => {
            workload
                .refuse_deletion(&unread, "a model may be served", report)
                .warn_only_if(options.force);
        }
    }
    Ok(())
}

fn or_by_force<'a>(finding: &'a mut Draft, help: &str, force: bool) -> &'a mut Draft {
    finding
        .help(format!("{help}, or force the deletion"))
        .remedy(Remedy::Force)
        .warn_only_if(force)
}
