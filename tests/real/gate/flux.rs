//! What Flux applies from a repository, by the real tools and without any help from the product.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::command::{isolated, run};
use crate::rig::text;
use crate::support::documents;
use crate::support::files::flux;

/// What one cluster gets.
#[derive(Debug, Default)]
pub struct Applied {
    /// Each object, with the Flux Kustomizations that lead to it.
    pub objects: Vec<(Vec<Value>, Value)>,
    /// The Flux Kustomizations whose path cannot be built, by name.
    pub failing: Vec<String>,
}

impl Applied {
    pub fn to(cluster: &str, top: &Path) -> Self {
        let artifact = tempfile::tempdir().unwrap();
        pack(
            top,
            &top.join(format!("clusters/{cluster}/sync.yaml")),
            artifact.path(),
        );
        let first = documents(&flux(
            "flux-system",
            &format!("./clusters/{cluster}"),
            json!({}),
        ));
        let mut applied = Self::default();
        applied.follow(first, artifact.path());
        applied
    }

    pub fn find(&self, kind: &Value, namespace: &Value, name: &Value) -> Option<&Value> {
        let mut objects = self.objects.iter().map(|(_, object)| object);
        objects.find(|it| {
            it["kind"] == *kind
                && it["metadata"]["namespace"] == *namespace
                && it["metadata"]["name"] == *name
        })
    }

    pub fn pools(&self) -> impl Iterator<Item = &(Vec<Value>, Value)> {
        self.objects
            .iter()
            .filter(|(_, it)| it["kind"] == "HelmRelease")
    }

    pub fn has_namespace_of(&self, object: &Value) -> bool {
        self.find(
            &json!("Namespace"),
            &Value::Null,
            &object["metadata"]["namespace"],
        )
        .is_some()
    }

    fn follow(&mut self, route: Vec<Value>, artifact: &Path) {
        let applier = route.last().unwrap();
        let Some(objects) = self.build(applier.clone(), artifact) else {
            return self.failing.push(applier["metadata"]["name"].to_string());
        };
        self.objects
            .extend(objects.iter().map(|it| (route.clone(), it.clone())));
        for next in objects {
            let is_flux = next["kind"] == "Kustomization"
                && next["apiVersion"]
                    .to_string()
                    .contains("kustomize.toolkit.fluxcd.io/");
            let is_ours = next["spec"]["sourceRef"]
                == json!({"kind": "GitRepository", "name": "flux-system"});
            if is_flux
                && is_ours
                && route
                    .iter()
                    .all(|it| it["spec"]["path"] != next["spec"]["path"])
            {
                self.follow([&route[..], &[next]].concat(), artifact);
            }
        }
    }

    fn build(&self, mut applier: Value, artifact: &Path) -> Option<Vec<Value>> {
        // A dry run skips `substituteFrom`, which the controller reads from the cluster.
        if let Some(holder) = applier.pointer("/spec/postBuild/substituteFrom/0") {
            let data = &self.find(
                &holder["kind"],
                &applier["metadata"]["namespace"],
                &holder["name"],
            )?["data"];
            applier["spec"]["postBuild"] = json!({"substitute": data});
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, applier.to_string()).unwrap();
        let mut command = isolated("flux");
        command
            .args([
                "build",
                "kustomization",
                applier["metadata"]["name"].as_str()?,
                "--dry-run",
            ])
            .args([
                "--namespace",
                applier["metadata"]["namespace"].as_str()?,
                "--kustomization-file",
                text(file.path()),
            ])
            .args([
                "--path",
                text(&artifact.join(applier["spec"]["path"].as_str()?)),
            ]);
        let done = run(&mut command, "");
        (done.status == 0).then(|| documents(&done.stdout))
    }
}

/// `flux build artifact` packs as source-controller does, but takes the patterns only as a flag. That
/// reads them from each `.sourceignore`, parents first, and then from the source.
fn pack(top: &Path, source: &Path, target: &Path) {
    let found = run(
        Command::new("find")
            .current_dir(top)
            .args([".", "-name", ".sourceignore"]),
        "",
    )
    .ok();
    let mut files: Vec<&str> = found.lines().collect();
    files.sort_by_key(|path| path.len());
    let mut patterns = vec![".git/".to_owned()];
    for file in files {
        let folder = file
            .trim_start_matches('.')
            .trim_end_matches("/.sourceignore");
        let lines = std::fs::read_to_string(top.join(file)).unwrap();
        patterns.extend(lines.lines().map(|line| format!("{folder}{line}")));
    }
    let sources = documents(&std::fs::read_to_string(source).unwrap_or_default());
    let of_source = sources
        .iter()
        .filter_map(|it| it["spec"]["ignore"].as_str());
    patterns.extend(of_source.flat_map(str::lines).map(String::from));

    let archive = tempfile::NamedTempFile::new().unwrap();
    let mut command = isolated("flux");
    command.args([
        "build",
        "artifact",
        "--path",
        text(top),
        "--output",
        text(archive.path()),
    ]);
    run(command.args(["--ignore-paths", &patterns.join(",")]), "").ok();
    run(
        Command::new("tar").args(["-xzf", text(archive.path()), "-C", text(target)]),
        "",
    )
    .ok();
}
