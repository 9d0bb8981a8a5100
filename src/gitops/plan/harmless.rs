//! The changes that are known to leave a pool alone. Any other stops a gate.

use serde_json::Value;

use crate::base::kubernetes::{Kind, flux};
use crate::base::yaml::{JsonPaths, Node};
use crate::gitops::repository::{FLUX_INSTANCE, Standing, Tie, instance_in_values};
use crate::rules::manifest::{
    ArtifactGeneratorView, Difference, FluxSourceView, Location, Manifest, comparable, differences,
};

/// How Flux goes about its work, in a release or in any source.
pub(super) const HARMLESS_ANYWHERE: &[&str] = &[
    "apiVersion",
    "kind",
    "metadata",
    "spec.interval",
    "spec.timeout",
    "spec.serviceAccountName",
];

pub(super) const HARMLESS_IN_RELEASE: &[&str] = &[
    "spec.chart.metadata",
    "spec.chart.spec.interval",
    "spec.chart.spec.verify",
    "spec.dependsOn",
    "spec.healthCheckExprs",
    "spec.install",
    "spec.maxHistory",
    "spec.persistentClient",
    "spec.rollback.cleanupOnFail",
    "spec.rollback.disableHooks",
    "spec.rollback.disableWait",
    "spec.rollback.disableWaitForJobs",
    "spec.rollback.timeout",
    "spec.test",
    "spec.uninstall",
    "spec.upgrade.chartNameChangeStrategy",
    "spec.upgrade.cleanupOnFail",
    "spec.upgrade.crds",
    "spec.upgrade.disableHooks",
    "spec.upgrade.disableOpenAPIValidation",
    "spec.upgrade.disableSchemaValidation",
    "spec.upgrade.disableTakeOwnership",
    "spec.upgrade.disableWait",
    "spec.upgrade.disableWaitForJobs",
    "spec.upgrade.remediation.ignoreTestFailures",
    "spec.upgrade.remediation.remediateLastFailure",
    "spec.upgrade.remediation.retries",
    "spec.upgrade.strategy",
    "spec.upgrade.timeout",
    "spec.waitStrategy",
];

/// How a source logs in, and whom it trusts.
pub(super) const HARMLESS_IN_SOURCE: &[&str] = &[
    "spec.certSecretRef",
    "spec.insecure",
    "spec.passCredentials",
    "spec.provider",
    "spec.proxySecretRef",
    "spec.secretRef",
    "spec.verify",
];

/// Resuming has a rule of its own.
const HARMLESS_IN_GROUND: &[&str] = &[
    "apiVersion",
    "metadata.labels",
    "spec.dependsOn",
    "spec.interval",
    "spec.refreshInterval",
    "spec.retryInterval",
    "spec.serviceAccountName",
    "spec.suspend",
    "spec.timeout",
    "spec.wait",
];

/// What is pruned, and another source, have rules of their own.
const HARMLESS_IN_FLUX_KUSTOMIZATION: &[&str] = &[
    "spec.deletionPolicy",
    "spec.healthCheckExprs",
    "spec.healthChecks",
    "spec.prune",
    "spec.sourceRef",
];

/// What these do to a pool shows in its built objects.
const SHOWN_BY_BUILD: &[&str] = &[
    "spec.artifacts",
    "spec.commonMetadata",
    "spec.components",
    "spec.ignore",
    "spec.ignoreMissingComponents",
    "spec.images",
    "spec.namePrefix",
    "spec.nameSuffix",
    "spec.patches",
    "spec.patchesJson6902",
    "spec.patchesStrategicMerge",
    "spec.path",
    "spec.postBuild",
    "spec.sparseCheckout",
    "spec.targetNamespace",
];

/// Which Flux runs, and how. Its sync counts through the source and Kustomization that it makes.
const HARMLESS_IN_FLUX_INSTANCE: &[&str] = &[
    "spec.cluster",
    "spec.commonMetadata",
    "spec.components",
    "spec.distribution",
    "spec.migrateResources",
    "spec.sharding",
    "spec.storage",
    "spec.sync",
];

/// A FluxInstance's patches on these change its controllers, and no route.
const KINDS_OF_CONTROLLERS: [&str; 7] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "Deployment",
    "NetworkPolicy",
    "Service",
    "ServiceAccount",
];

