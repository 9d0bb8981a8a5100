//! The ways into a creation, and how its faults come together.

use super::answer::answer;
use super::call::Call;
use super::decide::decide;
use super::draft::{Draft, draft};
use super::pool::check_without_cluster;
use super::pulled::Charts;
use crate::base::findings::{Findings, Report};
use crate::live::commands::commit::with_folder;
use crate::live::inputs::CreateArguments;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::workload::Workload;
use crate::live::writes::Decision;
use crate::live::{Arguments, Changes, Creation, LiveOptions, NewPool, Target, ToolInputs};

/// Decides the writes that add a pool, with whichever companions the cluster lacks.
/// [`create_node_pool`] takes the same arguments as JSON, and tells more.
///
/// A new pool gets the cluster's current Kubernetes version and image. In a pool or companion that
/// exists, it changes what is mentioned and nothing else, except that it pins a chart that floats.
///
/// # Errors
///
/// It stops for a read, or is refused for the reasons of [`snapshot`](crate::live::snapshot()) and
/// [`apply`](crate::live::apply()). It is also refused if serving is to be added and has no
/// identity. A finding's path starts with the name of an argument.
///
/// # Examples
///
/// The [module](crate::live) shows the loop that answers the reads.
///
/// ```
/// use gpu_pool_composer::contract::Accelerator;
/// use gpu_pool_composer::live::{self, LiveOptions, NewPool, Observations, Stop, Target};
///
/// let target = Target::new("wc1".parse()?);
/// let mut pool = NewPool::new("gpu-t4".parse()?);
/// pool.accelerator = Some(Accelerator::T4);
///
/// let outcome = live::create(&target, &pool, &LiveOptions::default(), &Observations::default());
/// assert!(matches!(outcome, Err(Stop::Needs(read)) if read.resource == "clusters"));
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
pub fn create(
    target: &Target,
    new: &NewPool,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let (arguments, inputs) = (Arguments::of(target, new), ToolInputs::default());
    let charts = Charts::new(&inputs, options);
    let conclude = |_: &Call<'_>, _: Draft, decision: Decision| {
        let mut changes = decision.conclude()?;
        let warnings = std::mem::take(&mut changes.plan.findings);
        Ok((changes, warnings))
    };
    let (mut changes, warnings) = run(&arguments, options, &charts, seen, &conclude)?;
    changes.plan.findings = warnings;
    Ok(changes)
}

/// Decides all that cluster-manager's `create_node_pool` does: the writes of [`create`], and the
/// whole result. In commit mode, the only write is that of the backend.
///
/// With [access](Observations::with_access) to the workload cluster, it looks there for an
/// operator, serving, the Gateway API, the cache, the certificate's issuer and presets.
///
/// # Errors
///
/// It stops for a read, or is refused with every fault: those of single arguments, those between
/// them, and those that the cluster shows. A finding's path starts with the name of an argument.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{self, Answer, Arguments, Observations, Stop};
/// use serde_json::json;
///
/// let arguments = Arguments::from(&json!({"cluster": "wc9", "name": "gpu-l4", "maxGpus": 0}));
/// let (options, inputs, mut seen) = Default::default();
/// let findings = loop {
///     match live::create_node_pool(&arguments, &options, &inputs, &seen) {
///         // Here the API server has nothing.
///         Err(Stop::Needs(read)) => Observations::insert(&mut seen, read, Answer::Objects(vec![])),
///         Err(Stop::Refused(findings)) => break findings,
///         Ok(_) => unreachable!("there is no such cluster"),
///     }
/// };
/// assert_eq!([&*findings[0].path, &*findings[1].path], ["cluster", "maxGpus"]);
/// ```
pub fn create_node_pool(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
    seen: &Observations,
) -> Result<Creation, Stop> {
    let charts = Charts::new(inputs, options);
    match (
        run(arguments, options, &charts, seen, &answer),
        charts.missing(),
    ) {
        (Err(needs @ Stop::Needs(_)), _) => Err(needs),
        // The versions that stood in for these charts may be the very reason for a refusal.
        (_, missing) if !missing.is_empty() => Ok(Creation::NeedsCharts(missing)),
        (outcome, _) => {
            let (mut decided, warnings) = outcome?;
            decided.result.plan.findings = warnings;
            Ok(Creation::Decided(Box::new(decided)))
        }
    }
}

/// The faults of `create_node_pool`'s arguments that show without a cluster. What is left out
/// counts with its default, as in a new pool.
pub fn check_create_arguments(arguments: &Arguments) -> Findings {
    let (new, faults) = decode(arguments);
    let across_fields = new.as_ref().map(check_without_cluster);
    arguments.findings(faults, across_fields.unwrap_or_default())
}

pub(super) fn decode(arguments: &Arguments) -> (Option<CreateArguments>, Report) {
    let (new, mut faults) = arguments.decode::<CreateArguments>();
    if let Some(new) = &new {
        new.check(&mut faults);
    }
    (new, faults)
}

/// Makes a result and its warnings out of a creation without faults.
type Conclude<T> = dyn Fn(&Call<'_>, Draft, Decision) -> Result<(T, Findings), Stop>;

fn run<T>(
    arguments: &Arguments,
    options: &LiveOptions,
    charts: &Charts<'_>,
    seen: &Observations,
    conclude: &Conclude<T>,
) -> Result<(T, Findings), Stop> {
    let (new, faults) = decode(arguments);
    let Some((new, target)) = new.and_then(|new| Some((new.clone(), new.target()?))) else {
        return Err(check_create_arguments(arguments).into());
    };
    let mut options = options.clone().with_prices(&charts.inputs.prices);
    options.allow.extend(new.allow());
    options.allow_node_replacement |= new.allow_node_replacement.is_on();
    let (new, options) = (&new, &options);

    let drafted = || {
        let (mut state, cluster) = ClusterState::require(seen, &target)?;
        state.read_ahead();
        let mut report = Report::default();
        if new.is_commit() {
            state = with_folder(state, charts.inputs, &mut report);
        }
        let call = Call {
            new,
            options,
            state: &state,
            workload: Workload::of(&state, options)?,
            charts,
        };
        let mut draft = draft(&call, &cluster, &mut report)?;
        let decision = decide(&call, &mut draft, report, faults.has_errors())?;
        // From here on, the faults between the arguments are among those that were found.
        Ok(if faults.has_errors() || decision.report.has_errors() {
            Err(decision.report.finish(&[]).into())
        } else {
            conclude(&call, draft, decision)
        })
    };
    let others = match drafted() {
        Ok(Ok((result, warnings))) => return Ok((result, arguments.findings(faults, warnings))),
        Ok(Err(Stop::Refused(findings))) => findings,
        Err(Stop::Refused(findings)) => findings.followed_by(check_without_cluster(new)),
        Ok(Err(needs)) | Err(needs) => return Err(needs),
    };
    Err(arguments.findings(faults, others).into())
}
