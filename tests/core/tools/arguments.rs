//! Every fault at once, each at the name of an argument.

use gpu_pool_composer::live::{Arguments, check_create_arguments};
use gpu_pool_composer::{Source, tool_schemas};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::installation::*;
use crate::fresh_cluster::helm_release;
use crate::memory_cluster::{NAMESPACE, assert_refused, assert_warns};
use crate::support::{brief, generate};

fn refusal(it: &mut Installation, changes: Value) -> Vec<String> {
    errors(&it.create(changes).unwrap_err())
}

#[test]
fn faults_of_one_argument_of_several_and_of_the_cluster_come_together() {
    let call = json!({
        "name": "GPU", "sizes": ["xlage", "metal"], "maxGpus": 0, "zones": ["eu-central-1a", "eu-central-1z"],
        "prewarm": true, "mode": "aply", "dryRun": "yes", "serving": false, "cache": true, "maxGPUs": 1,
    });
    assert_eq!(
        refusal(&mut Installation::new(), call),
        [
            "conflict cache",
            "wrong-type dryRun",
            "unknown-key maxGPUs",
            "out-of-range maxGpus",
            "invalid-value mode",
            "invalid-value name",
            "prewarm-unavailable prewarm",
            "invalid-value sizes[0]",
            "size-not-in-family sizes[1]",
            "invalid-value zones[1]",
        ]
    );
}

#[test]
fn a_faulty_argument_hides_no_fault_of_the_cluster_and_none_is_told_twice() {
    let mut it = Installation::new();
    it.management.remove("HelmRelease", "agent-platform");
    it.management
        .store(helm_release(NAMESPACE, POOL, json!({})));
    assert_eq!(
        refusal(
            &mut it,
            json!({"sizes": ["12xlarge"], "maxGpus": 1, "chartVersion": "0.x"})
        ),
        [
            "floating-version chartVersion",
            "no-node-fits maxGpus",
            "not-ours name",
            "not-ours name",
            "missing-key serving",
        ]
    );
}

#[test]
fn a_cluster_that_is_missing_or_unusable_hides_no_fault_between_the_arguments() {
    let mut it = Installation::new();
    let metal = |cluster| json!({"cluster": cluster, "sizes": ["metal"]});
    let of_size = "size-not-in-family sizes[0]";
    assert_eq!(
        refusal(&mut it, metal("wc9")),
        ["not-found cluster", of_size]
    );
    assert_eq!(
        refusal(&mut it, metal("WC 9")),
        ["invalid-value cluster", of_size]
    );
    it.management.remove("App", "wc1");
    assert_eq!(
        refusal(&mut it, metal("wc1")),
        ["not-found cluster", of_size]
    );
}

#[test]
fn a_pool_that_exists_is_the_measure_and_not_the_default() {
    let mut it = Installation::new();
    it.create(json!({"accelerator": "nvidia-t4", "maxGpus": 8}))
        .unwrap();
    assert_eq!(
        refusal(&mut it, json!({"sizes": ["xlarge", "metal"], "zones": 1})),
        ["wrong-type zones"]
    );
    assert_eq!(
        refusal(&mut it, json!({"accelerator": "t4"})),
        ["invalid-value accelerator"]
    );

    let other = json!({"accelerator": "nvidia-l4"});
    assert_refused(it.create(other), "replaces-nodes", "name: ");
    let allowed = json!({"accelerator": "nvidia-l4", "allowNodeReplacement": true});
    assert_eq!(
        it.create(allowed).unwrap().sizes[0].instance.instance_type,
        "g6.xlarge"
    );
}

#[test]
fn an_argument_about_a_declined_companion_is_not_dropped_in_silence() {
    let result = Installation::new().create(json!({"operator": false, "operatorVersion": "1.3.0"}));
    assert_warns(
        &result.unwrap().plan.findings,
        "doubtful-value",
        "operatorVersion: this has no effect",
    );
}

#[test]
fn a_file_gives_each_finding_its_line() {
    let text = "{\n  \"cluster\": \"wc1\",\n  \"name\": \"gpu-l4\",\n  \"zones\": [\"eu-west-1a\"],\n  \"maxGpus\": 0\n}";
    let arguments = Arguments::read(&Source::new("call.json", text));
    let findings = Installation::new().try_create(&arguments).unwrap_err();
    let errors = findings.iter().filter(|it| it.is_error());
    let mut places: Vec<_> = errors.map(|it| (&*it.path, it.line)).collect();
    places.dedup();
    assert_eq!(places, [("zones[0]", Some(4)), ("maxGpus", Some(5))]);
}

#[test]
fn what_is_no_object_is_refused_whatever_is_laid_over_it() {
    for (text, code) in [
        ("", "empty-input"),
        ("[1]", "wrong-type"),
        ("{\"a\":", "syntax"),
        ("a: 1\n---\nb: 1", "syntax"),
    ] {
        let arguments = Arguments::read(&Source::new("call.json", text));
        let findings =
            check_create_arguments(&arguments.with(&json!({"cluster": "wc1", "name": "gpu-l4"})));
        assert_eq!(brief(&findings), [format!("error {code}")], "{text}");
    }
}

#[test]
fn any_arguments_give_a_result_or_findings_at_arguments() {
    let schema = &tool_schemas()[0].input_schema;
    let keys: Vec<String> = schema["properties"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect();
    let values = vec![
        json!(null),
        json!(true),
        json!(false),
        json!(0),
        json!(8),
        json!(-1.5),
        json!(""),
        json!("gpu-t4"),
        json!("0.3.0"),
        json!("9.0.0"),
        json!("nvidia-t4"),
        json!("commit"),
        json!("a\n${b}"),
        json!([]),
        json!(["metal", 1]),
        json!(["eu-central-1b", "eu-central-1b"]),
        json!({"a": 1}),
        json!("gpu-operator"),
    ];
    let entry = (
        prop::sample::select(keys.clone()),
        prop::sample::select(values),
    );
    let (it, mut accepted) = (Installation::with_pools(&["gpu-l4"]), 0);
    for entries in generate::sample(prop::collection::vec(entry, 0..4), 150) {
        let changes: Value = entries.into_iter().collect();
        let findings = match it.clone().create(changes.clone()) {
            Ok(result) => {
                accepted += 1;
                result.plan.findings
            }
            Err(findings) => findings,
        };
        for finding in &findings {
            let argument = finding.path.split('[').next().unwrap();
            assert!(
                keys.iter().any(|key| key == argument),
                "{changes}: {finding}"
            );
        }
    }
    assert!((30..120).contains(&accepted), "{accepted} are accepted");
}
