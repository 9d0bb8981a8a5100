//! Commit mode: the files of the GitOps folder.

use std::collections::BTreeMap;

use gpu_pool_composer::{FolderUpdate, Source};
use serde_json::{Value, json};

use super::installation::*;
use crate::memory_cluster::{assert_refused, assert_warns, writes_of};
use crate::support::*;
use crate::workload_objects::*;

const SECRET_FILE: &str = "wc1-gpu-l4-values-secret.enc.yaml";

#[derive(Default)]
struct Folder(BTreeMap<String, String>);

impl Folder {
    fn merge(&mut self, update: FolderUpdate, it: &mut Installation) {
        self.0.extend(update.write);
        self.0.retain(|name, _| !update.remove.contains(name));
        it.inputs.folder = Some(
            self.0
                .iter()
                .map(|(name, text)| Source::new(name, text))
                .collect(),
        );
    }

    fn create(&mut self, it: &mut Installation, changes: Value) -> Vec<String> {
        let result = it
            .create(edited(changes, json!({"mode": "commit"})))
            .unwrap();
        self.merge(result.commit.unwrap(), it);
        writes_of(&result.plan)
    }

    fn values(&self, release: &str) -> Value {
        documents(&self.0[&format!("{release}.yaml")])[1]["spec"]["values"].clone()
    }

    fn listed(&self) -> Value {
        documents(&self.0["kustomization.yaml"])[0]["resources"].clone()
    }
}

#[test]
fn the_files_are_those_of_the_results_request_and_only_the_backend_is_written() {
    let mut it = Installation::new();
    let result = it.create(json!({"mode": "commit"})).unwrap();
    assert_warns(
        &result.plan.findings,
        "not-seen",
        "mode: the folder's files were not given",
    );
    let expected = result
        .request
        .compose()
        .unwrap()
        .update_folder(&[], false)
        .unwrap();
    assert_eq!(result.commit.unwrap().write, expected.write);
    assert_eq!(
        it.management.owned(),
        ["ConfigMap model-backend-kserve-wc1"]
    );
    assert!(
        !json!(result.manifests)
            .to_string()
            .contains("ownerReferences")
    );
}

#[test]
fn the_companions_cover_the_pools_of_the_folder_and_of_the_cluster() {
    let (mut it, mut folder) = (Installation::with_pools(&["gpu-live"]), Folder::default());
    folder.create(&mut it, json!({"maxGpus": 8}));
    folder.create(&mut it, json!({"name": "gpu-l4-b"}));
    let covered = json!(["wc1-gpu-l4", "wc1-gpu-l4-b", "wc1-gpu-live"]);
    assert_eq!(
        *discovered_pools(&folder.values("wc1-gpu-operator")),
        covered
    );
    assert_eq!(folder.listed().as_array().unwrap().len(), 4);

    // Flux has applied none of it, and the folder still counts.
    assert_eq!(folder.create(&mut it, json!({})), [""; 0]);
    assert_eq!(
        folder.create(&mut it, json!({"prewarm": false, "fluxVersion": "2.7"})),
        ["update HelmRelease wc1-gpu-l4"]
    );
    assert_eq!(
        folder.values(POOL)["pool"]["maxSize"]["nvidia.com/gpu"],
        "8"
    );
    let other = json!({"mode": "commit", "accelerator": "nvidia-t4"});
    assert_refused(it.create(other), "replaces-nodes", POOL);
}

#[test]
fn a_cluster_that_git_has_pools_for_needs_the_folder() {
    let (mut it, mut folder) = (Installation::new(), Folder::default());
    folder.create(&mut it, json!({}));
    for object in folder
        .0
        .iter()
        .filter(|it| it.0.starts_with("wc1"))
        .flat_map(|it| documents(it.1))
    {
        it.management.store(edited(
            object,
            json!({"metadata.labels.kustomize~toolkit~fluxcd~io/name": "git"}),
        ));
    }
    assert_refused(
        it.create(json!({"maxGpus": 8})),
        "not-ours",
        "applied from git",
    );
    assert_eq!(
        folder.create(&mut it, json!({"maxGpus": 8})),
        ["update HelmRelease wc1-gpu-l4"]
    );
    it.inputs.folder = None;
    assert_refused(
        it.create(json!({"mode": "commit", "name": "gpu-l4-b"})),
        "not-seen",
        "would have Flux delete it",
    );
}

#[test]
fn a_secret_is_listed_and_handed_over_beside_the_result_and_goes_with_its_pool() {
    let (mut it, mut folder) = (Installation::new(), Folder::default());
    let values = "global: {components: {containerd: {containerRegistries: {a.io: [{endpoint: m.io, credentials: {password: hunter2}}]}}}}";
    it.management
        .edit("ConfigMap", "user-values", json!({"data.values": values}));
    let result = it
        .create(json!({"mode": "commit", "serving": false}))
        .unwrap();
    assert!(result.secrets[SECRET_FILE].expose().contains("hunter2"));
    assert!(!format!("{}{result:?}", json!(result)).contains("hunter2"));
    assert_warns(&result.plan.findings, "secret-withheld", SECRET_FILE);
    folder
        .0
        .insert(SECRET_FILE.into(), "kind: Secret\nsops: {}\n".into());
    folder.merge(result.commit.unwrap(), &mut it);
    assert_eq!(
        folder.listed(),
        json!([SECRET_FILE, "wc1-gpu-l4.yaml", "wc1-gpu-operator.yaml"])
    );

    folder.merge(
        it.delete(json!({"mode": "commit"}))
            .unwrap()
            .commit
            .unwrap(),
        &mut it,
    );
    assert_eq!(folder.0, BTreeMap::new());
}

#[test]
fn a_deletion_changes_the_folder_alone_and_is_guarded_by_the_cluster() {
    let (mut it, mut folder) = (Installation::with_pools(&["gpu-l4"]), Folder::default());
    let commit = json!({"mode": "commit"});
    assert_refused(
        it.delete(commit.clone()),
        "not-found",
        "no folder was given",
    );
    folder.create(&mut it, json!({}));
    folder.create(&mut it, json!({"name": "gpu-l4-b"}));
    it.put([node_claim(POOL, "aaaaa")]);
    assert_refused(it.delete(commit.clone()), "pool-in-use", "is launching");

    it.put(node(POOL, "aaaaa"));
    let decided = it.plan_delete(commit).unwrap();
    assert!(decided.writes.is_empty() && !decided.result.last_pool);
    folder.merge(decided.result.commit.unwrap(), &mut it);
    assert_eq!(
        *discovered_pools(&folder.values("wc1-gpu-operator")),
        json!(["wc1-gpu-l4-b"])
    );
    assert_eq!(
        folder.listed(),
        json!([
            "wc1-agent-platform.yaml",
            "wc1-gpu-l4-b.yaml",
            "wc1-gpu-operator.yaml"
        ])
    );
}

#[test]
fn a_manifest_that_a_new_kustomization_would_drop_is_named() {
    let mut it = Installation::new();
    it.inputs.folder = Some(vec![Source::new(
        "theirs.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
    )]);
    let result = it.create(json!({"mode": "commit"})).unwrap();
    assert_warns(
        &result.plan.findings,
        "foreign-file",
        "mode: theirs.yaml: the new kustomization",
    );
}
