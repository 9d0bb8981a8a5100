//! The `operator` block of a request. `companion/operator.rs` has what is done with it.

use super::{Chart, ExtraValues, ValuesReference};
use crate::base::decode::{InvalidValue, bounded, choice, record};
use crate::base::findings::{Code, list};
use crate::model::contract::{Accelerator, Switch};

record!(
    /// NVIDIA's GPU operator, which makes the pools' GPUs allocatable.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::{Chart, Operator, Replicas, Sharing};
    ///
    /// let operator = Operator::new(Chart::new("1.3.0".parse()?))
    ///     .with_time_slicing(Sharing::new(Replicas::new(4)?));
    /// assert_eq!(operator.mps(), None);
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    #[record(explain = explain_mig)]
    pub struct Operator {
        /// Giant Swarm's `gpu-operator` chart.
        #[field(key = "chart", setter = with_chart)]
        chart: Required<Chart>,
        /// What the nodes bring themselves.
        #[field(key = "shape", setter = with_shape, default = "flatcar")]
        shape: Optional<OperatorShape>,
        /// Exports GPU metrics. It is off unless enabled.
        #[field(key = "dcgmExporter", setter = with_dcgm_exporter)]
        dcgm_exporter: Optional<Switch>,
        /// Lets workloads take turns on each GPU.
        #[field(key = "timeSlicing", setter = with_time_slicing)]
        time_slicing: Optional<Sharing>,
        /// Splits each GPU between at most 48 workloads with NVIDIA's Multi-Process Service.
        #[field(key = "mps", setter = with_mps)]
        mps: Optional<Sharing>,
        /// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
        #[field(key = "valuesFrom", setter = with_values_from)]
        values_from: Many<ValuesReference>,
        /// Values that have no key here. The operator's own stand under `gpu-operator`.
        #[field(key = "extraValues", setter = with_extra_values)]
        extra_values: Optional<ExtraValues>,
    }
);

pub(super) fn explain_mig(key: &str) -> Option<InvalidValue> {
    if !matches!(key, "mig" | "migManager" | "migProfile" | "migStrategy") {
        return None;
    }
    let message = format!(
        "none of the chart's accelerators ({}) can do MIG",
        list(Accelerator::ALL)
    );
    Some(InvalidValue::new(
        Code::MigUnsupported,
        message,
        "share a GPU by time-slicing: `operator.timeSlicing`",
    ))
}

choice! {
    /// What the nodes bring, and the operator therefore leaves alone.
    pub enum OperatorShape: "an operator shape" {
        /// The driver and the container toolkit.
        Flatcar = "flatcar",
        /// Only the driver.
        Preinstalled = "preinstalled",
    }
}

record!(
    /// The settings that put several workloads on one GPU.
    pub struct Sharing {
        /// How many GPUs each one is advertised as.
        #[field(key = "replicas")]
        replicas: Required<Replicas>,
        /// Advertises them as `nvidia.com/gpu.shared`.
        #[field(key = "renameByDefault", setter = with_rename_by_default, default = false)]
        rename_by_default: Optional<bool>,
    }
);

bounded! {
    /// How many workloads share a GPU.
    pub Replicas, 2..=999_999
}

impl Sharing {
    /// Each GPU is advertised as this many.
    pub fn new(replicas: Replicas) -> Self {
        Self {
            replicas: replicas.into(),
            ..Self::unset()
        }
    }
}

impl Operator {
    /// The operator for Flatcar nodes.
    pub fn new(chart: Chart) -> Self {
        Self {
            chart: chart.into(),
            ..Self::unset()
        }
    }
}
