//! Taking a pool away from the cluster in memory.

use gpu_pool_composer::live;
use serde_json::json;

use crate::memory_cluster::*;
use crate::support::*;

/// These tests have no access to the workload cluster, and consent to that.
fn with_pools(names: &[&str]) -> MemoryCluster {
    let mut cluster = MemoryCluster::with_pools(names);
    cluster.allow("not-seen");
    cluster
}

#[test]
fn without_workload_access_the_last_pool_beside_a_slice_needs_consent() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4", "gpu-l4-b"]);
    cluster.delete("gpu-l4-b").unwrap();
    cluster.options.force = true;
    assert_refused(cluster.delete("gpu-l4"), "not-seen", "finalizer");
    cluster.allow("not-seen");
    let plan = cluster.delete("gpu-l4").unwrap();
    assert_warns(&plan.findings, "not-seen", "finalizer");
}

#[test]
fn delete_touches_only_its_target_and_what_lists_it() {
    let mut cluster = with_pools(&["gpu-l4", "gpu-l4-b"]);
    let plan = cluster.delete("gpu-l4").unwrap();
    assert_eq!(
        writes_of(&plan),
        [
            "update ConfigMap model-backend-kserve-wc1",
            "update HelmRelease wc1-agent-platform",
            "update HelmRelease wc1-gpu-operator",
            "delete OCIRepository wc1-gpu-l4",
            "delete HelmRelease wc1-gpu-l4",
        ]
    );
    assert_eq!(cluster.content(), with_pools(&["gpu-l4-b"]).content());
}

#[test]
fn the_last_pool_takes_the_companions_along_wherever_the_run_is_cut_off() {
    let writes = with_pools(&["gpu-l4"])
        .plan_delete(Some("gpu-l4"))
        .unwrap()
        .writes;
    assert_eq!(writes.len(), 7);
    for cut in 0..writes.len() {
        let mut cluster = with_pools(&["gpu-l4"]);
        for write in &writes[..cut] {
            cluster.write(write);
        }
        cluster.delete("gpu-l4").unwrap();
        assert_eq!(
            cluster.content(),
            MemoryCluster::new().content(),
            "cut after write {cut}"
        );
    }
}

#[test]
fn a_slice_that_runs_more_than_serving_stays_with_its_backend() {
    let mut cluster = with_pools(&["gpu-l4"]);
    cluster.edit(
        "HelmRelease",
        "wc1-agent-platform",
        json!({"spec.values.components.kagent.enabled": true}),
    );
    cluster.delete("gpu-l4").unwrap();
    assert_eq!(
        cluster.owned(),
        [
            "ConfigMap model-backend-kserve-wc1",
            "HelmRelease wc1-agent-platform",
            "OCIRepository wc1-agent-platform"
        ]
    );
}

#[test]
fn a_pool_that_has_nodes_or_may_have_goes_only_by_force() {
    let mut busy = with_pools(&["gpu-l4"]);
    let mut blind = busy.clone();
    busy.add_machine_pool(
        "wc1-gpu-l4",
        json!({"spec.replicas": 0, "status.replicas": 2}),
    );
    blind.forbidden.push("machinepools");
    for (mut cluster, words) in [(busy, "has 2 replicas"), (blind, "may not read")] {
        assert_refused(cluster.delete("gpu-l4"), "pool-in-use", words);
        cluster.options.force = true;
        assert_refused(cluster.delete("gpu-l4"), "orphans-nodes", "finalizer");
        cluster.allow("orphans-nodes");
        let plan = cluster.delete("gpu-l4").unwrap();
        assert_eq!(
            brief(&plan.findings),
            [
                "warning pool-in-use name",
                "warning orphans-nodes name",
                "warning not-seen cluster"
            ]
        );
        assert!(cluster.owned().is_empty());
    }
}

