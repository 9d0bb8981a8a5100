//! Derives the request for a live cluster.

use super::charts::version_to_pin;
use crate::compose::take_credentials;
use crate::decode::{Field, List, Optional};
use crate::findings::{Code, Remedy, Report};
use crate::import::{Imported, name_losses, requests_of};
use crate::live::guards::{check_launch, drop_offline_guesses, explain_teleport};
use crate::live::observed::{ClusterState, Observations, Stop, cluster_facts};
use crate::live::{LiveOptions, Target};
use crate::request::{Companion, Request, ValuesReference};
use crate::yaml::Path;

/// The request for a live cluster: its present facts, and its pools and companions as they are
/// installed.
///
/// The request holds no credential. Where a pool's values differ from the cluster's present facts,
/// a warning says so.
///
/// # Errors
///
/// It stops for a read. It is refused if the cluster is missing or not on AWS, or if its facts give
/// no valid request.
///
/// # Examples
///
/// The [module](crate::live) shows the loop that answers the reads.
///
/// ```
/// use gpu_pool_composer::live::{self, LiveOptions, Observations, Target};
///
/// let mut target = Target::new("wc1".parse()?);
/// target.namespace = Some("org-acme".parse()?);
///
/// let stop = live::snapshot(&target, &LiveOptions::default(), &Observations::default());
/// assert_eq!(stop.unwrap_err().to_string(), "the decision needs to read clusters org-acme/wc1");
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
pub fn snapshot(
    target: &Target,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Imported, Stop> {
    let (state, cluster) = ClusterState::require(seen, target)?;
    let mut report = Report::in_order();
    let mut request = Request::new(cluster_facts(&state, &cluster, options, &mut report)?);
    for found in state
        .inventory
        .releases
        .iter()
        .filter(|found| found.version().is_none())
    {
        let message = format!(
            "{} pins no version, so the request takes {}",
            found.name(),
            version_to_pin(found)
        );
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("applying the request pins it");
    }

    let mut of_objects = Report::default();
    for part in requests_of(
        &state.inventory,
        &|found| Some(version_to_pin(found)),
        &mut of_objects,
    ) {
        merge(&mut request, &part);
    }
    withhold_credentials(&mut request, &mut report);
    if !of_objects.has_errors() {
        of_objects.append(name_losses(
            &state.inventory,
            std::slice::from_ref(&request),
        ));
    }

    let mut of_request = request.report();
    drop_offline_guesses(&mut of_request);
    check_launch(
        &state,
        &request,
        &state.surroundings_with(&[])?,
        &mut of_request,
    )?;
    explain_teleport(&mut of_request, &state.name);
    report.append(of_request.sorted());
    report.append(of_objects.sorted());
    Ok(Imported {
        requests: vec![request],
        warnings: report.conclude(&[])?,
    })
}

/// Adds the pools of `part`, and whatever else it has that the request still lacks.
fn merge(request: &mut Request, part: &Request) {
    for pool in part.pools() {
        request.add_pool(pool.clone());
    }
    for &companion in Companion::ALL {
        request.adopt(companion, part);
    }
    if !request.release.is_given() {
        request.release = part.release.clone();
    }
    // The cluster's own values do not tell these two.
    let facts = &mut request.cluster.value;
    if !facts.kubelet.is_given() {
        facts.kubelet = part.cluster().kubelet.clone();
    }
    if !facts.container_registry.is_given() {
        facts.container_registry = part.cluster().container_registry.clone();
    }
}

fn withhold_credentials(request: &mut Request, report: &mut Report) {
    let facts = &mut request.cluster.value;
    let mut values = facts.values();
    if take_credentials(&mut values).is_none() {
        return;
    }
    let lost_a_proxy_url = values.proxy != facts.proxy;
    facts.proxy = values.proxy;
    facts.registry_credentials = Optional::Unset;
    if lost_a_proxy_url && let Some(pools) = request.pools.get_mut() {
        for pool in pools
            .items
            .iter_mut()
            .filter(|pool| pool.values_from().is_empty())
        {
            let own = ValuesReference::to_credentials(pool.name().values_secret(facts.name()));
            pool.values_from = List::from_iter([own]).into();
        }
    }
    let message =
        "the cluster's credentials are left out; its pools refer to their Secrets for them";
    report
        .warning(Code::SecretWithheld, "cluster", message)
        .help("to add a pool together with its Secret, create it")
        .remedy(Remedy::Create);
}
