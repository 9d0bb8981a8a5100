//! The handlers in Rust and in Go, through the same calls.

use std::path::PathBuf;

use gpu_pool_composer::tool_schemas;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::two_clusters::*;
use crate::command::{gpu_pool, isolated, run};
use crate::installation::{Installation, object};
use crate::intercepted::{Intercepted, lacking_a_field, without_the_list_of_releases};
use crate::rig::*;
use crate::support::*;
use crate::workload_objects::*;

/// Makes one call, and holds its answer to the tool's schema.
fn call(program: &[&str], tool: &str, arguments: Value) -> Value {
    let arguments = edited(json!({"cluster": "handled", "name": "gpu-l4"}), arguments).to_string();
    let words = [&state("kubeconfig"), tool, &arguments, "workload"];
    let ran = run(isolated(program[0]).args(&program[1..]).args(words), "");
    let listed = tool_schemas()
        .into_iter()
        .find(|it| it.name == tool)
        .unwrap();
    let schema = if ran.status == 0 {
        listed.output_schema
    } else {
        listed.refusal_schema
    };
    assert!(jsonschema::is_valid(&schema, &ran.json()), "{ran:#?}");
    ran.json()
}

fn five_faults() -> Value {
    json!({"name": "GPU", "sizes": ["metal"], "maxGpus": 0, "zones": ["eu-central-1z"], "prewarm": true})
}

/// The answers to a dry run, a refusal, a creation, a second pool, and the deletion of both.
fn story(program: &[&str], both: &TwoClusters) -> Vec<Value> {
    let (create, delete) = (
        |it| call(program, "create_node_pool", it),
        |it| call(program, "delete_node_pool", it),
    );
    let mut answers = vec![create(json!({"dryRun": true})), create(five_faults())];
    assert_eq!(answers[0]["manifests"].as_array().unwrap().len(), 7);
    assert_eq!(
        errors(&answers[1]),
        [
            "out-of-range maxGpus",
            "invalid-value name",
            "prewarm-unavailable prewarm",
            "size-not-in-family sizes[0]",
            "invalid-value zones[0]",
        ]
    );
    assert!(both.it.owned().is_empty());

    answers.push(create(json!({"maxGpus": 8, "cache": true})));
    answers.push(create(
        json!({"name": "gpu-t4", "accelerator": "nvidia-t4"}),
    ));
    assert_eq!(
        both.it.covered(),
        json!(["handled-gpu-l4", "handled-gpu-t4"])
    );

    put(node("handled-gpu-t4", "aaaaa"));
    answers.push(delete(json!({"name": "gpu-t4"})));
    assert_eq!(
        (both.it.covered(), names("nodeclaims")),
        (json!(["handled-gpu-l4"]), String::new())
    );
    on_workload(&["delete", "nodes", "--all"], "").ok();
    put([config("decode")]);
    answers.push(delete(json!({})));
    assert!(both.it.owned().is_empty() && names("llminferenceserviceconfigs").is_empty());
    answers
}

/// Go writes `2939.0` as `2939`, which is the same number.
pub fn with_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(with_floats).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, it)| (key.clone(), with_floats(it)))
            .collect(),
        other => other.clone(),
    }
}

pub fn build_the_go_handler(folder: &TempDir) -> PathBuf {
    let program = folder.path().join("handler");
    run(
        std::process::Command::new("go")
            .current_dir(root().join("bindings/go/example"))
            .args(["build", "-o", text(&program), "."]),
        "",
    )
    .ok();
    program
}

#[test]
#[ignore = "needs .ci/rig, and Go"]
fn the_go_handler_writes_strictly_and_takes_no_unserved_list_for_empty() {
    let (it, folder) = (Installation::new("going"), TempDir::new().unwrap());
    let program = build_the_go_handler(&folder);
    apply(&object("v1", "Namespace", "", "agent-platform", json!({})).to_string());
    let fails = |server: Intercepted, tool: &str, words: &str| {
        let (before, arguments) = (it.owned(), r#"{"cluster": "going", "name": "gpu-l4"}"#);
        let ran = run(
            isolated(text(&program)).args([&server.kubeconfig(), tool, arguments]),
            "",
        );
        assert!(
            ran.status != 0 && format!("{ran:?}").contains(words),
            "{ran:#?}"
        );
        assert_eq!(it.owned(), before);
    };
    fails(lacking_a_field(), "create_node_pool", "unknown field");
    it.apply(&it.request(json!({})), &[]).ok();
    fails(
        without_the_list_of_releases(),
        "delete_node_pool",
        "helmreleases",
    );
}

#[test]
#[ignore = "needs .ci/rig, and Go"]
fn the_rust_and_the_go_handler_give_the_same_answers() {
    let folder = TempDir::new().unwrap();
    let in_go = build_the_go_handler(&folder);
    let in_rust = [
        env!("CARGO"),
        "run",
        "--quiet",
        "--features",
        "cli",
        "--example",
        "create_node_pool",
        "--",
    ];

    let both = TwoClusters::new("handled");
    apply(&object("v1", "Namespace", "", "agent-platform", json!({})).to_string());
    let [of_rust, of_go] = [&in_rust[..], &[text(&in_go)]].map(|program| story(program, &both));
    for (of_rust, of_go) in of_rust.iter().zip(&of_go) {
        assert_eq!(with_floats(of_go), with_floats(of_rust));
    }

    let arguments = edited(json!({"cluster": "handled"}), five_faults());
    let kubeconfig = state("kubeconfig");
    let of_command = gpu_pool(
        &[
            "create",
            "--arguments",
            "-",
            "-o",
            "json",
            "--kubeconfig",
            &kubeconfig,
        ],
        arguments,
    );
    assert_eq!(
        (of_command.status, errors(&of_command.json())),
        (1, errors(&of_rust[1]))
    );
}
