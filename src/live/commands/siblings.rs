//! What a new pool takes over from the cluster's other pools.

use crate::gitops::import::{chart_of, settings_of};
use crate::live::observed::ClusterState;
use crate::model::request::{Chart, Release};

pub(super) fn newest_chart_in_use(state: &ClusterState<'_>) -> Option<Chart> {
    let charts = state
        .pools()
        .filter_map(|found| Some(chart_of(found, found.running_version()?)));
    charts.max_by_key(|chart| chart.version().clone())
}

pub(super) fn inherited_settings(state: &ClusterState<'_>) -> Release {
    let mut theirs = state.pools().map(settings_of);
    let theirs = theirs.find(|settings| *settings != Release::default());
    settings_for_a_sibling(theirs.unwrap_or_default())
}

/// These two settings are facts of the management cluster.
pub(super) fn settings_for_a_sibling(theirs: Release) -> Release {
    Release {
        flux_version: theirs.flux_version,
        service_account_name: theirs.service_account_name,
        ..Release::default()
    }
}
