//! The image that an upgrade of files moves to.

use crate::model::names::{KubernetesVersion, MachineImage};

/// What a cluster's pools should boot now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurrentImage {
    /// The image of its Release.
    pub image: MachineImage,
    /// The version that its control plane runs. Without it, the request's stays.
    pub control_plane_version: Option<KubernetesVersion>,
}

impl CurrentImage {
    /// This image, on a control plane of this version.
    pub fn new(image: MachineImage, control_plane_version: Option<KubernetesVersion>) -> Self {
        Self {
            image,
            control_plane_version,
        }
    }
}
