//! The request for the pool itself: a new one, or one that exists with what is mentioned.

use super::call::Call;
use crate::base::decode::{Field, Optional};
use crate::base::findings::{Code, Findings, Report};
use crate::gitops::import::{Faulty, ImportedPool, pool_of, settings_of};
use crate::live::commands::charts::{installed_chart, moved};
use crate::live::commands::siblings::{inherited_settings, newest_chart_in_use};
use crate::live::guards::Owner;
use crate::live::inputs::CreateArguments;
use crate::live::observed::{Stop, cluster_facts, machine_image, require_aws};
use crate::model::names::ChartVersion;
use crate::model::request::{Chart, Cluster, Pool, Release, Request, Role};
use crate::rules::manifest::{ClusterView, FoundRelease};

/// The parts of the request for one pool.
pub(super) struct RequestParts {
    pub cluster: Cluster,
    pub pool: Pool,
    pub settings: Release,
}

impl RequestParts {
    pub fn request(&self) -> Request {
        Request::new(self.cluster.clone())
            .with_pool(self.pool.clone())
            .with_release(self.settings.clone())
    }
}

/// The pool as it is to be, and the request of one that exists.
pub(super) fn pool_parts(
    call: &Call<'_>,
    cluster: &ClusterView,
    report: &mut Report,
) -> Result<(RequestParts, Option<Request>), Stop> {
    let (new, state) = (call.new, call.state);
    let name = new.name.get().map(|name| name.within(&state.name));
    let (mut parts, before) = match name.and_then(|name| state.release(name.as_str())) {
        Some(found) => {
            let mut parts = existing_pool(call, cluster, found, report)?;
            let before = parts.request();
            let chart = moved(parts.pool.chart(), new.chart_version());
            parts.pool.chart = call.charts.pinned(Role::Pool, chart, report).into();
            (parts, Some(before))
        }
        None => (fresh_pool(call, cluster, report)?, None),
    };
    change_as_mentioned(&mut parts.pool, new);
    let settings = &mut parts.settings;
    settings.flux_version.update(new.flux_version().cloned());
    settings.managed_by.update(call.options.managed_by.clone());
    Ok((parts, before))
}

/// The faults between the arguments, in a new pool on a cluster of which only the name is known.
pub(super) fn check_without_cluster(new: &CreateArguments) -> Findings {
    let version = new.chart_version().cloned();
    let mut pool = Pool {
        name: new.name.clone(),
        chart: Chart::new(version.unwrap_or_else(ChartVersion::newest_known)).into(),
        ..Pool::unset()
    };
    change_as_mentioned(&mut pool, new);
    let cluster = Cluster {
        name: new.cluster.clone(),
        ..Cluster::unset()
    };
    let mut report = Request::new(cluster).with_pool(pool).report();
    // Only the cluster tells whether the pool has such an error already.
    report.retain(|it| !it.code.is_disputable());
    report.finish(&[])
}

/// A faulty argument goes in too, so that no rule blames the default in its place.
pub(super) fn change_as_mentioned(pool: &mut Pool, new: &CreateArguments) {
    pool.accelerator.take_over(&new.accelerator);
    pool.max_gpus.take_over(&new.max_gpus);
    pool.sizes.take_over(&new.sizes);
    pool.zones.take_over(&new.zones);
    // Leaving prewarm off needs no key, and an old chart would refuse one.
    if let Some(&enabled) = new.prewarm()
        && (enabled || pool.prewarm().is_some())
    {
        let prewarm = pool.prewarm().cloned().unwrap_or_default();
        pool.prewarm = prewarm.with_enabled(enabled).into();
    }
}

fn fresh_pool(
    call: &Call<'_>,
    cluster: &ClusterView,
    notes: &mut Report,
) -> Result<RequestParts, Stop> {
    let (new, state) = (call.new, call.state);
    let facts = cluster_facts(state, cluster, call.options, notes)?;
    let in_use = newest_chart_in_use(state);
    let chart = call
        .charts
        .fresh(Role::Pool, new.chart_version(), in_use, notes);
    let pool = Pool {
        name: new.name.clone(),
        machine_image: machine_image(state.seen, cluster)?.into(),
        chart: chart.into(),
        ..Pool::unset()
    };
    Ok(RequestParts {
        cluster: facts,
        pool,
        settings: inherited_settings(state),
    })
}

fn existing_pool(
    call: &Call<'_>,
    cluster: &ClusterView,
    found: &FoundRelease,
    notes: &mut Report,
) -> Result<RequestParts, Stop> {
    let state = call.state;
    require_aws(cluster)?;
    let mut faults = Report::default();
    Owner::of(state, call.options).check(&found.release, &mut faults);
    if faults.has_errors() {
        return Err(faults.finish(&[]).into());
    }
    let chart = installed_chart(found, call.new.chart_version().is_some(), notes);
    let Some(ImportedPool {
        mut cluster,
        pool,
        had_plain_credentials,
    }) = pool_of(found, chart, Faulty::Skipped, &mut faults)
    else {
        return Err(faults.finish(&[]).into());
    };
    if had_plain_credentials {
        let message = format!("{} has credentials in its plain values", found.name());
        notes
            .error(Code::CredentialExposed, "pools[0].name", message)
            .help("apply a request that holds them, which moves them into a Secret")
            // Otherwise they would go from the cluster into git.
            .warn_only_if(state.is_at_destination(found));
    }
    if let Some(version) = state.control_plane_version()? {
        cluster.control_plane_version = version.into();
    }
    // Applying sets the uid of the live Cluster.
    cluster.uid = Optional::Unset;
    Ok(RequestParts {
        cluster,
        pool,
        settings: settings_of(found),
    })
}
