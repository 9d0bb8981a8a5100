//! A Giant Swarm installation with one fresh cluster, as far as the live commands read it.

use serde_json::{Value, json};

use crate::command::{Run, gpu_pool};
use crate::rig::*;
use crate::support::*;

pub const CA: &str = "-----BEGIN CERTIFICATE-----\nstand-in\n-----END CERTIFICATE-----\n";

/// The cluster, its organization and model-manager's namespace are all named after the test.
pub struct Installation {
    pub name: &'static str,
    pub namespace: String,
    pub uid: String,
}

pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str, rest: Value) -> Value {
    edited(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}}), rest)
}

fn release(name: &str, kubernetes: &str) -> Value {
    let components = [("kubernetes", kubernetes), ("flatcar", "4459.2.1"), ("os-tooling", "1.26.2")]
        .map(|(name, version)| json!({"name": name, "version": version}));
    object("release.giantswarm.io/v1alpha1", "Release", "", name, json!({"spec.components": components}))
}

pub fn helm_release(namespace: &str, name: &str, rest: Value) -> Value {
    let spec = json!({"spec": {"interval": "10m", "chartRef": {"kind": "OCIRepository", "name": name}}});
    edited(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", namespace, name, spec), rest)
}

impl Installation {
    pub fn new(name: &'static str) -> Self {
        let namespace = organization(name);
        let platform = organization(&format!("{name}-platform"));
        let here = |api_version, kind, name: &str, rest| object(api_version, kind, &namespace, name, rest);
        let cluster = json!({
            "metadata.labels": {"release.giantswarm.io/version": "33.0.0", "giantswarm.io/organization": name},
            "spec.controlPlaneRef": {"apiVersion": "controlplane.cluster.x-k8s.io/v1beta1", "kind": "KubeadmControlPlane", "name": name},
            "spec.infrastructureRef": {"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSCluster", "name": name},
            "spec.clusterNetwork": {"pods": {"cidrBlocks": ["100.64.0.0/12"]}, "services": {"cidrBlocks": ["172.31.0.0/16"]}},
        });
        let subnets = [("eu-west-1a", "nodes"), ("eu-west-1b", "lb")]
            .map(|(zone, role)| json!({"availabilityZone": zone, "tags": {"giantswarm.io/role": role}}));
        let kubeconfig = json!({"clusters": [{"cluster": {"server": "https://api.example.io", "certificate-authority-data": base64(CA)}}], "users": [{"user": {"token": "hunter2"}}]});
        let installation = "global: {managementCluster: gazelle, connectivity: {baseDomain: bottom.example.io, cilium: {ipamMode: eni}}}";
        let identity = json!({"issuerUrl": "https://dex.example.io", "clientId": "models"});
        let stored = apply(&list(&[
            here("cluster.x-k8s.io/v1beta1", "Cluster", name, cluster),
            here(
                "controlplane.cluster.x-k8s.io/v1beta1",
                "KubeadmControlPlane",
                name,
                json!({"spec.version": "v1.33.6"}),
            ),
            here(
                "infrastructure.cluster.x-k8s.io/v1beta2",
                "AWSCluster",
                name,
                json!({"spec.network.subnets": subnets}),
            ),
            here("v1", "ConfigMap", "cluster-app-installation-values", json!({"data": {"values.yaml": installation}})),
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
            here("v1", "Secret", &format!("{name}-kubeconfig"), json!({"stringData.value": kubeconfig.to_string()})),
            here("v1", "Secret", &format!("{name}-teleport-join-token"), json!({})),
            here("v1", "ServiceAccount", "automation", json!({})),
            release("aaa-33.0.0", "1.30.0"),
            release("aws-33.0.0", "v1.33.6"),
            release("aws-34.0.0", "1.34.1"),
            helm_release(&platform, "agent-platform", json!({"spec.values.global.identity": identity})),
        ]));
        Self { name, uid: stored[0]["metadata"]["uid"].as_str().unwrap().into(), namespace }
    }

    pub fn run_as(&self, kubeconfig: &str, command: &str, arguments: &[&str], input: impl ToString) -> Run {
        let platform = format!("{}-platform", self.namespace);
        let which = if command == "apply" { vec!["-"] } else { vec!["--cluster", self.name] };
        gpu_pool(
            &[&[command, "--kubeconfig", kubeconfig, "--model-manager-namespace", &platform], &which[..], arguments]
                .concat(),
            input,
        )
    }

    pub fn run(&self, command: &str, arguments: &[&str]) -> Run {
        self.run_as(&state("kubeconfig"), command, arguments, "")
    }

    pub fn apply(&self, request: &Value, flags: &[&str]) -> Run {
        self.run_as(&state("kubeconfig"), "apply", flags, request)
    }

    /// A request for this cluster.
    pub fn request(&self, changes: Value) -> Value {
        edited(
            request(json!({"cluster.name": self.name, "cluster.organization": self.name, "cluster.uid": self.uid})),
            changes,
        )
    }

    pub fn add(&self, api_version: &str, kind: &str, name: &str, rest: Value) {
        apply(&object(api_version, kind, &self.namespace, name, rest).to_string());
    }

    pub fn kubectl(&self, arguments: &[&str]) {
        tool("kubectl", &[&["-n", &self.namespace], arguments].concat(), "").ok();
    }

    pub fn patch(&self, kind: &str, name: &str, patch: Value) {
        let subresource = if patch.get("status").is_some() && kind == "helmrelease" {
            "--subresource=status"
        } else {
            "--subresource="
        };
        self.kubectl(&["patch", kind, name, "--type=merge", subresource, "-p", &patch.to_string()]);
    }

    /// Everything that carries the cluster's label, the backend included.
    pub fn owned(&self) -> Vec<Value> {
        let selector = format!("giantswarm.io/cluster={}", self.name);
        let found = tool(
            "kubectl",
            &["get", "ocirepositories,secrets,helmreleases,configmaps", "-A", "-l", &selector, "-o", "json"],
            "",
        );
        found.json()["items"].as_array().unwrap().clone()
    }

    /// The same by kind and name, with `*` for the cluster's name.
    pub fn names(&self) -> Vec<String> {
        let name = |object: &Value| {
            format!(
                "{} {}",
                object["kind"].as_str().unwrap(),
                object["metadata"]["name"].as_str().unwrap().replace(self.name, "*")
            )
        };
        self.owned().iter().map(name).collect()
    }

    pub fn release(&self, suffix: &str) -> Value {
        find(&self.owned(), "HelmRelease", &format!("{}-{suffix}", self.name)).clone()
    }

    pub fn backend(&self) -> Value {
        let owned = self.owned();
        documents(
            find(&owned, "ConfigMap", &format!("model-backend-kserve-{}", self.name))["data"]["backend.yaml"]
                .as_str()
                .unwrap(),
        )
        .remove(0)
    }

    /// The pools that the operator covers.
    pub fn covered(&self) -> Value {
        discovered_pools(&self.release("gpu-operator")["spec"]["values"]).clone()
    }
}
