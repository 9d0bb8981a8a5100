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

/// Pushes the four charts of a serving pool. Returns the registry's address, and the digest of the pool's chart.
pub fn push_charts(project: &str) -> (String, String) {
    let registry = format!("oci://{}/{project}", setting("RIG_REGISTRY"));
    let values = |values: Value| ("values.yaml", values.to_string());
    let push = |name, version, files: &[_]| push_chart(project, name, version, files);
    push("gpu-operator", "1.4.0", &[values(json!({}))]);
    push(
        "agent-platform",
        "4.120.0",
        &[values(slice_chart_values(&registry))],
    );
    let small = (
        "files/model-serving/presets/small.yaml",
        preset("small", 13, 2),
    );
    push(
        "agent-platform-connectivity",
        "4.120.0",
        &[values(connectivity_chart_values()), small],
    );
    let [_, digest, _] =
        ["0.7.9", "0.8.0", "1.0.0"].map(|it| push("gpu-node-pool", it, &[values(json!({}))]));
    (registry, digest)
}
