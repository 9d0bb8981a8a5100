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
