//! The one rule for whether a size hosts a model, be that a preset, a checkpoint or a few figures.
//!
//! It is model-manager's, which decides whether a model is loaded, on what Karpenter grants.

use super::checkpoint::{Architecture, Weights};
use super::generation::Generation;
use super::gpu_memory::{CACHE_ALLOWANCE_GIB, GpuMemory, bytes};
use crate::model::contract::SizeRow;
use crate::model::names::{GIB, Quantity};

/// The numbers of GPUs that a node can give, in the order in which they are tried.
pub(super) const GPU_COUNTS: [u32; 8] = [1, 2, 4, 8, 3, 6, 5, 7];

/// All that a model asks of a node.
#[derive(Clone, Debug)]
pub(super) struct Demand {
    pub weights: Weights,
    /// What a preset or a user states that it takes beyond the weights, on all GPUs together.
    pub overhead_gib: Option<f64>,
    pub cache: Cache,
    /// Without a number, it takes as many as it needs.
    pub gpus: Option<u32>,
    /// How many of those vLLM spreads it over, if not all.
    pub tensor_parallel: Option<u32>,
    pub utilization: f64,
    pub cpu: Option<Quantity>,
    pub memory: Option<Quantity>,
    pub storage: Option<Quantity>,
    pub generation: Option<Generation>,
    pub number_type: NumberType,
    /// What was assumed, in words.
    pub notes: Vec<String>,
}

/// How the KV cache is judged.
#[derive(Clone, Debug)]
pub(super) enum Cache {
    /// The overhead is all that counts.
    InOverhead,
    /// A preset sets a context, so something must be left beside the weights.
    OfUnknownSize,
    Allowance,
    /// One sequence of this many tokens.
    Computed(Architecture, u64),
}

/// What is known of the type in which a model computes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NumberType {
    /// The generation covers it.
    Known,
    Unknown,
    /// A preset's arguments leave it to the checkpoint. The platform's presets are in bfloat16
    /// unless they name another.
    LikelyBfloat16,
}

/// The first thing that a size lacks. A later one means that it came closer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lack {
    Generation,
    EvenSplit,
    RoomForOverhead,
    RoomForCache,
    Gpus,
    CpuOrMemory,
}

/// A model on some of the GPUs of one size.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub size: &'a SizeRow,
    pub gpus: u32,
    pub lack: Option<Lack>,
}

impl Demand {
    /// model-manager serves a model without GPUs on CPU nodes, and never on a pool's.
    pub fn needs_pool(&self) -> bool {
        self.gpus != Some(0)
    }

    /// On the first number of GPUs that suffices, or else on the most that it can use.
    pub fn try_on<'a>(&self, size: &'a SizeRow) -> Trial<'a> {
        let on = |gpus| Trial {
            size,
            gpus,
            lack: self.lack(size, gpus),
        };
        if let Some(gpus) = self.gpus {
            return on(gpus);
        }
        let possible = |gpus: &u32| *gpus <= size.instance.gpus && self.splits_over(*gpus);
        let counts = GPU_COUNTS.into_iter().filter(possible);
        let hosted = counts.clone().map(on).find(|trial| trial.lack.is_none());
        hosted.unwrap_or_else(|| on(counts.max().unwrap_or(1)))
    }

    /// Without a config the heads are not known, and a power of two divides nearly all.
    pub fn splits_over(&self, gpus: u32) -> bool {
        match &self.cache {
            Cache::Computed(architecture, _) => architecture.splits_over(gpus),
            _ => gpus.is_power_of_two(),
        }
    }

    fn lack(&self, size: &SizeRow, gpus: u32) -> Option<Lack> {
        let node = &size.instance;
        let is_too_old = |it: &Generation| !size.compute_capability.is_at_least(&it.least);
        // It is the model's count of GPUs that gives it memory, and not the node's.
        let nominal_gib = f64::from(gpus * node.gpu_memory_gib);
        if self.generation.as_ref().is_some_and(is_too_old) {
            Some(Lack::Generation)
        } else if matches!(self.cache, Cache::Computed(..)) && !self.splits_over(gpus) {
            Some(Lack::EvenSplit)
        } else if self.stated_gib().is_some_and(|it| it > nominal_gib) {
            Some(Lack::RoomForOverhead)
        } else if self.is_cache_judged() && !self.on_each_gpu(size, gpus).suffices() {
            Some(Lack::RoomForCache)
        } else if gpus > node.gpus {
            Some(Lack::Gpus)
        } else if amount(&self.cpu) > f64::from(node.usable_vcpu)
            || amount(&self.memory) > node.usable_memory_bytes() as f64
        {
            Some(Lack::CpuOrMemory)
        } else {
            None
        }
    }

    /// The weights with a stated overhead.
    pub fn stated_gib(&self) -> Option<f64> {
        Some(self.weights.bytes as f64 / GIB + self.overhead_gib?)
    }

    pub fn storage_gib(&self) -> f64 {
        amount(&self.storage) / GIB
    }

    /// How many of its GPUs hold a part of it.
    pub fn gpus_in_use(&self, gpus: u32) -> u32 {
        self.tensor_parallel.unwrap_or(gpus).min(gpus).max(1)
    }

    pub fn is_cache_judged(&self) -> bool {
        !matches!(self.cache, Cache::InOverhead)
    }

    pub fn on_each_gpu(&self, size: &SizeRow, gpus: u32) -> GpuMemory {
        let gpus = self.gpus_in_use(gpus);
        GpuMemory {
            weights: self.weights.bytes / u64::from(gpus),
            cache: match &self.cache {
                Cache::InOverhead | Cache::OfUnknownSize => 0,
                Cache::Allowance => bytes(CACHE_ALLOWANCE_GIB),
                Cache::Computed(model, tokens) => model.cache.bytes_on_each(gpus, *tokens),
            },
            available: GpuMemory::available_on(size.instance.gpu_memory_gib, self.utilization),
        }
    }

    /// The most tokens whose cache fits these GPUs, up to what the model was made or is asked for.
    pub fn longest_context(&self, trial: Trial<'_>) -> Option<u64> {
        let Cache::Computed(model, asked) = &self.cache else {
            return None;
        };
        let memory = self.on_each_gpu(trial.size, trial.gpus);
        let fits = |tokens| {
            let cache = model.cache.bytes_on_each(trial.gpus, tokens);
            GpuMemory { cache, ..memory }.suffices()
        };
        let (mut fitting, mut too_long) = (0, model.context.unwrap_or(0).max(*asked) + 1);
        while too_long - fitting > 1 {
            match fitting.midpoint(too_long) {
                tokens if fits(tokens) => fitting = tokens,
                tokens => too_long = tokens,
            }
        }
        (fitting > 0).then_some(fitting)
    }

    pub fn in_bfloat16(&self) -> Self {
        let bfloat16 = Some(Generation::for_bfloat16());
        Self {
            generation: Generation::newer(self.generation.clone(), bfloat16),
            number_type: NumberType::Known,
            ..self.clone()
        }
    }

    pub fn with_context(&self, tokens: u64) -> Self {
        let mut other = self.clone();
        if let Cache::Computed(_, context) = &mut other.cache {
            *context = tokens;
        }
        other
    }
}

pub(super) fn amount(request: &Option<Quantity>) -> f64 {
    request.as_ref().map_or(0.0, Quantity::amount)
}
