//! Commit mode and adoption keep every field of a folder that was not mentioned.

use std::collections::BTreeMap;

use gpu_pool_composer::{FolderUpdate, ImportOptions, Source, import};
use serde_json::{Value, json};

use super::installation::*;
use crate::memory_cluster::{assert_refused, assert_warns};
use crate::support::generate::Dice;
use crate::support::*;

const MARKER: &str = "# Written by gpu-pool-composer, folder format 1.";
const RELEASES: [&str; 4] = [POOL, "wc1-gpu-l4-b", "wc1-gpu-operator", SLICE];

/// A source is document 0, and its release document 1.
type Folder = BTreeMap<String, Value>;

/// What users write into a release's file, whether or not a request can hold it.
fn additions(release: &str) -> Vec<Value> {
    let mut all = vec![
        json!({"0.spec.secretRef": {"name": "login"}}),
        json!({"0.spec.verify": {"provider": "cosign", "secretRef": {"name": "keys"}}}),
        json!({"0.spec.timeout": "2m", "0.metadata.labels.team": "ml"}),
        json!({"1.spec.dependsOn": [{"name": "wc1"}]}),
        json!({"1.spec.maxHistory": 2, "1.spec.interval": "5m"}),
        json!({"1.spec.postRenderers": [{"kustomize": {"images": [{"name": "a", "newTag": "b"}]}}]}),
        json!({"1.metadata.annotations": {"example.io/auth": "Basic hunter2"}}),
        json!({"1.metadata.finalizers": ["example.io/keep"]}),
        json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "more", "optional": true}]}),
    ];
    if release.starts_with(POOL) {
        all.push(json!({"1.spec.serviceAccountName": "deployer"}));
        all.push(json!({"1.spec.values.pool.volumes": {"log": "40Gi"}}));
    } else {
        all.push(json!({"1.spec.values.mine": {"existingSecretKey": "token", "auth": "a:b"}}));
        all.push(json!({"1.spec.values.hub": {"token": "hunter2", "unset": null, "empty": {}}}));
        all.push(json!({"1.spec.values.env": [{"name": "HF_TOKEN", "value": "hunter2"}]}));
    }
    all
}

fn any_folder(dice: &mut Dice) -> Folder {
    let whole = json!({"pools.1": pool("gpu-l4-b"), "operator.chart.version": "1.3.0", "serving": serving()});
    let files = composed(&request(whole))
        .update_folder(&[], false)
        .unwrap()
        .write;
    let with_additions = |release: &str| {
        let name = format!("{release}.yaml");
        let mut documents = json!(documents(&files[&name]));
        for _ in 0..dice.below(3) {
            documents = edited(documents, dice.pick(&additions(release)));
        }
        (name, documents)
    };
    RELEASES.map(with_additions).into()
}

fn files_of(folder: &Folder, first_line: &str) -> Vec<Source> {
    let file = |(name, it): (&String, &Value)| {
        Source::new(name, format!("{first_line}\n{}\n---\n{}\n", it[0], it[1]))
    };
    let kustomization = format!(
        "resources:\n- {}\n",
        Vec::from_iter(folder.keys().cloned()).join("\n- ")
    );
    let files = folder.iter().map(file);
    files
        .chain([Source::new("kustomization.yaml", kustomization)])
        .collect()
}

/// The paths at which `new` has lost or changed what `old` has.
fn lost(path: &str, old: &Value, new: Option<&Value>) -> Vec<String> {
    match (old, new) {
        _ if Some(old) == new => Vec::new(),
        (Value::Object(map), _) if !map.is_empty() => {
            let below = |(key, old)| {
                lost(
                    &format!("{path}.{key}"),
                    old,
                    new.and_then(|it| it.get(key)),
                )
            };
            map.iter().flat_map(below).collect()
        }
        _ => vec![path.into()],
    }
}

/// All that an update loses, but for the lists of the cluster's pools.
fn losses(folder: &Folder, update: &FolderUpdate) -> Vec<String> {
    let mut all = Vec::new();
    for (name, old) in folder {
        for (position, new) in documents(update.write.get(name).map_or("", |it| it))
            .iter()
            .enumerate()
        {
            all.extend(lost(name, &old[position], Some(new)));
        }
    }
    all.retain(|it| !it.ends_with("nodeSelectorTerms"));
    all
}

fn installation_with(folder: &Folder, first_line: &str) -> Installation {
    let mut it = Installation::new();
    it.management
        .add("v1", "ServiceAccount", "deployer", json!({}));
    it.inputs.folder = Some(files_of(folder, first_line));
    it
}

#[test]
fn commit_mode_changes_what_is_mentioned_and_the_lists_of_pools() {
    let mut dice = Dice::new();
    for _ in 0..Dice::cases(30) {
        let folder = any_folder(&mut dice);
        let mut it = installation_with(&folder, MARKER);

        let added = it
            .create(json!({"mode": "commit", "name": "gpu-new"}))
            .unwrap();
        assert!(
            !json!([added.request, added.manifests])
                .to_string()
                .contains("hunter2")
        );
        let update = added.commit.unwrap();
        assert!(update.write.contains_key("wc1-gpu-operator.yaml") && update.remove.is_empty());
        assert_eq!(losses(&folder, &update), [""; 0]);

        let changed = it.create(json!({"mode": "commit", "maxGpus": 8})).unwrap();
        let limit = "wc1-gpu-l4.yaml.spec.values.pool.maxSize.nvidia.com/gpu";
        assert_eq!(losses(&folder, &changed.commit.unwrap()), [limit]);

        let update = it
            .delete(json!({"mode": "commit"}))
            .unwrap()
            .commit
            .unwrap();
        assert_eq!(update.remove, ["wc1-gpu-l4.yaml"]);
        assert!(update.write.contains_key("wc1-agent-platform.yaml"));
        assert_eq!(losses(&folder, &update), [""; 0]);
    }
}

