//! Runs every rule over the releases of an inventory.

use std::collections::BTreeMap;

use super::claims::{Claim, Claimant, Claims, Scope};
use super::helm_release::check_helm_release;
use super::pool_values::check_pool_values;
use super::source::check_source;
use crate::findings::Report;
use crate::manifest::{FoundRelease, Inventory, Manifest, folder_of};
use crate::request::Role;
use crate::vultr;
use crate::yaml::{At, Source};

pub(super) fn check_inventory(
    inventory: &Inventory,
    sources: &[Source],
    claims: &mut Claims<'_>,
) -> Report {
    let mut pools_by_cluster = BTreeMap::<_, Vec<String>>::new();
    for pool in inventory.pools() {
        pools_by_cluster
            .entry((pool.release.namespace(), pool.cluster()))
            .or_default()
            .push(pool.pool_name());
    }
    let mut report = Report::default();
    for found in &inventory.releases {
        let pools = pools_by_cluster.get(&(found.release.namespace(), found.cluster()));
        report.append(check_release(found, pools.map_or(&[], Vec::as_slice)));
        report.append(claim_names(found, sources, claims));
    }
    for cluster in inventory.vultr_clusters() {
        report
            .append(cluster.locate(vultr::check_manifest(&cluster.node, cluster.dialect()).report));
    }
    report
}

/// Checks one release with its source and values. `pools` are the names of its cluster's pools.
pub(crate) fn check_release(found: &FoundRelease, pools: &[String]) -> Report {
    let mut report = found.faults.clone();
    report.append(found.release.locate(check_helm_release(found)));
    if let Some(source) = &found.source
        && !source.is_encrypted()
    {
        report.append(source.locate(check_source(found, source)));
    }
    let in_values = match found.role {
        Role::Pool => check_pool_values(found),
        Role::Companion(companion) => companion.check_installed(found, pools),
    };
    report.append(found.locate_in_values(in_values));
    report
}

fn claim_names(found: &FoundRelease, sources: &[Source], claims: &mut Claims<'_>) -> Report {
    let release = &found.release;
    let mut report = Report::default();
    let scope = match release.namespace() {
        Some(namespace) if has_variable(namespace) => return report,
        Some(namespace) => Scope::Namespace(namespace.into()),
        None => match folder_of(release, sources) {
            Some(folder) if has_variable(folder) => return report,
            folder => Scope::Folder(folder.map(String::from)),
        },
    };
    for (name, path) in names_of(found) {
        if !has_variable(&name) {
            let cluster = found.cluster().map(String::from);
            let claim = Claim {
                claimant: Claimant::Manifest,
                cluster,
                span: release.node.locate(path),
            };
            claims.add(scope.clone(), &name, claim, &At::Start(path), &mut report);
        }
    }
    release.locate(report)
}

/// The distinct names that a release occupies, each with the first place that sets it.
fn names_of(found: &FoundRelease) -> BTreeMap<String, &'static str> {
    let release = &found.release;
    let mut names = BTreeMap::from([(found.name().to_owned(), Manifest::NAME)]);
    if found.role == Role::Pool {
        names
            .entry(found.pool_name())
            .or_insert("spec.values.pool.name");
        names
            .entry(release.effective_release_name())
            .or_insert(release.release_name().path());
    }
    names
}

fn has_variable(text: &str) -> bool {
    text.contains(['$', '{'])
}
