//! What the server decides, and a tool's caller does not.

use gpu_pool_composer::live::{Reply, Step, WorkloadAccess};
use serde_json::{Value, from_value, json};
use std::time::Duration;

use super::installation::*;
use crate::fresh_cluster::CA;
use crate::memory_cluster::{MemoryCluster, assert_refused};
use crate::support::edited;
use crate::workload_objects::*;

fn with_options(options: Value) -> Installation {
    let mut it = Installation::new();
    it.management.options = from_value(options).unwrap();
    it
}

#[test]
fn each_of_the_five_settings_reaches_what_it_is_about() {
    let mut it = with_options(json!({
        "tenantServiceAccount": "deployer", "modelsCertificateIssuer": "private-ca", "gpuOperatorDcgmExporter": true,
        "servingCacheClaim": "weights", "clusterOidcClientId": "kubernetes",
    }));
    let refusal = it.create(json!({})).unwrap_err().to_string();
    for missing in ["deployer", "private-ca", "\"kubernetes\""] {
        assert!(refusal.contains(missing), "{refusal}");
    }

    it.management
        .add("v1", "ServiceAccount", "deployer", json!({}));
    it.put([edited(
        issuer(json!([{"http01": {}}])),
        json!({"metadata.name": "private-ca"}),
    )]);
    it.edit_values(json!({"global.controlPlane.oidc.clientId": "kubernetes"}));
    let created = it.create(json!({"cache": true})).unwrap();
    for release in [POOL, SLICE] {
        assert_eq!(
            it.management.get("HelmRelease", release)["spec"]["serviceAccountName"],
            "deployer"
        );
    }
    let (operator, slice) = (
        it.management.values("wc1-gpu-operator"),
        it.management.values(SLICE),
    );
    assert_eq!(operator["gpu-operator"]["dcgmExporter"]["enabled"], true);
    assert!(slice.to_string().contains("private-ca"));
    assert_eq!(slice["modelServing"]["cache"]["pvc"]["name"], "weights");
    assert_eq!(created.cache_claim.unwrap().name, "weights");
    assert!(it.create(json!({})).unwrap().plan.is_empty());
}

#[test]
fn an_empty_account_is_none() {
    let mut it = with_options(json!({"tenantServiceAccount": ""}));
    let _ = it.create(json!({})).unwrap();
    assert!(it.management.get("HelmRelease", POOL)["spec"]["serviceAccountName"].is_null());
}

#[test]
fn who_may_call_the_models_is_an_option_and_no_argument() {
    for key in ["issuerUrl", "clientId", "identitySecret"] {
        let refusal = Installation::new().create(json!({key: "mine"}));
        assert_refused(refusal, "unknown-key", "a setting of the server");
    }
    let mut it = with_options(json!({"clientId": "mine", "identitySecret": "login"}));
    let _ = it.enable(json!({})).unwrap();
    assert_eq!(
        it.management.values(SLICE)["global"]["identity"],
        json!({"issuerUrl": "https://dex.example.io", "clientId": "mine", "existingSecret": "login"})
    );
}

/// The cluster that the run had found when it first read the workload cluster.
fn connected_to(it: &mut Installation, changes: Value) -> Value {
    it.access = WorkloadAccess::OnDemand;
    let (mut run, mut reply) = (it.creation(&call(changes)), Reply::Ready);
    loop {
        match run.next(reply, Duration::ZERO) {
            Step::Read(reads) if reads.iter().any(|read| read.workload) => {
                return json!(run.workload_cluster());
            }
            Step::Done(_) => return Value::Null,
            step => reply = it.reply_to(step),
        }
    }
}

#[test]
fn a_connection_on_demand_is_asked_for_once_the_cluster_is_found() {
    assert_eq!(
        connected_to(&mut Installation::new(), json!({})),
        json!({"name": "wc1", "namespace": "org-acme", "apiServer": "https://api.example.io", "caBundle": CA})
    );
    assert!(connected_to(&mut Installation::new(), json!({"cluster": "wc9"})).is_null());

    let mut blind = Installation::new();
    blind.management.forbidden.push("secrets");
    assert_eq!(
        connected_to(&mut blind, json!({})),
        json!({"name": "wc1", "namespace": "org-acme"})
    );

    let mut own = Installation::new();
    own.management = MemoryCluster::managing_itself();
    assert!(connected_to(&mut own, json!({})).is_null());
}
