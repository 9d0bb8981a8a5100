//! The way into a creation, and how its faults come together.

use super::answer::answer;
use super::call::{Call, Given};
use super::decide::decide;
use super::draft::draft;
use crate::base::findings::{Findings, Report};
use crate::live::commands::pool_draft::draft_pool;
use crate::live::commands::pool_facts::PoolFacts;
use crate::live::commands::pulled::Charts;
use crate::live::inputs::CreateArguments;
use crate::live::observed::Stop;
use crate::live::run::{Context, Round};
use crate::live::{Arguments, CreateResult, LiveOptions, ToolInputs};
use crate::model::request::{Cluster, Release};
use crate::rules::check::Known;

/// The decision of [`create_node_pool`](crate::live::create_node_pool()).
pub(crate) fn create_node_pool(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
    context: &Context<'_>,
) -> Result<Round<CreateResult>, Stop> {
    let (new, faults) = decode(arguments);
    let Some((target, new)) = new.and_then(|new| Some((new.target()?, new))) else {
        return Err(check_create_arguments(arguments).into());
    };
    let given = Given {
        new: new.clone(),
        has_faults: faults.has_errors(),
        options,
        inputs,
    };
    let mut have_rules_run = false;
    let outcome = given.decide(&target, context, |call: &Call<'_>, mut report| {
        let mut creation = draft(call, &mut report)?;
        let decision = decide(call, &mut creation, report)?;
        have_rules_run = true;
        if call.has_faults || decision.report.has_errors() {
            return Err(decision.report.finish(&[]).into());
        }
        answer(call, creation, decision)
    });
    let (mut changes, result) = match outcome {
        Err(Stop::Refused(mut why)) => {
            // A refusal that comes before the pool's rules lacks the faults between arguments.
            if !have_rules_run {
                why = why.followed_by(check_without_cluster(&new));
            }
            return Err(arguments.findings(faults, why).into());
        }
        outcome => outcome?,
    };
    changes.plan.findings = arguments.findings(faults, changes.plan.findings);
    Ok(Round::new(changes, move |plan, partial| CreateResult {
        plan,
        partial,
        ..result
    }))
}

/// The faults of `create_node_pool`'s arguments that show without a cluster. What is left out
/// counts with its default, as in a new pool.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{Arguments, check_create_arguments};
/// use serde_json::json;
///
/// let call = json!({"cluster": "wc1", "name": "gpu-l4", "sizes": ["12xlarge"], "maxGpus": 2});
/// assert_eq!(check_create_arguments(&Arguments::from(&call))[0].path, "maxGpus");
/// ```
pub fn check_create_arguments(arguments: &Arguments) -> Findings {
    let (new, faults) = decode(arguments);
    let across_fields = new.as_ref().map(check_without_cluster);
    arguments.findings(faults, across_fields.unwrap_or_default())
}

/// The faults between the arguments, in a new pool on a cluster of which only the name is known.
fn check_without_cluster(new: &CreateArguments) -> Findings {
    let facts = PoolFacts {
        cluster: Cluster {
            name: new.cluster.clone(),
            ..Cluster::unset()
        },
        settings: Release::default(),
        existing: None,
        image: None,
        chart_in_use: None,
    };
    let draft = draft_pool(facts, new, &Charts::default(), &mut Report::default());
    let mut report = draft.request().report_given(&Known::LIVE);
    // Only the cluster tells whether the pool has such an error already.
    report.allow_disputable();
    report.finish(&[])
}

pub(super) fn decode(arguments: &Arguments) -> (Option<CreateArguments>, Report) {
    let (new, mut faults) = arguments.decode::<CreateArguments>();
    if let Some(new) = &new {
        new.check(&mut faults);
    }
    (new, faults)
}
