//! Adding and changing a pool on the cluster in memory.

use serde_json::{Value, json};

use crate::fresh_cluster::{CA, helm_release};
use crate::memory_cluster::*;
use crate::support::*;

#[test]
fn a_first_pool_comes_with_the_operator_serving_and_the_backend() {
    let mut cluster = MemoryCluster::new();
    cluster.create(json!({"name": "gpu-l4"})).unwrap();
    assert_eq!(
        cluster.owned(),
        [
            "ConfigMap model-backend-kserve-wc1",
            "HelmRelease wc1-agent-platform",
            "HelmRelease wc1-gpu-l4",
            "HelmRelease wc1-gpu-operator",
            "OCIRepository wc1-agent-platform",
            "OCIRepository wc1-gpu-l4",
            "OCIRepository wc1-gpu-operator",
        ]
    );
    let release = cluster.get("HelmRelease", "wc1-gpu-l4");
    assert_eq!(release["metadata"]["ownerReferences"][0]["uid"], UID);
    assert_eq!(release["spec"]["values"]["pool"]["machineImage"], IMAGE);
    assert_eq!(
        cluster.values("wc1-agent-platform")["global"]["identity"]["clientId"],
        "models"
    );
    assert_eq!(cluster.backend(BACKEND)["target"]["caBundle"], CA);
}

#[test]
fn the_backend_is_planned_key_by_key() {
    let mut cluster = MemoryCluster::new();
    cluster.create(json!({"name": "gpu-l4"})).unwrap();
    let plan = cluster
        .create(json!({"name": "gpu-t4", "accelerator": "nvidia-t4"}))
        .unwrap();
    let backend = plan
        .objects
        .iter()
        .find(|it| it.kind == "ConfigMap")
        .unwrap();
    let keys = ["gpuPool", "gpuPools.wc1-gpu-l4", "gpuPools.wc1-gpu-t4"];
    assert_eq!(
        backend.changes,
        keys.map(|key| format!("data[\"backend.yaml\"].spec.kserve.{key}.instances"))
    );
    assert_eq!(
        backend.details[2].new.as_ref().unwrap()[0]["instanceType"],
        "g4dn.xlarge"
    );
    assert!(!plan.to_string().contains("<redacted>"), "{plan}");
}

#[test]
fn create_with_nothing_mentioned_writes_nothing() {
    let mut cluster = MemoryCluster::new();
    let first = json!({"name": "gpu-t4", "accelerator": "nvidia-t4", "maxGpus": 2, "cache": true, "operatorShape": "preinstalled"});
    cluster.create(first).unwrap();
    cluster.edit(
        "KubeadmControlPlane",
        "wc1",
        json!({"spec.version": "v1.35.1"}),
    );
    cluster.edit(
        "Cluster",
        "wc1",
        json!({"metadata.labels.release~giantswarm~io/version": "34.0.0"}),
    );
    assert!(
        cluster
            .plan_create(json!({"name": "gpu-t4"}))
            .unwrap()
            .writes
            .is_empty()
    );
}

#[test]
fn create_again_changes_only_what_is_mentioned() {
    let mut cluster = MemoryCluster::new();
    cluster
        .create(json!({"name": "gpu-l4", "sizes": ["xlarge"]}))
        .unwrap();
    cluster.options.client_id = "other".parse().ok();
    let plan = cluster
        .create(json!({"name": "gpu-l4", "maxGpus": 8}))
        .unwrap();
    let changed: Vec<_> = plan
        .objects
        .iter()
        .flat_map(|object| &object.changes)
        .collect();
    assert_eq!(
        changed,
        [
            "spec.values.pool.maxSize[\"nvidia.com/gpu\"]",
            "spec.values.global.identity.clientId"
        ]
    );
}

