//! Derives the request for a live cluster.

use std::collections::BTreeSet;

use super::charts::version_to_pin;
use crate::base::decode::{Field, List, Optional};
use crate::base::findings::{Code, Remedy, Report};
use crate::base::yaml::Path;
use crate::compose::take_credentials;
use crate::gitops::import::{Faulty, Imported, name_losses, requests_of};
use crate::live::guards::{check_on_cluster, explain_teleport};
use crate::live::observed::{
    ClusterState, Observations, Stop, Undeployed, cluster_facts, name_current_image, together,
};
use crate::live::{LiveOptions, Target};
use crate::model::contract::Key;
use crate::model::request::{Companion, Pool, Request, ValuesReference};
use crate::rules::manifest::FoundRelease;

/// The decision of [`snapshot`](crate::live::snapshot()).
pub(crate) fn snapshot(
    target: &Target,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Imported, Stop> {
    let (state, cluster) = ClusterState::require(seen, target)?;
    state.read_ahead();
    let mut report = Report::in_order();
    let mut request = Request::new(cluster_facts(&state, &cluster, options, &mut report)?);
    for found in &state.inventory.releases {
        warn_of_assumptions(found, &mut report);
    }
    let undeployed = state
        .inventory
        .pools()
        .map(|pool| Undeployed::read(&state, pool));
    for undeployed in together(undeployed)?.iter().flatten() {
        undeployed.warn(&mut report);
    }

    let mut of_objects = Report::default();
    for part in requests_of(
        &state.inventory,
        &|found| Some(version_to_pin(found)),
        Faulty::Kept,
        &mut of_objects,
    ) {
        merge(&mut request, &part);
    }
    withhold_credentials(&mut request, &mut report);
    name_missing_pools(&state, &request, &mut report);
    of_objects.append(name_losses(
        &state.inventory,
        std::slice::from_ref(&request),
    ));

    let mut of_request = check_on_cluster(&state, &request, &state.surroundings_with(&[])?)?;
    request.allow_errors_of(&request.report());
    explain_teleport(&mut of_request, &state.name);
    report.append(of_request.sorted());
    report.append(of_objects.sorted());
    name_current_image(seen, Some(&cluster), report.drafts_mut())?;
    Ok(Imported {
        requests: vec![request],
        warnings: report.lowered().finish(&[]),
    })
}

fn warn_of_assumptions(found: &FoundRelease, report: &mut Report) {
    let name = found.name();
    if found.release.is_being_deleted() {
        let message = format!("{name} is being deleted, and the request still has it");
        report
            .warning(Code::BeingDeleted, Path::ROOT, message)
            .help("take it out, unless applying the request is to bring it back");
    }
    if found.version().is_none() {
        let version = version_to_pin(found);
        let message = match found.sources().next() {
            Some(_) => format!("{name} pins no version, so the request takes {version}"),
            None => format!(
                "the source of {name} is missing, so the request takes {version} from the default \
                 registry"
            ),
        };
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("applying the request pins it");
    }
}

fn name_missing_pools(state: &ClusterState<'_>, request: &Request, report: &mut Report) {
    let kept: BTreeSet<&str> = request
        .pools()
        .iter()
        .map(|pool| pool.name().as_str())
        .collect();
    let is_kept = |pool: &FoundRelease| {
        pool.value_of(Key::PoolName)
            .is_some_and(|it| kept.contains(it))
    };
    for pool in state.inventory.pools().filter(|pool| !is_kept(pool)) {
        let message = format!("{} is too faulty to be read, and is left out", pool.name());
        report
            .warning(Code::NotImported, Path::ROOT, message)
            .help("add it to the request by hand");
    }
}

/// Adds the pools of `part`, and whatever else it has that the request still lacks.
pub(super) fn merge(request: &mut Request, part: &Request) {
    for pool in part.pools() {
        request.add_pool(pool.clone());
    }
    for &companion in Companion::ALL {
        request.adopt(companion, part);
    }
    if !request.release.is_given() {
        request.release = part.release.clone();
    }
    // The cluster's own values tell the first only where it is below the default.
    let facts = &mut request.cluster.value;
    if !facts.kubelet.is_given() {
        facts.kubelet = part.cluster().kubelet.clone();
    }
    if !facts.container_registry.is_given() {
        facts.container_registry = part.cluster().container_registry.clone();
    }
}

/// Takes the credentials out, and returns whether there were any. Each pool then refers to its
/// Secret for them: with `always_refers` in any case, and otherwise only if a proxy URL was taken.
pub(super) fn without_credentials(request: &mut Request, always_refers: bool) -> bool {
    let facts = &mut request.cluster.value;
    let mut values = facts.values();
    if take_credentials(&mut values).is_none() {
        return false;
    }
    let needs_secret = always_refers || values.proxy != facts.proxy;
    facts.proxy = values.proxy;
    facts.registry_credentials = Optional::Unset;
    if needs_secret && let Some(pools) = request.pools.get_mut() {
        let lacks_it = |pool: &&mut Pool| match always_refers {
            true => !pool.refers_to_own_secret(facts),
            // Whatever else it refers to may hold them.
            false => pool.values_from().is_empty(),
        };
        for pool in pools.items.iter_mut().filter(lacks_it) {
            let own = ValuesReference::to_credentials(pool.name().values_secret(facts.name()));
            let others = pool.values_from().iter().cloned();
            pool.values_from = List::from_iter(others.chain([own])).into();
        }
    }
    true
}

pub(super) fn withhold_credentials(request: &mut Request, report: &mut Report) {
    if !without_credentials(request, false) {
        return;
    }
    let message =
        "the cluster's credentials are left out; its pools refer to their Secrets for them";
    report
        .warning(Code::SecretWithheld, "cluster", message)
        .help("to add a pool together with its Secret, create it")
        .remedy(Remedy::Create);
}
