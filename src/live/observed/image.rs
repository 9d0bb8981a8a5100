//! The machine image that a cluster's Release names.

use super::{Observations, Stop};
use crate::base::findings::{Code, Draft, IMAGE_ORIGIN, Remedy, quoted};
use crate::model::names::MachineImage;
use crate::rules::manifest::{ClusterView, ReleaseView};

/// The image of the cluster's current Release.
pub(crate) fn machine_image(
    seen: &Observations,
    cluster: &ClusterView,
) -> Result<MachineImage, Stop> {
    let Some(version) = cluster.release_version() else {
        return Err(without_image(&format!(
            "Cluster {} has no label {}",
            cluster.shown_name(),
            ClusterView::RELEASE_LABEL
        )));
    };
    let name = ReleaseView::name_on_aws(version);
    let Some(release) = seen.get::<ReleaseView>(None, &name)?.or_refuse()? else {
        return Err(without_image(&format!(
            "there is no Release {}",
            quoted(&name)
        )));
    };
    let version_of = |component| {
        release
            .component_version(component)
            .ok_or_else(|| without_image(&format!("Release {name} has no component {component}")))
    };
    let (flatcar, kubernetes, tooling) = (
        version_of("flatcar")?,
        version_of("kubernetes")?,
        version_of("os-tooling")?,
    );
    MachineImage::from_parts(flatcar, kubernetes, tooling).map_err(|invalid| {
        Stop::beyond_arguments(invalid.code(), format!("Release {name}: {invalid}"))
    })
}

/// The same for a decision that can do without it.
pub(crate) fn machine_image_if_known(
    seen: &Observations,
    cluster: &ClusterView,
) -> Result<Option<MachineImage>, Stop> {
    Stop::if_known(machine_image(seen, cluster))
}

/// Has each finding about a missing or outdated image name the cluster's current one.
pub(crate) fn name_current_image<'a>(
    seen: &Observations,
    cluster: Option<&ClusterView>,
    drafts: impl IntoIterator<Item = &'a mut Draft>,
) -> Result<(), Stop> {
    let about_image = |draft: &&mut Draft| draft.remedy == Some(Remedy::LookUpImage);
    for draft in drafts.into_iter().filter(about_image) {
        let image = cluster
            .map(|cluster| machine_image_if_known(seen, cluster))
            .transpose()?;
        match image.flatten() {
            Some(image) => draft.name_image(image.as_str()),
            // No command would find it either.
            None => draft.remedy = None,
        }
    }
    Ok(())
}

fn without_image(cause: &str) -> Stop {
    let message = format!("{cause}, so the machine image is not known");
    let help = format!("fix that on the management cluster; {IMAGE_ORIGIN}");
    Stop::refusal_with_remedy(Code::NotFound, message, &help, Remedy::ApplyRequest)
}
