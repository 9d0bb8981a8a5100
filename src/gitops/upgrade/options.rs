//! Which pools an upgrade moves, where to, and what it may do to their nodes.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::base::findings::{Code, Findings, Remedy, Report, quoted};
use crate::base::yaml::Path;
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::gitops::plan::{Plan, PoolPlan};
use crate::model::names::{ClusterName, MachineImage, Namespace, VersionRange};
use crate::model::request::{Allowance, Chart, Role};

/// What to upgrade. By default that is every pool, and nothing of it moves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpgradeOptions {
    /// Moves each pool to its cluster's current image.
    pub image: bool,
    /// Moves each live pool to this image instead.
    pub machine_image: Option<MachineImage>,
    /// Moves each pool to the highest chart in this range.
    pub to: Option<VersionRange>,
    /// Lets a pool move to an older image or chart. Otherwise it keeps its own, with a warning.
    pub allow_downgrade: bool,
    /// Only the clusters in this namespace.
    pub namespace: Option<Namespace>,
    /// Only these clusters.
    pub clusters: Vec<ClusterName>,
    /// Only these pools, each by its own name or its full one.
    pub pools: Vec<String>,
    /// Not these clusters or pools.
    pub exclude: Vec<String>,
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
        let of_pool = |pool: &PoolPlan| {
            let mut report = Report::in_order();
            pool.require_consent(self.allow_node_replacement, &mut report);
            report.allow(&self.allow);
            (pool.name.clone(), report.finish(&[]))
        };
        Findings::of_pools(plan.pools.iter().map(of_pool))
    }

    /// Whether a pool moves to the `wanted` image. One that is faulty or missing always does.
    pub(crate) fn moves_image(
        &self,
        pool: &str,
        own: Option<&MachineImage>,
        wanted: &MachineImage,
        report: &mut Report,
    ) -> bool {
        let newer = own.filter(|own| own.is_newer_than(wanted));
        newer.is_none_or(|own| self.moves_back(pool, format_args!("image {own}"), wanted, report))
    }

    /// Whether a pool moves from its `own` chart to the one that was `found`.
    pub(crate) fn moves_chart(
        &self,
        pool: &str,
        own: &Chart,
        found: &ResolvedChart,
        report: &mut Report,
    ) -> bool {
        let version = own.version();
        if *version > found.version {
            return self.moves_back(
                pool,
                format_args!("chart {version}"),
                &found.version,
                report,
            );
        }
        if *version == found.version && own.digest().is_some_and(|it| *it != found.digest) {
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

    fn moves_back(
        &self,
        pool: &str,
        own: impl Display,
        older: impl Display,
        report: &mut Report,
    ) -> bool {
        if !self.allow_downgrade {
            let message = format!("{pool} stays on {own}, which is newer than {older}");
            report
                .warning(Code::DoubtfulValue, Path::ROOT, message)
                .help("to move it back, allow a downgrade")
                .remedy(Remedy::AllowDowngrade);
        }
        self.allow_downgrade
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
    excluded: BTreeSet<&'a str>,
    has_any: bool,
}

impl<'a> Unmatched<'a> {
    pub fn of(options: &'a UpgradeOptions) -> Self {
        Self {
            options,
            clusters: options.clusters.iter().map(ClusterName::as_str).collect(),
            pools: options.pools.iter().map(String::as_str).collect(),
            excluded: options.exclude.iter().map(String::as_str).collect(),
            has_any: false,
        }
    }

    /// Whether the options exclude a cluster or pool of this name.
    pub fn excludes(&mut self, name: &str) -> bool {
        self.excluded.remove(name);
        self.options.exclude.iter().any(|it| it == name)
    }

    /// Whether the options mean this pool of a cluster that they take.
    pub fn takes(&mut self, cluster: &str, full_name: &str) -> bool {
        let own_name = full_name
            .strip_prefix(&format!("{cluster}-"))
            .unwrap_or(full_name);
        let names = &self.options.pools;
        let is_named = names.is_empty() || names.iter().any(|it| it == own_name || it == full_name);
        if is_named {
            self.clusters.remove(cluster);
            self.pools
                .retain(|pool| *pool != own_name && *pool != full_name);
        }
        let exclusions = [cluster, own_name, full_name].map(|name| self.excludes(name));
        let is_taken = is_named && !exclusions.contains(&true);
        self.has_any |= is_taken;
        is_taken
    }

    /// An upgrade of nothing must not pass for one that is done, and a misspelt exclusion would
    /// upgrade what was to be spared.
    pub fn refuse(mut self, report: &mut Report) {
        for name in &self.excluded {
            let message = format!("there is no cluster or pool {} to exclude", quoted(name));
            report
                .error(Code::NotFound, Path::ROOT, message)
                .help("check the name; only the clusters that are taken count");
        }
        let excluded = &self.options.exclude;
        self.clusters
            .retain(|name| !excluded.iter().any(|it| it == name));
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
