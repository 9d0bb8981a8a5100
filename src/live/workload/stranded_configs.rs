//! KServe's configs that an earlier removal of serving has left terminating.

use super::access::{Selector, Workload};
use super::models::controllers;
use crate::base::findings::{Code, list};
use crate::base::kubernetes::Kind;
use crate::live::observed::{ClusterState, Stop};
use crate::live::views::DeploymentView;
use crate::live::writes::Decision;
use crate::rules::manifest::Manifest;

/// A slice that is installed into this namespace would adopt such a config, and lose it. Where no
/// controller runs to clear their finalizer, this does.
pub(crate) fn heal_stranded_configs(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    namespace: &str,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let configs = workload.list_kind(
        Kind::LlmInferenceServiceConfig,
        Some(namespace),
        Selector::All,
    );
    let (controllers, configs) = (controllers(workload)?, configs?);
    let mut stranded = match configs {
        Ok(configs) => configs,
        Err(unread) => {
            let consequence = "any config that an earlier removal has stranded stays so";
            workload.warn(&unread, "serving", consequence, &mut decision.report);
            return Ok(());
        }
    };
    stranded.retain(|config| config.is_being_deleted() && config.has_kserves_finalizer());
    if stranded.is_empty() {
        return Ok(());
    }

    let names = list(stranded.iter().map(Manifest::shown_name));
    let has_no_controller = controllers.is_ok_and(|found| !found.iter().any(DeploymentView::runs));
    if has_no_controller && !state.is_commit() {
        let message = format!(
            "an earlier removal has left the configs {names} terminating, so they are cleared \
             for the slice to make anew"
        );
        decision
            .report
            .warning(Code::StrandedConfigs, "serving", message);
        for config in &stranded {
            decision.edit_on_workload(
                config,
                &Manifest::FINALIZERS.into(),
                config.finalizers_beside_kserves(),
            );
        }
    } else {
        let message = format!("the configs {names} are terminating, so the slice will lose them");
        let help = "unload the models that use them; if KServe's controller is gone, take their \
                    finalizer off";
        decision
            .report
            .warning(Code::StrandedConfigs, "serving", message)
            .help(help);
    }
    Ok(())
}
