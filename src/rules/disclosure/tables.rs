//! The harmless places of the documents that have no declared type.
//!
//! Each is a dotted path. `*` stands for any key, and a list takes no step.

pub(super) const ANY_OBJECT: &[&str] = &[
    "apiVersion",
    "kind",
    "metadata.labels.*",
    "metadata.name",
    "metadata.namespace",
    "metadata.ownerReferences.apiVersion",
    "metadata.ownerReferences.kind",
    "metadata.ownerReferences.name",
    "metadata.ownerReferences.uid",
];

/// Flux's sources other than the OCIRepository.
pub(super) const FLUX_SOURCE: &[&str] = &[
    "spec.certSecretRef.name",
    "spec.chart",
    "spec.interval",
    "spec.provider",
    "spec.reconcileStrategy",
    "spec.ref.branch",
    "spec.ref.commit",
    "spec.ref.name",
    "spec.ref.semver",
    "spec.ref.tag",
    "spec.secretRef.name",
    "spec.sourceRef.kind",
    "spec.sourceRef.name",
    "spec.sourceRef.namespace",
    "spec.timeout",
    "spec.type",
    "spec.url",
    "spec.valuesFiles",
    "spec.version",
];

/// kustomize's own file, and the `spec` of a Flux Kustomization.
pub(super) const KUSTOMIZATION: &[&str] = &[
    "bases",
    "buildMetadata",
    "components",
    "configMapGenerator.behavior",
    "configMapGenerator.envs",
    "configMapGenerator.files",
    "configMapGenerator.name",
    "configurations",
    "interval",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "patches.path",
    "patches.target.group",
    "patches.target.kind",
    "patches.target.name",
    "patches.target.namespace",
    "patches.target.version",
    "path",
    "postBuild.substituteFrom.kind",
    "postBuild.substituteFrom.name",
    "resources",
    "secretGenerator.behavior",
    "secretGenerator.name",
    "sourceRef.kind",
    "sourceRef.name",
    "sourceRef.namespace",
    "targetNamespace",
];

pub(super) const JSON_PATCH: &[&str] = &["from", "op", "path"];

/// The text in which the operator's values hold the device plugin's configuration.
pub(super) const PLUGIN_CONFIG: &str = "gpu-operator.devicePlugin.config.data.*";

/// What follows from the typed keys of `operator`. Switches need no entry.
pub(super) const OPERATOR_VALUES: &[&str] = &[
    "gpu-operator.daemonsets.tolerations.effect",
    "gpu-operator.daemonsets.tolerations.key",
    "gpu-operator.daemonsets.tolerations.operator",
    "gpu-operator.devicePlugin.config.data.*.sharing.*.resources.name",
    "gpu-operator.devicePlugin.config.data.*.sharing.*.resources.replicas",
    "gpu-operator.devicePlugin.config.data.*.version",
    "gpu-operator.devicePlugin.config.default",
    "gpu-operator.devicePlugin.config.name",
];

/// The same for the worker of feature discovery.
pub(super) const DISCOVERY_WORKER: &[&str] = &[
    "affinity.nodeAffinity.*.nodeSelectorTerms.matchExpressions.key",
    "affinity.nodeAffinity.*.nodeSelectorTerms.matchExpressions.operator",
    "affinity.nodeAffinity.*.nodeSelectorTerms.matchExpressions.values",
    "config.core.sleepInterval",
    "tolerations.effect",
    "tolerations.key",
    "tolerations.operator",
];

/// What follows from the typed keys of `serving`.
pub(super) const SERVING_VALUES: &[&str] = &[
    "gateway.jwksEgress.namespace",
    "gateway.jwksEgress.port",
    "gatewayApi.gateway.tls.secretName",
    "gitops.target.kubeConfig.secretRef.name",
    "gitops.target.name",
    "gitops.targetNamespace",
    "global.domain",
    "global.identity.clientId",
    "global.identity.existingSecret",
    "global.identity.issuerUrl",
    "modelServing.cache.pvc.name",
    "modelServing.gpuPool.nodeSelector.*",
    "modelServing.gpuPool.taint.effect",
    "modelServing.gpuPool.taint.key",
    "modelServing.gpuPool.taint.value",
    "modelServing.modelsGateway.jwtAuthentication.jwks.host",
    "modelServing.modelsGateway.jwtAuthentication.jwks.port",
    "modelServing.modelsGateway.tls.issuerRef.name",
    "modelServing.networkPolicy.additionalIngressNamespaces",
    "modelServing.serving.nodeSelector.*",
    "modelServing.serving.runtimeClassName",
];

/// model-manager's backend document.
pub(super) const BACKEND: &[&str] = &[
    "spec.kind",
    "spec.kserve.discovery.namespace",
    "spec.kserve.target.apiServer",
    "spec.kserve.target.cluster",
    "spec.kserve.target.organization",
    "spec.kserve.target.servingNamespace",
    "spec.source",
];

/// An instance type in the backend document.
pub(super) const INSTANCE: &[&str] = &[
    "gpuMemoryGiB",
    "gpus",
    "instanceType",
    "memoryGiB",
    "size",
    "usableMemoryGiB",
    "usableVcpu",
    "vcpu",
];

/// Whether the keys are exactly one of these paths.
pub(super) fn lists(paths: &[&str], keys: &[&str]) -> bool {
    paths.iter().any(|path| {
        let mut steps = path.split('.');
        let fits = |key: &&str| steps.next().is_some_and(|step| step == *key || step == "*");
        keys.iter().all(fits) && steps.next().is_none()
    })
}
