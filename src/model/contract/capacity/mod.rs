//! How many nodes a pool's limits admit, as Karpenter counts them.

mod nodes;
mod packing;
mod pool;
mod relaxation;
mod resource;

pub(crate) use nodes::Capacity;
pub(super) use resource::Resource;
