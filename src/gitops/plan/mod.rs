//! What a change does: to each object, and to each pool's nodes. Start with [`plan`].

mod chart_findings;
mod chart_impact;
mod consent;
mod cost;
mod cut_off;
mod effects;
mod entry;
mod fields;
mod ground;
mod harmless;
mod impact;
mod markdown;
mod moves;
mod objects;
mod pairing;
mod pools;
mod releases;
mod rendering;
mod result;
mod shifts;
mod side;
mod states;
mod text;
mod unreached;
mod unseen;
mod vultr;

pub(crate) use chart_impact::possible_rename;
pub(crate) use cost::cost_of;
pub(crate) use effects::is_same_amount;
pub use entry::{plan, plan_rendered, plan_repositories, plan_requests, render_jobs};
pub(crate) use impact::{is_upgrade, what_differs};
pub(crate) use pools::{compare_pools, judge_pools, uninstall_cause};
pub(crate) use rendering::Judge;
pub use rendering::{ChartPin, RenderJob, RenderOutput, RenderOutputs};
pub use result::{Action, BootstrapChange, Change, Impact, ObjectPlan, Plan, PoolPlan, Reason};
pub(crate) use side::Side;
