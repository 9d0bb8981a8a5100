//! Whatever is said about a missing or outdated image says how to get the right one.

use gpu_pool_composer::live::{self, CreateArguments};
use gpu_pool_composer::request::Request;
use gpu_pool_composer::{Findings, check};
use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::files::pool_file;
use crate::support::*;

fn with_image(from: &str, to: &str) -> Value {
    json!({"pools.0.machineImage": IMAGE.replace(from, to)})
}

fn faults() -> [Value; 6] {
    [
        json!({"pools.0.machineImage": null}),
        json!({"pools.0.machineImage": "ami-123"}),
        json!({"pools.0.kubernetesVersion": "1.34.9"}),
        with_image("1.34.10", "1.35.1"),
        with_image("1.34.10", "1.33.1"),
        with_image("4593.2.4", "4081.2.1"),
    ]
}

#[track_caller]
fn assert_helps(findings: &Findings, words: &str) {
    assert!(
        findings
            .iter()
            .any(|it| it.help.as_ref().is_some_and(|it| it.contains(words))),
        "{findings}"
    );
}

#[test]
fn offline_it_names_the_parts_of_the_release() {
    for fault in faults() {
        assert_helps(&findings_of(&request(fault)), "os-tooling in its Release");
    }
    let manifests = pool_file(json!({"1.spec.values.pool.machineImage": null}));
    assert_helps(&check(&source(manifests)), "os-tooling in its Release");
}

#[test]
fn live_it_names_the_image() {
    let (cluster, named) = (MemoryCluster::new(), format!("current image is {IMAGE}"));
    for fault in faults() {
        let [file] = source(request(fault));
        let findings = match cluster.run(live::read_requests(&file)) {
            Ok(requests) => {
                cluster
                    .plan_apply(&requests[0].to_json())
                    .unwrap()
                    .plan
                    .findings
            }
            Err(findings) => findings,
        };
        assert_helps(&findings, &named);
    }
    let typed: Request = serde_json::from_value(request(with_image("1.34.10", "1.35.1"))).unwrap();
    let refused = cluster.run(live::apply(std::slice::from_ref(&typed), &cluster.options));
    assert_helps(&refused.unwrap_err(), &named);

    let mut behind = MemoryCluster::new();
    behind
        .apply(&request(with_image("1.34.10", "1.33.1")))
        .unwrap();
    assert_helps(behind.snapshot().unwrap().warnings(), &named);
}

#[test]
fn a_first_request_gives_what_create_would_and_holds_no_credential() {
    let mut cluster = MemoryCluster::new();
    let login = json!({"endpoint": "m.io", "credentials": {"password": "hunter22"}});
    let values = json!({"global": {"components": {"containerd": {"containerRegistries": {"docker.io": [login]}}}}});
    cluster.edit(
        "ConfigMap",
        "user-values",
        json!({"data.values": values.to_string()}),
    );
    let pool = CreateArguments::new("wc1".parse().unwrap(), "gpu-l4".parse().unwrap());
    let first = cluster
        .run(live::first_request(&pool, &cluster.options))
        .unwrap();
    assert_warns(first.warnings(), "secret-withheld", "");
    let text = first.requests()[0].to_commented_yaml("schema.json");
    assert!(
        !text.contains("hunter22") && text.contains("\n  # Named after the cluster's Release."),
        "{text}"
    );

    let mut created = cluster.clone();
    created.create(json!({"name": "gpu-l4"})).unwrap();
    cluster.apply(&text).unwrap();
    assert_eq!(cluster.values("wc1-gpu-l4"), created.values("wc1-gpu-l4"));
    assert_eq!(
        cluster.values("wc1-gpu-operator"),
        created.values("wc1-gpu-operator")
    );

    let second = cluster
        .run(live::first_request(&pool, &cluster.options))
        .unwrap();
    assert!(second.requests()[0].operator().is_none());
}
