//! A change that may replace nodes needs consent from every command, unless the pool has none.

use gpu_pool_composer::Findings;
use gpu_pool_composer::live::{self, UpgradeInputs, Upgrading};
use gpu_pool_composer::pin::{ChartQuery, ResolvedChart};
use gpu_pool_composer::upgrade::UpgradeOptions;
use serde_json::{Value, from_value, json};

use super::installation::*;
use crate::memory_cluster::assert_refused;
use crate::support::*;
use crate::workload_objects::*;

/// The findings of moving the pool to another chart with `create`, `apply` and `upgrade`.
fn moves(it: &Installation) -> [Findings; 3] {
    let created = it.clone().create(json!({"chartVersion": "0.8.1"}));
    let snapshot = json!(it.management.snapshot().unwrap().requests()[0]);
    let applied = it
        .clone()
        .apply(&edited(snapshot, json!({"pools.0.chart.version": "0.8.1"})));

    let mut options = UpgradeOptions::default();
    options.to = "0.8.1".parse().ok();
    options.allow = it.management.options.allow.clone();
    options.allow_node_replacement = it.management.options.allow_node_replacement;
    let chart = json!({"version": "0.8.1", "declaredVersion": "0.8.1", "digest": format!("sha256:{}", "1".repeat(64))});
    let chart: ResolvedChart = from_value(chart).unwrap();
    let mut inputs = UpgradeInputs::default();
    let upgraded = loop {
        let plan = live::plan_upgrade(&options, &inputs, &it.management.options);
        match it.run(plan).unwrap() {
            Upgrading::Planned(planned) => break options.objections_to(&planned.plan),
            Upgrading::NeedsCharts(queries) => {
                let answer = |query: ChartQuery| (query, chart.clone());
                inputs.charts.extend(queries.into_iter().map(answer));
            }
        }
    };
    [
        created.map_or_else(|it| it, |it| it.plan.findings),
        applied.map_or_else(|it| it, |it| it.findings),
        upgraded,
    ]
}

/// The severity that all three give to `may-replace-nodes`.
#[track_caller]
fn severity(it: &Installation) -> Value {
    let [created, applied, upgraded] = moves(it).map(|findings| {
        let mut findings = findings.iter();
        json!(
            findings
                .find(|it| it.code.as_str() == "may-replace-nodes")
                .map(|it| it.severity)
        )
    });
    assert_eq!((&created, &applied), (&upgraded, &upgraded));
    created
}

fn with_replicas(replicas: Value) -> Installation {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.management
        .add_machine_pool(POOL, json!({"spec.replicas": replicas}));
    it
}

#[test]
fn a_pool_that_has_nodes_or_may_have_needs_consent() {
    assert_eq!(severity(&with_replicas(json!(1))), "error");
    assert_eq!(severity(&with_replicas(json!(null))), "error");

    let (mut lagging, mut unreadable) = (with_replicas(json!(0)), with_replicas(json!(0)));
    lagging.put([node_claim(POOL, "aaaaa")]);
    assert_eq!(severity(&lagging), "error");
    unreadable.management.forbidden.push("machinepools");
    assert_eq!(severity(&unreadable), "error");

    let mut lost = Installation::with_pools(&["gpu-l4"]);
    lost.management.replay(POOL, "ready-tag");
    assert_eq!(severity(&lost), "error");
}

#[test]
fn a_pool_that_is_shown_to_have_none_needs_none() {
    assert_eq!(severity(&with_replicas(json!(0))), Value::Null);
    assert_eq!(
        severity(&Installation::with_pools(&["gpu-l4"])),
        Value::Null
    );
}

#[test]
fn the_allowance_covers_only_its_own_level() {
    let mut it = with_replicas(json!(1));
    let allowed = json!({"allow": ["may-replace-nodes"]});
    it.clone()
        .create(edited(allowed.clone(), json!({"sizes": ["xlarge"]})))
        .unwrap();
    let other_gpu = it.create(edited(allowed, json!({"accelerator": "nvidia-t4"})));
    assert_refused(other_gpu, "replaces-nodes", "accelerator");
    assert_refused(
        it.create(json!({"allow": ["replaces-nodes"]})),
        "invalid-value",
        "allow[0]",
    );

    it.management.allow("may-replace-nodes");
    assert_eq!(severity(&it), "warning");
    it.management.options.allow_node_replacement = true;
    assert_eq!(severity(&it), Value::Null);
}
