//! The kinds of object that this library reads or writes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    App,
    ArtifactGenerator,
    AwsCluster,
    Cluster,
    ConfigMap,
    FluxKustomization,
    HelmChart,
    HelmRelease,
    Job,
    MachinePool,
    OciRepository,
    Release,
    ResourceSet,
    ResourceSetInputProvider,
    Secret,
    ServiceAccount,
    VultrCluster,
}

impl Kind {
    /// The kind with this plural, if it is one of Kubernetes' own rather than a custom one.
    pub fn built_in(resource: &str) -> Option<Self> {
        [
            Self::ConfigMap,
            Self::Job,
            Self::Secret,
            Self::ServiceAccount,
        ]
        .into_iter()
        .find(|kind| resource_of(kind.name()) == resource)
    }

    /// The value of an object's `kind`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::App => "App",
            Self::ArtifactGenerator => "ArtifactGenerator",
            Self::AwsCluster => "AWSCluster",
            Self::Cluster => "Cluster",
            Self::ConfigMap => "ConfigMap",
            Self::FluxKustomization => "Kustomization",
            Self::HelmChart => "HelmChart",
            Self::HelmRelease => "HelmRelease",
            Self::Job => "Job",
            Self::MachinePool => "MachinePool",
            Self::OciRepository => "OCIRepository",
            Self::Release => "Release",
            Self::ResourceSet => "ResourceSet",
            Self::ResourceSetInputProvider => "ResourceSetInputProvider",
            Self::Secret => "Secret",
            Self::ServiceAccount => "ServiceAccount",
            Self::VultrCluster => "VultrCluster",
        }
    }

    /// The API versions that a server may serve it under, in the order in which they are tried.
    pub const fn api_versions(self) -> &'static [&'static str] {
        match self {
            Self::App => &["application.giantswarm.io/v1alpha1"],
            Self::ArtifactGenerator => &["source.extensions.fluxcd.io/v1beta1"],
            Self::AwsCluster => &["infrastructure.cluster.x-k8s.io/v1beta2"],
            // The newer one comes first, because an owner whose version is not served any more
            // collects nothing.
            Self::Cluster | Self::MachinePool => {
                &["cluster.x-k8s.io/v1beta2", "cluster.x-k8s.io/v1beta1"]
            }
            Self::ConfigMap | Self::Secret | Self::ServiceAccount => &["v1"],
            Self::FluxKustomization => &["kustomize.toolkit.fluxcd.io/v1"],
            Self::HelmRelease => &["helm.toolkit.fluxcd.io/v2"],
            Self::HelmChart | Self::OciRepository => &["source.toolkit.fluxcd.io/v1"],
            Self::Job => &["batch/v1"],
            Self::Release => &["release.giantswarm.io/v1alpha1"],
            Self::ResourceSet | Self::ResourceSetInputProvider => &["fluxcd.controlplane.io/v1"],
            Self::VultrCluster => &["infrastructure.modelplane.ai/v1alpha1"],
        }
    }

    /// The API version that this library writes.
    pub const fn api_version(self) -> &'static str {
        self.api_versions()[0]
    }

    /// Its API group. The core group has no name.
    pub fn group(self) -> Option<&'static str> {
        group_of(self.api_version())
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// The group of an API version. The core group has no name.
pub(crate) fn group_of(api_version: &str) -> Option<&str> {
    api_version.rsplit_once('/').map(|(group, _)| group)
}

/// The plural of a kind's name, as it stands in the API server's URLs.
pub(crate) fn resource_of(kind: &str) -> String {
    let kind = kind.to_ascii_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None => format!("{kind}s"),
    }
}
