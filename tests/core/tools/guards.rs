//! Which nodes and models hold a deletion back.

use gpu_pool_composer::live::WorkloadAccess;
use serde_json::{Value, json};

use super::installation::*;
use crate::fresh_cluster::object;
use crate::memory_cluster::{A_WHILE_AGO, assert_refused, assert_warns, writes_of};
use crate::support::edited;
use crate::workload_objects::*;

/// Two pools, of which `gpu-l4` has a replica.
fn running() -> Installation {
    let mut it = Installation::with_pools(&["gpu-l4", "gpu-l4-b"]);
    it.management
        .add_machine_pool(POOL, json!({"spec.replicas": 1}));
    it.management.edit(
        "HelmRelease",
        POOL,
        json!({"metadata.finalizers": ["finalizers.fluxcd.io"]}),
    );
    it
}

fn on_node(rest: Value) -> Value {
    edited(
        gpu_pod("jobs", "training", json!({"spec.nodeName": "node-aaaaa"})),
        rest,
    )
}

#[test]
fn a_busy_node_is_named_with_its_pod_and_force_overrides_it() {
    let gpus = |key: &str| json!([{"name": "a", "resources": {key: {"nvidia.com/gpu": 2}}}]);
    let predictor = json!({"serving.kserve.io/inferenceservice": "a"});
    for rest in [
        json!({}),
        json!({"spec.containers": gpus("requests")}),
        json!({"spec.containers": [], "spec.initContainers": gpus("limits")}),
        json!({"spec.containers": [], "metadata.labels": predictor}),
    ] {
        let mut it = running();
        it.put(
            node(POOL, "aaaaa")
                .into_iter()
                .chain(node(POOL, "bbbbb"))
                .chain([on_node(rest)]),
        );
        let findings = it.delete(json!({})).unwrap_err();
        assert_eq!(errors(&findings), ["pool-in-use name"]);
        assert_refused(Err::<(), _>(findings), "pool-in-use", "Pod jobs/training");
        assert_warns(
            &it.delete(json!({"force": true})).unwrap().plan.findings,
            "pool-in-use",
            "node-aaaaa",
        );
    }
}

#[test]
fn an_idle_node_goes_first_whatever_the_replicas_say() {
    for rest in [
        json!({"status.phase": "Succeeded"}),
        json!({"spec.priority": -10}),
        json!({"metadata.ownerReferences": [{"kind": "DaemonSet"}]}),
        json!({"spec.containers": [{"name": "a"}]}),
        json!({"spec.nodeName": "node-other"}),
    ] {
        let mut it = running();
        it.put(
            node(POOL, "aaaaa")
                .into_iter()
                .chain(node("wc1-gpu-l4-b", "other"))
                .chain([on_node(rest)]),
        );
        let writes = writes_of(&it.delete(json!({})).unwrap().plan);
        assert_eq!(writes[0], "delete NodeClaim wc1-gpu-l4-aaaaa");
        assert_eq!(
            writes.iter().filter(|it| it.contains("NodeClaim")).count(),
            1
        );
    }
}

#[test]
fn a_claim_finds_its_node_by_the_instance_and_one_that_is_leaving_holds_nothing() {
    let mut it = running();
    let [claim, joined] = node(POOL, "aaaaa");
    it.put([
        edited(claim, json!({"status": {"providerID": "aws:///i-1"}})),
        edited(joined, json!({"spec.providerID": "aws:///i-1"})),
        edited(
            node_claim(POOL, "bbbbb"),
            json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
        ),
    ]);
    assert_eq!(
        writes_of(&it.delete(json!({})).unwrap().plan)[0],
        "delete NodeClaim wc1-gpu-l4-aaaaa"
    );
}

#[test]
fn a_node_that_is_launching_has_no_claim_or_was_not_seen_whole_is_busy() {
    let [claim, joined] = node(POOL, "aaaaa");
    for (objects, forbidden, words) in [
        (vec![claim.clone()], "", "is launching a node"),
        (vec![joined.clone()], "", "has no NodeClaim"),
        (
            vec![claim.clone(), joined.clone()],
            "pods",
            "may not read pods",
        ),
        (
            vec![claim.clone(), joined.clone()],
            "nodes",
            "may not read nodes",
        ),
        (vec![claim, joined], "nodeclaims", "may not read nodeclaims"),
    ] {
        let mut it = running();
        it.put(objects);
        it.workload.forbidden.push(forbidden);
        assert_refused(it.delete(json!({})), "pool-in-use", words);
    }
}

#[test]
fn replicas_decide_only_where_the_nodes_cannot_be_seen() {
    running().delete(json!({})).unwrap();
    let [mut unconnected, mut unreachable, mut without_karpenter] = [(); 3].map(|()| running());
    unconnected.access = WorkloadAccess::ManagementCluster;
    unreachable.outage = Some("no route");
    without_karpenter
        .workload
        .remove("CustomResourceDefinition", "nodeclaims.karpenter.sh");
    for (mut it, words) in [
        (unconnected, "was not read"),
        (unreachable, "no route"),
        (without_karpenter, "no Karpenter"),
    ] {
        assert_refused(it.delete(json!({})), "pool-in-use", "has 1 replicas");
        assert_refused(it.delete(json!({})), "pool-in-use", words);
    }
}

