use std::collections::BTreeMap;

use serde_json::Value;

use super::backend::{document_in, name_for, relisted};
use super::observe::{Kind, Observations, Stop};
use super::scene::{Scene, inputs_of};
use super::{Changes, ClusterAccess, LiveOptions, backend, guards, shared};
use crate::compose::Composition;
use crate::findings::{Code, Findings};
use crate::inspect::{FoundRelease, Inventory, Manifest, check_release};
use crate::names::{LabelValue, OwnerApiVersion, Uid};
use crate::plan::{Impact, compare_pools, uninstall_cause};
use crate::record::Slot;
use crate::request::{Cluster, MANAGED_BY_LABEL, Release, Request, Role, ValuesReference, check_together};

/// Decides the writes that bring the requests onto the cluster. Pools that they do not mention stay.
///
/// The Cluster becomes the owner, also where a request has no uid. Companions and the backend are brought in line with
/// all of the cluster's pools.
///
/// # Errors
///
/// It needs a read, or is refused before any write: for a fault in a request, a stale uid, a pool newer than the running
/// control plane, an object that is not ours, or a change that replaces a pool's nodes or uninstalls a release.
pub fn apply(requests: &[Request], options: &LiveOptions, seen: &Observations) -> Result<Changes, Stop> {
    let mut changes = begin(requests)?;
    let mut by_cluster: BTreeMap<_, Vec<Request>> = BTreeMap::new();
    for request in requests {
        by_cluster
            .entry((request.cluster().effective_namespace(), request.cluster().name()))
            .or_default()
            .push(request.clone());
    }
    for ((namespace, name), requests) in by_cluster {
        apply_to_cluster(&Scene::read(seen, namespace.as_str(), name.as_str())?, requests, options, &mut changes)?;
    }
    finish(changes, requests)
}

/// [`apply`] for requests of one cluster, whose scene has been read.
pub(super) fn apply_in(scene: &Scene<'_>, requests: &[Request], options: &LiveOptions) -> Result<Changes, Stop> {
    let mut changes = begin(requests)?;
    apply_to_cluster(scene, requests.to_vec(), options, &mut changes)?;
    finish(changes, requests)
}

fn begin(requests: &[Request]) -> Result<Changes, Findings> {
    let mut changes = Changes::default();
    changes.plan.findings = check_together(requests).into_result()?;
    Ok(changes)
}

fn finish(mut changes: Changes, requests: &[Request]) -> Result<Changes, Stop> {
    // `requests[0]` means nothing to someone who gave one file, or none.
    if requests.iter().filter(|request| !request.pools().is_empty()).count() <= 1 {
        changes.plan.findings.iter_mut().for_each(|finding| finding.file = None);
    }
    changes.plan.findings = changes.plan.findings.finished(&[]).into_result()?;
    Ok(changes)
}

/// Fills in the owner and the manager.
fn complete(request: &mut Request, scene: &Scene<'_>, options: &LiveOptions) {
    if let Some(cluster) = scene.cluster {
        let facts = &mut request.cluster.value;
        facts.uid = Uid(cluster.text("metadata.uid").into()).into();
        facts.owner_api_version =
            facts.owner_api_version().cloned().unwrap_or(OwnerApiVersion(cluster.text("apiVersion").into())).into();
    }
    let settings = request.release().cloned().unwrap_or_default();
    if !settings.managed_by.is_given() {
        request.release = settings.with_managed_by(LabelValue(options.manager().into())).into();
    }
}

fn apply_to_cluster(
    scene: &Scene<'_>,
    mut requests: Vec<Request>,
    options: &LiveOptions,
    changes: &mut Changes,
) -> Result<(), Stop> {
    for request in &mut requests {
        guards::check_request(scene, request, &mut changes.plan.findings)?;
        complete(request, scene, options);
    }
    let Some(first) = requests.first() else { return Ok(()) };
    let manager = first.release().map_or(Release::MANAGED_BY, Release::manager);
    let composition = Composition::unchecked(requests.iter());
    let objects: Vec<Value> = composition.objects().iter().map(|object| object.to_value()).collect();
    let mut manifests: Vec<Manifest> = objects.iter().map(Manifest::from_value).collect();
    // After the composed Secrets, so that those count.
    for release in manifests.clone() {
        manifests.extend(inputs_of(scene.seen, &release, &["ConfigMap", "Secret"])?);
    }
    let wanted = Inventory::new(manifests, &[]);
    let is_wanted =
        |found: &&FoundRelease| wanted.releases.iter().any(|new| new.release.name() == found.release.name());
    let pools: Vec<&FoundRelease> = scene.pools().filter(|found| !is_wanted(found)).chain(wanted.pools()).collect();

    check_releases(scene, &wanted, options, changes)?;
    for (object, mut value) in composition.objects().iter().zip(objects) {
        let live = scene.object(object.kind(), &object.metadata().name)?;
        if let Some(live) = live {
            guards::check_role(live, object.role(), &mut changes.plan.findings);
            check_writable(
                live,
                scene.name,
                object.metadata().labels.get(MANAGED_BY_LABEL).map_or(manager, String::as_str),
                &mut changes.plan.findings,
            );
        }
        if object.kind() == "HelmRelease" && object.role() != Role::Pool {
            shared::cover(object.role(), &mut value, &pools, &[]);
        }
        changes.put(live, value);
    }
    for found in wanted.pools() {
        remove_unused_secret(scene, found, manager, changes)?;
    }
    for found in Role::COMPANIONS.iter().filter_map(|role| scene.companion(*role)).filter(|found| !is_wanted(found)) {
        shared::recover(scene, found, &pools, manager, changes);
    }
    let has_slice = scene
        .companion(Role::Serving)
        .is_some_and(|slice| guards::is_ours(&slice.release, scene.name, manager) && !slice.release.is_being_deleted());
    if has_slice || requests.iter().any(|request| request.serving().is_some()) {
        put_backend(
            scene,
            first.cluster(),
            &pools,
            &LiveOptions { managed_by: Some(LabelValue(manager.into())), ..options.clone() },
            changes,
        )?;
    }
    Ok(())
}

