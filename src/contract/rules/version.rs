use crate::contract::{Contract, Key, Values};
use crate::findings::{Code, Findings};
use crate::names::{KubernetesVersion, Triple};
use crate::record::Read;

const FIRST_WORKING_CHART: Triple = Triple(0, 3, 1);
const MOST_MINORS_BEHIND: u64 = 3;

pub(crate) fn check_chart_version(contract: &Contract, path: &str, findings: &mut Findings) {
    let newest = Contract::NEWEST;
    match contract.version {
        Some(version) if version > newest => {
            let message = format!("chart {version} is newer than {newest}, whose contract was used instead");
            findings.warning(Code::ChartUnknown, path, message).help("`gpu-pool pin` checks against the chart itself");
        }
        Some(version) if version < FIRST_WORKING_CHART => {
            let message = format!("before chart {FIRST_WORKING_CHART}, a node's GPUs never become allocatable");
            findings.warning(Code::ChartTooOld, path, message).help(format!("use chart {newest}"));
        }
        _ => {}
    }
}

/// Refuses keys that the chart version lacks, even at their default or as an empty block.
pub(super) fn check_keys(values: &Values, contract: &Contract, findings: &mut Findings) {
    let Some(version) = contract.version else { return };
    for &key in Key::ALL.iter().filter(|key| !contract.offers(**key)) {
        let block = key.path().rsplit_once('.').map_or("", |(block, _)| block);
        let is_stray_block = || {
            let mut siblings = Key::ALL.iter().filter(|sibling| sibling.path().starts_with(block));
            siblings.clone().next() == Some(&key)
                && siblings.all(|sibling| !contract.offers(*sibling) && !values.holds(sibling.path()))
        };
        let path = match () {
            () if values.holds(key.path()) => key.path(),
            () if values.holds(block) && is_stray_block() => block,
            () => continue,
        };
        let name = path.strip_prefix("pool.").unwrap_or(path);
        let message = format!("chart {version} has no `{name}`; it exists {}", Contract::versions_with(key));
        findings.error(Code::KeyNotInChart, path, message).help("remove the key, or pin a chart version that has it");
    }
}

pub(crate) fn check_skew(
    pool: &KubernetesVersion,
    control_plane: &KubernetesVersion,
    path: &str,
    findings: &mut Findings,
) {
    if pool.triple() > control_plane.triple() {
        let message = format!("the pool's Kubernetes {pool} is newer than the control plane's {control_plane}");
        findings
            .error(Code::VersionSkew, path, message)
            .help(format!("upgrade the control plane first, or use an image for {control_plane}"));
    } else if control_plane.triple().1.saturating_sub(pool.triple().1) > MOST_MINORS_BEHIND {
        let message = format!(
            "the pool's Kubernetes {pool} is more than three minors behind the control plane's {control_plane}"
        );
        findings.error(Code::VersionSkew, path, message).help(format!("use an image for {control_plane}"));
    }
}
