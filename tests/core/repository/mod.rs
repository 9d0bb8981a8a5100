//! What Flux applies from a repository. No tool runs here; `tests/real` has the builds.

mod impacts;
mod namesakes;
mod needs;
mod results;
mod roots;
mod unseen;
mod vultr;

use gpu_pool_composer::plan::{Plan, plan_repositories};

use crate::support::files::Files;

#[track_caller]
fn plan_of(old: &Files, new: &Files) -> Plan {
    plan_repositories(&old.repository(), &new.repository(), &[]).unwrap_or_else(|it| panic!("{it}"))
}

/// The most severe impact, and then each code that calls for a review.
#[track_caller]
fn outcome(old: &Files, new: &Files) -> String {
    summary(&plan_of(old, new))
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
    crate::support::brief(&files.repository().check().findings)
}
