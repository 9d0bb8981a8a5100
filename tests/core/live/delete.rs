//! Taking a pool away from the cluster in memory.

use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;

fn with_pools(names: &[&str]) -> MemoryCluster {
    let mut cluster = MemoryCluster::new();
    for name in names {
        cluster.create(json!({"name": name})).unwrap();
    }
    cluster
}

fn add_machine_pool(cluster: &mut MemoryCluster, fields: Value) {
    cluster.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        "wc1-gpu-l4",
        fields,
    );
}

#[test]
fn delete_touches_only_its_target_and_what_lists_it() {
    let mut cluster = with_pools(&["gpu-l4", "gpu-l4-b"]);
    let plan = cluster.delete("gpu-l4").unwrap();
    let writes: Vec<_> = plan
        .objects
        .iter()
        .map(|it| format!("{} {} {}", it.action, it.kind, it.name))
        .collect();
    assert_eq!(
        writes,
        [
            "update ConfigMap model-backend-kserve-wc1",
            "update HelmRelease wc1-agent-platform",
            "update HelmRelease wc1-gpu-operator",
            "delete OCIRepository wc1-gpu-l4",
            "delete HelmRelease wc1-gpu-l4",
        ]
    );
    assert_eq!(cluster.content(), with_pools(&["gpu-l4-b"]).content());
}

#[test]
fn the_last_pool_takes_the_companions_along_wherever_the_run_is_cut_off() {
    let writes = with_pools(&["gpu-l4"])
        .plan_delete(Some("gpu-l4"))
        .unwrap()
        .writes;
    assert_eq!(writes.len(), 7);
    for cut in 0..writes.len() {
        let mut cluster = with_pools(&["gpu-l4"]);
        for write in &writes[..cut] {
            cluster.write(write);
        }
        cluster.delete("gpu-l4").unwrap();
        assert_eq!(
            cluster.content(),
            MemoryCluster::new().content(),
            "cut after write {cut}"
        );
    }
}

#[test]
fn a_slice_that_runs_more_than_serving_stays_with_its_backend() {
    let mut cluster = with_pools(&["gpu-l4"]);
    cluster.edit(
        "HelmRelease",
        "wc1-agent-platform",
        json!({"spec.values.components.kagent.enabled": true}),
    );
    cluster.delete("gpu-l4").unwrap();
    assert_eq!(
        cluster.owned(),
        [
            "ConfigMap model-backend-kserve-wc1",
            "HelmRelease wc1-agent-platform",
            "OCIRepository wc1-agent-platform"
        ]
    );
}

#[test]
fn a_pool_that_has_nodes_or_may_have_goes_only_by_force() {
    let mut busy = with_pools(&["gpu-l4"]);
    let mut blind = busy.clone();
    add_machine_pool(&mut busy, json!({"spec.replicas": 0, "status.replicas": 2}));
    blind.forbidden.push("machinepools");
    for (mut cluster, words) in [(busy, "has 2 replicas"), (blind, "may not read")] {
        assert_refused(cluster.delete("gpu-l4"), "pool-in-use", words);
        cluster.options.force = true;
        let plan = cluster.delete("gpu-l4").unwrap();
        assert_eq!(
            brief(&plan.findings),
            ["warning pool-in-use", "warning orphans-nodes"]
        );
        assert!(cluster.owned().is_empty());
    }
}

#[test]
fn delete_refuses_to_orphan_nodes() {
    let mut cluster = with_pools(&["gpu-l4"]);
    add_machine_pool(&mut cluster, json!({"spec.replicas": 0}));
    assert_refused(
        cluster.delete("gpu-l4"),
        "orphans-nodes",
        "lacks the finalizer",
    );
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4",
        json!({"metadata.finalizers": ["finalizers.fluxcd.io"]}),
    );

    let (mut suspended, mut without_account) = (cluster.clone(), cluster.clone());
    suspended.edit("HelmRelease", "wc1-gpu-l4", json!({"spec.suspend": true}));
    assert_refused(suspended.delete("gpu-l4"), "orphans-nodes", "is suspended");
    without_account.remove("ServiceAccount", "automation");
    assert_refused(
        without_account.delete("gpu-l4"),
        "orphans-nodes",
        "ServiceAccount automation is gone",
    );

    cluster.delete("gpu-l4").unwrap();
    assert_eq!(
        cluster.owned(),
        ["HelmRelease wc1-gpu-l4"],
        "Flux is left to uninstall it"
    );
    assert_refused(
        cluster.apply(&request(json!({}))),
        "conflict",
        "is being deleted",
    );
}

#[test]
fn a_name_that_matches_nothing_is_a_warning() {
    let plan = with_pools(&["gpu-l4"]).delete("gpu-t4").unwrap();
    assert!(
        plan.is_empty() && plan.findings[0].message.contains("wc1-gpu-l4"),
        "{plan:?}"
    );
}

#[test]
fn without_a_name_only_the_backend_of_a_cluster_that_is_gone_is_cleared() {
    let mut cluster = with_pools(&["gpu-l4"]);
    assert_refused(
        cluster.plan_delete(None),
        "missing-key",
        "a pool must be named",
    );
    cluster.remove("Cluster", "wc1");
    let writes = cluster.plan_delete(None).unwrap().writes;
    assert_eq!(
        format!("{writes:?}"),
        "[Write(delete ConfigMap agent-platform/model-backend-kserve-wc1)]"
    );

    cluster.target.namespace = Some("org-other".parse().unwrap());
    assert!(
        cluster.plan_delete(None).unwrap().writes.is_empty(),
        "it is another organization's"
    );
}
