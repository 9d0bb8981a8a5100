//! What is installed already, as far as the management cluster tells.

use std::ops::Deref;

use super::cluster_values::{cluster_values_if_readable, release_values};
use super::{ClusterState, Observed, Stop};
use crate::base::findings::Report;
use crate::base::kubernetes::labels;
use crate::base::yaml::Node;
use crate::live::LiveOptions;
use crate::model::contract::Key;
use crate::model::names::{ChartVersion, Namespace, organization_of};
use crate::model::request::{Cluster, Companion, Serving};
use crate::rules::companion::serving::PlatformValues;
use crate::rules::manifest::{AppView, HelmReleaseView, Manifest, OciRepositoryView, View};

/// A release of the agent platform's chart on the management cluster.
pub(crate) struct Platform {
    pub namespace: Option<Namespace>,
    pub version: Option<ChartVersion>,
    pub values: Node,
    /// Why `values` has only what stands in the release itself.
    pub unread_values: Option<String>,
    /// Whether it is only some cluster's slice, rather than the platform itself.
    pub is_slice: bool,
}

/// The releases and Apps that give this cluster the companion's function, and why there may be
/// more.
pub(crate) fn providers_of(
    state: &ClusterState<'_>,
    companion: Companion,
    cluster: &Cluster,
) -> Result<(Vec<Manifest>, Vec<String>), Stop> {
    let mut gaps = Vec::new();
    let releases = candidates::<HelmReleaseView>(state, cluster, &mut gaps);
    let apps = candidates::<AppView>(state, cluster, &mut gaps);
    let (releases, apps) = (releases?, apps?);
    let chart = companion.identifying_chart();
    let releases = releases.iter().filter(|release| {
        (companion == Companion::Serving && serves_models_on(release, state, cluster))
            || (installs(release, chart) && release_is_for(release, state, cluster))
    });
    let apps = apps
        .iter()
        .filter(|app| app.chart() == Some(chart) && app_is_for(app, state, cluster));
    let found = releases.map(Deref::deref).chain(apps.map(Deref::deref));
    Ok((found.cloned().collect(), gaps))
}

/// Whether the cluster is known to be the management cluster itself.
pub(crate) fn is_management_cluster(
    state: &ClusterState<'_>,
    options: &LiveOptions,
) -> Result<bool, Stop> {
    let mut pools = state.inventory.pools();
    if let Some(name) = pools.find_map(|pool| pool.value_of(Key::ManagementCluster)) {
        return Ok(name == state.name.as_str());
    }
    let values = cluster_values_if_readable(state, &mut Report::default())?;
    let in_values = values.and_then(|it| it.management_cluster().value());
    let name = in_values.or_else(|| options.management_cluster.clone());
    Ok(name.is_some_and(|name| name.as_str() == state.name.as_str()))
}

/// The platform's own release, or else a slice in the cluster's namespace, which has the platform's
/// identity and version. `gaps` gets the reasons why a release may have been missed.
pub(crate) fn platform(
    state: &ClusterState<'_>,
    gaps: &mut Vec<String>,
) -> Result<Option<Platform>, Stop> {
    let pick = |releases: Vec<HelmReleaseView>| {
        let candidates = releases.into_iter().filter(|release| {
            installs(release, Companion::Serving.chart()) && may_lend_identity(release, state)
        });
        candidates.min_by_key(|release| {
            let organization = release.namespace().and_then(organization_of);
            (is_slice(release), organization.is_some())
        })
    };
    // Looking in its usual place first spares listing all releases of the installation.
    let usual = pick(listed(state, Serving::NAMESPACE, gaps)?).filter(|it| !is_slice(it));
    let release = match usual {
        Some(release) => Some(release),
        None => pick(visible(state, gaps)?),
    };
    let Some(release) = &release else {
        return Ok(None);
    };
    let source: Option<OciRepositoryView> = match release.source_name().text() {
        Some(name) => state.seen.get(release.namespace(), name)?.if_readable(),
        None => None,
    };
    let pinned = source
        .as_ref()
        .and_then(|source| ChartVersion::from_tag(source.tag().text()?).ok());
    let (values, unread_values) = match release_values(state.seen, release) {
        // The identity may well stand inline, so an unreadable ConfigMap need not stop anything.
        Err(Stop::Refused(_)) => (
            release.inline_values().cloned().unwrap_or_default(),
            Some(format!(
                "a ConfigMap with values of {} cannot be read",
                &**release
            )),
        ),
        values => (values?, None),
    };
    Ok(Some(Platform {
        namespace: PlatformValues(&values)
            .target_namespace()
            .or(release.effective_target_namespace())
            .and_then(|namespace| namespace.parse().ok()),
        version: release.reported_version(source.as_ref()).or(pinned),
        values,
        unread_values,
        is_slice: is_slice(release),
    }))
}

