//! `apply` passes the guards of a new companion, as `create` does.

use gpu_pool_composer::live::WorkloadAccess;
use serde_json::{Value, json};

use super::installation::*;
use crate::fresh_cluster::object;
use crate::memory_cluster::{A_WHILE_AGO, NAMESPACE, assert_refused, assert_warns};
use crate::support::*;
use crate::workload_objects::*;

fn with_companions(changes: Value) -> Value {
    let companions = json!({"operator.chart.version": "1.3.0", "serving": serving()});
    edited(request(companions), changes)
}

#[test]
fn a_companion_that_something_else_provides_is_refused() {
    let request = with_companions(json!({}));
    let mut it = Installation::new();
    assert!(it.clone().apply(&request).unwrap().findings.is_empty());

    let mut on_workload = it.clone();
    on_workload.put([
        controller(),
        object("nvidia.com/v1", "ClusterPolicy", "", "a", json!({})),
    ]);
    let refusal = on_workload.apply(&request).unwrap_err();
    assert_eq!(
        errors(&refusal),
        ["already-installed operator", "already-installed serving"]
    );

    let app = json!({"spec.name": "gpu-operator", "spec.kubeConfig.secret.name": "wc1-kubeconfig"});
    it.management
        .add("application.giantswarm.io/v1alpha1", "App", "gpus", app);
    it.access = WorkloadAccess::ManagementCluster;
    assert_refused(it.apply(&request), "already-installed", "App org-acme/gpus");
}

#[test]
fn a_slice_that_cannot_work_on_the_cluster_is_refused() {
    let refusal = |prepare: &dyn Fn(&mut Installation), changes: Value| {
        let mut it = Installation::new();
        prepare(&mut it);
        errors(&it.apply(&with_companions(changes)).unwrap_err())
    };
    let untrusted = json!({"serving.identity.issuerUrl": "https://other.example.io"});
    assert_eq!(refusal(&|_| {}, untrusted), ["issuer-not-trusted cluster"]);

    let no_issuer = |it: &mut Installation| {
        it.workload
            .remove("ClusterIssuer", "letsencrypt-giantswarm")
    };
    assert_eq!(refusal(&no_issuer, json!({})), ["no-certificate serving"]);

    let no_gateways =
        |it: &mut Installation| it.workload.remove("CustomResourceDefinition", GATEWAYS);
    assert_eq!(
        refusal(&no_gateways, json!({})),
        ["not-found serving.gatewayApiCrds"]
    );

    let unreadable = |it: &mut Installation| it.workload.forbidden.push("clusterpolicies");
    assert_eq!(refusal(&unreadable, json!({})), ["not-seen operator"]);

    let terminating = |it: &mut Installation| {
        let namespace = serving_namespace(SERVING, "wc1", NAMESPACE);
        it.put([edited(
            namespace,
            json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
        )]);
    };
    assert_eq!(refusal(&terminating, json!({})), ["conflict serving"]);

    let cached = |it: &mut Installation| it.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let elsewhere = json!({"serving.cache": true, "pools.0.zones": ["eu-central-1a"]});
    assert_eq!(refusal(&cached, elsewhere), ["cache-zone serving.cache"]);
}

#[test]
fn a_slice_that_has_brought_the_gateway_api_keeps_it() {
    let mut it = Installation::new();
    it.workload.remove("CustomResourceDefinition", GATEWAYS);
    let newer = with_companions(json!({"serving.chart.version": "4.117.0"}));
    it.apply(&edited(
        newer.clone(),
        json!({"serving.gatewayApiCrds": true}),
    ))
    .unwrap();
    assert_refused(it.apply(&newer), "conflict", "has brought the Gateway API");
}

#[test]
fn a_new_pool_whose_nodes_could_not_boot_is_refused_and_an_old_one_is_warned_of() {
    let (mut it, secret) = (Installation::new(), "wc1-teleport-join-token");
    it.apply(&request(json!({}))).unwrap();
    it.management.remove("Secret", secret);
    let unchanged = it.apply(&request(json!({}))).unwrap();
    assert_warns(&unchanged.findings, "not-found", secret);
    let new = it.apply(&request(json!({"pools.0.name": "gpu-new"})));
    assert_refused(new, "not-found", secret);
}