#[test]
fn delete_refuses_to_orphan_nodes() {
    let mut cluster = with_pools(&["gpu-l4"]);
    cluster.add_machine_pool("wc1-gpu-l4", json!({"spec.replicas": 0}));
    assert_refused(
        cluster.delete("gpu-l4"),
        "orphans-nodes",
        "lacks the finalizer",
    );
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4",
        json!({"metadata.finalizers": ["finalizers.fluxcd.io"]}),
    );

    let (mut suspended, mut without_account) = (cluster.clone(), cluster.clone());
    suspended.edit("HelmRelease", "wc1-gpu-l4", json!({"spec.suspend": true}));
    assert_refused(suspended.delete("gpu-l4"), "orphans-nodes", "is suspended");
    without_account.remove("ServiceAccount", "automation");
    assert_refused(
        without_account.delete("gpu-l4"),
        "orphans-nodes",
        "ServiceAccount automation is gone",
    );

    cluster.delete("gpu-l4").unwrap();
    assert_eq!(
        cluster.owned(),
        ["HelmRelease wc1-gpu-l4"],
        "Flux is left to uninstall it"
    );
    assert_refused(
        cluster.apply(&request(json!({}))),
        "conflict",
        "is being deleted",
    );
}

#[test]
fn a_name_that_matches_nothing_is_refused_and_the_pools_are_named() {
    let mut cluster = with_pools(&["gpu-l4"]);
    assert_refused(cluster.delete("gpu-t4"), "not-found", "[wc1-gpu-l4]");

    // The cluster's own workers have a MachinePool too.
    cluster.add_machine_pool("wc1-workers", json!({}));
    assert_refused(cluster.delete("workers"), "not-found", "wc1-workers");
    let terminating = json!({"metadata.deletionTimestamp": A_WHILE_AGO});
    cluster.add_machine_pool("wc1-gpu-t4", terminating);
    assert!(cluster.delete("gpu-t4").unwrap().is_empty());
}

#[test]
fn without_a_name_only_the_backend_of_a_cluster_that_is_gone_is_cleared() {
    let mut cluster = with_pools(&["gpu-l4"]);
    assert_refused(
        cluster.plan_delete(None),
        "missing-key",
        "a pool must be named",
    );
    cluster.remove("Cluster", "wc1");
    let writes = cluster.plan_delete(None).unwrap().writes;
    assert_eq!(
        format!("{writes:?}"),
        "[Write(delete ConfigMap agent-platform/model-backend-kserve-wc1)]"
    );

    cluster.target.namespace = Some("org-other".parse().unwrap());
    assert_refused(cluster.plan_delete(None), "not-found", "nothing to delete");
}

#[test]
fn a_mistyped_namespace_is_not_a_cluster_that_is_gone() {
    for namespace in ["acme", "org-acne", "default"] {
        for pool in [Some("gpu-l4"), None] {
            let mut cluster = with_pools(&["gpu-l4"]);
            cluster.target.namespace = Some(namespace.parse().unwrap());
            assert_refused(
                cluster.plan_delete(pool),
                "not-found",
                "there is one in org-acme",
            );

            cluster.unlistable.push("clusters");
            assert_refused(
                cluster.plan_delete(pool),
                "not-found",
                &format!("no cluster wc1 in {namespace}"),
            );
        }
    }
}

#[test]
fn a_backend_goes_only_if_no_cluster_of_its_organization_is_left() {
    let mut cluster = with_pools(&["gpu-l4"]);
    cluster.target.namespace = Some(NAMESPACE.parse().unwrap());
    let moved = edited(
        cluster.get("Cluster", "wc1").clone(),
        json!({"metadata.namespace": "unusual"}),
    );
    cluster.remove("Cluster", "wc1");
    cluster.store(moved);
    assert_refused(
        cluster.plan_delete(None),
        "not-found",
        "there is one in unusual",
    );

    cluster.edit(
        "Cluster",
        "wc1",
        json!({"metadata.labels.giantswarm~io/organization": "other"}),
    );
    let plan = cluster.plan_delete(None).unwrap().plan;
    assert_eq!(writes_of(&plan), [format!("delete ConfigMap {BACKEND}")]);
}

#[test]
fn a_full_name_is_refused_with_the_right_one() {
    let mut cluster = with_pools(&["gpu-l4", "wc1-gpu-l4"]);
    cluster.delete("wc1-gpu-l4").unwrap();
    assert_refused(cluster.delete("wc1-gpu-l4"), "not-found", "name it gpu-l4");
    assert_eq!(cluster.content(), with_pools(&["gpu-l4"]).content());
}

#[test]
fn a_pool_is_found_although_its_release_has_another_name() {
    let mut cluster = with_pools(&["gpu-l4"]);
    let release = cluster.get("HelmRelease", "wc1-gpu-l4").clone();
    cluster.remove("HelmRelease", "wc1-gpu-l4");
    cluster.store(edited(release, json!({"metadata.name": "renamed"})));
    let plan = cluster.delete("gpu-l4").unwrap();
    assert!(writes_of(&plan).contains(&"delete HelmRelease renamed".into()));
}

