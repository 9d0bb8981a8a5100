//! A git repository for Argo CD to follow, and what Argo CD says of it.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::git;
use crate::rig::*;

pub struct Repository(pub TempDir);

impl Repository {
    pub fn new() -> Self {
        let repository = Self(TempDir::new().unwrap());
        git(repository.0.path(), &["init", "--initial-branch=main"]);
        repository
    }

    pub fn url(&self) -> String {
        format!("file://{}", text(self.0.path()))
    }

    /// Commits whatever has changed, and returns the commit.
    pub fn commit(&self) -> String {
        git(self.0.path(), &["add", "--all"]);
        git(self.0.path(), &["commit", "--message=Change the pools"]);
        git(self.0.path(), &["rev-parse", "HEAD"]).trim().into()
    }
}

pub fn in_argocd(arguments: &[&str]) -> String {
    tool("kubectl", &[&["-n", "argocd"], arguments].concat(), "").ok()
}

pub fn application(name: &str) -> Value {
    serde_json::from_str(&in_argocd(&["get", "application", name, "-o", "json"])).unwrap()
}

pub fn patch(kind: &str, name: &str, patch: Value) {
    in_argocd(&[
        "patch",
        kind,
        name,
        "--type=merge",
        "-p",
        &patch.to_string(),
    ]);
}

/// Does what a webhook would, so that Argo CD need not wait for its next poll. Returns once it
/// has looked.
pub fn refresh(name: &str) {
    let annotations = json!({"argocd.argoproj.io/refresh": "normal"});
    patch(
        "application",
        name,
        json!({"metadata": {"annotations": annotations}}),
    );
    eventually(&format!("{name} is refreshed"), || {
        application(name)["metadata"]["annotations"] != annotations
    });
}

/// Waits until the sync of this commit has ended, and requires that its first attempt succeeded.
#[track_caller]
pub fn assert_synced(name: &str, commit: &str) {
    let operation = || application(name)["status"]["operationState"].clone();
    eventually(&format!("{name} is synced"), || {
        let operation = operation();
        assert_eq!(operation["retryCount"], Value::Null, "{operation}");
        operation["syncResult"]["revision"] == commit && operation["finishedAt"].is_string()
    });
    assert_eq!(operation()["phase"], "Succeeded", "{}", operation());
}

pub fn await_health(name: &str, health: &str) {
    eventually(&format!("{name} is {health}"), || {
        application(name)["status"]["health"]["status"] == health
    });
}
