//! Moving live pools to a new image or chart, one after the other.

use gpu_pool_composer::Findings;
use gpu_pool_composer::live::{self, PoolUpgrade, UpgradeInputs, UpgradePlan, Upgrading};
use gpu_pool_composer::pin::ResolvedChart;
use gpu_pool_composer::request::Request;
use gpu_pool_composer::upgrade::UpgradeOptions;
use serde_json::json;

use crate::memory_cluster::*;
use crate::support::*;

const NEXT: &str = "flatcar-stable-4593.2.4-kube-1.35.1-tooling-1.33.1-gs";

struct Upgrade {
    cluster: MemoryCluster,
    options: UpgradeOptions,
    inputs: UpgradeInputs,
}

impl Upgrade {
    /// Ready pools of a cluster that has moved on to Release 35.
    fn of(pools: &[&str]) -> Self {
        let mut cluster = MemoryCluster::with_pools(pools);
        for name in pools.iter().map(|it| format!("wc1-{it}")) {
            cluster.replay(&name, "ready-tag");
            cluster.add_machine_pool(&name, json!({"spec.replicas": 1}));
        }
        cluster.edit(
            "Cluster",
            "wc1",
            json!({"metadata.labels.release~giantswarm~io/version": "35.0.0"}),
        );
        cluster.edit(
            "KubeadmControlPlane",
            "wc1",
            json!({"spec.version": "v1.35.1"}),
        );
        let mut options = UpgradeOptions::default();
        (options.image, options.allow_node_replacement) = (true, true);
        Self {
            cluster,
            options,
            inputs: UpgradeInputs::default(),
        }
    }

    /// The registry has 0.8.5.
    fn plan(&mut self) -> Result<UpgradePlan, Findings> {
        let decision = live::plan_upgrade(&self.options, &self.inputs, &self.cluster.options);
        match self.cluster.run(decision)? {
            Upgrading::Planned(planned) => Ok(*planned),
            Upgrading::NeedsCharts(queries) => {
                assert_eq!(queries.len(), 1);
                let digest = format!("sha256:{}", "a".repeat(64)).parse().unwrap();
                let chart = ResolvedChart::new("0.8.5".parse().unwrap(), digest, "0.8.5".into());
                self.inputs.charts.push((queries[0].clone(), chart));
                self.plan()
            }
        }
    }

    fn decide(&self, pool: &PoolUpgrade) -> Result<Changes, Findings> {
        let (cluster, options) = (&self.cluster, &self.options);
        cluster.plan(live::upgrade_pool(
            pool,
            options,
            &self.inputs,
            &cluster.options,
        ))
    }

    fn run(&mut self) {
        for pool in self.plan().unwrap().pools {
            for write in self.decide(&pool).unwrap().writes {
                self.cluster.write(&write);
            }
        }
    }
}

#[test]
fn nothing_but_the_image_and_its_version_changes() {
    let mut upgrade = Upgrade::of(&["gpu-l4"]);
    let foreign = json!({"spec.maxHistory": 9, "spec.values.global.note": "kept", "metadata.labels.team": "a"});
    upgrade.cluster.edit("HelmRelease", "wc1-gpu-l4", foreign);
    let mut expected = upgrade.cluster.clone();
    let moved = json!({"spec.values.pool.machineImage": NEXT, "spec.values.pool.kubernetesVersion": "1.35.1"});
    expected.edit("HelmRelease", "wc1-gpu-l4", moved);
    upgrade.run();
    assert_eq!(upgrade.cluster.content(), expected.content());
}

#[test]
fn a_run_that_is_cut_off_between_source_and_release_is_finished_by_the_next() {
    let [mut whole, mut cut_off] = [(); 2].map(|()| {
        let mut upgrade = Upgrade::of(&["gpu-a", "gpu-b"]);
        upgrade.options.to = "0.8.x".parse().ok();
        upgrade
    });
    whole.run();
    let first = cut_off.plan().unwrap().pools.remove(0);
    let writes = cut_off.decide(&first).unwrap().writes;
    assert_eq!(writes.len(), 2);
    cut_off.cluster.write(&writes[0]);
    cut_off.run();
    assert_eq!(cut_off.cluster.content(), whole.cluster.content());
    assert_eq!(
        whole.cluster.get("OCIRepository", "wc1-gpu-b")["spec"]["ref"]["tag"],
        "0.8.5"
    );
}

