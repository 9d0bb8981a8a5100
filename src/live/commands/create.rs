//! Adds a pool to a live cluster, or changes one.

use super::charts::{installed_chart, moved, pick_chart};
use super::converge::{begin, bind_to_cluster, converge};
use super::create_companions::companion_change;
use super::patch::{Amendment, patched};
use crate::check::check_together;
use crate::compose::Composition;
use crate::contract::Key;
use crate::decode::{List, Optional};
use crate::findings::{Code, Report};
use crate::import::{Faulty, ImportedPool, chart_of, pool_of, settings_of};
use crate::live::guards::{Owner, explain_teleport};
use crate::live::observed::{
    ClusterState, Observations, Stop, cluster_facts, machine_image, require_aws,
};
use crate::live::{Changes, LiveOptions, NewPool, Target};
use crate::manifest::{ClusterView, FoundRelease};
use crate::request::{Chart, Cluster, Companion, Pool, Release, Request, Role};
use crate::yaml::Path;

/// Decides the writes that add a pool, with whichever companions the cluster lacks.
///
/// A new pool gets the cluster's current Kubernetes version and image. In a pool or companion that
/// exists, it changes what is mentioned and nothing else, except that it pins a chart that floats.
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
    state.read_ahead();
    let mut notes = Report::default();
    let existing = state.release(new.name.within(&target.cluster).as_str());
    let mut parts = match existing {
        Some(found) => existing_pool(&state, &cluster, found, new, options, &mut notes)?,
        None => fresh_pool(&state, &cluster, new, options, &mut notes)?,
    };
    let before = existing.map(|_| parts.request());
    parts.change_as_mentioned(new, options);

    let mut amendments = vec![Amendment {
        before,
        after: parts.request(),
    }];
    for &companion in Companion::ALL {
        amendments.extend(companion_change(
            &state,
            companion,
            &parts.cluster,
            &parts.settings,
            new,
            &mut notes,
        )?);
    }
    let notes = notes.conclude(&[])?;
    match decide(&state, amendments, new, options) {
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
    amendments: Vec<Amendment>,
    new: &NewPool,
    options: &LiveOptions,
) -> Result<Changes, Stop> {
    let parts = amendments.into_iter().map(|it| (it.before, it.after));
    let (before, mut requests): (Vec<_>, Vec<_>) = parts.unzip();
    let mut before: Vec<Request> = before.into_iter().flatten().collect();
    let mut checked = check_together(&requests);
    // The companions' requests have no pool on purpose.
    checked.retain(|draft| draft.code != Code::EmptyInput);
    explain_teleport(&mut checked, &state.name);
    let mut decision = begin(&requests, checked)?;
    bind_to_cluster(state, &mut before, options, &mut Report::default())?;
    let options = &bind_to_cluster(state, &mut requests, options, &mut decision.report)?;
    let composed = |requests| Composition::unchecked(requests).manifests();
    let objects = patched(
        state,
        &composed(&before),
        &composed(&requests),
        &always_composed(new),
    );
    converge(state, &requests, objects, options, &mut decision)?;
    explain_teleport(&mut decision.report, &state.name);
    Ok(decision.conclude()?)
}

/// The values that are mentioned, and that composing sets even where the live pool has none.
fn always_composed(new: &NewPool) -> Vec<Path> {
    let accelerator = new.accelerator.map(|_| Key::Accelerator.path().into());
    let gpu_limit = new.max_gpus.map(|_| Key::gpu_limit());
    accelerator.into_iter().chain(gpu_limit).collect()
}

/// The parts of the request for one pool.
struct RequestParts {
    cluster: Cluster,
    pool: Pool,
    settings: Release,
}

impl RequestParts {
    fn request(&self) -> Request {
        Request::new(self.cluster.clone())
            .with_pool(self.pool.clone())
            .with_release(self.settings.clone())
    }

    fn change_as_mentioned(&mut self, new: &NewPool, options: &LiveOptions) {
        let pool = &mut self.pool;
        pool.chart = moved(pool.chart(), new.chart_version.as_ref()).into();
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
    Owner::of(state, options).check(&found.release, &mut faults);
    if faults.has_errors() {
        return Err(faults.finish(&[]).into());
    }
    let chart = installed_chart(found, new.chart_version.is_some(), notes);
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
            .warning(Code::CredentialExposed, Path::ROOT, message)
            .help("apply a request that holds them, which moves them into a Secret");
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
