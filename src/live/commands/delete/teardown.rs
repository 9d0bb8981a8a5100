//! Empties the slice in order, before it goes.
//!
//! KServe's controller puts a finalizer on each model and config, and its webhook denies the
//! deletion of a well-known config. If both of their releases go at once, the objects are left
//! terminating for ever. So the controller goes first, and then the objects, without the finalizer.

use super::retry::{STUCK, retry_uninstall};
use crate::base::findings::{Code, Remedy, list};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::live::LiveOptions;
use crate::live::observed::{ClusterState, Stop};
use crate::live::shared::serving_namespace;
use crate::live::views::DeploymentView;
use crate::live::workload::{Lookup, Selector, Workload, controllers, is_model_managers};
use crate::live::writes::Decision;
use crate::model::request::{Allowance, Companion, Serving};
use crate::rules::companion::serving::{
    CONTROLLER, PlatformValues, RUNTIME_CONFIGS, component_release,
};
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{FoundRelease, HelmReleaseView, Manifest};

pub(super) const STRANDED: &str =
    "KServe's objects may be left there with a finalizer that nothing clears";

/// The HelmReleases that the slice's chart has rendered, one for each component.
pub(super) fn children(state: &ClusterState<'_>) -> Result<Vec<HelmReleaseView>, Stop> {
    let slice = Companion::Serving.release_name(&state.name);
    let releases = state.seen.list::<HelmReleaseView>(Some(&state.namespace))?;
    let mut releases = releases.or_refuse()?.unwrap_or_default();
    releases.retain(|release| release.is_installed_by(&state.namespace, slice.as_str()));
    Ok(releases)
}

/// Whether the slice has rendered its components, and the release of KServe's controller has gone
/// since. That is the first step of a teardown.
pub(super) fn has_lost_controller(state: &ClusterState<'_>) -> Result<bool, Stop> {
    let (name, children) = (component_release(&state.name, CONTROLLER), children(state)?);
    let slice = state.companion(Companion::Serving);
    let should_have_it = slice.is_some_and(|slice| {
        PlatformValues(&slice.values).has_controller() && !slice.release.is_installing()
    });
    Ok(match children.iter().find(|it| it.name() == Some(&name)) {
        Some(controller) => controller.is_being_deleted(),
        None => should_have_it && !children.is_empty(),
    })
}

pub(super) struct Teardown<'a> {
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub options: &'a LiveOptions,
    pub slice: &'a FoundRelease,
}

/// What KServe has on the cluster.
struct KServeObjects {
    controllers: Vec<DeploymentView>,
    /// The models and configs that go with the slice.
    ours: Vec<Manifest>,
    others_models: Vec<Manifest>,
}

