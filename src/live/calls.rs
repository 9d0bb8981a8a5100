//! Every call on a live cluster. Each gives a [`Run`], which the caller carries out.

use super::commands;
use super::run::Round;
use super::{
    ApplyResult, Arguments, ClusterStatus, CreateArguments, CreateResult, DeleteArguments,
    DeleteResult, DisableArguments, DisableResult, EnableArguments, EnableResult, FleetStatus,
    ListArguments, ListResult, LiveOptions, PoolProgress, PoolUpgrade, Removal, Run, Target,
    ToolInputs, UpgradeInputs, Upgrading,
};
use crate::base::findings::Findings;
use crate::base::yaml::Source;
use crate::gitops::import::Imported;
use crate::gitops::plan::{Judge, RenderJob, RenderOutputs};
use crate::gitops::upgrade::{CurrentImage, UpgradeOptions};
use crate::model::names::{Namespace, PoolName};
use crate::model::request::{Cluster, Request};

/// Adds a pool with whichever companions the cluster lacks, as cluster-manager's `create_node_pool`
/// does. In commit mode, the only write is that of the backend.
///
/// A new pool gets the cluster's current Kubernetes version and image. In a pool or companion that
/// exists, it changes what the arguments or the options mention and nothing else, except that it
/// pins a chart that floats. `followCluster` moves it to what the cluster has now.
/// With [access](Run::with_access) to the workload cluster, it looks there for an operator,
/// serving, the Gateway API, the cache, the certificate's issuer and presets.
///
/// # Errors
///
/// It is refused with every fault: those of single arguments, those between them, and those that
/// the cluster shows. A finding's path starts with the name of an argument.
pub fn create_node_pool(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
) -> Run<CreateResult> {
    let (given, options, inputs) = (arguments.clone(), options.clone(), inputs.clone());
    Run::new(move |context| commands::create_node_pool(&given, &options, &inputs, context))
        .of_tool(arguments, commands::check_create_arguments)
}

/// Takes a pool away, as cluster-manager's `delete_node_pool` does. Flux uninstalls it afterwards,
/// and [`removal`] tells how far that has come.
///
/// The companions and the backend are brought in line with the remaining pools. If they are ours,
/// they go with the last pool, unless serving was [enabled by itself](enable_model_serving). The
/// slice is taken down in several rounds, between which the run [waits](Run::with_timeout) for
/// Flux.
///
/// # Errors
///
/// It is refused for a faulty argument, if there is no such pool, or if the pool is not ours.
/// Without `force`, it is refused if the pool is in use. Unless that is allowed, it is refused if
/// Flux would not uninstall a release, or if something that goes with the pool cannot be seen. A
/// finding's path starts with the name of an argument.
pub fn delete_node_pool(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
) -> Run<DeleteResult> {
    let arguments = &arguments.of_tool(DeleteArguments::KEYS);
    let mut deleting = commands::Deleting::new(arguments, options, inputs);
    // Its first decision checks the arguments before it reads.
    Run::new(move |context| deleting.decide(context))
        .of_tool(arguments, |_| Findings::default())
        .repeating()
}

/// Lists a cluster's GPU pools, as cluster-manager's `list_node_pools` does: their
/// [status](cluster_status), sizes, versions and cost, and the backend.
///
/// # Errors
///
/// It is refused for a faulty argument, and if there is no such cluster.
pub fn list_node_pools(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
) -> Run<ListResult> {
    let arguments = arguments.of_tool(ListArguments::KEYS);
    let (given, options, inputs) = (arguments.clone(), options.clone(), inputs.clone());
    Run::read_only(move |seen| commands::list_node_pools(&given, &options, &inputs, seen))
        .of_tool(&arguments, |_| Findings::default())
}

/// Adds serving and its backend without a pool, or changes them, as cluster-manager's
/// `enable_model_serving` does. From then on, serving outlives the cluster's last pool.
///
/// # Errors
///
/// It is refused for a faulty argument, if someone else provides serving, and with all that the
/// cluster lacks for it.
pub fn enable_model_serving(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
) -> Run<EnableResult> {
    let arguments = arguments.of_tool(EnableArguments::KEYS);
    let (given, options, inputs) = (arguments.clone(), options.clone(), inputs.clone());
    Run::new(move |context| commands::enable_model_serving(&given, &options, &inputs, context))
        .of_tool(&arguments, |_| Findings::default())
}

