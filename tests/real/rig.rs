//! Access to what `.ci/rig` started.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, isolated, run};
use crate::support::*;

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is unset: run this under .ci/rig"))
}

pub fn state(file: &str) -> String {
    format!("{}/{file}", setting("RIG_STATE"))
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Upstream's files, which are no part of the project.
pub fn upstream(file: &str) -> PathBuf {
    root().join("../shared/data").join(file)
}

/// Runs `kubectl`, `flux` or `helm` against the rig.
pub fn tool(program: &str, arguments: &[&str], input: &str) -> Run {
    run(
        isolated(program)
            .args(["--kubeconfig", &state("kubeconfig")])
            .args(arguments),
        input,
    )
}

pub fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

/// Applies manifests strictly, and returns what the server stored.
pub fn apply(manifests: &str) -> Vec<Value> {
    let stored = tool(
        "kubectl",
        &[
            "apply",
            "--server-side",
            "--validate=strict",
            "-o",
            "json",
            "-f",
            "-",
        ],
        manifests,
    )
    .ok();
    let stored: Value = serde_json::from_str(&stored).unwrap();
    stored["items"].as_array().cloned().unwrap_or(vec![stored])
}

/// Makes the namespace of an organization. Namespaces cannot be deleted here, so each test has its
/// own.
pub fn organization(name: &str) -> String {
    apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": format!("org-{name}")}}).to_string());
    format!("org-{name}")
}

pub fn get(kinds: &str, namespace: &str) -> Vec<Value> {
    tool(
        "kubectl",
        &["get", kinds, "-n", namespace, "-o", "json"],
        "",
    )
    .json()["items"]
        .as_array()
        .unwrap()
        .clone()
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(90),
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Requires that the server holds what was composed, plus only its own bookkeeping and defaults.
#[track_caller]
pub fn assert_stored(stored: &Value, composed: &Value) {
    let mut stored = stored.clone();
    let bookkeeping = [
        "uid",
        "resourceVersion",
        "generation",
        "creationTimestamp",
        "managedFields",
    ];
    for key in bookkeeping {
        stored["metadata"].as_object_mut().unwrap().remove(key);
    }
    stored.as_object_mut().unwrap().remove("status");
    let mut expected = composed.clone();
    match composed["kind"].as_str().unwrap() {
        "OCIRepository" => {
            expected = edited(
                expected,
                json!({"spec.provider": "generic", "spec.timeout": "60s"}),
            )
        }
        "HelmRelease" if composed["spec"].get("uninstall").is_some() => {
            expected["spec"]["uninstall"]["deletionPropagation"] = "background".into()
        }
        "Secret" => {
            let values = base64(composed["stringData"]["values.yaml"].as_str().unwrap());
            expected = edited(
                expected,
                json!({"stringData": null, "data": {"values.yaml": values}}),
            );
        }
        _ => {}
    }
    assert_eq!(stored, expected);
}

/// Requires the same objects in any order.
#[track_caller]
pub fn assert_all_stored(stored: &[Value], composed: &[Value]) {
    assert_eq!(stored.len(), composed.len());
    for object in composed {
        assert_stored(
            find(
                stored,
                object["kind"].as_str().unwrap(),
                object["metadata"]["name"].as_str().unwrap(),
            ),
            object,
        );
    }
}

/// `count` generated requests of distinct clusters in one organization, as one file.
pub fn generated(organization_name: &str, count: usize) -> String {
    organization(organization_name);
    let place = |(index, request)| {
        let changes = json!({"cluster.name": format!("c{index}"), "cluster.organization": organization_name, "cluster.uid": null});
        edited(request, changes).to_string() + "\n"
    };
    generate::sample(generate::request(), count)
        .into_iter()
        .enumerate()
        .map(place)
        .collect()
}

/// The stand-in chart as an archive of this version. The folder holds a copy of it too, as `chart`.
pub fn package(version: &str) -> (TempDir, PathBuf) {
    package_with(version, &[])
}

/// In this file of the chart, the first text is replaced by the second. A new file starts empty.
pub type ChartEdit<'a> = (&'a str, &'a str, &'a str);

pub fn package_with(version: &str, edits: &[ChartEdit<'_>]) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let chart = folder.path().join("chart");
    run(
        isolated("cp").args(["-r", "fixtures/stand-in-chart", text(&chart)]),
        "",
    )
    .ok();
    for (file, old, new) in edits {
        let content = std::fs::read_to_string(chart.join(file)).unwrap_or_default();
        assert!(content.contains(old), "{file} has no {old}");
        std::fs::create_dir_all(chart.join(file).parent().unwrap()).unwrap();
        std::fs::write(chart.join(file), content.replacen(old, new, 1)).unwrap();
    }
    tool(
        "helm",
        &[
            "package",
            text(&chart),
            "--version",
            version,
            "--destination",
            text(folder.path()),
        ],
        "",
    )
    .ok();
    let mut entries = folder
        .path()
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path());
    let archive = entries.find(|it| it.is_file()).unwrap();
    (folder, archive)
}

pub fn chart_url(registry: &str, project: &str) -> String {
    format!("oci://{registry}/{project}/gpu-node-pool-stand-in")
}

/// Pushes with Helm, and returns the digest that it reports.
pub fn push_archive(archive: &Path, registry: &str, project: &str, flags: &[&str]) -> String {
    let pushed = tool(
        "helm",
        &[
            &[
                "push",
                text(archive),
                &format!("oci://{registry}/{project}"),
            ],
            flags,
        ]
        .concat(),
        "",
    );
    let output = format!("{}{}", pushed.stdout, pushed.stderr);
    output
        .lines()
        .find_map(|line| line.strip_prefix("Digest: "))
        .unwrap_or_else(|| panic!("{output}"))
        .into()
}

pub fn push(project: &str, version: &str) -> String {
    push_with(project, version, &[])
}

pub fn push_with(project: &str, version: &str, edits: &[ChartEdit<'_>]) -> String {
    push_archive(
        &package_with(version, edits).1,
        &setting("RIG_REGISTRY"),
        project,
        &["--plain-http"],
    )
}

/// A request for the stand-in chart over plain HTTP.
pub fn request_at(registry: &str, project: &str, changes: Value) -> Value {
    edited(
        request(
            json!({"pools.0.chart": {"version": "0.9.0", "url": chart_url(registry, project), "insecure": true}}),
        ),
        changes,
    )
}