#[test]
fn a_pool_that_has_moved_and_is_not_ready_comes_before_all_others() {
    let mut upgrade = Upgrade::of(&["gpu-a", "gpu-b"]);
    upgrade.options.pools = vec!["gpu-b".into()];
    upgrade.run();
    upgrade.cluster.remove("MachinePool", "wc1-gpu-b");
    upgrade.options.pools.clear();
    assert_warns(
        &upgrade.plan().unwrap().plan.findings,
        "not-ready",
        "wc1-gpu-b needs no change",
    );
    let order = upgrade
        .plan()
        .unwrap()
        .pools
        .into_iter()
        .map(|it| (it.name, it.objects.len()));
    assert_eq!(
        json!(order.collect::<Vec<_>>()),
        json!([["wc1-gpu-b", 0], ["wc1-gpu-a", 1]])
    );
}

#[test]
fn no_write_is_given_without_leave_or_for_another_change_than_the_planned_one() {
    let mut upgrade = Upgrade::of(&["gpu-l4"]);
    let planned = upgrade.plan().unwrap().pools.remove(0);
    upgrade.options.allow_node_replacement = false;
    assert_refused(upgrade.decide(&planned), "replaces-nodes", "wc1-gpu-l4");

    upgrade.options.allow_node_replacement = true;
    upgrade.cluster.edit(
        "Release",
        "aws-35.0.0",
        json!({"spec.components.2.version": "4600.0.0"}),
    );
    assert_refused(
        upgrade.decide(&planned),
        "conflict",
        "changed since the plan",
    );
}

#[test]
fn a_pool_waits_for_its_control_plane() {
    let mut upgrade = Upgrade::of(&["gpu-l4"]);
    upgrade.cluster.edit(
        "KubeadmControlPlane",
        "wc1",
        json!({"status.version": "v1.34.10"}),
    );
    assert_refused(upgrade.plan(), "version-skew", "wc1-gpu-l4: ");
}

#[test]
fn a_pool_that_cannot_be_upgraded_here_is_skipped_unless_it_is_named() {
    let cases = [
        (
            "HelmRelease",
            json!({"metadata.labels.kustomize~toolkit~fluxcd~io/name": "a"}),
            "not-ours",
            "from git",
        ),
        (
            "HelmRelease",
            json!({"spec.suspend": true}),
            "conflict",
            "is suspended",
        ),
        (
            "OCIRepository",
            json!({"spec.suspend": true}),
            "conflict",
            "is suspended",
        ),
        (
            "HelmRelease",
            json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
            "conflict",
            "being deleted",
        ),
    ];
    for (kind, change, code, words) in cases {
        let mut upgrade = Upgrade::of(&["gpu-a", "gpu-b"]);
        upgrade.cluster.edit(kind, "wc1-gpu-a", change);
        let planned = upgrade.plan().unwrap();
        assert_eq!(planned.plan.checked.to_string(), "1 pool seen, 1 skipped");
        assert_warns(&planned.plan.findings, code, words);
        upgrade.options.pools = vec!["gpu-a".into()];
        assert_refused(upgrade.plan(), code, words);
    }
}

#[test]
fn a_chart_that_floats_is_pinned_at_what_runs_when_the_image_moves() {
    let mut upgrade = Upgrade::of(&["gpu-l4"]);
    upgrade.cluster.replay("wc1-gpu-l4", "ready-range");
    let running = upgrade.cluster.status().unwrap().remove(0).running_version;
    assert_warns(
        &upgrade.plan().unwrap().plan.findings,
        "assumed",
        "is pinned to",
    );
    upgrade.run();
    assert_eq!(
        upgrade.cluster.get("OCIRepository", "wc1-gpu-l4")["spec"]["ref"],
        json!({"tag": running})
    );
}

#[test]
fn a_namesake_on_another_management_cluster_gives_a_file_no_image() {
    let cluster = Upgrade::of(&[]).cluster;
    let images = |changes| {
        let request: Request = serde_json::from_value(request(changes)).unwrap();
        cluster.run(live::current_images(&[request.cluster().clone()]))
    };
    assert_eq!(images(json!({})).unwrap().0[0].image.as_str(), NEXT);
    assert_refused(
        images(json!({"cluster.managementCluster": "gaggle"})),
        "conflict",
        "this one to gazelle",
    );
    assert_refused(
        images(json!({"cluster.name": "wc2"})),
        "not-found",
        "no cluster wc2",
    );
}

#[test]
fn an_upgrade_that_would_skip_every_pool_is_refused() {
    let mut upgrade = Upgrade::of(&["gpu-l4"]);
    upgrade.cluster.remove("Release", "aws-35.0.0");
    assert_refused(
        upgrade.plan(),
        "not-found",
        "wc1-gpu-l4 is not upgraded: there is no Release",
    );
}

