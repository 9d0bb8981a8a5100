//! Our VultrCluster rules against the real API server's, under a CRD made from Modelplane's XRD.

use gpu_pool_composer::check;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::rig::*;
use crate::support::*;

/// A value from each side of every bound. A null removes the key.
fn mutations() -> Vec<Value> {
    let long = |length| "a".repeat(length);
    let pools = |count| {
        (0..count)
            .map(|n| json!({"name": format!("p{n}"), "role": "System", "plan": "vc2"}))
            .collect::<Vec<_>>()
    };
    let counts = json!([null, 0, 1, 3, 1000, 1001, "2", 1.5]);
    let table = json!({
        "spec.region": [null, "", long(32), long(33), "é".repeat(32), 5],
        "spec.kubernetesVersion": [null, "", "v1.36.1", "v1.36.10+1234567", "v1.36.10+12345678"],
        "spec.credentials": [{}, {"type": "ProviderConfig"}, {"type": "Secret"}, {"name": ""}, {"name": long(253)}, {"name": long(254)}, {"key": "a"}],
        "spec.colour": ["red"],
        "spec.nodePools": [null, [], pools(8), pools(9), "none"],
        "spec.nodePools.1.name": [null, "", "gateways", long(40), long(41), "a b"],
        "spec.nodePools.1.role": [null, "System", "CPU"],
        "spec.nodePools.1.plan": [null, "", long(63), long(64)],
        "spec.nodePools.1.gpu": [null, {}, {"acceleratorType": ""}, {"acceleratorType": long(63)}, {"acceleratorType": long(64)}],
        "spec.nodePools.1.nodeCount": counts, "spec.nodePools.1.minNodeCount": counts, "spec.nodePools.1.maxNodeCount": counts,
        "status": [{"secrets": [{"type": "Kubeconfig", "name": "", "key": long(253)}]}, {"secrets": [{"type": "Kubeconfig", "name": "a"}]}],
    });
    table
        .as_object()
        .unwrap()
        .iter()
        .flat_map(|(path, values)| {
            values
                .as_array()
                .unwrap()
                .iter()
                .map(move |value| json!({path: value}))
        })
        .collect()
}

#[test]
#[ignore = "needs .ci/rig and ../shared"]
fn the_server_accepts_what_we_accept() {
    let mut xrd =
        documents(&std::fs::read_to_string(upstream("vultrcluster.xrd.yaml")).unwrap()).remove(0);
    xrd = edited(
        xrd,
        json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec.versions.0.referenceable": null, "spec.versions.0.storage": true}),
    );
    apply(&xrd.to_string());
    eventually("the kind is served", || {
        tool(
            "kubectl",
            &["get", "vultrclusters.infrastructure.modelplane.ai"],
            "",
        )
        .status
            == 0
    });

    let gpus = json!({"name": "gpu", "role": "GPU", "plan": "vcg-l40s", "minNodeCount": 1, "maxNodeCount": 1000, "gpu": {"acceleratorType": "nvidia-l40s"}});
    let base = edited(
        documents(&read("fixtures/vultr-cluster.yaml")).remove(0),
        json!({"spec.nodePools.1": gpus}),
    );
    let within_lists = || {
        select(mutations()).prop_filter("replaces the list", |change| {
            change.get("spec.nodePools").is_none()
        })
    };
    let pairs = generate::sample((within_lists(), within_lists()), 300)
        .into_iter()
        .map(|(first, second)| edited(edited(base.clone(), first), second));
    let clusters = mutations()
        .into_iter()
        .map(|change| edited(base.clone(), change))
        .chain(pairs);
    let clusters: Vec<_> = clusters
        .enumerate()
        .map(|(n, cluster)| edited(cluster, json!({"metadata.name": format!("c{n}")})))
        .collect();

    let stream: String = clusters
        .iter()
        .map(|cluster| format!("---\n{cluster}\n"))
        .collect();
    let stored = tool(
        "kubectl",
        &[
            "apply",
            "--server-side",
            "--validate=strict",
            "--dry-run=server",
            "-o",
            "name",
            "-f",
            "-",
        ],
        &stream,
    )
    .stdout;
    let (mut both_accept, mut both_refuse) = (0, 0);
    for (n, cluster) in clusters.iter().enumerate() {
        match (
            !check(&source(cluster)).has_errors(),
            stored.contains(&format!("/c{n}\n")),
        ) {
            (true, false) => panic!("only the server refuses {cluster}"),
            (true, true) => both_accept += 1,
            (false, is_stored) => both_refuse += usize::from(!is_stored),
        }
    }
    assert!(
        both_accept > 40 && both_refuse > 100,
        "{both_accept} accepted, {both_refuse} refused"
    );
}
