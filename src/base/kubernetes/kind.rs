//! The kinds of object that this library reads or writes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    App,
    ArtifactGenerator,
    AwsCluster,
    Cluster,
    ClusterIssuer,
    ClusterPolicy,
    ConfigMap,
    CustomResourceDefinition,
    DaemonSet,
    Deployment,
    Event,
    FluxKustomization,
    GpuCluster,
    HelmChart,
    HelmRelease,
    InferenceService,
    Job,
    KarpenterMachinePool,
    KubeadmConfig,
    KubeadmControlPlane,
    LlmInferenceService,
    LlmInferenceServiceConfig,
    MachinePool,
    Namespace,
    Node,
    NodeClaim,
    NodePool,
    OciRepository,
    PersistentVolume,
    PersistentVolumeClaim,
    Pod,
    Release,
    ResourceSet,
    ResourceSetInputProvider,
    Secret,
    ServiceAccount,
    StorageClass,
    VultrCluster,
}

impl Kind {
    /// The kind with this plural, if it is one of Kubernetes' own that this library lists.
    pub fn built_in(resource: &str) -> Option<Self> {
        [
            Self::ConfigMap,
            Self::DaemonSet,
            Self::Deployment,
            Self::Event,
            Self::Job,
            Self::Node,
            Self::PersistentVolumeClaim,
            Self::Pod,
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
            Self::ClusterIssuer => "ClusterIssuer",
            Self::ClusterPolicy => "ClusterPolicy",
            Self::ConfigMap => "ConfigMap",
            Self::CustomResourceDefinition => "CustomResourceDefinition",
            Self::DaemonSet => "DaemonSet",
            Self::Deployment => "Deployment",
            Self::Event => "Event",
            Self::FluxKustomization => "Kustomization",
            Self::GpuCluster => "GPUCluster",
            Self::HelmChart => "HelmChart",
            Self::HelmRelease => "HelmRelease",
            Self::InferenceService => "InferenceService",
            Self::Job => "Job",
            Self::KarpenterMachinePool => "KarpenterMachinePool",
            Self::KubeadmConfig => "KubeadmConfig",
            Self::KubeadmControlPlane => "KubeadmControlPlane",
            Self::LlmInferenceService => "LLMInferenceService",
            Self::LlmInferenceServiceConfig => "LLMInferenceServiceConfig",
            Self::MachinePool => "MachinePool",
            Self::Namespace => "Namespace",
            Self::Node => "Node",
            Self::NodeClaim => "NodeClaim",
            Self::NodePool => "NodePool",
            Self::OciRepository => "OCIRepository",
            Self::PersistentVolume => "PersistentVolume",
            Self::PersistentVolumeClaim => "PersistentVolumeClaim",
            Self::Pod => "Pod",
            Self::Release => "Release",
            Self::ResourceSet => "ResourceSet",
            Self::ResourceSetInputProvider => "ResourceSetInputProvider",
            Self::Secret => "Secret",
            Self::ServiceAccount => "ServiceAccount",
            Self::StorageClass => "StorageClass",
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
            Self::ClusterIssuer => &["cert-manager.io/v1"],
            Self::ClusterPolicy => &["nvidia.com/v1"],
            Self::ConfigMap
            | Self::Event
            | Self::Namespace
            | Self::Node
            | Self::PersistentVolume
            | Self::PersistentVolumeClaim
            | Self::Pod
            | Self::Secret
            | Self::ServiceAccount => &["v1"],
            Self::CustomResourceDefinition => &["apiextensions.k8s.io/v1"],
            Self::DaemonSet | Self::Deployment => &["apps/v1"],
            Self::FluxKustomization => &["kustomize.toolkit.fluxcd.io/v1"],
            Self::GpuCluster => &["gpu-pool-composer.fn.crossplane.io/v1alpha1"],
            Self::HelmRelease => &["helm.toolkit.fluxcd.io/v2"],
            Self::HelmChart | Self::OciRepository => &["source.toolkit.fluxcd.io/v1"],
            Self::InferenceService => &["serving.kserve.io/v1beta1"],
            Self::Job => &["batch/v1"],
            Self::KarpenterMachinePool => &["infrastructure.cluster.x-k8s.io/v1alpha1"],
            Self::KubeadmConfig => &["bootstrap.cluster.x-k8s.io/v1beta2"],
            Self::KubeadmControlPlane => &["controlplane.cluster.x-k8s.io/v1beta2"],
            Self::LlmInferenceService | Self::LlmInferenceServiceConfig => {
                &["serving.kserve.io/v1alpha2", "serving.kserve.io/v1alpha1"]
            }
            Self::NodeClaim | Self::NodePool => &["karpenter.sh/v1"],
            Self::Release => &["release.giantswarm.io/v1alpha1"],
            Self::ResourceSet | Self::ResourceSetInputProvider => &["fluxcd.controlplane.io/v1"],
            Self::StorageClass => &["storage.k8s.io/v1"],
            Self::VultrCluster => &["infrastructure.modelplane.ai/v1alpha1"],
        }
    }

    /// The API version that this library writes.
    pub const fn api_version(self) -> &'static str {
        self.api_versions()[0]
    }

    /// The name of a custom kind's CustomResourceDefinition.
    pub fn definition(self) -> String {
        let group = self.group().unwrap_or_default();
        format!("{}.{group}", resource_of(self.name()))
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
        None if kind.ends_with('s') => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}
