//! Brings a companion's HelmRelease in line with the cluster's pools.

use serde::Serialize;
use serde_json::Value;

use crate::base::findings::{Code, Report};
use crate::base::kubernetes::labels;
use crate::base::yaml::{JsonPaths, Node, to_value};
use crate::live::guards::Owner;
use crate::live::observed::ClusterState;
use crate::model::contract::{Accelerator, Key};
use crate::model::request::{Companion, Role};
use crate::rules::companion::slim_runtime;
use crate::rules::manifest::{FoundRelease, HelmReleaseView, Manifest, MetadataMap, View};

#[derive(Serialize)]
struct Dependency<'a> {
    name: &'a str,
}

/// A live companion as it must become for these pools, with nothing else changed. `None` if it
/// stays as it is, or is not ours.
pub(crate) fn synced(
    state: &ClusterState<'_>,
    companion: Companion,
    pools: &[&FoundRelease],
    owner: Owner<'_>,
    report: &mut Report,
) -> Option<FoundRelease> {
    let live = state.companion(companion)?;
    let mut notes = Report::default();
    let wanted = covering(state, live, pools, &mut notes);
    if wanted.release.node.to_value() == live.release.node.to_value()
        || live.release.is_being_deleted()
    {
        return None;
    }
    if !owner.owns(&live.release) {
        let message = format!(
            "{} is not ours to change, and does not match the cluster's pools any more",
            live.name()
        );
        report
            .warning(Code::MissesPools, companion.key(), message)
            .help("update it where it is managed");
        return None;
    }
    report.append(notes);
    Some(wanted)
}

/// A companion as it covers these pools.
pub(crate) fn covering(
    state: &ClusterState<'_>,
    found: &FoundRelease,
    pools: &[&FoundRelease],
    report: &mut Report,
) -> FoundRelease {
    let (release, Role::Companion(companion)) = (&found.release, found.role) else {
        return found.clone();
    };
    let mut object = release.node.to_value();
    let mut values = release
        .inline_values()
        .map(Node::to_value)
        .unwrap_or_default();
    let pool_names: Vec<String> = pools.iter().map(|pool| pool.pool_name()).collect();
    companion.cover_pools(&mut values, &pool_names);
    if companion == Companion::Serving
        && let Some(pool) = pools.iter().find(|pool| has_t4(pool))
        && slim_runtime::undo(&mut values)
    {
        let message = format!(
            "the slim runtime does not work on the T4 of {}, so {} does without it",
            pool.pool_name(),
            found.name()
        );
        report
            .warning(Code::RuntimeMismatch, companion.key(), message)
            .help("expect served models to start again, on the full image");
    }
    if !values.is_null() {
        object.put(HelmReleaseView::VALUES, values);
    }
    if companion == Companion::Serving && is_ever_alone(state, pools) {
        mark_as_standalone(&mut object);
    }
    let former: Vec<&str> = state.inventory.pools().map(FoundRelease::name).collect();
    if let Some(dependencies) = dependencies_on(pools, release, &former) {
        object.put(HelmReleaseView::DEPENDS_ON, dependencies.into());
    }
    found.with_release(HelmReleaseView::of(Manifest::from_value(&object)))
}

/// Whether the live slice is on a cluster without pools, before the change or after it. Then no
/// pool has brought it.
fn is_ever_alone(state: &ClusterState<'_>, pools: &[&FoundRelease]) -> bool {
    let has_no_pool = state.inventory.pools().next().is_none();
    let is_installed = state.companion(Companion::Serving).is_some();
    has_no_pool && (is_installed || pools.is_empty()) && !state.is_commit()
}

/// Has a slice outlive the cluster's last pool.
pub(crate) fn mark_as_standalone(slice: &mut Value) {
    slice.put(
        &MetadataMap::Annotations.key(labels::STANDALONE),
        "true".into(),
    );
}

/// No chart has the T4 as its default.
pub(crate) fn has_t4(pool: &FoundRelease) -> bool {
    pool.value_of(Key::Accelerator) == Some(Accelerator::T4.as_str())
}

/// The new `dependsOn` of a release that waits for pools. Waiting for a pool that is gone would
/// hold it back for ever. `former` names the HelmReleases that were pools until now.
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
