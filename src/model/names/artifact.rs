//! References to charts and images in a registry.

use super::network::{is_host_and_port, refuse_login};
use super::syntax::{Validity, has_alphanumeric_ends, is_made_of, require};
use crate::base::decode::text_type;
use crate::base::findings::{Code, Remedy};

text_type! {
    /// A manifest's digest: `sha256:` and 64 lower-case hexadecimal digits.
    pub struct Digest;
    check = digest;
    schema = {"pattern": "^sha256:[0-9a-f]{64}$"};
}

text_type! {
    /// A chart's repository, `oci://host/path/chart`, without tag or digest.
    pub struct ChartUrl;
    check = chart_url;
    schema = {"pattern": "^oci://[-._:A-Za-z0-9\\[\\]]+(/[-._a-z0-9]+)+$"};
}

text_type! {
    /// A container image, `[host/]path[:tag][@digest]`.
    pub struct ImageReference;
    check = image_reference;
    schema = {"pattern": "^[A-Za-z0-9][-._/:@+A-Za-z0-9]*$"};
}

fn digest(text: &str) -> Validity {
    let is_hex =
        |hex: &str| hex.len() == 64 && hex.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
    let help = "write `sha256:` and 64 lower-case hexadecimal digits, or leave it out and \
                pin the chart";
    require(
        text.strip_prefix("sha256:").is_some_and(is_hex),
        text,
        "a digest",
        help,
    )
    .map_err(|invalid| invalid.with_remedy(Remedy::Pin))
}

impl Digest {
    pub(crate) fn of(content: &[u8]) -> Self {
        let hash = <sha2::Sha256 as sha2::Digest>::digest(content);
        let hex: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        Self(format!("sha256:{hex}").into())
    }

    /// The twelve digits that Flux puts into versions and names.
    pub(crate) fn short(&self) -> &str {
        let (_, hex) = self.0.split_once(':').unwrap_or_default();
        hex.get(..12).unwrap_or(hex)
    }
}

fn is_repository_path(path: &str) -> bool {
    let is_part = |part: &str| {
        has_alphanumeric_ends(part) && is_made_of(part, b"-._") && !part.contains("..")
    };
    path.len() <= 255 && !path.contains(char::is_uppercase) && path.split('/').all(is_part)
}

fn chart_url(text: &str) -> Validity {
    refuse_login(text)?;
    let (host, path) = text
        .strip_prefix("oci://")
        .and_then(|rest| rest.split_once('/'))
        .unwrap_or_default();
    let help = if path.contains([':', '@']) {
        "end the URL with the chart's name; the version and the digest have keys of their own"
    } else {
        "write it like `oci://registry.example.io/charts/gpu-node-pool`"
    };
    require(
        is_host_and_port(host) && is_repository_path(path),
        text,
        "a chart repository",
        help,
    )
}

impl ChartUrl {
    /// Where Giant Swarm publishes one of its charts.
    pub(crate) fn in_default_registry(chart: &'static str) -> Self {
        debug_assert!(is_repository_path(chart), "{chart}");
        Self(
            ["oci://gsoci.azurecr.io/charts/giantswarm/", chart]
                .concat()
                .into(),
        )
    }

    /// A chart's repository below this address.
    pub(crate) fn below(&self, chart: &'static str) -> Self {
        Self(format!("{}/{chart}", self.0).into())
    }

    /// The registry's `host[:port]`.
    pub fn registry(&self) -> &str {
        self.parts().0
    }

    /// The path within the registry.
    pub fn repository(&self) -> &str {
        self.parts().1
    }

    fn parts(&self) -> (&str, &str) {
        self.0
            .trim_start_matches("oci://")
            .split_once('/')
            .unwrap_or_default()
    }
}

fn image_reference(text: &str) -> Validity {
    let help = "write it like `registry.example.io/team/image:1.2.3`";
    let is_safe =
        text.starts_with(|c: char| c.is_ascii_alphanumeric()) && is_made_of(text, b"._/:@+-");
    require(is_safe, text, "an image reference", help)
        .map_err(|invalid| invalid.with_code(Code::UnsafeText))?;
    let (name, pinned) = text
        .split_once('@')
        .map_or((text, true), |(name, pin)| (name, digest(pin).is_ok()));
    let (name, tag) = name
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .unwrap_or((name, "latest"));
    let is_name = match name.split_once('/') {
        Some((host, path)) => is_host_and_port(host) && is_repository_path(path),
        None => is_repository_path(name),
    };
    let is_tag = (1..=128).contains(&tag.len()) && is_made_of(tag, b"._-+");
    require(
        is_name && is_tag && pinned,
        text,
        "an image reference",
        help,
    )
}

impl ImageReference {
    /// The part that the kubelet would fill in, and that a prefetch does not.
    pub(crate) fn missing_part(&self) -> Option<&'static str> {
        let (first, path) = self.0.split_once('/').unwrap_or_default();
        if !first.contains(['.', ':']) && first != "localhost" {
            Some("a registry host")
        } else if !path.contains(':') {
            Some("a tag or digest")
        } else if first == "docker.io" && !path.contains('/') {
            Some("`library/` before its name")
        } else {
            None
        }
    }

    /// Whether it is one of the serving runtime's slim images.
    pub(crate) fn is_slim_runtime(&self) -> bool {
        self.0.contains(Self::SLIM_RUNTIME)
    }

    /// The part of their names that tells those images, in a mirror too.
    pub(crate) const SLIM_RUNTIME: &str = "/llm-d-slim/";
}
