//! Deriving a request from the cluster in memory.

use serde_json::{Value, json};

use crate::fresh_cluster::helm_release;
use crate::memory_cluster::*;
use crate::support::*;

fn add_values(cluster: &mut MemoryCluster, name: &str, global: Value) {
    let text = json!({"global": global}).to_string();
    cluster.add(
        "v1",
        "ConfigMap",
        name,
        json!({"data": {"values.yaml": text}}),
    );
}

fn facts(cluster: &MemoryCluster) -> Value {
    json!(cluster.snapshot().unwrap().requests()[0].cluster())
}

#[test]
fn applying_a_snapshot_changes_nothing() {
    let mut cluster = MemoryCluster::new();
    cluster
        .create(json!({"name": "gpu-l4", "cache": true}))
        .unwrap();
    cluster
        .create(json!({"name": "gpu-t4", "accelerator": "nvidia-t4", "zones": ["eu-central-1a"]}))
        .unwrap();
    let snapshot = cluster.snapshot().unwrap();
    assert!(snapshot.warnings().is_empty(), "{}", snapshot.warnings());
    assert_eq!(snapshot.requests()[0].pools().len(), 2);
    assert!(cluster.apply(&snapshot.to_yaml()).unwrap().is_empty());
}

#[test]
fn an_apps_values_are_merged_by_priority_and_a_helm_releases_replace_them() {
    let mut cluster = MemoryCluster::new();
    add_values(
        &mut cluster,
        "low",
        json!({"managementCluster": "low", "connectivity": {"baseDomain": "low.io"}}),
    );
    add_values(&mut cluster, "high", json!({"managementCluster": "high"}));
    let extras = json!([{"name": "high", "priority": 150}, {"name": "low", "priority": 100}]);
    cluster.edit("App", "wc1", json!({"spec.extraConfigs": extras}));
    let merged = facts(&cluster);
    assert_eq!(
        json!([
            merged["managementCluster"],
            merged["baseDomain"],
            merged["cilium"]["ipamMode"]
        ]),
        json!(["high", "acme.example.io", "eni"])
    );
    cluster.store(helm_release(
        NAMESPACE,
        "wc1",
        json!({"spec.valuesFrom": [{"kind": "ConfigMap", "name": "low"}]}),
    ));
    assert_eq!(facts(&cluster)["baseDomain"], "low.io");
}

#[test]
fn a_snapshot_holds_no_credential_and_still_gives_the_same_pool() {
    let mut cluster = MemoryCluster::new();
    let proxy = json!({"enabled": true, "httpProxy": "http://u:hunter2@p.io", "httpsProxy": "http://p.io", "noProxy": {"addresses": ["mine.io"]}});
    let mirrors =
        json!({"docker.io": [{"endpoint": "m.io", "credentials": {"password": "hunter2"}}]});
    let global = json!({"connectivity": {"proxy": proxy}, "components": {"containerd": {"containerRegistries": mirrors}}});
    add_values(&mut cluster, "user-values", global);
    let created = cluster.create(json!({"name": "gpu-l4"})).unwrap();
    let snapshot = cluster.snapshot().unwrap();
    assert!(!format!("{created:?} {snapshot:?} {}", snapshot.to_yaml()).contains("hunter2"));
    assert_eq!(
        facts(&cluster)["proxy"]["noProxy"],
        "127.0.0.1,localhost,svc,local,wc1.bottom.example.io,172.31.0.0/16,100.64.0.0/12,elb.\
         amazonaws.com,169.254.169.254,mine.io"
    );
    assert!(cluster.apply(&snapshot.to_yaml()).unwrap().is_empty());
}

#[test]
fn a_pool_that_differs_from_the_clusters_present_facts_is_named() {
    let mut cluster = MemoryCluster::new();
    cluster
        .create(json!({"name": "gpu-l4", "serving": false}))
        .unwrap();
    add_values(
        &mut cluster,
        "user-values",
        json!({"connectivity": {"baseDomain": "moved.io"}}),
    );
    assert_eq!(
        brief(cluster.snapshot().unwrap().warnings()),
        ["warning not-imported spec.values.cluster.baseDomain"]
    );
}

#[test]
fn a_cluster_that_is_not_on_aws_or_is_in_two_namespaces_is_refused() {
    let mut cluster = MemoryCluster::new();
    cluster.edit(
        "Cluster",
        "wc1",
        json!({"spec.infrastructureRef.kind": "AzureCluster"}),
    );
    assert_refused(cluster.snapshot(), "unsupported-cluster", "AzureCluster");
    cluster.edit("Cluster", "wc1", json!({"metadata.namespace": "org-other"}));
    assert_refused(cluster.snapshot(), "conflict", "org-acme, org-other");
}

#[test]
fn a_faulty_pool_is_in_the_request_and_its_fault_is_kept_or_named_as_lost() {
    let faults = [
        json!({"spec.values.pool.sizes": "xlarge"}),
        json!({"spec.values.pool.accelerator": "nvidia-h100"}),
        json!({"spec.values.pool.machineImage": "ubuntu"}),
        json!({"spec.values.pool.machineImage": null}),
        json!({"spec.values.pool.consolidateAfter": "soon"}),
        json!({"spec.values.pool.maxSize": 4}),
        json!({"spec.values.pool.maxSize.nvidia~com/gpu": "many"}),
        json!({"spec.values.pool.sizes": ["xlarge", "huge"]}),
    ];
    for fault in faults {
        let mut cluster = MemoryCluster::with_pools(&["gpu-l4", "gpu-l4-b"]);
        cluster.edit("HelmRelease", "wc1-gpu-l4", fault.clone());
        let snapshot = cluster.snapshot().unwrap();
        let request = documents(&snapshot.to_yaml()).remove(0);
        assert_eq!(
            [&request["pools"][0]["name"], &request["pools"][1]["name"]],
            ["gpu-l4", "gpu-l4-b"]
        );
        assert!(!snapshot.warnings().has_errors());
        assert!(
            snapshot.warnings().to_string().contains("spec.values.pool"),
            "{}",
            snapshot.warnings()
        );
        let is_named = snapshot.warnings().to_string().contains("not-imported");
        assert!(
            findings_of(&request).has_errors() || is_named,
            "{fault} is lost in {request}"
        );
    }
}

#[test]
fn a_pool_that_cannot_be_read_is_named_and_gives_no_credential_away() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4", "gpu-l4-b"]);
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4",
        json!({"spec.values.pool": "none"}),
    );
    let proxy = json!({"enabled": true, "httpProxy": "http:/u:hunter2 @p.io"});
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4-b",
        json!({"spec.values.cluster.proxy": proxy}),
    );
    let snapshot = cluster.snapshot().unwrap();
    assert_eq!(snapshot.requests()[0].pools().len(), 1);
    assert_warns(
        snapshot.warnings(),
        "not-imported",
        "wc1-gpu-l4 is too faulty",
    );
    assert!(!format!("{}{}", snapshot.to_yaml(), snapshot.warnings()).contains("hunter2"));
}

#[test]
fn a_half_deleted_pool_is_in_the_request_with_the_version_that_ran() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    let whole = cluster.snapshot().unwrap().to_yaml();
    cluster.replay("wc1-gpu-l4", "deleting-uninstall-failed");
    let snapshot = cluster.snapshot().unwrap();
    assert_eq!(snapshot.to_yaml(), whole);
    assert_warns(snapshot.warnings(), "being-deleted", "wc1-gpu-l4");
    assert_warns(
        snapshot.warnings(),
        "assumed",
        "the source of wc1-gpu-l4 is missing",
    );
}
