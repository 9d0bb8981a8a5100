//! One round for a composite: from what Crossplane has observed to what it is to apply.

use serde_json::{Map, Value};

use super::given::GivenObjects;
use super::held::held_back;
use super::neighbours::{check_neighbours, required};
use super::spec::{SPEC, place_of, request_of};
use super::status::Fate;
use super::{CompositeStatus, Reconciled};
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::Path;
use crate::compose::Composition;
use crate::live::guards::{allow_as_in, check_unmentioned_pool};
use crate::model::contract::{Prices, Surroundings};
use crate::model::request::Request;
use crate::rules::manifest::{FoundRelease, Inventory, Manifest};

/// Decides the objects and the status of a Crossplane composite whose `spec` is a request.
///
/// `observed` has the objects that it has composed so far, by Crossplane's names for them. `found`
/// has the answers to what an earlier call has [required](Reconciled::required).
///
/// A release that the composite no longer has is left out, so that Crossplane deletes it. A change
/// that may replace nodes is [held back](super::HeldBack): that release's objects stay as they are.
///
/// # Errors
///
/// Returns every fault, with paths that start at `spec`. Nothing must be applied or deleted then.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::reconcile_composite;
/// use serde_json::{Map, json};
///
/// let mut composite = json!({"metadata": {"namespace": "org-acme"}, "spec": {
///     "cluster": {
///         "name": "wc1", "organization": "acme", "baseDomain": "acme.example.io",
///         "managementCluster": "gazelle", "controlPlaneVersion": "1.34.10",
///     },
///     "pools": [{
///         "name": "gpu-l4", "chart": {"version": "0.8.0"},
///         "machineImage": "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs",
///     }],
/// }});
/// let first = reconcile_composite(&composite, &Map::new(), &[], &Default::default())?;
/// let observed = first.resources.into_iter().map(|it| (it.name, it.object)).collect();
///
/// composite["spec"]["pools"][0]["accelerator"] = "nvidia-t4".into();
/// let second = reconcile_composite(&composite, &observed, &[], &Default::default())?;
/// assert!(second.status.pools[0].held_back.is_some());
/// # Ok::<(), gpu_pool_composer::Findings>(())
/// ```
pub fn reconcile_composite(
    composite: &Value,
    observed: &Map<String, Value>,
    found: &[Value],
    prices: &Prices,
) -> Result<Reconciled, Findings> {
    let composite = Manifest::from_value(composite);
    let objects = GivenObjects::sort(&composite, observed, found);
    let conclude = |report: Report| {
        report
            .rebased(|path| Path::from(SPEC).join(path))
            .finish(&[])
    };

    let (request, mut report) = request_of(&composite, prices);
    let Some(request) = request.filter(|_| !report.has_certain_errors()) else {
        return Err(conclude(report));
    };
    let wanted = Inventory::new(Composition::unchecked([&request]).manifests());
    let after = Surroundings {
        prices: prices.clone(),
        ..request.surroundings()
    };
    let before = surroundings_of(&objects.own.releases, &after);
    let installed = objects.own.releases.iter().map(|found| (found, true));
    allow_as_in(installed, request.cluster().name(), &before, &mut report);
    refuse_other_cluster(&request, &objects.own, &mut report);
    check_neighbours(&request, &wanted.releases, &objects.others, &mut report);
    if report.has_errors() {
        return Err(conclude(report));
    }

    let old = surrounded(&objects.own, &before);
    let new = surrounded(&wanted, &after);
    let (mut resources, mut status) = (Vec::new(), CompositeStatus::of(&composite));
    let removed = old.iter().filter(|old| named(&new, old).is_none());
    for found in new.iter().chain(removed) {
        let place = place_of(found, &request);
        let fate = match (named(&old, found), named(&new, found)) {
            (None, _) => Fate::Created(found),
            (Some(old), new) => match (held_back(&composite, old, new, &place, &mut report), new) {
                (Some(held), _) => {
                    let consequences = check_unmentioned_pool(old, &before, &after);
                    report.append(consequences.lowered().rebased(|_| place.clone()));
                    Fate::Held(Box::new(old.surrounded_by(&after)), held)
                }
                (None, Some(new)) => Fate::Applied { old, new },
                (None, None) => Fate::Deleted(old),
            },
        };
        let of_release = fate.status(&mut report);
        resources.extend(objects.resources_for(&fate, of_release.ready));
        status.add(found.role, of_release);
    }
    Ok(Reconciled {
        resources,
        required: required(&request, &wanted.manifests),
        ready: status.is_ready(),
        status,
        warnings: conclude(report),
    })
}

/// The surroundings that these releases give. A cluster does not move, and prices are the caller's.
fn surroundings_of(releases: &[FoundRelease], requested: &Surroundings) -> Surroundings {
    let mut surroundings = Surroundings {
        region: requested.region.clone(),
        prices: requested.prices.clone(),
        ..Surroundings::default()
    };
    for found in releases {
        surroundings.complete_from(&found.told_surroundings());
    }
    surroundings
}

fn surrounded(inventory: &Inventory, surroundings: &Surroundings) -> Vec<FoundRelease> {
    let releases = inventory.releases.iter();
    releases.map(|it| it.surrounded_by(surroundings)).collect()
}

fn named<'a>(releases: &'a [FoundRelease], like: &FoundRelease) -> Option<&'a FoundRelease> {
    releases.iter().find(|found| found.name() == like.name())
}

/// Every release is named after its cluster, so a slip in that name would delete all of them.
fn refuse_other_cluster(request: &Request, own: &Inventory, report: &mut Report) {
    let mut clusters = own.releases.iter().filter_map(FoundRelease::cluster);
    if let Some(other) = clusters.find(|name| *name != request.cluster().name().as_str()) {
        let message = format!("the composite has releases of cluster {other}, which would go");
        report
            .error(Code::Conflict, "cluster.name", message)
            .help("put the name back, and give the other cluster a composite of its own");
    }
}
