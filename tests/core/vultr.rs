//! Modelplane's VultrCluster.

use gpu_pool_composer::vultr::{AddedPool, VultrCluster, add_pool};
use gpu_pool_composer::{Findings, check};
use serde_json::{Value, json};

use crate::plan::planned;
use crate::support::*;

fn text() -> String {
    read("fixtures/vultr-cluster.yaml")
}

fn add(manifest: impl ToString, changes: Value) -> Result<AddedPool, Findings> {
    let pool = edited(
        json!({"name": "gpu", "accelerator": "nvidia-l40s", "maxGpus": 4}),
        changes,
    );
    add_pool(&source(manifest)[0], &serde_json::from_value(pool).unwrap())
}

fn with_gpus(changes: Value) -> Value {
    edited(
        documents(&add(text(), json!({})).unwrap().text).remove(0),
        changes,
    )
}

#[test]
fn a_pool_is_added_and_all_else_stays() {
    let pool = "
    - name: gpu
      role: GPU
      plan: vcg-l40s-16c-180g-48vram
      nodeCount: 1
      minNodeCount: 1
      maxNodeCount: 4
      gpu:
        acceleratorType: nvidia-l40s";
    let added = add(text(), json!({})).unwrap();
    assert_eq!(
        added.text,
        text().replace("nodeCount: 2", &format!("nodeCount: 2{pool}"))
    );
    assert_eq!(
        brief(&added.warnings),
        ["warning no-scale-to-zero spec.nodePools"]
    );
    let placement = json!({"taint": {"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"}, "nodeSelector": {"modelplane.ai/pool": "gpu"}});
    assert_eq!(json!(added.gpu_pool), placement);
    assert_eq!(add(&added.text, json!({})).unwrap().text, added.text);
    assert_eq!(
        VultrCluster::read(&source(&added.text)[0])
            .unwrap()
            .spec
            .node_pools()[1]
            .plan()
            .as_str(),
        "vcg-l40s-16c-180g-48vram"
    );

    let as_json = add(format!("{:#}", documents(&text())[0]), json!({}))
        .unwrap()
        .text;
    assert_eq!(
        serde_json::from_str::<Value>(&as_json).unwrap(),
        documents(&added.text)[0]
    );
}

#[test]
fn the_ceiling_follows_from_the_plans_gpus() {
    let cases = [
        (
            json!({"plan": "vcg-l40s-64c-750g-192vram", "maxGpus": 10}),
            2,
            "limit-unreachable",
        ),
        (
            json!({"accelerator": "nvidia-h100", "maxGpus": 16}),
            2,
            "assumed",
        ),
        (
            json!({"plan": "vbm-112c-2048gb-8-h100-gpu", "maxGpus": 8}),
            1,
            "conflict",
        ),
        (
            json!({"plan": "vcg-l40s-new", "gpusPerNode": 2}),
            2,
            "no-scale-to-zero",
        ),
    ];
    for (changes, ceiling, code) in cases {
        let added = add(text(), changes).unwrap();
        assert_eq!(
            documents(&added.text)[0]["spec"]["nodePools"][1]["maxNodeCount"],
            ceiling
        );
        assert!(
            added
                .warnings
                .iter()
                .any(|warning| warning.code.as_str() == code),
            "{}",
            added.warnings
        );
    }
    for (changes, code) in [
        (json!({"accelerator": "nvidia-h100"}), "no-node-fits"),
        (json!({"accelerator": "nvidia-l4"}), "missing-key"),
        (json!({"name": "gateways"}), "duplicate-item"),
    ] {
        assert!(
            add(text(), changes)
                .unwrap_err()
                .iter()
                .any(|finding| finding.is_error() && finding.code.as_str() == code),
            "{code}"
        );
    }
}

#[test]
fn check_finds_what_the_schema_misses() {
    let cases = [
        (
            json!({"spec.nodePools.1.minNodeCount": null, "spec.nodePools.1.nodeCount": 5}),
            "error conflict spec.nodePools[1].nodeCount",
        ),
        (
            json!({"spec.nodePools.1.minNodeCount": 2, "spec.nodePools.1.nodeCount": null}),
            "error conflict spec.nodePools[1].minNodeCount",
        ),
        (
            json!({"spec.nodePools.1.maxNodeCount": null}),
            "error missing-key spec.nodePools[1].maxNodeCount",
        ),
        (
            json!({"spec.nodePools.1.gpu": null}),
            "error missing-key spec.nodePools[1].gpu",
        ),
        (
            json!({"spec.nodePools.1.name": "my pool"}),
            "error invalid-value spec.nodePools[1].name",
        ),
        (
            json!({"spec.kubernetesVersion": "v1.36.1"}),
            "error invalid-value spec.kubernetesVersion",
        ),
        (
            json!({"spec.nodePools.1.gpu.acceleratorType": "nvidia-a100"}),
            "warning conflict spec.nodePools[1].plan",
        ),
        (
            json!({"spec.nodePools.0": with_gpus(json!({"spec.nodePools.1.name": "more"}))["spec"]["nodePools"][1]}),
            "warning doubtful-value spec.nodePools",
        ),
        (
            json!({"status.secrets": [{"type": "Token", "name": "a", "key": "b"}]}),
            "error invalid-value status.secrets[0].type",
        ),
    ];
    for (changes, expected) in cases {
        assert_eq!(brief(&check(&source(with_gpus(changes)))), [expected]);
    }
    assert!(
        check(&source(with_gpus(
            json!({"spec.crossplane.resourceRefs": [], "status.conditions": []})
        )))
        .is_empty()
    );
}

#[test]
fn a_plan_warns_of_changed_pools_only() {
    assert_eq!(
        brief(&planned(text(), with_gpus(json!({}))).findings),
        ["warning creation-only spec.nodePools"]
    );
    let spelt_out = planned(
        with_gpus(json!({"spec.nodePools.1.nodeCount": null})),
        with_gpus(json!({"spec.credentials.name": "default"})),
    );
    assert!(spelt_out.is_empty() && spelt_out.findings.is_empty());
}
