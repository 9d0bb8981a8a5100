//! `list_node_pools`: a cluster's status, with what each pool is and costs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pools::{PoolStatus, status_of_all};
use crate::base::findings::{Findings, Report};
use crate::live::guards::Owner;
use crate::live::inputs::ListArguments;
use crate::live::observed::{ClusterState, Observations, Observed, Stop, Undeployed, together};
use crate::live::shared::{Backend, backends_of, serving_namespace};
use crate::live::workload::{
    Workload, base_name, cache_claims, controllers, warn_of_unread_claims, warn_of_unused_claims,
};
use crate::live::{Arguments, CompanionState, LiveOptions, Presence, Provider, Target, ToolInputs};
use crate::model::contract::{Accelerator, Cost, Key, Prices, SizeRow, Surroundings};
use crate::model::names::{ClusterName, KubernetesVersion};
use crate::model::request::Companion;
use crate::rules::companion::serving::PlatformValues;
use crate::rules::manifest::FoundRelease;

/// A cluster's GPU pools, and what serves models on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ListResult {
    /// The cluster's name.
    pub cluster: ClusterName,
    /// Its namespace.
    pub namespace: String,
    /// The Kubernetes version that its control plane runs, if that can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_version: Option<KubernetesVersion>,
    /// Each pool. A deleted one is among them until its MachinePool is gone.
    #[serde(rename = "nodePools")]
    pub pools: Vec<ListedPool>,
    /// The GPU operator and the serving slice, as far as the cluster has them.
    pub companions: Vec<PoolStatus>,
    /// Whether the cluster is registered with model-manager.
    pub backend: CompanionState,
    /// Warnings about what Flux does not report.
    pub findings: Findings,
}

/// One pool, as it runs. What is not known is left out, as for a pool whose release is gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ListedPool {
    /// Its chart, Flux's word on it, and its phase.
    #[serde(flatten)]
    pub status: PoolStatus,
    /// The nodes' Kubernetes version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubernetes_version: Option<KubernetesVersion>,
    /// The image that they boot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine_image: Option<String>,
    /// The GPU model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accelerator: Option<Accelerator>,
    /// The limit on GPUs across all nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_gpus: Option<u32>,
    /// The sizes that can launch, with their prices.
    pub sizes: Vec<SizeRow>,
    /// The monthly ceiling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
}

/// The decision of [`list_node_pools`](crate::live::list_node_pools()).
pub(crate) fn list_node_pools(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
    seen: &Observations,
) -> Result<ListResult, Stop> {
    let call: ListArguments = arguments.require()?;
    let target = Target::of(call.cluster(), call.namespace());
    let mut result = list(&target, options, &inputs.prices, seen)
        .map_err(|stop| stop.reworded(|why| arguments.placed(why)))?;
    result.findings = arguments.placed(result.findings);
    Ok(result)
}

fn list(
    target: &Target,
    options: &LiveOptions,
    prices: &Prices,
    seen: &Observations,
) -> Result<ListResult, Stop> {
    let (state, _) = ClusterState::require(seen, target)?;
    let (control_plane, surroundings) =
        (state.control_plane_version(), state.surroundings_with(&[]));
    let (backend, unused) = (backend_of(&state, options), unused_claims(&state, options));
    let (mut status, surroundings) = (status_of_all(&state, options)?, surroundings?);
    status.findings.extend(unused?);
    status.findings.extend(prices.warning());

    let listed = |status: PoolStatus| {
        let mut pools = state.inventory.pools();
        let Some(found) = pools.find(|pool| pool.pool_name() == status.name) else {
            return Ok(ListedPool::of(status, None, &surroundings, prices));
        };
        let undeployed = Undeployed::read(&state, found)?;
        let running = Undeployed::what_runs(undeployed.as_ref(), found);
        Ok(ListedPool::of(status, running, &surroundings, prices))
    };
    Ok(ListResult {
        cluster: state.name.clone(),
        namespace: state.namespace.clone(),
        control_plane_version: control_plane?,
        pools: together(status.pools.into_iter().map(listed))?,
        companions: status.companions,
        backend: backend?,
        findings: status.findings,
    })
}

impl ListedPool {
    fn of(
        status: PoolStatus,
        found: Option<&FoundRelease>,
        surroundings: &Surroundings,
        prices: &Prices,
    ) -> Self {
        let summary = found.and_then(|found| found.surrounded_by(surroundings).summary());
        let (mut sizes, mut cost) = (Vec::new(), summary.as_ref().map(|it| it.cost.clone()));
        if let Some(cost) = &mut cost {
            cost.reprice(prices);
            if let Some(capacity) = &cost.capacity {
                let row = |size| prices.size_row(capacity.accelerator, size, cost.region.as_ref());
                sizes.extend(capacity.launchable().filter_map(row));
            }
            cost.leave_prices_to_sizes();
        }
        Self {
            status,
            kubernetes_version: found.and_then(FoundRelease::kubernetes_version),
            machine_image: found
                .and_then(|found| found.open_value_of(Key::MachineImage))
                .map(String::from),
            accelerator: summary.as_ref().map(|it| it.accelerator),
            max_gpus: summary.map(|it| it.max_gpus),
            sizes,
            cost,
        }
    }
}

fn backend_of(state: &ClusterState<'_>, options: &LiveOptions) -> Result<CompanionState, Stop> {
    let (backends, reason) = match backends_of(state, options)? {
        Observed::Forbidden(read) => (Vec::new(), Some(state.seen.why_unread(&read))),
        found => (found.if_readable().unwrap_or_default(), None),
    };
    let provider = |backend: &Backend| match Owner::of(state, options).owns(&backend.0) {
        true => Provider::ClusterManager,
        false => Provider::Manual,
    };
    Ok(CompanionState {
        status: match (&backends[..], &reason) {
            ([], Some(_)) => Presence::Unknown,
            ([], None) => Presence::Absent,
            _ => Presence::Present,
        },
        provider: backends.iter().map(provider).min(),
        evidence: backends
            .iter()
            .map(|backend| backend.0.to_string())
            .collect(),
        reason,
    })
}

/// What someone else's serving mounts is not known, so with a controller and no slice it says
/// nothing.
fn unused_claims(state: &ClusterState<'_>, options: &LiveOptions) -> Result<Findings, Stop> {
    let workload = Workload::of(state, options)?;
    let slice = state.companion(Companion::Serving);
    let mounted = slice.and_then(|slice| PlatformValues(&slice.values).mounted_claim());
    let (namespace, region) = (serving_namespace(state, options)?, state.region()?);
    let claims = cache_claims(
        workload,
        &namespace,
        base_name(mounted, options),
        region.as_ref(),
    );
    let others_serve = match slice {
        Some(_) => Ok(false),
        None => controllers(workload)?.map(|found| !found.is_empty()),
    };
    let mut report = Report::in_order();
    match (others_serve, claims?) {
        (Ok(true), _) => {}
        (Ok(false), Ok(claims)) => warn_of_unused_claims(&claims, mounted, &mut report),
        (Err(unread), _) | (_, Err(unread)) => {
            warn_of_unread_claims(workload, &unread, &mut report);
        }
    }
    Ok(report.finish(&[]))
}
