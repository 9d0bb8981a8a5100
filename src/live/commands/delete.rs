//! Takes a pool away from a live cluster.

use super::gone_cluster::Namesakes;
use crate::contract::Key;
use crate::findings::{Code, Remedy, Report, list};
use crate::kubernetes::Kind;
use crate::live::guards::{Owner, check_deletion, check_full_name, check_role};
use crate::live::observed::{ClusterState, Observations, Readiness, Stop};
use crate::live::shared::{find_backends, relist_backend, synced};
use crate::live::writes::Decision;
use crate::live::{Changes, LiveOptions, Target};
use crate::manifest::{FoundRelease, Manifest};
use crate::names::PoolName;
use crate::plan::compare_pools;
use crate::request::{Companion, Role};
use crate::yaml::Path;

/// Decides the writes that take a pool away. Flux uninstalls it afterwards, and
/// [`removal`](crate::live::removal()) tells how far that has come.
///
/// The companions and the backend are brought in line with the remaining pools. If they are ours,
/// they go with the last pool. Two runs that delete the last two pools at once may each leave them
/// to the other, so after the writes, decide again until there are none.
///
/// For a cluster that is gone, it clears the backend, which has no owner. `pool` may then be
/// `None`.
///
/// # Errors
///
/// It stops for a read, or is refused before any write because the pool is not ours, the cluster
/// is in another namespace, or `pool` is a full name. Without [`LiveOptions::force`], it is also
/// refused if the pool has replicas, or if Flux would not uninstall the pool or a companion.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Code;
/// use gpu_pool_composer::live::{self, Answer, LiveOptions, Observations, Stop, Target};
///
/// let (target, pool) = (Target::new("wc1".parse()?), "gpu-l4".parse()?);
/// let mut seen = Observations::default();
/// let changes = loop {
///     match live::delete(&target, Some(&pool), &LiveOptions::default(), &seen) {
///         // Here the API server has nothing.
///         Err(Stop::Needs(read)) => seen.insert(read, Answer::Objects(Vec::new())),
///         decided => break decided?,
///     }
/// };
/// assert!(changes.writes.is_empty());
/// assert_eq!(changes.plan.findings[0].code, Code::NotFound);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn delete(
    target: &Target,
    pool: Option<&PoolName>,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let state = ClusterState::find(seen, target)?;
    let mut decision = Decision::with_report(Report::in_order());
    if let Some(state) = state.as_ref().filter(|state| state.cluster.is_some()) {
        let Some(pool) = pool else {
            let message = format!("cluster {} exists, so a pool must be named", target.cluster);
            return Err(Stop::refusal_with_remedy(
                Code::MissingKey,
                message,
                "name the pool",
                Remedy::GivePoolName,
            ));
        };
        let deletion = Deletion::new(state, options);
        if !deletion.remove_pool(pool, &mut decision)? {
            let message = format!(
                "there is no pool {} to delete; the cluster's pools are: [{}]",
                pool.within(&target.cluster),
                list(state.pools().map(FoundRelease::pool_name))
            );
            decision.report.warning(Code::NotFound, Path::ROOT, message);
        }
        return Ok(decision.conclude()?);
    }

    let namesakes = Namesakes::of(target, seen)?;
    namesakes.remove_orphaned_backends(target, options, seen, &mut decision)?;
    let has_pool = match (&state, pool) {
        (Some(state), Some(pool)) => {
            Deletion::new(state, options).remove_pool(pool, &mut decision)?
        }
        _ => false,
    };
    if !has_pool && decision.writes_nothing() {
        namesakes.refuse_if_any(target)?;
        let place = target.namespace.as_ref().map(|it| format!(" in {it}"));
        let message = format!(
            "there is nothing to delete; there is no cluster {}{}",
            target.cluster,
            place.unwrap_or_default()
        );
        decision.report.warning(Code::NotFound, Path::ROOT, message);
    }
    Ok(decision.conclude()?)
}

/// Decides only what follows from pools that are gone. Unlike a second [`delete`], it spares a pool
/// that someone has made again meanwhile.
#[cfg(feature = "kube-client")]
pub(crate) fn clear_leftovers(
    target: &Target,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let mut decision = Decision::with_report(Report::in_order());
    if let Some(state) = ClusterState::find(seen, target)? {
        Deletion::new(&state, options).update_shared(None, &mut decision)?;
    }
    Ok(decision.conclude()?)
}

struct Deletion<'a> {
    state: &'a ClusterState<'a>,
    options: &'a LiveOptions,
    owner: Owner<'a>,
}

impl<'a> Deletion<'a> {
    fn new(state: &'a ClusterState<'a>, options: &'a LiveOptions) -> Self {
        Self {
            state,
            options,
            owner: Owner::of(state, options),
        }
    }

