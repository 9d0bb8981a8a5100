//! Notices a slice whose teardown has begun. Flux goes on calling it ready.

use crate::base::findings::{Code, Report};
use crate::live::observed::{ClusterState, Observed, Stop};
use crate::model::request::Companion;
use crate::rules::companion::serving::{CONTROLLER, PlatformValues, component_release};
use crate::rules::manifest::HelmReleaseView;

/// Warns if an installed slice lacks the release of KServe's controller, which goes first.
pub(crate) fn warn_of_begun_teardown(
    state: &ClusterState<'_>,
    report: &mut Report,
) -> Result<(), Stop> {
    let Some(slice) = state.companion(Companion::Serving) else {
        return Ok(());
    };
    let (release, values) = (&slice.release, PlatformValues(&slice.values));
    let is_installed = release.running_version().is_some()
        && !release.is_installing()
        && !release.is_being_deleted();
    if !is_installed || !values.has_controller() || values.target_cluster().is_none() {
        return Ok(());
    }
    let name = component_release(&state.name, CONTROLLER);
    let (code, fault) = match state.get::<HelmReleaseView>(&name)? {
        Observed::Found(it) if !it.is_being_deleted() => return Ok(()),
        Observed::Found(_) => (Code::BeingDeleted, "is being deleted"),
        Observed::Absent => (Code::NotFound, "is gone"),
        Observed::Forbidden(_) => (Code::NotSeen, "may not be read"),
    };
    let message = format!(
        "{} serves no model without its component {name}, which {fault}",
        slice.name()
    );
    let warning = report.warning(code, "serving", message);
    if code != Code::NotSeen {
        warning.help("finish the deletion that has begun, or have Flux force the slice's upgrade");
    }
    Ok(())
}
