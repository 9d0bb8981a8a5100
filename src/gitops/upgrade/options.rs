//! Which pools an upgrade moves, where to, and what it may do to their nodes.

use std::collections::BTreeSet;

use crate::base::findings::{Code, Findings, Report, quoted};
use crate::base::yaml::Path;
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::gitops::plan::{Impact, Plan};
use crate::model::names::{ClusterName, Namespace, VersionRange};
use crate::model::request::{Allowance, Chart, Role};

/// What to upgrade. By default that is every pool, and nothing of it moves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpgradeOptions {
    /// Moves each pool to its cluster's current image.
    pub image: bool,
    /// Moves each pool to the highest chart in this range, if that is newer than its own.
    pub to: Option<VersionRange>,
    /// Only the clusters in this namespace.
    pub namespace: Option<Namespace>,
    /// Only these clusters.
    pub clusters: Vec<ClusterName>,
    /// Only these pools, each by its own name or its full one.
    pub pools: Vec<String>,
    /// Allows a change that replaces nodes, or may do so.
    pub allow_node_replacement: bool,
    /// The errors to let through as warnings.
    pub allow: Vec<Allowance>,
}

impl UpgradeOptions {
    /// An error for each pool whose nodes the plan may replace without consent, or a warning where
    /// [`allow`](Self::allow) gives that. No option allows it to delete a pool.
    ///
    /// # Examples
    ///
    /// The [module](super) has one.
    pub fn objections_to(&self, plan: &Plan) -> Findings {
        let mut report = Report::in_order();
        for pool in &plan.pools {
            if pool.impact == Impact::DeletesPool {
                let message = format!("the upgrade uninstalls {}", pool.name);
                report
                    .error(Code::ReplacesNodes, Path::ROOT, message)
                    .help("add a pool with the new chart, and then delete this one");
            } else if !self.allow_node_replacement {
                pool.require_consent(&mut report);
            }
        }
        report.allow(&self.allow);
        report.finish(&[])
    }

    pub(crate) fn takes_cluster(&self, namespace: &str, cluster: &str) -> bool {
        self.namespace
            .as_ref()
            .is_none_or(|it| it.as_str() == namespace)
            && (self.clusters.is_empty() || self.clusters.iter().any(|it| it.as_str() == cluster))
    }
}

/// The names in the options that have meant no pool so far.
pub(crate) struct Unmatched<'a> {
    options: &'a UpgradeOptions,
    clusters: BTreeSet<&'a str>,
    pools: BTreeSet<&'a str>,
    has_any: bool,
}

impl<'a> Unmatched<'a> {
    pub fn of(options: &'a UpgradeOptions) -> Self {
        Self {
            options,
            clusters: options.clusters.iter().map(ClusterName::as_str).collect(),
            pools: options.pools.iter().map(String::as_str).collect(),
            has_any: false,
        }
    }

    /// Whether the options mean this pool of a cluster that they take.
    pub fn takes(&mut self, cluster: &str, full_name: &str) -> bool {
        let own_name = full_name
            .strip_prefix(&format!("{cluster}-"))
            .unwrap_or(full_name);
        let names = &self.options.pools;
        let is_taken = names.is_empty()
            || names
                .iter()
                .any(|name| name == own_name || name == full_name);
        if is_taken {
            self.has_any = true;
            self.clusters.remove(cluster);
            self.pools
                .retain(|pool| *pool != own_name && *pool != full_name);
        }
        is_taken
    }

    /// An upgrade of nothing must not pass for one that is done.
    pub fn refuse(self, report: &mut Report) {
        let clusters = self
            .clusters
            .iter()
            .map(|it| format!("of cluster {}", quoted(it)));
        let pools = self.pools.iter().map(|it| format!("named {}", quoted(it)));
        let mut missing: Vec<String> = clusters.chain(pools).collect();
        if missing.is_empty() && !self.has_any {
            missing.push("at all".into());
        }
        for which in missing {
            report
                .error(
                    Code::NotFound,
                    Path::ROOT,
                    format!("there is no pool {which} to upgrade"),
                )
                .help("check the names, and where they are looked for");
        }
    }
}

/// What to ask for a pool that has this chart.
pub(crate) fn chart_query(chart: &Chart, range: &VersionRange) -> ChartQuery {
    ChartQuery {
        insecure: chart.insecure.is_on(),
        ..ChartQuery::new(chart.effective_url(Role::Pool), range.clone())
    }
}

/// Whether the pool moves from its `own` chart to the one that was `found`. It never moves back.
pub(crate) fn newer_chart(
    pool: &str,
    own: &Chart,
    found: &ResolvedChart,
    report: &mut Report,
) -> bool {
    let version = own.version();
    if *version > found.version {
        let message = format!(
            "{pool} stays on chart {version}, which is newer than {}",
            found.version
        );
        report.warning(Code::DoubtfulValue, Path::ROOT, message);
    } else if *version == found.version
        && own.digest().is_some_and(|digest| *digest != found.digest)
    {
        let message = format!(
            "{pool} names chart {version} with another digest than the registry's, {}",
            found.digest
        );
        report
            .error(Code::DigestMoved, Path::ROOT, message)
            .help("find out why; to take the registry's chart, remove the pool's digest");
    }
    found.version > *version
}