fn check_writable(live: &Manifest, cluster: &str, manager: &str, findings: &mut Findings) {
    guards::check_ownership(live, cluster, manager, findings);
    if live.is_being_deleted() {
        findings
            .error(Code::Conflict, "", format!("{} {} is being deleted", live.kind(), live.name()))
            .help("wait until it is gone");
    }
}

/// Plans the pools, and refuses what would cost nodes.
fn check_releases(
    scene: &Scene<'_>,
    wanted: &Inventory,
    options: &LiveOptions,
    changes: &mut Changes,
) -> Result<(), Stop> {
    let findings = &mut changes.plan.findings;
    for new in &wanted.releases {
        guards::check_references(scene, new, findings)?;
        // Only now are the values of referenced Secrets known.
        findings
            .append(check_release(new, &[]).finished(&[]).into_iter().filter(|finding| finding.is_error()).collect());
        if let Some(cause) = scene.release(new.release.name()).and_then(|old| uninstall_cause(old, new)) {
            findings
                .error(Code::ReplacesNodes, "", format!("{}: {cause}", new.release.name()))
                .help("delete it first, if that is meant");
        }
        if let Some(rival) = scene
            .inventory
            .pools()
            .find(|old| old.pool_name() == new.pool_name() && old.release.name() != new.release.name())
        {
            let message = format!("HelmRelease {} renders pool {} already", rival.release.name(), new.pool_name());
            findings.error(Code::NameCollision, "", message).help("choose another name");
        }
    }
    let before = wanted.pools().filter_map(|new| scene.release(new.release.name()));
    for pool in compare_pools(before, wanted.pools()) {
        if let Some(reason) = pool
            .reasons
            .first()
            .filter(|reason| reason.impact == Impact::ReplacesNodes && !options.allow_node_replacement)
        {
            let message = format!("the change replaces the nodes of {}: {}", pool.name, reason.message);
            findings.error(Code::ReplacesNodes, "", message).help("use `--allow-node-replacement` if that is meant");
        }
        changes.plan.pools.push(pool);
    }
    Ok(())
}

/// Comes after the HelmRelease's update, and so must not depend on what the live one refers to.
fn remove_unused_secret(
    scene: &Scene<'_>,
    pool: &FoundRelease,
    manager: &str,
    changes: &mut Changes,
) -> Result<(), Stop> {
    let own = ValuesReference::credentials_of(pool.release.name());
    if pool.inputs.iter().all(|input| input.reference.name() != own.name())
        && let Some(secret) = guards::own_secret(scene, pool.release.name(), manager)?
    {
        changes.remove(secret);
    }
    Ok(())
}

fn put_backend(
    scene: &Scene<'_>,
    cluster: &Cluster,
    pools: &[&FoundRelease],
    options: &LiveOptions,
    changes: &mut Changes,
) -> Result<(), Stop> {
    let name = name_for((!cluster.is_own()).then_some(scene.name));
    let live = scene.seen.get(Kind::core("ConfigMap"), options.backend_namespace(), &name)?;
    if let Some(live) = live {
        check_writable(live, scene.name, options.manager(), &mut changes.plan.findings);
        if !shared::is_for(live, Some(cluster.organization().as_str())) {
            let message = format!("ConfigMap {name} is the backend of another organization's cluster of this name");
            changes.plan.findings.error(Code::NotOurs, "serving", message).help("serve from only one of them");
        }
    }
    let summaries: Vec<_> = pools.iter().filter_map(|pool| pool.summary()).collect();
    let kubeconfig = if cluster.is_own() {
        None
    } else {
        scene.seen.get_if_allowed(Kind::core("Secret"), scene.namespace, &cluster.name().kubeconfig_secret())?
    };
    // Without the kubeconfig, a backend that exists keeps the address that it has.
    let wanted = backend(cluster, &summaries, kubeconfig.and_then(ClusterAccess::of).as_ref(), options)
        .or_else(|refusal| live.and_then(|live| relisted(live, &summaries)).ok_or(refusal));
    match wanted {
        Ok(wanted) if live.is_some_and(|live| document_in(live) == document_in(&Manifest::from_value(&wanted))) => {}
        Ok(wanted) => changes.put(live, wanted),
        Err(refusal) => changes.plan.findings.append(refusal),
    }
    Ok(())
}
