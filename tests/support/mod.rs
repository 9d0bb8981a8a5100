//! Shared by the test binaries, each of which uses a part.
#![allow(dead_code)]

pub mod files;
pub mod generate;
pub mod styles;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gpu_pool_composer::{Composition, Findings, Source, compose};
use serde::Deserialize;
use serde_json::{Value, json};

pub const IMAGE: &str = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs";
pub const UID: &str = "3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// The rows of a CSV file, by the names of its columns.
pub fn table(path: &str) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_path(root().join(path)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

pub fn fixtures() -> Vec<PathBuf> {
    let mut paths: Vec<_> = root()
        .join("fixtures/requests")
        .read_dir()
        .unwrap()
        .map(|e| e.unwrap().path())
        .collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// Compares with a committed file, or rewrites it under `UPDATE=1`.
pub fn assert_current(path: &str, content: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(root().join(path), content).unwrap();
    }
    assert!(
        read(path) == content,
        "{path} is stale; run `UPDATE=1 cargo test`"
    );
}

/// Sets values at dotted paths, in which `~` stands for a dot within a key. A null removes the key.
pub fn edited(mut value: Value, changes: Value) -> Value {
    for (path, new) in changes.as_object().unwrap() {
        let keys: Vec<String> = path.split('.').map(|key| key.replace('~', ".")).collect();
        let (last, parents) = keys.split_last().unwrap();
        let parent = parents
            .iter()
            .fold(&mut value, |node, key| match key.parse::<usize>() {
                Ok(index) => &mut node[index],
                Err(_) => &mut node[key],
            });
        match (parent, last.parse::<usize>()) {
            (Value::Array(items), Ok(index)) if index == items.len() => items.push(new.clone()),
            (Value::Array(items), Ok(index)) => items[index] = new.clone(),
            (Value::Object(map), _) if new.is_null() => _ = map.remove(last),
            (parent, _) => parent[last] = new.clone(),
        }
    }
    value
}

/// What Flux's controllers wrote into a source and its release, in one of `fixtures/flux-states`.
pub fn recorded(state: &str) -> Vec<Value> {
    documents(&read(format!("fixtures/flux-states/{state}.yaml")))
}

/// The object with what a recording has for its kind, if that has anything.
pub fn in_state(mut object: Value, state: &str) -> Option<Value> {
    let then = recorded(state)
        .into_iter()
        .find(|it| it["kind"] == object["kind"])?;
    object["status"] = then["status"].clone();
    for part in ["metadata", "spec"] {
        for (key, value) in then[part].as_object().into_iter().flatten() {
            object[part][key] = value.clone();
        }
    }
    Some(object)
}

pub fn pool(name: &str) -> Value {
    json!({"name": name, "machineImage": IMAGE, "chart": {"version": "0.8.0"}})
}

pub fn operator() -> Value {
    json!({"chart": {"version": "1.3.0"}})
}

pub fn serving() -> Value {
    json!({"chart": {"version": "4.85.0"}, "identity": {"issuerUrl": "https://dex.example.io", "clientId": "models"}})
}

/// A sound request with one pool, then `changes`.
pub fn request(changes: Value) -> Value {
    let cluster = json!({
        "name": "wc1", "organization": "acme", "baseDomain": "acme.example.io",
        "managementCluster": "gazelle", "controlPlaneVersion": "1.34.10",
    });
    edited(
        json!({"cluster": cluster, "pools": [pool("gpu-l4")]}),
        changes,
    )
}

pub fn source(content: impl ToString) -> [Source; 1] {
    [Source::new("input.yaml", content.to_string())]
}

pub fn composed(request: &impl ToString) -> Composition {
    compose(&source(request.to_string())).unwrap_or_else(|findings| panic!("{findings}"))
}

pub fn findings_of(request: &impl ToString) -> Findings {
    compose(&source(request.to_string()))
        .map_or_else(|findings| findings, |done| done.warnings().clone())
}

pub fn objects(composition: &Composition) -> Vec<Value> {
    composition
        .objects()
        .iter()
        .map(|object| object.to_value())
        .collect()
}

pub fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    let found = objects
        .iter()
        .find(|object| object["kind"] == kind && object["metadata"]["name"] == name);
    found.unwrap_or_else(|| panic!("no {kind} {name}"))
}

/// Read by an independent YAML library.
pub fn documents(yaml: &str) -> Vec<Value> {
    let documents = serde_yaml::Deserializer::from_str(yaml)
        .map(|document| Value::deserialize(document).unwrap());
    documents.filter(|document| !document.is_null()).collect()
}

/// `severity code path` of each finding.
pub fn brief(findings: &Findings) -> Vec<String> {
    findings
        .iter()
        .map(|finding| {
            format!("{} {} {}", finding.severity, finding.code, finding.path)
                .trim()
                .into()
        })
        .collect()
}

pub fn discovered_pools(operator_values: &Value) -> &Value {
    let affinity = &operator_values["gpu-operator"]["node-feature-discovery"]["worker"]["affinity"]
        ["nodeAffinity"];
    &affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"][0]["matchExpressions"]
        [0]["values"]
}

pub fn base64(text: &str) -> String {
    base64::Engine::encode(&base64::engine::general_purpose::STANDARD, text)
}

/// The README, the other pages at the top and those of `docs/`, each with its path and its text.
pub fn pages() -> Vec<(String, String)> {
    let mut pages = Vec::new();
    for folder in ["", "docs/"] {
        for entry in root().join(folder).read_dir().unwrap() {
            let page = format!("{folder}{}", entry.unwrap().file_name().display());
            pages.extend(page.ends_with(".md").then(|| (page.clone(), read(&page))));
        }
    }
    pages.sort();
    pages
}