/// Takes serving and its backend away, as cluster-manager's `disable_model_serving` does. That goes
/// in rounds, as [with the last pool](delete_node_pool). The pools and the operator stay.
///
/// # Errors
///
/// It is refused for a faulty argument, if there is no slice, and if that is not ours or runs more
/// than serving. Without `force`, it is refused while a model is served.
pub fn disable_model_serving(arguments: &Arguments, options: &LiveOptions) -> Run<DisableResult> {
    let arguments = arguments.of_tool(DisableArguments::KEYS);
    let (given, options) = (arguments.clone(), options.clone());
    Run::new(move |context| commands::disable_model_serving(&given, &options, context))
        .of_tool(&arguments, |_| Findings::default())
        .repeating()
}

/// Deletes the backend of a cluster that is gone. It lies in another namespace, so it is the one
/// object that does not go with its cluster.
///
/// # Errors
///
/// It is refused if the cluster exists, or if nothing of it is left.
pub fn clear_gone_cluster(target: &Target, options: &LiveOptions) -> Run<ApplyResult> {
    let (target, options) = (target.clone(), options.clone());
    Run::new(move |context| {
        let changes = commands::clear_gone_cluster(&target, &options, context.seen)?;
        Ok(Round::new(changes, ApplyResult::new))
    })
}

/// Brings requests onto the cluster. Pools that they do not mention stay, and the plan names them.
///
/// The Cluster becomes the owner, even where a request has no uid. The companions and the backend
/// are brought in line with all of the cluster's pools. With [access](Run::with_access) to the
/// workload cluster, the companions are checked against that too.
///
/// # Errors
///
/// It is refused before any write. The reasons for a refusal are a fault in a request, a stale uid,
/// a pool that is newer than the running control plane, an object that is not ours, a new pool
/// whose old MachinePool is terminating, a companion that the cluster has from elsewhere or that
/// cannot work there, and a change that replaces a pool's nodes or may do so, uninstalls a release
/// or turns a running model cache off.
pub fn apply(requests: &[Request], options: &LiveOptions) -> Run<ApplyResult> {
    apply_judged(requests, options, None)
}

/// What Helm must render so that [`apply_rendered`] can take each impact from the charts.
pub fn render_jobs(requests: &[Request], options: &LiveOptions) -> Run<Vec<RenderJob>> {
    let (requests, options) = (requests.to_vec(), options.clone());
    Run::read_only(move |seen| commands::render_jobs(&requests, &options, seen))
}

/// Like [`apply`], with each impact taken from the answers to the [`render_jobs`]. A pool that has
/// changed since those were made is rated by the contract.
///
/// # Errors
///
/// Those of [`apply`], and a pool that cannot be rendered.
pub fn apply_rendered(
    requests: &[Request],
    options: &LiveOptions,
    outputs: &RenderOutputs,
) -> Run<ApplyResult> {
    apply_judged(requests, options, Some(outputs.clone()))
}

fn apply_judged(
    requests: &[Request],
    options: &LiveOptions,
    outputs: Option<RenderOutputs>,
) -> Run<ApplyResult> {
    let (requests, options) = (requests.to_vec(), options.clone());
    Run::new(move |context| {
        let judge = &mut Judge::new(outputs.as_ref());
        let mut changes = commands::apply(&requests, &options, judge, context.seen)?;
        changes.plan = changes.plan.with_prices(&options.prices);
        Ok(Round::new(changes, ApplyResult::new))
    })
}

/// Like [`Request::read`], and a finding about a missing or outdated image names the current one of
/// its cluster. Only such a finding takes any read.
///
/// # Errors
///
/// It is refused with the file's faults.
pub fn read_requests(source: &Source) -> Run<Vec<Request>> {
    let source = source.clone();
    Run::read_only(move |seen| commands::read_requests(&source, seen))
}

/// The request for one new pool on a live cluster, with the cluster's facts, its region and its
/// current image. It has the GPU operator unless the cluster has one, and holds no credential.
///
/// # Errors
///
/// It is refused if the cluster's facts or image cannot be read, or if the pool would not work
/// there.
pub fn first_request(arguments: &CreateArguments, options: &LiveOptions) -> Run<Imported> {
    let (arguments, options) = (arguments.clone(), options.clone());
    Run::read_only(move |seen| commands::first_request(&arguments, &options, seen))
}

/// The request for a live cluster: its present facts, and its pools and companions as they are
/// installed.
///
/// The request holds no credential. Where a pool's values differ from the cluster's present facts,
/// a warning says so. A faulty or half-deleted release is in the request as far as it can be read,
/// and what would be an error elsewhere is a warning here.
///
/// # Errors
///
/// It is refused if the cluster is missing or not on AWS, or if its own facts cannot be read.
pub fn snapshot(target: &Target, options: &LiveOptions) -> Run<Imported> {
    let (target, options) = (target.clone(), options.clone());
    Run::read_only(move |seen| commands::snapshot(&target, &options, seen))
}

