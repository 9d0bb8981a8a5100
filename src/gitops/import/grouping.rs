//! Sorts releases into as few requests as give them all.

use std::collections::BTreeMap;

use super::{Faulty, ImportedPool, chart_of, pool_of, read_companion, settings_of};
use crate::base::decode::{Field, Optional, Required};
use crate::base::findings::{Code, Remedy, Report};
use crate::base::yaml::to_value;
use crate::model::contract::{Key, Switch};
use crate::model::names::ChartVersion;
use crate::model::request::{Chart, Cluster, Companion, Pool, Release, Request, Role};
use crate::rules::check::check_release;
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{
    FoundRelease, HelmReleaseView, Inventory, Manifest, OciRepositoryView,
};

/// `version_for` answers for a chart that floats. The control plane's version is left at that of a
/// pool.
pub(crate) fn requests_of(
    inventory: &Inventory,
    version_for: &dyn Fn(&FoundRelease) -> Option<ChartVersion>,
    faulty: Faulty,
    report: &mut Report,
) -> Vec<Request> {
    let mut releases: Vec<&FoundRelease> = inventory.releases.iter().collect();
    // Pools come first, since only they tell the cluster's facts.
    releases.sort_by_key(|found| found.role);
    let mut requests = GroupedRequests::default();
    for found in releases {
        let Some(chart) = importable_chart(found, version_for(found), faulty, report) else {
            continue;
        };
        match found.role {
            Role::Pool => add_pool(found, chart, faulty, &mut requests, report),
            Role::Companion(companion) => {
                add_companion(companion, found, chart, &mut requests, report)
            }
        }
    }
    requests.all
}

/// The requests so far, with the positions at which to look for a fitting one.
#[derive(Default)]
struct GroupedRequests {
    all: Vec<Request>,
    /// By what [`likeness`] gives.
    by_likeness: BTreeMap<String, Vec<usize>>,
    /// By the cluster's name, both with its namespace and without.
    by_cluster: BTreeMap<(String, Option<String>), Vec<usize>>,
}

impl GroupedRequests {
    fn add(&mut self, request: Request) -> &mut Request {
        let cluster = request.cluster();
        for namespace in [None, Some(cluster.effective_namespace().to_string())] {
            let key = (cluster.name().to_string(), namespace);
            self.by_cluster.entry(key).or_default().push(self.all.len());
        }
        self.all.push_mut(request)
    }
}

/// The release's chart, unless it has no version, or has an error for which it is skipped.
fn importable_chart(
    found: &FoundRelease,
    if_floating: Option<ChartVersion>,
    faulty: Faulty,
    report: &mut Report,
) -> Option<Chart> {
    let mut faults = check_release(found, &[]);
    // Whatever only deserves a warning is either fixed by composing, or named as a loss. What is
    // disputable goes into the request's `allow`.
    faults.retain(|fault| {
        fault.is_error() && fault.code != Code::FloatingVersion && !fault.code.is_disputable()
    });
    let version = found.version().or(if_floating);
    if version.is_none() {
        faults.append(ask_for_version(found));
    }
    let is_skipped = faulty == Faulty::Skipped && !faults.is_empty();
    report.append(Masker::apply(faults, || Masker::of_releases(&[found])));
    Some(chart_of(found, version.filter(|_| !is_skipped)?))
}

fn ask_for_version(found: &FoundRelease) -> Report {
    let (object, path): (&Manifest, _) = match &found.source {
        Some(source) => (source, OciRepositoryView::REF),
        None => (&found.release, HelmReleaseView::CHART_TEMPLATE),
    };
    let help = match found.installed_version() {
        Some(running) => format!("Flux reports {running}; give the version to pin"),
        None => "give the version to pin".into(),
    };
    let remedy = match found.role {
        Role::Pool => Remedy::GiveChartVersion,
        Role::Companion(companion) => companion.version_remedy(),
    };
    let mut report = Report::default();
    report
        .error(
            Code::FloatingVersion,
            path,
            "this pins no version, and a request needs an exact one",
        )
        .help(help)
        .remedy(remedy);
    object.locate(report)
}

