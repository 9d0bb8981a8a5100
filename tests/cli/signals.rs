//! A run that is told to end leaves nothing behind. A script stands in for a program that hangs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;

use crate::command::binary;
use crate::support::*;

/// Runs the command until `program` hangs, sends the signal, and requires that all is gone.
fn interrupt(folder: &Path, program: &str, arguments: &[&str], (signal, number): (&str, i32)) {
    let (tools, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (script, started) = (tools.path().join(program), tools.path().join("started"));
    let text = format!(
        "#!/bin/sh\n\
         if [ \"$1\" = package ]; then mkdir \"$5\" && gzip </dev/null >\"$5/chart.tgz\"; exit; fi\n\
         echo $$ >{0}.new && mv {0}.new {0} && exec sleep 60\n",
        started.display()
    );
    fs::write(&script, text).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();

    let mut command = binary(arguments);
    let path = format!("{}:/usr/bin:/bin", tools.path().display());
    command
        .current_dir(folder)
        .env("PATH", path)
        .env("TMPDIR", temporary.path());
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let start = Instant::now();
    while !started.exists() {
        assert!(child.try_wait().unwrap().is_none() && start.elapsed().as_secs() < 30);
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_ne!(temporary.path().read_dir().unwrap().count(), 0);

    let kill = |signal: &str, process: &str| {
        let script = format!("kill -{signal} {process} 2>/dev/null");
        Command::new("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    };
    assert!(kill(signal, &child.id().to_string()));
    assert_eq!(child.wait().unwrap().signal(), Some(number));
    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
    assert!(
        !kill("0", fs::read_to_string(started).unwrap().trim()),
        "{program} still runs"
    );
}

#[test]
fn rendering_and_building_clean_up_when_they_are_told_to_end() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    write(
        "request.yaml",
        request(json!({"pools.0.chart.version": "0.9.0"})).to_string(),
    );
    fs::create_dir(folder.path().join("overlay")).unwrap();
    write("overlay/pool.yaml", read("fixtures/expected/minimal.yaml"));
    write(
        "overlay/kustomization.yaml",
        "resources: [pool.yaml]\nnamespace: org-acme".into(),
    );

    let chart = root().join("fixtures/stand-in-chart");
    let render = [
        "plan",
        "/dev/null",
        "request.yaml",
        "--render",
        "--chart",
        chart.to_str().unwrap(),
    ];
    for signal in [("TERM", 15), ("INT", 2)] {
        interrupt(folder.path(), "helm", &render, signal);
        interrupt(folder.path(), "kustomize", &["check", "overlay"], signal);
    }
}
