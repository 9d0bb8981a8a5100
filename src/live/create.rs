use super::NewPool;
use super::apply::apply_in;
use super::create_companions::companion;
use super::facts::{cluster_facts, machine_image, require_aws};
use super::observe::{Observations, Stop};
use super::scene::Scene;
use super::snapshot::{explain_teleport, running_version};
use super::{Changes, LiveOptions, Target, guards};
use crate::contract::read_values;
use crate::findings::{Code, Findings};
use crate::import::{chart_of, pool_of, settings_of};
use crate::inspect::{FoundRelease, Manifest};
use crate::names::ChartVersion;
use crate::record::{Dialect, Optional, Slot};
use crate::request::{Chart, Pool, Release, Request, Role};

pub(super) fn set<T>(slot: &mut Optional<T>, mentioned: Option<T>) {
    if let Some(value) = mentioned {
        *slot = value.into();
    }
}

/// Adds a pool at the cluster's current Kubernetes version and image, with whichever companions the cluster lacks.
///
/// For a pool that exists, it changes what is mentioned and keeps the rest: its pins, its image and its cluster values.
///
/// # Errors
///
/// It needs a read, or is refused: as [`snapshot`](super::snapshot) and [`apply`](super::apply()) are, or for want of an identity.
pub fn create(target: &Target, new: &NewPool, options: &LiveOptions, seen: &Observations) -> Result<Changes, Stop> {
    let (scene, cluster) = Scene::require(seen, target)?;
    let mut notes = Findings::default();
    let (mut request, mut pool) = match scene.release(&new.name.within(&target.cluster)) {
        Some(found) => existing_pool(&scene, cluster, found, new, options, &mut notes)?,
        None => fresh_pool(&scene, cluster, new, options, &mut notes)?,
    };
    set(&mut pool.accelerator, new.accelerator);
    set(&mut pool.max_gpus, new.max_gpus);
    set(&mut pool.sizes, new.sizes.clone().map(FromIterator::from_iter));
    set(&mut pool.zones, new.zones.clone().map(FromIterator::from_iter));
    // To leave it off needs no key, which an old chart would refuse.
    let prewarm = new.prewarm.filter(|enabled| *enabled || pool.prewarm().is_some());
    let prewarm = prewarm.map(|enabled| pool.prewarm().cloned().unwrap_or_default().with_enabled(enabled));
    set(&mut pool.prewarm, prewarm);
    let mut settings = request.release().cloned().unwrap_or_default();
    set(&mut settings.flux_version, new.flux_version.clone());
    set(&mut settings.managed_by, options.managed_by.clone());
    request = request.with_pool(pool).with_release(settings.clone());

    let mut requests = Vec::new();
    for role in Role::COMPANIONS {
        requests.extend(companion(&scene, role, request.cluster(), &settings, new, &mut notes)?);
    }
    requests.insert(0, request);
    let notes = notes.finished(&[]).into_result()?;
    match apply_in(&scene, &requests, options) {
        Ok(mut changes) => {
            changes.plan.findings.retain(|finding| finding.code != Code::EmptyInput);
            changes.plan.findings.append(notes);
            Ok(changes)
        }
        Err(Stop::Refused(mut findings)) => {
            findings.retain(|finding| finding.code != Code::EmptyInput);
            findings.append(notes);
            Err(explain_teleport(findings, scene.name).into())
        }
        needs => needs,
    }
}

fn fresh_pool(
    scene: &Scene<'_>,
    cluster: &Manifest,
    new: &NewPool,
    options: &LiveOptions,
    notes: &mut Findings,
) -> Result<(Request, Pool), Stop> {
    let facts = cluster_facts(scene, cluster, options, notes)?;
    let siblings =
        scene.pools().filter_map(|found| chart_of(found, found.installed_version(), &mut Findings::default()));
    let chart = pick_chart(
        Role::Pool,
        new.chart_version.as_ref(),
        siblings.max_by_key(|chart| chart.version().semver()),
        notes,
    );
    // These two are facts of the management cluster, which its other pools tell.
    let theirs = scene.pools().find_map(|found| settings_of(found).get().cloned()).unwrap_or_default();
    let settings = Release {
        flux_version: theirs.flux_version,
        service_account_name: theirs.service_account_name,
        ..Release::default()
    };
    Ok((Request::new(facts).with_release(settings), Pool::new(new.name.clone(), machine_image(scene, cluster)?, chart)))
}

fn existing_pool(
    scene: &Scene<'_>,
    cluster: &Manifest,
    found: &FoundRelease,
    new: &NewPool,
    options: &LiveOptions,
    notes: &mut Findings,
) -> Result<(Request, Pool), Stop> {
    require_aws(cluster)?;
    let mut faults = Findings::default();
    guards::check_ownership(&found.release, scene.name, options.manager(), &mut faults);
    faults = faults.into_result()?;
    let chart = installed_chart(found, new.chart_version.as_ref(), notes);
    let (mut facts, pool) = pool_of(found, chart, &mut faults).ok_or_else(|| faults.clone().finished(&[]))?;
    // Credentials that stood inline move into the Secret, along with those that are there already.
    if faults.iter().any(|fault| fault.code == Code::SecretWithheld)
        && let (Some(values), _) = read_values(&found.values, &found.contract(), Dialect::MANIFEST)
    {
        (facts.proxy, facts.registry_credentials) =
            (values.cluster.value.proxy, values.cluster.value.registry_credentials);
    }
    if let Some(version) = scene.control_plane_version()? {
        facts.control_plane_version = version.into();
    }
    facts.uid = Optional::Unset;
    Ok((Request { release: settings_of(found), ..Request::new(facts) }, pool))
}

/// The chart of a release that exists, at the version that is mentioned, if any.
pub(super) fn installed_chart(found: &FoundRelease, mentioned: Option<&ChartVersion>, notes: &mut Findings) -> Chart {
    let chart = chart_of(found, Some(running_version(found)), notes);
    if mentioned.is_none() && found.version().is_none() {
        notes.warning(
            Code::Assumed,
            "",
            format!("{} pinned no version, and is pinned to {}", found.release.name(), running_version(found)),
        );
    }
    pick_chart(found.role, mentioned, chart, notes)
}

pub(super) fn pick_chart(
    role: Role,
    mentioned: Option<&ChartVersion>,
    installed: Option<Chart>,
    notes: &mut Findings,
) -> Chart {
    match (mentioned, installed) {
        (Some(version), Some(chart)) if chart.version() != version => {
            Chart { version: version.clone().into(), digest: Optional::Unset, ..chart }
        }
        (_, Some(chart)) => chart,
        (Some(version), None) => Chart::new(version.clone()),
        (None, None) => {
            let message = format!(
                "no {} chart is installed or named, so {} is used, the newest that this release knows",
                role.chart(),
                role.newest_known()
            );
            notes.warning(Code::Assumed, "", message);
            Chart::new(role.newest_known())
        }
    }
}
