//! What a change does to a live pool, going by what that runs rather than by its release.

use crate::base::findings::{Code, Report};
use crate::base::yaml::Path;
use crate::gitops::plan::{Impact, Judge, PoolPlan, is_upgrade, judge_pools};
use crate::live::guards::has_no_nodes;
use crate::live::observed::{ClusterState, Stop, Undeployed};
use crate::live::workload::Workload;
use crate::model::contract::Surroundings;
use crate::rules::manifest::{FoundRelease, differences, spec_of};

/// Plans the pools of one cluster.
pub(super) struct Planner<'a, 'b> {
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub judge: &'a mut Judge<'b>,
    /// The cluster's surroundings before the change, and after it.
    pub surroundings: [&'a Surroundings; 2],
    /// Whether Flux is told to try again, so that even a release that stays as it is takes effect.
    pub retries: bool,
}

impl Planner<'_, '_> {
    /// There are two plans if the pool is uninstalled for one of another name.
    pub fn plan(
        &mut self,
        wanted: &FoundRelease,
        report: &mut Report,
    ) -> Result<Vec<PoolPlan>, Stop> {
        let [before, after] = self.surroundings;
        let wanted = wanted.surrounded_by(after);
        let Some(installed) = self.state.release(wanted.name()) else {
            return Ok(judge_pools([], [&wanted], self.judge, report));
        };
        let undeployed = Undeployed::read(self.state, installed)?;
        let takes_effect = self.retries || starts_flux(installed, &wanted);
        let old = undeployed.as_ref().filter(|_| takes_effect);
        let old = old
            .map_or(installed, |it| &it.running)
            .surrounded_by(before);
        let mut plans = judge_pools([&old], [&wanted], self.judge, report);
        if let Some(undeployed) = &undeployed {
            undeployed.warn(report);
        }
        for plan in &mut plans {
            if let Some(undeployed) = &undeployed {
                add_what_runs(plan, undeployed, takes_effect, report);
            }
            if plan.impact == Impact::MayReplaceNodes {
                plan.has_no_nodes = has_no_nodes(self.state, self.workload, installed)?;
            }
        }
        Ok(plans)
    }
}

/// Any change of a specification has Flux forget its failures, and try the whole release again.
fn starts_flux(old: &FoundRelease, new: &FoundRelease) -> bool {
    let mut pairs = old
        .sources()
        .zip(new.sources())
        .chain([(&*old.release, &*new.release)]);
    is_upgrade(old, new)
        || pairs.any(|(old, new)| !differences(&spec_of(old), &spec_of(new)).is_empty())
}

fn add_what_runs(
    plan: &mut PoolPlan,
    undeployed: &Undeployed,
    takes_effect: bool,
    report: &mut Report,
) {
    let Some(gap) = undeployed.gap.filter(|_| takes_effect) else {
        return plan.add_reason(Impact::None, undeployed.describe());
    };
    plan.add_reason(Impact::MayReplaceNodes, undeployed.describe());
    plan.rendered = false;
    let message = format!(
        "{}: the change may do more than its plan says, since {gap}",
        plan.name
    );
    report
        .warning(Code::CannotTell, Path::ROOT, message)
        .help("compare its release with Helm's deployed revision by eye");
}
