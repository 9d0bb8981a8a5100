//! The node pool tools as commands, as far as they get without a cluster.

use serde_json::{Value, json};

use crate::command::gpu_pool;
use crate::support::*;

/// Each finding as `code path`, with its line if it has one.
fn faults(refusal: &Value) -> Vec<String> {
    let described = |finding: &Value| {
        let (code, path) = (finding["code"].as_str(), finding["path"].as_str());
        let line = finding["line"].as_u64().map(|line| format!(":{line}"));
        let line = line.unwrap_or_default();
        format!("{} {}{line}", code.unwrap(), path.unwrap())
    };
    let findings = refusal["findings"].as_array().unwrap();
    findings.iter().map(described).collect()
}

#[test]
fn every_faulty_flag_is_a_finding_at_its_argument() {
    let flags = "create --cluster wc1 --name GPU --sizes xlage,metal --max-gpus 0 -o json";
    let run = gpu_pool(&flags.split(' ').collect::<Vec<_>>(), "");
    let mut found = faults(&run.json());
    found.sort();
    assert_eq!(
        found,
        [
            "cluster-unavailable ",
            "invalid-value name",
            "invalid-value sizes[0]",
            "out-of-range maxGpus",
            "size-not-in-family sizes[1]",
        ]
    );
    assert_eq!(run.status, 1);
}

#[test]
fn faults_in_a_file_of_arguments_have_their_lines_and_flags_take_precedence() {
    let call = json!({"cluster": "wc1", "maxGpus": "4", "name": "GPU", "size": ["xlarge"]});
    let flags = "create --arguments - --name gpu-l4 -o json";
    let run = gpu_pool(&flags.split(' ').collect::<Vec<_>>(), format!("{call:#}"));
    let mut found = faults(&run.json());
    found.sort();
    assert_eq!(
        found,
        [
            "cluster-unavailable ",
            "unknown-key size:5",
            "wrong-type maxGpus:3"
        ]
    );
}

#[test]
fn schema_tools_prints_the_committed_schemas() {
    let committed: Value = serde_json::from_str(&read("schemas/tools.json")).unwrap();
    assert!(gpu_pool(&["schema", "tools"], "").json() == committed);
}

#[test]
fn no_help_has_a_heading_twice() {
    for command in ["create", "delete", "status"] {
        let help = gpu_pool(&[command, "--help"], "").ok();
        assert_eq!(help.matches("\nOptions:").count(), 1, "{help}");
    }
}
