//! The rules of a slice, in a request and as a release.

use crate::base::decode::{Decoder, Dialect, Field, UnknownKeys};
use crate::base::findings::{Code, Report, list};
use crate::base::yaml::At;
use crate::model::contract::{GPU, POOL_NODE_LABEL};
use crate::model::names::ChartVersion;
use crate::model::request::{GpuPool, Request};
use crate::rules::manifest::FoundRelease;

use super::components::{FIRST_CHART, first_chart_with_gateway_api};
use super::installed::PlatformValues;

/// The domains of the labels that Kubernetes, Karpenter or the GPU operator put on a pool's nodes.
const NODE_LABEL_DOMAINS: [&str; 5] = [
    "kubernetes.io",
    "karpenter.sh",
    "k8s.aws",
    "nvidia.com",
    "giantswarm.io",
];

pub(crate) fn check(request: &Request, report: &mut Report) {
    let Some(serving) = request.serving() else {
        return;
    };
    if let Some(version) = serving.chart().version.get() {
        check_version(version, &At::Start("serving.chart.version"), report);
        let first = first_chart_with_gateway_api().triple();
        if serving.gateway_api_crds.is_on() && version.triple() < first {
            let message = format!("the chart has the Gateway API's CRDs from {first} on");
            report
                .error(Code::KeyNotInChart, "serving.gatewayApiCrds", message)
                .help("pin a newer chart");
        }
    }
    if serving.identity().client_id.text() == Some("") {
        report
            .error(
                Code::InvalidValue,
                "serving.identity.clientId",
                "the client id is empty",
            )
            .help("name the client");
    }
    if serving.tls_secret_name.is_given() && serving.certificate_issuer.is_given() {
        let message = "the gateway takes an existing certificate or an issuer, not both";
        report
            .error(Code::Conflict, "serving.certificateIssuer", message)
            .help("keep one");
    }
    if serving.cache_claim.is_given() && (serving.cache.is_off() || !serving.cache.is_given()) {
        report
            .warning(
                Code::DoubtfulValue,
                "serving.cacheClaim",
                "the cache is off",
            )
            .help("set `cache: true`");
    }
    if let Some(placement) = serving.gpu_pool() {
        check_placement(
            placement,
            &request.pool_names(),
            &At::Start("serving.gpuPool"),
            report,
        );
    }
}

pub(crate) fn check_version(version: &ChartVersion, at: &At<'_>, report: &mut Report) {
    if version.triple() < FIRST_CHART {
        let message = format!("the serving slice needs chart {FIRST_CHART} or later");
        report
            .error(Code::ChartTooOld, at, message)
            .help("pin a newer chart");
    }
}

pub(crate) fn check_installed(found: &FoundRelease, pools: &[String]) -> Report {
    let mut decoder = Decoder::new(Dialect {
        unknown_keys: UnknownKeys::AllowedUnlessMisspelt,
        ..found.release.dialect()
    });
    let written = PlatformValues(&found.values).gpu_pool();
    if let Some(placement) = written.check(&mut decoder) {
        check_placement(&placement, pools, &written.at(), &mut decoder.report);
    }
    decoder.report
}

/// Warns where a model would miss the pools with these `<cluster>-<pool>` names.
fn check_placement(placement: &GpuPool, pools: &[String], at: &At<'_>, report: &mut Report) {
    if let Some(field) = mismatched_taint_field(placement) {
        let message =
            format!("models would not tolerate the pools' taint, {GPU}:NoSchedule without a value");
        report
            .warning(Code::MissesPools, at.key("taint").key(field), message)
            .help("leave `taint` out");
    }
    let selector = at.key("nodeSelector");
    for (key, value) in placement.node_selector() {
        let (key, at) = (key.as_str(), selector.key(key.as_str()));
        if key == POOL_NODE_LABEL
            && !pools.is_empty()
            && !pools.iter().any(|pool| pool == value.as_str())
        {
            let help = format!("the pools are {}", list(pools.iter().take(10)));
            report
                .warning(Code::MissesPools, at, "no pool here has this name")
                .help(help);
        } else if !may_be_node_label(key) {
            let help = format!("select a pool by `{POOL_NODE_LABEL}`");
            report
                .warning(
                    Code::MissesPools,
                    at,
                    "the chart puts no such label on the pools' nodes",
                )
                .help(help);
        }
    }
}

fn mismatched_taint_field(placement: &GpuPool) -> Option<&'static str> {
    let Some(taint) = placement.discovery().taint else {
        return Some("key");
    };
    if taint.key != GPU {
        Some("key")
    } else if !taint.value.is_empty() {
        Some("value")
    } else if !matches!(taint.effect.as_str(), "" | "NoSchedule") {
        Some("effect")
    } else {
        None
    }
}

fn may_be_node_label(key: &str) -> bool {
    key.split_once('/').is_some_and(|(domain, _)| {
        NODE_LABEL_DOMAINS
            .iter()
            .any(|known| domain.ends_with(known))
    })
}
