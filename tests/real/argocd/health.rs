//! The health checks that the project ships, run by Argo CD on each state that Flux was recorded in.

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::command::{isolated, run};
use crate::rig::*;
use crate::support::*;

/// From best to worst, as Argo CD ranks them for an Application.
const RANKS: [&str; 3] = ["Healthy", "Progressing", "Degraded"];

fn health_of(object: &Value) -> &'static str {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, object.to_string()).unwrap();
    let mut argocd = isolated(&format!("{}/bin/argocd", setting("RIG_ARGOCD")));
    argocd
        .args(["admin", "settings", "resource-overrides", "health"])
        .args([
            text(file.path()),
            "--argocd-cm-path=examples/argocd/health.yaml",
        ]);
    let said = run(&mut argocd, "").ok();
    let is_said = |health: &&str| said.contains(&format!("STATUS: {health}\n"));
    RANKS.into_iter().find(is_said).expect(&said)
}

fn health_in(state: &str, changes: Value) -> &'static str {
    let health = |object| {
        Some(health_of(&edited(
            in_state(object, state)?,
            changes.clone(),
        )))
    };
    let both = objects(&composed(&request(json!({})))).into_iter();
    let rank = |health: &&str| RANKS.iter().position(|it| it == health);
    both.filter_map(health).max_by_key(rank).unwrap()
}

#[test]
#[ignore = "needs .ci/rig --argocd"]
fn a_pool_is_healthy_only_when_ready_or_suspended_and_degraded_only_after_a_failure() {
    let files = std::fs::read_dir(root().join("fixtures/flux-states")).unwrap();
    let mut wrong = Vec::new();
    for file in files {
        let path = file.unwrap().path();
        let state = path.file_stem().unwrap().to_str().unwrap();
        let has = |words: &[&str]| words.iter().any(|word| state.contains(word));
        // Argo CD itself calls an object that is being deleted Progressing, and asks no check.
        let wanted = match state {
            "suspended" | "reinstall-over-terminating-helm3-defaults" => "Healthy",
            _ if state.starts_with("deleting") => "Progressing",
            _ if state.starts_with("ready") => "Healthy",
            _ if has(&["failed", "stalled", "rolled-back"]) => "Degraded",
            _ => "Progressing",
        };
        let found = health_in(state, json!({}));
        if found != wanted {
            wrong.push(format!("{state} is {found}, not {wanted}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[ignore = "needs .ci/rig --argocd"]
fn a_source_whose_range_beats_its_tag_is_degraded() {
    let with_range = |range: &str| health_in("ready-tag", json!({"spec.ref.semver": range}));
    assert_eq!(
        [with_range(">=0.8.0"), with_range("")],
        ["Degraded", "Healthy"]
    );
}
