//! The namespace in which models run. The slice makes it, and Helm keeps it for the cache's sake.

use super::access::{Lookup, Selector, Workload};
use super::models::served_models;
use crate::base::findings::{Code, list};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::live::LiveOptions;
use crate::live::observed::{ClusterState, Stop};
use crate::live::shared::serving_namespace;
use crate::live::views::{ClaimView, PodView};
use crate::live::writes::Decision;
use crate::model::request::Companion;
use crate::rules::companion::serving::{CONNECTIVITY, component_release};
use crate::rules::manifest::{Manifest, MetadataMap};

/// cluster-manager's mark on a namespace that its slice has left.
const RETIRED: &str = "cluster-manager.giantswarm.io/retired";

/// What becomes of the namespace once the slice is gone.
pub(crate) enum Retirement {
    Delete(Manifest),
    /// With what it still holds.
    Mark(Manifest, String),
}

/// `None` unless the slice has made it.
fn of_slice(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    options: &LiveOptions,
) -> Lookup<Option<Manifest>> {
    if !workload.has_access() {
        return Ok(Ok(None));
    }
    let name = serving_namespace(state, options)?;
    let maker = component_release(&state.name, CONNECTIVITY);
    let found = workload.get_kind(Kind::Namespace, &name)?;
    Ok(found.map(|it| it.filter(|it| it.is_installed_by(&state.namespace, &maker))))
}

/// Readies a namespace that an earlier slice has left for a new one.
pub(crate) fn reclaim_namespace(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    match of_slice(state, workload, options)? {
        Err(unread) => {
            let consequence = "that namespace is left as it is";
            workload.warn(&unread, Path::ROOT, consequence, &mut decision.report);
        }
        Ok(Some(namespace)) if namespace.is_being_deleted() => {
            let message = format!("{namespace} is being deleted, so serving cannot be installed");
            decision
                .report
                .error(Code::Conflict, "serving", message)
                .help("wait until it is gone");
        }
        Ok(Some(namespace)) if namespace.annotation(RETIRED).is_some() => {
            decision.edit_on_workload(&namespace, &MetadataMap::Annotations.key(RETIRED), None);
        }
        _ => {}
    }
    Ok(())
}

/// `None` if there is nothing to do.
pub(crate) fn retirement(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<Option<Retirement>, Stop> {
    // Without a slice there is seldom such a namespace, so an account need not be able to look.
    let has_slice = state.companion(Companion::Serving).is_some();
    let mut leave = |unread| {
        let finding = decision.leave_unseen("the serving namespace", unread);
        finding.warn_only_if(!has_slice);
        Ok(None)
    };
    let namespace = match of_slice(state, workload, options)? {
        Ok(Some(namespace)) if !namespace.is_being_deleted() => namespace,
        Ok(_) => return Ok(None),
        Err(unread) => return leave(unread),
    };
    let name = namespace.shown_name();
    let claims = workload.list::<ClaimView>(Some(name), Selector::All);
    let pods = workload.list::<PodView>(Some(name), Selector::All);
    let (models, claims, pods) = (served_models(workload, Some(name))?, claims?, pods?);
    let (models, claims, pods) = match (models, claims, pods) {
        (Ok(models), Ok(claims), Ok(pods)) => (models, claims, pods),
        (Err(unread), ..) | (_, Err(unread), _) | (.., Err(unread)) => return leave(unread),
    };
    let running = pods
        .iter()
        .filter(|pod| !pod.has_finished() && !pod.is_being_deleted());
    let held = claims
        .iter()
        .map(|claim| &**claim)
        .chain(&models)
        .chain(running.map(|it| &**it));
    let held = list(held.map(Manifest::kind_and_name));
    Ok(match namespace.annotation(RETIRED) {
        _ if held.is_empty() => Some(Retirement::Delete(namespace)),
        None => Some(Retirement::Mark(namespace, held)),
        Some(_) => None,
    })
}

impl Retirement {
    /// The namespace, if it stays.
    pub fn kept(&self) -> Option<&str> {
        match self {
            Self::Delete(_) => None,
            Self::Mark(namespace, _) => namespace.name(),
        }
    }

    pub fn decide(&self, decision: &mut Decision) {
        match self {
            Self::Delete(namespace) => decision.remove_from_workload(namespace),
            Self::Mark(namespace, held) => {
                // Until the slice is gone, it is not known what will be left.
                if !decision.is_waiting() {
                    let message = format!("{namespace} stays, since it holds {held}");
                    decision
                        .report
                        .warning(Code::LeftBehind, Path::ROOT, message)
                        .help("delete it once none of that is needed");
                }
                let mark = format!("model serving is off, and this still holds {held}");
                let path = MetadataMap::Annotations.key(RETIRED);
                decision.edit_on_workload(namespace, &path, Some(mark.into()));
            }
        }
    }
}
