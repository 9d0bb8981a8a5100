//! Each recipe of `docs/recipes.md`, step by step. The tests write what Flux's controllers would.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, assert_says, gpu_pool};
use crate::installation::Installation;
use crate::rig::*;
use crate::rollout::{ALLOW, NEXT_IMAGE, stand_in};
use crate::support::files::{Files, stream};
use crate::support::*;

/// A folder in which to work.
struct Desk(TempDir);

impl Desk {
    fn with(files: Files) -> Self {
        let folder = TempDir::new().unwrap();
        files.write(folder.path());
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command line of the docs.
    fn run(&self, line: &str) -> Run {
        let mut command = crate::command::binary(&line.split(' ').collect::<Vec<_>>());
        command
            .current_dir(self.0.path())
            .env("KUBECONFIG", state("kubeconfig"));
        crate::command::run(&mut command, "")
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_first_request_is_written_from_the_cluster_checked_and_applied() {
    let (it, desk) = (Installation::new("first"), Desk::with(Files::default()));
    desk.run("init first.yaml --cluster first --accelerator nvidia-l40s")
        .ok();
    let request = documents(&desk.read("first.yaml")).remove(0);
    assert_eq!(request["cluster"]["region"], "eu-central-1");
    assert_eq!(request["pools"][0]["machineImage"], IMAGE);
    let schema = serde_json::from_str(&desk.read("request.schema.json")).unwrap();
    assert!(jsonschema::is_valid(&schema, &request));

    assert_says(
        &desk.run("check ."),
        0,
        &["0 errors, 0 warnings; 1 pool seen"],
    );
    desk.run("apply .").ok();
    assert_eq!(it.image_of("gpu-l40s"), IMAGE);
    assert_says(
        &desk.run("init --cluster first"),
        0,
        &["has first-gpu-l40s already"],
    );
    let again = gpu_pool(
        &[
            "init",
            "--cluster",
            "first",
            "--kubeconfig",
            &state("kubeconfig"),
        ],
        "",
    );
    assert!(!again.stdout.contains("\noperator:"), "{again:?}");
    assert!(
        again
            .follow_advice(desk.0.path())
            .ok()
            .contains("\noperator:")
    );
    desk.run("init --cluster first --zones eu-central-1b")
        .fails(1, "no node subnet");

    let without_image = desk
        .read("first.yaml")
        .replace("machineImage:", "# machineImage:");
    fs::write(desk.path("first.yaml"), without_image).unwrap();
    desk.run("apply first.yaml")
        .fails(1, &format!("the cluster's current image is {IMAGE}"));
    let mut apply =
        crate::command::binary(&["apply", "first.yaml", "--kubeconfig", &state("kubeconfig")]);
    it.upgrade_cluster();
    fs::write(desk.path("first.yaml"), request.to_string()).unwrap();
    let behind = crate::command::run(apply.current_dir(desk.0.path()), "");
    behind.follow_advice(desk.0.path()).ok();
    assert!(desk.read("first.yaml").contains(NEXT_IMAGE));
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_fleet_shows_which_pools_have_fallen_behind() {
    let behind = Installation::new("lagging");
    behind.add_ready_pools(&["gpu-l4"], json!({"version": "0.8.0"}));
    let current = Installation::new("keeping");
    current
        .run(
            "create",
            &[
                "--name",
                "gpu-t4",
                "--accelerator",
                "nvidia-t4",
                "--no-serving",
            ],
        )
        .ok();
    current.patch(
        "ocirepository",
        "keeping-gpu-t4",
        json!({"spec": {"ref": {"tag": null, "semver": "0.x"}}}),
    );
    behind.upgrade_cluster();

    let desk = Desk::with(Files::default());
    let fleet = desk.run("status");
    assert_says(
        &fleet,
        0,
        &[&format!("the cluster's current image is {NEXT_IMAGE}")],
    );
    let row = |namespace| {
        let line = fleet
            .stdout
            .lines()
            .find(|it| it.starts_with(namespace))
            .unwrap();
        line.split_whitespace()
            .skip(1)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        row("org-lagging "),
        "lagging-gpu-l4 nvidia-l4 1.34.10 1 minor outdated 0.8.0 0.8.0 True 1 $4,832 -"
    );
    assert_eq!(
        row("org-keeping "),
        "keeping-gpu-t4 nvidia-t4 1.34.10 none current 0.x (floats) - False ? $4,395 operator"
    );

    let in_json = desk.run("status -n org-lagging -o json").json();
    assert_eq!(in_json["pools"].as_array().unwrap().len(), 1);
    assert_eq!(
        in_json["pools"][0]["skew"],
        json!({"minorsBehind": 1, "ahead": false})
    );

    let dump = tool(
        "kubectl",
        &[
            "get",
            "helmreleases,ocirepositories,kubeadmcontrolplanes",
            "-n",
            "org-lagging",
            "-o",
            "yaml",
        ],
        "",
    );
    assert_says(
        &gpu_pool(&["check", "-"], dump.ok()),
        0,
        &["1 minor behind the control plane's 1.35.1"],
    );

    let warned = gpu_pool(
        &[
            "status",
            "-n",
            "org-lagging",
            "--kubeconfig",
            &state("kubeconfig"),
        ],
        "",
    );
    let advised = behind.answering("gpu-l4", "ready-tag", || {
        warned.follow_advice(desk.0.path())
    });
    assert_says(
        &advised,
        0,
        &["Flux has released lagging-gpu-l4", "warning[not-seen]"],
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn request_files_move_to_the_current_image_and_a_newer_chart_with_their_comments() {
    let it = Installation::new("files");
    push("files", "0.8.0");
    let digest = push("files", "0.8.1");
    let url = chart_url(&setting("RIG_REGISTRY"), "files");
    let before = read("fixtures/requests/minimal.yaml")
        .replace("wc1", "files")
        .replace("organization: acme", "organization: files # ours")
        .replace(
            "0.8.0\n",
            &format!("0.8.0 # why\n      url: {url}\n      insecure: true\n"),
        );
    let desk = Desk::with(files::file("requests/files.yaml", &before));
    desk.run("compose requests --dir clusters/files").ok();

    let by_contract = desk.run("upgrade requests --to 0.8.x --write");
    assert_says(
        &by_contract,
        1,
        &[
            "may replace the nodes of files-gpu-l4",
            "--render would tell",
        ],
    );
    assert_says(
        &desk.run("upgrade requests --to 0.8.x --render"),
        0,
        &["files-gpu-l4: none", "nothing was written"],
    );
    assert_eq!(desk.read("requests/files.yaml"), before);
    let bumped = desk.run("upgrade requests --to 0.8.x --render --write");
    assert!(
        bumped.status == 0 && !bumped.stderr.contains("warning"),
        "{bumped:?}"
    );
    let bumped = before.replace(
        "0.8.0 # why\n",
        &format!("0.8.1 # why\n      digest: {digest}\n"),
    );
    assert_eq!(desk.read("requests/files.yaml"), bumped);

    it.upgrade_cluster();
    assert_says(
        &desk.run("upgrade requests --image --write"),
        1,
        &[NEXT_IMAGE, ALLOW],
    );
    desk.run(&format!("upgrade requests --image --write {ALLOW}"))
        .ok();
    assert_eq!(
        desk.read("requests/files.yaml"),
        bumped.replace("1.34.10", "1.35.1")
    );
    assert_says(
        &desk.run("upgrade requests --image --to 0.8.x --write"),
        0,
        &["No changes. 1 pool seen"],
    );
    desk.run("compose requests --dir clusters/files").ok();
    assert!(
        desk.read("clusters/files/files-gpu-l4.yaml")
            .contains(NEXT_IMAGE)
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn cluster_managers_folder_is_imported_pinned_and_adopted() {
    organization("adopted");
    let digest = push("adopted", "0.8.0");
    let request =
        request(json!({"cluster.organization": "adopted", "pools.0.chart": stand_in("adopted")}));
    let as_theirs =
        json!({"0.spec.ref": {"semver": ">=0.8.0 <1.0.0"}, "0.spec.layerSelector": null});
    let theirs = edited(json!(objects(&composed(&request))), as_theirs);
    let folder = files::file("wc1/wc1-gpu-l4.yaml", stream(theirs.as_array().unwrap()));
    let desk = Desk::with(folder.with("wc1/kustomization.yaml", "resources:\n- wc1-gpu-l4.yaml\n"));

    desk.run("pin wc1/wc1-gpu-l4.yaml")
        .fails(1, "`gpu-pool import wc1/wc1-gpu-l4.yaml`");
    let imported = desk.run("import wc1 --chart-version 0.8.0 --control-plane-version 1.34.10");
    assert_says(
        &imported,
        0,
        &["composing adds this to OCIRepository wc1-gpu-l4: spec.layerSelector"],
    );
    fs::write(desk.path("wc1.yaml"), imported.stdout).unwrap();
    desk.run("pin wc1.yaml --write").ok();
    assert_says(
        &desk.run("plan wc1 wc1.yaml --render"),
        0,
        &["pool wc1-gpu-l4: none"],
    );

    desk.run("compose wc1.yaml --dir wc1").fails(1, "--adopt");
    desk.run("compose wc1.yaml --dir wc1 --adopt").ok();
    let built = tool("kubectl", &["kustomize", text(&desk.path("wc1"))], "").ok();
    let stored = apply(&built);
    assert_eq!(
        find(&stored, "OCIRepository", "wc1-gpu-l4")["spec"]["ref"],
        json!({"tag": "0.8.0", "digest": digest})
    );
    let again = desk.run("compose wc1.yaml --dir wc1");
    assert_eq!((again.status, again.stderr.as_str()), (0, ""));
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_pool_is_replaced_blue_green_and_the_slice_never_selects_one_that_is_gone() {
    let it = Installation::new("colours");
    let blue = it.request(json!({"pools.0.name": "gpu-blue", "operator.chart.version": "1.3.0", "serving": serving()}));
    it.apply(&blue, &[]).ok();
    let selected = || {
        let values = it.release("agent-platform")["spec"]["values"].clone();
        values["modelServing"]["gpuPool"]["nodeSelector"]["giantswarm.io/machine-pool"].clone()
    };
    assert_eq!(selected(), "colours-gpu-blue");
    let machines = |replicas| {
        it.add(
            "cluster.x-k8s.io/v1beta2",
            "MachinePool",
            "colours-gpu-blue",
            json!({"spec.replicas": replicas}),
        )
    };
    machines(1);
    let finalizer = json!({"metadata": {"finalizers": ["finalizers.fluxcd.io"]}});
    it.patch("helmrelease", "colours-gpu-blue", finalizer);
    let untouched = it.release("gpu-blue");

    it.upgrade_cluster();
    let green = edited(pool("gpu-green"), json!({"machineImage": NEXT_IMAGE}));
    let both = edited(
        blue,
        json!({"cluster.controlPlaneVersion": "1.35.1", "pools.1": green}),
    );
    it.apply(&both, &[]).ok();
    assert_eq!(selected(), Value::Null);
    assert_eq!(
        it.covered(),
        json!(["colours-gpu-blue", "colours-gpu-green"])
    );
    assert_eq!(it.release("gpu-blue"), untouched);
    for suffix in ["gpu-green", "gpu-operator", "agent-platform"] {
        it.reconcile(suffix, "ready-tag");
    }
    let briefly = ["--name", "gpu-green", "--wait", "--timeout", "1s"];
    assert_says(&it.run("status", &briefly), 1, &["there is no MachinePool"]);
    it.add_machine_pool("gpu-green", 0);
    it.run("status", &["--name", "gpu-green", "--wait"]).ok();

    let label = json!({"giantswarm.io/machine-pool": "colours-gpu-green"});
    it.apply(
        &edited(both.clone(), json!({"serving.gpuPool.nodeSelector": label})),
        &[],
    )
    .ok();
    assert_eq!(selected(), "colours-gpu-green");

    it.run("delete", &["--name", "gpu-blue"])
        .fails(1, "pool-in-use");
    machines(0);
    it.run("delete", &["--name", "gpu-blue"]).ok();
    assert_eq!(selected(), "colours-gpu-green");
    assert_eq!(it.covered(), json!(["colours-gpu-green"]));
    let only_green = edited(both, json!({"pools": [green]}));
    assert!(
        it.apply(&only_green, &[])
            .ok()
            .contains("pool colours-gpu-green: none")
    );
    assert_eq!(selected(), "colours-gpu-green");
}
