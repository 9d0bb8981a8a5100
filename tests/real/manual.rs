//! Every `gpu-pool` line in the docs' `sh` blocks runs as it is printed, and succeeds.
//!
//! Each block gets a cluster and a folder of its own. Only the names `wc1` and `acme` are replaced.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{gpu_pool, isolated, run};
use crate::installation::object;
use crate::rig::*;
use crate::support::files::{file, stream};
use crate::support::*;
use crate::tools::two_clusters::TwoClusters;

const POOLS: [&str; 3] = ["gpu-l4", "gpu-blue", "gpu-green"];

/// The `gpu-pool` lines of each block that has any, with its page.
fn blocks() -> Vec<(String, Vec<String>)> {
    let mut blocks = Vec::new();
    for (page, text) in pages() {
        for block in text.split("```sh\n").skip(1) {
            let lines = block.split("```").next().unwrap().lines().map(str::trim);
            let lines =
                lines.filter(|line| line.starts_with("gpu-pool ") || line.contains("| gpu-pool "));
            blocks.push((page.clone(), lines.map(String::from).collect::<Vec<_>>()));
        }
    }
    blocks.retain(|(_, lines)| !lines.is_empty());
    blocks
}

/// Pushes the pool's chart in two versions and an operator's chart, and returns the folder of
/// archives that the docs name.
fn charts() -> TempDir {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    for version in ["0.8.0", "0.9.0"] {
        let (_kept, archive) = package(version);
        push_archive(
            &archive,
            &setting("RIG_REGISTRY"),
            "manual",
            &["--plain-http"],
        );
        fs::copy(archive, at(&format!("gpu-node-pool-{version}.tgz"))).unwrap();
    }
    fs::create_dir(at("gpu-node-pool")).unwrap();
    let newer = at("gpu-node-pool-0.9.0.tgz");
    run(
        isolated("tar").args([
            "-xzf",
            text(&newer),
            "--strip-components=1",
            "-C",
            text(&at("gpu-node-pool")),
        ]),
        "",
    )
    .ok();
    file(
        "operator/Chart.yaml",
        "{apiVersion: v2, name: gpu-operator, version: 1.3.0}",
    )
    .write(folder.path());
    tool(
        "helm",
        &["package", text(&at("operator")), "-d", text(folder.path())],
        "",
    )
    .ok();
    push_archive(
        &at("gpu-operator-1.3.0.tgz"),
        &setting("RIG_REGISTRY"),
        "manual",
        &["--plain-http"],
    );
    folder
}

/// Writes the files that the docs take for granted, and brings their pools onto the cluster.
fn prepare(both: &TwoClusters, folder: &Path, lines: &str) {
    let (it, name, registry) = (&both.it, both.it.name, setting("RIG_REGISTRY"));
    let chart =
        json!({"version": "0.8.0", "url": chart_url(&registry, "manual"), "insecure": true});
    let pools = POOLS.map(|name| edited(pool(name), json!({"chart": chart})));
    let operator = json!({"version": "1.3.0", "url": format!("oci://{registry}/manual/gpu-operator"), "insecure": true});
    let request = it.request(json!({"pools": pools, "operator.chart": operator}));
    let one_pool = it.request(json!({"pools.0.chart": chart, "cluster.uid": null}));
    let pair = objects(&composed(&one_pool));
    let floating = edited(json!(pair), json!({"0.spec.ref": {"semver": "0.8.x"}}));
    let pretty = |request: &Value| format!("{request:#}");

    let files = file(&format!("requests/{name}.yaml"), pretty(&request))
        .with("old.yaml", &one_pool)
        .with(
            "new.yaml",
            edited(one_pool.clone(), json!({"pools.0.chart.version": "0.9.0"})),
        )
        .with("values.yaml", &pair[1]["spec"]["values"])
        .with(
            &format!("{name}/{name}-gpu-l4.yaml"),
            stream(floating.as_array().unwrap()),
        )
        .with(
            &format!("{name}/kustomization.yaml"),
            format!("resources: [{name}-gpu-l4.yaml]\n"),
        )
        .with(
            "kubeconfig",
            read(state("kubeconfig")).replace(
                "{name: workload, context",
                &format!("{{name: {name}, context"),
            ),
        );
    files.write(folder);
    std::os::unix::fs::symlink(root().join("fixtures"), folder.join("fixtures")).unwrap();
    let composed = folder.join(format!("clusters/{name}/cluster-manager"));
    gpu_pool(&["compose", "-", "--dir", text(&composed)], &request).ok();
    if lines.contains("gpu-pool init") {
        return;
    }
    fs::write(folder.join(format!("{name}.yaml")), pretty(&request)).unwrap();
    it.apply(&request, &[]).ok();
    // No controller would take a MachinePool away, or make a release ready.
    for pool in POOLS
        .iter()
        .filter(|_| lines.contains("status") || lines.contains("--live"))
    {
        it.add(
            "cluster.x-k8s.io/v1beta2",
            "MachinePool",
            &format!("{name}-{pool}"),
            json!({"spec.replicas": 0}),
        );
        it.reconcile(pool, "ready-tag");
    }
    it.reconcile("gpu-operator", "ready-tag");
}

#[test]
#[ignore = "needs .ci/rig"]
fn every_command_line_of_the_docs_succeeds() {
    let (blocks, charts) = (blocks(), charts());
    assert!(blocks.len() > 20, "{blocks:?}");
    apply(&object("v1", "Namespace", "", "agent-platform", json!({})).to_string());
    let programs = Path::new(env!("CARGO_BIN_EXE_gpu-pool")).parent().unwrap();
    let path = format!("{}:{}", text(programs), setting("PATH"));
    // A line that would ask the default registry fails here, without leaving this machine.
    let nowhere = format!(
        "http://{}",
        TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
    );

    for (number, (page, lines)) in blocks.iter().enumerate() {
        let name = format!("doc{number}").leak();
        let (both, folder) = (TwoClusters::new(name), TempDir::new().unwrap());
        run(
            isolated("cp").args([
                "-r",
                &format!("{}/.", text(charts.path())),
                text(folder.path()),
            ]),
            "",
        )
        .ok();
        prepare(&both, folder.path(), &lines.join("\n"));
        for line in lines {
            let mut shell = isolated("bash");
            shell.args([
                "-o",
                "pipefail",
                "-c",
                &line
                    .replace("wc1", both.it.name)
                    .replace("acme", both.it.name),
            ]);
            shell
                .current_dir(folder.path())
                .env("PATH", &path)
                .env("HTTPS_PROXY", &nowhere);
            let ran = run(
                shell.env("KUBECONFIG", folder.path().join("kubeconfig")),
                "",
            );
            assert_eq!(ran.status, 0, "{page}: {line}\n{}", ran.stderr);
        }
    }
}
