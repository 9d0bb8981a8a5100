//! `check` and `plan` on folders. The tools are stand-ins that fail; `tests/real` has the real ones.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::command::{Run, binary, run};
use crate::support::files::*;

fn written(files: &Files) -> TempDir {
    let top = tempfile::tempdir().unwrap();
    files.write(top.path());
    top
}

/// Runs in `top`, with only the programs of `top/bin`.
fn gpu_pool_in(top: &Path, arguments: &[&str]) -> Run {
    run(
        binary(arguments)
            .current_dir(top)
            .env("PATH", top.join("bin")),
        "",
    )
}

fn install(top: &Path, tool: &str, script: &str) {
    file(tool, format!("#!/bin/sh\n{script}\n")).write(&top.join("bin"));
    std::fs::set_permissions(top.join("bin").join(tool), PermissionsExt::from_mode(0o755)).unwrap();
}

fn overlay() -> Files {
    file("repo/pool.yaml", pool_file(json!({}))).with(
        "repo/kustomization.yaml",
        "{resources: [pool.yaml], namespace: org-acme}",
    )
}

#[test]
fn what_a_folder_leads_to_is_read_whatever_its_name_and_place() {
    let pool = |name| pool_file(json!({})).replace("gpu-l4", name);
    let top = written(
        &file(
            "clusters/a/kustomization.yaml",
            "resources: [.hidden/one, ks.yaml, ../../shared/base]",
        )
        .with("clusters/a/.hidden/one", pool("gpu-1"))
        .with("clusters/a/ks.yaml", flux("apps", "./apps", json!({})))
        .with("apps/.hidden/two.yml", pool("gpu-2"))
        .with(
            "shared/base/kustomization.yaml",
            "resources: [../three.yaml]",
        )
        .with(
            "shared/three.yaml",
            pool("gpu-3").replace("nvidia-l4", "nvidia-h100"),
        ),
    );
    let verdict = gpu_pool_in(top.path(), &["check", "clusters/a", "-o", "json"]).json();
    assert_eq!(verdict["checked"], json!({"pools": 3, "passedOver": 0}));
    assert_eq!(verdict["findings"][0]["file"], "shared/three.yaml");
}

#[test]
fn without_flux_linked_folders_are_read_with_a_warning_and_a_loop_of_them_ends() {
    let top = written(
        &file("shared/pool.yaml", pool_file(json!({}))).with("repo/a.yaml", "kind: Namespace"),
    );
    for (target, link) in [
        ("../shared", "repo/pools"),
        ("../repo", "shared/back"),
        (".", "repo/self"),
        ("gone", "repo/x.yaml"),
    ] {
        symlink(target, top.path().join(link)).unwrap();
    }
    let done = gpu_pool_in(top.path(), &["check", "repo"]);
    assert!(done.stdout.contains("Flux packs no links"), "{done:#?}");
    assert_eq!(done.stderr, "0 errors, 1 warning; 1 pool seen, 0 skipped\n");
}

#[test]
fn nothing_outside_of_a_git_checkout_is_read_for_it() {
    let top = written(
        &file("repo/.git", "")
            .with(
                "repo/kustomization.yaml",
                "resources: [../private.yaml, ks.yaml]",
            )
            .with("repo/ks.yaml", flux("apps", "./apps", json!({})))
            .with("private.yaml", "a: [hunter2")
            .with("apps/pool.yaml", pool_file(json!({}))),
    );
    let done = gpu_pool_in(top.path(), &["check", "repo"]);
    assert_eq!(
        done.stdout + &done.stderr,
        "0 errors, 0 warnings; 0 pools seen, 0 skipped\n"
    );
}

