//! What Flux requires of a pair, and the API server wrongly accepts.

use super::{FoundRelease, Manifest};
use crate::compose::HELM_CHART_LAYER;
use crate::contract::{Contract, rules};
use crate::findings::{Code, Findings, quoted};
use crate::names::{ChartUrl, ChartVersion, Digest, Interval, ObjectName, VersionRange};
use crate::record::Reader;
use crate::request::{RegistryProvider, Release, Role, Serving, Verify};
use crate::yaml::At;

pub(super) fn check_helm_release(found: &FoundRelease) -> Findings {
    let release = &found.release;
    let (node, mut reader) = (&release.node, Reader::new(release.dialect()));
    for path in
        ["spec.interval", "spec.timeout", "spec.install.timeout", "spec.upgrade.timeout", "spec.uninstall.timeout"]
    {
        reader.read_at::<Interval>(node, path);
    }
    let name = reader.read_at::<ObjectName>(node, "metadata.name");
    let release_name = reader.read_at::<ObjectName>(node, "spec.releaseName");
    let is_final = |path: &str| node.at(path).is_none_or(|node| !reader.dialect.is_placeholder(node));
    let (has_final_version, has_final_source) = (is_final("spec.chart.spec.version"), is_final("spec.chartRef.name"));
    let mut findings = reader.findings;
    if let Some(Err(invalid)) = release_name.map(|name| name.check_as_release_name()) {
        invalid.report("spec.releaseName", &mut findings);
    }
    if name.is_some_and(|name| name.as_str().len() > 63) {
        let message = "the name becomes a label value on everything that is rendered, so it must fit 63 characters";
        findings.error(Code::InvalidValue, "metadata.name", message).help("shorten it");
    }
    if node.at("spec.interval").is_none() {
        findings.error(Code::MissingKey, "spec.interval", "`interval` is required").help("add `interval: 10m`");
    }
    match (node.at("spec.chartRef"), node.at("spec.chart")) {
        (Some(_), Some(_)) | (None, None) => {
            findings
                .error(Code::Conflict, "spec.chartRef", "a release needs exactly one of `chartRef` and `chart`")
                .help("keep `chartRef`");
        }
        (Some(_), None) if release.text("spec.chartRef.kind") != "OCIRepository" => {
            let message = "the chart does not come from an OCIRepository, so its version cannot be told";
            findings.warning(Code::ChartUnknown, "spec.chartRef.kind", message).help("refer to a pinned OCIRepository");
        }
        (Some(_), None) if found.source.is_none() => {
            let message = format!("there is no OCIRepository {}", quoted(release.text("spec.chartRef.name")));
            findings
                .error(Code::MissingSource, "spec.chartRef", message)
                .help("add it, or check its file as well")
                .soften_if(!has_final_source);
        }
        (None, Some(_)) if has_final_version && found.version().is_none() => {
            floating("spec.chart.spec.version", &mut findings)
        }
        (None, Some(_)) => check_version(found, "spec.chart.spec.version", &mut findings),
        _ => {}
    }
    if node.at("spec.serviceAccountName").or(node.at("spec.kubeConfig")).is_none() {
        let message = "without a service account or a kubeconfig, a multi-tenant cluster denies the release";
        findings
            .warning(Code::MissingSafeguard, "spec.serviceAccountName", message)
            .help("add `serviceAccountName: automation`");
    }
    if found.role == Role::Pool {
        check_pool_safeguards(release, &mut findings);
    }
    findings
}

fn check_pool_safeguards(release: &Manifest, findings: &mut Findings) {
    let waits_for_job = "Helm would wait for the prewarm Job, time out, and undo the release";
    let flags = [
        ("install", "disableWaitForJobs", waits_for_job),
        ("upgrade", "disableWaitForJobs", waits_for_job),
        ("uninstall", "disableWait", "EC2 takes longer to end an instance than the uninstall may"),
    ];
    for (action, flag, message) in flags {
        let path = format!("spec.{action}.{flag}");
        if !release.is_on(&path) && !release.is_on(&format!("spec.{action}.disableWait")) {
            findings.warning(Code::MissingSafeguard, path, message).help(format!("add `{flag}: true`"));
        }
    }
    if release.node.at("spec.kubeConfig").is_some() {
        let message = "a pool's objects live on the management cluster, and a dead remote one blocks the deletion";
        findings.warning(Code::DoubtfulValue, "spec.kubeConfig", message).help("use `serviceAccountName` instead");
    }
    if release.is_on("spec.suspend") {
        Release::warn_of_suspension("spec.suspend", findings);
    }
}

