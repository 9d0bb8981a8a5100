//! The state of the pools on the cluster in memory.

use gpu_pool_composer::live;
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

fn in_state(state: &str) -> MemoryCluster {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.replay("wc1-gpu-l4", state);
    cluster.add_machine_pool("wc1-gpu-l4", json!({}));
    cluster
}

#[test]
fn the_releases_word_counts_only_for_the_chart_that_the_source_has() {
    let another_chart = json!({"status.artifact.revision": "0.8.1@sha256:0123"});
    let moments = [
        ("OCIRepository", another_chart, "not released it yet"),
        (
            "OCIRepository",
            json!({"status.artifact": null}),
            "not fetched",
        ),
        (
            "OCIRepository",
            json!({"status.observedGeneration": 0}),
            "not fetched",
        ),
        (
            "OCIRepository",
            json!({"metadata.generation": 2, "spec.suspend": true}),
            "is suspended",
        ),
        (
            "OCIRepository",
            json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
            "being deleted",
        ),
        (
            "HelmRelease",
            json!({"spec.chartRef.name": "gone"}),
            "gone is missing",
        ),
        (
            "HelmRelease",
            json!({"metadata.annotations.reconcile~fluxcd~io/requestedAt": "1"}),
            "look at it again",
        ),
    ];
    for state in ["ready-tag", "install-stalled"] {
        for (kind, change, words) in &moments {
            let mut cluster = in_state(state);
            cluster.edit(kind, "wc1-gpu-l4", change.clone());
            let pool = cluster.status().unwrap().remove(0);
            assert!(
                !pool.ready && !pool.stalled && pool.message.contains(words),
                "{pool:?}"
            );
        }
    }
}

#[test]
fn a_source_that_has_given_up_stalls_its_pool() {
    let mut cluster = in_state("source-failed-new");
    let stalled = json!({"type": "Stalled", "status": "True", "observedGeneration": 1});
    cluster.edit(
        "OCIRepository",
        "wc1-gpu-l4",
        json!({"status.conditions.0": stalled}),
    );
    assert!(cluster.status().unwrap()[0].stalled);
}

#[test]
fn a_digest_that_holds_another_chart_than_its_tag_gets_a_warning() {
    let findings = |state| in_state(state).cluster_status(None).unwrap().findings;
    let words = "has the tag 0.8.1, but its digest holds chart 0.8.0";
    assert_warns(&findings("ready-new-tag-old-digest"), "stale-digest", words);
    for state in [
        "ready-digest",
        "bump-not-yet-fetched",
        "upgrade-failed-retry",
    ] {
        assert!(
            !findings(state).to_string().contains("stale-digest"),
            "{state}"
        );
    }
}

#[test]
fn a_pool_that_flux_made_over_a_terminating_machine_pool_is_given_away() {
    let mut cluster = in_state("reinstall-over-terminating-helm3-defaults");
    cluster.add_machine_pool(
        "wc1-gpu-l4",
        json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
    );
    let pool = cluster.status().unwrap().remove(0);
    assert!(
        !pool.ready && pool.message.contains("is terminating"),
        "{pool:?}"
    );

    cluster.remove("MachinePool", "wc1-gpu-l4");
    let status = cluster.cluster_status(None).unwrap();
    assert_warns(&status.findings, "not-found", "there is no MachinePool");
    assert_eq!(
        json!([status.pools[0].ready, status.pools[0].phase]),
        json!([false, "failed"])
    );
}

#[test]
fn a_ready_pool_whose_machine_pool_cannot_be_read_gets_a_warning() {
    let mut cluster = in_state("ready-tag");
    cluster.forbidden.push("machinepools");
    let findings = cluster.cluster_status(None).unwrap().findings;
    assert_warns(&findings, "assumed", "may not read MachinePool wc1-gpu-l4");
}

#[test]
fn so_does_one_whose_karpenter_machine_pool_cannot_be_read() {
    let mut cluster = in_state("ready-tag");
    cluster.add_machine_pool("wc1-gpu-l4", json!({}));
    cluster.forbidden.push("karpentermachinepools");
    let of_fleet = cluster.run(live::fleet_status(None)).unwrap().findings;
    for findings in [cluster.cluster_status(None).unwrap().findings, of_fleet] {
        assert_warns(
            &findings,
            "assumed",
            "may not read KarpenterMachinePool wc1-gpu-l4",
        );
    }
}

#[test]
fn a_source_of_another_kind_is_said_not_to_be_judged() {
    let mut cluster = in_state("ready-tag");
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4",
        json!({"spec.chartRef.kind": "HelmChart"}),
    );
    let findings = cluster.cluster_status(None).unwrap().findings;
    assert_warns(&findings, "assumed", "only its release is judged");
}

#[test]
fn one_pool_is_shown_to_an_account_that_may_list_nothing() {
    let mut cluster = in_state("ready-tag");
    cluster.create(json!({"name": "gpu-l4-b"})).unwrap();
    cluster.target.namespace = Some(NAMESPACE.parse().unwrap());
    cluster.unlistable = vec![
        "clusters",
        "helmreleases",
        "ocirepositories",
        "machinepools",
    ];
    let status = cluster.cluster_status(Some("gpu-l4")).unwrap();
    assert_eq!((status.pools.len(), status.companions.len()), (1, 2));
    assert!(status.pools[0].ready);
    assert_refused(cluster.cluster_status(None), "forbidden", "helmreleases");
    assert_refused(
        cluster.cluster_status(Some("gpu-t4")),
        "not-found",
        "no pool wc1-gpu-t4",
    );
    assert_refused(
        cluster.cluster_status(Some("wc1-gpu-l4")),
        "not-found",
        "name it gpu-l4",
    );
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