#[test]
fn the_right_tag_beside_another_digest_does_not_pass_for_done() {
    let mut upgrade = Upgrade::of(&["gpu-l4"]);
    (upgrade.options.image, upgrade.options.to) = (false, "0.8.5".parse().ok());
    let stale =
        json!({"spec.ref": {"tag": "0.8.5", "digest": format!("sha256:{}", "b".repeat(64))}});
    upgrade.cluster.edit("OCIRepository", "wc1-gpu-l4", stale);
    assert_refused(
        upgrade.plan(),
        "digest-moved",
        "another digest than the registry's",
    );
}

#[test]
fn a_pool_on_which_flux_has_stalled_is_reset_once() {
    let mut upgrade = Upgrade::of(&["gpu-l4"]);
    upgrade.run();
    upgrade
        .cluster
        .replay("wc1-gpu-l4", "image-upgrade-rolled-back");
    upgrade.run();
    let annotations = &upgrade.cluster.get("HelmRelease", "wc1-gpu-l4")["metadata"]["annotations"];
    let request = &annotations["reconcile.fluxcd.io/requestedAt"];
    assert!(request.is_string() && *request == annotations["reconcile.fluxcd.io/resetAt"]);
    assert!(upgrade.plan().unwrap().pools[0].objects.is_empty());
}

#[test]
fn a_pool_moves_back_only_if_that_is_allowed() {
    let newer = NEXT.replace("4593.2.4", "4600.0.0");
    let mut upgrade = Upgrade::of(&["gpu-a", "gpu-b"]);
    upgrade.options.machine_image = newer.parse().ok();
    upgrade.run();
    for name in ["wc1-gpu-a", "wc1-gpu-b"] {
        upgrade
            .cluster
            .edit("OCIRepository", name, json!({"spec.ref.tag": "0.8.9"}));
    }
    (upgrade.options.machine_image, upgrade.options.to) = (None, "0.8.5".parse().ok());
    let held = upgrade.plan().unwrap().plan;
    assert!(held.objects.is_empty());
    for what in [format!("image {newer}"), "chart 0.8.9".into()] {
        let words = format!("wc1-gpu-a, wc1-gpu-b: <pool> stays on {what}");
        assert_warns(&held.findings, "doubtful-value", &words);
    }

    upgrade.options.allow_downgrade = true;
    upgrade.run();
    assert_eq!(
        upgrade.cluster.values("wc1-gpu-b")["pool"]["machineImage"],
        NEXT
    );
    assert_eq!(
        upgrade.cluster.get("OCIRepository", "wc1-gpu-b")["spec"]["ref"]["tag"],
        "0.8.5"
    );
}

#[test]
fn a_cluster_in_mid_upgrade_can_be_excluded_and_one_that_is_gone_is_named() {
    let mut upgrade = Upgrade::of(&["gpu-a", "gpu-b"]);
    for name in ["gone", "wc2"] {
        let request = request(json!({"cluster.name": name}));
        objects(&composed(&request))
            .into_iter()
            .for_each(|it| upgrade.cluster.store(it));
    }
    let of_wc2 = json!({"metadata.name": "wc2", "spec.controlPlaneRef.name": "wc2"});
    upgrade.cluster.store(edited(
        upgrade.cluster.get("Cluster", "wc1").clone(),
        of_wc2,
    ));
    let rolling = json!({"metadata.name": "wc2", "status.version": "v1.34.10"});
    upgrade.cluster.store(edited(
        upgrade.cluster.get("KubeadmControlPlane", "wc1").clone(),
        rolling,
    ));
    assert_refused(upgrade.plan(), "version-skew", "go on without it");

    for pool in ["gpu-b", "wc1-gpu-b"] {
        upgrade.options.exclude = vec!["wc2".into(), pool.into()];
        let planned = upgrade.plan().unwrap();
        assert_eq!(
            Vec::from_iter(planned.pools.iter().map(|it| &it.name)),
            ["wc1-gpu-a"]
        );
        let words = "gone-gpu-l4 is not upgraded: its Cluster gone in org-acme is gone";
        assert_warns(&planned.plan.findings, "not-found", words);
    }
    upgrade.options.exclude = vec!["wc2".into(), "gpu-bb".into()];
    assert_refused(upgrade.plan(), "not-found", "\"gpu-bb\" to exclude");
    upgrade.options.exclude = ["wc1", "wc2", "gone"].map(String::from).into();
    assert_refused(upgrade.plan(), "not-found", "no pool at all");
}

#[test]
fn pools_that_lack_the_same_consent_are_named_in_one_error() {
    let mut upgrade = Upgrade::of(&["gpu-a", "gpu-b"]);
    upgrade.options.allow_node_replacement = false;
    let plan = upgrade.plan().unwrap().plan;
    let objections = upgrade.options.objections_to(&plan);
    assert_eq!(objections.len(), 1);
    assert!(
        objections[0]
            .message
            .starts_with("the change replaces the nodes of wc1-gpu-a, wc1-gpu-b: ")
    );
}
