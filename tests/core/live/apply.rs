//! Bringing a request onto the cluster in memory.

use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;

fn with_pool() -> MemoryCluster {
    let mut cluster = MemoryCluster::new();
    cluster.apply(&request(json!({}))).unwrap();
    cluster
}

#[test]
fn a_generated_request_is_applied_once_and_then_changes_nothing() {
    for generated in generate::sample(generate::request(), 30) {
        let changes = json!({"cluster.name": "wc1", "cluster.uid": null, "pools.0.zones": null});
        let mut request = edited(generated, changes);
        request["pools"].as_array_mut().unwrap().truncate(1);
        let mut cluster = MemoryCluster::new();
        if let Some(account) = request["release"]["serviceAccountName"].as_str() {
            cluster.add("v1", "ServiceAccount", account, json!({}));
        }
        let first = cluster.apply(&request).unwrap();
        assert!(!first.is_empty() && !format!("{first:?}").contains(generate::MARK));
        assert!(cluster.apply(&request).unwrap().is_empty(), "{request}");
    }
}

#[test]
fn a_request_that_does_not_fit_the_cluster_is_refused() {
    let applying = |changes: Value| with_pool().apply(&request(changes));
    let stale = json!({"cluster.uid": "00000000-0000-0000-0000-000000000000"});
    assert_refused(applying(stale), "stale-uid", "cluster.uid");
    let unserved = json!({"cluster.ownerApiVersion": "cluster.x-k8s.io/v1alpha4"});
    assert_refused(
        applying(unserved),
        "invalid-value",
        "does not serve this version",
    );
    assert_refused(
        applying(json!({"pools.0.zones": ["eu-central-1b"]})),
        "invalid-value",
        "no node subnet",
    );
    let absent = json!({"pools.0.valuesFrom": [{"kind": "Secret", "name": "absent"}]});
    assert_refused(applying(absent), "not-found", "does not exist");
    let fork = json!({"pools.0.chart.url": "oci://127.0.0.1/fork"});
    assert_refused(applying(fork), "replaces-nodes", "uninstalls it first");
}

#[test]
fn a_pool_is_held_to_the_version_that_the_control_plane_runs() {
    let mut cluster = MemoryCluster::new();
    cluster.edit(
        "KubeadmControlPlane",
        "wc1",
        json!({"status.version": "v1.34.9"}),
    );
    assert_refused(cluster.apply(&request(json!({}))), "version-skew", "1.34.9");
    cluster.forbidden.push("kubeadmcontrolplanes");
    let plan = cluster.apply(&request(json!({}))).unwrap();
    assert_eq!(
        brief(&plan.findings),
        ["warning assumed cluster.controlPlaneVersion"]
    );
}

#[test]
fn nodes_are_replaced_only_when_that_is_allowed() {
    let (mut cluster, t4) = (
        with_pool(),
        request(json!({"pools.0.accelerator": "nvidia-t4"})),
    );
    assert_refused(cluster.apply(&t4), "replaces-nodes", "wc1-gpu-l4");
    cluster.options.allow_node_replacement = true;
    cluster.apply(&t4).unwrap();
    assert_eq!(
        cluster.values("wc1-gpu-l4")["pool"]["accelerator"],
        "nvidia-t4"
    );
}

#[test]
fn an_object_that_is_not_ours_is_neither_changed_nor_deleted() {
    let cases = [
        ("labels.app~kubernetes~io/managed-by", "is foreign"),
        ("labels.giantswarm~io/cluster", "another cluster"),
        ("labels.app~kubernetes~io/name", "not labelled as part of"),
        ("labels.kustomize~toolkit~fluxcd~io/name", "from git"),
        ("labels.helm~toolkit~fluxcd~io/name", "from git"),
        ("annotations.argocd~argoproj~io/tracking-id", "from git"),
    ];
    for (key, words) in cases {
        for kind in ["HelmRelease", "OCIRepository"] {
            let mut cluster = with_pool();
            cluster.options.force = true;
            cluster.edit(
                kind,
                "wc1-gpu-l4",
                json!({format!("metadata.{key}"): "other"}),
            );
            assert_refused(cluster.apply(&request(json!({}))), "not-ours", words);
            assert_refused(cluster.delete("gpu-l4"), "not-ours", words);
        }
    }
}

#[test]
fn an_update_keeps_what_others_added_and_drops_what_we_no_longer_want() {
    let mut cluster = MemoryCluster::new();
    cluster
        .apply(&request(json!({"release.labels.mine": "a"})))
        .unwrap();
    let theirs = json!({"metadata.labels.team": "theirs", "metadata.finalizers": ["finalizers.fluxcd.io"], "spec.maxHistory": 3});
    cluster.edit("HelmRelease", "wc1-gpu-l4", theirs);
    cluster.apply(&request(json!({}))).unwrap();
    let release = cluster.get("HelmRelease", "wc1-gpu-l4");
    let (labels, finalizers) = (
        &release["metadata"]["labels"],
        &release["metadata"]["finalizers"],
    );
    assert_eq!(
        json!([
            labels["team"],
            labels["mine"],
            finalizers,
            release["spec"]["maxHistory"]
        ]),
        json!(["theirs", null, ["finalizers.fluxcd.io"], null])
    );
}

#[test]
fn pools_that_the_request_does_not_mention_stay_and_are_covered() {
    let mut cluster = with_pool();
    let changes = json!({"pools.0.name": "second", "operator.chart.version": "1.3.0", "release.dependsOn": true});
    cluster.apply(&request(changes)).unwrap();
    assert_eq!(
        discovered_pools(cluster.values("wc1-gpu-operator")),
        &json!(["wc1-gpu-l4", "wc1-second"])
    );
    assert_eq!(
        cluster.get("HelmRelease", "wc1-gpu-operator")["spec"]["dependsOn"],
        json!([{"name": "wc1-gpu-l4"}, {"name": "wc1-second"}])
    );
}

#[test]
fn a_companion_from_git_is_reported_instead_of_changed() {
    let mut cluster = MemoryCluster::new();
    cluster
        .apply(&request(json!({"operator.chart.version": "1.3.0"})))
        .unwrap();
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-operator",
        json!({"metadata.labels.kustomize~toolkit~fluxcd~io/name": "apps"}),
    );
    let plan = cluster
        .apply(&request(json!({"pools.0.name": "second"})))
        .unwrap();
    assert_eq!(brief(&plan.findings), ["warning misses-pools operator"]);
    assert_eq!(
        discovered_pools(cluster.values("wc1-gpu-operator")),
        &json!(["wc1-gpu-l4"])
    );
}

#[test]
fn the_secret_goes_with_the_last_credential() {
    let mut cluster = MemoryCluster::new();
    cluster
        .apply(&request(
            json!({"cluster.registryCredentials": {"m.io": {"password": "hunter2"}}}),
        ))
        .unwrap();
    assert!(cluster.owned().contains(&"Secret wc1-gpu-l4-values".into()));
    cluster.apply(&request(json!({}))).unwrap();
    assert_eq!(
        cluster.owned(),
        ["HelmRelease wc1-gpu-l4", "OCIRepository wc1-gpu-l4"]
    );
}

#[test]
fn a_cluster_without_a_uid_cannot_own_a_pool() {
    let mut cluster = MemoryCluster::new();
    cluster.edit("Cluster", "wc1", json!({"metadata.uid": null}));
    let refusal = cluster.apply(&request(json!({}))).unwrap_err();
    assert!(refusal.to_string().contains("uid"), "{refusal}");
    assert!(cluster.owned().is_empty());
}
