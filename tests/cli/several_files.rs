//! The commands that take requests, on folders and several files.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tempfile::TempDir;

use crate::command::{Run, binary, run};
use crate::support::files::{Files, file, pool_file};
use crate::support::*;

fn of(cluster: &str) -> String {
    read("fixtures/requests/minimal.yaml").replace("wc1", cluster)
}

fn fleet() -> Files {
    file("fleet/wc1.yaml", of("wc1"))
        .with("fleet/deeper/wc2.yml", of("wc2"))
        .with("fleet/out/pool.yaml", pool_file(json!({})))
        .with(
            "fleet/request.schema.json",
            read("schemas/request.schema.json"),
        )
        .with("fleet/template.yaml", "{{ if .a }}: [")
        .with("fleet/.hidden/wc3.yaml", of("wc3"))
}

/// No program is on the PATH.
fn within(files: &Files, line: &str) -> (Run, TempDir) {
    let folder = TempDir::new().unwrap();
    files.write(folder.path());
    (again(&folder, line), folder)
}

fn again(folder: &TempDir, line: &str) -> Run {
    let mut command = binary(&line.split(' ').collect::<Vec<_>>());
    run(command.current_dir(folder.path()).env("PATH", ""), "")
}

#[test]
fn a_folder_gives_its_requests_each_once_and_nothing_else() {
    let (run, _) = within(&fleet(), "compose fleet ./fleet/wc1.yaml");
    let names: Vec<_> = documents(&run.ok())
        .into_iter()
        .map(|it| it["metadata"]["name"].clone())
        .collect();
    assert_eq!(
        names,
        ["wc2-gpu-l4", "wc2-gpu-l4", "wc1-gpu-l4", "wc1-gpu-l4"]
    );
}

#[test]
fn a_request_that_is_broken_or_bare_is_not_skipped() {
    for (text, words) in [
        (of("wc4") + "  - [", "error[syntax]"),
        (
            "cluster: {name: wc4}\npools: [{name: gpu-l4}]".into(),
            "`machineImage` is required",
        ),
    ] {
        for command in ["compose", "apply"] {
            within(
                &fleet().with("fleet/wc4.yaml", &text),
                &format!("{command} fleet"),
            )
            .0
            .fails(1, words);
        }
    }
}

#[test]
fn two_installations_requests_are_not_applied_to_one() {
    let mixed = fleet().with("fleet/wc4.yaml", of("wc4").replace("gazelle", "gaggle"));
    within(&mixed, "apply fleet")
        .0
        .fails(1, "fleet/wc4.yaml for gaggle");
}

#[test]
fn manifests_where_requests_are_wanted_lead_to_import() {
    for command in ["compose", "pin", "apply", "upgrade --image"] {
        for path in ["fleet/out", "fleet/out/pool.yaml"] {
            within(&fleet(), &format!("{command} {path}"))
                .0
                .fails(1, &format!("`gpu-pool import {path}`"));
        }
    }
}

#[test]
fn an_upgrade_writes_all_files_or_none() {
    let next = IMAGE.replace("4593.2.4", "4593.2.5");
    let upgrade = format!("upgrade fleet --machine-image {next} --write");
    let (refused, folder) = within(&fleet(), &upgrade);
    assert!(
        refused.status == 1 && refused.stdout.contains("pool wc2-gpu-l4: replaces-nodes"),
        "{refused:?}"
    );
    let paths = ["fleet/deeper/wc2.yml", "fleet/wc1.yaml"].map(|it| folder.path().join(it));
    let contents = || paths.each_ref().map(|it| fs::read_to_string(it).unwrap());

    let allowed = format!("{upgrade} --allow-node-replacement -o json");
    fs::set_permissions(&paths[1], PermissionsExt::from_mode(0o444)).unwrap();
    again(&folder, &allowed).fails(2, "read-only");
    assert_eq!(contents(), [of("wc2"), of("wc1")]);

    fs::set_permissions(&paths[1], PermissionsExt::from_mode(0o644)).unwrap();
    assert_eq!(
        again(&folder, &allowed).json()["done"],
        json!(["fleet/deeper/wc2.yml", "fleet/wc1.yaml"])
    );
    assert_eq!(
        contents(),
        [of("wc2"), of("wc1")].map(|it| it.replace(IMAGE, &next))
    );
}

