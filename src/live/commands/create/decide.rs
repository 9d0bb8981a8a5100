//! Turns the drafted requests into writes, and goes on past a fault to find the others.

use std::cell::LazyCell;

use super::call::Call;
use super::draft::Creation;
use super::follow::with_new_secret;
use crate::base::decode::{Field, List};
use crate::base::findings::{Code, Report};
use crate::base::yaml::Path;
use crate::compose::Composition;
use crate::gitops::plan::Judge;
use crate::live::commands::converge::{Premises, bind_to_cluster, converge};
use crate::live::commands::patch::patched;
use crate::live::commands::put::remove_unused_secret;
use crate::live::guards::{CompanionGuard, check_launch, explain_teleport};
use crate::live::inputs::CreateArguments;
use crate::live::observed::Stop;
use crate::live::writes::Decision;
use crate::model::contract::Key;
use crate::model::request::{Pool, Request};
use crate::rules::check::{Known, check_each};

/// The decision's report has all that was found. Its writes count only if that has no error, and
/// the arguments have no faults either.
pub(super) fn decide(
    call: &Call<'_>,
    draft: &mut Creation,
    mut report: Report,
) -> Result<Decision, Stop> {
    let (state, new) = (call.state, call.new);
    let reports = own_faults(call, &draft.requests, &mut report);
    let mut decision = Decision::with_report(report);
    let report = &mut decision.report;
    bind_to_cluster(
        state,
        &mut draft.before,
        call.options,
        &mut Report::default(),
    )?;
    let options = &bind_to_cluster(state, &mut draft.requests, call.options, report)?;
    if let Some(name) = new.name.get().filter(|_| draft.has_sound_facts) {
        let before = Composition::unchecked(&draft.before).manifests();
        let after = Composition::unchecked(&with_sound_accelerator(draft)).manifests();
        let mut objects = patched(state, &before, &after, &always_composed(new));
        let following = state.pool(name).filter(|_| draft.rewrites_secret);
        if let Some(pool) = following {
            objects = with_new_secret(objects, pool, &after);
        }
        let premises = Premises {
            faults: reports,
            has_faulty_arguments: call.has_faults,
            serves_through_others: draft.serves_through_others,
            judge: &mut Judge::default(),
        };
        let wanted = converge(
            state,
            &draft.requests,
            premises,
            objects,
            options,
            &mut decision,
        )?;
        if let Some(pool) =
            following.and_then(|pool| wanted.iter().find(|it| it.name() == pool.name()))
        {
            remove_unused_secret(state, pool, options, &mut decision)?;
        }
    } else {
        let mut surroundings = state.surroundings_with(&[])?;
        surroundings.prices = options.prices.clone();
        for (request, own) in draft.requests.iter().zip(reports) {
            report.append(check_launch(state, request, own, &surroundings)?);
        }
        let workload = call.workload;
        CompanionGuard {
            state,
            workload,
            options,
        }
        .check(&draft.requests, report)?;
        report.allow(&options.allow);
    }
    explain_teleport(&mut decision.report, &state.name);
    Ok(decision)
}

/// The values that are mentioned, and that composing sets even where the live pool has none.
fn always_composed(new: &CreateArguments) -> Vec<Path> {
    let accelerator = new.accelerator().map(|_| Key::Accelerator.path().into());
    let gpu_limit = new.max_gpus().map(|_| Key::gpu_limit());
    accelerator.into_iter().chain(gpu_limit).collect()
}

/// What is wrong with each request by itself.
pub(super) fn own_faults(
    call: &Call<'_>,
    requests: &[Request],
    report: &mut Report,
) -> Vec<Report> {
    let mut reports = check_each(requests, &check_schemas(call, requests, report));
    // No argument gives extra values. They are the platform's, the chart's, or installed already.
    for faults in &mut reports {
        faults.retain(|fault| fault.code != Code::ExtraValuesUnchecked);
    }
    reports
}

/// Checks each release against its chart's own schema, if that was pulled, and says which were.
fn check_schemas(call: &Call<'_>, requests: &[Request], report: &mut Report) -> Known {
    let mut known = Known::LIVE;
    for request in requests {
        // A schema would only repeat a faulty request's errors.
        let is_sound = LazyCell::new(|| {
            !call.has_faults && !request.report_given(&Known::LIVE).has_certain_errors()
        });
        for (position, release) in request.releases().iter().enumerate() {
            let Some(schema) = call.charts.schema_of(release.role(), release.chart) else {
                continue;
            };
            if *is_sound {
                report.append(schema.check_release(request, position));
            }
            let digest = release.chart.digest().filter(|_| schema.is_usable());
            known.validated_digests.extend(digest.cloned());
        }
    }
    known
}

/// A mistyped accelerator is no change of accelerator, so the objects keep the one that they have.
fn with_sound_accelerator(draft: &Creation) -> Vec<Request> {
    let mut requests = draft.requests.clone();
    if let (Some(after), Some(before)) = (requests.first_mut(), draft.before.first())
        && let ([pool], [installed]) = (after.pools(), before.pools())
        && pool.accelerator.is_given()
        && pool.accelerator().is_none()
    {
        let pool = Pool {
            accelerator: installed.accelerator.clone(),
            ..pool.clone()
        };
        after.pools = List::from_iter([pool]).into();
    }
    requests
}
