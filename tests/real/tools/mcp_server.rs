//! The life of a cluster's pools, as an MCP client leads it through the Go server.

use serde_json::{Value, json};

use super::charts::push_charts;
use super::examples::five_faults;
use super::mcp_client::McpClient;
use super::teardown::let_flux_work;
use super::two_clusters::*;
use crate::rig::*;
use crate::support::*;
use crate::workload_objects::*;

const CREATE: &str = "create_node_pool";
const DELETE: &str = "delete_node_pool";

fn of_pool(rest: Value) -> Value {
    edited(json!({"cluster": "linked", "name": "gpu-l4"}), rest)
}

fn has_finding(answer: &Value, code: &str) -> bool {
    answer["findings"]
        .as_array()
        .unwrap()
        .iter()
        .any(|it| it["code"] == code)
}

#[test]
#[ignore = "needs .ci/rig, Go and Node"]
fn the_official_client_leads_a_cluster_from_a_dry_run_to_its_deletion() {
    let (both, (registry, digest)) = (TwoClusters::new("linked"), push_charts("linked"));
    let (it, serving, of_cluster) = (&both.it, &*both.serving, json!({"cluster": "linked"}));
    let platform = format!("{}-platform", it.namespace);
    let flags = [
        ["-workload-context", "workload"],
        ["-chart-registry", &registry],
        ["-serving-namespace", serving],
        ["-model-manager-namespace", &platform],
        ["-plain-http", "-gpu-operator-dcgm-exporter"],
    ];
    let mut client = McpClient::start(&state("kubeconfig"), flags.as_flattened());
    assert_eq!(client.tools.len(), 5);
    assert!(
        client
            .tools
            .iter()
            .all(|tool| tool["outputSchema"]["properties"].is_object())
    );

    let as_a_model_asks = json!({"dryRun": true, "namespace": "", "chartVersion": "", "sizes": []});
    let dry_run = client.call(CREATE, &of_pool(as_a_model_asks)).unwrap();
    let source = find(
        dry_run["manifests"].as_array().unwrap(),
        "OCIRepository",
        "linked-gpu-l4",
    );
    assert_eq!(
        source["spec"]["ref"],
        json!({"tag": "0.8.0", "digest": digest})
    );
    assert_eq!(dry_run["presetFit"]["presets"][0]["size"], "xlarge");

    let faults = client.call(CREATE, &of_pool(five_faults())).unwrap_err();
    assert_eq!((errors(&faults).len(), it.owned().len()), (5, 0));

    let created = client.call(CREATE, &of_pool(json!({}))).unwrap();
    assert!(created["manifests"].is_null() && it.owned().len() == 7);
    let operator = &it.release("gpu-operator")["spec"]["values"]["gpu-operator"];
    assert_eq!(operator["dcgmExporter"]["enabled"], true);
    let second = of_pool(json!({"name": "gpu-t4", "accelerator": "nvidia-t4"}));
    client.call(CREATE, &second).unwrap();
    assert_eq!(it.covered(), json!(["linked-gpu-l4", "linked-gpu-t4"]));

    let listed = |client: &mut McpClient, key: &str| -> Value {
        let list = client.call("list_node_pools", &of_cluster).unwrap();
        list["nodePools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|pool| pool[key].clone())
            .collect()
    };
    assert_eq!(
        listed(&mut client, "accelerator"),
        json!(["nvidia-l4", "nvidia-t4"])
    );

    // The cluster is upgraded while a model runs on the first pool.
    let finalizer = json!({"metadata": {"finalizers": ["finalizers.fluxcd.io"]}});
    it.patch("helmrelease", "linked-gpu-l4", finalizer.clone());
    it.patch("helmrelease", "linked-agent-platform", finalizer);
    apply(&list(&slice_children(it.name, &it.namespace)));
    let machines =
        json!({"spec.replicas": 1, "metadata.finalizers": ["machinepool.cluster.x-k8s.io"]});
    it.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        &both.pool(),
        machines,
    );
    put(node(&both.pool(), "aaaaa"));
    put([controller(), config("decode"), model(serving, "qwen")]);
    put([predictor(
        serving,
        "qwen",
        json!({"spec.nodeName": "node-aaaaa"}),
    )]);
    it.upgrade_cluster();

    let behind = client.call(CREATE, &of_pool(json!({}))).unwrap();
    assert!(behind["objects"] == json!([]) && has_finding(&behind, "image-outdated"));
    let without_consent = client.call(CREATE, &of_pool(json!({"followCluster": true})));
    assert_eq!(
        errors(&without_consent.unwrap_err()),
        ["replaces-nodes name"]
    );
    let follow = of_pool(json!({"followCluster": true, "allowNodeReplacement": true}));
    client.call(CREATE, &follow).unwrap();
    assert_eq!(
        listed(&mut client, "kubernetesVersion"),
        json!(["1.35.1", "1.34.10"])
    );

    let refused = &client.call(DELETE, &of_pool(json!({}))).unwrap_err()["refused"];
    assert_eq!(
        json!([refused["nodes"], refused["models"]]),
        json!([["node-aaaaa"], ["qwen"]])
    );
    client
        .call(DELETE, &of_pool(json!({"force": true})))
        .unwrap();
    let_flux_work(&both);
    it.kubectl(&["delete", "machinepool", &both.pool(), "--wait=false"]);
    assert_eq!(
        listed(&mut client, "phase"),
        json!(["creating", "removing"])
    );
    it.patch(
        "machinepool",
        &both.pool(),
        json!({"metadata": {"finalizers": null}}),
    );
    assert_eq!(listed(&mut client, "name"), json!(["linked-gpu-t4"]));

    let served = client
        .call("disable_model_serving", &of_cluster)
        .unwrap_err();
    assert_eq!(served["refused"]["models"], json!(["qwen"]));
    let forced = edited(of_cluster.clone(), json!({"force": true}));
    eventually("serving is gone", || {
        let result = client.call("disable_model_serving", &forced).unwrap();
        let_flux_work(&both);
        result["partial"] == false
    });
    assert_eq!(names("llminferenceservices,llminferenceserviceconfigs"), "");
    assert!(
        it.names()
            .iter()
            .all(|it| it.ends_with("gpu-t4") || it.ends_with("gpu-operator"))
    );

    let enabled = client.call("enable_model_serving", &of_cluster).unwrap();
    assert_eq!(enabled["modelsHost"], "models.linked.acme.example.io");

    // Only the backend lies outside the Cluster's namespace, and so cannot have it as its owner.
    it.kubectl(&["delete", "cluster", it.name]);
    eventually("the releases are collected", || {
        it.names() == ["ConfigMap model-backend-kserve-*"]
    });
    let gone = client.call("list_node_pools", &of_cluster).unwrap_err();
    assert_eq!(errors(&gone), ["not-found cluster"]);
    client
        .call(DELETE, &of_pool(json!({"name": "gpu-t4"})))
        .unwrap();
    assert!(it.owned().is_empty());
}
