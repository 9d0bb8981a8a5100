use super::{Chart, ExtraValues};
use crate::contract::Switch;
use crate::findings::{Code, Findings};
use crate::record::{InvalidValue, Read, Slot, bounded, choice, record};
use crate::yaml::At;

const MOST_MPS_CLIENTS: u32 = 48;

record! {
    /// NVIDIA's GPU operator, which makes the pools' GPUs allocatable.
    pub struct Operator {
        /// Giant Swarm's `gpu-operator` chart.
        chart / with_chart("chart"): Required<Chart>,
        /// What the nodes bring themselves.
        shape / with_shape("shape"): Optional<OperatorShape> = "flatcar",
        /// Exports GPU metrics. It is off unless enabled.
        dcgm_exporter / with_dcgm_exporter("dcgmExporter"): Optional<Switch>,
        /// Lets workloads take turns on each GPU.
        time_slicing / with_time_slicing("timeSlicing"): Optional<Sharing>,
        /// Splits each GPU between at most 48 workloads with NVIDIA's Multi-Process Service.
        mps / with_mps("mps"): Optional<Sharing>,
        /// Values that have no key here. The operator's own stand under `gpu-operator`.
        extra_values / with_extra_values("extraValues"): Optional<ExtraValues>,
    }
    explain = explain_mig;
}

pub(super) fn explain_mig(key: &str) -> Option<InvalidValue> {
    let message = "none of the chart's accelerators (L4, A10G, T4, L40S) can do MIG";
    matches!(key, "mig" | "migManager" | "migProfile" | "migStrategy").then(|| {
        InvalidValue::new(Code::MigUnsupported, message, "share a GPU by time-slicing: `operator.timeSlicing`")
    })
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

record! {
    /// Several workloads on one GPU.
    pub struct Sharing {
        /// How many GPUs each one is advertised as.
        replicas("replicas"): Required<Replicas>,
        /// Advertises them as `nvidia.com/gpu.shared`.
        rename_by_default / with_rename_by_default("renameByDefault"): Optional<bool> = false,
    }
}

bounded! {
    /// How many workloads share a GPU.
    pub Replicas, 2..=999_999
}

impl Sharing {
    /// Each GPU is advertised as this many.
    pub fn new(replicas: Replicas) -> Self {
        Self { replicas: replicas.into(), ..Self::stand_in("") }
    }
}

impl Operator {
    /// The operator for Flatcar nodes.
    pub fn new(chart: Chart) -> Self {
        Self { chart: chart.into(), ..Self::stand_in("") }
    }

    pub(super) fn check(&self, findings: &mut Findings) {
        self.chart().check(&At::Path("operator.chart"), findings);
        if self.time_slicing.is_given() && self.mps.is_given() {
            findings.error(Code::Conflict, "operator.mps", "time-slicing and MPS exclude each other").help("keep one");
        }
        if self.mps().is_some_and(|mps| mps.replicas().get() > MOST_MPS_CLIENTS) {
            findings
                .error(Code::OutOfRange, "operator.mps.replicas", "MPS serves at most 48 clients")
                .help("write 2 to 48");
        }
        if let Some(extra) = self.extra_values() {
            extra.check_beside(&self.values(), &At::Path("operator.extraValues"), findings);
        }
    }
}
