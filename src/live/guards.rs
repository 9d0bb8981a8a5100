//! What stops a write.

use super::facts::join_secret;
use super::observe::{Kind, Stop};
use super::scene::Scene;
use crate::contract::rules::check_skew;
use crate::findings::{Code, Findings, list, quoted};
use crate::inspect::{FoundRelease, Manifest};
use crate::record::Slot;
use crate::request::{CHART_LABEL, CLUSTER_LABEL, Cluster, MANAGED_BY_LABEL, Request, Role, ValuesReference};

const FLUX_FINALIZER: &str = "finalizers.fluxcd.io";

fn why_not_ours(object: &Manifest, cluster: &str, manager: &str) -> Option<(String, &'static str)> {
    let applier =
        ["kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"].iter().find_map(|key| object.label(key));
    match (
        applier.or(object.annotation("argocd.argoproj.io/tracking-id")),
        object.label(MANAGED_BY_LABEL),
        object.label(CLUSTER_LABEL),
    ) {
        (Some(applier), ..) => Some((
            format!("is applied from git by {}, which would undo the change", quoted(applier)),
            "change it in git: `gpu-pool compose --dir`",
        )),
        (_, theirs, _) if theirs != Some(manager) => Some((
            format!("is foreign: it is managed by {}, not {manager}", theirs.map_or("nobody".into(), quoted)),
            "choose another name, or relabel it to hand it over",
        )),
        (.., theirs) if theirs != Some(cluster) => {
            Some((format!("belongs to another cluster, {}", quoted(theirs.unwrap_or_default())), "choose another name"))
        }
        _ => None,
    }
}

pub(super) fn is_ours(object: &Manifest, cluster: &str, manager: &str) -> bool {
    why_not_ours(object, cluster, manager).is_none()
}

/// The Secret with a release's credentials, if it is ours. One that someone else supplied stays theirs.
pub(super) fn own_secret<'a>(scene: &Scene<'a>, release: &str, manager: &str) -> Result<Option<&'a Manifest>, Stop> {
    let reference = ValuesReference::credentials_of(release);
    let secret = scene.seen.get_if_allowed(Kind::core("Secret"), scene.namespace, reference.name().as_str())?;
    Ok(secret.filter(|secret| is_ours(secret, scene.name, manager)))
}

pub(super) fn check_ownership(object: &Manifest, cluster: &str, manager: &str, findings: &mut Findings) {
    if let Some((why, help)) = why_not_ours(object, cluster, manager) {
        findings
            .error(Code::NotOurs, "", format!("{} {}/{} {why}", object.kind(), object.namespace(), object.name()))
            .help(help);
    }
}

/// The same manager has other releases for a cluster, and a pool's name may hit one of them.
pub(super) fn check_role(object: &Manifest, role: Role, findings: &mut Findings) {
    if object.label(CHART_LABEL) != Some(role.chart()) {
        let message =
            format!("{} {} is not labelled as part of a {} release", object.kind(), object.name(), role.chart());
        findings.error(Code::NotOurs, "", message).help("check the name");
    }
}

/// Holds a request against the cluster that it is for.
pub(super) fn check_request(scene: &Scene<'_>, request: &Request, findings: &mut Findings) -> Result<(), Stop> {
    let facts = request.cluster();
    match (facts.uid.text(), scene.cluster) {
        (Some(uid), cluster) if cluster.is_none_or(|cluster| cluster.text("metadata.uid") != uid) => {
            let message = "the uid is stale: no Cluster of this name has it, so the objects would be collected at once";
            findings.error(Code::StaleUid, "cluster.uid", message).help("remove `uid`, or take a new snapshot");
        }
        (_, None) => {
            _ = findings.warning(
                Code::NotFound,
                "cluster.name",
                "there is no such Cluster, so the objects get no owner",
            )
        }
        (_, Some(cluster)) => super::facts::require_aws(cluster)?,
    }
    if let Some(version) = facts.owner_api_version.text().filter(|_| scene.cluster.is_some())
        && scene.seen.get(Kind { versions: &[version], ..Kind::CLUSTER }, scene.namespace, scene.name)?.is_none()
    {
        let message = "the server does not serve this version, so the objects would outlive the cluster";
        findings.error(Code::InvalidValue, "cluster.ownerApiVersion", message).help("leave the key out");
    }
    if request.pools().is_empty() {
        return Ok(());
    }
    let running = scene.control_plane_version()?;
    if running.is_none() {
        let message = format!(
            "the control plane's version cannot be read, so the request's {} counts",
            facts.control_plane_version()
        );
        findings.warning(Code::Assumed, "cluster.controlPlaneVersion", message);
    }
    for (index, pool) in request.indexed_pools() {
        let path = format!("pools[{index}].machineImage");
        running
            .iter()
            .for_each(|running| check_skew(&pool.machine_image().kubernetes_version(), running, &path, findings));
    }
    check_zones(scene, request, findings)?;
    check_join_secret(scene, facts, findings)
}

