//! How many nodes a pool's limits admit.

use super::families::Shape;
use super::{Accelerator, Contract, GPU, Key, Literal, PoolValues, Size};
use crate::decode::{Field, Optional};
use crate::names::{GIB, Quantity};

/// A resource that a node's shape counts against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resource {
    Gpu,
    Cpu,
    Memory,
}

impl Resource {
    const ALL: [Self; 3] = [Self::Gpu, Self::Cpu, Self::Memory];

    /// Its key among the limits.
    pub fn key(self) -> &'static str {
        match self {
            Self::Gpu => GPU,
            Self::Cpu => "cpu",
            Self::Memory => "memory",
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Gpu => "GPUs",
            Self::Cpu => "vCPUs",
            Self::Memory => "GiB of memory",
        }
    }

    pub fn of(self, shape: Shape) -> u32 {
        match self {
            Self::Gpu => shape.gpus,
            Self::Cpu => shape.vcpu,
            Self::Memory => shape.memory_gib,
        }
    }
}

/// A pool's limits. One that is not set, or was refused, is infinite.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    gpus: f64,
    vcpu: f64,
    memory_gib: f64,
}

impl Limits {
    pub fn on(&self, resource: Resource) -> f64 {
        match resource {
            Resource::Gpu => self.gpus,
            Resource::Cpu => self.vcpu,
            Resource::Memory => self.memory_gib,
        }
    }

    /// The resource that nodes of this shape use up first.
    pub fn scarcest(&self, shape: Shape) -> Resource {
        let scarcest = Resource::ALL
            .into_iter()
            .min_by_key(|resource| self.admitted_by(*resource, shape));
        scarcest.unwrap_or(Resource::Gpu)
    }

    /// How many nodes of this shape fit.
    pub fn nodes_of(&self, shape: Shape) -> u32 {
        self.admitted_by(self.scarcest(shape), shape)
    }

    fn admitted_by(&self, resource: Resource, shape: Shape) -> u32 {
        (self.on(resource) / f64::from(resource.of(shape))) as u32
    }
}

impl PoolValues {
    pub(crate) fn effective_accelerator(&self, contract: &Contract) -> Option<Accelerator> {
        self.accelerator
            .text_or(contract.default_text(Key::Accelerator))?
            .parse()
            .ok()
    }

    /// The sound sizes. Those that were written, rather than defaulted, come with their positions.
    pub(super) fn effective_sizes(&self, contract: &Contract) -> Vec<(Option<usize>, Size)> {
        match (&self.sizes, contract.default(Key::Sizes)) {
            (Optional::Set(sizes), _) => sizes
                .indexed()
                .map(|(index, size)| (Some(index), *size))
                .collect(),
            (Optional::Unset, Some(Literal::Texts(sizes))) => sizes
                .iter()
                .filter_map(|size| Some((None, size.parse().ok()?)))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn effective_limits(&self, contract: &Contract) -> Limits {
        let written = |resource: Resource| {
            self.max_size
                .get()?
                .get(resource.key())
                .map(Quantity::amount)
        };
        // Helm merges the limits that are written with the default one.
        let has_default_gpus = self
            .max_size
            .effective(|limits| Some(!limits.has(GPU)), Some(true))
            == Some(true);
        let gpus = if has_default_gpus {
            contract.default_number(Key::MaxSize).map(f64::from)
        } else {
            written(Resource::Gpu)
        };
        Limits {
            gpus: gpus.unwrap_or(f64::INFINITY),
            vcpu: written(Resource::Cpu).unwrap_or(f64::INFINITY),
            memory_gib: written(Resource::Memory).unwrap_or(f64::INFINITY) / GIB,
        }
    }
}