/// Adds a pool to the request that has its cluster's values and its settings, or to a new one.
fn add_pool(
    found: &FoundRelease,
    chart: Chart,
    faulty: Faulty,
    requests: &mut GroupedRequests,
    report: &mut Report,
) {
    let Some(ImportedPool { cluster, pool, .. }) = pool_of(found, chart, faulty, report) else {
        return;
    };
    let settings = settings_of(found).if_any();
    let alike = requests.by_likeness.entry(likeness(&cluster, &settings));
    let alike = alike.or_default();
    let fits = |position: &&usize| has_same_cluster(&requests.all[**position], &cluster, &pool);
    let Some(&position) = alike.iter().find(fits) else {
        alike.push(requests.all.len());
        requests.add(Request {
            release: settings,
            ..Request::new(cluster).with_pool(pool)
        });
        return;
    };
    let request = &mut requests.all[position];
    request
        .cluster
        .value
        .teleport
        .update(cluster.teleport.get().cloned());
    request.add_pool(pool);
}

/// All that the pools of one request must have in common, as text.
fn likeness(cluster: &Cluster, settings: &Optional<Release>) -> String {
    let common = Cluster {
        control_plane_version: Required::unset(),
        teleport: Optional::Unset,
        ..cluster.clone()
    };
    to_value(&(common, settings)).to_string()
}

fn has_same_cluster(request: &Request, cluster: &Cluster, pool: &Pool) -> bool {
    let theirs = request.cluster();
    let ours = Cluster {
        control_plane_version: theirs.control_plane_version.clone(),
        ..cluster.clone()
    };
    // A chart without the key always joins Teleport, so its pool fits in with pools that say so.
    *theirs == ours
        || (always_joins_teleport(pool) && *theirs == joining_teleport(&ours))
        || (request.pools().iter().all(always_joins_teleport) && joining_teleport(theirs) == ours)
}

fn always_joins_teleport(pool: &Pool) -> bool {
    !pool.contract().offers(Key::Teleport)
}

fn joining_teleport(cluster: &Cluster) -> Cluster {
    cluster.clone().with_teleport(Switch::new(true))
}

fn add_companion(
    companion: Companion,
    found: &FoundRelease,
    chart: Chart,
    requests: &mut GroupedRequests,
    report: &mut Report,
) {
    let Some(request) = request_for_companion(found, requests) else {
        let mut note = Report::default();
        note.warning(
            Code::NotImported,
            Manifest::NAME,
            "without a pool of its cluster, the cluster's facts are not known",
        )
        .help("import it together with a pool");
        report.append(found.release.locate(note));
        return;
    };
    if found.release.dependencies().next().is_some() {
        request.release = request
            .release()
            .cloned()
            .unwrap_or_default()
            .with_depends_on(true)
            .into();
    }
    read_companion(companion, found, chart, request, report);
}

/// A request of the companion's cluster with the same settings. If there are only others, it is
/// added.
fn request_for_companion<'a>(
    found: &FoundRelease,
    requests: &'a mut GroupedRequests,
) -> Option<&'a mut Request> {
    let settings = settings_of(found);
    let wanted = shown_by(found.role, settings.clone());
    let cluster = (
        found.cluster()?.into(),
        found.release.namespace().map(String::from),
    );
    let of_cluster = requests.by_cluster.get(&cluster)?;
    let fits = |position: &&usize| {
        let theirs = requests.all[**position].release().cloned();
        shown_by(found.role, theirs.unwrap_or_default()) == wanted
    };
    if let Some(&position) = of_cluster.iter().find(fits) {
        return requests.all.get_mut(position);
    }
    let cluster = requests.all[*of_cluster.first()?].cluster().clone();
    Some(requests.add(Request {
        release: settings.if_any(),
        ..Request::new(cluster)
    }))
}

/// The settings that both a pool and a release of this role would show.
fn shown_by(role: Role, mut settings: Release) -> Release {
    settings.depends_on = Optional::Unset;
    if !role.uses_service_account() {
        settings.service_account_name = Optional::Unset;
    }
    settings
}
