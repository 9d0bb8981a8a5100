//! Every key that some version of the chart has, with what a change of it does to running nodes.

use serde_json::Value;

use super::GPU;
use crate::base::yaml::Path;

/// A value of a key, in a form that can stand in a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    Bool(bool),
    Number(u32),
    Text(&'static str),
    Texts(&'static [&'static str]),
    EmptyMap,
    GpuLimit(u32),
}

impl Literal {
    pub fn is_empty(self) -> bool {
        matches!(self, Self::Text("") | Self::Texts([]) | Self::EmptyMap)
    }
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Bool(value) => value.into(),
            Literal::Number(value) => value.into(),
            Literal::Text(value) => value.into(),
            Literal::Texts(values) => values.into(),
            Literal::EmptyMap => serde_json::Map::new().into(),
            Literal::GpuLimit(gpus) => [(GPU, gpus.to_string())].into_iter().collect(),
        }
    }
}

/// What a change of a key does.
///
/// What it does to the objects was measured by rendering the chart. What that does to nodes was
/// read from the controllers' source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    /// Names every rendered object.
    Identity,
    /// Changes the bootstrap's hash.
    Bootstrap,
    /// Changes the node class, so that every node drifts.
    NodeClass,
    /// Lists what a node may be. A node that stops matching drifts.
    Requirement,
    /// Picks the instance family, so that no running node matches any more.
    Family,
    /// Limits the pool's growth, and removes no node.
    Limits,
    /// Says when Karpenter removes a node, or swaps it for a cheaper one.
    Consolidation,
    /// Changes the pool's objects, and leaves its nodes alone.
    InPlace,
    /// Counts only at the first install.
    Install,
    /// No template reads it.
    Nothing,
}

/// Each line is `Name "path" => Effect`. After `if` comes the setting without which the key does
/// nothing.
macro_rules! keys {
    ($($name:ident $path:literal => $effect:ident $(if $switch:ident == $type:ident($value:literal))?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Key {
            $($name,)*
        }

        impl Key {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Where it stands in the values.
            pub const fn path(self) -> &'static str {
                match self {
                    $(Self::$name => $path,)*
                }
            }

            pub fn effect(self) -> Effect {
                match self {
                    $(Self::$name => Effect::$effect,)*
                }
            }

            /// The setting without which this key does nothing.
            pub fn condition(self) -> Option<(Key, Literal)> {
                match self {
                    $($(Self::$name => Some((Self::$switch, Literal::$type($value))),)?)*
                    _ => None,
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
    ConsolidateAfter "pool.consolidateAfter" => Consolidation,
    ConsolidationPolicy "pool.consolidationPolicy" => Consolidation,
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

impl Key {
    /// The place of the GPU limit among the limits.
    pub fn gpu_limit() -> Path {
        Path::from(Self::MaxSize.path()).key(GPU)
    }

    /// The path of the map that holds the key.
    pub fn block(self) -> &'static str {
        self.path().rsplit_once('.').map_or("", |(block, _)| block)
    }

    /// The key itself, without its block.
    pub fn name(self) -> &'static str {
        self.path()
            .rsplit_once('.')
            .map_or(self.path(), |(_, name)| name)
    }

    /// Whether the key lies somewhere inside the map at `path`.
    pub fn lies_below(self, path: &Path) -> bool {
        Path::from(self.block()).starts_with(path)
    }
}