fn floating(path: &str, findings: &mut Findings) {
    findings
        .error(
            Code::FloatingVersion,
            path,
            "the chart's version floats, so a new release would reach the nodes unreviewed",
        )
        .help("pin one version, in an OCIRepository as `ref.tag` and best also `ref.digest`");
}

fn check_version(found: &FoundRelease, path: &str, findings: &mut Findings) {
    match found.role {
        Role::Pool => rules::check_chart_version(&Contract::of(found.version().as_ref()), path, findings),
        Role::Serving => Serving::check_version(found.version().as_ref(), path, findings),
        Role::Operator => {}
    }
}

pub(super) fn check_source(found: &FoundRelease, source: &Manifest) -> Findings {
    let (node, mut reader) = (&source.node, Reader::new(source.dialect()));
    reader.read_at::<ChartUrl>(node, "spec.url");
    reader.read_at::<Interval>(node, "spec.interval");
    reader.read_at::<Digest>(node, "spec.ref.digest");
    reader.read_at::<RegistryProvider>(node, "spec.provider");
    let range = reader.read_at::<VersionRange>(node, "spec.ref.semver");
    let tag = reader.read_at::<String>(node, "spec.ref.tag");
    let timeout = reader.read_at::<Interval>(node, "spec.timeout");
    let verify = reader.read_at::<Verify>(node, "spec.verify");
    let mut findings = reader.findings;
    verify.iter().for_each(|verify| verify.check(&At::Path("spec.verify"), &mut findings));
    if timeout.is_some_and(|timeout| timeout.to_duration().as_secs() >= 3600 || timeout.as_str().contains('h')) {
        let message = "Flux rewrites an hour or more with `h`, which this field's own pattern then refuses";
        findings.error(Code::OutOfRange, "spec.timeout", message).help("keep it under `60m`");
    }
    if source.text("spec.layerSelector.mediaType") != HELM_CHART_LAYER
        || source.text("spec.layerSelector.operation") != "copy"
    {
        findings
            .warning(
                Code::MissingSafeguard,
                "spec.layerSelector",
                "Flux takes the first layer, which may be the chart's provenance",
            )
            .help(format!("select `mediaType: {HELM_CHART_LAYER}` with `operation: copy`"));
    }
    // Flux goes by the digest, else the range, else the tag.
    match (found.reference("digest"), found.reference("semver"), tag) {
        (.., Some(tag)) if tag.contains(['@', '+']) => {
            let help = if tag.contains('@') { "move the digest to `ref.digest`" } else { "write `_` for `+`" };
            findings
                .error(Code::InvalidValue, "spec.ref.tag", format!("{} is not an OCI tag", quoted(&tag)))
                .help(help);
        }
        (None, Some(_), _) if found.version().is_none() => {
            range.iter().for_each(|_| floating("spec.ref.semver", &mut findings))
        }
        (None, Some(_), _) => check_version(found, "spec.ref.semver", &mut findings),
        (None, None, None) if found.reference("tag").is_none() => floating("spec.ref", &mut findings),
        (None, None, Some(_)) if found.version().is_none() => floating("spec.ref.tag", &mut findings),
        (None, None, Some(tag)) if let Err(invalid) = ChartVersion::from_tag(&tag) => {
            invalid.report("spec.ref.tag", &mut findings).soften_if(found.contract().may_be_fork);
        }
        (Some(_), ..) if found.version().is_none() && found.role == Role::Pool => {
            let message =
                format!("a digest does not tell the version, so the values were checked as for {}", Contract::NEWEST);
            findings.warning(Code::ChartUnknown, "spec.ref", message).help("add the version as `ref.tag`");
        }
        _ => check_version(found, "spec.ref.tag", &mut findings),
    }
    findings
}
