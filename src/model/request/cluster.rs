//! The cluster that a request's pools join.

use crate::base::decode::{Field, Optional, Table, record};
use crate::base::findings::{Code, Report};
use crate::base::kubernetes::Kind;
use crate::model::contract::rules::WithUnseenValues;
use crate::model::contract::{
    Cilium, ClusterValues, Kubelet, Mirrors, Proxy, RegistryCredential, Switch, rules,
};
use crate::model::names::{
    ClusterName, Domain, KubernetesVersion, Namespace, ObjectName, Organization, OwnerApiVersion,
    Region, RegistryEndpoint, RegistryHost, Uid, organization_of,
};

record!(
    /// The facts of the cluster that the pools join.
    pub struct Cluster {
        /// The name of the Cluster object.
        #[field(key = "name", setter = with_name)]
        name: Required<ClusterName>,
        /// The organization that owns the cluster.
        #[field(key = "organization", setter = with_organization)]
        organization: Required<Organization>,
        /// The Cluster's namespace, if it is not `org-<organization>`.
        #[field(key = "namespace", setter = with_namespace)]
        namespace: Optional<Namespace>,
        /// The installation's base domain.
        #[field(key = "baseDomain", setter = with_base_domain)]
        base_domain: Required<Domain>,
        /// The management cluster's name.
        #[field(key = "managementCluster", setter = with_management_cluster)]
        management_cluster: Required<ObjectName>,
        /// The Kubernetes version that the control plane runs. No pool may be newer, and each
        /// should have its minor.
        #[field(key = "controlPlaneVersion", setter = with_control_plane_version)]
        control_plane_version: Required<KubernetesVersion>,
        /// The cluster's AWS region, for prices and offerings. Without it, the pools' zones tell
        /// it.
        #[field(key = "region", setter = with_region)]
        region: Optional<Region>,
        /// The Cluster's uid. With it, the objects are deleted with the cluster.
        #[field(key = "uid", setter = with_uid)]
        uid: Optional<Uid>,
        /// The Cluster's API version in the owner reference.
        #[field(
            key = "ownerApiVersion",
            setter = with_owner_api_version,
            default = "cluster.x-k8s.io/v1beta1",
            constant = OWNER_API_VERSION
        )]
        owner_api_version: Optional<OwnerApiVersion>,
        /// Whether the nodes join Teleport. From chart 0.7.2 on they always do.
        #[field(key = "teleport", setter = with_teleport)]
        teleport: Optional<Switch>,
        /// The registry of the pause image.
        #[field(
            key = "containerRegistry",
            setter = with_container_registry,
            default = "gsoci.azurecr.io"
        )]
        container_registry: Optional<RegistryEndpoint>,
        /// The mirrors of each registry, in the order in which they are tried.
        #[field(key = "registryMirrors", setter = with_registry_mirrors)]
        registry_mirrors: Keyed<RegistryHost, Mirrors>,
        /// The login for each registry. It goes into each pool's Secret; known charts do not read
        /// it.
        #[field(key = "registryCredentials", setter = with_registry_credentials)]
        registry_credentials: Keyed<RegistryEndpoint, RegistryCredential>,
        /// The nodes' HTTP proxy.
        #[field(key = "proxy", setter = with_proxy)]
        proxy: Optional<Proxy>,
        /// The cluster's Cilium settings.
        #[field(key = "cilium", setter = with_cilium)]
        cilium: Optional<Cilium>,
        /// The cluster's kubelet settings.
        #[field(key = "kubelet", setter = with_kubelet)]
        kubelet: Optional<Kubelet>,
    }
);

/// A cluster's namespace, its name, and its management cluster.
pub(crate) type ClusterIdentity = (Namespace, ClusterName, ObjectName);

impl Cluster {
    /// A cluster with the facts that every pool needs.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::Cluster;
    ///
    /// let cluster = Cluster::new(
    ///     "wc1".parse()?,
    ///     "acme".parse()?,
    ///     "acme.example.io".parse()?,
    ///     "gazelle".parse()?,
    ///     "1.34.10".parse()?,
    /// )
    /// .with_uid("3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33".parse()?);
    /// assert_eq!(cluster.management_cluster().as_str(), "gazelle");
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    pub fn new(
        name: ClusterName,
        organization: Organization,
        base_domain: Domain,
        management_cluster: ObjectName,
        control_plane_version: KubernetesVersion,
    ) -> Self {
        Self {
            name: name.into(),
            organization: organization.into(),
            base_domain: base_domain.into(),
            management_cluster: management_cluster.into(),
            control_plane_version: control_plane_version.into(),
            ..Self::unset()
        }
    }

    pub(crate) fn effective_namespace(&self) -> Namespace {
        self.namespace()
            .cloned()
            .unwrap_or_else(|| self.organization().namespace())
    }

    /// What tells it from every other cluster.
    pub(crate) fn identity(&self) -> ClusterIdentity {
        (
            self.effective_namespace(),
            self.name().clone(),
            self.management_cluster().clone(),
        )
    }

    /// `<cluster>.<baseDomain>`.
    pub(crate) fn domain(&self) -> String {
        format!("{}.{}", self.name(), self.base_domain())
    }

    /// Whether it is the management cluster itself.
    pub(crate) fn is_management_cluster(&self) -> bool {
        self.name().as_str() == self.management_cluster().as_str()
    }

    /// The chart's `cluster` block, credentials included.
    pub(crate) fn values(&self) -> ClusterValues {
        ClusterValues {
            name: self.name.clone(),
            organization: self.organization.clone(),
            base_domain: self.base_domain.clone(),
            management_cluster: self.management_cluster.clone(),
            container_registry: self.container_registry.clone(),
            registry_mirrors: match &self.registry_mirrors {
                Optional::Unset => Table::default().into(),
                given => given.clone(),
            },
            registry_credentials: self.registry_credentials.clone(),
            proxy: self.proxy.clone(),
            cilium: self.cilium.clone(),
            kubelet: self.kubelet.clone(),
        }
    }

    pub(crate) fn check(&self, unseen: WithUnseenValues, report: &mut Report) {
        rules::check_cluster(&self.values(), unseen, report);
        if let (Some(namespace), Some(organization)) = (self.namespace(), self.organization.get()) {
            organization.check_namespace(namespace.as_str(), "cluster.namespace", report);
        }
        if self
            .owner_api_version
            .text()
            .is_some_and(|version| !Kind::Cluster.api_versions().contains(&version))
        {
            let message =
                "if the server does not serve this version, the objects outlive the cluster";
            report
                .warning(Code::DoubtfulValue, "cluster.ownerApiVersion", message)
                .help(format!("the usual one is `{}`", Self::OWNER_API_VERSION));
        }
    }
}

impl Organization {
    pub(crate) fn check_namespace(&self, namespace: &str, path: &'static str, report: &mut Report) {
        if organization_of(namespace) != Some(self.as_str()) {
            let message = format!(
                "the nodes are labelled for organization {self}, whose namespace is {}",
                self.namespace()
            );
            report
                .warning(Code::NamespaceMismatch, path, message)
                .help("check the organization and the namespace");
        }
    }
}