    /// Returns whether there is anything of the pool.
    fn remove_pool(&self, name: &PoolName, decision: &mut Decision) -> Result<bool, Stop> {
        let state = self.state;
        let pool = state.pool(name);
        match pool {
            Some(pool) if pool.release.is_being_deleted() => {}
            Some(pool) => {
                check_deletion(state, pool, self.options.force, &mut decision.report)?;
                let surroundings = state.surroundings_with(&[])?;
                decision.pools = compare_pools([&pool.surrounded_by(&surroundings)], []);
            }
            None => check_full_name(state, name)?,
        }
        let companions = Companion::ALL.iter().filter_map(|it| state.companion(*it));
        for found in pool.into_iter().chain(companions) {
            warn_if_being_deleted(found, &mut decision.report);
        }
        self.update_shared(pool, decision)?;

        let full_name = name.within(&state.name);
        let objects = self.objects_of(pool.map_or(full_name.as_str(), FoundRelease::name))?;
        for object in &objects {
            self.owner.check(object, &mut decision.report);
            check_role(object, Role::Pool, &mut decision.report);
            decision.remove(object);
        }
        Ok(!objects.is_empty())
    }

    /// The objects that are named after a pool's release, less those that another release uses.
    fn objects_of(&self, release: &str) -> Result<Vec<Manifest>, Stop> {
        let state = self.state;
        let secret = self.owner.secret_of(state, release)?;
        // The HelmRelease goes last. As long as it is there, a run that was cut off finds the pool.
        let objects = [
            state.flux_object(Kind::OciRepository, release),
            secret.as_deref(),
            state.flux_object(Kind::HelmRelease, release),
        ];
        let is_shared = |object: &Manifest| {
            let mut others = state.pools().filter(|other| other.name() != release);
            others.any(|other| other.objects().any(|used| used.is_same_object(object)))
        };
        let own = objects.into_iter().flatten().filter(|it| !is_shared(it));
        Ok(own.cloned().collect())
    }

    /// Brings the backend and the companions in line with all pools but `deleted`.
    fn update_shared(
        &self,
        deleted: Option<&FoundRelease>,
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let stays = |pool: &&FoundRelease| deleted.is_none_or(|it| it.name() != pool.name());
        let remaining: Vec<&FoundRelease> = self.state.pools().filter(stays).collect();
        self.update_backends(deleted, &remaining, decision)?;
        for &companion in Companion::ALL.iter().rev() {
            self.update_companion(companion, &remaining, decision)?;
        }
        Ok(())
    }

    fn update_backends(
        &self,
        deleted: Option<&FoundRelease>,
        remaining: &[&FoundRelease],
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let state = self.state;
        let Some(cluster) = &state.cluster else {
            return Ok(());
        };
        let mut pools = deleted.iter().chain(remaining);
        let organization = pools
            .find_map(|pool| pool.value_of(Key::Organization))
            .or(cluster.effective_organization())
            .unwrap_or(&state.namespace);
        let backends = find_backends(state.seen, &state.name, Some(organization), self.options)?;
        // Without a slice there is seldom a backend, so an account need not be able to look.
        let backends = match state.companion(Companion::Serving) {
            Some(slice) if !slice.release.is_being_deleted() => backends.or_refuse()?,
            _ => backends.if_readable(),
        };
        for backend in backends.iter().flatten() {
            if !self.owner.owns(&backend.0) {
                continue;
            }
            if self.is_still_needed(Companion::Serving, remaining) {
                relist_backend(backend, remaining, decision);
            } else {
                decision.remove(&backend.0);
            }
        }
        Ok(())
    }

    fn update_companion(
        &self,
        companion: Companion,
        remaining: &[&FoundRelease],
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let state = self.state;
        let name = companion.release_name(&state.name);
        let release = state.flux_object(Kind::HelmRelease, name.as_str());
        let source = state.flux_object(Kind::OciRepository, name.as_str());
        let is_foreign = release.is_some_and(|release| !self.owner.owns(release));
        if is_foreign || self.is_still_needed(companion, remaining) {
            let wanted = synced(
                state,
                companion,
                remaining,
                self.owner,
                &mut decision.report,
            );
            if let Some(wanted) = wanted {
                decision.put(release, wanted.release.node.to_value());
            }
            return Ok(());
        }
        if let Some(found) = state.companion(companion)
            && !found.release.is_being_deleted()
        {
            check_deletion(state, found, self.options.force, &mut decision.report)?;
        }
        for object in [release, source].into_iter().flatten() {
            if self.owner.owns(object) {
                decision.remove(object);
            }
        }
        Ok(())
    }

    fn is_still_needed(&self, companion: Companion, remaining: &[&FoundRelease]) -> bool {
        !remaining.is_empty()
            || self
                .state
                .companion(companion)
                .is_some_and(|found| companion.outlives_pools(found))
    }
}

fn warn_if_being_deleted(found: &FoundRelease, report: &mut Report) {
    if found.release.is_being_deleted() {
        let message = format!("{} is {}", found.name(), Readiness::of(found).message);
        let help = match found.release.uninstall_failure() {
            Some(_) => "mend the cause; Flux goes on trying",
            None => "wait until Flux has uninstalled it",
        };
        report
            .warning(Code::BeingDeleted, Path::ROOT, message)
            .help(help);
    }
}
