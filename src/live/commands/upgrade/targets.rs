//! The clusters that an upgrade looks at.

use std::collections::BTreeSet;

use crate::base::findings::{Code, Report};
use crate::base::kubernetes::labels;
use crate::base::yaml::Path;
use crate::gitops::upgrade::{Unmatched, UpgradeOptions};
use crate::live::Target;
use crate::live::observed::{Observations, Observed, Stop};
use crate::model::contract::Key;
use crate::model::names::Namespace;
use crate::rules::manifest::{ClusterView, HelmReleaseView};

/// By namespace and name. A cluster that is gone is among them if a release still names it, and one
/// that is excluded is not even read.
pub(super) fn targets(
    options: &UpgradeOptions,
    unmatched: &mut Unmatched<'_>,
    seen: &Observations,
    report: &mut Report,
) -> Result<Vec<Target>, Stop> {
    let places = match &options.namespace {
        // This needs no right to list Clusters.
        Some(namespace) if !options.clusters.is_empty() => {
            let named = options.clusters.iter();
            named
                .map(|name| (namespace.to_string(), name.to_string()))
                .collect()
        }
        namespace => clusters_in(namespace.as_ref().map(Namespace::as_str), seen, report)?,
    };
    let taken = places.into_iter().filter(|(namespace, name)| {
        options.takes_cluster(namespace, name) && !unmatched.excludes(name)
    });
    // A cluster whose name the chart refuses has no pool.
    let targets = taken.filter_map(|(namespace, name)| {
        Some(Target {
            cluster: name.parse().ok()?,
            namespace: Some(namespace.parse().ok()?),
        })
    });
    Ok(targets.collect())
}

fn clusters_in(
    scope: Option<&str>,
    seen: &Observations,
    report: &mut Report,
) -> Result<BTreeSet<(String, String)>, Stop> {
    let (clusters, releases) = (
        seen.list::<ClusterView>(scope),
        seen.list::<HelmReleaseView>(scope),
    );
    let (clusters, releases) = (clusters?.or_refuse()?.unwrap_or_default(), releases?);
    if let Observed::Forbidden(read) = &releases {
        let why = seen.why_unread(read);
        let message = format!("{why}, so a pool whose Cluster is gone is not named");
        report.warning(Code::NotSeen, Path::ROOT, message);
    }
    let releases = releases.if_readable().unwrap_or_default();
    let of_releases = releases.iter().filter_map(|release| {
        let values = release.inline_values();
        let in_values = values.and_then(|it| it.text_at(Key::ClusterName.path()));
        Some((
            release.namespace()?,
            in_values.or(release.label(labels::CLUSTER))?,
        ))
    });
    let existing = clusters
        .iter()
        .filter_map(|it| it.namespace().zip(it.name()));
    let all = existing.chain(of_releases);
    Ok(all
        .map(|(namespace, name)| (namespace.into(), name.into()))
        .collect())
}
