//! How many nodes a pool's limits admit.

use super::instances::Shape;
use super::{Accelerator, Contract, GPU, Key, Literal, PoolValues, Size};
use crate::names::{GIB, Quantity};
use crate::record::{Optional, Slot};

/// The limits that a node's shape counts against; infinite where there is none, or none that is known.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub gpus: f64,
    pub vcpu: f64,
    pub memory_gib: f64,
}

impl Limits {
    /// How many nodes of one shape fit, and the resource that runs out first.
    pub fn nodes_of(&self, shape: Shape) -> (u32, &'static str) {
        let fits = |limit: f64, each: u32| (limit / f64::from(each)) as u32;
        let others = [(fits(self.vcpu, shape.vcpu), "cpu"), (fits(self.memory_gib, shape.memory_gib), "memory")];
        others
            .into_iter()
            .fold((fits(self.gpus, shape.gpus), GPU), |least, next| if next.0 < least.0 { next } else { least })
    }
}

impl PoolValues {
    pub(crate) fn effective_accelerator(&self, contract: &Contract) -> Option<Accelerator> {
        self.accelerator.text_or(contract.default_text(Key::Accelerator))?.parse().ok()
    }

    /// The sound sizes, with their positions if they were written.
    pub(super) fn effective_sizes(&self, contract: &Contract) -> Vec<(Option<usize>, Size)> {
        match (&self.sizes, contract.default(Key::Sizes)) {
            (Optional::Set(sizes), _) => sizes.indexed().map(|(index, size)| (Some(index), *size)).collect(),
            (Optional::Unset, Some(Literal::Texts(sizes))) => {
                sizes.iter().filter_map(|size| Some((None, size.parse().ok()?))).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn effective_limits(&self, contract: &Contract) -> Limits {
        let limit = |resource| self.max_size.get().and_then(|limits| limits.get(resource)).map(Quantity::amount);
        let default = contract.default_number(Key::MaxSize).map(f64::from);
        let gpus = self.max_size.effective(|limits| if limits.has(GPU) { limit(GPU) } else { default }, default);
        Limits {
            gpus: gpus.unwrap_or(f64::INFINITY),
            vcpu: limit("cpu").unwrap_or(f64::INFINITY),
            memory_gib: limit("memory").unwrap_or(f64::INFINITY) / GIB,
        }
    }
}
