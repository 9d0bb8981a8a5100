//! Stubs of the charts, pushed to the rig's registry with Helm.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::rig::*;
use crate::workload_objects::*;

/// Pushes a chart of these files, and returns its digest.
pub fn push_chart(project: &str, name: &str, version: &str, files: &[(&str, String)]) -> String {
    let folder = TempDir::new().unwrap();
    let chart = (
        "Chart.yaml",
        json!({"apiVersion": "v2", "name": name, "version": version}).to_string(),
    );
    for (path, content) in files.iter().chain([&chart]) {
        let path = folder.path().join(name).join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    tool(
        "helm",
        &[
            "package",
            text(&folder.path().join(name)),
            "-d",
            text(folder.path()),
        ],
        "",
    )
    .ok();
    let archive = folder.path().join(format!("{name}-{version}.tgz"));
    push_archive(
        &archive,
        &setting("RIG_REGISTRY"),
        project,
        &["--plain-http"],
    )
}

pub fn registry_of(project: &str) -> String {
    format!("oci://{}/{project}", setting("RIG_REGISTRY"))
}

/// Pushes the three charts of the operator and the slice. Each has the `shared` files too.
pub fn push_companions(project: &str, shared: &[(&str, String)]) {
    let push = |name, version, values: Value, more: &[_]| {
        let files = [&[("values.yaml", values.to_string())], shared, more].concat();
        push_chart(project, name, version, &files)
    };
    push("gpu-operator", "1.4.0", json!({}), &[]);
    let slice = slice_chart_values(&registry_of(project));
    push("agent-platform", "4.120.0", slice, &[]);
    let small = (
        "files/model-serving/presets/small.yaml",
        preset("small", 13, 2),
    );
    let connectivity = connectivity_chart_values();
    push(
        "agent-platform-connectivity",
        "4.120.0",
        connectivity,
        &[small],
    );
}

/// Pushes the four charts of a serving pool. Returns the registry's address, and the digest of the pool's chart.
pub fn push_charts(project: &str) -> (String, String) {
    push_companions(project, &[]);
    let files = [("values.yaml", "{}".to_string())];
    let [_, digest, _] =
        ["0.7.9", "0.8.0", "1.0.0"].map(|it| push_chart(project, "gpu-node-pool", it, &files));
    (registry_of(project), digest)
}
