//! The state of the pools on the cluster in memory.

use gpu_pool_composer::names::ChartVersion;
use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;

/// Whether a pool with these changes to its HelmRelease is ready and stalled, and its message.
fn verdict(changes: Value) -> Value {
    let mut cluster = MemoryCluster::new();
    cluster.apply(&request(json!({}))).unwrap();
    cluster.edit("HelmRelease", "wc1-gpu-l4", changes);
    let pool = cluster.status().unwrap().remove(0);
    json!([pool.ready, pool.stalled, pool.message])
}

fn condition(kind: &str, status: &str, generation: u32) -> Value {
    json!({"type": kind, "status": status, "observedGeneration": generation, "message": "said"})
}

#[test]
fn a_pool_is_ready_only_when_flux_says_so_of_its_present_generation() {
    let reporting = |conditions: &[Value]| verdict(json!({"status.conditions": conditions}));
    assert_eq!(
        reporting(&[]),
        json!([false, false, "Flux has not reported yet"])
    );
    assert_eq!(
        reporting(&[condition("Ready", "True", 1)]),
        json!([true, false, "said"])
    );
    assert_eq!(
        reporting(&[condition("Ready", "True", 0)]),
        json!([false, false, "said"])
    );
    assert_eq!(
        reporting(&[
            condition("Ready", "False", 1),
            condition("Stalled", "True", 1)
        ]),
        json!([false, true, "said"])
    );
}

#[test]
fn suspension_and_deletion_show_in_the_message() {
    assert_eq!(verdict(json!({"spec.suspend": true}))[2], "suspended");
    let deleted = json!({"status.conditions": [condition("Ready", "True", 1)], "metadata.deletionTimestamp": "2026-01-01T00:00:00Z"});
    assert_eq!(verdict(deleted), json!([false, false, "being deleted"]));
}

#[test]
fn a_login_in_fluxs_message_is_hidden() {
    let failed =
        json!({"type": "Ready", "status": "False", "message": "bad proxy http://u:hunter2@p.io"});
    assert_eq!(
        verdict(json!({"status.conditions": [failed]}))[2],
        "bad proxy http://<redacted>@p.io"
    );
}

#[test]
fn fluxs_message_keeps_its_names_and_loses_the_masked_values() {
    let shown = |message: &str| {
        let ready = json!({"type": "Ready", "status": "False", "message": message});
        let values = json!({"args": ["--password=hunter2"], "chart": "gpu-node-pool"});
        verdict(json!({"status.conditions": [ready], "spec.values.global": values}))[2].clone()
    };
    let harmless = [
        "Helm install succeeded for release org-acme/wc1-gpu-l4.v1 with chart gpu-node-pool@0.8.0",
        "with chart gpu-node-pool@0.8.0+0eb87da2504e: server-side apply failed",
        "stored artifact for digest '0.8.0@sha256:0eb87da2'",
    ];
    for message in harmless {
        assert_eq!(shown(message), message);
    }
    assert_eq!(
        shown("Invalid value: \"hunter2\" via u:p@p.io:3128"),
        "Invalid value: \"<redacted>\" via <redacted>@p.io:3128"
    );
}

#[test]
fn replicas_are_given_only_where_they_were_seen() {
    let mut cluster = MemoryCluster::new();
    cluster.create(json!({"name": "gpu-l4"})).unwrap();
    let row = |cluster: &MemoryCluster| {
        let pools = cluster.status().unwrap();
        json!([
            pools.len(),
            pools[0].name,
            pools[0].version,
            pools[0].replicas
        ])
    };
    assert_eq!(
        row(&cluster),
        json!([1, "wc1-gpu-l4", ChartVersion::newest_known(), null])
    );
    cluster.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        "wc1-gpu-l4",
        json!({"spec.replicas": 3}),
    );
    assert_eq!(row(&cluster)[3], 3);
    cluster.forbidden.push("machinepools");
    assert_eq!(row(&cluster)[3], Value::Null);
}

#[test]
fn a_stop_is_an_error_that_says_what_is_missing() {
    let target = MemoryCluster::new().target;
    let stop = gpu_pool_composer::live::status(&target, &Default::default()).unwrap_err();
    let error: Box<dyn std::error::Error + Send + Sync> = stop.into();
    assert!(
        error
            .to_string()
            .starts_with("the decision needs to read clusters"),
        "{error}"
    );
}