#[test]
fn a_source_that_another_pool_uses_stays() {
    let mut cluster = with_pools(&["gpu-l4", "gpu-l4-b"]);
    cluster.edit(
        "HelmRelease",
        "wc1-gpu-l4-b",
        json!({"spec.chartRef.name": "wc1-gpu-l4"}),
    );
    cluster.delete("gpu-l4").unwrap();
    assert!(cluster.owned().contains(&"OCIRepository wc1-gpu-l4".into()));
}

#[test]
fn a_suspended_companion_is_guarded_like_a_pool() {
    for companion in ["wc1-gpu-operator", "wc1-agent-platform"] {
        let mut cluster = with_pools(&["gpu-l4", "gpu-l4-b"]);
        cluster.edit("HelmRelease", companion, json!({"spec.suspend": true}));
        cluster.delete("gpu-l4-b").unwrap();
        assert_refused(cluster.delete("gpu-l4"), "orphans-nodes", companion);
        cluster.allow("orphans-nodes");
        assert_warns(
            &cluster.delete("gpu-l4").unwrap().findings,
            "orphans-nodes",
            "is suspended",
        );
        assert!(cluster.owned().is_empty());
    }
}

#[test]
fn a_later_run_clears_the_companions_only_if_their_removal_has_begun() {
    let without = |lost: &[&str]| {
        let mut cluster = with_pools(&["gpu-l4"]);
        cluster.remove("OCIRepository", "wc1-gpu-l4");
        for release in lost.iter().chain(&["wc1-gpu-l4"]) {
            cluster.remove("HelmRelease", release);
        }
        cluster
    };
    for lost in [
        &["wc1-agent-platform"][..],
        &["wc1-agent-platform", "wc1-gpu-operator"],
    ] {
        let mut cluster = without(lost);
        cluster.delete("gpu-l4").unwrap();
        assert!(cluster.owned().is_empty(), "{:?}", cluster.owned());
        assert_refused(cluster.delete("gpu-l4"), "not-found", "no pool wc1-gpu-l4");
    }
    for lost in [&[][..], &["wc1-gpu-operator"]] {
        assert_refused(without(lost).delete("gpu-l4"), "not-found", "no pool");
    }

    let mut operator_alone = with_pools(&[]);
    let request = request(json!({"pools": [], "operator.chart.version": "1.3.0"}));
    operator_alone.apply(&request).unwrap();
    assert_refused(operator_alone.delete("gpu-l4"), "not-found", "no pool");
}

#[test]
fn what_may_not_be_read_is_not_left_behind_without_a_word() {
    let login = json!({"cluster.registryCredentials": {"m.io": {"password": "hunter2"}}});
    let mut cluster = MemoryCluster::new();
    cluster.apply(&request(login)).unwrap();
    cluster.forbidden.extend(["secrets", "configmaps"]);
    assert_refused(
        cluster.delete("gpu-l4"),
        "not-seen",
        "Secret wc1-gpu-l4-values",
    );
    cluster.allow("not-seen");
    let unseen = cluster.delete("gpu-l4").unwrap().unseen;
    assert_eq!(unseen, ["Secret wc1-gpu-l4-values", "the backend"]);
}

#[test]
fn a_removal_waits_for_the_slices_components_and_for_what_it_cannot_see() {
    let mut cluster = with_pools(&["gpu-l4"]);
    cluster.delete("gpu-l4").unwrap();
    let [child, ..] = crate::workload_objects::slice_children("wc1", NAMESPACE);
    let name = child["metadata"]["name"].as_str().unwrap().to_owned();
    cluster.add(
        "source.toolkit.fluxcd.io/v1",
        "OCIRepository",
        &name,
        json!({}),
    );
    cluster.store(child);
    cluster.replay(&name, "deleting-uninstall-failed");
    cluster.forbidden.push("machinepools");

    let pool = "gpu-l4".parse().unwrap();
    let removal = cluster.run(live::removal(&cluster.target, &pool));
    let [component, machines] = &removal.unwrap().remaining[..] else {
        panic!("two objects may be left");
    };
    assert!(component.name == name && component.stuck && !component.unseen);
    assert!(component.message.contains("uninstall failed"));
    assert!(machines.kind == "MachinePool" && machines.unseen);
}

