//! Takes a pool away from a live cluster.

use crate::contract::Key;
use crate::findings::{Code, Remedy, Report, list};
use crate::kubernetes::Kind;
use crate::live::guards::{Owner, check_deletion, check_role};
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::shared::{find_backend, relist_backend, sync_companion};
use crate::live::writes::Decision;
use crate::live::{Changes, LiveOptions, Target};
use crate::manifest::FoundRelease;
use crate::names::{PoolName, organization_of};
use crate::plan::compare_pools;
use crate::request::{Companion, Role};
use crate::yaml::Path;

/// Decides the writes that take a pool away.
///
/// The companions and the backend are brought in line with the remaining pools. If they are ours,
/// they go with the last pool. For a cluster that is gone, it clears the backend, which has no
/// owner. `pool` may then be `None`.
///
/// # Errors
///
/// It stops for a read, or is refused before any write because the pool is not ours. Without
/// [`LiveOptions::force`], it is also refused if the pool has replicas, or if Flux would orphan its
/// nodes.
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
    let existing = state.as_ref().filter(|state| state.cluster.is_some());
    let owner = Owner {
        cluster: &target.cluster,
        manager: options.manager(),
    };
    let mut decision = Decision::with_report(Report::in_order());
    if existing.is_none() {
        remove_orphaned_backend(target, options, seen, owner, &mut decision)?;
    } else if pool.is_none() {
        let message = format!("cluster {} exists, so a pool must be named", target.cluster);
        return Err(Stop::refusal_with_remedy(
            Code::MissingKey,
            message,
            "name the pool",
            Remedy::GivePoolName,
        ));
    }
    if let (Some(state), Some(pool)) = (&state, pool) {
        Deletion {
            state,
            options,
            owner,
        }
        .remove_pool(pool.within(&target.cluster).as_str(), &mut decision)?;
    }
    if decision.writes_nothing() {
        warn_of_nothing_to_delete(existing, &mut decision.report);
    }
    Ok(decision.conclude()?)
}

/// The backend lies in another namespace than its cluster, so it is not deleted with it.
fn remove_orphaned_backend(
    target: &Target,
    options: &LiveOptions,
    seen: &Observations,
    owner: Owner<'_>,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let organization = target
        .namespace
        .as_ref()
        .and_then(|namespace| organization_of(namespace.as_str()));
    if let Some(backend) = find_backend(seen, &target.cluster, organization, options)?
        && owner.owns(&backend.0)
    {
        decision.remove(&backend.0);
    }
    Ok(())
}

fn warn_of_nothing_to_delete(cluster: Option<&ClusterState<'_>>, report: &mut Report) {
    let why = match cluster {
        Some(state) => format!(
            "the cluster's pools are: [{}]",
            list(state.pools().map(FoundRelease::pool_name))
        ),
        None => "there is no such cluster".into(),
    };
    let message = format!("there is nothing to delete; {why}");
    report.warning(Code::NotFound, Path::ROOT, message);
}

struct Deletion<'a> {
    state: &'a ClusterState<'a>,
    options: &'a LiveOptions,
    owner: Owner<'a>,
}

impl Deletion<'_> {
    fn remove_pool(&self, name: &str, decision: &mut Decision) -> Result<(), Stop> {
        let state = self.state;
        if let Some(pool) = state.release(name)
            && !pool.release.is_being_deleted()
        {
            check_deletion(state, pool, self.options.force, &mut decision.report)?;
            decision.pools =
                compare_pools([&pool.surrounded_by(&state.surroundings_with(&[])?)], []);
            let remaining: Vec<&FoundRelease> =
                state.pools().filter(|other| other.name() != name).collect();
            self.update_backend(pool, &remaining, decision)?;
            for &companion in Companion::ALL.iter().rev() {
                self.update_companion(companion, &remaining, decision);
            }
        }
        // The HelmRelease goes last. As long as it is there, a run that was cut off can be
        // finished.
        let secret = self.owner.secret_of(state, name)?;
        let objects = [
            state.flux_object(Kind::OciRepository, name),
            secret.as_deref(),
            state.flux_object(Kind::HelmRelease, name),
        ];
        for object in objects.into_iter().flatten() {
            self.owner.check(object, &mut decision.report);
            check_role(object, Role::Pool, &mut decision.report);
            decision.remove(object);
        }
        Ok(())
    }

    /// The backend goes before the slice, so once the slice is gone there is none left to look for.
    fn update_backend(
        &self,
        pool: &FoundRelease,
        remaining: &[&FoundRelease],
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let state = self.state;
        if state.companion(Companion::Serving).is_none() || state.cluster.is_none() {
            return Ok(());
        }
        let backend = find_backend(
            state.seen,
            &state.name,
            pool.value_of(Key::Organization),
            self.options,
        )?;
        match backend.filter(|backend| self.owner.owns(&backend.0)) {
            Some(backend) if self.is_still_needed(Companion::Serving, remaining) => {
                relist_backend(&backend, remaining, decision)
            }
            Some(backend) => decision.remove(&backend.0),
            None => {}
        }
        Ok(())
    }

    fn update_companion(
        &self,
        companion: Companion,
        remaining: &[&FoundRelease],
        decision: &mut Decision,
    ) {
        let name = companion.release_name(&self.state.name);
        let release = self.state.flux_object(Kind::HelmRelease, name.as_str());
        let source = self.state.flux_object(Kind::OciRepository, name.as_str());
        let is_foreign = release.is_some_and(|release| !self.owner.owns(release));
        if is_foreign || self.is_still_needed(companion, remaining) {
            sync_companion(self.state, companion, remaining, self.owner, decision);
            return;
        }
        for object in [release, source].into_iter().flatten() {
            if self.owner.owns(object) {
                decision.remove(object);
            }
        }
    }

    fn is_still_needed(&self, companion: Companion, remaining: &[&FoundRelease]) -> bool {
        !remaining.is_empty()
            || self
                .state
                .companion(companion)
                .is_some_and(|found| companion.outlives_pools(found))
    }
}
