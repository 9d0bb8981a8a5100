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
    assert_eq!([reads_for(2), reads_for(9)], [(2, 9), (9, 9)]);
}

#[test]
fn an_image_that_is_newer_than_the_releases_is_not_outdated() {
    for newer in [
        IMAGE.replace("4593.2.4", "4600.0.0"),
        IMAGE.replace("1.33.1", "1.33.2"),
    ] {
        let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
        cluster.edit(
            "HelmRelease",
            "wc1-gpu-l4",
            json!({"spec.values.pool.machineImage": newer}),
        );
        assert_eq!(first_pool(&cluster)["imageAge"], "newer");
        assert_eq!(brief(&fleet_of(&cluster).unwrap().findings), [""; 0]);
    }
}

#[test]
fn a_chart_with_a_known_fault_is_flagged_even_behind_a_range() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.replay("wc1-gpu-l4", "ready-range");
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4",
        json!({"status.history.0.chartVersion": "0.7.6+abc"}),
    );
    let findings = fleet_of(&cluster).unwrap().findings;
    assert_warns(&findings, "chart-too-old", "wc1-gpu-l4: before chart 0.7.7");
}

#[test]
fn a_deleted_pool_stays_until_its_machine_pool_is_gone() {
    let mut cluster = MemoryCluster::new();
    let of_chart = |chart: &str| json!({"metadata.labels": {"helm.sh/chart": chart}, "metadata.deletionTimestamp": A_WHILE_AGO, "spec": {"clusterName": "wc1", "replicas": 2}});
    cluster.add_machine_pool("wc1-gpu-l4", of_chart("gpu-node-pool-0.8.0"));
    cluster.add_machine_pool("wc1-workers", of_chart("cluster-aws-7.0.0"));
    assert_eq!(fleet_of(&cluster).unwrap().pools.len(), 1);
    let pool = first_pool(&cluster);
    let expected = json!({"name": "wc1-gpu-l4", "cluster": "wc1", "phase": "removing", "ready": false, "replicas": 2});
    assert_eq!(edited(pool.clone(), expected), pool);
    cluster.forbidden.push("machinepools");
    assert_warns(
        &fleet_of(&cluster).unwrap().findings,
        "not-seen",
        "a deleted pool",
    );
}
