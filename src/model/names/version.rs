//! Versions of charts, Kubernetes and Flux.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::syntax::{Validity, is_digits};
use crate::base::decode::{Decode, Decoder, InvalidValue, Outline, text_traits, text_type};
use crate::base::findings::{Code, Remedy, quoted};
use crate::base::yaml::{At, Node};

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Triple(pub u64, pub u64, pub u64);

impl Triple {
    /// Three numbers without leading zeros.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.splitn(3, '.').map(plain_number);
        Some(Self(parts.next()??, parts.next()??, parts.next()??))
    }

    /// The numbers of a checked version, without any prerelease or build.
    fn of(version: &str) -> Self {
        version
            .split(['-', '+'])
            .next()
            .and_then(Self::parse)
            .unwrap_or_default()
    }
}

fn plain_number(text: &str) -> Option<u64> {
    let has_leading_zero = text.len() > 1 && text.starts_with('0');
    if is_digits(text) && !has_leading_zero {
        text.parse().ok()
    } else {
        None
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

text_type! {
    /// One exact semantic version of a chart; never a range. It orders as a version.
    pub struct ChartVersion;
    check = chart_version;
    schema = {"pattern": "^(0|[1-9][0-9]*)(\\.(0|[1-9][0-9]*)){2}(-[-.0-9A-Za-z]+)?(\\+[-.0-9A-Za-z]+)?$", "maxLength": 128};
}

fn chart_version(text: &str) -> Validity {
    const LONGEST_TAG: usize = 128;
    let is_exact =
        |text: &str| Triple::parse(text).is_some() || semver::Version::parse(text).is_ok();
    if is_exact(text) && text.len() <= LONGEST_TAG {
        return Ok(());
    }
    let invalid = |help| InvalidValue::not_a(text, "an exact chart version", help);
    if text.strip_prefix('v').is_some_and(is_exact) {
        Err(invalid("drop the `v`: the registry's tags have none"))
    } else if text.contains('@') {
        Err(invalid("write the version alone, without the digest"))
    } else if is_exact(&text.replace('_', "+")) {
        Err(invalid(
            "write `+` before build metadata, in at most 128 characters",
        ))
    } else {
        let help = "write one version, such as `0.8.0`, or pin the chart to the newest in a range";
        Err(invalid(help)
            .with_code(Code::FloatingVersion)
            .with_remedy(Remedy::PinToRange))
    }
}

impl ChartVersion {
    /// The OCI tag that Helm pushes this version under: `+` becomes `_`.
    pub fn tag(&self) -> String {
        self.0.replace('+', "_")
    }

    /// The version that an OCI tag stands for.
    pub fn from_tag(tag: &str) -> Result<Self, InvalidValue> {
        tag.replace('_', "+").parse()
    }

    /// The version in a Chart.yaml, which may start with a `v`.
    pub(crate) fn from_declared(declared: &str) -> Option<Self> {
        declared.strip_prefix('v').unwrap_or(declared).parse().ok()
    }

    /// Whether Flux takes a chart that calls itself so for this version. Build metadata does not
    /// count.
    pub(crate) fn is_declared_as(&self, declared: &str) -> bool {
        Self::from_declared(declared)
            .is_some_and(|declared| declared.semver().cmp_precedence(&self.semver()).is_eq())
    }

    pub(crate) fn from_triple(triple: Triple) -> Self {
        Self(triple.to_string().into())
    }

    pub(crate) fn triple(&self) -> Triple {
        Triple::of(&self.0)
    }

    pub(crate) fn semver(&self) -> semver::Version {
        semver::Version::parse(&self.0).unwrap_or(semver::Version::new(0, 0, 0))
    }
}

impl Ord for ChartVersion {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.semver().cmp(&other.semver())
    }
}

impl PartialOrd for ChartVersion {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// A Kubernetes release, `1.minor.patch`. A leading `v` is accepted and dropped. It orders as a
/// version.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::names::KubernetesVersion;
///
/// assert!("1.34.9".parse::<KubernetesVersion>()? < "v1.34.10".parse()?);
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KubernetesVersion(Arc<str>);

impl KubernetesVersion {
    pub(crate) fn minors_behind(&self, other: &Self) -> u64 {
        other.triple().1.saturating_sub(self.triple().1)
    }

    /// The version without a `v`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn triple(&self) -> Triple {
        Triple::of(&self.0)
    }
}

impl Ord for KubernetesVersion {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.triple().cmp(&other.triple())
    }
}

impl PartialOrd for KubernetesVersion {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for KubernetesVersion {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Validity<Self> {
        let bare = text.strip_prefix('v').unwrap_or(text);
        match Triple::parse(bare) {
            Some(Triple(1, ..)) => Ok(Self(bare.into())),
            _ => Err(InvalidValue::not_a(
                text,
                "a Kubernetes version",
                "write all three numbers, such as `1.34.10`",
            )),
        }
    }
}

impl Decode for KubernetesVersion {
    const OUTLINE: Outline = Outline::Plain;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        let text = decoder.text(node, at)?;
        let parsed = if decoder.dialect.is_for_helm() && text.starts_with('v') {
            Err(InvalidValue::not_a(
                &text,
                "what the chart takes",
                "drop the `v`",
            ))
        } else {
            text.parse()
        };
        decoder.accept(parsed, node, at)
    }

    fn placeholder(as_written: &str) -> Self {
        Self(as_written.into())
    }
}

text_traits!(KubernetesVersion, {"pattern": "^v?1(\\.(0|[1-9][0-9]*)){2}$"});

text_type! {
    /// The Flux release that will read the objects: `2.6` or later, with or without a patch number.
    pub struct FluxVersion;
    check = flux_version;
    schema = {"pattern": "^v?[0-9]+\\.[0-9]+(\\.[0-9]+)?$"};
    read = numeric_text;
}

fn flux_version(text: &str) -> Validity<Triple> {
    let bare = text.strip_prefix('v').unwrap_or(text);
    match Triple::parse(bare).or_else(|| Triple::parse(&format!("{bare}.0"))) {
        Some(version) if version >= Triple(2, 6, 0) => Ok(version),
        Some(_) => {
            let message = format!("Flux {} has no OCIRepository v1", quoted(text));
            Err(InvalidValue::new(
                Code::OutOfRange,
                message,
                "use Flux 2.6 or later",
            ))
        }
        None => Err(InvalidValue::not_a(
            text,
            "a Flux version",
            "write it like `2.7`",
        )),
    }
}

impl FluxVersion {
    /// Flux 2.7 brought `RetryOnFailure` and the watch label.
    pub(crate) fn retries_in_place(&self) -> bool {
        flux_version(&self.0).is_ok_and(|version| version >= Triple(2, 7, 0))
    }
}
