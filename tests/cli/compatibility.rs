//! What scripts rely on: the command lines and JSON keys of `fixtures/released`.

use serde_json::json;

use crate::command::gpu_pool;
use crate::released::assert_has_released_keys;
use crate::support::*;

#[test]
fn every_released_command_line_is_still_understood() {
    let samples = read("fixtures/released/command-lines.txt");
    for line in samples.lines().filter(|line| !line.starts_with('#')) {
        let run = gpu_pool(&line.split(' ').collect::<Vec<_>>(), "");
        // These two come only after the arguments have been accepted.
        let got_to_work = ["cannot read absent", "cannot use the kubeconfig"]
            .iter()
            .any(|words| run.stderr.contains(words));
        assert!(
            run.status == 0 || got_to_work,
            "gpu-pool {line}\n{}",
            run.stderr
        );
    }
}

#[test]
fn check_keeps_its_json_keys() {
    let faulty = request(json!({"pools.0.sizes": ["xlage"]}));
    assert_has_released_keys(
        "check",
        &gpu_pool(&["check", "-", "-o", "json"], faulty).json(),
    );
}

#[test]
fn plan_keeps_its_json_keys() {
    let plan = |new| {
        gpu_pool(
            &["plan", "fixtures/requests/minimal.yaml", "-", "-o", "json"],
            request(new),
        )
        .json()
    };
    let changes = json!({"pools.0.accelerator": "nvidia-t4", "pools.0.volumes.root": "10Gi", "pools.1": pool("second")});
    assert_has_released_keys("plan", &plan(changes));
    assert_has_released_keys("plan-refused", &plan(json!({"pools.0.sizes": ["xlage"]})));
}

#[test]
fn compose_and_import_keep_their_json_keys() {
    let objects = gpu_pool(
        &["compose", "fixtures/requests/minimal.yaml", "-o", "json"],
        "",
    )
    .json();
    assert_has_released_keys("compose", &objects);
    assert_has_released_keys(
        "import",
        &gpu_pool(&["import", "-", "-o", "json"], objects).json(),
    );
}
