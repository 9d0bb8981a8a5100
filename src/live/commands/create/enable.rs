//! Adds serving by itself, which is a creation without a pool or an operator.

use super::call::{Call, Given};
use super::companions::{Basis, Ownership, look_for};
use super::decide::own_faults;
use super::slice::slice_change;
use crate::base::findings::{Code, Report, list};
use crate::base::kubernetes::Kind;
use crate::compose::Composition;
use crate::gitops::plan::{Judge, Plan};
use crate::live::commands::converge::{Premises, bind_to_cluster, converge};
use crate::live::commands::patch::patched;
use crate::live::commands::pool_facts::{facts_for_new_release, settings_for_new_release};
use crate::live::guards::CompanionGuard;
use crate::live::inputs::EnableArguments;
use crate::live::observed::Stop;
use crate::live::run::{Context, Round};
use crate::live::shared::mark_as_standalone;
use crate::live::workload::models_host;
use crate::live::writes::{Changes, Decision};
use crate::live::{Arguments, EnableResult, LiveOptions, Target, ToolInputs};
use crate::model::request::Companion;
use crate::rules::manifest::Manifest;

/// The decision of [`enable_model_serving`](crate::live::enable_model_serving()).
pub(crate) fn enable_model_serving(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
    context: &Context<'_>,
) -> Result<Round<EnableResult>, Stop> {
    let enable: EnableArguments = arguments.require()?;
    let target = Target::of(enable.cluster(), enable.namespace());
    let given = Given {
        new: enable.into(),
        has_faults: false,
        options,
        inputs,
    };
    let (mut changes, result) = given
        .decide(&target, context, decide)
        .map_err(|stop| stop.reworded(|why| arguments.placed(why)))?;
    changes.plan.findings = arguments.placed(changes.plan.findings);
    Ok(Round::new(changes, move |plan, partial| EnableResult {
        plan,
        partial,
        ..result
    }))
}

fn decide(call: &Call<'_>, mut report: Report) -> Result<(Changes, EnableResult), Stop> {
    let (state, workload) = (call.state, call.workload);
    let facts = facts_for_new_release(state, call.cluster, call.options, &mut report)?;
    let has_sound_facts = !report.has_errors();
    let mut settings = settings_for_new_release(state);
    call.options.impose_on(&mut settings);
    let basis = Basis::new(&facts, &settings);

    let (found, ownership) = look_for(call, Companion::Serving, &basis, &mut Report::default())?;
    if let Ownership::Theirs = ownership {
        let message = format!("{} provides serving already", list(&found.evidence));
        let help = "use that; creating a pool registers it with model-manager";
        return Err(Stop::refusal(Code::AlreadyInstalled, message, help));
    }
    let slice = slice_change(call, &ownership, &basis, None, &mut report)?;
    let Some(amendment) = slice.amendment else {
        return Err(report.finish(&[]).into());
    };
    let (mut before, mut requests) = (Vec::from_iter(amendment.before), [amendment.after]);
    let faults = own_faults(call, &requests, &mut report);
    bind_to_cluster(state, &mut before, call.options, &mut Report::default())?;
    let options = &bind_to_cluster(state, &mut requests, call.options, &mut report)?;
    let [request] = &requests;
    let Some(serving) = request.serving().filter(|_| has_sound_facts) else {
        CompanionGuard {
            state,
            workload,
            options,
        }
        .check(&requests, &mut report)?;
        return Err(report.finish(&[]).into());
    };

    let composed = |requests| Composition::unchecked(requests).manifests();
    let objects = patched(state, &composed(&before[..]), &composed(&requests[..]), &[]);
    let objects = objects.into_iter().map(marked).collect();
    call.charts.warn_unless_given("serving.chart", &mut report);
    let mut decision = Decision::with_report(report);
    let premises = Premises {
        faults,
        has_faulty_arguments: false,
        serves_through_others: false,
        judge: &mut Judge::default(),
    };
    converge(state, &requests, premises, objects, options, &mut decision)?;

    let (changes, manifests) = call.conclude(decision)?;
    let result = EnableResult {
        plan: Plan::default(),
        partial: false,
        cluster: state.name.clone(),
        namespace: request.cluster().effective_namespace(),
        dry_run: call.new.dry_run.is_on(),
        chart_version: serving.chart().version().clone(),
        models_host: models_host(serving, request.cluster()),
        serving: found,
        cache_claim: slice.cache.mounted,
        cache_claims: slice.cache.claims,
        manifests,
    };
    Ok((changes, result))
}

fn marked(object: Manifest) -> Manifest {
    if !object.has_kind(Kind::HelmRelease) {
        return object;
    }
    let mut release = object.node.to_value();
    mark_as_standalone(&mut release);
    Manifest::from_value(&release)
}