impl Teardown<'_> {
    pub fn decide(&self, decision: &mut Decision) -> Result<(), Stop> {
        let kserve = match self.kserve()? {
            Ok(kserve) => kserve,
            Err(unread) => {
                let report = &mut decision.report;
                // Once the slice is being deleted, holding back would save nothing.
                self.workload
                    .refuse_deletion(&unread, STRANDED, report)
                    .warn_only_if(self.slice.release.is_being_deleted());
                return Ok(());
            }
        };
        let children = children(self.state)?;
        let child = |component| {
            let name = component_release(&self.state.name, component);
            children.iter().find(|it| it.name() == Some(&name))
        };
        self.wait_for_installs(&children, decision);
        let controller = child(CONTROLLER);
        if let Some(controller) = controller {
            self.remove_child(controller, decision);
        }
        if self.may_purge(&kserve, controller, decision) {
            purge(&kserve, decision);
        }
        if let Some(configs) = child(RUNTIME_CONFIGS) {
            self.remove_child(configs, decision);
        }
        Ok(())
    }

    /// Whether some release other than this component's has installed an object.
    fn is_anothers(&self, object: &Manifest, component: &str) -> bool {
        let applier = object.applier();
        applier.is_some_and(|it| it != component_release(&self.state.name, component))
    }

    fn kserve(&self) -> Lookup<KServeObjects> {
        let list = |kind, namespace| self.workload.list_kind(kind, namespace, Selector::All);
        let target = PlatformValues(&self.slice.values).target_namespace();
        let target = target.unwrap_or(Serving::NAMESPACE);
        let configs = list(Kind::LlmInferenceServiceConfig, Some(target));
        let models = list(Kind::LlmInferenceService, None);
        let (controllers, configs, models) = (controllers(self.workload)?, configs?, models?);
        let (controllers, mut configs, models) = match (controllers, configs, models) {
            (Ok(controllers), Ok(configs), Ok(models)) => (controllers, configs, models),
            (Err(unread), ..) | (_, Err(unread), _) | (.., Err(unread)) => return Ok(Err(unread)),
        };
        let namespace = serving_namespace(self.state, self.options)?;
        let (mut ours, others_models): (Vec<_>, _) = models
            .into_iter()
            .partition(|model| is_model_managers(model) && model.namespace() == Some(&namespace));
        configs.retain(|config| !self.is_anothers(config, RUNTIME_CONFIGS));
        ours.extend(configs);
        // One that is terminating without KServe's finalizer needs nothing more from here.
        ours.retain(|object| !object.is_being_deleted() || object.has_kserves_finalizer());
        Ok(Ok(KServeObjects {
            controllers,
            ours,
            others_models,
        }))
    }

    /// An uninstall that races an install fails.
    fn wait_for_installs(&self, children: &[HelmReleaseView], decision: &mut Decision) {
        let releases = children.iter().chain([&self.slice.release]);
        let installing = list(
            releases
                .filter(|release| release.is_installing())
                .map(|release| release.shown_name()),
        );
        if installing.is_empty() {
            return;
        }
        if self.options.force {
            let message = format!("Helm still installs {installing}, so the uninstall may fail");
            decision.report.warning(Code::Conflict, Path::ROOT, message);
        } else {
            decision.wait_until(format_args!("Helm has finished installing {installing}"));
        }
    }

    fn remove_child(&self, child: &HelmReleaseView, decision: &mut Decision) {
        if child.is_suspended() && !child.is_being_deleted() {
            let message = format!(
                "Flux would drop {} without uninstalling it: it is suspended",
                child.shown_name()
            );
            decision
                .report
                .error(Code::OrphansNodes, Path::ROOT, message)
                .help("resume it, or allow `orphans-nodes`")
                .remedy(Remedy::AllowOrphans);
        }
        if let Some(failure) = child.uninstall_failure() {
            let failure = MaskedValues::of_objects([&**child]).removed_from(failure);
            let message = format!(
                "the uninstall of {} is stuck: {failure}",
                child.shown_name()
            );
            decision
                .report
                .warning(Code::BeingDeleted, Path::ROOT, message)
                .help(STUCK);
        }
        retry_uninstall(child, decision);
        decision.remove(child);
    }

    /// Has the decision wait for the controller to go. False if it never will.
    fn may_purge(
        &self,
        kserve: &KServeObjects,
        release: Option<&HelmReleaseView>,
        decision: &mut Decision,
    ) -> bool {
        let running: Vec<_> = kserve
            .controllers
            .iter()
            .filter(|controller| controller.runs())
            .collect();
        let failure = release.and_then(HelmReleaseView::uninstall_failure);
        let is_stuck = failure.is_some() || release.is_some_and(|release| release.is_suspended());
        let may_stay = is_stuck && self.options.allow.contains(&Allowance::OrphansNodes);
        let stays =
            |deployment: &&&DeploymentView| may_stay || self.is_anothers(deployment, CONTROLLER);
        if let Some(controller) = running.iter().find(stays) {
            let message = format!(
                "{} stays, and KServe's objects are left to it",
                ***controller
            );
            decision
                .report
                .warning(Code::LeftBehind, Path::ROOT, message);
            return false;
        }
        let is_going_now = release.is_some_and(|release| !release.is_being_deleted());
        if !kserve.ours.is_empty() && (is_going_now || !running.is_empty()) {
            let stuck = if is_stuck {
                ", whose uninstall is stuck,"
            } else {
                ""
            };
            let name = component_release(&self.state.name, CONTROLLER);
            decision.wait_until(format_args!("KServe's controller of {name}{stuck} is gone"));
        }
        true
    }
}

fn purge(kserve: &KServeObjects, decision: &mut Decision) {
    for object in &kserve.ours {
        if is_model_managers(object) {
            let message = format!("{object} is served, and goes with serving");
            let warning = decision
                .report
                .warning(Code::CompanionRemoved, Path::ROOT, message);
            warning.about().models.push(object.shown_name().into());
        }
        if object.has_kserves_finalizer() {
            decision.edit_on_workload(
                object,
                &Manifest::FINALIZERS.into(),
                object.finalizers_beside_kserves(),
            );
            decision.remove_from_workload(&object.of_any_version());
        } else {
            decision.remove_from_workload(object);
        }
    }
    if !kserve.ours.is_empty() {
        // A controller on its way out may yet put a finalizer back.
        decision.wait_until("KServe's models and configs are gone");
    }
    for model in &kserve.others_models {
        let message = format!("{model} is not model-manager's, and stays without a controller");
        decision
            .report
            .warning(Code::LeftBehind, Path::ROOT, message)
            .help("delete it where it was made, and take its finalizer off")
            .about()
            .models
            .push(model.shown_name().into());
    }
}
