//! What a creation learns from the workload cluster about the operator and serving.

use gpu_pool_composer::live::{Presence, Provider, WorkloadAccess};
use serde_json::{Value, json};

use super::installation::*;
use crate::fresh_cluster::{helm_release, object};
use crate::memory_cluster::{A_WHILE_AGO, MemoryCluster, NAMESPACE, assert_refused, assert_warns};
use crate::support::*;
use crate::workload_objects::*;

#[test]
fn an_operator_on_the_workload_cluster_is_left_alone() {
    let node = |rest| object("v1", "Node", "", "a", rest);
    for (sign, evidence) in [
        (
            object("nvidia.com/v1", "ClusterPolicy", "", "policy", json!({})),
            "ClusterPolicy policy",
        ),
        (
            node(json!({"metadata.labels": {"nvidia.com/gpu.present": "true"}})),
            "Node a",
        ),
        (
            node(json!({"status.allocatable": {"nvidia.com/gpu": "1"}})),
            "Node a",
        ),
        (
            helm_release("flux-system", "gpu-operator", json!({})),
            "HelmRelease flux-system/gpu-operator",
        ),
    ] {
        let mut it = Installation::new();
        it.put([sign]);
        let found = it.create(json!({})).unwrap().gpu_operator;
        assert_eq!(
            (found.status, found.provider),
            (Presence::Present, Some(Provider::Manual))
        );
        assert_eq!(found.evidence, [evidence]);
        assert!(!it.has("wc1-gpu-operator") && it.has(SLICE));
    }
}

#[test]
fn what_a_deleted_pool_leaves_is_no_operator_and_no_serving() {
    let mut it = Installation::new();
    let leaving = json!({"metadata.labels": {"nvidia.com/gpu.present": "true"}, "metadata.deletionTimestamp": A_WHILE_AGO});
    it.put([object("v1", "Node", "", "a", leaving)]);
    it.create(json!({})).unwrap();
    assert!(it.has("wc1-gpu-operator") && it.has(SLICE));

    let second = it.create(json!({"name": "gpu-l4-b"})).unwrap();
    assert_eq!(second.serving.provider, Some(Provider::ClusterManager));
    it.management.edit(
        "HelmRelease",
        SLICE,
        json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
    );
    assert_refused(
        it.create(json!({"name": "gpu-l4-c"})),
        "conflict",
        "is being deleted",
    );
}

#[test]
fn someone_elses_serving_gives_the_presets_and_the_images_to_prefetch() {
    let mut it = Installation::new();
    let published = |name: &str, weights, cpu| {
        let rest = json!({"metadata.labels": {"agent-platform.giantswarm.io/serving-preset": "true"}, "data": {"preset.yaml": preset(name, weights, cpu)}});
        object("v1", "ConfigMap", "theirs", name, rest)
    };
    let puller = json!({
        "metadata.labels": {"agent-platform.giantswarm.io/model-serving-prepull": "true"},
        "spec.template.spec.initContainers": [{"image": "example.io/runtime:v1"}],
    });
    it.put([
        controller(),
        object("apps/v1", "DaemonSet", "theirs", "prepull", puller),
    ]);
    it.put([
        published("small", 9, 2),
        published("wide", 9, 6),
        published("huge", 99, 2),
    ]);

    let result = it.create(json!({"sizes": ["xlarge"]})).unwrap();
    assert!(!it.has(SLICE) && result.serving.status == Presence::Present);
    assert_eq!(
        it.management.values(POOL)["pool"]["prefetchImages"],
        json!(["example.io/runtime:v1"])
    );
    let fit = json!(result.preset_fit);
    let row = |it: &Value| json!([it["preset"], it["size"]]);
    let rows: Value = fit["presets"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(
        json!([fit["origin"], rows]),
        json!([
            "published",
            [["huge", null], ["small", "xlarge"], ["wide", null]]
        ])
    );
    assert_warns(
        &result.plan.findings,
        "preset-too-large",
        "sizes: \"wide\" would stay Pending",
    );
}

#[test]
fn a_cluster_that_cannot_be_read_is_not_taken_to_have_nothing() {
    let mut it = Installation::new();
    it.outage = Some("no route to https://me:hunter2@wc1.example.io");
    let findings = it.create(json!({})).unwrap_err();
    assert_eq!(
        errors(&findings),
        [
            "not-seen gatewayApiCrds",
            "not-seen operator",
            "not-seen serving"
        ]
    );
    assert!(findings.to_string().contains("no route") && !findings.to_string().contains("hunter2"));
    it.create(json!({"operator": false, "serving": false}))
        .unwrap();

    let mut it = Installation::new();
    it.management.unlistable.push("apps");
    let result = it.create(json!({})).unwrap();
    assert_eq!(result.gpu_operator.status, Presence::Unknown);
    assert_warns(
        &result.plan.findings,
        "not-seen",
        "may not read apps in org-acme",
    );
}

#[test]
fn a_connection_to_another_cluster_is_refused() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    let of_another = json!({"metadata.annotations": {"cluster.x-k8s.io/cluster-name": "wc2"}});
    it.put([object("v1", "Node", "", "a", of_another)]);
    assert_refused(it.create(json!({})), "conflict", "belong to \"wc2\"");
    assert_refused(
        it.delete(json!({"force": true})),
        "conflict",
        "belong to \"wc2\"",
    );
}

