//! A pool whose release says something else than it runs, as after a rollback.

use gpu_pool_composer::live;
use gpu_pool_composer::plan::{Impact, RenderOutput, RenderOutputs};
use gpu_pool_composer::request::Request;
use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;
use crate::workload_objects::karpenter_pool;

const POOL: &str = "wc1-gpu-l4";

/// A default pool with a node, on which this change of its request has ended in this state.
fn after(change: &Value, state: &str) -> MemoryCluster {
    let mut cluster = MemoryCluster::new();
    cluster.apply(&request(change.clone())).unwrap();
    cluster.replay(POOL, state);
    let machines = json!({"spec.replicas": 1, "spec.template.spec.bootstrap.configRef.name": "a"});
    cluster.add_machine_pool(POOL, machines);
    cluster.store(karpenter_pool(NAMESPACE, POOL, IMAGE));
    cluster
}

fn rolled_back(change: &Value) -> MemoryCluster {
    after(change, "image-upgrade-rolled-back")
}

fn with_other_limit(change: &Value) -> Value {
    edited(request(change.clone()), json!({"pools.0.maxGpus": 8}))
}

#[test]
fn any_change_sets_off_what_was_rolled_back_and_the_request_that_runs_is_harmless() {
    for change in [
        json!({"pools.0.accelerator": "nvidia-t4"}),
        json!({"pools.0.machineImage": IMAGE.replace("4593.2.4", "4593.2.5")}),
        json!({"pools.0.sizes": ["8xlarge"]}),
        json!({"pools.0.volumes.root": "50Gi"}),
        json!({"pools.0.volumes.log": "50Gi"}),
        json!({"pools.0.volumes.libSource": "ebs"}),
    ] {
        let cluster = rolled_back(&change);
        let slower = edited(request(change.clone()), json!({"release.interval": "1h"}));
        for other in [with_other_limit(&change), slower] {
            assert_refused(cluster.plan_apply(&other), "replaces-nodes", POOL);
        }
        let back = cluster.plan_apply(&request(json!({}))).unwrap();
        assert_eq!(
            (back.plan.impact(), back.writes.len()),
            (Impact::None, 1),
            "{change}"
        );

        let again = cluster.plan_apply(&request(change)).unwrap();
        assert!(again.writes.is_empty() && !again.plan.to_string().contains("No changes"));
        assert_warns(
            &again.plan.findings,
            "not-deployed",
            "Flux has not deployed",
        );
    }
}

#[test]
fn each_state_in_which_flux_is_held_back_goes_by_the_objects() {
    let change = json!({"pools.0.accelerator": "nvidia-t4"});
    let mut untried = after(&change, "source-failed-release-noticed");
    untried.edit(
        "HelmRelease",
        POOL,
        json!({"status.lastAttemptedGeneration": 0}),
    );
    let states = [
        "upgrade-failed-before-rollback",
        "upgrade-timed-out-rollback-failed",
        "reconciling-upgrade",
        "suspended",
    ];
    for cluster in states
        .map(|it| after(&change, it))
        .into_iter()
        .chain([untried])
    {
        assert_refused(
            cluster.plan_apply(&with_other_limit(&change)),
            "replaces-nodes",
            "pool.accelerator",
        );
    }
    for state in ["ready-tag", "updated-not-yet-seen", "install-stalled"] {
        let plan = after(&change, state)
            .plan_apply(&with_other_limit(&change))
            .unwrap()
            .plan;
        assert_eq!(plan.impact(), Impact::InPlace, "{state}");
    }
}

#[test]
fn where_the_objects_do_not_tell_it_says_so_and_asks_for_consent() {
    let change = json!({"pools.0.accelerator": "nvidia-t4"});
    let [mut missing, mut forbidden] = [(); 2].map(|()| rolled_back(&change));
    missing.remove("KarpenterMachinePool", POOL);
    forbidden.forbidden.push("karpentermachinepools");
    let of_bootstrap = json!({"cluster.registryMirrors": {"docker.io": ["m.io"]}});
    for (mut cluster, change) in [
        (missing, &change),
        (forbidden, &change),
        (rolled_back(&of_bootstrap), &of_bootstrap),
    ] {
        let wanted = with_other_limit(change);
        assert_refused(
            cluster.plan_apply(&wanted),
            "may-replace-nodes",
            "not fully known",
        );
        cluster.allow("may-replace-nodes");
        assert_warns(
            &cluster.plan_apply(&wanted).unwrap().plan.findings,
            "cannot-tell",
            POOL,
        );
    }
}

#[test]
fn a_render_holds_the_bootstrap_against_the_one_on_the_cluster() {
    let cluster = rolled_back(&json!({"pools.0.accelerator": "nvidia-t4"}));
    let requests = Request::read(&source(request(json!({})))[0]).unwrap();
    let applied = |bootstrap: &str| {
        let printed = edited(
            cluster.get("MachinePool", POOL).clone(),
            json!({"spec.template.spec.bootstrap.configRef.name": bootstrap}),
        );
        let mut outputs = RenderOutputs::default();
        for job in cluster
            .run(live::render_jobs(&requests, &cluster.options))
            .unwrap()
        {
            let output = RenderOutput::new("pool", true, printed.to_string().as_bytes());
            outputs.add(&job.id, Ok(output.with_files(&[])));
        }
        cluster.plan(live::apply_rendered(&requests, &cluster.options, &outputs))
    };
    assert_eq!(applied("a").unwrap().plan.impact(), Impact::None);
    assert_refused(applied("b"), "may-replace-nodes", "has another bootstrap");
}

#[test]
fn a_failed_bump_is_planned_from_the_chart_that_runs() {
    let bumped = json!({"pools.0.chart.version": "0.8.1"});
    let cluster = after(&bumped, "upgrade-failed-retry");
    assert_refused(
        cluster.plan_apply(&with_other_limit(&bumped)),
        "may-replace-nodes",
        "from 0.8.0 to 0.8.1",
    );
}

#[test]
fn the_fleet_shows_what_runs_beside_what_is_wanted() {
    let newer = IMAGE.replace("4593.2.4", "4593.2.5");
    let mut cluster = rolled_back(&json!({"pools.0.machineImage": newer}));
    cluster.edit(
        "Release",
        "aws-34.5.0",
        json!({"spec.components.2.version": "4593.2.5"}),
    );
    let fleet = cluster.run(live::fleet_status(None)).unwrap();
    let pool = json!(fleet.pools[0]);
    assert_eq!(
        json!([pool["machineImage"], pool["imageAge"]]),
        json!([IMAGE, "outdated"])
    );
    assert_eq!(
        pool["undeployed"],
        json!([{"key": "pool.machineImage", "running": IMAGE, "wanted": newer}])
    );
    assert_warns(
        cluster.snapshot().unwrap().warnings(),
        "not-deployed",
        IMAGE,
    );

    cluster.forbidden.push("karpentermachinepools");
    let fleet = cluster.run(live::fleet_status(None)).unwrap();
    assert_eq!(
        (&fleet.pools[0].machine_image, fleet.pools[0].image_age),
        (&None, None)
    );
    assert_warns(&fleet.findings, "not-deployed", "cannot be read");
}
