//! The rules about versions: the chart's, and the pool's against the control plane's.

use crate::contract::{Contract, Key, Values};
use crate::decode::Decode;
use crate::findings::{Code, Remedy, Report};
use crate::names::{KubernetesVersion, Triple};
use crate::yaml::At;

const FIRST_WORKING_CHART: Triple = Triple(0, 3, 1);
const MOST_MINORS_BEHIND: u64 = 3;

pub(crate) fn check_chart_version(contract: &Contract, at: &At<'_>, report: &mut Report) {
    let Some(version) = contract.version else {
        return;
    };
    let newest = Contract::NEWEST;
    if version > newest {
        let message =
            format!("chart {version} is newer than {newest}, whose contract was used instead");
        report
            .warning(Code::ChartUnknown, at, message)
            .help("to check against the chart itself, pin it")
            .remedy(Remedy::Pin);
    } else if version < FIRST_WORKING_CHART {
        let message =
            format!("before chart {FIRST_WORKING_CHART}, a node's GPUs never become allocatable");
        report
            .warning(Code::ChartTooOld, at, message)
            .help(format!("use chart {newest}"));
    }
}

/// Refuses keys that the chart version lacks, even at their default or as an empty block.
pub(super) fn check_keys(values: &Values, contract: &Contract, report: &mut Report) {
    let Some(version) = contract.version else {
        return;
    };
    for &key in Key::ALL.iter().filter(|key| !contract.offers(**key)) {
        let path = if values.holds(key.path()) {
            key.path()
        } else if opens_stray_block(key, values, contract) {
            key.block()
        } else {
            continue;
        };
        let name = path.strip_prefix("pool.").unwrap_or(path);
        let message = format!(
            "chart {version} has no `{name}`; it exists {}",
            Contract::versions_with(key)
        );
        report
            .error(Code::KeyNotInChart, path, message)
            .help("remove the key, or pin a chart version that has it");
    }
}

/// Whether the key is the first of a block that the chart lacks, and that was written empty.
fn opens_stray_block(key: Key, values: &Values, contract: &Contract) -> bool {
    let mut in_block = Key::ALL.iter().filter(|other| other.block() == key.block());
    values.holds(key.block())
        && in_block.clone().next() == Some(&key)
        && in_block.all(|other| !contract.offers(*other) && !values.holds(other.path()))
}

pub(crate) fn check_skew(
    pool: &KubernetesVersion,
    control_plane: &KubernetesVersion,
    at: &At<'_>,
    report: &mut Report,
) {
    let (Triple(_, pool_minor, _), Triple(_, control_plane_minor, _)) =
        (pool.triple(), control_plane.triple());
    if pool.triple() > control_plane.triple() {
        let message = format!(
            "the pool's Kubernetes {pool} is newer than the control plane's {control_plane}"
        );
        report.error(Code::VersionSkew, at, message).help(format!(
            "upgrade the control plane first, or use an image for {control_plane}"
        ));
    } else if control_plane_minor.saturating_sub(pool_minor) > MOST_MINORS_BEHIND {
        let message = format!(
            "the pool's Kubernetes {pool} is more than three minors behind the control plane's \
             {control_plane}"
        );
        report
            .error(Code::VersionSkew, at, message)
            .help(format!("use an image for {control_plane}"));
    }
}
