//! `check` and `plan` in a git checkout.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::command::{Run, binary, git, run};
use crate::support::files::*;

fn committed(files: &Files) -> TempDir {
    let top = tempfile::tempdir().unwrap();
    files.write(top.path());
    for arguments in [
        &["init", "-q"][..],
        &["add", "."],
        &["commit", "-qm", "Start"],
    ] {
        git(top.path(), arguments);
    }
    top
}

fn gpu_pool_in(folder: &Path, arguments: &[&str]) -> Run {
    run(binary(arguments).current_dir(folder), "")
}

fn impact(folder: &Path, paths: &[&str]) -> String {
    let plan = gpu_pool_in(
        folder,
        &[&["plan", "-o", "json", "--base", "HEAD"], paths].concat(),
    )
    .json();
    assert_eq!(plan["needsReview"], false, "{plan}");
    plan["pools"][0]["impact"].as_str().unwrap().into()
}

fn fleet() -> Files {
    file(
        "clusters/prod/pools.yaml",
        flux("pools", "./pools", json!({})),
    )
    .with("pools/pool.yaml", pool_file(json!({})))
}

#[test]
fn the_base_is_a_commit_and_the_checkout_is_left_alone() {
    let top = committed(&fleet());
    fleet()
        .replacing("pools/pool.yaml", "nvidia-l4", "nvidia-t4")
        .write(top.path());
    let state = || {
        [
            git(top.path(), &["status", "--short", "--ignored"]),
            git(top.path(), &["worktree", "list"]),
        ]
    };
    let before = state();
    for (folder, paths) in [
        ("", &[][..]),
        ("", &["clusters"]),
        ("", &["pools/pool.yaml"]),
        ("clusters", &[]),
        ("pools", &["../clusters/prod"]),
    ] {
        assert_eq!(
            impact(&top.path().join(folder), paths),
            "replaces-nodes",
            "{folder} {paths:?}"
        );
    }
    assert_eq!(state(), before);
}

#[test]
fn either_state_may_lack_the_path() {
    let top = committed(&file("README.md", "# Fleet"));
    fleet().write(top.path());
    for path in ["clusters", "pools/pool.yaml"] {
        assert_eq!(impact(top.path(), &[path]), "creates-pool");
    }
    git(top.path(), &["add", "."]);
    git(top.path(), &["commit", "-qm", "Add a pool"]);
    git(top.path(), &["rm", "-qr", "clusters", "pools"]);
    for path in ["clusters/prod", "pools/pool.yaml"] {
        assert_eq!(impact(top.path(), &[path]), "deletes-pool");
    }
}

#[test]
fn a_submodule_is_taken_at_the_commit_that_the_base_has() {
    let pools = committed(&file("pool.yaml", pool_file(json!({}))));
    let top = committed(&fleet().without("pools"));
    git(
        top.path(),
        &[
            "submodule",
            "add",
            "-q",
            pools.path().to_str().unwrap(),
            "pools",
        ],
    );
    git(top.path(), &["commit", "-qm", "Add the pools"]);
    assert_eq!(impact(top.path(), &["clusters"]), "none");
    fleet()
        .replacing("pools/pool.yaml", "nvidia-l4", "nvidia-t4")
        .write(top.path());
    assert_eq!(impact(top.path(), &["clusters"]), "replaces-nodes");
}

#[test]
fn a_base_that_cannot_be_read_is_trouble_and_never_an_empty_state() {
    let top = committed(&fleet());
    let plan = |folder: &Path, more: &[&str]| gpu_pool_in(folder, &[&["plan"], more].concat());
    plan(top.path(), &["--base", "origin/main"]).fails(2, "cannot read origin/main");
    plan(top.path(), &["--base=--help"]).fails(2, "cannot read --help");
    plan(top.path(), &["--base", "HEAD", "clustres"]).fails(2, "neither here nor in HEAD");
    plan(top.path(), &["--base", "HEAD", "a", "b"]).fails(2, "cannot be used with");
    plan(tempfile::tempdir().unwrap().path(), &["--base", "HEAD"]).fails(2, "needs a git checkout");
}

