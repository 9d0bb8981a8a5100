//! What is known of a cluster when one of its pools is drafted: read live, or given as facts.

use super::charts::installed_chart;
use crate::base::decode::{Field, Optional};
use crate::base::findings::{Code, Report};
use crate::gitops::import::{Faulty, chart_of, pool_of, settings_of};
use crate::live::LiveOptions;
use crate::live::guards::Owner;
use crate::live::inputs::{ClusterFacts, CreateArguments};
use crate::live::observed::{ClusterState, Stop, cluster_facts, machine_image, require_aws};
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
        if installed.had_plain_credentials {
            let message = format!("{} has credentials in its plain values", found.name());
            report
                .error(Code::CredentialExposed, "pools[0].name", message)
                .help("apply a request that holds them, which moves them into a Secret")
                // Otherwise they would go from the cluster into git.
                .warn_only_if(state.is_at_destination(found));
        }
        Self::for_installed_pool(state, found, installed.cluster, installed.pool)
    }

    pub fn for_new_pool(
        state: &ClusterState<'_>,
        cluster: &ClusterView,
        options: &LiveOptions,
        report: &mut Report,
    ) -> Result<Self, Stop> {
        let running = |found: &FoundRelease| Some(chart_of(found, found.running_version()?));
        let mut settings = state.pools().map(settings_of);
        Ok(Self {
            cluster: cluster_facts(state, cluster, options, report)?,
            settings: inherited(settings.find(|settings| *settings != Release::default())),
            existing: None,
            image: Some(machine_image(state.seen, cluster)?),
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
            image: facts.image_for_new_pools().filter(|_| is_new).cloned(),
            chart_in_use: newest(facts.pools().iter().map(|pool| pool.chart().clone())),
        }
    }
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
