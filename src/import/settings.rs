//! The `chart` and `release` blocks of an existing pair.

use crate::compose::{SUBSTITUTE_ANNOTATION, has_substitution};
use crate::findings::{Code, Findings};
use crate::inspect::{FoundRelease, Manifest, is_theirs};
use crate::names::{ChartVersion, FluxVersion, Interval, OptionalName};
use crate::record::{Dialect, Keyed, Optional, Read, Reader, Table};
use crate::request::{Chart, DriftDetection, MANAGED_BY_LABEL, OWN_LABELS, RegistryProvider, Release, Role};
use crate::yaml::{At, Node, child_path};

/// The value at `path` if it is sound. One that is not is named later, as a loss.
pub(crate) fn field<T: Read>(node: &Node, path: &str) -> Option<T> {
    let mut reader = Reader::new(Dialect::MANIFEST);
    reader.read_at(node, path).filter(|_| !reader.findings.has_errors())
}

/// The same, unless it is the text that applies anyway.
pub(super) fn unless<T: Read + AsRef<str>>(default: &str, node: &Node, path: &str) -> Optional<T> {
    field(node, path).filter(|value: &T| value.as_ref() != default).into()
}

/// `if_floating` is the version to take for a chart that pins none.
pub(crate) fn chart_of(
    found: &FoundRelease,
    if_floating: Option<ChartVersion>,
    findings: &mut Findings,
) -> Option<Chart> {
    let Some(version) = found.version().or(if_floating) else {
        let flag = match found.role {
            Role::Pool => "--chart-version",
            Role::Operator => "--operator-version",
            Role::Serving => "--serving-version",
        };
        let running = found.installed_version().map(|version| format!("; Flux reports {version}")).unwrap_or_default();
        let (place, path) = found.source.as_ref().map_or((&found.release, "spec.chart"), |source| (source, "spec.ref"));
        let mut asks = Findings::default();
        asks.error(Code::FloatingVersion, path, "this pins no version, and a request needs an exact one")
            .help(format!("give one with `{flag}`{running}"));
        findings.append(place.place(asks));
        return None;
    };
    let Some(Manifest { node, .. }) = &found.source else { return Some(Chart::new(version)) };
    Some(Chart {
        version: version.into(),
        digest: field(node, "spec.ref.digest").into(),
        url: unless(found.role.default_url().as_str(), node, "spec.url"),
        insecure: field(node, "spec.insecure").into(),
        secret_ref: field(node, "spec.secretRef").into(),
        cert_secret_ref: field(node, "spec.certSecretRef").into(),
        provider: unless(RegistryProvider::Generic.as_str(), node, "spec.provider"),
        verify: field(node, "spec.verify").into(),
    })
}

pub(crate) fn settings_of(found: &FoundRelease) -> Optional<Release> {
    let node = &found.release.node;
    // Composing adds this annotation by itself where it is needed.
    let is_chosen = |object: &Manifest| {
        object.annotation(SUBSTITUTE_ANNOTATION).is_some() && !has_substitution(&object.node.to_value())
    };
    let keeps_annotation = is_chosen(&found.release) || found.source.as_ref().is_some_and(is_chosen);
    let has_no_account = node.at("spec.serviceAccountName").is_none() && found.role != Role::Operator;
    let retries_in_place = found.release.text("spec.install.strategy.name") == "RetryOnFailure";
    let settings = Release {
        interval: field(node, "spec.interval")
            .filter(|interval: &Interval| interval.to_duration() != Interval(Release::INTERVAL.into()).to_duration())
            .into(),
        service_account_name: if has_no_account {
            OptionalName("".into()).into()
        } else {
            unless(Release::SERVICE_ACCOUNT, node, "spec.serviceAccountName")
        },
        managed_by: unless(Release::MANAGED_BY, node, &child_path("metadata.labels", MANAGED_BY_LABEL)),
        flux_version: retries_in_place.then(|| FluxVersion("2.7".into())).into(),
        labels: table(node, "metadata.labels", |key| !OWN_LABELS.contains(&key)),
        annotations: table(node, "metadata.annotations", |key| key != SUBSTITUTE_ANNOTATION || keeps_annotation),
        timeout: field(node, "spec.timeout").into(),
        drift_detection: field(node, "spec.driftDetection.mode").map(DriftDetection::new).into(),
        suspend: field(node, "spec.suspend").filter(|suspend| *suspend).into(),
        depends_on: Optional::Unset,
    };
    (settings != Release::default()).then_some(settings).into()
}

fn table<V: Read>(node: &Node, path: &str, is_wanted: impl Fn(&str) -> bool) -> Keyed<crate::names::LabelKey, V> {
    let entries = node
        .at(path)
        .into_iter()
        .flat_map(Node::entries)
        .filter(|entry| is_wanted(&entry.key) && !is_theirs(&entry.key));
    let read = |entry: &crate::yaml::Entry| {
        Some((entry.key.parse().ok()?, Reader::new(Dialect::MANIFEST).read(&entry.value, &At::ROOT)?))
    };
    Some(entries.filter_map(read).collect::<Table<_, _>>()).filter(|table| !table.is_empty()).into()
}
