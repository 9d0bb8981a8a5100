//! The rules about versions: the chart's, and the pool's against the control plane's.

use crate::base::decode::Decode;
use crate::base::findings::{Code, Remedy, Report, counted};
use crate::base::yaml::At;
use crate::model::contract::{Contract, Key, Values};
use crate::model::names::{KubernetesVersion, Triple};

const FIRST_CHART_THAT_WORKS: Triple = Triple(0, 3, 1);
/// The chart's lesser faults from upstream's changelog, each with the release that fixed it. Those of
/// prewarm are in `prewarm.rs`.
const KNOWN_FAULTS: [(Triple, &str); 2] = [
    (
        Triple(0, 7, 1),
        "a runtime that locks its weights in memory dies on the limit",
    ),
    (
        FIRST_CHART_THAT_SPARES_BUSY_NODES,
        "a node can be consolidated under a served model",
    ),
];
const FIRST_CHART_THAT_SPARES_BUSY_NODES: Triple = Triple(0, 7, 7);
const MOST_MINORS_BEHIND: u64 = 3;

/// `consolidate_after` is the pool's value of that key, as it was written.
pub(crate) fn check_chart_version(
    contract: &Contract,
    consolidate_after: Option<&str>,
    at: &At<'_>,
    report: &mut Report,
) {
    let Some(version) = contract.version else {
        return;
    };
    let newest = Contract::NEWEST;
    if version > newest && !contract.is_validated {
        let message =
            format!("chart {version} is newer than {newest}, whose contract was used instead");
        report
            .warning(Code::ChartUnknown, at, message)
            .help("to check against the chart itself, pin it")
            .remedy(Remedy::Pin);
    }
    if version < FIRST_CHART_THAT_WORKS {
        let message = format!(
            "before chart {FIRST_CHART_THAT_WORKS}, a node's GPUs never become allocatable"
        );
        report
            .error(Code::ChartTooOld, at, message)
            .help(format!("use chart {newest}"));
    }

    let is_avoided = |fixed: Triple| {
        fixed == FIRST_CHART_THAT_SPARES_BUSY_NODES && consolidate_after == Some("Never")
    };
    let faults: Vec<String> = KNOWN_FAULTS
        .into_iter()
        .filter(|(fixed, _)| version < *fixed && !is_avoided(*fixed))
        .map(|(fixed, fault)| format!("before chart {fixed}, {fault}"))
        .collect();
    if !faults.is_empty() {
        let message = faults.join("; ");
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
        } else if opens_missing_block(key, values, contract) {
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
            .help("leave it out, or pin a chart version that has it");
    }
}

/// Whether the key is the first of a block that the chart lacks, and that was written empty.
fn opens_missing_block(key: Key, values: &Values, contract: &Contract) -> bool {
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
    let behind = pool.minors_behind(control_plane);
    if pool.triple() > control_plane.triple() {
        let message = format!(
            "the pool's Kubernetes {pool} is newer than the control plane's {control_plane}"
        );
        report
            .error(Code::VersionSkew, at, message)
            .help_with_image(format!(
                "upgrade the control plane first, or use an image for {control_plane}"
            ));
        return;
    }
    let (distance, consequence) = match behind {
        0 => return,
        1..MOST_MINORS_BEHIND => (
            counted(behind as usize, "minor"),
            "each new node joins with kubeadm, which is supported only at the cluster's own minor",
        ),
        MOST_MINORS_BEHIND => (
            "three minors".into(),
            "that is the last that a kubelet supports, so the cluster's next upgrade strands the \
             pool, and kubeadm may fail to join a new node already",
        ),
        _ => ("more than three minors".into(), "no kubelet supports that"),
    };
    let message = format!(
        "the pool's Kubernetes {pool} is {distance} behind the control plane's {control_plane}; \
         {consequence}"
    );
    report
        .error(Code::VersionSkew, at, message)
        .help_with_image(format!("use an image for {control_plane}"))
        .warn_only_if(behind <= MOST_MINORS_BEHIND);
}