#[test]
fn all_of_a_checkout_is_read_but_what_git_ignores_and_other_checkouts() {
    let pool = |name| pool_file(json!({})).replace("gpu-l4", name);
    let program = "kind = \"HelmRelease\"\nchart = \"gpu-node-pool\"";
    let top = committed(
        &fleet()
            .with("spare/pool.yaml", pool("spare"))
            .with("terraform/main.tf", program)
            .with("pulumi/Pulumi.yaml", "name: pools")
            .with("pulumi/index.ts", program)
            .with("tools/main.go", program)
            .with(".gitignore", "out/")
            .with("out/pool.yaml", pool("ignored")),
    );
    git(top.path(), &["worktree", "add", "-q", "--detach", "before"]);
    let verdict = gpu_pool_in(top.path(), &["check", "clusters", "-o", "json"]).json();
    let files: Vec<_> = verdict["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["file"])
        .collect();
    assert_eq!(
        files,
        ["pulumi/index.ts", "spare/pool.yaml", "terraform/main.tf"]
    );
    assert_eq!(verdict["checked"], json!({"pools": 1, "passedOver": 3}));
}

#[test]
fn two_folders_of_one_checkout_are_two_repositories() {
    let mut files = fleet().moving("", "old/");
    files.0.extend(
        fleet()
            .replacing("pools/pool.yaml", "nvidia-l4", "nvidia-t4")
            .moving("", "new/")
            .0,
    );
    let top = committed(&files);
    let plan = gpu_pool_in(
        top.path(),
        &["plan", "old/clusters", "new/clusters", "-o", "json"],
    )
    .json();
    assert_eq!(
        (&plan["pools"][0]["impact"], &plan["findings"]),
        (&json!("replaces-nodes"), &json!([]))
    );
}

/// Runs a step of the workflow in `docs/gitops.md`, as GitHub does.
fn run_step(name: &str, top: &Path, temporary: &Path) -> Run {
    let docs = crate::support::read("docs/gitops.md");
    let workflow = docs
        .split("```yaml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let workflow = crate::support::documents(workflow).remove(0);
    let mut steps = workflow["jobs"]["gpu-pools"]["steps"]
        .as_array()
        .unwrap()
        .iter();
    let script = steps.find(|it| it["name"] == name).unwrap()["run"]
        .as_str()
        .unwrap();
    let folder = Path::new(binary(&[]).get_program())
        .parent()
        .unwrap()
        .to_owned();
    let mut command = Command::new("bash");
    command
        .current_dir(top)
        .args(["-e", "-c", script])
        .env(
            "PATH",
            format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()),
        )
        .env("RUNNER_TEMP", temporary)
        .env("GITHUB_STEP_SUMMARY", temporary.join("summary.md"));
    run(&mut command, "")
}

#[test]
fn the_recipe_passes_the_first_pool_and_stops_another_accelerator() {
    let top = committed(&file("README.md", "# Fleet"));
    let on_t4 = fleet().replacing("pools/pool.yaml", "nvidia-l4", "nvidia-t4");
    for (files, status, impact) in [(fleet(), 0, "creates-pool"), (on_t4, 1, "replaces-nodes")] {
        files.write(top.path());
        git(top.path(), &["add", "."]);
        git(top.path(), &["commit", "-qm", "Change"]);
        let temporary = tempfile::tempdir().unwrap();
        assert_eq!(
            run_step("Plan", top.path(), temporary.path()).status,
            status
        );
        let summary = std::fs::read_to_string(temporary.path().join("summary.md")).unwrap();
        assert!(
            summary.contains(&format!("The impact is {impact}")),
            "{summary}"
        );
    }
}
