//! `create` on a pool or companion that exists, on the cluster in memory.

use gpu_pool_composer::plan::Plan;
use serde_json::json;

use crate::memory_cluster::*;
use crate::support::*;

const POOL: &str = "wc1-gpu-l4";

fn changes_of(plan: &Plan) -> Vec<&String> {
    plan.objects.iter().flat_map(|it| &it.changes).collect()
}

fn with_config_map(values: &str, entry: serde_json::Value) -> MemoryCluster {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.add(
        "v1",
        "ConfigMap",
        "more",
        json!({"data": {"values.yaml": values}}),
    );
    let entry = edited(json!({"kind": "ConfigMap", "name": "more"}), entry);
    cluster.edit("HelmRelease", POOL, json!({"spec.valuesFrom": [entry]}));
    cluster
}

#[test]
fn a_config_map_stays_a_reference_and_a_mention_beats_it() {
    let mut cluster = with_config_map("pool: {sizes: [xlarge], consolidateAfter: 1h}", json!({}));
    let plan = cluster.create(json!({"name": "gpu-l4", "sizes": ["xlarge", "2xlarge"]}));
    assert_eq!(plan.unwrap().objects[0].changes, ["spec.values.pool.sizes"]);
}

#[test]
fn a_mention_that_a_target_path_would_undo_is_refused() {
    let mut cluster = with_config_map("nvidia-l4", json!({"targetPath": "pool.accelerator"}));
    cluster.edit(
        "HelmRelease",
        POOL,
        json!({"spec.values.pool.accelerator": null}),
    );
    assert!(
        cluster
            .create(json!({"name": "gpu-l4"}))
            .unwrap()
            .is_empty()
    );
    let outcome = cluster.create(json!({"name": "gpu-l4", "accelerator": "nvidia-t4"}));
    assert_refused(outcome, "conflict", "pool.accelerator");
}

#[test]
fn a_mention_is_written_even_if_it_is_what_an_import_would_guess() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    let max_size = cluster.values(POOL)["pool"]["maxSize"].clone();
    let gpus: u32 = max_size["nvidia.com/gpu"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    cluster.edit(
        "HelmRelease",
        POOL,
        json!({"spec.values.pool.maxSize": null}),
    );
    cluster
        .create(json!({"name": "gpu-l4", "maxGpus": gpus}))
        .unwrap();
    assert_eq!(cluster.values(POOL)["pool"]["maxSize"], max_size);
}

#[test]
fn a_new_version_changes_the_reference_and_drops_the_old_digest() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    let digest = format!("sha256:{}", "0".repeat(64));
    let by_hand = json!({"spec.ref": {"semver": "=0.7.7", "digest": digest}, "spec.suspend": true});
    cluster.edit("OCIRepository", POOL, by_hand);
    assert!(
        cluster
            .create(json!({"name": "gpu-l4"}))
            .unwrap()
            .is_empty()
    );
    let plan = cluster.create(json!({"name": "gpu-l4", "chartVersion": "0.8.0"}));
    assert_eq!(
        changes_of(&plan.unwrap()),
        ["spec.ref.digest", "spec.ref.semver", "spec.ref.tag"]
    );
    assert_eq!(
        cluster.get("OCIRepository", POOL)["spec"]["ref"],
        json!({"tag": "0.8.0"})
    );
}

#[test]
fn a_shared_source_is_left_alone_and_a_new_version_gets_a_source_of_its_own() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4", "gpu-l4-b"]);
    cluster.remove("OCIRepository", POOL);
    cluster.edit(
        "HelmRelease",
        POOL,
        json!({"spec.chartRef.name": "wc1-gpu-l4-b"}),
    );
    assert!(
        cluster
            .create(json!({"name": "gpu-l4"}))
            .unwrap()
            .is_empty()
    );
    let plan = cluster
        .create(json!({"name": "gpu-l4", "chartVersion": "0.7.7"}))
        .unwrap();
    assert_eq!(
        writes_of(&plan),
        [
            "create OCIRepository wc1-gpu-l4",
            "update HelmRelease wc1-gpu-l4"
        ]
    );
    assert_eq!(changes_of(&plan), ["spec.chartRef.name"]);
}

#[test]
fn a_pool_that_failed_on_a_newer_chart_is_pinned_to_the_one_that_runs() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.replay(POOL, "upgrade-failed-retry");
    cluster.store(crate::workload_objects::karpenter_pool(
        NAMESPACE, POOL, IMAGE,
    ));
    cluster.edit(
        "OCIRepository",
        POOL,
        json!({"spec.ref": {"semver": "0.x"}}),
    );
    cluster.create(json!({"name": "gpu-l4"})).unwrap();
    assert_eq!(
        cluster.get("OCIRepository", POOL)["spec"]["ref"],
        json!({"tag": "0.8.0"})
    );
}

#[test]
fn plain_credentials_stay_where_they_are_and_get_a_warning() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    let proxy =
        json!({"enabled": true, "httpProxy": "http://u:hunter2@p.io", "httpsProxy": "http://p.io"});
    cluster.edit(
        "HelmRelease",
        POOL,
        json!({"spec.values.cluster.proxy": proxy}),
    );
    let plan = cluster
        .create(json!({"name": "gpu-l4", "maxGpus": 8}))
        .unwrap();
    assert_eq!(changes_of(&plan).len(), 1, "{plan}");
    assert_warns(&plan.findings, "credential-exposed", POOL);
    assert!(!json!(plan).to_string().contains("hunter2"));
}

#[test]
fn the_new_companions_of_a_suspended_pool_are_not_suspended() {
    let mut cluster = MemoryCluster::new();
    cluster
        .apply(&request(json!({"release.suspend": true})))
        .unwrap();
    cluster.create(json!({"name": "gpu-l4"})).unwrap();
    let is_suspended = |name| cluster.get("HelmRelease", name)["spec"]["suspend"] == true;
    assert_eq!(
        [POOL, "wc1-gpu-operator", "wc1-agent-platform"].map(is_suspended),
        [true, false, false]
    );
}

#[test]
fn a_source_of_someone_else_is_not_patched() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    let theirs = json!({"metadata.labels.app~kubernetes~io/managed-by": "someone"});
    cluster.edit("OCIRepository", POOL, theirs);
    let outcome = cluster.create(json!({"name": "gpu-l4", "chartVersion": "0.7.7"}));
    assert_refused(outcome, "not-ours", "OCIRepository");
}
