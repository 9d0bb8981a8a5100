//! Adds a pool to a live cluster, or changes one.

use super::apply::{apply_to_cluster, begin};
use super::charts::{installed_chart, pick_chart};
use super::create_companions::companion_request;
use crate::check::check_together;
use crate::contract::read_values;
use crate::decode::{Dialect, List, Optional};
use crate::findings::{Code, Report};
use crate::import::{ImportedPool, chart_of, pool_of, settings_of};
use crate::live::guards::{Owner, explain_teleport};
use crate::live::observed::{
    ClusterState, Observations, Stop, cluster_facts, machine_image, require_aws,
};
use crate::live::{Changes, LiveOptions, NewPool, Target};
use crate::manifest::{ClusterView, FoundRelease};
use crate::request::{Chart, Cluster, Companion, Pool, Release, Request, Role};

/// Decides the writes that add a pool, with whichever companions the cluster lacks.
///
/// A new pool gets the cluster's current Kubernetes version and image. For a pool that exists, it
/// changes what is mentioned and keeps the rest: its pins, its image and its cluster values.
///
/// # Errors
///
/// It stops for a read, or is refused for the reasons of [`snapshot`](crate::live::snapshot()) and
/// [`apply`](crate::live::apply()). It is also refused if serving is to be added and has no
/// identity.
///
/// # Examples
///
/// The [module](crate::live) shows the loop that answers the reads.
///
/// ```
/// use gpu_pool_composer::contract::Accelerator;
/// use gpu_pool_composer::live::{self, LiveOptions, NewPool, Observations, Stop, Target};
///
/// let target = Target::new("wc1".parse()?);
/// let mut pool = NewPool::new("gpu-t4".parse()?);
/// pool.accelerator = Some(Accelerator::T4);
///
/// let outcome = live::create(&target, &pool, &LiveOptions::default(), &Observations::default());
/// assert!(matches!(outcome, Err(Stop::Needs(read)) if read.resource == "clusters"));
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
pub fn create(
    target: &Target,
    new: &NewPool,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let (state, cluster) = ClusterState::require(seen, target)?;
    let mut notes = Report::default();
    let mut parts = match state.release(new.name.within(&target.cluster).as_str()) {
        Some(found) => existing_pool(&state, &cluster, found, new, options, &mut notes)?,
        None => fresh_pool(&state, &cluster, new, options, &mut notes)?,
    };
    parts.change_as_mentioned(new, options);

    let RequestParts {
        cluster,
        pool,
        settings,
    } = parts;
    let mut requests = vec![
        Request::new(cluster.clone())
            .with_pool(pool)
            .with_release(settings.clone()),
    ];
    for &companion in Companion::ALL {
        requests.extend(companion_request(
            &state, companion, &cluster, &settings, new, &mut notes,
        )?);
    }
    let notes = notes.conclude(&[])?;
    match decide(&state, requests, options) {
        Ok(mut changes) => {
            changes.plan.findings = changes.plan.findings.followed_by(notes);
            Ok(changes)
        }
        Err(Stop::Refused(findings)) => Err(Stop::Refused(findings.followed_by(notes))),
        Err(needs @ Stop::Needs(_)) => Err(needs),
    }
}

fn decide(
    state: &ClusterState<'_>,
    requests: Vec<Request>,
    options: &LiveOptions,
) -> Result<Changes, Stop> {
    let mut checked = check_together(&requests);
    // The companions' requests have no pool on purpose.
    checked.retain(|draft| draft.code != Code::EmptyInput);
    explain_teleport(&mut checked, &state.name);
    let mut decision = begin(&requests, checked)?;
    apply_to_cluster(state, requests, options, &mut decision)?;
    explain_teleport(&mut decision.report, &state.name);
    Ok(decision.conclude()?)
}

/// The parts of the request for one pool.
struct RequestParts {
    cluster: Cluster,
    pool: Pool,
    settings: Release,
}

impl RequestParts {
    fn change_as_mentioned(&mut self, new: &NewPool, options: &LiveOptions) {
        let pool = &mut self.pool;
        pool.accelerator.update(new.accelerator);
        pool.max_gpus.update(new.max_gpus);
        pool.sizes.update(new.sizes.clone().map(List::from_iter));
        pool.zones.update(new.zones.clone().map(List::from_iter));
        // Leaving prewarm off needs no key, and an old chart would refuse one.
        if let Some(enabled) = new.prewarm
            && (enabled || pool.prewarm().is_some())
        {
            pool.prewarm = pool
                .prewarm()
                .cloned()
                .unwrap_or_default()
                .with_enabled(enabled)
                .into();
        }
        self.settings.flux_version.update(new.flux_version.clone());
        self.settings.managed_by.update(options.managed_by.clone());
    }
}

fn fresh_pool(
    state: &ClusterState<'_>,
    cluster: &ClusterView,
    new: &NewPool,
    options: &LiveOptions,
    notes: &mut Report,
) -> Result<RequestParts, Stop> {
    let facts = cluster_facts(state, cluster, options, notes)?;
    let chart = pick_chart(
        Role::Pool,
        new.chart_version.as_ref(),
        newest_chart_in_use(state),
        notes,
    );
    // These two are facts of the management cluster, which the other pools tell.
    let theirs = state
        .pools()
        .map(settings_of)
        .find(|settings| *settings != Release::default())
        .unwrap_or_default();
    let settings = Release {
        flux_version: theirs.flux_version,
        service_account_name: theirs.service_account_name,
        ..Release::default()
    };
    let pool = Pool::new(new.name.clone(), machine_image(state, cluster)?, chart);
    Ok(RequestParts {
        cluster: facts,
        pool,
        settings,
    })
}

fn newest_chart_in_use(state: &ClusterState<'_>) -> Option<Chart> {
    let charts = state.pools().filter_map(|found| {
        Some(chart_of(
            found,
            found.version().or_else(|| found.installed_version())?,
        ))
    });
    charts.max_by_key(|chart| chart.version().clone())
}

fn existing_pool(
    state: &ClusterState<'_>,
    cluster: &ClusterView,
    found: &FoundRelease,
    new: &NewPool,
    options: &LiveOptions,
    notes: &mut Report,
) -> Result<RequestParts, Stop> {
    require_aws(cluster)?;
    let mut faults = Report::default();
    Owner {
        cluster: &state.name,
        manager: options.manager(),
    }
    .check(&found.release, &mut faults);
    if faults.has_errors() {
        return Err(faults.finish(&[]).into());
    }
    let chart = installed_chart(found, new.chart_version.as_ref(), notes);
    let Some(ImportedPool {
        mut cluster,
        pool,
        had_plain_credentials,
    }) = pool_of(found, chart, &mut faults)
    else {
        return Err(faults.finish(&[]).into());
    };
    if had_plain_credentials {
        restore_credentials(found, &mut cluster);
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

/// An import leaves credentials out. Here they are put back, so that composing moves them all into
/// the pool's Secret.
fn restore_credentials(found: &FoundRelease, cluster: &mut Cluster) {
    if let (Some(values), _) = read_values(&found.values, &found.contract(), Dialect::MANIFEST) {
        cluster.proxy = values.cluster.value.proxy;
        cluster.registry_credentials = values.cluster.value.registry_credentials;
    }
}
