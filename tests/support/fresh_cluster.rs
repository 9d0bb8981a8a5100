//! The objects of a Giant Swarm installation with one fresh cluster, for the real API server and
//! the one in memory.

use serde_json::{Value, json};

use crate::support::{base64, edited};

pub const CA: &str = "-----BEGIN CERTIFICATE-----\nstand-in\n-----END CERTIFICATE-----\n";

pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str, rest: Value) -> Value {
    edited(
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}}),
        rest,
    )
}

fn release(name: &str, kubernetes: &str) -> Value {
    let components = [
        ("kubernetes", kubernetes),
        ("cluster-aws", "7.8.0"),
        ("flatcar", "4593.2.4"),
        ("os-tooling", "1.33.1"),
    ]
    .map(|(name, version)| json!({"name": name, "version": version}));
    object(
        "release.giantswarm.io/v1alpha1",
        "Release",
        "",
        name,
        json!({"spec.components": components}),
    )
}

pub fn helm_release(namespace: &str, name: &str, rest: Value) -> Value {
    let spec =
        json!({"spec": {"interval": "10m", "chartRef": {"kind": "OCIRepository", "name": name}}});
    edited(
        object(
            "helm.toolkit.fluxcd.io/v2",
            "HelmRelease",
            namespace,
            name,
            spec,
        ),
        rest,
    )
}

/// The Cluster comes first. The agent platform's own release lies in the namespace `platform`.
pub fn objects_of(name: &str, namespace: &str, platform: &str) -> Vec<Value> {
    let here =
        |api_version, kind, name: &str, rest| object(api_version, kind, namespace, name, rest);
    let cluster = json!({
        "metadata.labels": {"release.giantswarm.io/version": "34.5.0", "giantswarm.io/organization": name},
        "spec.controlPlaneRef": {"apiVersion": "controlplane.cluster.x-k8s.io/v1beta1", "kind": "KubeadmControlPlane", "name": name},
        "spec.infrastructureRef": {"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSCluster", "name": name},
        "spec.clusterNetwork": {"pods": {"cidrBlocks": ["100.64.0.0/12"]}, "services": {"cidrBlocks": ["172.31.0.0/16"]}},
    });
    let subnets = [("eu-central-1a", "nodes"), ("eu-central-1b", "lb")].map(
        |(zone, role)| json!({"availabilityZone": zone, "tags": {"giantswarm.io/role": role}}),
    );
    let kubeconfig = json!({"clusters": [{"cluster": {"server": "https://api.example.io", "certificate-authority-data": base64(CA)}}], "users": [{"user": {"token": "hunter2"}}]});
    let installation = "global: {managementCluster: gazelle, connectivity: {baseDomain: \
                        bottom.example.io, cilium: {ipamMode: eni}}}";
    let identity = json!({"issuerUrl": "https://dex.example.io", "clientId": "models"});
    vec![
        here("cluster.x-k8s.io/v1beta1", "Cluster", name, cluster),
        here(
            "controlplane.cluster.x-k8s.io/v1beta1",
            "KubeadmControlPlane",
            name,
            json!({"spec.version": "v1.34.10"}),
        ),
        here(
            "infrastructure.cluster.x-k8s.io/v1beta2",
            "AWSCluster",
            name,
            json!({"spec.region": "eu-central-1", "spec.network.subnets": subnets}),
        ),
        here(
            "v1",
            "ConfigMap",
            "cluster-app-installation-values",
            json!({"data": {"values.yaml": installation}}),
        ),
        here(
            "v1",
            "ConfigMap",
            "user-values",
            json!({"data.values": "global: {connectivity: {baseDomain: acme.example.io}}"}),
        ),
        here(
            "application.giantswarm.io/v1alpha1",
            "App",
            name,
            json!({"spec.userConfig.configMap": {"name": "user-values", "namespace": namespace}}),
        ),
        here(
            "v1",
            "Secret",
            &format!("{name}-kubeconfig"),
            json!({"stringData.value": kubeconfig.to_string()}),
        ),
        here(
            "v1",
            "Secret",
            &format!("{name}-teleport-join-token"),
            json!({}),
        ),
        here("v1", "ServiceAccount", "automation", json!({})),
        release("aaa-34.5.0", "1.30.0"),
        release("aws-34.5.0", "v1.34.10"),
        release("aws-35.0.0", "1.35.1"),
        helm_release(
            platform,
            "agent-platform",
            json!({"spec.values.global.identity": identity}),
        ),
    ]
}
