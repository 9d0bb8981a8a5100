//! The chart's nested blocks, which a request and a values file spell alike. An unset key takes the
//! chart's default.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

use crate::base::decode::{Decode, Decoder, List, Outline, bounded, choice, record};
use crate::base::yaml::{At, Node};
use crate::model::names::{
    Credential, DownloadUrl, DriverBranch, ImageReference, NoProxy, OptionalName, ProxyUrl,
    RegistryEndpoint, VolumeSize,
};

record!(
    /// A setting that is on or off.
    #[derive(Default)]
    pub struct Switch {
        /// Whether it is on.
        #[field(key = "enabled")]
        enabled: Optional<bool>,
    }
);

impl Switch {
    /// A switch in the given position.
    pub fn new(enabled: bool) -> Self {
        Self {
            enabled: enabled.into(),
        }
    }
}

record!(
    /// The HTTP proxy of a cluster's nodes.
    #[derive(Default)]
    pub struct Proxy {
        /// Sends containerd, the kubelet and the bootstrap through the proxy.
        #[field(key = "enabled", setter = with_enabled, default = false)]
        enabled: Optional<bool>,
        /// The proxy for HTTP. With a password in it, it goes into the pool's Secret.
        #[field(key = "httpProxy", setter = with_http_proxy)]
        http_proxy: Optional<ProxyUrl>,
        /// The proxy for HTTPS. With a password in it, it goes into the pool's Secret.
        #[field(key = "httpsProxy", setter = with_https_proxy)]
        https_proxy: Optional<ProxyUrl>,
        /// Everything that is reached directly, the cluster's own domain and CIDR blocks included.
        #[field(key = "noProxy", setter = with_no_proxy)]
        no_proxy: Optional<NoProxy>,
    }
);

record!(
    /// The login for one registry.
    #[derive(Default)]
    pub struct RegistryCredential {
        /// `username:password` in base64.
        #[field(key = "auth", setter = with_auth)]
        auth: Optional<Credential>,
        /// The password.
        #[field(key = "password", setter = with_password)]
        password: Optional<Credential>,
        /// The user name.
        #[field(key = "username", setter = with_username)]
        username: Optional<Credential>,
    }
);

/// The mirrors of one registry, in the order in which they are tried. Collect it from
/// [`RegistryEndpoint`]s.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Mirrors(pub(crate) List<RegistryEndpoint>);

impl Mirrors {
    /// The mirrors.
    pub fn endpoints(&self) -> &[RegistryEndpoint] {
        &self.0.items
    }
}

impl FromIterator<RegistryEndpoint> for Mirrors {
    fn from_iter<I: IntoIterator<Item = RegistryEndpoint>>(endpoints: I) -> Self {
        Self(List::from_iter(endpoints))
    }
}

impl Decode for Mirrors {
    const OUTLINE: Outline = RegistryEndpoint::OUTLINE;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        decoder.decode(node, at).map(Self)
    }

    fn placeholder(_: &str) -> Self {
        Self::default()
    }
}

impl JsonSchema for Mirrors {
    fn schema_name() -> Cow<'static, str> {
        "Mirrors".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<RegistryEndpoint>::json_schema(generator)
    }
}

record!(
    /// The cluster's Cilium settings.
    #[derive(Default)]
    pub struct Cilium {
        /// How pods get their addresses.
        #[field(key = "ipamMode", setter = with_ipam_mode, default = "kubernetes")]
        ipam_mode: Optional<IpamMode>,
    }
);

choice! {
    /// How Cilium gives pods their addresses.
    pub enum IpamMode: "an IPAM mode" {
        /// From the node's pod CIDR.
        Kubernetes = "kubernetes",
        /// From EC2 network interfaces.
        Eni = "eni",
    }
}

record!(
    /// The cluster's kubelet settings.
    #[derive(Default)]
    pub struct Kubelet {
        /// The most pods on one node.
        #[field(key = "maxPods", setter = with_max_pods, default = 110)]
        max_pods: Optional<MaxPods>,
    }
);

bounded! {
    /// The most pods on one node. It stays below a million, which Helm would print as `1e+06`.
    pub MaxPods, 1..=999_999
}

