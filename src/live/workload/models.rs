//! Served models, their controller, and which of them wait for a node.

use super::access::{Lookup, Selector, Workload};
use crate::base::findings::list;
use crate::base::kubernetes::{Kind, labels};
use crate::live::observed::{Stop, together};
use crate::live::views::{DeploymentView, EventView, PodView};
use crate::rules::manifest::Manifest;

/// The Deployments of KServe's controller for LLMs.
pub(crate) fn controllers(workload: Workload<'_>) -> Lookup<Vec<DeploymentView>> {
    let selector = Selector::Label("control-plane", "llmisvc-controller-manager");
    workload.list(None, selector)
}

pub(crate) fn is_model_managers(model: &Manifest) -> bool {
    model.label(labels::MANAGED_BY) == Some("model-manager")
}

/// The models of both of KServe's kinds, whoever made them.
pub(crate) fn served_models(
    workload: Workload<'_>,
    namespace: Option<&str>,
) -> Lookup<Vec<Manifest>> {
    let kinds = [Kind::LlmInferenceService, Kind::InferenceService];
    let lists = kinds.map(|kind| workload.list_kind(kind, namespace, Selector::All));
    let lists: Result<Vec<_>, _> = together(lists)?.into_iter().collect();
    Ok(lists.map(|lists| lists.concat()))
}

/// Each of model-manager's models that has no pod, or one that may be waiting for the pool with
/// this full name, with a sentence that says so. With `None`, for any pool.
pub(crate) fn waiting_models(
    workload: Workload<'_>,
    namespace: &str,
    pool: Option<&str>,
) -> Lookup<Vec<(Manifest, String)>> {
    let mut models = match served_models(workload, Some(namespace))? {
        Ok(models) => models,
        Err(unread) => return Ok(Err(unread)),
    };
    models.retain(|model| is_model_managers(model) && !model.is_being_deleted());
    if models.is_empty() {
        return Ok(Ok(Vec::new()));
    }
    let pods = match workload.list::<PodView>(Some(namespace), Selector::All)? {
        Ok(pods) => pods,
        Err(unread) => return Ok(Err(unread)),
    };
    let mut waiting = Vec::new();
    for model in &models {
        let is_its = |pod: &&PodView| {
            let serves = |(kind, name)| model.has_kind(kind) && name == model.name();
            !pod.has_finished() && pod.model().is_some_and(serves)
        };
        let (placed, pods): (Vec<&PodView>, Vec<_>) =
            (pods.iter().filter(is_its)).partition(|pod| pod.node_name().is_some());
        if pods.is_empty() && placed.is_empty() {
            waiting.push((model.clone(), format!("{model} has no pod yet")));
        } else if together(pods.iter().map(|pod| may_wait_for(pod, pool, workload)))?
            .contains(&true)
        {
            let names = list(pods.iter().map(|pod| pod.shown_name()));
            waiting.push((
                model.clone(),
                format!("{model} waits for a node, with pod {names}"),
            ));
        }
    }
    Ok(Ok(waiting))
}

/// False only if the pod is known to be bound for another pool.
fn may_wait_for(pod: &PodView, pool: Option<&str>, workload: Workload<'_>) -> Result<bool, Stop> {
    let Some(pool) = pool else {
        return Ok(true);
    };
    if let Some(pools) = pod.selected_pools() {
        return Ok(pools.contains(&pool));
    }
    let nominations = Selector::Field("reason", "Nominated");
    let events = workload.list::<EventView>(pod.namespace(), nominations)?;
    let of_pod = events.iter().flatten();
    let of_pod = of_pod.filter(|event| event.subject(Kind::Pod) == pod.name());
    let latest = of_pod.max_by_key(|event| event.time());
    let nominated = latest.and_then(|event| nominated_pool(event.message()?));
    Ok(nominated.is_none_or(|nominated| nominated == pool))
}

/// Karpenter writes `nodeclaim/<pool>-<suffix>`.
fn nominated_pool(message: &str) -> Option<&str> {
    let (_, rest) = message.split_once("nodeclaim/")?;
    let claim = rest.split([' ', ',']).next()?;
    Some(claim.rsplit_once('-')?.0)
}
