use super::backend::relisted;
use super::observe::{Observations, Stop, refusal};
use super::scene::Scene;
use super::{Changes, LiveOptions, Target, guards, shared};
use crate::findings::{Code, list};
use crate::inspect::{FoundRelease, Manifest};
use crate::names::PoolName;
use crate::plan::compare_pools;
use crate::request::{Role, Serving};

/// Decides the writes that take a pool away. The shared releases and the backend are recomputed for the remaining pools,
/// and go with the last one if they are ours.
///
/// For a cluster that is gone, it clears the backend, which has no owner; then `pool` may be `None`.
///
/// # Errors
///
/// It needs a read, or is refused before any write: the pool is not ours; or, without [`LiveOptions::force`], it has
/// replicas, or Flux would orphan its nodes.
pub fn delete(
    target: &Target,
    pool: Option<&PoolName>,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let (scene, mut changes) = (Scene::find(seen, target)?, Changes::default());
    let (cluster, manager) = (target.cluster.as_str(), options.manager());
    let is_gone = scene.as_ref().is_none_or(|scene| scene.cluster.is_none());
    if is_gone {
        let organization = target.namespace.as_ref().and_then(|namespace| namespace.as_str().strip_prefix("org-"));
        let backend = shared::find_backend(seen, cluster, organization, options)?;
        backend
            .filter(|backend| guards::is_ours(backend, cluster, manager))
            .into_iter()
            .for_each(|backend| changes.remove(backend));
    }
    match (&scene, pool) {
        (Some(scene), Some(pool)) => delete_pool(scene, &pool.within(&target.cluster), options, &mut changes)?,
        _ if is_gone => {}
        _ => {
            return Err(refusal(
                Code::MissingKey,
                format!("cluster {cluster} exists, so a pool must be named"),
                "give `--name`",
            ));
        }
    }
    if changes.writes.is_empty() {
        let pools = scene.iter().flat_map(Scene::pools).map(FoundRelease::pool_name).collect::<Vec<_>>();
        let state = if is_gone {
            "there is no such cluster".into()
        } else {
            format!("the cluster's pools are: [{}]", list(pools))
        };
        changes.plan.findings.warning(Code::NotFound, "", format!("there is nothing to delete; {state}"));
    }
    changes.plan.findings = changes.plan.findings.into_result()?;
    Ok(changes)
}

fn delete_pool(scene: &Scene<'_>, name: &str, options: &LiveOptions, changes: &mut Changes) -> Result<(), Stop> {
    if let Some(pool) = scene.release(name).filter(|pool| !pool.release.is_being_deleted()) {
        guards::check_deletion(scene, pool, options.force, &mut changes.plan.findings)?;
        changes.plan.pools = compare_pools([pool], []);
        let remaining: Vec<_> = scene.pools().filter(|other| other.release.name() != name).collect();
        update_shared(scene, pool, &remaining, options, changes)?;
    }
    // The HelmRelease goes last: as long as it is there, a run that was cut off has something to go on from.
    let secret = guards::own_secret(scene, name, options.manager())?;
    for object in
        [scene.object("OCIRepository", name)?, secret, scene.object("HelmRelease", name)?].into_iter().flatten()
    {
        guards::check_ownership(object, scene.name, options.manager(), &mut changes.plan.findings);
        guards::check_role(object, Role::Pool, &mut changes.plan.findings);
        changes.remove(object);
    }
    Ok(())
}

fn update_shared(
    scene: &Scene<'_>,
    pool: &FoundRelease,
    remaining: &[&FoundRelease],
    options: &LiveOptions,
    changes: &mut Changes,
) -> Result<(), Stop> {
    let is_ours = |object: &&Manifest| guards::is_ours(object, scene.name, options.manager());
    let slice = scene.companion(Role::Serving);
    let components =
        slice.and_then(|slice| slice.values.at("components")).map_or(&[][..], |components| components.entries());
    let runs_more = components.iter().any(|entry| !Serving::has_component(&entry.key) && entry.value.is_on("enabled"));
    let keeps_slice = !remaining.is_empty() || runs_more;

    // The backend goes before the slice, so there is none left to look for once the slice is gone.
    if slice.is_some() && scene.cluster.is_some() {
        let backend =
            shared::find_backend(scene.seen, scene.name, pool.values.text_at("cluster.organization"), options)?;
        match backend.filter(is_ours) {
            Some(backend) if keeps_slice => {
                let summaries: Vec<_> = remaining.iter().filter_map(|pool| pool.summary()).collect();
                relisted(backend, &summaries).into_iter().for_each(|wanted| changes.put(Some(backend), wanted));
            }
            backend => backend.into_iter().for_each(|backend| changes.remove(backend)),
        }
    }
    for (role, stays) in [(Role::Serving, keeps_slice), (Role::Operator, !remaining.is_empty())] {
        let name = role.companion_of(scene.name);
        let (release, source) = (scene.object("HelmRelease", &name)?, scene.object("OCIRepository", &name)?);
        if stays || release.is_some_and(|release| !is_ours(&release)) {
            scene
                .companion(role)
                .into_iter()
                .for_each(|found| shared::recover(scene, found, remaining, options.manager(), changes));
        } else {
            [release, source].into_iter().flatten().filter(is_ours).for_each(|object| changes.remove(object));
        }
    }
    Ok(())
}
