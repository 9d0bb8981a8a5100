use super::facts::{cluster_facts, join_secret};
use super::observe::{Observations, Stop};
use super::scene::Scene;
use super::{LiveOptions, Target};
use crate::compose::take_credentials;
use crate::contract::Key;
use crate::findings::{Code, Findings};
use crate::import::{Imported, name_losses, requests_of};
use crate::inspect::FoundRelease;
use crate::names::ChartVersion;
use crate::record::Optional;
use crate::request::{Request, ValuesReference};

/// The request for a live cluster: its present facts, and its pools and companions as they are installed.
///
/// The request holds no credential. Where a pool's values differ from the cluster's present facts, a warning says so.
///
/// # Errors
///
/// It needs a read, or is refused: the cluster is missing or not on AWS, or its facts give no valid request.
pub fn snapshot(target: &Target, options: &LiveOptions, seen: &Observations) -> Result<Imported, Stop> {
    let (scene, cluster) = Scene::require(seen, target)?;
    let mut findings = Findings::default();
    let mut request = Request::new(cluster_facts(&scene, cluster, options, &mut findings)?);
    for found in scene.inventory.releases.iter().filter(|found| found.version().is_none()) {
        let message =
            format!("{} pins no version, so the request takes {}", found.release.name(), running_version(found));
        findings.warning(Code::Assumed, "", message).help("applying the request pins it");
    }
    let mut of_objects = Findings::default();
    for part in requests_of(&scene.inventory, &|found| Some(running_version(found)), &mut of_objects) {
        request = part.pools().iter().cloned().fold(request, Request::with_pool);
        request.release = request.release().or(part.release()).cloned().into();
        request.operator = request.operator().or(part.operator()).cloned().into();
        request.serving = request.serving().or(part.serving()).cloned().into();
        // The cluster's values do not tell these.
        let (facts, theirs) = (&mut request.cluster.value, part.cluster());
        facts.kubelet = facts.kubelet().or(theirs.kubelet()).cloned().into();
        facts.container_registry = facts.container_registry().or(theirs.container_registry()).cloned().into();
    }
    withhold_credentials(&mut request, &mut findings);
    if !of_objects.has_errors() {
        of_objects.append(name_losses(&scene.inventory, std::slice::from_ref(&request)));
    }
    findings.append(explain_teleport(request.check(), scene.name));
    findings.append(of_objects.finished(&[]));
    Ok(Imported { requests: vec![request], warnings: findings.into_result()? })
}

/// For a release that pins no version: the one that Flux reports, else the newest that this library knows.
pub(super) fn running_version(found: &FoundRelease) -> ChartVersion {
    found.installed_version().unwrap_or_else(|| found.role.newest_known())
}

/// The user did not ask for `teleport.enabled: false`, so a refusal of it needs its cause.
pub(super) fn explain_teleport(mut findings: Findings, cluster: &str) -> Findings {
    for finding in findings.iter_mut() {
        if finding.code == Code::KeyNotInChart && finding.path.ends_with(Key::Teleport.path()) {
            finding.help(format!("the cluster has no Secret {}, without which this chart's nodes cannot boot; create it, or use an older chart", join_secret(cluster)));
        }
    }
    findings
}

fn withhold_credentials(request: &mut Request, findings: &mut Findings) {
    let mut values = request.cluster().values();
    if take_credentials(&mut values).is_none() {
        return;
    }
    let name = request.cluster().name().clone();
    let lost_a_url = values.proxy != request.cluster().proxy;
    (request.cluster.value.proxy, request.cluster.value.registry_credentials) = (values.proxy, Optional::Unset);
    for pool in request
        .pools
        .get_mut()
        .into_iter()
        .flat_map(|pools| &mut pools.items)
        .filter(|pool| lost_a_url && pool.values_from().is_empty())
    {
        pool.values_from =
            crate::record::List::from_iter([ValuesReference::credentials_of(&pool.name().within(&name))]).into();
    }
    findings
        .warning(
            Code::SecretWithheld,
            "cluster",
            "the cluster's credentials are left out; its pools refer to their Secrets for them",
        )
        .help("`gpu-pool create` adds a pool with its Secret");
}