#[test]
fn a_second_pool_follows_the_first_and_is_covered_by_the_companions() {
    let mut cluster = MemoryCluster::new();
    cluster
        .create(json!({"name": "first", "chartVersion": "0.7.7", "fluxVersion": "2.7"}))
        .unwrap();
    cluster.create(json!({"name": "second"})).unwrap();
    assert_eq!(
        cluster.get("OCIRepository", "wc1-second")["spec"]["ref"]["tag"],
        "0.7.7"
    );
    assert_eq!(
        cluster.get("HelmRelease", "wc1-second")["spec"]["install"]["strategy"]["name"],
        "RetryOnFailure"
    );
    assert_eq!(
        discovered_pools(cluster.values("wc1-gpu-operator")),
        &json!(["wc1-first", "wc1-second"])
    );
    assert_eq!(
        cluster.values("wc1-agent-platform")["modelServing"]["gpuPool"],
        Value::Null
    );
    assert_eq!(
        cluster.backend(BACKEND)["gpuPools"]
            .as_object()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_floating_pool_is_pinned_to_the_version_that_runs() {
    let mut cluster = MemoryCluster::new();
    cluster.create(json!({"name": "gpu-l4"})).unwrap();
    cluster.edit(
        "OCIRepository",
        "wc1-gpu-l4",
        json!({"spec.ref": {"semver": ">=0.7.0"}}),
    );
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4",
        json!({"status.history": [{"chartVersion": "0.7.9+abc"}]}),
    );
    let plan = cluster.create(json!({"name": "gpu-l4"})).unwrap();
    assert_eq!(
        cluster.get("OCIRepository", "wc1-gpu-l4")["spec"]["ref"],
        json!({"tag": "0.7.9"})
    );
    assert_eq!(
        brief(&plan.findings),
        [NO_CHART_READ, "warning assumed chartVersion"]
    );
}

#[test]
fn a_companion_that_something_else_provides_is_left_out() {
    let mut cluster = MemoryCluster::new();
    let into_wc1 = json!({"spec.kubeConfig.secretRef.name": "wc1-kubeconfig"});
    cluster.store(helm_release(NAMESPACE, "nvidia-gpu-operator", into_wc1));
    let app = json!({"spec.name": "kserve-llmisvc-resources-app", "spec.kubeConfig.secret.name": "wc1-kubeconfig"});
    cluster.add("application.giantswarm.io/v1alpha1", "App", "kserve", app);
    let plan = cluster
        .create(json!({"name": "gpu-l4", "chartVersion": "0.8.0"}))
        .unwrap();
    assert_eq!(
        cluster.owned(),
        [
            "ConfigMap model-backend-kserve-wc1",
            "HelmRelease wc1-gpu-l4",
            "OCIRepository wc1-gpu-l4"
        ]
    );
    assert_eq!(
        brief(&plan.findings),
        [
            NO_CHART_READ,
            "warning already-installed operator",
            "warning already-installed serving"
        ]
    );
}

#[test]
fn the_management_cluster_serves_through_a_local_backend() {
    let mut cluster = MemoryCluster::managing_itself();
    cluster
        .create(json!({"name": "gpu-l4", "prewarm": true}))
        .unwrap();
    assert_eq!(
        cluster.backend("model-backend-kserve")["target"]["cluster"],
        "local"
    );
}

#[test]
fn create_is_refused_where_a_fact_is_missing() {
    let without = |kind: &str, name: &str| {
        let mut cluster = MemoryCluster::new();
        cluster.remove(kind, name);
        cluster.plan_create(json!({"name": "gpu-l4"}))
    };
    assert_refused(
        without("Cluster", "wc1"),
        "not-found",
        "there is no cluster wc1",
    );
    assert_refused(
        without("Release", "aws-34.5.0"),
        "not-found",
        "there is no Release",
    );
    assert_refused(
        without("App", "wc1"),
        "not-found",
        "neither a HelmRelease nor an App",
    );
    assert_refused(
        without("ConfigMap", "user-values"),
        "values-not-at-hand",
        "does not exist",
    );
    assert_refused(
        without("ConfigMap", "cluster-app-installation-values"),
        "missing-key",
        "managementCluster",
    );
    assert_refused(
        without("HelmRelease", "agent-platform"),
        "missing-key",
        "serving needs an identity",
    );
    assert_refused(
        without("Secret", "wc1-kubeconfig"),
        "not-found",
        "address and CA",
    );
    assert_refused(
        without("Secret", "wc1-teleport-join-token"),
        "key-not-in-chart",
        "wc1-teleport-join-token",
    );
}

#[test]
fn a_forbidden_read_is_not_taken_for_an_absent_object() {
    let forbidding = |resource| {
        let mut cluster = MemoryCluster::new();
        cluster.forbidden.push(resource);
        cluster.plan_create(json!({"name": "gpu-l4", "serving": false}))
    };
    for resource in [
        "clusters",
        "helmreleases",
        "ocirepositories",
        "configmaps",
        "releases",
    ] {
        assert_refused(forbidding(resource), "forbidden", resource);
    }
    let blind = forbidding("secrets").unwrap();
    assert_eq!(
        blind.writes[1].object["spec"]["values"]["teleport"],
        Value::Null,
        "Teleport is not turned off"
    );
}

#[test]
fn a_run_that_is_cut_off_after_any_write_is_finished_by_the_next() {
    let pool = json!({"name": "gpu-l4"});
    let mut whole = MemoryCluster::new();
    let writes = whole.create(pool.clone()).unwrap().objects.len();
    for cut in 1..writes {
        let mut cluster = MemoryCluster::new();
        for write in &cluster.plan_create(pool.clone()).unwrap().writes[..cut] {
            cluster.write(write);
        }
        cluster.create(pool.clone()).unwrap();
        assert_eq!(cluster.content(), whole.content(), "cut after write {cut}");
    }
}

#[test]
fn the_slices_fallback_version_is_called_the_oldest_and_not_the_newest() {
    let plan = MemoryCluster::new()
        .create(json!({"name": "gpu-l4"}))
        .unwrap();
    let about_slice = plan
        .findings
        .iter()
        .find(|warning| warning.message.contains("4.85.0"));
    let message = &about_slice.unwrap().message;
    assert!(
        message.contains("the oldest that can serve models"),
        "{message}"
    );
}

#[test]
fn another_organization_never_lends_its_identity() {
    let mut cluster = MemoryCluster::new();
    cluster.remove("HelmRelease", "agent-platform");
    let identity = json!({"issuerUrl": "https://dex.other.io", "clientId": "theirs"});
    let slice = json!({"spec.values.global.identity": identity, "spec.values.gitops.target.kubeConfig": {}});
    for namespace in ["org-other", "elsewhere"] {
        cluster.store(helm_release(namespace, "wc2-agent-platform", slice.clone()));
    }
    let pool = json!({"name": "gpu-l4"});
    assert_refused(
        cluster.plan_create(pool.clone()),
        "missing-key",
        "needs an identity",
    );

    cluster.store(helm_release(NAMESPACE, "wc2-agent-platform", slice));
    cluster.create(pool).unwrap();
    assert_eq!(
        cluster.values("wc1-agent-platform")["global"]["identity"],
        identity
    );
}

#[test]
fn a_pool_is_not_made_over_its_terminating_machine_pool() {
    let mut cluster = MemoryCluster::new();
    cluster.add_machine_pool(
        "wc1-gpu-l4",
        json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
    );
    let pool = json!({"name": "gpu-l4"});
    assert_refused(
        cluster.plan_create(pool.clone()),
        "conflict",
        "still terminating",
    );
    assert_refused(
        cluster.plan_apply(&request(json!({}))),
        "conflict",
        "still terminating",
    );
    assert!(cluster.plan_create(json!({"name": "gpu-l4-b"})).is_ok());

    cluster.forbidden.push("machinepools");
    let blind = cluster.plan_create(pool).unwrap().plan;
    assert_warns(
        &blind.findings,
        "assumed",
        "may not read MachinePool wc1-gpu-l4",
    );
}

#[test]
fn a_node_gets_no_more_pods_than_it_has_addresses() {
    for (mask, max_pods) in [
        (24, json!(null)),
        (25, json!(null)),
        (26, json!(62)),
        (28, json!(14)),
    ] {
        let mut cluster = MemoryCluster::new();
        let values =
            json!({"global": {"connectivity": {"network": {"pods": {"nodeCidrMaskSize": mask}}}}});
        cluster.edit(
            "ConfigMap",
            "user-values",
            json!({"data.values": values.to_string()}),
        );
        cluster.create(json!({"name": "gpu-l4"})).unwrap();
        assert_eq!(
            cluster.values("wc1-gpu-l4")["cluster"]["kubelet"]["maxPods"],
            max_pods
        );
    }
}