#[test]
fn what_crossplane_pulumi_or_terraform_manages_is_not_ours() {
    for (manager, tool) in [
        (
            "provider-kubernetes/helmrelease-org-acme-wc1-gpu-l4",
            "Crossplane",
        ),
        ("crossplane-kubernetes-provider", "Crossplane"),
        ("apiextensions.crossplane.io/composed/1a2b", "Crossplane"),
        ("pulumi-kubernetes-3f1c9a7e", "Pulumi"),
        ("Terraform", "Terraform"),
        ("terraform-provider-kubernetes_v3.1.0", "Terraform"),
    ] {
        let mut cluster = with_pools(&["gpu-l4"]);
        let fields = json!({"metadata.managedFields": [{"manager": "helm-controller"}, {"manager": manager}]});
        cluster.edit("HelmRelease", "wc1-gpu-l4", fields);
        assert_refused(cluster.delete("gpu-l4"), "not-ours", tool);
        assert_refused(cluster.create(json!({"name": "gpu-l4"})), "not-ours", tool);
        assert_refused(cluster.apply(&request(json!({}))), "not-ours", tool);
    }
}

#[test]
fn a_removal_lasts_until_the_release_and_its_machine_pool_are_gone() {
    let remaining = |cluster: &MemoryCluster| {
        let pool = "gpu-l4".parse().unwrap();
        let removal = cluster.run(live::removal(&cluster.target, &pool));
        let remnants = removal.unwrap().remaining.into_iter();
        remnants
            .map(|it| format!("{} {} {}", it.kind, it.name, it.stuck))
            .collect::<Vec<_>>()
    };
    let mut cluster = with_pools(&["gpu-l4"]);
    let held = json!({"metadata.finalizers": ["finalizers.fluxcd.io"]});
    cluster.edit("HelmRelease", "wc1-gpu-operator", held.clone());
    cluster.edit("HelmRelease", "wc1-gpu-l4", held);
    cluster.replay("wc1-gpu-l4", "deleting-uninstall-failed");
    cluster.add_machine_pool("wc1-gpu-l4", json!({}));
    let plan = cluster.delete("gpu-l4").unwrap();
    assert_warns(
        &plan.findings,
        "being-deleted",
        "stuck: Helm uninstall failed",
    );
    assert_eq!(
        remaining(&cluster),
        [
            "HelmRelease wc1-gpu-l4 true",
            "HelmRelease wc1-gpu-operator false",
            "MachinePool wc1-gpu-l4 false"
        ]
    );
    cluster.remove("HelmRelease", "wc1-gpu-l4");
    cluster.remove("HelmRelease", "wc1-gpu-operator");
    assert_eq!(remaining(&cluster), ["MachinePool wc1-gpu-l4 false"]);
    cluster.remove("MachinePool", "wc1-gpu-l4");
    assert!(remaining(&cluster).is_empty());
}

#[test]
fn a_removal_that_outlasts_its_cluster_is_seen_only_in_a_named_namespace() {
    let mut cluster = with_pools(&["gpu-l4"]);
    cluster.replay("wc1-gpu-l4", "deleting-uninstall-failed");
    cluster.remove("Cluster", "wc1");
    let pool = "gpu-l4".parse().unwrap();
    let removal = |cluster: &MemoryCluster| {
        let removal = cluster.run(live::removal(&cluster.target, &pool));
        removal.unwrap()
    };
    let unseen = removal(&cluster);
    assert!(unseen.remaining[0].unseen);
    assert_warns(&unseen.findings, "not-seen", "in no namespace");

    cluster.target.namespace = Some(NAMESPACE.parse().unwrap());
    assert!(removal(&cluster).remaining[0].stuck);
}

#[test]
fn argo_cds_label_protects_a_pool_unless_a_request_has_set_it() {
    let mut cluster = MemoryCluster::new();
    let ours = request(json!({"release.labels": {"app.kubernetes.io/instance": "mine"}}));
    cluster.apply(&ours).unwrap();
    cluster.delete("gpu-l4").unwrap();

    cluster.apply(&request(json!({}))).unwrap();
    let tracked = json!({"metadata.labels.app~kubernetes~io/instance": "pools"});
    cluster.edit("HelmRelease", "wc1-gpu-l4", tracked);
    assert_refused(cluster.delete("gpu-l4"), "not-ours", "Argo CD");
}