#[test]
fn a_build_that_does_not_happen_says_why() {
    let cases = [
        (
            None,
            &[][..],
            "none of kustomize, kubectl and flux is on the PATH",
        ),
        (Some("exit 0"), &["--no-build"], "--no-build is set"),
        (
            Some("echo no such target in $4 >&2; exit 1"),
            &[],
            "kustomize fails: no such target in repo",
        ),
        (Some("echo 'a: ['"), &[], "its output cannot be read"),
        (
            Some("exec /bin/sleep 600"),
            &["--build-timeout", "100ms"],
            "kustomize did not end within 100ms",
        ),
    ];
    for (script, flags, why) in cases {
        let top = written(&overlay().with(".git", ""));
        if let Some(script) = script {
            install(top.path(), "kustomize", script);
        }
        let done = gpu_pool_in(top.path(), &[&["check", "repo"], flags].concat());
        assert!(
            done.stdout.contains(why) && done.stderr.ends_with("0 pools seen, 1 skipped\n"),
            "{done:#?}"
        );
    }
}

#[test]
fn a_plain_repository_starts_no_process_and_an_unchanged_overlay_one() {
    let plain = file("plain/pool.yaml", pool_file(json!({})))
        .with(
            "plain/web/kustomization.yaml",
            "{namespace: web, resources: [a.yaml]}",
        )
        .with("plain/web/a.yaml", holder("ConfigMap", "a", "b"));
    let top = written(&plain);
    overlay().write(top.path());
    install(top.path(), "kustomize", "echo run >>runs");
    gpu_pool_in(top.path(), &["plan", "plain", "plain"]).ok();
    assert!(!top.path().join("runs").exists());
    gpu_pool_in(top.path(), &["plan", "repo", "repo"]).ok();
    assert_eq!(
        std::fs::read_to_string(top.path().join("runs")).unwrap(),
        "run\n"
    );
}

#[test]
fn any_level_of_the_gate_stops_at_what_cannot_be_told_unless_that_is_allowed() {
    let top = written(&overlay());
    overlay()
        .replacing("repo/pool.yaml", "nvidia-l4", "nvidia-t4")
        .moving("repo", "new")
        .write(top.path());
    let plan = |more: &[&str]| gpu_pool_in(top.path(), &[&["plan", "repo", "new"], more].concat());
    assert_eq!(
        plan(&[]).ok(),
        "Cannot tell: something that was not seen may have changed. 0 pools seen, 1 skipped.\n"
    );
    assert_eq!(plan(&["--fail-on", "deletes-pool"]).status, 1);
    plan(&["--fail-on", "in-place", "--allow", "cannot-tell"]).ok();
    plan(&["--allow", "cannot-tel"]).fails(2, "cannot-tell");
    assert!(plan(&["-o", "markdown"]).ok().contains("**Cannot tell"));
}

#[test]
fn an_allowed_error_lets_a_check_and_a_plan_through() {
    let top = written(&file(
        "repo/pool.yaml",
        pool_file(json!({"0.spec.ref": {"semver": "0.x"}})),
    ));
    for command in [&["check", "repo"][..], &["plan", "repo", "repo"]] {
        let with = |more: &[&str]| gpu_pool_in(top.path(), &[command, more].concat());
        let refused = with(&["-o", "markdown"]);
        assert!(refused.status == 1 && refused.stdout.contains("<details open><summary>1 error"));
        assert_eq!(with(&["-o", "json"]).json()["checked"]["pools"], 1);
        let allowed = with(&["-o", "json", "--allow", "floating-version"]);
        assert_eq!(
            (allowed.status, &allowed.json()["findings"][0]["severity"]),
            (0, &json!("warning"))
        );
    }
}

#[test]
fn a_file_that_is_not_executable_does_not_hide_a_program() {
    let top = written(&overlay().with("first/kustomize", "no program"));
    install(top.path(), "kustomize", "echo 'it has run' >&2; exit 1");
    let folders = std::env::join_paths(["first", "bin"].map(|name| top.path().join(name))).unwrap();
    let checked = run(
        binary(&["check", "repo"])
            .current_dir(top.path())
            .env("PATH", folders),
        "",
    );
    assert!(
        format!("{checked:?}").contains("it has run"),
        "{checked:#?}"
    );
}
