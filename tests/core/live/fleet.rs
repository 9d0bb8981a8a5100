//! The state of all clusters' pools.

use gpu_pool_composer::Findings;
use gpu_pool_composer::live::{self, FleetStatus};
use serde_json::{Value, json};

use crate::fresh_cluster::objects_of;
use crate::memory_cluster::*;
use crate::support::*;

fn fleet_of(cluster: &MemoryCluster) -> Result<FleetStatus, Findings> {
    cluster.run(live::fleet_status(None))
}

fn first_pool(cluster: &MemoryCluster) -> Value {
    json!(fleet_of(cluster).unwrap().pools[0])
}

#[test]
fn a_pool_has_its_clusters_facts_and_the_same_verdict_as_in_that_cluster() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.replay("wc1-gpu-l4", "ready-range");
    cluster.add_machine_pool("wc1-gpu-l4", json!({"spec.replicas": 2}));
    let (pool, own) = (first_pool(&cluster), json!(cluster.status().unwrap()[0]));
    for (key, value) in own.as_object().unwrap() {
        assert!(
            pool[key] == *value || key == "phase" || key == "steps",
            "{key}"
        );
    }
    let expected = json!({
        "cluster": "wc1", "accelerator": "nvidia-l4", "kubernetesVersion": "1.34.10", "floating": true, "replicas": 2,
        "skew": {"minorsBehind": 0, "ahead": false}, "currentImage": IMAGE, "companions": ["serving", "operator"],
    });
    assert_eq!(edited(pool.clone(), expected), pool);
    assert!(pool["cost"]["ceilingPerMonthUSD"].as_f64() > Some(4000.0));
    assert_eq!(brief(&fleet_of(&cluster).unwrap().findings), [""; 0]);
}

#[test]
fn a_pool_that_is_ahead_or_on_an_old_image_is_named() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.edit(
        "Release",
        "aws-34.5.0",
        json!({"spec.components.2.version": "4593.2.5"}),
    );
    let findings = fleet_of(&cluster).unwrap().findings;
    assert_warns(
        &findings,
        "image-outdated",
        "current image is flatcar-stable-4593.2.5-",
    );

    cluster.edit(
        "KubeadmControlPlane",
        "wc1",
        json!({"status.version": "v1.34.9"}),
    );
    assert_eq!(first_pool(&cluster)["skew"]["ahead"], true);
    assert_warns(
        &fleet_of(&cluster).unwrap().findings,
        "version-skew",
        "wc1-gpu-l4: ",
    );
}

#[test]
fn what_is_forbidden_or_gone_is_left_out_and_said() {
    let cases = [
        ("clusters", "skew", "may not be listed"),
        ("kubeadmcontrolplanes", "skew", "no control plane"),
        ("releases", "currentImage", "no Release"),
    ];
    for (kind, key, words) in cases {
        let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
        cluster.forbidden.push(kind);
        assert!(first_pool(&cluster).get(key).is_none());
        assert_warns(&fleet_of(&cluster).unwrap().findings, "not-seen", words);
    }
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.remove("Cluster", "wc1");
    assert_warns(
        &fleet_of(&cluster).unwrap().findings,
        "not-found",
        "wc1 in org-acme does not exist",
    );
    cluster.forbidden.push("helmreleases");
    assert_refused(
        fleet_of(&cluster),
        "forbidden",
        "helmreleases across namespaces",
    );
}

#[test]
fn the_reads_do_not_grow_with_the_clusters() {
    let reads_for = |clusters: usize| {
        let mut cluster = MemoryCluster::empty();
        for name in (0..clusters).map(|number| format!("wc{number}")) {
            objects_of(&name, &format!("org-{name}"), "platform")
                .into_iter()
                .for_each(|it| cluster.store(it));
            let request = request(json!({"cluster.name": name, "cluster.organization": name}));
            objects(&composed(&request))
                .into_iter()
                .for_each(|it| cluster.store(it));
        }
        let (fleet, batches) = super::batches::batches(&cluster, live::fleet_status(None));
        (fleet.pools.len(), batches.iter().sum::<usize>())
    };
    assert_eq!([reads_for(2), reads_for(9)], [(2, 8), (9, 8)]);
}
