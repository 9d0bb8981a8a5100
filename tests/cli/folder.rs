//! `compose --dir` on a real file system, and the commands that read a folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, gpu_pool, isolated, run};
use crate::support::*;

fn write(folder: &Path, request: &Value, flags: &[&str]) -> Run {
    gpu_pool(
        &[&["compose", "-", "--dir", folder.to_str().unwrap()], flags].concat(),
        request,
    )
}

fn contents(folder: &Path) -> BTreeMap<String, String> {
    let entry = |path: std::path::PathBuf| {
        (
            path.file_name().unwrap().to_str().unwrap().to_owned(),
            fs::read_to_string(path).unwrap(),
        )
    };
    folder
        .read_dir()
        .unwrap()
        .map(|item| entry(item.unwrap().path()))
        .collect()
}

fn two_pools() -> Value {
    request(json!({"pools.1": pool("second"), "operator.chart.version": "1.3.0"}))
}

#[test]
fn a_folder_holds_no_owner_and_no_credential_and_a_second_run_changes_nothing() {
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("new/pools");
    let request = request(
        json!({"cluster.uid": UID, "cluster.registryCredentials.a~io.password": "hunter2"}),
    );
    let first = write(&folder, &request, &[]);
    assert!(
        first
            .stderr
            .contains("encrypt it with SOPS as wc1-gpu-l4-values-secret.enc.yaml")
            && !first.stderr.contains("hunter2")
    );
    let files = contents(&folder);
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        ["kustomization.yaml", "wc1-gpu-l4.yaml"]
    );
    let release = &files["wc1-gpu-l4.yaml"];
    assert!(
        !release.contains("hunter2")
            && !release.contains("ownerReferences")
            && release.contains("wc1-gpu-l4-values")
    );
    assert!(!write(&folder, &request, &[]).stderr.contains("wrote"));

    fs::write(
        folder.join("wc1-gpu-l4-values-secret.enc.yaml"),
        "sops: {}\n",
    )
    .unwrap();
    write(&folder, &request, &[]).ok();
    assert_eq!(
        documents(&contents(&folder)["kustomization.yaml"])[0]["resources"],
        json!(["wc1-gpu-l4-values-secret.enc.yaml", "wc1-gpu-l4.yaml"])
    );
}

#[test]
fn others_entries_and_comments_stay_in_the_kustomization() {
    let layouts = [
        (
            "# mine\nresources:\n  - a.yaml # first\n  - z.yaml\nnamespace: b\n",
            "# mine\nresources:\n  - a.yaml # first\n  - wc1-gpu-l4.yaml\n  - z.yaml\nnamespace: \
             b\n",
        ),
        (
            "resources: [a.yaml]\r\n",
            "resources: [a.yaml, \"wc1-gpu-l4.yaml\"]\r\n",
        ),
        (
            "resources: []\n\n# mine\nnamespace: b",
            "resources:\n- wc1-gpu-l4.yaml\n\n# mine\nnamespace: b",
        ),
        (
            "namespace: b",
            "namespace: b\nresources:\n- wc1-gpu-l4.yaml\n",
        ),
        (
            "resources:\n- ./wc1-gpu-l4.yaml\n",
            "resources:\n- ./wc1-gpu-l4.yaml\n",
        ),
    ];
    for (before, after) in layouts {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("kustomization.yaml"), before).unwrap();
        write(folder.path(), &request(json!({})), &[]).ok();
        assert_eq!(contents(folder.path())["kustomization.yaml"], after);
        write(folder.path(), &request(json!({"pools": []})), &["--prune"]).ok();
        let pruned = contents(folder.path());
        assert!(
            pruned.len() == 1 && !pruned["kustomization.yaml"].contains("wc1"),
            "{pruned:?}"
        );
        assert_eq!(
            pruned["kustomization.yaml"].contains("# mine"),
            before.contains("# mine")
        );
    }
}

#[test]
fn a_pool_goes_only_when_pruned_and_only_with_its_own_cluster() {
    let folder = TempDir::new().unwrap();
    write(folder.path(), &two_pools(), &[]).ok();
    let both = contents(folder.path());
    let one = request(json!({"operator.chart.version": "1.3.0"}));
    assert!(
        write(folder.path(), &one, &[])
            .stderr
            .contains("warning[stale-file]")
    );
    assert_eq!(
        contents(folder.path()),
        both,
        "the operator still covers the pool that stays"
    );

    write(
        folder.path(),
        &request(json!({"cluster.name": "wc2"})),
        &["--prune"],
    )
    .ok();
    write(folder.path(), &one, &["--prune"]).ok();
    let files = contents(folder.path());
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        [
            "kustomization.yaml",
            "wc1-gpu-l4.yaml",
            "wc1-gpu-operator.yaml",
            "wc2-gpu-l4.yaml"
        ]
    );
    assert!(files.values().all(|text| !text.contains("second")));
    for cluster in ["wc1", "wc2"] {
        write(
            folder.path(),
            &request(json!({"cluster.name": cluster, "pools": []})),
            &["--prune"],
        )
        .ok();
    }
    assert!(contents(folder.path()).is_empty());
}

