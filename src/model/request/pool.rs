//! One GPU node pool of a request.

use super::operator::explain_mig;
use super::{Chart, ExtraValues, ValuesReference};
use crate::base::decode::{InvalidValue, bounded, record};
use crate::base::findings::Code;
use crate::model::contract::{
    Accelerator, ConsolidationPolicy, DEFAULT_MAX_GPUS, MinSize, NvidiaDriver, Prewarm, Size,
    Volumes,
};
use crate::model::names::{
    ConsolidateAfter, ImageReference, KubernetesVersion, LabelKey, MachineImage, PoolName,
    Quantity, Zone,
};

record!(
    /// One GPU node pool. What is unset takes the default of its chart version.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::{Accelerator, Size};
    /// use gpu_pool_composer::request::{Chart, MaxGpus, Pool};
    ///
    /// let image = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs".parse()?;
    /// let pool = Pool::new("gpu-l40s".parse()?, image, Chart::new("0.8.0".parse()?))
    ///     .with_accelerator(Accelerator::L40s)
    ///     .with_sizes([Size::Xlarge2, Size::Xlarge12])
    ///     .with_max_gpus(MaxGpus::new(8)?);
    ///
    /// assert_eq!(pool.accelerator(), Some(&Accelerator::L40s));
    /// assert_eq!(pool.volumes(), None);
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    #[record(explain = explain_key)]
    pub struct Pool {
        /// The pool's name within the cluster.
        #[field(key = "name", setter = with_name)]
        name: Required<PoolName>,
        /// The image that the nodes boot.
        #[field(key = "machineImage", setter = with_machine_image)]
        machine_image: Required<MachineImage>,
        /// The `gpu-node-pool` chart to install.
        #[field(key = "chart", setter = with_chart)]
        chart: Required<Chart>,
        /// The nodes' Kubernetes version. It follows from the image, and must agree with it.
        #[field(key = "kubernetesVersion", setter = with_kubernetes_version)]
        kubernetes_version: Optional<KubernetesVersion>,
        /// The GPU model.
        #[field(key = "accelerator", setter = with_accelerator, default = "nvidia-l4")]
        accelerator: Optional<Accelerator>,
        /// The most GPUs across all nodes.
        #[field(key = "maxGpus", setter = with_max_gpus, default = 4)]
        max_gpus: Optional<MaxGpus>,
        /// Other limits across all nodes, such as `cpu` and `memory`.
        #[field(key = "limits", setter = with_limits)]
        limits: Keyed<LabelKey, Quantity>,
        /// The fewest nodes, which is always 0.
        #[field(key = "minSize", setter = with_min_size, default = 0)]
        min_size: Optional<MinSize>,
        /// The instance sizes that Karpenter may launch.
        #[field(key = "sizes", setter = with_sizes, default = ["xlarge", "2xlarge", "4xlarge"])]
        sizes: Many<Size>,
        /// The availability zones; empty for all of the cluster's.
        #[field(key = "zones", setter = with_zones)]
        zones: Many<Zone>,
        /// How long a node stays once it could be removed; by default `10m`, or on newer charts `30m`.
        #[field(key = "consolidateAfter", setter = with_consolidate_after)]
        consolidate_after: Optional<ConsolidateAfter>,
        /// Which nodes Karpenter removes.
        #[field(
            key = "consolidationPolicy",
            setter = with_consolidation_policy,
            default = "WhenEmpty"
        )]
        consolidation_policy: Optional<ConsolidationPolicy>,
        /// A node's disks.
        #[field(key = "volumes", setter = with_volumes)]
        volumes: Optional<Volumes>,
        /// Launches a first node at install.
        #[field(key = "prewarm", setter = with_prewarm)]
        prewarm: Optional<Prewarm>,
        /// How a node gets its driver.
        #[field(key = "nvidiaDriver", setter = with_nvidia_driver)]
        nvidia_driver: Optional<NvidiaDriver>,
        /// Images that a node pulls while it boots.
        #[field(key = "prefetchImages", setter = with_prefetch_images)]
        prefetch_images: Many<ImageReference>,
        /// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
        #[field(key = "valuesFrom", setter = with_values_from)]
        values_from: Many<ValuesReference>,
        /// Values that have no key here, laid out as in the chart's values file.
        #[field(key = "extraValues", setter = with_extra_values)]
        extra_values: Optional<ExtraValues>,
    }
);

fn explain_key(key: &str) -> Option<InvalidValue> {
    match key {
        "maxSize" => Some(InvalidValue::new(
            Code::UnknownKey,
            "a request has no `maxSize`",
            "use `maxGpus` and `limits`",
        )),
        _ => explain_mig(key),
    }
}

impl Pool {
    /// A pool of up to four NVIDIA L4 GPUs.
    pub fn new(name: PoolName, machine_image: MachineImage, chart: Chart) -> Self {
        Self {
            name: name.into(),
            machine_image: machine_image.into(),
            chart: chart.into(),
            ..Self::unset()
        }
    }
}

bounded! {
    /// The most GPUs in a pool.
    pub MaxGpus, 1..=999_999
}

/// The limit of a pool that sets none: four GPUs.
impl Default for MaxGpus {
    fn default() -> Self {
        Self::constant::<DEFAULT_MAX_GPUS>()
    }
}
