//! The result of a change that is no tool's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gitops::plan::Plan;

/// What a call has written, and whether that is all.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[must_use = "the change may be partial"]
#[non_exhaustive]
pub struct ApplyResult {
    /// What happens to each object and to the pools' nodes, and the warnings.
    #[serde(flatten)]
    pub plan: Plan,
    /// Whether the call has stopped after a write. `findings` says why, `objects` has what was
    /// written, and `pending` the rest. The same call goes on from there.
    pub partial: bool,
}

impl ApplyResult {
    pub(crate) fn new(plan: Plan, partial: bool) -> Self {
        Self { plan, partial }
    }
}
