//! The way into a creation, and how its faults come together.

use super::answer::answer;
use super::call::Call;
use super::decide::decide;
use super::draft::draft;
use crate::base::findings::{Findings, Report};
use crate::live::commands::commit::with_folder;
use crate::live::commands::pool_draft::draft_pool;
use crate::live::commands::pool_facts::PoolFacts;
use crate::live::commands::pulled::Charts;
use crate::live::inputs::CreateArguments;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::run::{Context, Round};
use crate::live::workload::Workload;
use crate::live::writes::Changes;
use crate::live::{Arguments, CreateResult, LiveOptions, Target, ToolInputs};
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
    let Some((target, mut new)) = new.and_then(|new| Some((new.target()?, new))) else {
        return Err(check_create_arguments(arguments).into());
    };
    new.dry_run.update(context.is_dry_run.then_some(true));
    let mut options = options.clone().with_prices(&inputs.prices);
    options.allow.extend(new.allow());
    options.allow_node_replacement |= new.allow_node_replacement.is_on();
    let charts = Charts::new(inputs, context.charts, &options);
    let given = Given {
        new: &new,
        has_faults: faults.has_errors(),
        options: &options,
        inputs,
        charts: &charts,
    };

    let outcome = given.create(&target, context.seen);
    // The versions that stood in for missing charts may be the very reason for a refusal.
    let missing = charts.missing();
    if !missing.is_empty() && !matches!(outcome, Err(Stop::NeedsReads)) {
        return Err(Stop::NeedsCharts(missing));
    }
    let (mut changes, result) = match outcome {
        Err(Stop::Refused(findings)) => return Err(arguments.findings(faults, findings).into()),
        outcome => outcome?,
    };
    changes.plan.findings = arguments.findings(faults, changes.plan.findings);
    Ok(Round::new(changes, move |plan, partial| CreateResult {
        plan,
        partial,
        ..result
    }))
}

/// All that a creation has before it reads the cluster.
struct Given<'a> {
    new: &'a CreateArguments,
    has_faults: bool,
    options: &'a LiveOptions,
    inputs: &'a ToolInputs,
    charts: &'a Charts<'a>,
}

impl Given<'_> {
    fn create(
        &self,
        target: &Target,
        seen: &Observations,
    ) -> Result<(Changes, CreateResult), Stop> {
        // A refusal that comes before the pool's rules have run lacks the faults between arguments.
        let with_offline_faults = |stop| match stop {
            Stop::Refused(why) => why.followed_by(check_without_cluster(self.new)).into(),
            needs => needs,
        };
        let (mut state, cluster) =
            ClusterState::require(seen, target).map_err(with_offline_faults)?;
        state.read_ahead();
        let mut report = Report::default();
        if self.new.is_commit() {
            state = with_folder(state, self.inputs, &mut report);
        }
        let call = Call {
            new: self.new,
            has_faults: self.has_faults,
            options: self.options,
            state: &state,
            workload: Workload::of(&state, self.options).map_err(with_offline_faults)?,
            charts: self.charts,
            inputs: self.inputs,
        };
        let mut creation = draft(&call, &cluster, &mut report).map_err(with_offline_faults)?;
        let decision = decide(&call, &mut creation, report).map_err(with_offline_faults)?;
        if self.has_faults || decision.report.has_errors() {
            return Err(decision.report.finish(&[]).into());
        }
        answer(&call, creation, decision)
    }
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