bounded! {
    /// The fewest nodes. A pool always scales to zero.
    pub MinSize, 0..=0
}

choice! {
    /// Which nodes Karpenter removes.
    pub enum ConsolidationPolicy: "a consolidation policy" {
        /// Only nodes without workloads.
        WhenEmpty = "WhenEmpty",
        /// Also nodes whose workloads would fit a cheaper size. Those workloads are evicted.
        WhenEmptyOrUnderutilized = "WhenEmptyOrUnderutilized",
    }
}

record!(
    /// A node's disks.
    #[derive(Default)]
    pub struct Volumes {
        /// The size of the root volume.
        #[field(key = "root", setter = with_root, default = "15Gi")]
        root: Optional<VolumeSize>,
        /// The size of `/var/log`.
        #[field(key = "log", setter = with_log, default = "30Gi")]
        log: Optional<VolumeSize>,
        /// Where `/var/lib`, and with it every container image, lives.
        #[field(key = "libSource", setter = with_lib_source, default = "instance-store")]
        lib_source: Optional<LibSource>,
        /// The size of `/var/lib` on EBS.
        #[field(key = "lib", setter = with_lib, default = "200Gi")]
        lib: Optional<VolumeSize>,
        /// The throughput of `/var/lib` on EBS in MiB/s, at most a quarter of its IOPS.
        #[field(key = "libThroughput", setter = with_lib_throughput, default = 500)]
        lib_throughput: Optional<LibThroughput>,
        /// The IOPS of `/var/lib` on EBS.
        #[field(key = "libIops", setter = with_lib_iops, default = 4000)]
        lib_iops: Optional<LibIops>,
    }
);

choice! {
    /// Where `/var/lib` lives.
    pub enum LibSource: "a source for /var/lib" {
        /// The instance's first NVMe disk.
        InstanceStore = "instance-store",
        /// A gp3 volume.
        Ebs = "ebs",
    }
}

bounded! {
    /// A gp3 volume's throughput in MiB/s.
    pub LibThroughput, 125..=1000
}

bounded! {
    /// A gp3 volume's IOPS.
    pub LibIops, 3000..=16000
}

record!(
    /// The settings that launch a first node when the pool is installed.
    #[derive(Default)]
    pub struct Prewarm {
        /// Holds one GPU with a placeholder Job. It works only on the management cluster itself.
        #[field(key = "enabled", setter = with_enabled, default = false)]
        enabled: Optional<bool>,
        /// How long the placeholder waits for a workload.
        #[field(key = "holdMinutes", setter = with_hold_minutes, default = 15)]
        hold_minutes: Optional<HoldMinutes>,
        /// The placeholder's image, which needs only `sleep`.
        #[field(
            key = "image",
            setter = with_image,
            default = "gsoci.azurecr.io/giantswarm/alpine:3.24.2"
        )]
        image: Optional<ImageReference>,
        /// An existing PriorityClass with a negative value, so that any workload evicts the
        /// placeholder.
        #[field(
            key = "priorityClassName",
            setter = with_priority_class_name,
            default = "agent-platform-prewarm-placeholder"
        )]
        priority_class_name: Optional<OptionalName>,
    }
);

bounded! {
    /// How many minutes a prewarmed node is held.
    pub HoldMinutes, 1..=1440
}

record!(
    /// How a node gets its NVIDIA driver.
    #[derive(Default)]
    pub struct NvidiaDriver {
        /// Whether the driver is downloaded or compiled.
        #[field(key = "source", setter = with_source, default = "flatcar-sysext")]
        source: Optional<DriverSource>,
        /// The branch of the downloaded driver.
        #[field(key = "branch", setter = with_branch, default = "570")]
        branch: Optional<DriverBranch>,
        /// A directory to download the driver from, where Flatcar's release server is out of reach.
        #[field(key = "baseURL", setter = with_base_url)]
        base_url: Optional<DownloadUrl>,
    }
);

choice! {
    /// Where the NVIDIA driver comes from.
    pub enum DriverSource: "a driver source" {
        /// Flatcar's prebuilt system extension, from Flatcar 4344.0.0 on.
        FlatcarSysext = "flatcar-sysext",
        /// Compiled at each node's first boot, which takes minutes.
        ImageBuild = "image-build",
    }
}
