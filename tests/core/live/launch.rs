//! Whether a pool can launch, going by the live cluster.

use serde_json::json;

use crate::memory_cluster::*;
use crate::support::*;

fn in_region(region: &str) -> MemoryCluster {
    let mut cluster = MemoryCluster::new();
    cluster.edit("AWSCluster", "wc1", json!({"spec.region": region}));
    cluster
}

#[test]
fn the_aws_cluster_tells_the_region() {
    let expected = "warning not-offered pools[0].accelerator".to_owned();
    let mut cluster = in_region("eu-west-1");
    let refused = cluster.plan_create(json!({"name": "gpu-l4"}));
    assert_refused(refused, "not-offered", "accelerator: going by");
    assert_refused(
        cluster.apply(&request(json!({}))),
        "not-offered",
        "eu-west-1",
    );
    cluster.allow("not-offered");
    let created = cluster.plan_create(json!({"name": "gpu-l4"})).unwrap().plan;
    assert_eq!(
        brief(&created.findings)
            .iter()
            .filter(|it| *it == "warning not-offered accelerator")
            .count(),
        1
    );
    assert_eq!(
        brief(&cluster.apply(&request(json!({}))).unwrap().findings),
        [expected.as_str()]
    );

    let snapshot = cluster.snapshot().unwrap();
    assert_eq!(
        brief(snapshot.warnings())
            .iter()
            .filter(|it| **it == expected)
            .count(),
        1
    );
    assert_eq!(
        snapshot.requests()[0].cluster().region().unwrap().as_str(),
        "eu-west-1"
    );
    assert_refused(
        cluster.apply(&request(json!({"cluster.region": "us-east-1"}))),
        "conflict",
        "lies in eu-west-1",
    );
}

#[test]
fn every_live_plan_has_the_cost() {
    let mut cluster = in_region("eu-central-1");
    let ceiling = |plan: &gpu_pool_composer::plan::Plan| {
        [&plan.pools[0].previous_cost, &plan.pools[0].cost]
            .map(|it| it.as_ref().map(|it| it.ceiling_per_month_usd.unwrap()))
    };
    let [None, Some(one)] = ceiling(
        &cluster
            .create(json!({"name": "gpu-l4", "maxGpus": 1}))
            .unwrap(),
    ) else {
        panic!("a new pool has only a cost afterwards");
    };
    let [before, after] = ceiling(&cluster.apply(&request(json!({}))).unwrap());
    assert!(before == Some(one) && (after.unwrap() - 4.0 * one).abs() < 0.03);
    cluster.allow("not-seen");
    assert_eq!(ceiling(&cluster.delete("gpu-l4").unwrap()), [after, None]);
}

#[test]
fn the_releases_cluster_aws_decides_and_not_the_kubernetes_version() {
    let said = |cluster_aws: &str, kubernetes: &str| {
        let mut cluster = MemoryCluster::new();
        cluster.edit(
            "Release",
            "aws-34.5.0",
            json!({"spec.components.1.version": cluster_aws}),
        );
        cluster.edit(
            "KubeadmControlPlane",
            "wc1",
            json!({"spec.version": kubernetes}),
        );
        let changes = json!({"cluster.controlPlaneVersion": kubernetes, "pools.0.machineImage": IMAGE.replace("1.34.10", kubernetes)});
        let applied = cluster.apply(&request(changes));
        applied.map_or_else(|it| it, |it| it.findings).to_string()
    };
    assert!(
        said("6.4.1", "1.34.10").contains("cluster-aws 6.4.1, which lacks the instance profile")
    );
    assert!(said("7.2.5", "1.34.10").contains("installs Karpenter only beside"));
    assert!(said("6.4.1", "1.34.10").starts_with("error[release-too-old]"));
    assert!(said("7.2.5", "1.34.10").starts_with("error[release-too-old]"));
    assert!(!said("unknown", "1.33.6").contains("error"));
    assert_eq!(said("7.3.0", "1.33.6"), "");
    assert!(said("unknown", "1.33.6").contains("going by Kubernetes 1.33.6"));
}

#[test]
fn what_may_not_be_read_is_said() {
    let mut cluster = MemoryCluster::new();
    cluster.forbidden = vec!["releases", "awsclusters"];
    assert_eq!(
        brief(&cluster.apply(&request(json!({}))).unwrap().findings),
        [
            "warning assumed cluster.controlPlaneVersion",
            "warning assumed cluster.region"
        ]
    );
}

#[test]
fn what_is_absent_or_not_understood_is_said_too() {
    let mut absent = MemoryCluster::new();
    absent.remove("Release", "aws-34.5.0");
    absent.remove("AWSCluster", "wc1");
    let mut odd = in_region("Frankfurt");
    odd.edit(
        "Release",
        "aws-34.5.0",
        json!({"spec.components.1.version": "latest"}),
    );
    for mut cluster in [absent, odd] {
        assert_eq!(
            brief(&cluster.apply(&request(json!({}))).unwrap().findings),
            [
                "warning assumed cluster.controlPlaneVersion",
                "warning assumed cluster.region"
            ]
        );
    }
}

#[test]
fn skew_is_said_once_and_of_the_version_that_runs() {
    let mut cluster = MemoryCluster::new();
    cluster.edit(
        "KubeadmControlPlane",
        "wc1",
        json!({"spec.version": "v1.36.0"}),
    );
    let findings = cluster
        .apply(&request(json!({"cluster.controlPlaneVersion": "1.35.0"})))
        .unwrap()
        .findings;
    assert!(
        findings.len() == 1 && findings[0].message.contains("2 minors behind"),
        "{findings}"
    );
}

#[test]
fn sharing_counts_for_pools_and_operators_that_are_there_already() {
    let mut cluster = MemoryCluster::new();
    cluster.apply(&request(json!({}))).unwrap();
    let operator = json!({"chart": {"version": "1.3.0"}, "timeSlicing": {"replicas": 4}});
    let sharing =
        request(json!({"pools.0.name": "single", "pools.0.maxGpus": 1, "operator": operator}));
    let findings = cluster.apply(&sharing).unwrap().findings;
    assert_eq!(
        brief(&findings),
        [
            "warning not-seen cluster",
            "warning sharing-uses-limit operator"
        ]
    );
    assert!(findings[1].message.starts_with("for pool \"wc1-gpu-l4\""));

    let third = cluster
        .apply(&request(json!({"pools.0.name": "third"})))
        .unwrap();
    assert_eq!(
        brief(&third.findings),
        ["warning sharing-uses-limit pools[0].maxGpus"]
    );
    assert_eq!(third.pools[0].summary.as_ref().unwrap().max_nodes, 1);
}
