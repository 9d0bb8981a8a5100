//! Turns the drafted requests into writes, and goes on past a fault to find the others.

use super::call::Call;
use super::draft::Draft;
use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::base::yaml::Path;
use crate::compose::Composition;
use crate::live::commands::converge::{bind_to_cluster, converge};
use crate::live::commands::patch::patched;
use crate::live::guards::{check_launch, drop_offline_guesses, explain_teleport};
use crate::live::inputs::CreateArguments;
use crate::live::observed::Stop;
use crate::live::writes::Decision;
use crate::model::contract::Key;
use crate::rules::check::check_together;

/// The decision's report has all that was found. Its writes count only if that has no error, and
/// the arguments have no faults either.
pub(super) fn decide(
    call: &Call<'_>,
    draft: &mut Draft,
    mut report: Report,
    has_faulty_arguments: bool,
) -> Result<Decision, Stop> {
    let (state, new) = (call.state, call.new);
    let mut checked = check_together(&draft.requests);
    // The companions' requests have no pool on purpose.
    checked.retain(|draft| draft.code != Code::EmptyInput);
    drop_offline_guesses(&mut checked);
    let is_faulty = has_faulty_arguments || checked.has_errors();
    report.append(checked);

    let mut decision = Decision::with_report(report);
    let report = &mut decision.report;
    bind_to_cluster(
        state,
        &mut draft.before,
        call.options,
        &mut Report::default(),
    )?;
    let options = &bind_to_cluster(state, &mut draft.requests, call.options, report)?;
    if new.name.get().is_some() {
        let composed = |requests| Composition::unchecked(requests).manifests();
        let (before, after) = (composed(&draft.before), composed(&draft.requests));
        let objects = patched(state, &before, &after, &always_composed(new));
        converge(state, &draft.requests, objects, options, &mut decision)?;
    } else {
        let mut surroundings = state.surroundings_with(&[])?;
        surroundings.prices = options.prices.clone();
        report.append(check_launch(state, draft.request(), &surroundings)?);
        report.allow(&options.allow);
    }
    if is_faulty {
        drop_echoes(new, &mut decision.report);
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

/// The objects of a faulty request have its faults once more, and a mistyped accelerator is no
/// change of accelerator.
fn drop_echoes(new: &CreateArguments, report: &mut Report) {
    let is_mistyped = new.accelerator.is_given() && new.accelerator().is_none();
    report.retain(|draft| {
        let is_in_object = draft.path.starts_with("spec") || draft.path.starts_with("metadata");
        !(is_in_object || (is_mistyped && draft.code == Code::ReplacesNodes))
    });
}
