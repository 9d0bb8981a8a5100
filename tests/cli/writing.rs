//! Runs that write at the same time, are interrupted, or meet files that are not theirs.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, binary, gpu_pool, isolated, run};
use crate::support::*;

const ROUNDS: usize = 30;
const WRITERS: [&str; 3] = ["wc1", "wc2", "wc3"];

fn compose_into(folder: &Path, cluster: &str) -> Run {
    let request = request(json!({"cluster.name": cluster}));
    gpu_pool(
        &["compose", "-", "--dir", folder.to_str().unwrap()],
        request,
    )
}

fn adding<'a>(file: &'a Path, pool: &'a str) -> [&'a str; 10] {
    let file = file.to_str().unwrap();
    [
        "vultr",
        "add",
        file,
        "--name",
        pool,
        "--accelerator",
        "nvidia-l40s",
        "--max-gpus",
        "4",
        "--write",
    ]
}

fn add_pool(file: &Path, pool: &str) -> Run {
    gpu_pool(&adding(file, pool), "")
}

fn vultr_cluster_in(folder: &Path) -> std::path::PathBuf {
    let file = folder.join("cluster.yaml");
    fs::write(&file, read("fixtures/vultr-cluster.yaml")).unwrap();
    file
}

fn at_once(write: impl Fn(&str) -> Run + Sync) {
    std::thread::scope(|scope| {
        for name in WRITERS {
            scope.spawn(|| write(name).ok());
        }
    });
}

fn names_in(folder: &Path) -> Vec<String> {
    let names = folder
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

fn resources(kustomization: &Path) -> Value {
    documents(&read(kustomization))[0]["resources"].clone()
}

#[test]
fn runs_that_compose_into_one_new_folder_lose_no_entry() {
    for _ in 0..ROUNDS {
        let parent = TempDir::new().unwrap();
        let folder = parent.path().join("new/pools");
        at_once(|cluster| compose_into(&folder, cluster));
        let files = WRITERS.map(|cluster| format!("{cluster}-gpu-l4.yaml"));
        assert_eq!(resources(&folder.join("kustomization.yaml")), json!(files));
        assert_eq!(names_in(&folder)[1..], files);
    }
}

#[test]
fn runs_that_add_to_one_file_lose_no_pool_even_through_a_link() {
    for _ in 0..ROUNDS {
        let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let (file, link) = (
            vultr_cluster_in(folder.path()),
            elsewhere.path().join("link.yaml"),
        );
        symlink(&file, &link).unwrap();
        at_once(|pool| add_pool(if pool == "wc1" { &link } else { &file }, pool));
        let pools = documents(&read(&file))[0]["spec"]["nodePools"].clone();
        let mut names: Vec<_> = pools
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["name"].as_str().unwrap())
            .collect();
        names.sort();
        assert_eq!(names, ["gateways", "wc1", "wc2", "wc3"]);
        assert!(link.is_symlink());
    }
}

#[test]
fn a_run_says_that_it_waits_and_reads_only_afterwards() {
    let folder = TempDir::new().unwrap();
    let file = vultr_cluster_in(folder.path());
    let lock = File::open(folder.path()).unwrap();
    lock.lock().unwrap();
    let mut waiting = binary(&adding(&file, "gpu"))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut messages = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert!(
        messages
            .next()
            .unwrap()
            .unwrap()
            .starts_with("waiting for another run in ")
    );

    fs::write(&file, read(&file) + "# added meanwhile\n").unwrap();
    lock.unlock().unwrap();
    assert!(waiting.wait().unwrap().success());
    assert!(read(&file).contains("name: gpu") && read(&file).ends_with("# added meanwhile\n"));
}

#[test]
fn what_an_editor_saves_meanwhile_is_not_overwritten() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (path, smaller) = (
        folder.path().to_str().unwrap(),
        elsewhere.path().join("request.json"),
    );
    let pools: Vec<_> = (0..1000).map(|it| pool(&format!("gpu-0{it}"))).collect();
    gpu_pool(
        &["compose", "-", "--dir", path],
        request(json!({"pools": pools})),
    )
    .ok();
    fs::write(&smaller, request(json!({})).to_string()).unwrap();

    // The warnings about stale files come after the reading, and fill the pipe until it is read.
    let mut command = binary(&["compose", smaller.to_str().unwrap(), "--dir", path]);
    let mut run = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(messages.next().unwrap().unwrap().contains("stale-file"));
    let kustomization = folder.path().join("kustomization.yaml");
    let saved = read(&kustomization) + "- mine.yaml\n";
    fs::write(&kustomization, &saved).unwrap();

    assert!(
        messages
            .last()
            .unwrap()
            .unwrap()
            .contains("another program has changed it meanwhile")
    );
    assert_eq!(run.wait().unwrap().code(), Some(2));
    assert_eq!(read(&kustomization), saved);
    assert_eq!(names_in(folder.path()).len(), 1001);
}

