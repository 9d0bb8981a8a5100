//! `upgrade --live` and `status` on two real API servers. The tests write what Flux, Cluster API and
//! Karpenter would.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, assert_says, gpu_pool};
use crate::installation::Installation;
use crate::rig::*;
use crate::support::*;
use crate::tools::two_clusters::{TwoClusters, on_workload, put};
use crate::workload_objects::*;

pub const NEXT_IMAGE: &str = "flatcar-stable-4593.2.4-kube-1.35.1-tooling-1.33.1-gs";
pub const ALLOW: &str = "--allow-node-replacement";
const POOLS: [&str; 3] = ["gpu-a", "gpu-b", "gpu-c"];

impl Installation {
    /// Each has one replica.
    pub fn add_ready_pools(&self, pools: &[&str], chart: Value) {
        let pool = |name: &&str| edited(pool(name), json!({"chart": chart}));
        let request = self.request(json!({"pools": pools.iter().map(pool).collect::<Vec<_>>()}));
        self.apply(&request, &[]).ok();
        for pool in pools {
            self.add_machine_pool(pool, 1);
            self.reconcile(pool, "ready-tag");
        }
    }

    pub fn image_of(&self, pool: &str) -> Value {
        self.release(pool)["spec"]["values"]["pool"]["machineImage"].clone()
    }

    fn upgrade(&self, flags: &[&str]) -> Run {
        self.run("upgrade", &[&["--live"], flags].concat())
    }

    /// Runs a command, and plays Flux once that has written the pool.
    pub fn answering(&self, pool: &str, state: &str, command: impl FnOnce() -> Run + Send) -> Run {
        self.playing(command, |answer| answer(pool, state))
    }

    /// The same for a whole story. The function that it gets answers the next write of a pool.
    fn playing(
        &self,
        command: impl FnOnce() -> Run + Send,
        story: impl FnOnce(&dyn Fn(&str, &str)),
    ) -> Run {
        let asked = |pool: &str| {
            let owned = self.owned();
            let of = |kind| &find(&owned, kind, &format!("{}-{pool}", self.name))["metadata"];
            let reset = &of("HelmRelease")["annotations"]["reconcile.fluxcd.io/resetAt"];
            json!([
                of("OCIRepository")["generation"],
                of("HelmRelease")["generation"],
                reset
            ])
        };
        let releases = self.names().into_iter();
        let pools = releases.filter_map(|it| Some(it.strip_prefix("HelmRelease *-")?.to_owned()));
        let before: Value = pools.map(|pool| (pool.clone(), asked(&pool))).collect();
        std::thread::scope(|scope| {
            let running = scope.spawn(command);
            story(&|pool, state| {
                eventually("the pool is written", || {
                    running.is_finished() || asked(pool) != before[pool]
                });
                self.reconcile(pool, state);
            });
            running.join().unwrap()
        })
    }

    fn add_karpenter_pool(&self, pool: &str) {
        let name = format!("{}-{pool}", self.name);
        apply(&karpenter_pool(&self.namespace, &name, IMAGE).to_string());
    }
}

pub fn stand_in(project: &str) -> Value {
    json!({"version": "0.8.0", "url": chart_url(&setting("RIG_REGISTRY"), project), "insecure": true})
}

