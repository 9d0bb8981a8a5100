//! Every key that some version of the chart has, with what a change of it does to running nodes.

use super::Literal::{self, Bool, Text};

/// Measured by rendering the chart; the effect on nodes is read from the controllers' source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    /// Names every rendered object.
    Identity,
    /// Changes the bootstrap's hash.
    Bootstrap,
    /// Changes the node class, so that every node drifts.
    NodeClass,
    /// A list of what a node may be. A node that stops matching drifts.
    Requirement,
    /// No node of the old family matches.
    Family,
    Limits,
    InPlace,
    /// Counts only at the first install.
    Install,
    Nothing,
}

macro_rules! keys {
    ($($name:ident $path:literal => $effect:ident $(if $switch:ident == $value:expr)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Key {
            $($name,)*
        }

        impl Key {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Where it stands in the values.
            pub fn path(self) -> &'static str {
                match self {
                    $(Self::$name => $path,)*
                }
            }

            /// What a change does, and the setting without which it does nothing.
            pub fn effect(self) -> (Effect, Option<(Key, Literal)>) {
                match self {
                    $(Self::$name => (Effect::$effect, None$(.or(Some((Self::$switch, $value))))?),)*
                }
            }
        }
    };
}

keys! {
    ClusterName "cluster.name" => Identity,
    Organization "cluster.organization" => InPlace,
    BaseDomain "cluster.baseDomain" => Bootstrap if Teleport == Bool(true),
    ManagementCluster "cluster.managementCluster" => Bootstrap if Teleport == Bool(true),
    ContainerRegistry "cluster.containerRegistry" => Bootstrap,
    RegistryMirrors "cluster.registryMirrors" => Bootstrap,
    RegistryCredentials "cluster.registryCredentials" => Nothing,
    ProxyEnabled "cluster.proxy.enabled" => Bootstrap,
    HttpProxy "cluster.proxy.httpProxy" => Bootstrap if ProxyEnabled == Bool(true),
    HttpsProxy "cluster.proxy.httpsProxy" => Bootstrap if ProxyEnabled == Bool(true),
    NoProxy "cluster.proxy.noProxy" => Bootstrap if ProxyEnabled == Bool(true),
    IpamMode "cluster.cilium.ipamMode" => Bootstrap,
    MaxPods "cluster.kubelet.maxPods" => Bootstrap,
    Teleport "teleport.enabled" => Bootstrap,
    PoolName "pool.name" => Identity,
    KubernetesVersion "pool.kubernetesVersion" => InPlace,
    MachineImage "pool.machineImage" => NodeClass,
    Accelerator "pool.accelerator" => Family,
    Sizes "pool.sizes" => Requirement,
    Zones "pool.zones" => Requirement,
    MinSize "pool.minSize" => Nothing,
    MaxSize "pool.maxSize" => Limits,
    ConsolidateAfter "pool.consolidateAfter" => InPlace,
    ConsolidationPolicy "pool.consolidationPolicy" => InPlace,
    RootVolume "pool.volumes.root" => NodeClass,
    LogVolume "pool.volumes.log" => NodeClass,
    LibSource "pool.volumes.libSource" => NodeClass,
    LibVolume "pool.volumes.lib" => NodeClass if LibSource == Text("ebs"),
    LibThroughput "pool.volumes.libThroughput" => NodeClass if LibSource == Text("ebs"),
    LibIops "pool.volumes.libIops" => NodeClass if LibSource == Text("ebs"),
    Prewarm "pool.prewarm.enabled" => Install,
    PrewarmMinutes "pool.prewarm.holdMinutes" => Install,
    PrewarmImage "pool.prewarm.image" => Install,
    PrewarmPriority "pool.prewarm.priorityClassName" => Install,
    DriverSource "pool.nvidiaDriver.source" => Bootstrap,
    DriverBranch "pool.nvidiaDriver.branch" => Bootstrap if DriverSource == Text("flatcar-sysext"),
    DriverUrl "pool.nvidiaDriver.baseURL" => Bootstrap if DriverSource == Text("flatcar-sysext"),
    PrefetchImages "pool.prefetchImages" => Bootstrap,
}
