//! An installation, and the rig's second API server as its workload cluster.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::command::Run;
use crate::installation::{Installation, object};
use crate::rig::*;
use crate::workload_objects::*;

/// Nodes and CRDs have no namespace, so the tests take turns.
static WORKLOAD_CLUSTER: Mutex<()> = Mutex::new(());

pub struct TwoClusters {
    pub it: Installation,
    /// Namespaces cannot be deleted here, so each test serves in its own.
    pub serving: String,
    _turn: MutexGuard<'static, ()>,
}

pub fn on_workload(arguments: &[&str], input: &str) -> Run {
    tool(
        "kubectl",
        &[&["--context", "workload"], arguments].concat(),
        input,
    )
}

/// Stores objects on the workload cluster, with their status.
pub fn put(objects: impl IntoIterator<Item = Value>) {
    let mut objects: Vec<Value> = objects.into_iter().collect();
    on_workload(&["apply", "--server-side", "-f", "-"], &list(&objects)).ok();
    if objects
        .iter()
        .any(|it| it["kind"] == "CustomResourceDefinition")
    {
        on_workload(&["wait", "--for=condition=Established", "crd", "--all"], "").ok();
    }
    objects.retain(|it| it["status"].is_object() && it["apiVersion"] != "karpenter.sh/v1");
    if !objects.is_empty() {
        on_workload(
            &["apply", "--server-side", "--subresource=status", "-f", "-"],
            &list(&objects),
        )
        .ok();
    }
}

/// The names of these kinds' objects on the workload cluster.
pub fn names(kinds: &str) -> String {
    on_workload(&["get", kinds, "-A", "-o", "name"], "").ok()
}

impl TwoClusters {
    /// The workload cluster has all that serving needs, and nothing of an earlier test.
    pub fn new(name: &'static str) -> Self {
        let turn = WORKLOAD_CLUSTER
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let it = Installation::new(name);
        it.add(
            "v1",
            "ConfigMap",
            "user-values",
            json!({"data.values": TRUSTING_VALUES}),
        );
        let serving = format!("{name}-models");
        let namespaces =
            ["agent-platform", &serving].map(|it| object("v1", "Namespace", "", it, json!({})));
        put([definitions(), gateway_api(), namespaces.into()].concat());
        put([issuer(json!([{"http01": {}}]))]);
        on_workload(
            &[
                "delete",
                "nodes,nodeclaims,nodepools,pods,deployments,events",
                "--all",
                "-A",
                "--force",
            ],
            "",
        )
        .ok();
        Self {
            it,
            serving,
            _turn: turn,
        }
    }

    pub fn run(&self, command: &str, arguments: &[&str]) -> Run {
        let access = [
            "--workload-context",
            "workload",
            "--serving-namespace",
            &self.serving,
        ];
        self.it.run(command, &[arguments, &access].concat())
    }

    pub fn pool(&self) -> String {
        format!("{}-gpu-l4", self.it.name)
    }
}

/// The errors of a refusal as JSON, each as `<code> <path>`.
pub fn errors(refusal: &Value) -> Vec<String> {
    let findings = refusal["findings"].as_array().unwrap().iter();
    let errors = findings.filter(|it| it["severity"] == "error");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    errors
        .map(|it| format!("{} {}", text(&it["code"]), text(&it["path"])))
        .collect()
}
