//! What a change does: to each object, and to each pool's nodes. Start with [`plan`].

mod chart_impact;
mod impact;
mod objects;
mod pools;
mod result;
mod states;
mod text;

pub(crate) use pools::{compare_pools, uninstall_cause};
pub use result::{Action, Change, Impact, ObjectPlan, Plan, PoolPlan, Reason};
pub use states::plan;
