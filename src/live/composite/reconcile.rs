//! One round for a composite: from what Crossplane has observed to what it is to apply.

use serde_json::{Map, Value};

use super::fate::Releases;
use super::given::GivenObjects;
use super::neighbours::{check_neighbours, required};
use super::spec::request_of;
use super::{CompositeStatus, Reconciled};
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::Path;
use crate::compose::Composition;
use crate::live::guards::allow_as_in;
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
            .rebased(|path| Path::from(Manifest::SPEC).join(path))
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
    let releases = Releases::new(&objects.own.releases, &wanted.releases, after);
    let installed = objects.own.releases.iter().map(|found| (found, true));
    allow_as_in(
        installed,
        request.cluster().name(),
        &releases.before,
        &mut report,
    );
    refuse_other_cluster(&request, &objects.own, &mut report);
    check_neighbours(&request, &wanted.releases, &objects.others, &mut report);
    if report.has_errors() {
        return Err(conclude(report));
    }

    let (mut resources, mut status) = (Vec::new(), CompositeStatus::of(&composite));
    for fate in releases.fates(&composite, &request, &mut report) {
        let of_release = fate.status(&mut report);
        resources.extend(objects.resources_for(&fate, of_release.ready));
        status.add(fate.release().role, of_release);
    }
    Ok(Reconciled {
        resources,
        required: required(&request, &wanted.manifests),
        ready: status.is_ready(),
        status,
        warnings: conclude(report),
    })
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