/// The state of a cluster's pools and companions, whoever manages them.
///
/// With `pool`, the other pools are left out. If the target has a namespace too, nothing is listed
/// on the management cluster, so the account needs only the right to get. A pool's nodes are seen
/// only with [access](Run::with_access) to the workload cluster.
///
/// # Errors
///
/// It is refused if there is no such cluster or pool.
pub fn cluster_status(target: &Target, pool: Option<&PoolName>) -> Run<ClusterStatus> {
    let (target, pool) = (target.clone(), pool.cloned());
    Run::read_only(move |seen| commands::cluster_status(&target, pool.as_ref(), seen))
}

/// The state of all pools and companions in one namespace, or in all, whoever manages them.
///
/// A pool whose Cluster is gone is among them. No workload cluster is looked at.
///
/// # Errors
///
/// It is refused if the account may not list HelmReleases or OCIRepositories. Whatever else it may
/// not read is left out, with a warning.
pub fn fleet_status(namespace: Option<&Namespace>) -> Run<FleetStatus> {
    let namespace = namespace.cloned();
    Run::read_only(move |seen| commands::fleet_status(namespace.as_ref(), seen))
}

/// What is left of a pool after [`delete_node_pool`]: its release, its source and its MachinePool,
/// the companions that are being deleted, and the components of a slice that goes.
///
/// The deletion's own plan names what that [could not see](crate::plan::Plan::unseen).
///
/// # Errors
///
/// It is refused if the account may not list the namespace's Flux objects.
pub fn removal(target: &Target, pool: &PoolName) -> Run<Removal> {
    let (target, pool) = (target.clone(), pool.clone());
    Run::read_only(move |seen| commands::removal(&target, &pool, seen))
}

/// The current image of each cluster, in order, and the warnings about them.
///
/// # Errors
///
/// It is refused if a cluster does not exist, belongs to another management cluster than its facts
/// say, or has no Release that names an image.
pub fn current_images(clusters: &[Cluster]) -> Run<(Vec<CurrentImage>, Findings)> {
    let clusters = clusters.to_vec();
    Run::read_only(move |seen| commands::current_images(&clusters, seen))
}

/// Plans the upgrade of live pools. It writes nothing: show the plan, act on [the
/// objections](UpgradeOptions::objections_to), and then take the pools in turn: run
/// [`upgrade_pool`], ask for the [`pool_progress`] until that is done, and [`finish_pool_upgrade`].
///
/// A pool that is not ours, is suspended, is being deleted, or has no Cluster or no current image is
/// skipped with a warning, unless the options name it or no other is left. A chart that floats is pinned if
/// anything else of its pool changes.
///
/// # Errors
///
/// It is refused if a name means no pool, or if a pool would not work.
pub fn plan_upgrade(
    options: &UpgradeOptions,
    inputs: &UpgradeInputs,
    live: &LiveOptions,
) -> Run<Upgrading> {
    let (options, inputs, live) = (options.clone(), inputs.clone(), live.clone());
    Run::read_only(move |seen| commands::plan_upgrade(&options, &inputs, &live, seen))
}

/// Upgrades one pool of a [plan](plan_upgrade), with the same options and inputs. It does not wait
/// for Flux. With [access](Run::with_access) to the workload cluster, it notes which nodes must go.
///
/// # Errors
///
/// It is refused if the options object to the change, or if that is no longer the one that was
/// planned.
pub fn upgrade_pool(
    planned: &PoolUpgrade,
    options: &UpgradeOptions,
    inputs: &UpgradeInputs,
    live: &LiveOptions,
) -> Run<ApplyResult> {
    let (planned, options) = (planned.clone(), options.clone());
    let (inputs, live) = (inputs.clone(), live.clone());
    Run::new(move |context| {
        let changes = commands::upgrade_pool(&planned, &options, &inputs, &live, context.seen)?;
        Ok(Round::new(changes, ApplyResult::new))
    })
}

/// How far the [upgrade](upgrade_pool) of a pool has come. Its nodes are seen only with
/// [access](Run::with_access) to the workload cluster.
///
/// # Errors
///
/// It is refused if the pool or its cluster is gone.
pub fn pool_progress(planned: &PoolUpgrade, live: &LiveOptions) -> Run<PoolProgress> {
    let (planned, live) = (planned.clone(), live.clone());
    Run::read_only(move |seen| commands::pool_progress(&planned, &live, seen))
}

/// Records that a pool's new nodes need no more watching. Until then, each later plan has the pool
/// first.
///
/// # Errors
///
/// It is refused if the pool or its cluster is gone.
pub fn finish_pool_upgrade(planned: &PoolUpgrade) -> Run<ApplyResult> {
    let planned = planned.clone();
    Run::new(move |context| {
        let changes = commands::finish_pool_upgrade(&planned, context.seen)?;
        Ok(Round::new(changes, ApplyResult::new))
    })
}