#[test]
fn adoption_keeps_every_field_or_is_refused() {
    let (mut dice, mut adopted, mut refused) = (Dice::new(), 0, 0);
    for _ in 0..Dice::cases(80) {
        let folder = any_folder(&mut dice);
        let files = files_of(&folder, "# cluster-manager's");
        let imported = import(&files[..RELEASES.len()], &ImportOptions::default()).unwrap();
        match composed(&imported.to_yaml()).adopt_folder(&files, false) {
            Ok(update) => {
                assert_eq!(update.write.len(), RELEASES.len());
                assert_eq!(losses(&folder, &update), [""; 0]);
                adopted += 1;
            }
            refusal => {
                assert_refused(refusal, "foreign-file", "would lose");
                refused += 1;
            }
        }
    }
    assert!(
        adopted > 5 && refused > 5,
        "{adopted} adopted, {refused} refused"
    );
}

#[test]
fn a_deletion_removes_cluster_managers_own_files_and_rewrites_none() {
    let mut folder = any_folder(&mut Dice::new());
    let mut it = installation_with(&folder, "# cluster-manager's");
    let typo = it.delete(json!({"mode": "commit", "name": "gpu-typo"}));
    assert_eq!(errors(&typo.unwrap_err()), ["not-found name"]);

    let first = it.delete(json!({"mode": "commit"})).unwrap();
    assert_warns(
        &first.plan.findings,
        "foreign-file",
        "wc1-gpu-operator.yaml: this file is not adopted",
    );
    let update = first.commit.unwrap();
    assert_eq!(update.remove, ["wc1-gpu-l4.yaml"]);
    assert_eq!(Vec::from_iter(update.write.keys()), ["kustomization.yaml"]);
    assert!(!update.write["kustomization.yaml"].contains("wc1-gpu-l4.yaml"));

    folder.remove("wc1-gpu-l4.yaml");
    let mut it = installation_with(&folder, "# cluster-manager's");
    let last = it.delete(json!({"mode": "commit", "name": "gpu-l4-b"}));
    let removed = last.unwrap().commit.unwrap().remove;
    assert!(
        folder.keys().all(|name| removed.contains(name)),
        "{removed:?}"
    );
}

#[test]
fn a_deletion_leaves_a_file_that_holds_more_or_is_anothers() {
    let mut folder = any_folder(&mut Dice::new());
    let mut it = installation_with(
        &folder,
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---",
    );
    assert_refused(
        it.delete(json!({"mode": "commit"})),
        "foreign-file",
        "wc1-gpu-l4.yaml",
    );

    let file = folder.get_mut("wc1-gpu-l4.yaml").unwrap();
    *file = edited(
        file.clone(),
        json!({"1.metadata.labels.app~kubernetes~io/managed-by": "team"}),
    );
    let mut it = installation_with(&folder, "# the team's");
    assert_refused(
        it.delete(json!({"mode": "commit"})),
        "foreign-file",
        "wc1-gpu-l4.yaml",
    );
}

#[test]
fn a_credential_that_is_only_on_the_cluster_does_not_go_into_git() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.management.edit(
        "HelmRelease",
        SLICE,
        json!({"spec.values.hfToken": "hunter2"}),
    );
    let result = it.clone().create(json!({"cache": false})).unwrap();
    assert_warns(&result.plan.findings, "credential-exposed", "hfToken");
    assert!(!json!(result).to_string().contains("hunter2"));

    it.inputs.folder = Some(Vec::new());
    assert_refused(
        it.create(json!({"mode": "commit"})),
        "credential-exposed",
        "hfToken",
    );
    let allowed = it.create(json!({"mode": "commit", "allow": ["credential-exposed"]}));
    let slice = &allowed.unwrap().commit.unwrap().write["wc1-agent-platform.yaml"];
    assert!(
        slice.contains("hunter2") && !slice.contains("resourceVersion") && !slice.contains(UID)
    );
}

#[test]
fn pruning_a_running_slice_without_workload_access_needs_consent() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.inputs.folder = Some(Vec::new());
    let files = it
        .create(json!({"mode": "commit"}))
        .unwrap()
        .commit
        .unwrap()
        .write;
    it.inputs.folder = Some(
        files
            .iter()
            .map(|(name, text)| Source::new(name, text))
            .collect(),
    );
    it.access = gpu_pool_composer::live::WorkloadAccess::ManagementCluster;
    assert_refused(
        it.delete(json!({"mode": "commit"})),
        "not-seen",
        "finalizer",
    );
    let allowed = it
        .delete(json!({"mode": "commit", "allow": ["not-seen"]}))
        .unwrap();
    assert_eq!(allowed.commit.unwrap().remove.len(), 4);
}
