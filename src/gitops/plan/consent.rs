//! Which changes of a pool need consent before they are written.

use super::{Impact, PoolPlan};
use crate::base::findings::{Code, Remedy, Report};
use crate::base::yaml::Path;

impl PoolPlan {
    /// An error if the change replaces the pool's nodes, or may replace nodes that it may have.
    /// Allowing node replacement lifts both, and the allowance `may-replace-nodes` only the second.
    pub(crate) fn require_consent(&self, report: &mut Report) {
        let (code, verb, help, remedy) = match self.impact {
            Impact::ReplacesNodes => (
                Code::ReplacesNodes,
                "replaces",
                "if that is meant, allow node replacement",
                Remedy::AllowNodeReplacement,
            ),
            Impact::MayReplaceNodes if !self.has_no_nodes => (
                Code::MayReplaceNodes,
                "may replace",
                "if that is acceptable, allow `may-replace-nodes`",
                Remedy::AllowPossibleReplacement,
            ),
            _ => return,
        };
        let reason = self.reasons.first().map_or("", |it| &it.message);
        let message = format!("the change {verb} the nodes of {}: {reason}", self.name);
        report
            .error(code, Path::ROOT, message)
            .help(help)
            .remedy(remedy);
    }
}
