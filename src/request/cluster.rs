use crate::contract::{Cilium, ClusterValues, Kubelet, Mirrors, Proxy, RegistryCredential, Switch, rules};
use crate::findings::{Code, Findings};
use crate::names::{
    ClusterName, Domain, KubernetesVersion, Namespace, ObjectName, Organization, OwnerApiVersion, RegistryEndpoint,
    RegistryHost, Uid,
};
use crate::record::{Optional, Read, Slot, Table, record};

record! {
    /// The facts of the cluster that the pools join.
    pub struct Cluster {
        /// The name of the Cluster object.
        name / with_name("name"): Required<ClusterName>,
        /// The organization that owns the cluster.
        organization / with_organization("organization"): Required<Organization>,
        /// The Cluster's namespace, if it is not `org-<organization>`.
        namespace / with_namespace("namespace"): Optional<Namespace>,
        /// The installation's base domain.
        base_domain / with_base_domain("baseDomain"): Required<Domain>,
        /// The management cluster's name.
        management_cluster / with_management_cluster("managementCluster"): Required<ObjectName>,
        /// The Kubernetes version that the control plane runs. No pool may be newer, or more than three minors older.
        control_plane_version / with_control_plane_version("controlPlaneVersion"): Required<KubernetesVersion>,
        /// The Cluster's uid. With it, the objects are deleted with the cluster.
        uid / with_uid("uid"): Optional<Uid>,
        /// The Cluster's API version in the owner reference.
        owner_api_version / with_owner_api_version("ownerApiVersion"): Optional<OwnerApiVersion> = Cluster::OWNER_API_VERSIONS[0],
        /// Whether the nodes join Teleport. From chart 0.7.2 on they always do.
        teleport / with_teleport("teleport"): Optional<Switch>,
        /// The registry of the pause image.
        container_registry / with_container_registry("containerRegistry"): Optional<RegistryEndpoint>,
        /// The mirrors of each registry, in the order in which they are tried.
        registry_mirrors / with_registry_mirrors("registryMirrors"): Keyed<RegistryHost, Mirrors>,
        /// The login for each registry. It goes into each pool's Secret; known charts do not read it.
        registry_credentials / with_registry_credentials("registryCredentials"): Keyed<RegistryEndpoint, RegistryCredential>,
        /// The nodes' HTTP proxy.
        proxy / with_proxy("proxy"): Optional<Proxy>,
        /// The cluster's Cilium settings.
        cilium / with_cilium("cilium"): Optional<Cilium>,
        /// The cluster's kubelet settings.
        kubelet / with_kubelet("kubelet"): Optional<Kubelet>,
    }
}

impl Cluster {
    /// The versions known to be served; the first is the default.
    pub(crate) const OWNER_API_VERSIONS: [&str; 2] = ["cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta2"];

    /// A cluster with the facts that every pool needs.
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
            ..Self::stand_in("")
        }
    }

    pub(crate) fn effective_namespace(&self) -> Namespace {
        self.namespace().cloned().unwrap_or_else(|| self.organization().namespace())
    }

    /// `<cluster>.<baseDomain>`.
    pub(crate) fn domain(&self) -> String {
        format!("{}.{}", self.name(), self.base_domain())
    }

    /// Whether it is the management cluster itself.
    pub(crate) fn is_own(&self) -> bool {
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

    pub(super) fn check(&self, pools_refer_to_values: bool, findings: &mut Findings) {
        rules::check_cluster(&self.values(), pools_refer_to_values, findings);
        if let (Some(namespace), Some(organization)) = (self.namespace(), self.organization.get()) {
            organization.check_namespace(namespace.as_str(), "cluster.namespace", findings);
        }
        if self.owner_api_version.text().is_some_and(|version| !Self::OWNER_API_VERSIONS.contains(&version)) {
            let message = "if the server does not serve this version, the objects outlive the cluster";
            findings
                .warning(Code::DoubtfulValue, "cluster.ownerApiVersion", message)
                .help(format!("the usual one is `{}`", Self::OWNER_API_VERSIONS[0]));
        }
    }
}

impl Organization {
    pub(crate) fn namespace(&self) -> Namespace {
        Namespace(["org-", self.as_str()].concat().into())
    }

    pub(crate) fn check_namespace(&self, namespace: &str, path: &str, findings: &mut Findings) {
        if namespace.strip_prefix("org-") != Some(self.as_str()) {
            let message =
                format!("the nodes are labelled for organization {self}, whose namespace is {}", self.namespace());
            findings.warning(Code::NamespaceMismatch, path, message).help("check the organization and the namespace");
        }
    }
}
