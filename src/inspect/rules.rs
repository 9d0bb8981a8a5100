//! Runs every rule over an inventory.

use std::collections::BTreeMap;

use super::flux_rules::{check_helm_release, check_source};
use super::releases::folder_of;
use super::value_rules::{check_operator_values, check_pool_values, check_serving_values};
use super::{FoundRelease, Inventory};
use crate::findings::Findings;
use crate::request::{Claim, Claims, Role};
use crate::yaml::Source;

pub(super) fn check_all(inventory: &Inventory, sources: &[Source], claims: &mut Claims<'_>) -> Findings {
    let mut pools: BTreeMap<_, Vec<String>> = BTreeMap::new();
    inventory
        .pools()
        .for_each(|pool| pools.entry((pool.release.namespace(), pool.cluster())).or_default().push(pool.pool_name()));
    let mut findings = Findings::default();
    for found in &inventory.releases {
        findings.append(check_release(
            found,
            pools.get(&(found.release.namespace(), found.cluster())).map_or(&[], Vec::as_slice),
        ));
        findings.append(claim_names(found, sources, claims));
    }
    for cluster in inventory.vultr_clusters() {
        findings.append(cluster.place(crate::vultr::check_node(&cluster.node, cluster.dialect()).2));
    }
    findings
}

/// `pools` are those of the release's cluster.
pub(crate) fn check_release(found: &FoundRelease, pools: &[String]) -> Findings {
    let mut findings = found.faults.clone();
    findings.append(found.release.place(check_helm_release(found)));
    if let Some(source) = found.source.as_ref().filter(|source| !source.is_encrypted()) {
        findings.append(source.place(check_source(found, source)));
    }
    findings.append(found.place_values(match found.role {
        Role::Pool => check_pool_values(found),
        Role::Operator => check_operator_values(found, pools),
        Role::Serving => check_serving_values(found, pools),
    }));
    findings
}

fn claim_names(found: &FoundRelease, sources: &[Source], claims: &mut Claims<'_>) -> Findings {
    let release = &found.release;
    let mut names = vec![(release.name().to_owned(), "metadata.name")];
    if found.role == Role::Pool {
        names.extend([(found.pool_name(), "spec.values.pool.name"), (found.release_name(), "spec.releaseName")]);
    }
    names.sort_by(|a, b| a.0.cmp(&b.0));
    names.dedup_by(|a, b| a.0 == b.0);
    // Kustomize may put each folder into a namespace of its own.
    let namespace =
        if release.namespace().is_empty() { &format!("/{}", folder_of(release, sources)) } else { release.namespace() };
    let mut findings = Findings::default();
    for (name, path) in
        names.into_iter().filter(|(name, _)| ![name, namespace].iter().any(|text| text.contains(['$', '{'])))
    {
        let claim = Claim { cluster: found.cluster().into(), is_request: false, span: release.node.locate(path) };
        claims.add(namespace, name, claim, &path, &mut findings);
    }
    release.place(findings)
}