#[test]
fn a_model_without_a_node_refuses_unless_it_is_bound_for_another_pool() {
    const LABEL: &str = "giantswarm.io/machine-pool";
    let selector = |pool| json!({"spec.nodeSelector": {LABEL: pool}});
    let term = |operator, pool| json!({"matchExpressions": [{"key": LABEL, "operator": operator, "values": [pool]}]});
    let affinity = |terms| json!({"spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms": terms});
    let other = "wc1-gpu-l4-b";
    for (pod, nominated, waits) in [
        (None, None, true),
        (Some(json!({})), None, true),
        (
            Some(json!({"status.phase": "Failed", "spec.nodeName": "a"})),
            None,
            true,
        ),
        (Some(json!({"spec.nodeName": "elsewhere"})), None, false),
        (Some(selector(POOL)), Some(other), true),
        (Some(selector(other)), None, false),
        (Some(affinity(json!([term("In", other)]))), None, false),
        (
            Some(affinity(json!([term("In", other), term("NotIn", other)]))),
            None,
            true,
        ),
        (Some(json!({})), Some(other), false),
        (Some(json!({})), Some(POOL), true),
    ] {
        let mut it = running();
        it.put([model(SERVING, "qwen")]);
        it.put(pod.clone().map(|rest| predictor(SERVING, "qwen", rest)));
        let nomination = |(time, pool): (&str, &str)| {
            let rest = json!({"involvedObject": {"kind": "Pod", "name": "qwen-pod"}, "reason": "Nominated", "lastTimestamp": time, "message": format!("Pod should schedule on: nodeclaim/{pool}-aaaaa")});
            object("v1", "Event", SERVING, time, rest)
        };
        it.put(
            nominated
                .iter()
                .flat_map(|pool| [("2026", *pool), ("2025", "wc1-gone")])
                .map(nomination),
        );
        let refusal = it
            .delete(json!({}))
            .err()
            .map(|findings| findings.to_string());
        assert_eq!(
            refusal.is_some_and(|it| it.contains("model-serving/qwen")),
            waits,
            "{pod:?} {nominated:?}"
        );
    }
}

#[test]
fn for_the_last_pool_every_model_without_a_node_counts_but_only_model_managers() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.put([edited(
        model(SERVING, "by-hand"),
        json!({"metadata.labels": null}),
    )]);
    assert_warns(
        &it.plan_delete(json!({})).unwrap().result.plan.findings,
        "left-behind",
        "by-hand",
    );
    let elsewhere = json!({"spec.nodeSelector": {"giantswarm.io/machine-pool": "other"}});
    it.put([
        model(SERVING, "qwen"),
        predictor(SERVING, "qwen", elsewhere),
    ]);
    assert_refused(it.delete(json!({})), "model-waiting", "with pod qwen-pod");
    it.workload.forbidden.push("pods");
    assert_refused(it.delete(json!({})), "not-seen", "a model may be waiting");
}

#[test]
fn a_serving_namespace_that_is_only_assumed_is_said() {
    let mut it = Installation::new();
    it.create(json!({"serving": false})).unwrap();
    let warnings = |it: &Installation| it.plan_delete(json!({})).unwrap().result.plan.findings;
    assert!(warnings(&it).is_empty());
    it.management.forbidden.push("configmaps");
    assert_warns(&warnings(&it), "assumed", "only in model-serving");
}

#[test]
fn any_gpu_resource_a_claim_or_do_not_disrupt_makes_a_node_busy() {
    let asks_for = |key: &str| json!([{"name": "a", "resources": {"limits": {key: 1}}}]);
    let protected = json!({"karpenter.sh/do-not-disrupt": "true"});
    let pods = [
        json!({"spec.containers": asks_for("nvidia.com/gpu.shared")}),
        json!({"spec.containers": asks_for("nvidia.com/mig-1g.5gb")}),
        json!({"spec.containers": [], "spec.resourceClaims": [{"name": "gpu"}]}),
        json!({"spec.containers": [], "metadata.annotations": protected}),
        json!({"spec.priority": -10, "metadata.annotations": protected}),
    ];
    let [claim, joined] = node(POOL, "aaaaa");
    let annotated =
        [claim, joined].map(|it| edited(it, json!({"metadata.annotations": protected})));
    for object in pods.map(on_node).into_iter().chain(annotated) {
        let mut it = running();
        it.put(node(POOL, "aaaaa").into_iter().chain([object.clone()]));
        assert_eq!(
            errors(&it.delete(json!({})).unwrap_err()),
            ["pool-in-use name"],
            "{object}"
        );
    }
}

#[test]
fn a_pod_that_runs_does_not_hide_that_another_of_its_model_waits() {
    let pod = |component: &str, node: Option<&str>| {
        let rest = json!({"metadata.name": format!("qwen-{component}"), "spec.nodeName": node, "metadata.labels.app~kubernetes~io/component": format!("llminferenceservice-{component}")});
        predictor(SERVING, "qwen", rest)
    };
    let scheduler = pod("router-scheduler", Some("a-cpu-node"));
    for pods in [
        vec![scheduler.clone()],
        vec![scheduler, pod("workload", None)],
        vec![
            pod("workload", Some("elsewhere")),
            pod("workload-prefill", None),
        ],
    ] {
        let mut it = running();
        it.put(pods.into_iter().chain([model(SERVING, "qwen")]));
        assert_eq!(
            errors(&it.delete(json!({})).unwrap_err()),
            ["model-waiting name"]
        );
    }
}
