//! Reads the current images of the clusters that request files are for.

use crate::base::findings::{Code, Findings, Report};
use crate::gitops::upgrade::CurrentImage;
use crate::live::Target;
use crate::live::observed::{
    ClusterState, Observations, Stop, cluster_values_if_readable, machine_image, together,
};
use crate::model::request::Cluster;

/// The decision of [`current_images`](crate::live::current_images()).
pub(crate) fn current_images(
    clusters: &[Cluster],
    seen: &Observations,
) -> Result<(Vec<CurrentImage>, Findings), Stop> {
    let mut report = Report::in_order();
    let images = together(
        clusters
            .iter()
            .map(|cluster| current_image(cluster, seen, &mut report)),
    )?;
    Ok((images, report.conclude(&[])?))
}

fn current_image(
    facts: &Cluster,
    seen: &Observations,
    report: &mut Report,
) -> Result<CurrentImage, Stop> {
    let (namespace, name, stated) = facts.identity();
    let mut target = Target::new(name.clone());
    target.namespace = Some(namespace);
    let (state, cluster) = ClusterState::require(seen, &target)?;
    state.read_ahead();
    let values = cluster_values_if_readable(&state, &mut Report::default())?;
    let live = values.and_then(|it| it.management_cluster().value());
    if let Some(live) = live.filter(|it| *it != stated) {
        let message = format!("the request's {name} belongs to {stated}, and this one to {live}");
        report
            .error(Code::Conflict, "cluster.managementCluster", message)
            .help("connect to that management cluster, or leave this cluster out");
    }
    let control_plane = state.control_plane_version()?;
    if control_plane.is_none() {
        let message =
            format!("the control plane of {name} cannot be read, so the request's version stays");
        report.warning(Code::Assumed, "cluster.controlPlaneVersion", message);
    }
    Ok(CurrentImage::new(
        machine_image(seen, &cluster)?,
        control_plane,
    ))
}
