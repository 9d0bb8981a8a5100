//! What is installed already, as far as the management cluster tells.

use super::layers::release_values;
use super::observe::{Kind, Stop};
use super::scene::Scene;
use crate::inspect::{Manifest, reported_version};
use crate::names::ChartVersion;
use crate::request::{CHART_LABEL, CLUSTER_LABEL, Cluster, Role};
use crate::yaml::Node;

const SERVING_CONTROLLER: &str = "kserve-llmisvc-resources";

/// The agent platform's own release on the management cluster.
pub(super) struct Platform {
    pub namespace: String,
    pub version: Option<ChartVersion>,
    pub values: Node,
}

/// Those of all namespaces if the account may list them, else those of the cluster's.
fn everywhere<'a>(scene: &Scene<'a>, kind: Kind<'_>) -> Result<&'a [Manifest], Stop> {
    match scene.seen.try_list(kind, "")? {
        Ok(objects) => Ok(objects),
        Err(_) => Ok(scene.seen.try_list(kind, scene.namespace)?.unwrap_or_default()),
    }
}

fn installs(release: &Manifest, chart: &str) -> bool {
    let names = [
        release.name(),
        release.label(CHART_LABEL).unwrap_or_default(),
        release.text("spec.chart.spec.chart"),
        release.text("spec.chartRef.name"),
    ];
    names.iter().any(|name| name.strip_suffix(chart).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('-')))
}

/// The HelmRelease or App, by kind and name, that installs `chart` into this cluster rather than into another.
fn installer_of(scene: &Scene<'_>, chart: &str, cluster: &Cluster) -> Result<Option<String>, Stop> {
    let (kubeconfig, is_own) = (cluster.name().kubeconfig_secret(), cluster.is_own());
    let is_beside = |object: &Manifest| object.namespace() == scene.namespace;
    let release =
        everywhere(scene, Kind::HELM_RELEASE)?.iter().filter(|release| installs(release, chart)).find(|release| {
            match release.node.text_at("spec.kubeConfig.secretRef.name") {
                Some(secret) => is_beside(release) && secret == kubeconfig,
                None => is_own && release.node.at("spec.kubeConfig").is_none(),
            }
        });
    let app = everywhere(scene, Kind::APP)?
        .iter()
        .filter(|app| app.text("spec.name").trim_end_matches("-app") == chart)
        .find(|app| {
            let is_named =
                app.text("spec.kubeConfig.secret.name") == kubeconfig || app.label(CLUSTER_LABEL) == Some(scene.name);
            if app.is_on("spec.kubeConfig.inCluster") { is_own } else { is_beside(app) && is_named }
        });
    Ok(release.or(app).map(|object| format!("{} {}/{}", object.kind(), object.namespace(), object.name())))
}

/// What provides the operator or the serving layer, by kind and name.
pub(super) fn provider_of(scene: &Scene<'_>, role: Role, cluster: &Cluster) -> Result<Option<String>, Stop> {
    if let Some(named) = scene.object("HelmRelease", &role.companion_of(scene.name))? {
        return Ok(Some(format!("HelmRelease {}", named.name())));
    }
    if role == Role::Operator {
        return installer_of(scene, role.chart(), cluster);
    }
    let serves_here = |release: &&Manifest| {
        let is_here = release
            .node
            .text_at("spec.values.gitops.target.name")
            .map_or(cluster.is_own(), |name| name == scene.name && release.namespace() == scene.namespace);
        installs(release, role.chart()) && is_here && release.is_on("spec.values.components.modelServing.enabled")
    };
    match everywhere(scene, Kind::HELM_RELEASE)?.iter().find(serves_here) {
        Some(platform) => Ok(Some(format!("HelmRelease {}/{}", platform.namespace(), platform.name()))),
        None => installer_of(scene, SERVING_CONTROLLER, cluster),
    }
}

/// The platform's release, else any cluster's slice, which has the platform's identity and version.
pub(super) fn platform(scene: &Scene<'_>) -> Result<Option<(Platform, bool)>, Stop> {
    let releases =
        everywhere(scene, Kind::HELM_RELEASE)?.iter().filter(|release| installs(release, Role::Serving.chart()));
    let is_slice = |release: &Manifest| release.node.at("spec.values.gitops.target.kubeConfig").is_some();
    let Some(release) = releases.min_by_key(|release| is_slice(release)) else { return Ok(None) };
    let source =
        scene.seen.get_if_allowed(Kind::OCI_REPOSITORY, release.namespace(), release.text("spec.chartRef.name"))?;
    let pinned = source.and_then(|source| ChartVersion::from_tag(source.text("spec.ref.tag")).ok());
    let values = match release_values(scene.seen, release) {
        Err(Stop::Refused(_)) => release.node.at("spec.values").cloned().unwrap_or_default(),
        values => values?,
    };
    let namespace = release.node.text_at("spec.targetNamespace").unwrap_or(release.namespace()).into();
    Ok(Some((Platform { namespace, version: reported_version(release, source).or(pinned), values }, is_slice(release))))
}
