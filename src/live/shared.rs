//! Keeps the companions and the backend in step with a cluster's pools.

use serde_json::Value;

use super::backend::{document_in, name_for};
use super::observe::{Kind, Observations, Stop};
use super::scene::Scene;
use super::{Changes, LiveOptions, guards};
use crate::compose::cover_pools;
use crate::findings::Code;
use crate::inspect::{FoundRelease, Manifest};
use crate::names::ObjectName;
use crate::request::{CLUSTER_LABEL, LocalReference, Role};
use crate::yaml::Lookup;

/// Makes a companion's HelmRelease cover these pools. `former` are the HelmReleases that were pools until now.
pub(super) fn cover(role: Role, release: &mut Value, pools: &[&FoundRelease], former: &[&str]) {
    let mut values = release.at("spec.values").cloned().unwrap_or_default();
    cover_pools(role, &mut values, &pools.iter().map(|pool| pool.pool_name()).collect::<Vec<_>>());
    if !values.is_null() {
        release.put("spec.values", values);
    }
    // A dependency on a pool that is gone would hold the release back for ever.
    let mut names: Vec<&str> = pools.iter().map(|pool| pool.release.name()).collect();
    names.sort_unstable();
    let is_pool =
        |entry: &&Value| entry.text_at("name").is_some_and(|name| names.contains(&name) || former.contains(&name));
    let (on_pools, others): (Vec<&Value>, Vec<&Value>) = release.items_at("spec.dependsOn").iter().partition(is_pool);
    if !on_pools.is_empty() {
        let on_pools =
            names.iter().filter_map(|name| serde_json::to_value(LocalReference::new(ObjectName((*name).into()))).ok());
        let entries: Value = others.into_iter().cloned().chain(on_pools).collect();
        release.put("spec.dependsOn", entries);
    }
}

/// Updates a live companion for these pools, and changes nothing else in it.
pub(super) fn recover(
    scene: &Scene<'_>,
    found: &FoundRelease,
    pools: &[&FoundRelease],
    manager: &str,
    changes: &mut Changes,
) {
    let (live, mut wanted) = (&found.release, found.release.node.to_value());
    cover(found.role, &mut wanted, pools, &scene.inventory.pools().map(|pool| pool.release.name()).collect::<Vec<_>>());
    if wanted == live.node.to_value() || live.is_being_deleted() {
        return;
    }
    if guards::is_ours(live, scene.name, manager) {
        changes.put(Some(live), wanted);
    } else {
        let message = format!("{} is not ours to change, and does not match the cluster's pools any more", live.name());
        changes
            .plan
            .findings
            .warning(Code::MissesPools, found.role.key(), message)
            .help("update it where it is managed");
    }
}

/// The cluster's backend. Its name tells no namespace, so a namesake's in another organization is told by its content.
pub(super) fn find_backend<'a>(
    seen: &'a Observations,
    cluster: &str,
    organization: Option<&str>,
    options: &LiveOptions,
) -> Result<Option<&'a Manifest>, Stop> {
    for name in [name_for(Some(cluster)), name_for(None)] {
        let found = seen.get(Kind::core("ConfigMap"), options.backend_namespace(), &name)?;
        if let Some(found) =
            found.filter(|found| found.label(CLUSTER_LABEL) == Some(cluster) && is_for(found, organization))
        {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

pub(super) fn is_for(backend: &Manifest, organization: Option<&str>) -> bool {
    let document = document_in(backend).unwrap_or_default();
    organization.zip(document.text_at("spec.kserve.target.organization")).is_none_or(|(ours, theirs)| ours == theirs)
}
