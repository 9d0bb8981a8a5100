//! Each pool's phase and steps.

use gpu_pool_composer::live::{Phase, StepState, WorkloadAccess};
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
    it.management
        .add_machine_pool(POOL, condition("Ready", "True", ""));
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
        .add_machine_pool(POOL, condition("Ready", "False", ""));
    assert_eq!(lifecycle(&it), "creating: done inProgress done");
    it.management
        .add_machine_pool(POOL, condition("Available", "True", ""));
    assert_eq!(lifecycle(&it), "ready: done done done");
    assert_eq!(
        it.status().pools[0].steps[1].finished_at.as_deref(),
        Some(A_WHILE_AGO)
    );
    it.put([node_claim(POOL, "aaaaa")]);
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
    for resource in ["nodeclaims", "nodes", "events"] {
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
fn a_claim_that_did_not_launch_or_register_is_a_failure() {
    for kind in ["Launched", "Registered"] {
        let mut it = released(json!({}));
        it.put([edited(
            node_claim(POOL, "aaaaa"),
            condition(kind, "False", "Refused"),
        )]);
        assert_warns(
            &it.status().findings,
            "launch-failed",
            "Refused: why (look at NodeClaim wc1-gpu-l4-aaaaa",
        );
    }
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
        it.management
            .add_machine_pool(POOL, json!({"status.phase": "Running"}));
        if let Some(job) = job {
            it.management
                .add("batch/v1", "Job", "wc1-gpu-l4-prewarm", job);
        }
        it.put(pod.map(|rest| object("v1", "Pod", NAMESPACE, "a", rest)));
        assert_eq!(lifecycle(&it), format!("ready: done done done {state}"));
    }
}
