//! The keys of labels and annotations, and who sets them.

/// The chart that a release installs.
pub(crate) const CHART: &str = "app.kubernetes.io/name";
pub(crate) const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
pub(crate) const CLUSTER: &str = "giantswarm.io/cluster";
pub(crate) const POOL: &str = "giantswarm.io/node-pool";
/// The labels that this library always sets.
pub(crate) const OWN: [&str; 4] = [CHART, MANAGED_BY, CLUSTER, POOL];

/// The namespace of the object that one of Crossplane's cluster-scoped `Object`s wraps.
pub(crate) const NAMESPACE: &str = "gpu-pool-composer/namespace";

/// The labels in which a chart writes its own version on what it renders.
pub(crate) const CHART_VERSIONS: [&str; 2] = ["helm.sh/chart", "app.kubernetes.io/version"];

/// The name under which the API server records what this library writes.
pub(crate) const FIELD_MANAGER: &str = "gpu-pool-composer";

/// Flux names the HelmRelease that installed an object in these labels.
pub(crate) const RELEASE_NAME: &str = "helm.toolkit.fluxcd.io/name";
pub(crate) const RELEASE_NAMESPACE: &str = "helm.toolkit.fluxcd.io/namespace";
/// Flux names the Kustomization that applied an object in these labels.
pub(crate) const KUSTOMIZATION_NAME: &str = "kustomize.toolkit.fluxcd.io/name";
pub(crate) const KUSTOMIZATION_NAMESPACE: &str = "kustomize.toolkit.fluxcd.io/namespace";
/// Flux names the Kustomization or HelmRelease that applied an object in these labels.
pub(crate) const APPLIED_BY_FLUX: [&str; 2] = [KUSTOMIZATION_NAME, RELEASE_NAME];
/// Argo CD does the same in this annotation.
pub(crate) const APPLIED_BY_ARGO_CD: &str = "argocd.argoproj.io/tracking-id";
/// Before 3.0, Argo CD uses the first of these labels by default, and is often set to the second.
pub(crate) const TRACKED_BY_ARGO_CD: [&str; 2] =
    ["app.kubernetes.io/instance", "argocd.argoproj.io/instance"];

/// Crossplane names the composite that an object is composed for in this label.
pub(crate) const CROSSPLANE_COMPOSITE: &str = "crossplane.io/composite";
/// Karpenter does not evict a pod with this annotation, nor consolidate a node that has it.
pub(crate) const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";
/// A values Secret gets a new value in this annotation when its content changes, and its release
/// gets the same when Flux is asked to render it.
pub(crate) const ROTATION: &str = "gpu-pool-composer/rotation";

/// A release has this annotation from an upgrade that may replace its nodes, until their successors
/// have been seen.
pub(crate) const REPLACING: &str = "gpu-pool-composer/replacing";

/// A slice with this annotation was enabled by itself, and so outlives the cluster's last pool.
pub(crate) const STANDALONE: &str = "gpu-pool-composer/standalone";

/// A composite consents to the changes whose fingerprints this annotation lists, with commas.
pub(crate) const CONSENT: &str = "gpu-pool-composer/consent";

const OTHER_TOOL_PREFIXES: [&str; 5] = [
    "kubectl.kubernetes.io/",
    "meta.helm.sh/",
    "reconcile.fluxcd.io/forceAt",
    super::flux::REQUESTED_AT,
    super::flux::RESET_AT,
];

/// Whether a tool puts this label or annotation on a live object, so that it is no part of a
/// request.
pub(crate) fn is_set_by_tool(key: &str) -> bool {
    // As prefixes, Flux's two also cover its `namespace` labels.
    let mut prefixes = APPLIED_BY_FLUX
        .iter()
        .chain(&[APPLIED_BY_ARGO_CD, REPLACING, ROTATION, STANDALONE])
        .chain(&OTHER_TOOL_PREFIXES);
    prefixes.any(|prefix| key.starts_with(prefix))
}

/// The tool that writes under this field manager's name. These tools set no label of their own.
pub(crate) fn delivery_tool(manager: &str) -> Option<&'static str> {
    // Terraform comes first, since its provider is called `terraform-provider-kubernetes`.
    const TOOLS: [(&str, &str); 5] = [
        ("terraform", "Terraform"),
        ("opentofu", "Terraform"),
        ("pulumi", "Pulumi"),
        ("crossplane", "Crossplane"),
        ("provider-kubernetes", "Crossplane"),
    ];
    let manager = manager.to_ascii_lowercase();
    // What follows a slash is the name of one of the tool's objects.
    let program = manager.split('/').next()?;
    let (_, tool) = TOOLS.iter().find(|(word, _)| program.contains(word))?;
    Some(tool)
}
