//! Runs every rule over the releases of an inventory.

use std::collections::BTreeMap;

use super::claims::{Claim, Claimant, Claims, Scope};
use super::helm_release::check_helm_release;
use super::neighbour_releases::pools_served;
use super::pool_values::check_pool_values;
use super::shape::check_shape;
use super::source::check_source;
use crate::base::decode::InvalidValue;
use crate::base::findings::Report;
use crate::base::kubernetes::Kind;
use crate::base::yaml::{At, Node, Path};
use crate::model::contract::Key;
use crate::model::request::Role;
use crate::model::vultr;
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{FoundRelease, Inventory, Manifest};

pub(crate) fn check_inventory(inventory: &Inventory, claims: &mut Claims<'_>) -> Report {
    let served = pools_served(&inventory.releases);
    let mut report = Report::default();
    for (found, pools) in inventory.releases.iter().zip(served) {
        let pools: Vec<String> = pools
            .iter()
            .map(|pool| inventory.releases[*pool].pool_name())
            .collect();
        let mut faults = check_release(found, &pools);
        // A rule says more about a place than the CRD does.
        faults.append_elsewhere(shape_faults(found));
        report.append(Masker::apply(faults, || Masker::of_releases(&[found])));
        report.append(claim_names(found, claims));
    }
    for cluster in inventory.vultr_clusters() {
        report
            .append(cluster.locate(vultr::check_manifest(&cluster.node, cluster.dialect()).report));
    }
    report
}

/// What the API server would refuse.
fn shape_faults(found: &FoundRelease) -> Report {
    let mut faults = check_shape(&found.release, Kind::HelmRelease);
    if let Some(source) = found
        .source
        .as_ref()
        .filter(|source| !source.is_encrypted())
    {
        faults.append(check_shape(source, Kind::OciRepository));
    }
    faults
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
    report.append(found.locate_in_values(check_integers(&found.values, Path::ROOT)));
    report.name_subjects(|_| found.subject());
    report.allow(&found.allowed);
    report
}

fn check_integers(values: &Node, path: Path) -> Report {
    let mut report = Report::default();
    if values.is_inexact_integer() {
        InvalidValue::inexact_integer().report(path, &mut report);
    } else if values
        .descendants()
        .iter()
        .any(|descendant| descendant.is_inexact_integer())
    {
        for (index, item) in values.items().iter().enumerate() {
            report.append(check_integers(item, path.index(index)));
        }
        for entry in values.entries() {
            report.append(check_integers(&entry.value, path.key(&entry.key)));
        }
    }
    report
}

fn claim_names(found: &FoundRelease, claims: &mut Claims<'_>) -> Report {
    let release = &found.release;
    let mut report = Report::default();
    let scope = match release.namespace() {
        Some(namespace) if has_variable(namespace) => return report,
        Some(namespace) => Scope::Namespace(namespace.into()),
        None => Scope::Folder(release.root().folder.clone()),
    };
    for (name, path) in names_of(found) {
        if !has_variable(&name) {
            let cluster = found.cluster().map(String::from);
            let claim = Claim {
                claimant: Claimant::Manifest,
                cluster,
                management_cluster: found.value_of(Key::ManagementCluster).map(String::from),
                root: (release.root().name.clone(), release.root().top.clone()),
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
