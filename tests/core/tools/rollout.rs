//! When an upgrade may go on from a pool whose nodes it replaces.

use gpu_pool_composer::live::{
    self, PoolUpgrade, Succession, UpgradeInputs, Upgrading, WorkloadAccess,
};
use gpu_pool_composer::upgrade::UpgradeOptions;
use serde_json::json;

use super::installation::*;
use crate::memory_cluster::A_WHILE_AGO;
use crate::support::*;
use crate::workload_objects::*;

const NEWER: &str = "flatcar-stable-4593.2.5-kube-1.34.10-tooling-1.33.1-gs";

/// A ready pool with the node `old-1`.
fn running() -> Installation {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.management.replay(POOL, "ready-tag");
    it.management.add_machine_pool(POOL, provisioned(1));
    it.put(node(POOL, "old-1").into_iter().chain([node_pool(POOL)]));
    it
}

impl Installation {
    /// Moves the pool to this image, if the upgrade has it in its plan.
    fn move_to(&mut self, image: &str) -> Option<PoolUpgrade> {
        let (mut options, inputs) = (UpgradeOptions::default(), UpgradeInputs::default());
        options.machine_image = image.parse().ok();
        (options.allow_node_replacement, options.allow_downgrade) = (true, true);
        let live = self.management.options.clone();
        let Ok(Upgrading::Planned(mut plan)) =
            self.run(live::plan_upgrade(&options, &inputs, &live))
        else {
            panic!("it is not planned");
        };
        let pool = plan.pools.pop()?;
        self.carry_out(live::upgrade_pool(&pool, &options, &inputs, &live))
            .unwrap();
        Some(pool)
    }

    fn nodes_of(&self, pool: &PoolUpgrade) -> String {
        match self
            .run(live::pool_progress(pool, &self.management.options))
            .unwrap()
            .nodes
        {
            Succession::Waiting {
                message, failure, ..
            } => message + &failure.map(|it| format!("; {it}")).unwrap_or_default(),
            other => format!("{other:?}"),
        }
    }

    fn end_node(&mut self, suffix: &str) {
        self.workload
            .remove("NodeClaim", &format!("{POOL}-{suffix}"));
        self.workload.remove("Node", &format!("node-{suffix}"));
    }
}

#[test]
fn a_pool_is_done_once_its_old_nodes_are_gone_and_the_new_ones_are_ready() {
    let mut it = running();
    let pool = it.move_to(NEWER).unwrap();
    assert_eq!(
        it.nodes_of(&pool),
        "1 old node to go, 0 of 0 new nodes ready",
        "Karpenter has not noticed yet"
    );
    it.put([drifted_claim(POOL, "old-1"), node_claim(POOL, "new-1")]);
    it.end_node("old-1");
    assert_eq!(
        it.nodes_of(&pool),
        "0 old nodes to go, 0 of 1 new node ready"
    );
    for (kind, name, condition) in [
        ("NodeClaim", "wc1-gpu-l4-new-1", 2),
        ("Node", "node-new-1", 0),
    ] {
        it.put(node(POOL, "new-1"));
        it.workload.edit(
            kind,
            name,
            json!({format!("status.conditions.{condition}.status"): "Unknown"}),
        );
        assert_eq!(
            it.nodes_of(&pool),
            "0 old nodes to go, 0 of 1 new node ready"
        );
    }
    it.put(node(POOL, "new-1"));
    assert_eq!(it.nodes_of(&pool), "Done");

    assert!(
        it.move_to(NEWER)
            .is_some_and(|it| it.is_resumed && it.objects.is_empty())
    );
    it.carry_out(live::finish_pool_upgrade(&pool)).unwrap();
    assert!(it.move_to(NEWER).is_none());
}

#[test]
fn a_pool_that_has_lost_its_nodes_is_done_only_if_it_could_launch_one() {
    let mut it = running();
    let pool = it.move_to(NEWER).unwrap();
    it.workload.edit(
        "NodeClaim",
        "wc1-gpu-l4-old-1",
        json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
    );
    assert_eq!(
        it.nodes_of(&pool),
        "0 old nodes to go, 0 of 0 new nodes ready"
    );
    it.end_node("old-1");
    assert_eq!(it.nodes_of(&pool), "Done");
    let unhealthy = conditions(&[("NodeRegistrationHealthy", "False", "RegistrationFailed")]);
    it.workload
        .edit("NodePool", POOL, json!({"status.conditions": unhealthy}));
    assert!(it.nodes_of(&pool).ends_with("; RegistrationFailed"));
}

#[test]
fn nodes_that_cannot_be_seen_are_not_done_unless_there_is_none() {
    let mut it = running();
    it.access = WorkloadAccess::ManagementCluster;
    let pool = it.move_to(NEWER).unwrap();
    assert!(it.nodes_of(&pool).starts_with("Unseen"));

    // With access in a later run, the age of a node tells whether it is old.
    it.access = WorkloadAccess::Connected;
    it.management.edit(
        "HelmRelease",
        POOL,
        json!({"status.history.0.lastDeployed": "2026-06-01T00:00:00Z"}),
    );
    for (created, outcome) in [
        (A_WHILE_AGO, "1 old node"),
        ("2026-06-01T00:05:00Z", "Done"),
    ] {
        it.workload.edit(
            "NodeClaim",
            "wc1-gpu-l4-old-1",
            json!({"metadata.creationTimestamp": created}),
        );
        assert!(it.nodes_of(&pool).starts_with(outcome));
    }

    let mut idle = running();
    idle.access = WorkloadAccess::ManagementCluster;
    idle.management.add_machine_pool(POOL, provisioned(0));
    let pool = idle.move_to(NEWER).unwrap();
    assert_eq!(idle.nodes_of(&pool), "Done");
    assert!(idle.move_to(NEWER).is_none());
}

#[test]
fn on_the_way_back_the_nodes_that_were_never_replaced_stay() {
    for has_drifted in [false, true] {
        let mut it = running();
        it.move_to(NEWER);
        it.put(has_drifted.then(|| drifted_claim(POOL, "old-1")));
        it.put([unjoined_claim(POOL, "new-1")]);
        let back = it.move_to(IMAGE).unwrap();
        assert_eq!(
            it.nodes_of(&back).starts_with("1 old node to go"),
            has_drifted
        );
        it.put(node(POOL, "old-1"));
        assert_eq!(
            it.nodes_of(&back),
            if has_drifted { "Done" } else { "Undrifted" }
        );
    }
}

#[test]
fn a_pool_that_was_put_back_by_other_means_holds_no_upgrade_up() {
    let mut it = running();
    it.move_to(NEWER);
    it.management.edit(
        "HelmRelease",
        POOL,
        json!({"spec.values.pool.machineImage": IMAGE}),
    );
    assert!(it.move_to(IMAGE).is_none());
}
