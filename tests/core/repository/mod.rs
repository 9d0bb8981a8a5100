//! What Flux applies from a repository. No tool runs here; `tests/real` has the builds.

mod composites;
mod ground;
mod impacts;
mod namesakes;
mod needs;
mod packing;
mod results;
mod roots;
mod routes;
mod unseen;
mod vultr;

use gpu_pool_composer::plan::{Plan, plan_repositories};

use gpu_pool_composer::{Code, Severity};
use serde_json::json;

use crate::support::files::*;

#[track_caller]
fn plan_of(old: &Files, new: &Files) -> Plan {
    plan_repositories(&old.repository(), &new.repository(), &[]).unwrap_or_else(|it| panic!("{it}"))
}

/// The most severe impact, and then each code that calls for a review. Or else the errors.
fn outcome(old: &Files, new: &Files) -> String {
    outcome_at("", old, new)
}

fn outcome_at(folder: &str, old: &Files, new: &Files) -> String {
    match plan_repositories(&old.answered_at(folder), &new.answered_at(folder), &[]) {
        Ok(plan) => summary(&plan),
        Err(verdict) => {
            let errors = verdict
                .findings
                .iter()
                .filter(|it| it.severity == Severity::Error);
            let mut codes: Vec<_> = errors.map(|it| it.code.as_str()).collect();
            codes.dedup();
            format!("error {}", codes.join(" "))
        }
    }
}

/// A bootstrapped cluster whose Flux Kustomization `pools` applies one pool.
fn cluster() -> Files {
    let sync = git_repository("flux-system", "fleet", json!({}))
        + &flux("flux-system", "./clusters/prod", json!({}));
    file("clusters/prod/flux-system/sync.yaml", sync)
        .with(
            "clusters/prod/flux-system/kustomization.yaml",
            "resources: [sync.yaml]",
        )
        .with(
            "clusters/prod/pools.yaml",
            flux("pools", "./pools", json!({})),
        )
        .with("pools/pool.yaml", pool_file(json!({})))
        .with("pools/notes.yaml", holder("ConfigMap", "notes", "a: b"))
}

const SYNC: &str = "clusters/prod/flux-system/sync.yaml";
const ROUTE: &str = "clusters/prod/pools.yaml";
const POOL: &str = "pools/pool.yaml";
/// The outcome of a change whose effect on a pool is not known.
const DOUBTFUL: &str = "may-replace-nodes cannot-tell";

fn on_t4(files: &Files, path: &str) -> Files {
    files.replacing(path, "nvidia-l4", "nvidia-t4")
}

fn summary(plan: &Plan) -> String {
    let stops = ["cannot-tell", "stale-digest", "companion-removed"];
    let found = stops
        .into_iter()
        .filter(|code| plan.findings.iter().any(|it| it.code.as_str() == *code));
    let words: Vec<&str> = [plan.impact().as_str()].into_iter().chain(found).collect();
    assert_eq!(plan.needs_review, words.len() > 1);
    assert!(
        !(plan.needs_review && plan.to_string().contains("No changes")),
        "{plan}"
    );
    words.join(" ")
}

/// `severity code path` of each finding.
fn checked(files: &Files) -> Vec<String> {
    crate::support::brief(&files.answered_at("").check().findings)
}

/// A typo on a pool's path is an error, unless that is allowed.
#[track_caller]
fn despite_typos(old: &Files, new: &Files) -> Plan {
    plan_repositories(&old.repository(), &new.repository(), &[Code::Syntax])
        .unwrap_or_else(|it| panic!("{it}"))
}
