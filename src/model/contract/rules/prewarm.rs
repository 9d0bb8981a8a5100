//! Whether the placeholder Job of a pool that prewarms can do its work.

use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::model::contract::{ClusterValues, Contract, Key, Prewarm};
use crate::model::names::{Triple, stays_text};

const FIRST_SOUND_CHART: Triple = Triple(0, 7, 9);

pub(super) fn check(
    cluster: &ClusterValues,
    prewarm: &Prewarm,
    contract: &Contract,
    report: &mut Report,
) {
    if let (Some(name), Some(management)) = (cluster.name.text(), cluster.management_cluster.text())
        && name != management
    {
        let message = "the placeholder Job runs on the management cluster, so it cannot launch a \
                       node of a workload cluster";
        report
            .error(Code::PrewarmUnavailable, Key::Prewarm.path(), message)
            .help("turn prewarm off");
    }
    if prewarm.priority_class_name.text() == Some("") {
        report
            .error(
                Code::PrewarmUnavailable,
                Key::PrewarmPriority.path(),
                "the placeholder needs a PriorityClass",
            )
            .help("name one, or leave it out");
    }
    for (key, text) in [
        (Key::PrewarmPriority, prewarm.priority_class_name.text()),
        (Key::PrewarmImage, prewarm.image.text()),
    ] {
        if let Some(Err(invalid)) = text.filter(|text| !text.is_empty()).map(stays_text) {
            invalid.report(key.path(), report);
        }
    }
    if prewarm
        .priority_class_name
        .text()
        .is_some_and(|name| name.starts_with("system-"))
    {
        let message = "no workload evicts a pod of a `system-` class, so the placeholder keeps \
                       its GPU";
        report
            .warning(Code::DoubtfulValue, Key::PrewarmPriority.path(), message)
            .help("name a class with a negative value, or leave it out");
    }
    check_chart(contract, report);
}

fn check_chart(contract: &Contract, report: &mut Report) {
    let is_too_old = contract
        .version
        .is_some_and(|version| version < FIRST_SOUND_CHART);
    if !is_too_old || !contract.offers(Key::Prewarm) {
        return;
    }
    let message = if contract.offers(Key::PrewarmPriority) {
        format!("before chart {FIRST_SOUND_CHART}, the placeholder is killed for lack of memory")
    } else {
        "this chart version renders a PriorityClass, which a tenant's service account cannot \
         install"
            .into()
    };
    report
        .warning(Code::ChartTooOld, Key::Prewarm.path(), message)
        .help(format!("use chart {FIRST_SOUND_CHART} or later"));
}
