//! A Giant Swarm installation with one fresh cluster, as far as the live commands read it.

use serde_json::{Value, json};

use crate::command::{Run, gpu_pool};
use crate::fresh_cluster::objects_of;
pub use crate::fresh_cluster::{CA, helm_release, object};
use crate::rig::*;
use crate::support::*;
use crate::workload_objects::provisioned;

/// The cluster, its organization and model-manager's namespace are all named after the test.
pub struct Installation {
    pub name: &'static str,
    pub namespace: String,
    pub uid: String,
}

impl Installation {
    pub fn new(name: &'static str) -> Self {
        let namespace = organization(name);
        let platform = organization(&format!("{name}-platform"));
        let stored = apply(&list(&objects_of(name, &namespace, &platform)));
        Self {
            name,
            uid: stored[0]["metadata"]["uid"].as_str().unwrap().into(),
            namespace,
        }
    }

    pub fn run_as(
        &self,
        kubeconfig: &str,
        command: &str,
        arguments: &[&str],
        input: impl ToString,
    ) -> Run {
        let platform = format!("{}-platform", self.namespace);
        let which = if command == "apply" {
            vec!["-"]
        } else {
            vec!["--cluster", self.name]
        };
        let backend = match command {
            "status" | "snapshot" | "init" => vec![],
            _ => vec!["--model-manager-namespace", &platform],
        };
        gpu_pool(
            &[
                &[command, "--kubeconfig", kubeconfig],
                &backend[..],
                &which[..],
                arguments,
            ]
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
            request(
                json!({"cluster.name": self.name, "cluster.organization": self.name, "cluster.uid": self.uid}),
            ),
            changes,
        )
    }

    pub fn add(&self, api_version: &str, kind: &str, name: &str, rest: Value) {
        apply(&object(api_version, kind, &self.namespace, name, rest).to_string());
    }

    /// Plays Helm and Cluster API for a pool that is set up.
    pub fn add_machine_pool(&self, pool: &str, replicas: u32) {
        let name = format!("{}-{pool}", self.name);
        self.add(
            "cluster.x-k8s.io/v1beta2",
            "MachinePool",
            &name,
            provisioned(replicas),
        );
    }

    pub fn kubectl(&self, arguments: &[&str]) {
        tool(
            "kubectl",
            &[&["-n", &self.namespace], arguments].concat(),
            "",
        )
        .ok();
    }

    /// Moves the cluster to Release 35.
    pub fn upgrade_cluster(&self) {
        let label = json!({"metadata": {"labels": {"release.giantswarm.io/version": "35.0.0"}}});
        self.patch("cluster", self.name, label);
        self.patch(
            "kubeadmcontrolplane",
            self.name,
            json!({"spec": {"version": "v1.35.1"}}),
        );
    }

    pub fn patch(&self, kind: &str, name: &str, patch: Value) {
        let subresource =
            if patch.get("status").is_some() && ["helmrelease", "ocirepository"].contains(&kind) {
                "--subresource=status"
            } else {
                "--subresource="
            };
        self.kubectl(&[
            "patch",
            kind,
            name,
            "--type=merge",
            subresource,
            "-p",
            &patch.to_string(),
        ]);
    }

    /// Writes the status that Flux's controllers wrote in a recorded state, as far as its source and
    /// release are at their first generation.
    pub fn replay(&self, suffix: &str, state: &str) {
        self.replay_at(suffix, &recorded(state), |_| None);
    }

    /// The same as Flux's answer to whatever the source and the release say now.
    pub fn reconcile(&self, suffix: &str, state: &str) {
        self.reconcile_as(suffix, &recorded(state));
    }

    /// The same for some of a recording's objects.
    pub fn reconcile_as(&self, suffix: &str, objects: &[Value]) {
        let (owned, name) = (self.owned(), format!("{}-{suffix}", self.name));
        self.replay_at(suffix, objects, |kind| {
            find(&owned, kind, &name)["metadata"]["generation"].as_u64()
        });
        let annotations = &find(&owned, "HelmRelease", &name)["metadata"]["annotations"];
        let request = &annotations["reconcile.fluxcd.io/resetAt"];
        if request.is_string() {
            let handled = json!({"lastHandledReconcileAt": request, "lastHandledResetAt": request});
            self.patch("helmrelease", &name, json!({"status": handled}));
        }
    }

    fn replay_at(
        &self,
        suffix: &str,
        objects: &[Value],
        generation_of: impl Fn(&str) -> Option<u64>,
    ) {
        for mut object in objects.iter().cloned() {
            let generation = generation_of(object["kind"].as_str().unwrap());
            let status = &mut object["status"];
            if let Some(generation) = generation {
                status["observedGeneration"] = generation.into();
                if let Some(attempted) = status.get_mut("lastAttemptedGeneration") {
                    *attempted = generation.into();
                }
            }
            for condition in status["conditions"].as_array_mut().into_iter().flatten() {
                if let Some(generation) = generation {
                    condition["observedGeneration"] = generation.into();
                }
                condition["lastTransitionTime"] = "2026-01-01T00:00:00Z".into();
            }
            // The recordings are trimmed of fields that Flux's CRDs require.
            for attempt in status["history"].as_array_mut().into_iter().flatten() {
                let required = json!({
                    "name": "a", "namespace": "a", "version": 1, "chartName": "a", "digest": "a",
                    "firstDeployed": "2026-01-01T00:00:00Z", "lastDeployed": "2026-01-01T00:00:00Z",
                });
                *attempt = edited(attempt.take(), required);
            }
            if status["artifact"].is_object() {
                let required = json!({"digest": "sha256:0", "path": "a", "url": "a", "lastUpdateTime": "2026-01-01T00:00:00Z"});
                status["artifact"] = edited(status["artifact"].take(), required);
            }
            status
                .as_object_mut()
                .unwrap()
                .retain(|_, value| !value.is_null());
            let kind = object["kind"].as_str().unwrap().to_lowercase();
            self.patch(
                &kind,
                &format!("{}-{suffix}", self.name),
                json!({"status": object["status"]}),
            );
        }
    }

    /// Everything that carries the cluster's label, the backend included.
    pub fn owned(&self) -> Vec<Value> {
        let selector = format!("giantswarm.io/cluster={}", self.name);
        let found = tool(
            "kubectl",
            &[
                "get",
                "ocirepositories,secrets,helmreleases,configmaps",
                "-A",
                "-l",
                &selector,
                "-o",
                "json",
            ],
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
                object["metadata"]["name"]
                    .as_str()
                    .unwrap()
                    .replace(self.name, "*")
            )
        };
        self.owned().iter().map(name).collect()
    }

    pub fn release(&self, suffix: &str) -> Value {
        find(
            &self.owned(),
            "HelmRelease",
            &format!("{}-{suffix}", self.name),
        )
        .clone()
    }

    pub fn backend(&self) -> Value {
        let owned = self.owned();
        documents(
            find(
                &owned,
                "ConfigMap",
                &format!("model-backend-kserve-{}", self.name),
            )["data"]["backend.yaml"]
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
