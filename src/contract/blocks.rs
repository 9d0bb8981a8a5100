//! The chart's nested blocks, which a request and a values file spell alike. An unset key takes the chart's default.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;

use crate::names::{
    Credential, DownloadUrl, DriverBranch, ImageReference, NoProxy, OptionalName, ProxyUrl, RegistryEndpoint,
    VolumeSize,
};
use crate::record::{List, Read, Reader, bounded, choice, record};
use crate::yaml::{At, Node};

record! {
    /// Turns something on or off.
    #[derive(Default)]
    pub struct Switch {
        /// Whether it is on.
        enabled("enabled"): Optional<bool>,
    }
}

impl Switch {
    /// A switch in the given position.
    pub fn new(enabled: bool) -> Self {
        Self { enabled: enabled.into() }
    }
}

record! {
    /// The HTTP proxy of a cluster's nodes.
    #[derive(Default)]
    pub struct Proxy {
        /// Sends containerd, the kubelet and the bootstrap through the proxy.
        enabled / with_enabled("enabled"): Optional<bool>,
        /// The proxy for HTTP. With a password in it, it goes into the pool's Secret.
        http_proxy / with_http_proxy("httpProxy"): Optional<ProxyUrl>,
        /// The proxy for HTTPS. With a password in it, it goes into the pool's Secret.
        https_proxy / with_https_proxy("httpsProxy"): Optional<ProxyUrl>,
        /// Everything that is reached directly, the cluster's own domain and CIDR blocks included.
        no_proxy / with_no_proxy("noProxy"): Optional<NoProxy>,
    }
}

record! {
    /// The login for one registry.
    #[derive(Default)]
    pub struct RegistryCredential {
        /// `username:password` in base64.
        auth / with_auth("auth"): Optional<Credential>,
        /// The password.
        password / with_password("password"): Optional<Credential>,
        /// The user name.
        username / with_username("username"): Optional<Credential>,
    }
}

/// The mirrors of one registry, in the order in which they are tried. Collect it from [`RegistryEndpoint`]s.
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

impl Read for Mirrors {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        reader.read(node, at).map(Self)
    }

    fn stand_in(_: &str) -> Self {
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

record! {
    /// The cluster's Cilium settings.
    #[derive(Default)]
    pub struct Cilium {
        /// How pods get their addresses.
        ipam_mode / with_ipam_mode("ipamMode"): Optional<IpamMode>,
    }
}

choice! {
    /// How Cilium gives pods their addresses.
    pub enum IpamMode: "an IPAM mode" {
        /// From the node's pod CIDR.
        Kubernetes = "kubernetes",
        /// From EC2 network interfaces.
        Eni = "eni",
    }
}

record! {
    /// The cluster's kubelet settings.
    #[derive(Default)]
    pub struct Kubelet {
        /// The most pods on one node.
        max_pods / with_max_pods("maxPods"): Optional<MaxPods>,
    }
}

bounded! {
    /// The most pods on one node. Helm would print a million as `1e+06`.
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
        /// Also nodes whose workloads fit a cheaper size, which evicts them.
        WhenEmptyOrUnderutilized = "WhenEmptyOrUnderutilized",
    }
}

record! {
    /// A node's disks.
    #[derive(Default)]
    pub struct Volumes {
        /// The size of the root volume.
        root / with_root("root"): Optional<VolumeSize>,
        /// The size of `/var/log`.
        log / with_log("log"): Optional<VolumeSize>,
        /// Where `/var/lib`, and with it every container image, lives.
        lib_source / with_lib_source("libSource"): Optional<LibSource>,
        /// The size of `/var/lib` on EBS.
        lib / with_lib("lib"): Optional<VolumeSize>,
        /// The throughput of `/var/lib` on EBS in MiB/s, at most a quarter of its IOPS.
        lib_throughput / with_lib_throughput("libThroughput"): Optional<LibThroughput>,
        /// The IOPS of `/var/lib` on EBS.
        lib_iops / with_lib_iops("libIops"): Optional<LibIops>,
    }
}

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

record! {
    /// Launches a first node when the pool is installed.
    #[derive(Default)]
    pub struct Prewarm {
        /// Holds one GPU with a placeholder Job. It works only on the management cluster itself.
        enabled / with_enabled("enabled"): Optional<bool>,
        /// How long the placeholder waits for a workload.
        hold_minutes / with_hold_minutes("holdMinutes"): Optional<HoldMinutes>,
        /// The placeholder's image, which needs only `sleep`.
        image / with_image("image"): Optional<ImageReference>,
        /// An existing PriorityClass with a negative value, so that any workload evicts the placeholder.
        priority_class_name / with_priority_class_name("priorityClassName"): Optional<OptionalName>,
    }
}

bounded! {
    /// How many minutes a prewarmed node is held.
    pub HoldMinutes, 1..=1440
}

record! {
    /// How a node gets its NVIDIA driver.
    #[derive(Default)]
    pub struct NvidiaDriver {
        /// Whether the driver is downloaded or compiled.
        source / with_source("source"): Optional<DriverSource>,
        /// The branch of the downloaded driver.
        branch / with_branch("branch"): Optional<DriverBranch>,
        /// A directory to download the driver from, where Flatcar's release server is out of reach.
        base_url / with_base_url("baseURL"): Optional<DownloadUrl>,
    }
}

choice! {
    /// Where the NVIDIA driver comes from.
    pub enum DriverSource: "a driver source" {
        /// Flatcar's prebuilt system extension, from Flatcar 4344.0.0 on.
        FlatcarSysext = "flatcar-sysext",
        /// Compiled at each node's first boot, which takes minutes.
        ImageBuild = "image-build",
    }
}
