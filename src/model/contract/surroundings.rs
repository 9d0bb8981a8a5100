//! What a pool's own values do not tell about the cluster that it lands in.

use super::{Capacity, PoolValues, Prices};
use crate::model::names::Region;

/// The cluster's region, and what its companions do to its pools.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Surroundings {
    pub region: Option<Region>,
    /// How many GPUs the operator advertises for each one, if it shares them under their own name.
    pub replicas: Option<u32>,
    /// Whether the serving slice runs models on the slim runtime.
    pub has_slim_runtime: bool,
    /// They tell what the region offers. Only the caller has others than the compiled-in ones.
    pub prices: Prices,
    /// Another check holds the pool against its live cluster, so the rules that would go by these
    /// guesses are left out.
    pub is_checked_live: bool,
}

impl Surroundings {
    /// Takes from `other` whatever these do not tell.
    pub fn complete_from(&mut self, other: &Self) {
        self.region = self.region.take().or_else(|| other.region.clone());
        self.replicas = self.replicas.or(other.replicas);
        self.has_slim_runtime |= other.has_slim_runtime;
    }

    /// The cluster's region, or else that of the pool's zones.
    pub fn region_of(&self, pool: &PoolValues) -> Option<Region> {
        self.region
            .clone()
            .or_else(|| pool.zones().first().map(Region::from))
    }

    /// The capacity with its GPUs shared as they are here.
    pub fn applied_to(&self, mut capacity: Capacity) -> Capacity {
        capacity.replicas = self.replicas.unwrap_or(1);
        capacity
    }
}