fn check_zones(scene: &Scene<'_>, request: &Request, findings: &mut Findings) -> Result<(), Stop> {
    let Some(cluster) = scene.cluster.filter(|_| request.pools().iter().any(|pool| !pool.zones().is_empty())) else {
        return Ok(());
    };
    let subnets = scene
        .seen
        .follow(cluster, "spec.infrastructureRef")?
        .map_or(&[][..], |aws| aws.node.items_at("spec.network.subnets"));
    let for_nodes = subnets.iter().filter(|subnet| subnet.text_at("tags[\"giantswarm.io/role\"]") == Some("nodes"));
    let known: std::collections::BTreeSet<&str> =
        for_nodes.filter_map(|subnet| subnet.text_at("availabilityZone")).collect();
    for (index, pool) in request.indexed_pools() {
        for (position, zone) in pool.zones().iter().enumerate().filter(|(_, zone)| !known.contains(zone.as_str())) {
            let path = format!("pools[{index}].zones[{position}]");
            if known.is_empty() {
                findings.warning(
                    Code::Assumed,
                    path,
                    format!("the cluster's node subnets cannot be read, so {zone} is unchecked"),
                );
            } else {
                findings
                    .error(Code::InvalidValue, path, format!("the cluster has no node subnet in {zone}"))
                    .help(format!("use one of: {}", list(&known)));
            }
        }
    }
    Ok(())
}

fn check_join_secret(scene: &Scene<'_>, facts: &Cluster, findings: &mut Findings) -> Result<(), Stop> {
    if facts.teleport().and_then(|teleport| teleport.enabled()) != Some(&false)
        && scene.lacks("Secret", &join_secret(scene.name))?
    {
        let message = format!("there is no Secret {}, and no node boots without it", join_secret(scene.name));
        findings
            .warning(Code::NotFound, "cluster.teleport", message)
            .help("create it, or turn Teleport off on a chart before 0.7.2");
    }
    Ok(())
}

/// Requires what a release is about to refer to.
pub(super) fn check_references(scene: &Scene<'_>, found: &FoundRelease, findings: &mut Findings) -> Result<(), Stop> {
    let name = found.release.name();
    for input in found.inputs.iter().filter(|input| input.object.is_none() && input.reference.optional() != Some(&true))
    {
        let (kind, wanted) = (input.reference.kind(), input.reference.name());
        if scene.lacks(kind.as_str(), wanted.as_str())? {
            findings
                .error(Code::NotFound, "", format!("{name} takes values from {kind} {wanted}, which does not exist"))
                .help("create it first");
        }
    }
    if let Some(account) = lost_account(scene, &found.release)? {
        findings.warning(
            Code::NotFound,
            "release.serviceAccountName",
            format!("there is no ServiceAccount {account}, so Flux can neither install nor uninstall"),
        );
    }
    Ok(())
}

fn lost_account<'a>(scene: &Scene<'_>, release: &'a Manifest) -> Result<Option<&'a str>, Stop> {
    let account = release.text("spec.serviceAccountName");
    Ok((!account.is_empty()
        && release.node.at("spec.kubeConfig").is_none()
        && scene.lacks("ServiceAccount", account)?)
    .then_some(account))
}

/// What `force` overrides in a deletion; with it, these are warnings.
pub(super) fn check_deletion(
    scene: &Scene<'_>,
    pool: &FoundRelease,
    force: bool,
    findings: &mut Findings,
) -> Result<(), Stop> {
    let (release, name) = (&pool.release, pool.pool_name());
    let machines = scene.seen.try_get(Kind::MACHINE_POOL, scene.namespace, &name)?;
    let in_use = match &machines {
        Ok(machines) => machines
            .and_then(replicas)
            .filter(|count| *count > 0)
            .map(|count| format!("MachinePool {name} has {count} replicas")),
        Err(_) => Some(format!("the account may not read MachinePool {name}, which may have replicas")),
    };
    if let Some(message) = in_use {
        findings
            .error(Code::PoolInUse, "", message)
            .help("remove its workloads and wait for the nodes to go, or use `--force`")
            .soften_if(force);
    }
    let is_installed = !matches!(machines, Ok(None)) || release.node.at("status.history").is_some();
    let has_finalizer =
        release.node.items_at("metadata.finalizers").iter().any(|finalizer| finalizer.text() == Some(FLUX_FINALIZER));
    let cause = match lost_account(scene, release)? {
        _ if release.is_on("spec.suspend") => "it is suspended".into(),
        Some(account) if is_installed => format!("its ServiceAccount {account} is gone"),
        _ if is_installed && !has_finalizer => format!("it lacks the finalizer {FLUX_FINALIZER}"),
        _ => return Ok(()),
    };
    let message = format!("Flux would drop {name} without uninstalling it, and orphan its nodes: {cause}");
    findings.error(Code::OrphansNodes, "", message).help("mend that first, or use `--force`").soften_if(force);
    Ok(())
}

/// The larger of what a MachinePool asks for and has.
pub(super) fn replicas(machines: &Manifest) -> Option<u32> {
    ["spec.replicas", "status.replicas"].iter().filter_map(|path| machines.text(path).parse().ok()).max()
}