/// Plays Karpenter: a node's successor becomes ready, and then it goes.
fn replace_node(pool: &str, old: &str, new: &str) {
    put([drifted_claim(pool, old)]);
    put(node(pool, new));
    let gone = [
        format!("nodeclaim/{pool}-{old}"),
        format!("node/node-{old}"),
    ];
    on_workload(&["delete", &gone[0], &gone[1]], "").ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_fleet_stops_at_the_pool_whose_new_nodes_never_join_and_finds_its_way_back() {
    let both = TwoClusters::new("staged");
    let it = &both.it;
    it.add_ready_pools(&POOLS, json!({"version": "0.8.0"}));
    for (pool, suffix) in POOLS.iter().zip(["old-a", "old-b", "old-c"]) {
        let name = format!("staged-{pool}");
        put(node(&name, suffix).into_iter().chain([node_pool(&name)]));
    }
    it.upgrade_cluster();
    let folder = TempDir::new().unwrap();
    let contexts = read(state("kubeconfig"))
        .replace("{name: workload, context", "{name: staged-admin, context");
    fs::write(folder.path().join("org-staged"), contexts).unwrap();
    let file = folder.path().join("{namespace}");
    let upgrade = |goal: &[&str], timeout| {
        let access = [
            "--workload-context",
            "{cluster}-admin",
            "--workload-kubeconfig",
            text(&file),
        ];
        it.upgrade(&[goal, &access, &[ALLOW, "--timeout", timeout, "-o", "json"]].concat())
    };
    let images = || POOLS.map(|pool| it.image_of(pool));

    let stopped = it.playing(
        || upgrade(&["--image"], "20s"),
        |answer| {
            answer("gpu-a", "ready-tag");
            put([
                drifted_claim("staged-gpu-a", "old-a"),
                node_claim("staged-gpu-a", "new-a"),
            ]);
            std::thread::sleep(std::time::Duration::from_secs(3));
            assert_eq!(
                images(),
                [NEXT_IMAGE, IMAGE, IMAGE],
                "Flux's word is not enough"
            );
            replace_node("staged-gpu-a", "old-a", "new-a");
            answer("gpu-b", "ready-tag");
            put([
                drifted_claim("staged-gpu-b", "old-b"),
                unjoined_claim("staged-gpu-b", "new-b"),
            ]);
        },
    );
    assert_says(
        &stopped,
        1,
        &[
            "staged-gpu-b has not become ready",
            "has not joined the cluster",
        ],
    );
    assert_eq!(stopped.json()["done"], json!(["staged-gpu-a"]));
    assert_says(
        &upgrade(&["--image"], "1s"),
        1,
        &["waiting for staged-gpu-b (1 of 2)"],
    );
    assert_says(&it.upgrade(&["--image", ALLOW]), 1, &["error[not-seen]"]);
    let paused = upgrade(&["--image", "--pause", "1s"], "1s");
    assert_says(&paused, 1, &["pausing for 1s", "no node launches"]);
    assert_eq!(images(), [NEXT_IMAGE, NEXT_IMAGE, IMAGE]);

    let back = ["--machine-image", IMAGE, "--allow-downgrade"];
    assert_says(
        &it.upgrade(&[&back[..2], &["--dry-run"]].concat()),
        0,
        &["stays on image", "`--allow-downgrade`"],
    );
    let returned = it.playing(
        || upgrade(&back, "60s"),
        |answer| {
            answer("gpu-a", "ready-tag");
            replace_node("staged-gpu-a", "new-a", "again");
            answer("gpu-b", "ready-tag");
            put(node("staged-gpu-b", "old-b"));
        },
    );
    assert_eq!(
        returned.json()["done"],
        json!(["staged-gpu-a", "staged-gpu-b"]),
        "{returned:#?}"
    );
    assert_eq!(images(), [IMAGE; 3]);
    assert_eq!(it.release("gpu-c")["metadata"]["generation"], 1);
    assert!(
        !json!(it.owned())
            .to_string()
            .contains("gpu-pool-composer/replacing")
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn without_access_it_stops_after_a_pool_with_nodes_or_goes_on_by_time() {
    let it = Installation::new("unwatched");
    it.add_ready_pools(&POOLS, json!({"version": "0.8.0"}));
    it.add_machine_pool("gpu-a", 0);
    it.upgrade_cluster();
    let images = || POOLS.map(|pool| it.image_of(pool));
    let refused = it.upgrade(&["--image"]);
    assert_says(
        &refused,
        1,
        &["pool unwatched-gpu-c: replaces-nodes", ALLOW],
    );
    assert_eq!(
        refused.stdout.matches(NEXT_IMAGE).count(),
        2,
        "{refused:#?}"
    );
    assert_eq!(refused.stderr.matches("error[").count(), 1, "{refused:#?}");
    assert_says(
        &it.upgrade(&["--image", ALLOW, "--dry-run"]),
        0,
        &["3 pools seen", "nothing was written"],
    );
    assert_eq!(images(), [IMAGE; 3]);

    let stopped = it.playing(
        || it.upgrade(&["--image", ALLOW]),
        |answer| {
            answer("gpu-a", "ready-tag");
            answer("gpu-b", "ready-tag");
        },
    );
    assert_says(
        &stopped,
        1,
        &["stopped with 1 of 3 done", "--workload-context", "--pause"],
    );
    assert_eq!(images(), [NEXT_IMAGE, NEXT_IMAGE, IMAGE]);

    let by_time = it.answering("gpu-c", "ready-tag", || {
        it.upgrade(&["--image", ALLOW, "--pause", "1s"])
    });
    assert_says(
        &by_time,
        0,
        &["waiting for unwatched-gpu-b (1 of 2)", "pausing for 1s"],
    );
    assert_says(&it.upgrade(&["--image"]), 0, &["No changes. 3 pools seen"]);
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_stall_is_resumed_and_a_pool_without_its_machine_pool_is_not_passed() {
    let it = Installation::new("halfway");
    it.add_ready_pools(&POOLS, json!({"version": "0.8.0"}));
    it.add_karpenter_pool("gpu-a");
    it.upgrade_cluster();
    let flags = ["--image", ALLOW, "--pause", "1s", "--timeout", "15s"];

    let stalled = it.answering("gpu-a", "image-upgrade-rolled-back", || it.upgrade(&flags));
    assert_says(
        &stalled,
        1,
        &["halfway-gpu-a has not become ready; Flux has given up"],
    );
    let fleet = gpu_pool(
        &[
            "status",
            "-n",
            &it.namespace,
            "--kubeconfig",
            &state("kubeconfig"),
        ],
        "",
    );
    assert_says(
        &fleet,
        0,
        &["outdated (wants another)", "warning[not-deployed]"],
    );
    assert!(!fleet.stderr.contains("<redacted>"), "{fleet:#?}");

    let resumed = it.playing(
        || it.upgrade(&flags),
        |answer| {
            answer("gpu-a", "ready-tag");
            it.kubectl(&["delete", "machinepool", "halfway-gpu-b"]);
            answer("gpu-b", "ready-tag");
        },
    );
    assert_says(
        &resumed,
        1,
        &["retrying halfway-gpu-a (1 of 3)", "there is no MachinePool"],
    );
    assert_eq!(
        POOLS.map(|pool| it.image_of(pool)),
        [NEXT_IMAGE, NEXT_IMAGE, IMAGE]
    );

    let ours = it.release("gpu-a")["metadata"]["annotations"].clone();
    let reset = [
        "reconcile",
        "helmrelease",
        "halfway-gpu-a",
        "-n",
        &it.namespace,
        "--reset",
        "--timeout",
        "2s",
    ];
    tool("flux", &reset, "");
    let theirs = it.release("gpu-a")["metadata"]["annotations"].clone();
    let keys = |map: &Value| Vec::from_iter(map.as_object().unwrap().keys().cloned());
    assert!(
        ours != theirs && keys(&ours) == keys(&theirs),
        "{ours} {theirs}"
    );

    let without = ["--image", ALLOW, "--exclude", "gpu-a,gpu-b"];
    assert_says(
        &it.answering("gpu-c", "ready-tag", || it.upgrade(&without)),
        0,
        &["upgrading halfway-gpu-c (1 of 1)"],
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn after_a_rollback_a_bump_is_rated_by_what_runs() {
    push("undone", "0.8.0");
    let digest = push("undone", "0.8.1");
    let it = Installation::new("undone");
    it.add_ready_pools(&["gpu-l4"], stand_in("undone"));
    let running = it.request(json!({"pools.0.chart": stand_in("undone")}));
    let wanted = edited(
        running.clone(),
        json!({"pools.0.accelerator": "nvidia-l40s"}),
    );
    it.apply(&wanted, &[ALLOW]).ok();
    it.reconcile("gpu-l4", "image-upgrade-rolled-back");
    let source =
        json!({"status": {"artifact": {"revision": format!("0.8.0@{}", push("undone", "0.8.0"))}}});
    it.patch("ocirepository", "undone-gpu-l4", source);

    let bump = ["--to", "0.8.1", "--render"];
    assert_says(
        &it.upgrade(&bump),
        1,
        &["warning[cannot-tell]", "error[may-replace-nodes]"],
    );
    it.add_karpenter_pool("gpu-l4");
    assert_says(
        &it.upgrade(&bump),
        1,
        &["error[replaces-nodes]", r#"from ["g6"] to ["g6e"]"#],
    );
    assert!(!json!(it.owned()).to_string().contains(&digest));
    assert_says(&it.apply(&running, &[]), 0, &["pool undone-gpu-l4: none"]);
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_live_bump_needs_no_consent_if_the_rendered_chart_spares_the_nodes() {
    let first = push("bumped", "0.8.0");
    let digest = push("bumped", "0.8.1");
    push_with(
        "bumped",
        "0.8.2",
        &[("values.schema.json", r#""nvidia-l4", "#, "")],
    );
    push_with(
        "bumped",
        "0.8.3",
        &[(
            "templates/machines.yaml",
            "  name: {{",
            "  annotations: {helm.sh/hook: post-install}\n  name: {{",
        )],
    );
    let it = Installation::new("bumped");
    it.add_ready_pools(
        &["gpu-a", "gpu-b"],
        edited(stand_in("bumped"), json!({"digest": first})),
    );
    let pin_of =
        |pool| find(&it.owned(), "OCIRepository", &format!("bumped-{pool}"))["spec"]["ref"].clone();

    it.upgrade(&["--to", "0.8.2", ALLOW])
        .fails(1, "error[chart-schema]: pools[0].accelerator");
    assert_says(
        &it.upgrade(&["--to", "0.8.1"]),
        1,
        &["may replace the nodes"],
    );
    let bump = || it.upgrade(&["--to", "0.8.1", "--render", "--pool", "gpu-b"]);
    let upgraded = it.answering("gpu-b", "ready-upgraded", bump);
    assert_says(&upgraded, 0, &["pool bumped-gpu-b: none"]);
    assert!(!upgraded.stderr.contains("warning"), "{upgraded:?}");
    assert_eq!(pin_of("gpu-b"), json!({"tag": "0.8.1", "digest": digest}));
    assert_eq!(pin_of("gpu-a")["tag"], "0.8.0");

    let back = || it.upgrade(&["--to", "0.8.0", "--render", "--allow-downgrade"]);
    assert_says(
        &it.answering("gpu-b", "ready-tag", back),
        0,
        &["pool bumped-gpu-b: none"],
    );
    assert_eq!(pin_of("gpu-b"), pin_of("gpu-a"));

    let on = |version| {
        it.request(json!({"pools.0.name": "gpu-a", "pools.0.chart": edited(stand_in("bumped"), json!({"version": version}))}))
    };
    it.apply(&on("0.8.1"), &[])
        .fails(1, "error[may-replace-nodes]");
    it.apply(&on("0.8.2"), &["--render"])
        .fails(1, "error[render-failed]");
    it.apply(&on("0.8.3"), &["--render", ALLOW])
        .fails(1, "the change uninstalls bumped-gpu-a");
    assert_says(
        &it.apply(&on("0.8.1"), &["--render"]),
        0,
        &["pool bumped-gpu-a: none"],
    );
    assert_eq!(pin_of("gpu-a")["tag"], "0.8.1");
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_bump_that_may_replace_nodes_goes_on_once_none_has_drifted() {
    let both = TwoClusters::new("unmoved");
    let it = &both.it;
    push("unmoved", "0.8.0");
    push("unmoved", "0.8.1");
    it.add_ready_pools(&["gpu-l4"], stand_in("unmoved"));
    put(node(&both.pool(), "aaaaa")
        .into_iter()
        .chain([node_pool(&both.pool())]));
    let flags = [
        "--to",
        "0.8.1",
        ALLOW,
        "--workload-context",
        "workload",
        "--timeout",
        "16s",
    ];
    let bumped = it.answering("gpu-l4", "ready-upgraded", || it.upgrade(&flags));
    assert_says(&bumped, 0, &["no node of unmoved-gpu-l4 has drifted"]);
}

#[test]
#[ignore = "needs .ci/rig"]
fn each_recorded_launch_failure_is_shown_with_its_advice() {
    for (name, file, phase, advice) in [
        (
            "denied",
            "claim-unauthorized",
            "scaling",
            "service control policies",
        ),
        (
            "quota",
            "event-quota",
            "scaling",
            "quota for on-demand G and VT instances",
        ),
        (
            "imageless",
            "nodepool-not-ready",
            "failed",
            "take an image that the cluster's region has",
        ),
    ] {
        let both = TwoClusters::new(name);
        both.it
            .add_ready_pools(&["gpu-l4"], json!({"version": "0.8.0"}));
        put([node_pool(&both.pool())]);
        put(documents(
            &read(format!("fixtures/karpenter/{file}.yaml")).replace("wc1", name),
        ));
        let status = both.run("status", &["--wait", "--timeout", "1s"]);
        let words = ["warning[launch-failed]", advice, &format!("phase {phase}")];
        assert_says(&status, i32::from(phase == "failed"), &words);
    }
}
