//! Small GitOps repositories.

use std::collections::BTreeMap;
use std::path::Path;

use gpu_pool_composer::Source;
use gpu_pool_composer::repository::Repository;
use serde_json::{Value, json};

use super::{composed, edited, objects, request};

/// Each file's text by its path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Files(pub BTreeMap<String, String>);

impl Files {
    pub fn with(&self, path: &str, text: impl ToString) -> Self {
        let mut files = self.clone();
        files.0.insert(path.into(), text.to_string());
        files
    }

    /// Drops the files whose paths start like this.
    #[track_caller]
    pub fn without(&self, start: &str) -> Self {
        let mut files = self.clone();
        files.0.retain(|path, _| !path.starts_with(start));
        assert_ne!(files, *self, "no file starts with {start}");
        files
    }

    #[track_caller]
    pub fn replacing(&self, path: &str, old: &str, new: &str) -> Self {
        assert!(self.0[path].contains(old), "{path} has no {old}");
        self.with(path, self.0[path].replace(old, new))
    }

    pub fn moving(&self, from: &str, to: &str) -> Self {
        let moved = self
            .0
            .iter()
            .map(|(path, text)| match path.strip_prefix(from) {
                Some(rest) => (format!("{to}{rest}"), text.clone()),
                None => (path.clone(), text.clone()),
            });
        Self(moved.collect())
    }

    pub fn repository(&self) -> Repository {
        self.repository_at("")
    }

    /// All of the files, with only this folder given.
    pub fn repository_at(&self, folder: &str) -> Repository {
        let mut repository = Repository::default();
        repository.add_folder(folder);
        for (path, text) in &self.0 {
            repository.add_file(path, Source::new(path, text).discovered());
        }
        repository
    }

    /// The same, for a caller who says that whatever else it asks for does not exist.
    pub fn answered_at(&self, folder: &str) -> Repository {
        let mut repository = self.repository_at(folder);
        for path in repository.needs().paths {
            repository.mark_searched(&path, false);
        }
        repository
    }

    pub fn write(&self, folder: &Path) {
        std::fs::create_dir_all(folder).unwrap();
        for (path, text) in &self.0 {
            std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            std::fs::write(folder.join(path), text).unwrap();
        }
    }
}

pub fn file(path: &str, text: impl ToString) -> Files {
    Files::default().with(path, text)
}

/// A composed pair, with changes under `0.` for the OCIRepository and `1.` for the HelmRelease.
pub fn pair(changes: Value) -> Vec<Value> {
    let pair = json!(objects(&composed(&request(json!({})))));
    serde_json::from_value(edited(pair, changes)).unwrap()
}

pub fn stream(objects: &[Value]) -> String {
    objects
        .iter()
        .map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap()))
        .collect()
}

/// The text of a composed pair with these changes.
pub fn pool_file(changes: Value) -> String {
    stream(&pair(changes))
}

pub fn holder(kind: &str, name: &str, content: &str) -> Value {
    let key = if kind == "Secret" {
        "stringData"
    } else {
        "data"
    };
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "org-acme"}, key: {"values.yaml": content}})
}

/// A pruning Flux Kustomization, with changes to its `spec`.
pub fn flux(name: &str, path: &str, changes: Value) -> String {
    let spec = json!({"interval": "10m", "path": path, "prune": true, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}});
    stream(&[json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"}, "spec": edited(spec, changes),
    })])
}

/// An object in the namespace of Flux, with changes.
pub fn object(api_version: &str, kind: &str, name: &str, changes: Value) -> String {
    let metadata = json!({"name": name, "namespace": "flux-system"});
    stream(&[edited(
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}),
        changes,
    )])
}

/// The branch `main` of a repository, with changes to its `spec`.
pub fn git_repository(name: &str, repository: &str, changes: Value) -> String {
    let spec = json!({"interval": "1m", "url": format!("https://git.example.io/{repository}"), "ref": {"branch": "main"}});
    object(
        "source.toolkit.fluxcd.io/v1",
        "GitRepository",
        name,
        json!({"spec": edited(spec, changes)}),
    )
}

pub fn namespace(name: &str) -> String {
    object("v1", "Namespace", name, json!({"metadata.namespace": null}))
}

/// An entry of `patches` that sets one of the values of every HelmRelease.
pub fn values_patch(path: &str, value: Value) -> Value {
    let operation = json!([{"op": "add", "path": format!("/spec/values/{path}"), "value": value}]);
    json!({"target": {"kind": "HelmRelease"}, "patch": operation.to_string()})
}
