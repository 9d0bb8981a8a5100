//! Brings a companion's HelmRelease in line with the cluster's pools.

use serde::Serialize;
use serde_json::Value;

use crate::findings::Code;
use crate::live::guards::Owner;
use crate::live::observed::ClusterState;
use crate::live::writes::Decision;
use crate::manifest::{FoundRelease, HelmReleaseView};
use crate::request::Companion;
use crate::yaml::{JsonPaths, Node, to_value};

#[derive(Serialize)]
struct Dependency<'a> {
    name: &'a str,
}

/// Updates a live companion for these pools, and changes nothing else in it.
pub(crate) fn sync_companion(
    state: &ClusterState<'_>,
    companion: Companion,
    pools: &[&FoundRelease],
    owner: Owner<'_>,
    decision: &mut Decision,
) {
    let Some(live) = state.companion(companion).map(|found| &found.release) else {
        return;
    };
    let former: Vec<&str> = state.inventory.pools().map(FoundRelease::name).collect();
    let wanted = covering(companion, live, pools, &former);
    if wanted == live.node.to_value() || live.is_being_deleted() {
        return;
    }
    if owner.owns(live) {
        decision.put(Some(live), wanted);
    } else {
        let message = format!(
            "{} is not ours to change, and does not match the cluster's pools any more",
            live.shown_name()
        );
        decision
            .report
            .warning(Code::MissesPools, companion.key(), message)
            .help("update it where it is managed");
    }
}

/// The companion's HelmRelease as it covers these pools. `former` names the HelmReleases that were
/// pools until now.
pub(crate) fn covering(
    companion: Companion,
    release: &HelmReleaseView,
    pools: &[&FoundRelease],
    former: &[&str],
) -> Value {
    let mut object = release.node.to_value();
    let mut values = release
        .inline_values()
        .map(Node::to_value)
        .unwrap_or_default();
    let pool_names: Vec<String> = pools.iter().map(|pool| pool.pool_name()).collect();
    companion.cover_pools(&mut values, &pool_names);
    if !values.is_null() {
        object.put(HelmReleaseView::VALUES, values);
    }
    if let Some(dependencies) = dependencies_on(pools, release, former) {
        object.put(HelmReleaseView::DEPENDS_ON, dependencies.into());
    }
    object
}

/// The new `dependsOn` of a release that waits for pools. Waiting for a pool that is gone would
/// hold it back for ever.
fn dependencies_on(
    pools: &[&FoundRelease],
    release: &HelmReleaseView,
    former: &[&str],
) -> Option<Vec<Value>> {
    let mut names: Vec<&str> = pools.iter().map(|pool| pool.name()).collect();
    names.sort_unstable();
    let mut waits_for_pools = false;
    let mut dependencies = Vec::new();
    for (name, entry) in release.dependencies() {
        if name.is_some_and(|name| names.contains(&name) || former.contains(&name)) {
            waits_for_pools = true;
        } else {
            dependencies.push(entry.to_value());
        }
    }
    dependencies.extend(names.into_iter().map(|name| to_value(&Dependency { name })));
    waits_for_pools.then_some(dependencies)
}