#[test]
fn a_fault_in_a_file_that_is_not_meant_does_not_stop_an_upgrade() {
    let faulty = fleet().with("fleet/wc4.yaml", of("wc4") + "    maxGpus: 0\n");
    let upgrade = format!("upgrade fleet --machine-image {IMAGE}");
    within(&faulty, &upgrade).0.fails(1, "pools[0].maxGpus");
    let (run, _) = within(&faulty, &format!("{upgrade} --cluster wc1"));
    assert_eq!(run.ok(), "No changes. 1 pool seen, 0 skipped.\n");
}

#[test]
fn an_upgrade_needs_a_goal_and_a_place() {
    within(&fleet(), "upgrade fleet").0.fails(2, "--image");
    within(&fleet(), "upgrade --image").0.fails(2, "<PATH>");
}

#[test]
fn rendering_without_helm_is_a_clear_error() {
    let (run, _) = within(&fleet(), "plan fleet/wc1.yaml fleet/wc1.yaml --render");
    run.fails(2, "--render runs helm, which is not on the PATH");
}

#[test]
fn check_takes_a_control_plane_for_all_clusters_or_for_one() {
    let status = |flag| {
        within(
            &fleet(),
            &format!("check fleet/out --control-plane-version {flag}"),
        )
        .0
        .status
    };
    assert_eq!(
        ["1.34.9", "wc1=1.34.9", "wc2=1.34.9", "wc1=new"].map(status),
        [1, 1, 0, 2]
    );
}

#[test]
fn another_clusters_releases_in_one_clusters_folder_get_a_warning() {
    let warnings = |run: Run| {
        assert_eq!(run.status, 0, "{run:?}");
        run.stderr.matches("warning[shared-folder]").count()
    };
    let (named, folder) = within(&fleet(), "compose fleet --dir clusters/wc1/pools");
    assert_eq!(warnings(named), 1);
    for (line, count) in [
        ("compose fleet --dir all", 0),
        ("compose fleet --dir all", 0),
        ("compose fleet/wc1.yaml --dir one", 0),
        ("compose fleet/deeper --dir one", 1),
        ("compose fleet/wc1.yaml --dir wc1", 0),
        ("compose fleet --dir wc1", 1),
    ] {
        assert_eq!(warnings(again(&folder, line)), count, "{line}");
    }
}

#[test]
fn an_advised_command_works_as_it_is_printed() {
    let files = fleet()
        .with("a's pool.yaml", pool_file(json!({})))
        .with(
            "values.yaml",
            files::pair(json!({}))[1]["spec"]["values"].to_string(),
        )
        .with("proxy.yaml", read("fixtures/requests/behind-proxy.yaml"))
        .with("range.yaml", of("wc1").replace("0.8.0", "0.8.x"))
        .with(
            "taken/wc1-gpu-l4.yaml",
            pool_file(json!({})).replace("cluster-manager", "other"),
        );
    let folder = within(&files, "--version").1;
    for arguments in [
        &["compose", "a's pool.yaml"][..],
        &["pin", "fleet/out"],
        &["check", "values.yaml"],
        &["compose", "proxy.yaml", "--output", "argocd"],
        &["check", "range.yaml"],
    ] {
        let first = run(binary(arguments).current_dir(folder.path()), "");
        let advised = first.follow_advice(folder.path());
        assert_eq!(advised.status, 0, "{first:?}\n{advised:?}");
    }
    let refused = again(&folder, "compose fleet/wc1.yaml --dir taken");
    assert!(
        refused.stderr.contains("adopt the file: `--adopt`"),
        "{refused:?}"
    );
}
