//! Which changes of a pool need consent before they are written.

use super::{Impact, PoolPlan, Reason};
use crate::base::findings::{Code, Remedy, Report};
use crate::base::yaml::Path;

impl PoolPlan {
    /// An error if the change uninstalls the pool, replaces its nodes, or may replace nodes that it
    /// may have. Nothing lifts the first, and the allowance `may-replace-nodes` only the last.
    pub(crate) fn require_consent(&self, allows_replacement: bool, report: &mut Report) {
        if let Some(gravest) = self.reasons.first() {
            self.require_consent_for(gravest, allows_replacement, report);
        }
    }

    /// The same for one of its reasons.
    pub(crate) fn require_consent_for(
        &self,
        reason: &Reason,
        allows_replacement: bool,
        report: &mut Report,
    ) {
        let (impact, reason) = (reason.impact, &reason.message);
        let (code, verb, help, remedy) = match impact {
            Impact::DeletesPool => {
                let message = format!("the change uninstalls {}: {reason}", self.name);
                report
                    .error(Code::ReplacesNodes, Path::ROOT, message)
                    .help("add a pool beside it, or delete it first, if that is meant");
                return;
            }
            _ if allows_replacement => return,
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
        let message = format!("the change {verb} the nodes of {}: {reason}", self.name);
        report
            .error(code, Path::ROOT, message)
            .help(help)
            .remedy(remedy);
    }
}
