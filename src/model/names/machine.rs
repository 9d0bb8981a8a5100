//! What a node boots, and where.

use super::syntax::{Validity, has_alphanumeric_ends, is_digits, is_made_of, require};
use super::{KubernetesVersion, Triple};
use crate::base::decode::{Decode, InvalidValue, text_type};
use crate::base::findings::Code;

text_type! {
    /// The name of one of Giant Swarm's amd64 Flatcar images, the only ones that the chart can
    /// select: `flatcar-<channel>-<x.y.z>-kube-<x.y.z>-tooling-<x.y.z>-gs`. The tooling's version
    /// may end in a prerelease or a hash.
    pub struct MachineImage;
    check = machine_image;
    schema = {"pattern": "^flatcar-[a-z]+-[.0-9]+-kube-[.0-9]+-tooling-[.0-9]+(-[-.A-Za-z0-9]+)?-gs$"};
    if_missing = InvalidValue::with_image_origin;
}

text_type! {
    /// An AWS region, such as `eu-central-1`.
    pub struct Region;
    check = region;
    schema = {"pattern": "^[a-z]+(-[a-z]+)+-[0-9]+$"};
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

text_type! {
    /// A generation of NVIDIA's GPUs, such as `8.9`.
    pub struct ComputeCapability;
    check = compute_capability;
    schema = {"pattern": "^[0-9]{1,2}(\\.[0-9]{1,2})?$"};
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
    if !is_channel || kubernetes.starts_with('v') || !is_tooling_version(tooling) {
        return None;
    }
    Some((Triple::parse(flatcar)?, kubernetes.parse().ok()?))
}

fn is_tooling_version(text: &str) -> bool {
    let (version, suffix) = text.split_once('-').unzip();
    Triple::parse(version.unwrap_or(text)).is_some()
        && suffix.is_none_or(|suffix| has_alphanumeric_ends(suffix) && is_made_of(suffix, b"-."))
}

fn machine_image(text: &str) -> Validity {
    if text.contains("-arm64-") {
        let message = "the image is for arm64, and every pool is amd64";
        return Err(InvalidValue::new(
            Code::ImageMismatch,
            message,
            "drop `-arm64` from the name",
        ));
    }
    let help =
        "write the whole name, such as `flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs`";
    require(
        image_versions(text).is_some(),
        text,
        "a machine image name",
        help,
    )
    .map_err(InvalidValue::with_image_origin)
}

impl MachineImage {
    /// The stable image of a Giant Swarm Release, from the versions of its components `flatcar`,
    /// `kubernetes` and `os-tooling`. A leading `v` is dropped.
    ///
    /// # Errors
    ///
    /// It fails if a part is no version.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::names::MachineImage;
    ///
    /// let image = MachineImage::from_parts("4593.2.4", "v1.34.10", "1.33.1")?;
    /// assert_eq!(image.as_str(), "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs");
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    pub fn from_parts(
        flatcar: &str,
        kubernetes: &str,
        tooling: &str,
    ) -> Result<Self, InvalidValue> {
        let [flatcar, kubernetes, tooling] =
            [flatcar, kubernetes, tooling].map(|part| part.strip_prefix('v').unwrap_or(part));
        format!("flatcar-stable-{flatcar}-kube-{kubernetes}-tooling-{tooling}-gs").parse()
    }

    /// The version of the kubelet in the image.
    pub fn kubernetes_version(&self) -> KubernetesVersion {
        match image_versions(&self.0) {
            Some((_, kubernetes)) => kubernetes,
            // Only an image that is itself a placeholder has no versions.
            None => KubernetesVersion::placeholder(""),
        }
    }

    /// Kubernetes counts first, then Flatcar, then the tooling.
    pub(crate) fn is_newer_than(&self, other: &Self) -> bool {
        let versions = |image: &Self| {
            let (flatcar, kubernetes) = image_versions(&image.0)?;
            let tooling = image.0.split_once("-tooling-")?.1.split('-').next()?;
            Some((kubernetes.triple(), flatcar, Triple::parse(tooling)?))
        };
        versions(self) > versions(other)
    }

    pub(crate) fn flatcar_version(&self) -> Option<Triple> {
        image_versions(&self.0).map(|(flatcar, _)| flatcar)
    }
}

/// The region that `text` starts with, which ends with the first number, and the rest.
fn split_region(text: &str) -> Option<(&str, &str)> {
    let number = text.find(|c: char| c.is_ascii_digit())?;
    let rest = text[number..].trim_start_matches(|c: char| c.is_ascii_digit());
    let area = text[..number].strip_suffix('-')?;
    let is_region = area.contains('-') && is_words(area) && text.len() <= 63;
    is_region.then(|| text.split_at(text.len() - rest.len()))
}

fn region(text: &str) -> Validity {
    let help = match split_region(text) {
        Some((_, "")) => return Ok(()),
        Some(_) if zone(text).is_ok() => "that is a zone; its region ends with the first number",
        _ => "write it like `eu-central-1`",
    };
    Err(InvalidValue::not_a(text, "an AWS region", help))
}

/// Checks a zone and returns its region.
fn zone(text: &str) -> Validity<&str> {
    let (region, suffix) = split_region(text).unwrap_or_default();
    let is_zone = match suffix.strip_prefix('-') {
        Some(local_zone) => is_words(local_zone),
        None => matches!(suffix.as_bytes(), [b'a'..=b'z']),
    };
    require(
        is_zone,
        text,
        "an availability zone",
        "write it like `eu-central-1b`",
    )?;
    Ok(region)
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

impl From<&Zone> for Region {
    fn from(zone: &Zone) -> Self {
        Self(zone.region().into())
    }
}

fn driver_branch(text: &str) -> Validity<u32> {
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

fn compute_capability(text: &str) -> Validity<(u8, u8)> {
    let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
    let number = |part: &str| {
        part.parse()
            .ok()
            .filter(|_| part.len() <= 2 && is_digits(part))
    };
    number(major)
        .zip(number(minor))
        .ok_or_else(|| InvalidValue::not_a(text, "a compute capability", "write it like `8.9`"))
}

impl ComputeCapability {
    pub(crate) fn is_at_least(&self, other: &Self) -> bool {
        compute_capability(&self.0).ok() >= compute_capability(&other.0).ok()
    }
}
