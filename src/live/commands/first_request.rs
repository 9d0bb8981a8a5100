//! Derives a first request from a live cluster.

use super::charts::pick_chart;
use super::siblings::{inherited_settings, newest_chart_in_use};
use super::snapshot::withhold_credentials;
use crate::base::findings::{Code, Remedy, Report, list};
use crate::base::yaml::Path;
use crate::gitops::import::Imported;
use crate::live::guards::{check_on_cluster, check_request, explain_teleport};
use crate::live::observed::{
    ClusterState, Observations, Stop, cluster_facts, machine_image, name_current_image,
};
use crate::live::{LiveOptions, NewPool, Target};
use crate::model::request::{Request, Role};
use crate::rules::manifest::FoundRelease;

/// The request for one new pool on a live cluster, with the cluster's facts, its region and its
/// current image. It has no companion, and holds no credential.
///
/// # Errors
///
/// It stops for a read. It is refused if the cluster's facts or image cannot be read, or if the
/// pool would not work there.
///
/// # Examples
///
/// The [module](crate::live) shows the loop that answers the reads.
///
/// ```
/// use gpu_pool_composer::live::{self, LiveOptions, NewPool, Observations, Target};
///
/// let (target, pool) = (Target::new("wc1".parse()?), NewPool::new("gpu-l4".parse()?));
/// let stop = live::first_request(&target, &pool, &LiveOptions::default(), &Observations::default());
/// assert_eq!(stop.unwrap_err().to_string(), "the decision needs to read clusters across namespaces");
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
pub fn first_request(
    target: &Target,
    new: &NewPool,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Imported, Stop> {
    let (state, cluster) = ClusterState::require(seen, target)?;
    state.read_ahead();
    let mut report = Report::in_order();
    let facts = cluster_facts(&state, &cluster, options, &mut report)?;
    let in_use = newest_chart_in_use(&state);
    let chart = pick_chart(Role::Pool, new.chart_version.as_ref(), in_use, &mut report);
    let mut settings = inherited_settings(&state);
    settings.flux_version.update(new.flux_version.clone());
    settings.managed_by.update(options.managed_by.clone());
    let mut request = Request {
        release: settings.if_any(),
        ..Request::new(facts).with_pool(new.to_pool(machine_image(seen, &cluster)?, chart))
    };
    withhold_credentials(&mut request, &mut report);
    warn_of_other_pools(&state, &mut report);

    let mut faults = check_on_cluster(&state, &request, &state.surroundings_with(&[])?)?;
    check_request(&state, &request, &mut faults)?;
    explain_teleport(&mut faults, &state.name);
    name_current_image(seen, Some(&cluster), faults.drafts_mut())?;
    report.append(faults.sorted());
    Ok(Imported {
        requests: vec![request],
        warnings: report.conclude(&[])?,
    })
}

fn warn_of_other_pools(state: &ClusterState<'_>, report: &mut Report) {
    let names: Vec<String> = state.pools().map(FoundRelease::pool_name).collect();
    if !names.is_empty() {
        let message = format!(
            "the cluster has {} already, and the request has none of that",
            list(names)
        );
        report
            .warning(Code::NotImported, Path::ROOT, message)
            .help("to start from what is installed, take a snapshot")
            .remedy(Remedy::Snapshot);
    }
}
