//! What is known of a cluster when one of its pools is drafted: read live, or given as facts.

use super::charts::installed_chart;
use crate::base::decode::{Field, Optional};
use crate::base::findings::{Code, Remedy, Report};
use crate::gitops::import::{Faulty, chart_of, pool_of, settings_of};
use crate::live::LiveOptions;
use crate::live::guards::Owner;
use crate::live::inputs::{ClusterFacts, CreateArguments};
use crate::live::observed::{ClusterState, Stop, facts_and_faults, machine_image, require_aws};
use crate::model::names::MachineImage;
use crate::model::request::{Chart, Cluster, Pool, Release};
use crate::rules::manifest::{ClusterView, FoundRelease};

pub(super) struct PoolFacts {
    pub cluster: Cluster,
    pub settings: Release,
    /// The pool as it is, if the cluster has it.
    pub existing: Option<Pool>,
    /// The image that the pool is to boot. Without one, a pool that exists keeps its own.
    pub image: Option<MachineImage>,
    /// For a new pool, the newest chart among the cluster's others.
    pub chart_in_use: Option<Chart>,
}

impl PoolFacts {
    /// For the pool that the arguments name, on a live cluster.
    pub fn read(
        state: &ClusterState<'_>,
        cluster: &ClusterView,
        arguments: &CreateArguments,
        options: &LiveOptions,
        report: &mut Report,
    ) -> Result<Self, Stop> {
        let name = arguments.name.get().map(|name| name.within(&state.name));
        let Some(found) = name.and_then(|name| state.release(name.as_str())) else {
            return Self::for_new_pool(state, cluster, options, report);
        };
        require_aws(cluster)?;
        let mut faults = Report::default();
        Owner::of(state, options).check(&found.release, &mut faults);
        if faults.has_errors() {
            return Err(faults.finish(&[]).into());
        }
        let chart = installed_chart(found, arguments.chart_version().is_some(), report);
        let Some(installed) = pool_of(found, chart, Faulty::Skipped, &mut faults) else {
            return Err(faults.finish(&[]).into());
        };
        let are_replaced = arguments.follow_cluster.is_on() && state.is_at_destination(found);
        if installed.had_plain_credentials && !are_replaced {
            let message = format!("{} has credentials in its plain values", found.name());
            report
                .error(Code::CredentialExposed, "pools[0].name", message)
                .help("give `followCluster` in apply mode, which moves them into a Secret")
                .remedy(Remedy::FollowCluster)
                // Otherwise they would go from the cluster into git.
                .warn_only_if(state.is_at_destination(found));
        }
        Self::for_installed_pool(state, found, installed.cluster, installed.pool)
    }

    /// What the cluster lacks is an error in the report, so that a caller hears of all at once.
    pub fn for_new_pool(
        state: &ClusterState<'_>,
        cluster: &ClusterView,
        options: &LiveOptions,
        report: &mut Report,
    ) -> Result<Self, Stop> {
        let running = |found: &FoundRelease| Some(chart_of(found, found.running_version()?));
        require_aws(cluster)?;
        let image = Stop::noted_in(machine_image(state.seen, cluster), report);
        let facts = facts_for_new_release(state, cluster, options, report);
        Ok(Self {
            image: image?,
            cluster: facts?,
            settings: settings_for_new_release(state),
            existing: None,
            chart_in_use: newest(state.pools().filter_map(running)),
        })
    }

    /// `cluster` and `pool` are what the release's own values say.
    pub fn for_installed_pool(
        state: &ClusterState<'_>,
        found: &FoundRelease,
        mut cluster: Cluster,
        pool: Pool,
    ) -> Result<Self, Stop> {
        if let Some(version) = state.control_plane_version()? {
            cluster.control_plane_version = version.into();
        }
        // Applying sets the uid of the live Cluster.
        cluster.uid = Optional::Unset;
        Ok(Self {
            cluster,
            settings: settings_of(found),
            existing: Some(pool),
            image: None,
            chart_in_use: None,
        })
    }

    /// For the pool that the arguments name, without reading anything.
    pub fn given(facts: &ClusterFacts, arguments: &CreateArguments) -> Self {
        let is_named = |pool: &&Pool| arguments.name.get() == Some(pool.name());
        let (existing, settings) = (
            facts.pools().iter().find(is_named),
            facts.release().cloned(),
        );
        let is_new = existing.is_none();
        Self {
            cluster: facts.cluster().clone(),
            settings: if is_new {
                inherited(settings)
            } else {
                settings.unwrap_or_default()
            },
            existing: existing.cloned(),
            image: facts
                .image_for_new_pools()
                .filter(|_| is_new || arguments.follow_cluster.is_on())
                .cloned(),
            chart_in_use: newest(facts.pools().iter().map(|pool| pool.chart().clone())),
        }
    }
}

/// What is faulty or missing is an error in the report, and holds a placeholder.
pub(super) fn facts_for_new_release(
    state: &ClusterState<'_>,
    cluster: &ClusterView,
    options: &LiveOptions,
    report: &mut Report,
) -> Result<Cluster, Stop> {
    match facts_and_faults(state, cluster, options, report) {
        Ok((facts, faults)) => {
            report.append(faults);
            Ok(facts)
        }
        // Without any values nothing more can be told, but what is known so far is said too.
        Err(Stop::Refused(mut why)) => {
            why.extend_with_new(report.clone().finish(&[]));
            Err(why.into())
        }
        Err(needs) => Err(needs),
    }
}

pub(super) fn settings_for_new_release(state: &ClusterState<'_>) -> Release {
    let mut settings = state.pools().map(settings_of);
    inherited(settings.find(|settings| *settings != Release::default()))
}

fn newest(charts: impl Iterator<Item = Chart>) -> Option<Chart> {
    charts.max_by_key(|chart| chart.version().clone())
}

/// A new pool takes these two settings from the others, since they are facts of the management
/// cluster.
fn inherited(others: Option<Release>) -> Release {
    let others = others.unwrap_or_default();
    Release {
        flux_version: others.flux_version,
        service_account_name: others.service_account_name,
        ..Release::default()
    }
}