#[test]
fn the_management_clusters_own_pools_need_no_second_connection() {
    let mut it = Installation::new();
    (it.management, it.access) = (
        MemoryCluster::managing_itself(),
        WorkloadAccess::ManagementCluster,
    );
    assert_eq!(
        it.create(json!({})).unwrap().gpu_operator.status,
        Presence::Absent
    );
    it.put(node(POOL, "aaaaa"));
    it.put([gpu_pod(
        "jobs",
        "training",
        json!({"spec.nodeName": "node-aaaaa"}),
    )]);
    assert_refused(it.delete(json!({})), "pool-in-use", "jobs/training");
}

#[test]
fn the_slice_brings_the_gateway_api_where_it_is_missing_and_keeps_it() {
    let brings_it = |it: &Installation| {
        let tag = &it.management.get("OCIRepository", SLICE)["spec"]["ref"]["tag"];
        json!([
            it.management.values(SLICE)["components"]["gateway-api-crds"]["enabled"],
            tag
        ])
    };
    let (mut it, on) = (
        Installation::with_pools(&["gpu-l4"]),
        json!([true, "4.117.0-rc.2"]),
    );
    assert_eq!(brings_it(&it), json!([null, "4.85.0"]));
    it.workload.remove("CustomResourceDefinition", GATEWAYS);
    it.create(json!({})).unwrap();
    assert_eq!(brings_it(&it), on);
    it.put(gateway_api());
    let kept = it.create(json!({"gatewayApiCrds": false})).unwrap();
    assert_warns(&kept.plan.findings, "doubtful-value", "keeps it");
    assert_eq!(brings_it(&it), on);

    let mut blind = Installation::new();
    blind.workload.forbidden.push("customresourcedefinitions");
    assert_refused(blind.create(json!({})), "not-seen", "Gateway API");
    let too_old = json!({"gatewayApiCrds": true, "servingVersion": "4.90.0"});
    assert_refused(
        blind.create(too_old),
        "key-not-in-chart",
        "gatewayApiCrds: ",
    );
    blind.create(json!({"gatewayApiCrds": true})).unwrap();
    assert_eq!(brings_it(&blind), on);
}

#[test]
fn the_cluster_must_trust_the_issuer_for_the_tokens_audience() {
    let issuer =
        json!({"issuerUrl": "https://dex.example.io", "clientId": "dex-k8s-authenticator"});
    let structured =
        |issuers| json!({"structuredAuthentication": {"enabled": true, "issuers": issuers}});
    for (oidc, is_trusted) in [
        (issuer.clone(), true),
        (
            structured(json!([{"issuerUrl": "https://a.io"}, issuer])),
            true,
        ),
        (edited(issuer.clone(), json!({"clientId": "models"})), false),
        (edited(issuer.clone(), structured(json!([]))), false),
        (json!({}), false),
    ] {
        let mut it = Installation::new();
        let values = json!({"global": {"controlPlane": {"oidc": oidc}}}).to_string();
        it.management
            .edit("ConfigMap", "user-values", json!({"data.values": values}));
        if is_trusted {
            it.create(json!({})).unwrap();
            continue;
        }
        assert_refused(
            it.create(json!({})),
            "issuer-not-trusted",
            "global.controlPlane.oidc",
        );
        it.access = WorkloadAccess::ManagementCluster;
        assert_warns(
            &it.create(json!({})).unwrap().plan.findings,
            "issuer-not-trusted",
            "dex.example.io",
        );
    }
}

#[test]
fn the_cluster_issuer_must_exist_and_have_a_solver_for_the_models_host() {
    for (selector, can_issue) in [
        (json!({}), true),
        (json!({"dnsNames": ["models.wc1.acme.example.io"]}), true),
        (json!({"dnsZones": ["other.io", "acme.example.io"]}), true),
        (json!({"dnsZones": ["me.example.io"]}), false),
        (json!({"dnsNames": ["wc1.acme.example.io"]}), false),
        (json!({"matchLabels": {"a": "b"}}), false),
        (
            json!({"dnsNames": ["other.io"], "dnsZones": ["acme.example.io"]}),
            false,
        ),
    ] {
        let mut it = Installation::new();
        it.put([issuer(json!([{"selector": selector}]))]);
        let refusal = it.create(json!({})).err().map(|findings| errors(&findings));
        assert_eq!(
            refusal,
            (!can_issue).then(|| vec!["no-certificate serving".into()]),
            "{selector}"
        );
    }
    let (mut fresh, mut running) = (Installation::new(), Installation::with_pools(&["gpu-l4"]));
    for it in [&mut fresh, &mut running] {
        it.workload
            .remove("ClusterIssuer", "letsencrypt-giantswarm");
    }
    assert_refused(fresh.create(json!({})), "no-certificate", "does not exist");
    assert_warns(
        &running.create(json!({})).unwrap().plan.findings,
        "no-certificate",
        "does not exist",
    );
    fresh.workload.forbidden.push("clusterissuers");
    assert_warns(
        &fresh.create(json!({})).unwrap().plan.findings,
        "not-seen",
        "certificate is unchecked",
    );
}

#[test]
fn a_serving_namespace_that_was_left_is_taken_back_unless_it_is_being_deleted() {
    let left = |rest| edited(serving_namespace(SERVING, "wc1", NAMESPACE), rest);
    let mut it = Installation::new();
    it.put([left(json!({"metadata.deletionTimestamp": A_WHILE_AGO}))]);
    assert_refused(
        it.create(json!({})),
        "conflict",
        "Namespace model-serving is being deleted",
    );
    it.put([left(
        json!({"metadata.annotations": {"cluster-manager.giantswarm.io/retired": "a"}}),
    )]);
    it.create(json!({})).unwrap();
    assert!(it.workload.get("Namespace", SERVING)["metadata"]["annotations"].is_null());
}
