//! What a change does: to each object, and to each pool's nodes. Start with [`plan`].

mod chart_impact;
mod cost;
mod cut_off;
mod fields;
mod impact;
mod markdown;
mod moves;
mod objects;
mod pairing;
mod pools;
mod releases;
mod result;
mod side;
mod states;
mod text;
mod unseen;
mod vultr;

pub(crate) use chart_impact::possible_rename;
pub(crate) use impact::is_upgrade;
pub(crate) use pools::{compare_pools, uninstall_cause};
pub use result::{Action, Change, Impact, ObjectPlan, Plan, PoolPlan, Reason};
pub use states::{plan, plan_repositories, plan_requests};