#[test]
fn the_next_run_clears_temporary_files_and_no_others() {
    let others = [
        ".gpu-pool-config",
        ".gpu-pool-notes.tmp",
        ".gpu-pool-prod01",
        "gpu-pool-a1B2c3.tmp",
    ];
    let runs: [fn(&Path) -> Run; 2] = [
        |it| compose_into(it, "wc1"),
        |it| add_pool(&it.join("cluster.yaml"), "gpu"),
    ];
    for run in runs {
        let folder = TempDir::new().unwrap();
        vultr_cluster_in(folder.path());
        for name in others.iter().chain(&[".gpu-pool-a1B2c3.tmp"]) {
            fs::write(folder.path().join(name), "half").unwrap();
        }
        run(folder.path()).ok();
        let mut left = names_in(folder.path());
        left.retain(|name| name.contains("gpu-pool-"));
        assert_eq!(left, others);
    }
}

#[test]
fn a_run_that_is_killed_while_it_writes_is_finished_by_the_next() {
    let folder = TempDir::new().unwrap();
    // The limit on a file's size ends the run with a signal, in the middle of a temporary file.
    let script = "ulimit -c 0 -f 1; exec \"$0\" compose - --dir \"$1\"";
    let larger = request(json!({"operator.chart.version": "1.3.0"})).to_string();
    let mut command = crate::command::isolated("bash");
    command
        .args(["-c", script, env!("CARGO_BIN_EXE_gpu-pool")])
        .arg(folder.path());
    assert_eq!(crate::command::run(&mut command, &larger).status, -1);
    assert!(names_in(folder.path())[0].ends_with(".tmp"));

    gpu_pool(
        &["compose", "-", "--dir", folder.path().to_str().unwrap()],
        larger,
    )
    .ok();
    assert_eq!(
        names_in(folder.path()),
        [
            "kustomization.yaml",
            "wc1-gpu-l4.yaml",
            "wc1-gpu-operator.yaml"
        ]
    );
}

#[test]
fn a_read_only_file_stays_and_so_does_all_else() {
    let folder = TempDir::new().unwrap();
    let file = vultr_cluster_in(folder.path());
    compose_into(folder.path(), "wc1").ok();
    let (kustomization, before) = (
        folder.path().join("kustomization.yaml"),
        names_in(folder.path()),
    );
    for path in [&file, &kustomization] {
        fs::set_permissions(path, Permissions::from_mode(0o444)).unwrap();
    }
    add_pool(&file, "gpu").fails(2, "cluster.yaml: it is read-only");
    compose_into(folder.path(), "wc2").fails(2, "kustomization.yaml: it is read-only");
    assert_eq!(read(&file), read("fixtures/vultr-cluster.yaml"));
    assert_eq!(names_in(folder.path()), before);
    // Where nothing changes, nothing needs to be written.
    compose_into(folder.path(), "wc1").ok();
}

#[test]
#[ignore = "only root can give a file to another user"]
fn a_file_keeps_its_owner_and_its_permissions() {
    let folder = TempDir::new().unwrap();
    let (file, kustomization) = (
        vultr_cluster_in(folder.path()),
        folder.path().join("kustomization.yaml"),
    );
    compose_into(folder.path(), "wc1").ok();
    for path in [&file, &kustomization] {
        chown(path, Some(1234), Some(5678)).unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o640)).unwrap();
    }
    add_pool(&file, "wc2").ok();
    compose_into(folder.path(), "wc2").ok();
    for path in [&file, &kustomization] {
        let after = fs::metadata(path).unwrap();
        assert!(read(path).contains("wc2"));
        assert_eq!(
            (after.uid(), after.gid(), after.mode() & 0o777),
            (1234, 5678, 0o640)
        );
    }
}

#[test]
fn a_linked_kustomization_is_followed_and_stays_a_link() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (link, target) = (
        folder.path().join("kustomization.yaml"),
        elsewhere.path().join("shared.yaml"),
    );
    symlink(&target, &link).unwrap();
    compose_into(folder.path(), "wc1").fails(2, "is a link that leads nowhere");

    fs::write(&target, "resources:\n- a.yaml\n").unwrap();
    compose_into(folder.path(), "wc1").ok();
    assert!(link.is_symlink());
    assert_eq!(resources(&target), json!(["a.yaml", "wc1-gpu-l4.yaml"]));
}

#[test]
fn an_upgrade_of_1000_folders_needs_no_more_than_256_open_files() {
    const NEXT: &str = "flatcar-stable-4593.2.5-kube-1.34.10-tooling-1.33.1-gs";
    let top = TempDir::new().unwrap();
    let files = (0..1000).map(|number| top.path().join(format!("wc{number}/request.yaml")));
    for (number, file) in files.clone().enumerate() {
        fs::create_dir(file.parent().unwrap()).unwrap();
        fs::write(
            file,
            format!(
                "{:#}",
                request(json!({"cluster.name": format!("wc{number}")}))
            ),
        )
        .unwrap();
    }
    let mut limited = isolated("sh");
    limited.args([
        "-c",
        r#"ulimit -n 256 && exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_gpu-pool"),
        "upgrade",
    ]);
    limited.arg(top.path()).args([
        "--machine-image",
        NEXT,
        "--allow-node-replacement",
        "--write",
    ]);
    let upgraded = run(&mut limited, "");
    assert!(
        upgraded.status == 0 && !upgraded.stderr.contains("cannot lock"),
        "{}",
        upgraded.stderr
    );
    assert!(
        files
            .clone()
            .all(|file| fs::read_to_string(file).unwrap().contains(NEXT))
    );
}
