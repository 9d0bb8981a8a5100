//! What a caller states about a model, and how that joins what its files tell.

use super::checkpoint::{Checkpoint, Weights};
use super::demand::{Cache, Demand, NumberType};
use super::generation::Generation;
use super::gpu_memory::{DEFAULT_UTILIZATION, bytes};
use crate::base::decode::{InvalidValue, bounded, record};
use crate::base::findings::{Code, Report};
use crate::model::contract::SizeRow;
use crate::model::names::{Amount, ComputeCapability, Quantity};

const WEIGHTS: &str = "model.weightsGiB";
const CONTEXT: &str = "model.context";

record!(
    /// What a model needs of its node, as far as its own files do not tell.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::{Accelerator, Prices, Size};
    /// use gpu_pool_composer::sizes::ModelNeeds;
    ///
    /// let model = ModelNeeds::new("13".parse()?);
    /// let row = |gpu| Prices::default().size_row(gpu, Size::Xlarge, None).expect("all have it");
    /// assert!(model.fits(&row(Accelerator::L4)) && !model.fits(&row(Accelerator::T4)));
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    #[derive(Default)]
    pub struct ModelNeeds {
        /// The GPU memory that its weights take, above 0. It is needed unless its files tell.
        #[field(key = "weightsGiB", setter = with_weights_gib)]
        weights_gib: Optional<Amount>,
        /// The tokens of one sequence. It takes the model's config, whose own context is the
        /// default.
        #[field(key = "context", setter = with_context)]
        context: Optional<ContextTokens>,
        /// The GPU memory that it takes beyond the weights, as a preset states it. Without a
        /// config, it takes the place of vLLM's reserve and of the allowance for the KV cache.
        #[field(key = "overheadGiB", setter = with_overhead_gib)]
        overhead_gib: Optional<Amount>,
        /// How many GPUs it is spread over. The default is as many as it needs.
        #[field(key = "gpus", setter = with_gpus)]
        gpus: Optional<ModelGpus>,
        /// The vCPUs that it requests.
        #[field(key = "cpu", setter = with_cpu)]
        cpu: Optional<Quantity>,
        /// The main memory that it requests.
        #[field(key = "memory", setter = with_memory)]
        memory: Optional<Quantity>,
        /// The oldest generation of GPU that gives right answers, such as `8.9` for FP8. Its files
        /// may ask for a newer one.
        #[field(key = "minComputeCapability", setter = with_min_compute_capability)]
        min_compute_capability: Optional<ComputeCapability>,
    }
);

bounded! {
    /// How many GPUs a model asks for. With none, it needs no pool.
    pub ModelGpus, 0..=1024
}

bounded! {
    /// The length of a sequence, in tokens.
    pub ContextTokens, 1..=100_000_000
}

impl ModelNeeds {
    /// A model with these weights.
    pub fn new(weights_gib: Amount) -> Self {
        Self::default().with_weights_gib(weights_gib)
    }

    /// Whether a node of this size hosts it, going by these figures alone.
    pub fn fits(&self, size: &SizeRow) -> bool {
        let demand = self.demand(None, &mut Report::default());
        demand.is_some_and(|it| it.needs_pool() && it.try_on(size).lack.is_none())
    }

    /// `None` after an error.
    pub(super) fn demand(&self, files: Option<Checkpoint>, report: &mut Report) -> Option<Demand> {
        let weights = self.weights(files.as_ref());
        let weights = weights
            .map_err(|invalid| invalid.report(WEIGHTS, report))
            .ok();
        let cache = self.cache(files.as_ref(), report);
        let stated = self
            .min_compute_capability()
            .cloned()
            .map(Generation::stated);
        let is_type_known = stated.is_some() || files.as_ref().is_some_and(|it| it.is_type_known);
        let (generation, notes) = files
            .map(|it| (it.generation, it.notes))
            .unwrap_or_default();
        Some(Demand {
            weights: weights?,
            overhead_gib: self.overhead_gib().map(|gib| gib.get()),
            cache: cache?,
            gpus: self.gpus().map(|gpus| gpus.get()),
            tensor_parallel: None,
            utilization: DEFAULT_UTILIZATION,
            cpu: self.cpu().cloned(),
            memory: self.memory().cloned(),
            storage: None,
            generation: Generation::newer(stated, generation),
            number_type: match is_type_known {
                true => NumberType::Known,
                false => NumberType::Unknown,
            },
            notes,
        })
    }

    fn weights(&self, files: Option<&Checkpoint>) -> Result<Weights, InvalidValue> {
        let refuse = |code, message| Err(InvalidValue::new(code, message, "write their GiB"));
        match (self.weights_gib(), files) {
            (Some(gib), _) if gib.get() > 0.0 => Ok(Weights {
                bytes: bytes(gib.get()),
                origin: "the stated figure",
            }),
            (Some(_), _) => refuse(Code::OutOfRange, "a model's weights cannot be 0"),
            (None, Some(files)) => files.weights.clone(),
            (None, None) => refuse(Code::MissingKey, "the size of the weights is needed"),
        }
    }

    fn cache(&self, files: Option<&Checkpoint>, report: &mut Report) -> Option<Cache> {
        let asked = self.context().map(|tokens| u64::from(tokens.get()));
        let Some(model) = files.map(|it| &it.architecture) else {
            if asked.is_some() {
                let message = "what a context takes is told only by the model's config";
                report
                    .error(Code::Conflict, CONTEXT, message)
                    .help("give the model's files, or leave the context out");
                return None;
            }
            return Some(match self.overhead_gib() {
                Some(_) => Cache::InOverhead,
                None => Cache::Allowance,
            });
        };
        match (asked, model.context) {
            (None, None) => {
                report
                    .error(Code::MissingKey, CONTEXT, "the config names no context")
                    .help("state how many tokens a sequence will have");
            }
            (Some(asked), Some(own)) if asked > own => {
                let message = format!(
                    "the model was made for {own} tokens, and vLLM refuses {asked} unless its \
                     rotary embedding is scaled"
                );
                report
                    .warning(Code::OutOfRange, CONTEXT, message)
                    .help("take a shorter context, or see what the model's card says");
            }
            _ => {}
        }
        Some(Cache::Computed(model.clone(), asked.or(model.context)?))
    }
}