/// Values that say no more than if their field were absent, or that only prevent a failure.
const NEUTRAL: &[(&str, &str)] = &[
    ("spec.chart.spec.reconcileStrategy", "ChartVersion"),
    ("spec.layerSelector.mediaType", flux::CHART_LAYER),
    ("spec.layerSelector.operation", flux::COPY_LAYER),
    ("spec.reconcileStrategy", "ChartVersion"),
    ("spec.rollback.serverSideApply", "auto"),
    ("spec.type", "default"),
    ("spec.upgrade.remediation.strategy", "rollback"),
    ("spec.upgrade.serverSideApply", "auto"),
];

/// The changes in an object that a pool stands on, less the harmless ones.
pub(super) fn doubtful_changes(
    old: &Standing,
    new: &Standing,
    tie: Option<Tie>,
) -> Vec<Difference> {
    let (object, is_rated) = (&new.object, old.is_rated && new.is_rated);
    // A pool's own objects, and the variables that they take, are rated by what they give.
    let shows_in_pool =
        is_rated && matches!(tie, None | Some(Tie::Chart | Tie::Values | Tie::Variables));
    // Values that give a FluxInstance count through that.
    let installs_flux = [old, new]
        .iter()
        .all(|it| instance_in_values(&it.object).is_some());
    if old.object.node == object.node || shows_in_pool || installs_flux {
        return Vec::new();
    }
    let is_instance = object.kind_name() == Some(FLUX_INSTANCE);
    let own: &[&str] = match object {
        _ if object.is(Kind::FluxKustomization) => HARMLESS_IN_FLUX_KUSTOMIZATION,
        _ if object.is(Kind::ArtifactGenerator) => &[ArtifactGeneratorView::SOURCES],
        _ if object.is_flux_source() => HARMLESS_IN_SOURCE,
        _ if object.has_kind(Kind::HelmRelease) => HARMLESS_IN_RELEASE,
        _ if is_instance => HARMLESS_IN_FLUX_INSTANCE,
        _ => &[],
    };
    // Other tools take their orders from annotations.
    let is_understood =
        !own.is_empty() || tie == Some(Tie::Owner) || object.has_kind(Kind::ResourceSet);
    let metadata: &[&str] = if is_understood {
        &[Manifest::METADATA]
    } else {
        &[]
    };
    let shown = if is_rated { SHOWN_BY_BUILD } else { &[] };
    let mut changes = differences(&essence(&old.object), &essence(object));
    changes.retain(|change| {
        let is_mark_of_flux = change.path.to_string().contains(".fluxcd.io/")
            && change.path.starts_with(Manifest::METADATA);
        let is_listed = is_among(change, &[HARMLESS_IN_GROUND, own, metadata, shown]);
        let is_harmless = is_listed || is_mark_of_flux || (is_understood && is_neutral(change));
        !is_harmless
    });
    changes
}

/// The object with one spelling for all that means the same.
fn essence(object: &Manifest) -> Value {
    let mut essence = comparable(object);
    if object.is_flux_source() && object.node.at("spec.url").is_some() {
        essence.put("spec.url", FluxSourceView(object).address().into());
        essence.put("spec.ref", FluxSourceView(object).revision().into());
    } else if object.is(Kind::FluxKustomization) {
        let path = object.node.text_at("spec.path").unwrap_or_default();
        essence.put("spec.path", Location::default().join(path).as_str().into());
    } else if object.kind_name() == Some(FLUX_INSTANCE) {
        let is_on_controller = |patch: &&Node| {
            patch
                .text_at("target.kind")
                .is_some_and(|it| KINDS_OF_CONTROLLERS.contains(&it))
        };
        let patches = object.node.items_at("spec.kustomize.patches").iter();
        essence.put(
            "spec.kustomize.patches",
            patches
                .filter(|it| !is_on_controller(it))
                .map(Node::to_value)
                .collect(),
        );
    }
    essence
}

pub(super) fn is_among(change: &Difference, lists: &[&[&'static str]]) -> bool {
    lists
        .iter()
        .copied()
        .flatten()
        .any(|path| change.path.starts_with(*path))
}

pub(super) fn is_neutral(change: &Difference) -> bool {
    change
        .old
        .iter()
        .chain(&change.new)
        .all(|value| match value {
            Value::Null | Value::Bool(false) => true,
            Value::Array(items) => items.is_empty(),
            Value::Object(entries) => entries.is_empty(),
            Value::String(text) => {
                text.is_empty()
                    || NEUTRAL
                        .iter()
                        .any(|(path, it)| change.path.is(*path) && it == text)
            }
            _ => false,
        })
}
