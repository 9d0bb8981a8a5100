//! What a model needs of a node, and cluster-manager's rule for whether a size has that.

use crate::base::decode::{InvalidValue, bounded, record};
use crate::base::findings::{Code, counted};
use crate::model::contract::SizeRow;
use crate::model::names::{Amount, ComputeCapability, GIB, Quantity};

const DEFAULT_OVERHEAD_GIB: f64 = 30.0;

record!(
    /// What a model needs of its node, as a ServingPreset states it.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::{Accelerator, Prices, Size};
    /// use gpu_pool_composer::sizes::ModelNeeds;
    ///
    /// let model = ModelNeeds::new("13".parse()?).with_overhead_gib("9".parse()?);
    /// let row = |gpu| Prices::default().size_row(gpu, Size::Xlarge, None).expect("all have it");
    /// assert!(model.fits(&row(Accelerator::L4)) && !model.fits(&row(Accelerator::T4)));
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    pub struct ModelNeeds {
        /// The GPU memory that its weights take. It is above 0.
        #[field(key = "weightsGiB")]
        weights_gib: Required<Amount>,
        /// The GPU memory that it takes beyond those, mostly for its KV cache.
        #[field(key = "overheadGiB", setter = with_overhead_gib, default = 30)]
        overhead_gib: Optional<Amount>,
        /// How many GPUs it is spread over.
        #[field(key = "gpus", setter = with_gpus, default = 1)]
        gpus: Optional<ModelGpus>,
        /// The vCPUs that it requests.
        #[field(key = "cpu", setter = with_cpu)]
        cpu: Optional<Quantity>,
        /// The main memory that it requests.
        #[field(key = "memory", setter = with_memory)]
        memory: Optional<Quantity>,
        /// The oldest generation of GPU that gives right answers, such as `8.9` for FP8.
        #[field(key = "minComputeCapability", setter = with_min_compute_capability)]
        min_compute_capability: Optional<ComputeCapability>,
    }
);

bounded! {
    /// How many GPUs a model asks for. With none, it still has to fit the memory of one.
    pub ModelGpus, 0..=1024
}

impl ModelNeeds {
    /// A model on one GPU, with 30 GiB of overhead.
    pub fn new(weights_gib: Amount) -> Self {
        Self {
            weights_gib: weights_gib.into(),
            ..Self::unset()
        }
    }

    /// Whether a node of this size hosts it.
    pub fn fits(&self, size: &SizeRow) -> bool {
        self.shortfall(size).is_none()
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        if self.weights_gib().get() > 0.0 {
            return Ok(());
        }
        Err(InvalidValue::new(
            Code::OutOfRange,
            "a model's weights cannot be 0",
            "write their GiB",
        ))
    }

    pub(super) fn gpu_count(&self) -> u32 {
        self.gpus().map_or(1, |gpus| gpus.get())
    }

    pub(super) fn gpu_memory_gib(&self) -> f64 {
        self.weights_gib().get() + self.overhead()
    }

    fn overhead(&self) -> f64 {
        self.overhead_gib()
            .map_or(DEFAULT_OVERHEAD_GIB, |it| it.get())
    }

    /// The first thing that a size lacks, in words.
    pub(super) fn shortfall(&self, size: &SizeRow) -> Option<String> {
        let (node, name) = (&size.instance, &size.instance.instance_type);
        let amount = |request: Option<&Quantity>| request.map_or(0.0, Quantity::amount);
        let (cpu, memory_gib) = (amount(self.cpu()), amount(self.memory()) / GIB);
        // It is the model's count of GPUs that gives it memory, and not the node's.
        let gpus = self.gpu_count().max(1);
        if let Some(least) = self.min_compute_capability()
            && !size.compute_capability.is_at_least(least)
        {
            Some(format!(
                "it needs compute capability {least}, and {} has {}",
                size.accelerator, size.compute_capability
            ))
        } else if self.gpu_memory_gib() > f64::from(gpus * node.gpu_memory_gib) {
            Some(format!(
                "it needs {} GiB of GPU memory ({} for weights, {} overhead) on {}, and one \
                 {} has {}",
                rounded(self.gpu_memory_gib()),
                self.weights_gib(),
                self.overhead(),
                counted(gpus as usize, "GPU"),
                size.accelerator,
                node.gpu_memory_gib
            ))
        } else if self.gpu_count() > node.gpus {
            Some(format!(
                "it needs {gpus} GPUs, and {name} has {}",
                node.gpus
            ))
        } else if cpu > f64::from(node.usable_vcpu) || memory_gib > node.usable_memory_gib {
            Some(format!(
                "it requests {} vCPUs and {} GiB of memory, and {name} leaves {} and {}",
                rounded(cpu),
                rounded(memory_gib),
                node.usable_vcpu,
                node.usable_memory_gib
            ))
        } else {
            None
        }
    }
}

/// Without the digits that floating point adds.
pub(super) fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
