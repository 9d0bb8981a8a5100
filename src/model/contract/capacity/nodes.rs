//! What a pool's nodes count against its limits.
//!
//! Karpenter launches a node if its own estimate of that node fits what is left. Once the node
//! runs, what the node reports counts instead. The two differ for shared GPUs, pods, storage and
//! the number of nodes.

use super::packing::{greatest_common_divisor, how_many_fit, most_worth, room_after};
use super::relaxation::Item;
use super::resource::{Amounts, MIB, Resource, UNLIMITED};
use crate::model::contract::allocatable::counted_memory_mib;
use crate::model::contract::families::Shape;
use crate::model::contract::{Accelerator, Size};

/// A pool's sizes and limits. A disk's size or a pod count that is not known is zero, and a limit
/// that is not known is no limit. Both can only raise a count.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Capacity {
    pub accelerator: Accelerator,
    /// The sizes that are sound, in the pool's order.
    pub(super) sizes: Vec<Size>,
    pub(super) limits: Amounts,
    pub(super) root_mib: u64,
    /// `None` if `/var/lib` is the instance's first disk.
    pub(super) lib_mib: Option<u64>,
    pub(super) max_pods: u64,
    /// How many GPUs a running node advertises for each that it has.
    pub replicas: u32,
    /// False if a size or the GPU limit is a variable, is faulty, or may come from unseen values.
    pub is_known: bool,
    /// Why it is not known, if that is the chart's doing.
    pub doubt: Option<&'static str>,
}

impl Capacity {
    pub fn limit(&self, resource: Resource) -> Option<u64> {
        Some(self.limits[resource as usize]).filter(|limit| *limit != UNLIMITED)
    }

    /// The sizes of which at least one node fits the limits.
    pub fn launchable(&self) -> impl Iterator<Item = Size> {
        self.shapes().map(|shape| shape.size)
    }

    /// The sizes of which not even one does.
    pub fn unlaunchable(&self) -> impl Iterator<Item = Size> {
        let sizes = self.sizes.iter().copied();
        sizes.filter(|size| self.is_known && self.exceeded_by(*size).is_some())
    }

    /// The first limit that a single node of this size exceeds, and what the node counts there.
    pub fn exceeded_by(&self, size: Size) -> Option<(Resource, u64)> {
        self.exceeded(&self.estimate(self.accelerator.shape(size)?))
    }

    /// The same for a node that runs, with its GPUs counted as they are built in.
    pub fn exceeded_while_running(&self, size: Size) -> Option<(Resource, u64)> {
        let shape = self.accelerator.shape(size)?;
        let mut reported = self.reported(shape);
        reported[Resource::Gpu as usize] = shape.gpus.into();
        self.exceeded(&reported)
    }

    /// Every mix of the sizes has a multiple of this.
    pub fn step(&self, resource: Resource) -> u64 {
        let amounts = self
            .shapes()
            .map(|shape| self.estimate(shape)[resource as usize]);
        amounts.fold(0, greatest_common_divisor)
    }

    /// The most nodes, if each runs before the next is asked for.
    pub fn most_nodes(&self) -> u32 {
        let counts_alike = |shape: Shape| {
            let left_by = |uses: Amounts| room_after(1, &uses, &self.limits);
            left_by(self.estimate(shape)) == left_by(self.reported(shape))
        };
        if self.replicas == 1 && self.shapes().all(counts_alike) {
            return self.most_nodes_at_once();
        }
        let with_last = |last: Shape| {
            let running = self.shapes().map(|shape| Item {
                uses: self.reported(shape),
                worth: 1.0,
            });
            1.0 + most_worth(running, &room_after(1, &self.estimate(last), &self.limits))
        };
        self.shapes().map(with_last).fold(0.0, f64::max) as u32
    }

    /// The most nodes, if all are asked for before the first one runs.
    pub fn most_nodes_at_once(&self) -> u32 {
        self.most_worth(|_| Some(1.0)) as u32
    }

    /// The most that a mix of nodes is worth, however they are launched. Each size has a whole
    /// number for its worth, or is left out.
    pub fn most_worth(&self, worth: impl Fn(Size) -> Option<f64>) -> f64 {
        let items = self.shapes().filter_map(|shape| {
            let (estimate, reported) = (self.estimate(shape), self.reported(shape));
            Some(Item {
                uses: std::array::from_fn(|resource| estimate[resource].min(reported[resource])),
                worth: worth(shape.size)?,
            })
        });
        most_worth(items, &self.limits)
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> {
        let shapes = self
            .sizes
            .iter()
            .filter_map(|size| self.accelerator.shape(*size));
        shapes.filter(|shape| how_many_fit(&self.estimate(*shape), &self.limits) > 0)
    }

    fn exceeded(&self, uses: &Amounts) -> Option<(Resource, u64)> {
        let mut amounts = Resource::ALL.into_iter().zip(*uses);
        amounts.find(|(resource, amount)| *amount > self.limits[*resource as usize])
    }

    /// What Karpenter expects of a node before it is launched.
    fn estimate(&self, shape: Shape) -> Amounts {
        Resource::ALL.map(|resource| match resource {
            Resource::Gpu => shape.gpus.into(),
            Resource::Cpu => shape.vcpu.into(),
            Resource::Memory => counted_memory_mib(shape.memory_gib),
            Resource::Storage => self.root_mib,
            Resource::Pods => shape.pods.into(),
            // An instance type has no such capacity, so only a node that exists counts.
            Resource::Nodes => 0,
            Resource::PodInterfaces => shape.pod_interfaces.into(),
            Resource::FabricAdapters => shape.fabric_adapters.into(),
        })
    }

    /// What a node reports once it runs.
    fn reported(&self, shape: Shape) -> Amounts {
        let first_disk_mib = (f64::from(shape.disk_gb) * 1e9 / MIB) as u64;
        let mut amounts = self.estimate(shape);
        amounts[Resource::Gpu as usize] *= u64::from(self.replicas);
        amounts[Resource::Storage as usize] = self.lib_mib.unwrap_or(first_disk_mib);
        amounts[Resource::Pods as usize] = self.max_pods;
        amounts[Resource::Nodes as usize] = 1;
        // A node has these only with AWS's plugins for them, and zero can only raise a count.
        amounts[Resource::PodInterfaces as usize] = 0;
        amounts[Resource::FabricAdapters as usize] = 0;
        amounts
    }
}
