//! The memory of one GPU as vLLM shares it out, with model-manager's figures.

use crate::model::names::GIB;

/// What vLLM holds beside the weights and the cache: activations, CUDA graphs and its runtime.
pub(super) const RESERVE_GIB: f64 = 3.15;
/// The share of a GPU that vLLM takes unless it is told another.
pub(super) const DEFAULT_UTILIZATION: f64 = 0.9;
/// What is kept for the cache without a config. It holds 12,288 tokens of a usual 8B model.
pub(super) const CACHE_ALLOWANCE_GIB: f64 = 1.5;

/// What lies on one GPU, and what vLLM has of it. All are in bytes.
#[derive(Clone, Copy)]
pub(super) struct GpuMemory {
    pub weights: u64,
    pub cache: u64,
    pub available: u64,
}

impl GpuMemory {
    /// What vLLM has of a card. One that is sold with 24 GB has that many decimal ones.
    pub fn available_on(nominal_gb: u32, utilization: f64) -> u64 {
        (utilization * f64::from(nominal_gb) * 1e9) as u64
    }

    pub fn needed(&self) -> u64 {
        let reserve = bytes(RESERVE_GIB);
        self.weights
            .saturating_add(self.cache)
            .saturating_add(reserve)
    }

    /// Even a cache of unknown size needs something to be left.
    pub fn suffices(&self) -> bool {
        self.needed() < self.available || (self.cache > 0 && self.needed() == self.available)
    }
}

pub(super) fn bytes(gib: f64) -> u64 {
    (gib * GIB) as u64
}

/// To three decimals, as results show it.
pub(super) fn gib(bytes: u64) -> f64 {
    rounded(bytes as f64 / GIB)
}

/// Without the digits that floating point adds.
pub(super) fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
