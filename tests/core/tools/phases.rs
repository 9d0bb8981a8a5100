//! Each pool's phase and steps.

use std::time::{Duration, UNIX_EPOCH};

use gpu_pool_composer::live::{self, Phase, StepState, WorkloadAccess};
use serde_json::{Value, json};

use super::installation::*;
use crate::fresh_cluster::object;
use crate::memory_cluster::{A_WHILE_AGO, MemoryCluster, NAMESPACE, assert_warns};
use crate::support::edited;
use crate::workload_objects::*;

const READY: &str = "ready-tag";

fn condition(kind: &str, status: &str, reason: &str) -> Value {
    json!({"status.conditions": [{"type": kind, "status": status, "reason": reason, "message": "why", "lastTransitionTime": A_WHILE_AGO}]})
}

fn released(changes: Value) -> Installation {
    let mut it = Installation::new();
    it.create(changes).unwrap();
    it.management.replay(POOL, READY);
    it.management.add_machine_pool(POOL, provisioned(0));
    it.put([node_pool(POOL)]);
    it
}

/// The phase, and each step's state.
fn lifecycle(it: &Installation) -> String {
    let pool = it.status().pools.remove(0);
    let states: Vec<&str> = pool.steps.iter().map(|step| step.state.as_str()).collect();
    format!("{}: {}", pool.phase.unwrap(), states.join(" "))
}

#[test]
fn a_pool_goes_through_its_phases() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    assert_eq!(lifecycle(&it), "creating: inProgress pending done");
    it.management.replay(POOL, READY);
    it.management
        .add_machine_pool(POOL, json!({"status.phase": "Provisioning"}));
    assert_eq!(lifecycle(&it), "creating: done inProgress done");
    it.management.add_machine_pool(POOL, provisioned(0));
    assert_eq!(lifecycle(&it), "creating: done done pending");
    assert_warns(&it.status().findings, "launch-failed", "it has no NodePool");
    it.put([node_pool(POOL)]);
    assert_eq!(lifecycle(&it), "ready: done done done");
    assert_eq!(
        it.status().pools[0].steps[1].finished_at.as_deref(),
        Some(A_WHILE_AGO)
    );
    it.put([node_claim(POOL, "aaaaa")]);
    let scaling = json!({"status.phase": "ScalingUp", "status.deprecated.v1beta1.conditions.0.status": "False"});
    it.management.edit("MachinePool", POOL, scaling);
    assert_eq!(lifecycle(&it), "scaling: done done inProgress");
    assert!(it.status().findings.is_empty());
    it.put(node(POOL, "aaaaa"));
    it.workload.edit(
        "NodeClaim",
        "wc1-gpu-l4-aaaaa",
        json!({"status.conditions.2.status": "Unknown"}),
    );
    assert_eq!(lifecycle(&it), "scaling: done done inProgress");
    it.put(node(POOL, "aaaaa"));
    assert_eq!(lifecycle(&it), "ready: done done done");
    it.workload.edit(
        "NodeClaim",
        "wc1-gpu-l4-aaaaa",
        json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
    );
    assert_eq!(lifecycle(&it), "scaling: done done inProgress");
    it.management.edit(
        "HelmRelease",
        POOL,
        condition("Ready", "False", "UpgradeFailed"),
    );
    assert_eq!(lifecycle(&it), "failed: failed done inProgress");
    it.management.remove("OCIRepository", POOL);
    assert_eq!(it.status().pools[0].phase, Some(Phase::Removing));
}

#[test]
fn nodes_that_were_not_seen_are_not_called_ready() {
    let mut it = released(json!({}));
    for resource in ["nodeclaims", "nodes", "events", "nodepools"] {
        it.workload.forbidden = vec![resource];
        assert_eq!(lifecycle(&it), "unknown: done done unknown");
        assert_warns(&it.status().findings, "not-seen", resource);
    }
    it.access = WorkloadAccess::ManagementCluster;
    assert_eq!(lifecycle(&it), "unknown: done done unknown");
    assert!(it.status().pools[0].ready && it.status().findings.is_empty());
}

#[test]
fn a_lack_of_capacity_shows_until_a_newer_claim_and_says_what_to_try() {
    for (zones, advice) in [
        (
            json!(["eu-central-1b"]),
            "try another zone (eu-central-1a, eu-central-1c), more sizes",
        ),
        (json!(null), "try more sizes"),
    ] {
        let mut it = released(json!({"zones": zones}));
        it.put([capacity_event("wc1-gpu-l4-b-aaaaa", "2026-03-01T00:00:00Z")]);
        assert_eq!(
            lifecycle(&it),
            "ready: done done done",
            "that is another pool's"
        );

        it.put([capacity_event("wc1-gpu-l4-aaaaa", "2026-02-01T00:00:00Z")]);
        let created = |time| {
            node(POOL, "bbbbb").map(|it| edited(it, json!({"metadata.creationTimestamp": time})))
        };
        it.put(created("2026-01-01T00:00:00Z"));
        assert_eq!(lifecycle(&it), "scaling: done done inProgress");
        assert_warns(&it.status().findings, "launch-failed", advice);
        assert!(
            it.status().pools[0].steps[2]
                .message
                .contains("InsufficientCapacityError")
        );
        it.put(created("2026-02-02T00:00:00Z"));
        assert_eq!(lifecycle(&it), "ready: done done done");
    }
}