/// What another organization has installed into a cluster has that organization's identity.
fn may_lend_identity(release: &HelmReleaseView, state: &ClusterState<'_>) -> bool {
    let values = release.inline_values().map(PlatformValues);
    let is_for_a_cluster = is_slice(release)
        || release.kubeconfig().is_set()
        || values.is_some_and(|values| values.target_cluster().is_some());
    release.namespace() == Some(&state.namespace) || !is_for_a_cluster
}

/// The objects that may install something into the cluster. For a workload cluster, they lie beside
/// its kubeconfig.
fn candidates<V: View>(
    state: &ClusterState<'_>,
    cluster: &Cluster,
    gaps: &mut Vec<String>,
) -> Result<Vec<V>, Stop> {
    if cluster.is_management_cluster() {
        visible(state, gaps)
    } else {
        listed(state, &state.namespace, gaps)
    }
}

/// The objects of all namespaces if the account may list those, and otherwise of the cluster's.
fn visible<V: View>(state: &ClusterState<'_>, gaps: &mut Vec<String>) -> Result<Vec<V>, Stop> {
    match state.seen.list(None)? {
        Observed::Forbidden(read) => {
            gaps.push(state.seen.why_unread(&read));
            listed(state, &state.namespace, gaps)
        }
        everywhere => Ok(everywhere.if_readable().unwrap_or_default()),
    }
}

fn listed<V: View>(
    state: &ClusterState<'_>,
    namespace: &str,
    gaps: &mut Vec<String>,
) -> Result<Vec<V>, Stop> {
    let objects = state.seen.list(Some(namespace))?;
    if let Observed::Forbidden(read) = &objects {
        gaps.push(state.seen.why_unread(read));
    }
    Ok(objects.if_readable().unwrap_or_default())
}

/// Whether any name that could tell the release's chart is `chart`, or ends with `-<chart>`.
pub(crate) fn installs(release: &HelmReleaseView, chart: &str) -> bool {
    let names = [
        release.name(),
        release.label(labels::CHART),
        release.template_chart().text(),
        release.source_name().text(),
    ];
    let mut prefixes = names
        .into_iter()
        .filter_map(|name| name?.strip_suffix(chart));
    prefixes.any(|prefix| prefix.is_empty() || prefix.ends_with('-'))
}

fn release_is_for(release: &HelmReleaseView, state: &ClusterState<'_>, cluster: &Cluster) -> bool {
    if !release.kubeconfig().is_set() {
        return cluster.is_management_cluster();
    }
    release.namespace() == Some(&state.namespace)
        && release.kubeconfig_secret() == Some(state.name.kubeconfig_secret().as_str())
}

fn app_is_for(app: &AppView, state: &ClusterState<'_>, cluster: &Cluster) -> bool {
    if app.is_in_cluster() {
        return cluster.is_management_cluster();
    }
    let names_cluster = app.kubeconfig_secret() == Some(state.name.kubeconfig_secret().as_str())
        || app.label(labels::CLUSTER) == Some(state.name.as_str());
    app.namespace() == Some(&state.namespace) && names_cluster
}

fn serves_models_on(
    release: &HelmReleaseView,
    state: &ClusterState<'_>,
    cluster: &Cluster,
) -> bool {
    let Some(values) = release.inline_values().map(PlatformValues) else {
        return false;
    };
    let is_for_cluster = match values.target_cluster() {
        Some(name) => name == state.name.as_str() && release.namespace() == Some(&state.namespace),
        None => cluster.is_management_cluster(),
    };
    installs(release, Companion::Serving.chart()) && is_for_cluster && values.serves_models()
}

fn is_slice(release: &HelmReleaseView) -> bool {
    release
        .inline_values()
        .is_some_and(|values| PlatformValues(values).is_slice())
}
