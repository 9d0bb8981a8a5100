//! Whether a cluster has a GPU operator or serving already, going by both clusters.

use super::access::{Selector, Unread, Workload};
use super::models::controllers;
use crate::base::kubernetes::{Kind, labels};
use crate::live::guards::Owner;
use crate::live::observed::{ClusterState, Stop, installs, providers_of, together};
use crate::live::views::NodeView;
use crate::live::{CompanionState, Presence, Provider};
use crate::model::names::Namespace;
use crate::model::request::{Cluster, Companion};
use crate::rules::manifest::{AppView, HelmReleaseView, Manifest};

const DISCOVERY: Selector<'_> =
    Selector::Label("agent-platform.giantswarm.io/model-serving-config", "true");
/// A cluster may have hundreds of GPU nodes.
const MOST_EVIDENCE: usize = 10;

/// The objects that show a companion's function, or why they were not seen.
type Signs = Result<Vec<Manifest>, Unread>;

pub(crate) struct Detection {
    pub state: CompanionState,
    /// Whether what runs on the cluster was not seen. A release that was not seen matters less,
    /// since it has either installed something or not yet.
    pub is_blind: bool,
    /// Whether something was not seen on the management cluster.
    pub misses_releases: bool,
}

pub(crate) fn detect(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    companion: Companion,
    (cluster, owner): (&Cluster, Owner<'_>),
) -> Result<Detection, Stop> {
    let name = companion.release_name(&state.name);
    let (mut found, mut gaps, mut is_blind) = (Vec::new(), Vec::new(), false);
    found.extend(state.flux_object(Kind::HelmRelease, name.as_str()).cloned());
    if found.is_empty() {
        (found, gaps) = providers_of(state, companion, cluster)?;
    }
    let misses_releases = !gaps.is_empty();
    if found.is_empty() {
        let (running, declared) = (running(workload, companion), declared(workload, companion));
        let (running, declared) = (running?, declared?);
        is_blind = running.iter().any(Result::is_err);
        for signs in running.into_iter().chain(declared) {
            match signs {
                Ok(objects) => found.extend(objects),
                Err(Unread(why)) => gaps.push(why),
            }
        }
    }
    let reason = gaps.into_iter().next().filter(|_| found.is_empty());
    let state = CompanionState {
        status: match (&found[..], &reason) {
            ([], Some(_)) => Presence::Unknown,
            ([], None) => Presence::Absent,
            _ => Presence::Present,
        },
        provider: found.iter().map(|it| provider_of(it, owner)).min(),
        evidence: found
            .iter()
            .take(MOST_EVIDENCE)
            .map(Manifest::to_string)
            .collect(),
        reason,
    };
    Ok(Detection {
        state,
        is_blind,
        misses_releases,
    })
}

fn provider_of(object: &Manifest, owner: Owner<'_>) -> Provider {
    let chart = object.label("helm.sh/chart").unwrap_or_default();
    let platform = Companion::Serving.chart();
    if object.label(labels::MANAGED_BY) == Some(owner.manager) {
        Provider::ClusterManager
    } else if chart.starts_with(platform)
        || object.has_kind(Kind::ConfigMap)
        || object.name() == Some(platform)
    {
        Provider::Chart
    } else {
        Provider::Manual
    }
}

/// Where the cluster's serving describes itself, if that is seen in just one place.
pub(crate) fn discovery_namespace(workload: Workload<'_>) -> Result<Option<Namespace>, Stop> {
    Ok(
        match workload
            .list_kind(Kind::ConfigMap, None, DISCOVERY)?
            .as_deref()
        {
            Ok([only]) => only.checked_namespace().value(),
            _ => None,
        },
    )
}

/// Adds what [`detect`] may look at on the workload cluster to the next batch of reads.
pub(crate) fn read_signs_ahead(workload: Workload<'_>, companion: Companion) {
    let _ = (running(workload, companion), declared(workload, companion));
}

/// CRDs alone are no sign, since Helm leaves them behind.
fn running(workload: Workload<'_>, companion: Companion) -> Result<Vec<Signs>, Stop> {
    // The nodes of a pool that was just deleted keep their labels until they are gone.
    let is_gpu_node = |node: &NodeView| node.advertises_gpus() && !node.is_being_deleted();
    together(match companion {
        Companion::Operator => [
            workload.list_kind(Kind::ClusterPolicy, None, Selector::All),
            workload.all().map(|it| those(it, is_gpu_node)),
        ],
        Companion::Serving => [
            controllers(workload).map(|found| those(found, |_| true)),
            workload.list_kind(Kind::ConfigMap, None, DISCOVERY),
        ],
    })
}

/// A workload cluster may have a Flux or an app-operator of its own.
fn declared(workload: Workload<'_>, companion: Companion) -> Result<Vec<Signs>, Stop> {
    if !workload.is_connected() {
        return Ok(Vec::new());
    }
    let chart = companion.identifying_chart();
    let is_its_release =
        |release: &HelmReleaseView| installs(release, chart) && !release.kubeconfig().is_set();
    let is_its_app = |app: &AppView| app.chart() == Some(chart) && app.is_in_cluster();
    together([
        workload.all().map(|it| those(it, is_its_release)),
        workload.all().map(|it| those(it, is_its_app)),
    ])
}

fn those<V: std::ops::Deref<Target = Manifest>>(
    views: Result<Vec<V>, Unread>,
    is_sign: impl Fn(&V) -> bool,
) -> Signs {
    let signs = views?.into_iter().filter(is_sign);
    Ok(signs.map(|view| Manifest::clone(&view)).collect())
}