#[test]
fn each_launch_failure_has_the_advice_that_helps_against_it() {
    let refused = |reason| {
        edited(
            node_claim(POOL, "aaaaa"),
            condition("Launched", "Unknown", reason),
        )
    };
    let by_ec2 = |code: &str| {
        edited(
            capacity_event("wc1-gpu-l4-aaaaa", A_WHILE_AGO),
            json!({"message": format!("with fleet error(s), {code}: no")}),
        )
    };
    let of_pool = |kind, reason| edited(node_pool(POOL), condition(kind, "False", reason));
    for (object, phase, advice) in [
        (
            refused("Unauthorized"),
            "scaling",
            "service control policies",
        ),
        (refused("AMINotFound"), "scaling", "take an image"),
        (
            refused("InstanceProfileNameInvalid"),
            "scaling",
            "instance profile",
        ),
        (
            refused("UserDataSizeLimitExceeded"),
            "scaling",
            "over EC2's limit",
        ),
        (
            refused("LaunchFailed"),
            "scaling",
            "LaunchFailed: why (look at NodeClaim wc1-gpu-l4-aaaaa",
        ),
        (
            by_ec2("VcpuLimitExceeded"),
            "scaling",
            "quota for on-demand G and VT",
        ),
        (
            by_ec2("InsufficientFreeAddressesInSubnet"),
            "scaling",
            "free some addresses",
        ),
        (by_ec2("Unsupported"), "scaling", "the zone does not offer"),
        (
            of_pool("NodeClassReady", "SubnetsNotFound"),
            "failed",
            "conditions of EC2NodeClass wc1-gpu-l4",
        ),
        (
            of_pool("Ready", "UnhealthyDependents"),
            "failed",
            "conditions of EC2NodeClass",
        ),
        (
            of_pool("NodeRegistrationHealthy", "RegistrationFailed"),
            "scaling",
            "the instance's console",
        ),
    ] {
        let mut it = released(json!({}));
        it.put([object]);
        let status = it.status();
        assert_warns(&status.findings, "launch-failed", advice);
        assert_eq!(
            json!([status.pools[0].phase, status.pools[0].ready]),
            json!([phase, phase != "failed"])
        );
    }
}

#[test]
fn an_instance_that_has_not_joined_after_ten_minutes_is_a_failure() {
    let mut it = released(json!({}));
    it.put([unjoined_claim(POOL, "aaaaa")]);
    let launched = UNIX_EPOCH + Duration::from_secs(1_767_225_600);
    let after = |minutes: u64| {
        let status = live::cluster_status(&it.management.target, None);
        it.run(status.with_time(launched + Duration::from_secs(minutes * 60)))
            .unwrap()
            .findings
    };
    assert!(after(9).is_empty());
    assert_warns(&after(11), "launch-failed", "has not joined the cluster");
}

#[test]
fn what_the_pools_controller_could_not_do_is_shown() {
    let with = |machines: Value, kind: &str, reason: &str| {
        let mut it = released(json!({}));
        it.management.add_machine_pool(POOL, machines);
        it.management.store(edited(
            karpenter_pool(NAMESPACE, POOL, "a"),
            condition(kind, "False", reason),
        ));
        let pool = it.status().pools.remove(0);
        assert!(
            pool.steps[1].message.contains(&format!("{reason}: why")),
            "{pool:?}"
        );
        json!([pool.phase, pool.ready])
    };
    assert_eq!(
        with(
            json!({}),
            "BootstrapDataReady",
            "BootstrapDataSecretNotFound"
        ),
        json!(["creating", true])
    );
    assert_eq!(
        with(
            json!({}),
            "EC2NodeClassCreated",
            "EC2NodeClassCreationFailed"
        ),
        json!(["failed", false])
    );
    assert_eq!(
        with(
            provisioned(1),
            "VersionSkewPolicySatisfied",
            "VersionSkewBlocked"
        ),
        json!(["failed", false])
    );

    let mut it = released(json!({}));
    let mirrored = &condition("InfrastructureReady", "False", "NotReady")["status.conditions"];
    it.management.add_machine_pool(
        POOL,
        json!({"status.deprecated.v1beta1.conditions": mirrored}),
    );
    assert_eq!(
        it.status().pools[0].steps[1].message,
        "the MachinePool is not ready yet: NotReady: why"
    );
    it.management
        .add_machine_pool(POOL, json!({"status.infrastructureReady": true}));
    assert_eq!(lifecycle(&it), "ready: done done done");
}

#[test]
fn the_prewarm_step_tells_a_preempted_placeholder_from_a_failed_one() {
    let crashed =
        json!({"metadata.labels": {"job-name": "wc1-gpu-l4-prewarm"}, "status.phase": "Failed"});
    let preempted = edited(crashed.clone(), condition("DisruptionTarget", "True", ""));
    let gave_up = condition("Failed", "True", "BackoffLimitExceeded");
    for (job, pod, state) in [
        (None, None, StepState::Done),
        (Some(json!({})), None, StepState::InProgress),
        (
            Some(condition("Complete", "True", "")),
            None,
            StepState::Done,
        ),
        (
            Some(condition("Failed", "True", "DeadlineExceeded")),
            None,
            StepState::Failed,
        ),
        (Some(gave_up.clone()), None, StepState::Done),
        (Some(gave_up.clone()), Some(preempted), StepState::Done),
        (Some(gave_up), Some(crashed), StepState::Failed),
    ] {
        let mut it = Installation::new();
        (it.management, it.access) = (
            MemoryCluster::managing_itself(),
            WorkloadAccess::ManagementCluster,
        );
        it.create(json!({"prewarm": true})).unwrap();
        it.management.replay(POOL, READY);
        it.management.add_machine_pool(POOL, provisioned(0));
        it.put([node_pool(POOL)]);
        if let Some(job) = job {
            it.management
                .add("batch/v1", "Job", "wc1-gpu-l4-prewarm", job);
        }
        it.put(pod.map(|rest| object("v1", "Pod", NAMESPACE, "a", rest)));
        assert_eq!(lifecycle(&it), format!("ready: done done done {state}"));
    }
}
