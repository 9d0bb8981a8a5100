//! What a node boots, and where.

use super::syntax::{Checked, is_digits, require};
use super::{KubernetesVersion, Triple};
use crate::decode::{Decode, InvalidValue, text_type};
use crate::findings::Code;

text_type! {
    /// The name of one of Giant Swarm's amd64 Flatcar images, the only ones that the chart can
    /// select: `flatcar-<channel>-<x.y.z>-kube-<x.y.z>-tooling-<x.y.z>-gs`.
    pub struct MachineImage;
    check = machine_image;
    schema = {"pattern": "^flatcar-[a-z]+-[.0-9]+-kube-[.0-9]+-tooling-[.0-9]+-gs$"};
}

text_type! {
    /// An AWS availability zone, such as `eu-central-1b`, or a local or wavelength zone.
    pub struct Zone;
    check = zone;
    schema = {"pattern": "^[a-z]+(-[a-z]+)+-[0-9]+([a-z]|(-[a-z0-9]+)+)$"};
}

text_type! {
    /// An NVIDIA driver branch as Flatcar names it: three digits, and `-open` for the open kernel
    /// modules.
    pub struct DriverBranch;
    check = driver_branch;
    schema = {"pattern": "^[0-9]{3}(-open)?$"};
    read = numeric_text;
}

/// The Flatcar and Kubernetes versions in an image's name.
fn image_versions(text: &str) -> Option<(Triple, KubernetesVersion)> {
    let (channel, rest) = text
        .strip_prefix("flatcar-")?
        .strip_suffix("-gs")?
        .split_once('-')?;
    let (flatcar, rest) = rest.split_once("-kube-")?;
    let (kubernetes, tooling) = rest.split_once("-tooling-")?;
    let is_channel = !channel.is_empty() && channel.bytes().all(|b| b.is_ascii_lowercase());
    if !is_channel || kubernetes.starts_with('v') || Triple::parse(tooling).is_none() {
        return None;
    }
    Some((Triple::parse(flatcar)?, kubernetes.parse().ok()?))
}

fn machine_image(text: &str) -> Checked {
    if text.ends_with("-arm64-gs") {
        let message = "the image is for arm64, and every pool is amd64";
        return Err(InvalidValue::new(
            Code::ImageMismatch,
            message,
            "drop `-arm64` from the name",
        ));
    }
    let help =
        "write the whole name, such as `flatcar-stable-4459.2.1-kube-1.31.4-tooling-1.26.1-gs`";
    require(
        image_versions(text).is_some(),
        text,
        "a machine image name",
        help,
    )
}

impl MachineImage {
    /// The version of the kubelet in the image.
    pub fn kubernetes_version(&self) -> KubernetesVersion {
        match image_versions(&self.0) {
            Some((_, kubernetes)) => kubernetes,
            // Only an image that is itself a placeholder has no versions.
            None => KubernetesVersion::placeholder(""),
        }
    }

    pub(crate) fn flatcar_version(&self) -> Option<Triple> {
        image_versions(&self.0).map(|(flatcar, _)| flatcar)
    }
}

/// Checks a zone and returns its region, which ends with the first number.
fn zone(text: &str) -> Checked<&str> {
    let number = text
        .find(|c: char| c.is_ascii_digit())
        .unwrap_or(text.len());
    let suffix = text[number..].trim_start_matches(|c: char| c.is_ascii_digit());
    let is_area = text[..number]
        .strip_suffix('-')
        .is_some_and(|area| area.contains('-') && is_words(area));
    let is_zone = match suffix.strip_prefix('-') {
        Some(local_zone) => is_words(local_zone),
        None => matches!(suffix.as_bytes(), [b'a'..=b'z']),
    };
    require(
        is_area && is_zone && text.len() <= 63,
        text,
        "an availability zone",
        "write it like `eu-central-1b`",
    )?;
    Ok(&text[..text.len() - suffix.len()])
}

/// Whether `text` is words of lower-case letters and digits, joined by `-`.
fn is_words(text: &str) -> bool {
    text.split('-').all(|word| {
        !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'))
    })
}

impl Zone {
    /// The region that the zone lies in.
    pub fn region(&self) -> &str {
        zone(&self.0).unwrap_or_default()
    }
}

fn driver_branch(text: &str) -> Checked<u32> {
    let digits = text.strip_suffix("-open").unwrap_or(text);
    require(
        digits.len() == 3 && is_digits(digits),
        text,
        "a driver branch",
        "write it like `570` or `570-open`",
    )?;
    Ok(digits.parse().unwrap_or_default())
}

impl DriverBranch {
    pub(crate) fn number(&self) -> u32 {
        driver_branch(&self.0).unwrap_or_default()
    }
}
