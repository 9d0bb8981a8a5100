//! The handlers in Rust and in Go, through the same calls.

use gpu_pool_composer::tool_schemas;
use serde_json::{Value, json};

use super::mcp_client::McpClient;
use super::two_clusters::*;
use crate::command::{gpu_pool, isolated, run};
use crate::installation::{Installation, object};
use crate::intercepted::{Intercepted, lacking_a_field, without_the_list_of_releases};
use crate::rig::*;
use crate::support::*;
use crate::workload_objects::*;

/// Makes one call of the Rust example, and holds its answer to the tool's schema.
fn call_rust(tool: &str, arguments: &Value) -> Value {
    let example = [
        "run",
        "--quiet",
        "--features=cli",
        "--example=create_node_pool",
        "--",
    ];
    let words = [
        &state("kubeconfig"),
        tool,
        &arguments.to_string(),
        "workload",
    ];
    let ran = run(isolated(env!("CARGO")).args(example).args(words), "");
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

pub fn five_faults() -> Value {
    json!({"name": "GPU", "sizes": ["metal"], "maxGpus": 0, "zones": ["eu-central-1z"], "prewarm": true})
}

/// The answers to a dry run, a refusal, a creation, a second pool, the deletion of both, and serving
/// by itself.
fn story(handler: &mut dyn FnMut(&str, &Value) -> Value, both: &TwoClusters) -> Vec<Value> {
    let (create, delete) = ("create_node_pool", "delete_node_pool");
    let mut call = |tool: &str, rest: Value| {
        let mut arguments = json!({"cluster": "handled"});
        if [create, delete].contains(&tool) {
            arguments["name"] = "gpu-l4".into();
        }
        handler(tool, &edited(arguments, rest))
    };
    let mut answers = vec![
        call(create, json!({"dryRun": true})),
        call(create, five_faults()),
    ];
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

    answers.push(call(create, json!({"maxGpus": 8, "cache": true})));
    answers.push(call(
        create,
        json!({"name": "gpu-t4", "accelerator": "nvidia-t4"}),
    ));
    assert_eq!(
        both.it.covered(),
        json!(["handled-gpu-l4", "handled-gpu-t4"])
    );

    put(node("handled-gpu-t4", "aaaaa"));
    answers.push(call(delete, json!({"name": "gpu-t4"})));
    assert_eq!(
        (both.it.covered(), names("nodeclaims")),
        (json!(["handled-gpu-l4"]), String::new())
    );
    on_workload(&["delete", "nodes", "--all"], "").ok();
    put([config("decode")]);
    answers.push(call(delete, json!({})));
    assert!(both.it.owned().is_empty() && names("llminferenceserviceconfigs").is_empty());
    for tool in [
        "enable_model_serving",
        "list_node_pools",
        "disable_model_serving",
    ] {
        answers.push(call(tool, json!({})));
        assert_eq!(errors(answers.last().unwrap()), [""; 0]);
    }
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

#[test]
#[ignore = "needs .ci/rig, Go and Node"]
fn the_go_handler_writes_strictly_and_takes_no_unserved_list_for_empty() {
    let it = Installation::new("going");
    apply(&object("v1", "Namespace", "", "agent-platform", json!({})).to_string());
    let fails = |server: Intercepted, tool: &str, words: &str| {
        let (before, arguments) = (it.owned(), json!({"cluster": "going", "name": "gpu-l4"}));
        let refusal = McpClient::start(&server.kubeconfig(), &[])
            .call(tool, &arguments)
            .unwrap_err();
        assert!(refusal.to_string().contains(words), "{refusal:#}");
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
#[ignore = "needs .ci/rig, Go and Node"]
fn the_rust_and_the_go_handler_give_the_same_answers() {
    let both = TwoClusters::new("handled");
    apply(&object("v1", "Namespace", "", "agent-platform", json!({})).to_string());
    let mut in_go = McpClient::start(&state("kubeconfig"), &["-workload-context=workload"]);
    let of_rust = story(&mut call_rust, &both);
    let of_go = story(&mut |tool, arguments| in_go.answer(tool, arguments), &both);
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
