//! Which of the releases among manifests are for one cluster, and what they tell each other.

use std::collections::BTreeMap;

use crate::model::contract::Key;
use crate::model::request::{Companion, Role};
use crate::rules::manifest::FoundRelease;

/// Tells each pool what its companions do, and the region of the zones that it or its siblings
/// have.
pub(crate) fn surround(releases: &mut [FoundRelease]) {
    for (companion, pools) in pools_served(releases).into_iter().enumerate() {
        let told = releases[companion].told_surroundings();
        for pool in pools {
            releases[pool].surroundings.complete_from(&told);
        }
    }
    let mut first_with_zones = BTreeMap::new();
    for (position, pool) in releases.iter().enumerate() {
        if pool.role == Role::Pool && pool.told_surroundings().region.is_some() {
            first_with_zones.entry(cluster_of(pool)).or_insert(position);
        }
    }
    let told_to =
        |pool| Some(releases[*first_with_zones.get(&cluster_of(pool))?].told_surroundings());
    let told: Vec<_> = releases.iter().map(told_to).collect();
    for (pool, told) in releases.iter_mut().zip(told) {
        pool.surroundings.complete_from(&told.unwrap_or_default());
    }
}

/// Pools in different roots may be for clusters of one name in different regions, so those are kept apart.
fn cluster_of(pool: &FoundRelease) -> [Option<&str>; 4] {
    [
        Some(&pool.release.root().name),
        pool.release.namespace(),
        pool.cluster().or(Some(pool.name())),
        pool.value_of(Key::ManagementCluster),
    ]
}

/// For each release, the positions of the pools that it is a companion of.
///
/// Two management clusters may each have a cluster of one name, so a pool counts for the nearest of
/// its companions.
pub(super) fn pools_served(releases: &[FoundRelease]) -> Vec<Vec<usize>> {
    fn key<'a>(role: Role, it: &'a FoundRelease, root: Option<&'a str>) -> impl Ord + use<'a> {
        (role, it.release.namespace(), it.cluster(), root)
    }
    let mut companions = BTreeMap::<_, Vec<usize>>::new();
    for (position, found) in releases
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role != Role::Pool)
    {
        for root in [Some(found.release.root().name.as_str()), None] {
            companions
                .entry(key(found.role, found, root))
                .or_default()
                .push(position);
        }
    }
    let mut served = vec![Vec::new(); releases.len()];
    let pools = releases.iter().enumerate();
    for (index, pool) in pools.filter(|(_, it)| it.role == Role::Pool) {
        let root = pool.release.root();
        let nearness = |position: &usize| root.nearness_to(releases[*position].release.root());
        for &companion in Companion::ALL {
            let within = |root| companions.get(&key(Role::Companion(companion), pool, root));
            let Some(candidates) = within(Some(&root.name)).or_else(|| within(None)) else {
                continue;
            };
            let best = candidates.iter().map(nearness).max();
            for position in candidates
                .iter()
                .filter(|candidate| Some(nearness(candidate)) == best)
            {
                served[*position].push(index);
            }
        }
    }
    served
}
