//! What a decision is given, and what it gives the run.

use crate::gitops::plan::Plan;
use crate::live::PulledChart;
use crate::live::observed::Observations;
use crate::live::writes::Changes;

/// All that a run knows when it asks for a decision.
pub(crate) struct Context<'a> {
    pub seen: &'a Observations,
    /// The charts that this run has pulled.
    pub charts: &'a [PulledChart],
    pub is_dry_run: bool,
    /// Whether this run has written anything.
    pub has_written: bool,
    /// The plan so far, once all writes of an earlier round are made.
    pub earlier: Option<&'a Plan>,
}

/// Makes a call's result from the plan of what was done, and from whether that is partial.
pub(super) type Finish<T> = Box<dyn FnOnce(Plan, bool) -> T + Send>;

/// One decision: its writes, and the call's result if no other round follows.
pub(crate) struct Round<T> {
    pub(super) changes: Changes,
    pub(super) finish: Finish<T>,
}

impl<T> Round<T> {
    pub fn new(changes: Changes, finish: impl FnOnce(Plan, bool) -> T + Send + 'static) -> Self {
        Self {
            changes,
            finish: Box::new(finish),
        }
    }
}
