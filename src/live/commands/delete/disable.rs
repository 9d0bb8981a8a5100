//! Takes serving away by itself, in the same order as with a cluster's last pool.

use super::deletion::Deletion;
use super::retry::for_round;
use crate::base::findings::{Code, Report};
use crate::live::inputs::DisableArguments;
use crate::live::observed::{ClusterState, Stop};
use crate::live::run::{Context, Round};
use crate::live::writes::{Changes, Decision};
use crate::live::{Arguments, DisableResult, LiveOptions, Target};

/// One round of [`disable_model_serving`](crate::live::disable_model_serving()).
pub(crate) fn disable_model_serving(
    arguments: &Arguments,
    options: &LiveOptions,
    context: &Context<'_>,
) -> Result<Round<DisableResult>, Stop> {
    let call: DisableArguments = arguments.require()?;
    let mut changes = decide(&call, options, context)
        .map_err(|stop| stop.reworded(|why| arguments.placed(why)))?;
    changes.plan.findings = arguments.placed(changes.plan.findings);
    let dry_run = context.is_dry_run || call.dry_run.is_on();
    Ok(Round::new(
        for_round(changes, context.earlier, dry_run),
        move |plan, partial| DisableResult {
            plan,
            cluster: call.cluster().clone(),
            dry_run,
            partial,
        },
    ))
}

fn decide(
    call: &DisableArguments,
    options: &LiveOptions,
    context: &Context<'_>,
) -> Result<Changes, Stop> {
    let mut options = options.clone();
    options.force |= call.force.is_on();
    options.allow.extend(call.allow());
    let (state, _) =
        ClusterState::require(context.seen, &Target::of(call.cluster(), call.namespace()))?;

    let mut decision = Decision::with_report(Report::in_order());
    let has_begun = context.has_written || context.earlier.is_some();
    if !Deletion::new(&state, &options)?.remove_serving(&mut decision)? && !has_begun {
        let message = format!("cluster {} has no serving slice to take away", state.name);
        let help = "turn off any other serving where it was installed";
        return Err(Stop::refusal(Code::NotFound, message, help));
    }
    decision.report.allow(&options.allow);
    Ok(decision.conclude()?)
}