#[test]
fn a_refusal_leaves_the_folder_as_it_was() {
    let by_hand = composed(&request(json!({"pools.0.name": "second"}))).to_yaml();
    let extended = format!(
        "# Written by gpu-pool-composer, folder format 1.\n{by_hand}---\nkind: Namespace\n"
    );
    let cases = [
        ("wc1-second.yaml", &by_hand[..], "foreign-file"),
        ("wc1-second.yaml", &extended, "foreign-file"),
        ("mine.yaml", &by_hand, "name-collision"),
        ("kustomization.yaml", "resources: [", "syntax"),
        ("kustomization.yaml", "resources: a.yaml", "cannot-edit"),
    ];
    for (name, content, code) in cases {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(name), content).unwrap();
        write(folder.path(), &two_pools(), &["--prune"]).fails(1, code);
        assert_eq!(
            contents(folder.path()),
            BTreeMap::from([(name.to_owned(), content.to_owned())])
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_folder_as_it_was() {
    let folder = TempDir::new().unwrap();
    write(folder.path(), &request(json!({})), &[]).ok();
    let before = contents(folder.path());
    // The pools' files fit into 2 KiB, and the operator's, written after one that is new and one
    // that changes, does not.
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" compose - --dir \"$1\"";
    let larger = edited(
        two_pools(),
        json!({"pools.0.maxGpus": 8, "pools.1.name": "first"}),
    );
    run(
        isolated("bash")
            .args(["-c", script, env!("CARGO_BIN_EXE_gpu-pool")])
            .arg(folder.path()),
        &larger.to_string(),
    )
    .fails(2, "cannot write");
    assert_eq!(contents(folder.path()), before);
}

#[test]
fn a_stored_folder_of_format_1_is_checked_imported_planned_and_updated() {
    const STORED: &str = "fixtures/folder-format-1";
    gpu_pool(&["check", STORED], "").ok();
    let request = gpu_pool(&["import", STORED], "").ok();
    assert_eq!(
        gpu_pool(&["plan", STORED, "-"], &request).ok(),
        "No changes. 1 pool seen, 0 skipped.\n"
    );

    let changed = edited(
        documents(&request).remove(0),
        json!({"pools.0.accelerator": "nvidia-t4"}),
    );
    let gate = |impact| {
        gpu_pool(
            &["plan", STORED, "-", "--output", "json", "--fail-on", impact],
            &changed,
        )
    };
    assert_eq!(
        [
            gate("may-replace-nodes").status,
            gate("replaces-nodes").status,
            gate("deletes-pool").status
        ],
        [1, 1, 0]
    );
    assert_eq!(
        gate("deletes-pool").json()["objects"][0]["changes"],
        json!(["spec.values.pool.accelerator"])
    );

    let folder = TempDir::new().unwrap();
    for (name, text) in contents(&root().join(STORED)) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    write(folder.path(), &changed, &[]).ok();
    assert!(contents(folder.path())["wc1-gpu-l4.yaml"].contains("nvidia-t4"));
}

#[test]
fn overwriting_prints_the_plan_with_its_impact() {
    let folder = TempDir::new().unwrap();
    let into = ["compose", "-", "--dir", folder.path().to_str().unwrap()];
    assert_eq!(gpu_pool(&into, request(json!({}))).ok(), "");
    let plan = gpu_pool(&into, request(json!({"pools.0.accelerator": "nvidia-t4"}))).ok();
    assert!(plan.contains("pool wc1-gpu-l4: replaces-nodes"), "{plan}");
}

#[test]
fn that_plan_has_the_users_prices_and_does_not_repeat_their_warning() {
    let (folder, rates) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let rates = rates.path().join("rates.csv");
    let rows =
        "region,instanceType,usdPerHour\neu-central-1,g6.4xlarge,2\neu-central-1,p5.48xlarge,9.5\n";
    fs::write(&rates, rows).unwrap();
    let (folder, rates) = (folder.path().to_str().unwrap(), rates.to_str().unwrap());
    let compose = |gpus: u32| {
        let pool = request(json!({"cluster.region": "eu-central-1", "pools.0.maxGpus": gpus}));
        gpu_pool(&["compose", "-", "--dir", folder, "--prices", rates], pool)
    };
    compose(2).ok();
    let run = compose(4);
    assert_eq!(run.stderr.matches("[rows-skipped]").count(), 1, "{run:?}");
    assert!(run.ok().contains("at most $2,920 to $5,840 a month"));
}

#[test]
fn a_credential_reaches_neither_a_folder_nor_a_delivery_tool_unless_that_is_allowed() {
    let folder = TempDir::new().unwrap();
    let leaky = request(json!({"serving": serving(), "serving.extraValues.hfToken": "hunter2"}));
    let formats = ["argocd", "terraform", "pulumi", "crossplane"].map(|it| ["--output", it]);
    for target in formats
        .into_iter()
        .chain([["--dir", folder.path().to_str().unwrap()]])
    {
        let compose =
            |more: &[&str]| gpu_pool(&[&["compose", "-"], &target[..], more].concat(), &leaky);
        let refused = compose(&[]);
        assert!(!refused.stderr.contains("hunter2"));
        refused.fails(1, "error[credential-exposed]");
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        compose(&["--allow", "unknown-key"]).fails(2, "possible values");
        compose(&["--allow", "credential-exposed"]).ok();
    }
}

#[test]
fn a_first_kustomization_is_not_written_above_manifests_that_it_would_cut_off() {
    let folder = TempDir::new().unwrap();
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: mine}}";
    fs::create_dir(folder.path().join("apps")).unwrap();
    fs::write(folder.path().join("apps/mine.yaml"), manifest).unwrap();
    let into = ["compose", "-", "--dir", folder.path().to_str().unwrap()];
    gpu_pool(&into, request(json!({}))).fails(1, "apps/mine.yaml");
    fs::write(
        folder.path().join("apps/mine.yaml"),
        request(json!({})).to_string(),
    )
    .unwrap();
    gpu_pool(&into, request(json!({}))).ok();
}
