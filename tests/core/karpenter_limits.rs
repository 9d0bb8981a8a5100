//! Node counts and ceilings, against what Karpenter's own code has launched for 200 pools.
//!
//! `docs/launching.md` says how `fixtures/karpenter/limits.csv` was made, and what its columns mean.

use std::collections::BTreeMap;

use gpu_pool_composer::{Code, compose};
use serde_json::{Value, json};

use crate::support::*;

type Row = BTreeMap<String, String>;

fn request_of(row: &Row) -> Value {
    let text = |column: &str| Some(row[column].clone()).filter(|it| !it.is_empty());
    let number = |column: &str| text(column).map(|it| it.parse::<u32>().unwrap());
    let limits = ["cpu", "memory", "pods", "ephemeral-storage", "nodes"];
    let limits: BTreeMap<_, _> = limits
        .iter()
        .filter_map(|it| Some((it, text(it)?)))
        .collect();
    let replicas = number("replicas").filter(|it| *it > 1);
    request(json!({
        "cluster.region": "eu-central-1",
        "cluster.kubelet": number("maxPods").map(|it| json!({"maxPods": it})),
        "pools.0.accelerator": row["accelerator"],
        "pools.0.sizes": row["sizes"].split(' ').collect::<Vec<_>>(),
        "pools.0.maxGpus": number("maxGpus"),
        "pools.0.limits": limits,
        "pools.0.volumes": {"root": text("root"), "lib": text("ebsLib"), "libSource": text("ebsLib").map(|_| "ebs")},
        "operator": replicas.map(|it| json!({"chart": {"version": "1.3.0"}, "timeSlicing": {"replicas": it}})),
    }))
}

#[test]
fn no_count_or_ceiling_is_too_low_and_the_exact_ones_are_equal() {
    let rows = table("fixtures/karpenter/limits.csv");
    assert_eq!(rows.len(), 200);
    for row in &rows {
        let (id, outcome) = (&row["id"], compose(&source(request_of(row))));
        if row["nodes"] == "0" || row["launchable"].is_empty() {
            let code = if row["nodes"] == "0" {
                Code::OutOfRange
            } else {
                Code::NoNodeFits
            };
            let findings = outcome.expect_err(id);
            assert!(
                findings.iter().any(|it| it.is_error() && it.code == code),
                "{id}: {findings}"
            );
            continue;
        }
        let composition = outcome.unwrap_or_else(|findings| panic!("{id}: {findings}"));
        let pool = &composition.pools()[0];
        let is_soft = composition
            .warnings()
            .iter()
            .any(|it| it.code == Code::SoftLimit);
        assert_eq!(is_soft, !row["nodes"].is_empty(), "{id}");

        let number = |column: &str| row[column].parse::<f64>().unwrap();
        for (ours, karpenters) in [
            (pool.max_nodes.into(), number("oneByOne")),
            (pool.max_nodes_at_once.into(), number("anyOrder")),
            (
                pool.cost.ceiling_per_month_usd.unwrap(),
                number("dearestUsdPerHour") * 730.0,
            ),
        ] {
            let excess: f64 = ours - karpenters;
            assert!(excess > -0.006, "{id}: {ours} is below {karpenters}");
            assert!(
                excess < 0.006 || row["bound"] == "loose",
                "{id}: {ours} is not {karpenters}"
            );
        }
    }
}

#[test]
fn memory_is_counted_to_the_mebibyte() {
    let with = |memory| {
        let pool = json!({"pools.0.accelerator": "nvidia-l40s", "pools.0.sizes": ["4xlarge"], "pools.0.limits.memory": memory});
        brief(&findings_of(&request(pool)))
    };
    assert_eq!(
        with("121240Mi"),
        ["error no-node-fits pools[0].limits.memory"]
    );
    assert!(with("121241Mi").is_empty());
}
