//! Our table of Flux's fields, against the API server's strict validation.

use std::collections::{BTreeMap, BTreeSet};

use gpu_pool_composer::{Finding, check};
use serde_json::{Value, json};

use crate::rig::{organization, tool};
use crate::support::files::{pair, stream};
use crate::support::generate::Dice;
use crate::support::*;

/// A value with every field of one of Flux's own schemas.
fn sample(schema: &Value, key: &str) -> Value {
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => {
            schema["enum"].as_array().unwrap().last().unwrap().clone()
        }
        Some("object") if schema["properties"].is_object() => {
            let fields = schema["properties"].as_object().unwrap().iter();
            fields
                .map(|(key, schema)| (key.clone(), sample(schema, key)))
                .collect()
        }
        Some("object") => json!({"a": "b"}),
        Some("array") => json!([sample(&schema["items"], key)]),
        Some("boolean") => json!(false),
        Some("integer") => json!(1),
        _ if key.to_lowercase().ends_with("interval") || key == "timeout" => json!("5m"),
        _ if matches!(key, "issuer" | "subject") => json!("^a$"),
        _ => json!("word"),
    }
}

fn full_spec(resource: &str) -> Value {
    let definition = tool("kubectl", &["get", "crd", resource, "-o", "json"], "").json();
    sample(
        &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"],
        "",
    )
}

/// Two valid pairs which have every field between them: with `chartRef`, and with `chart`.
fn full_pairs(namespace: &str) -> [Value; 2] {
    let mut full = json!(pair(
        json!({"0.metadata.annotations.a": "b", "0.metadata.finalizers": ["a.io/b"]})
    ));
    full[1]["metadata"]["ownerReferences"] = json!([{"apiVersion": "v1", "kind": "Secret", "name": "a", "uid": UID, "controller": false}]);
    let resources = [
        "ocirepositories.source.toolkit.fluxcd.io",
        "helmreleases.helm.toolkit.fluxcd.io",
    ];
    for (index, resource) in resources.into_iter().enumerate() {
        let mut spec = full_spec(resource);
        for key in ["url", "chartRef", "values"] {
            if let Some(value) = full[index]["spec"].get(key) {
                spec[key] = value.clone();
            }
        }
        full[index]["spec"] = spec;
        full[index]["metadata"]["namespace"] = json!(namespace);
    }
    let full = edited(
        full,
        json!({
            "0.spec.ref": {"tag": "0.8.0", "semver": "0.8.0", "semverFilter": ".*", "digest": format!("sha256:{}", "a".repeat(64))},
            "1.spec.chart.spec.version": "0.8.0",
        }),
    );
    [
        edited(
            full.clone(),
            json!({"1.spec.chart": null, "1.spec.kubeConfig.configMapRef": null}),
        ),
        edited(
            full,
            json!({"1.spec.chartRef": null, "1.spec.kubeConfig.secretRef": null}),
        ),
    ]
}

/// The JSON pointer of every value. The chart's values are not Flux's business.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        _ if at.ends_with("/spec/values") => return,
        Value::Object(map) => map
            .iter()
            .map(|(key, it)| (key.replace('/', "~1"), it))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, it)| (index.to_string(), it))
            .collect(),
        _ => Vec::new(),
    };
    for (step, child) in children {
        all.push(format!("{at}/{step}"));
        pointers(child, format!("{at}/{step}"), all);
    }
}

fn places(object: &Value) -> Vec<String> {
    let mut all = Vec::new();
    pointers(object, String::new(), &mut all);
    // kubectl would fill the namespace in, and would not send these at all.
    all.retain(|it| {
        !matches!(
            it.as_str(),
            "/metadata"
                | "/metadata/namespace"
                | "/metadata/name"
                | "/apiVersion"
                | "/kind"
                | "/spec"
                | "/spec/values"
        )
    });
    all
}

fn mutate(object: &mut Value, dice: &mut Dice) -> String {
    let pointer = dice.pick(&places(object));
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let values = [
        json!(true),
        json!(7),
        json!(-1),
        json!(1.5),
        json!(""),
        json!("word"),
        json!("true"),
        json!("7"),
        json!("Two words"),
        json!("1h"),
        json!("1.5s"),
        json!("1d"),
        json!("a[0].b"),
        json!("a".repeat(54)),
        json!("a".repeat(64)),
        json!("a".repeat(254)),
        json!("RemediateOnFailure"),
        json!([]),
        json!(["word"]),
        json!([{}]),
        json!({}),
        json!({"name": "word"}),
    ];
    let value = dice.pick(&values);
    match (dice.below(6), object.pointer_mut(parent).unwrap()) {
        (0, Value::Object(map)) => {
            map.remove(&key.replace("~1", "/"));
            format!("{pointer} removed")
        }
        (1, Value::Object(map)) => {
            let old = map.remove(&key.replace("~1", "/")).unwrap();
            let renamed = dice.pick(&[
                format!("{key}s"),
                key.to_uppercase(),
                "timeout".into(),
                "name".into(),
                "secretRef".into(),
            ]);
            map.insert(renamed.clone(), old);
            format!("{pointer} renamed to {renamed}")
        }
        _ => {
            *object.pointer_mut(&pointer).unwrap() = value.clone();
            format!("{pointer} = {value}")
        }
    }
}

/// Why the server refuses it, if it does.
fn refusal(object: &Value) -> Option<String> {
    let arguments = [
        "apply",
        "--server-side",
        "--dry-run=server",
        "--validate=strict",
        "-f",
        "-",
    ];
    let done = tool("kubectl", &arguments, &object.to_string());
    (done.status != 0).then_some(done.stderr)
}

fn errors(pair: &Value) -> Vec<Finding> {
    let findings = check(&source(stream(pair.as_array().unwrap())));
    findings.into_iter().filter(Finding::is_error).collect()
}

/// Whether the server takes the value and Flux then fails on it, by `docs/repositories.md`.
fn is_about_meaning(finding: &Finding) -> bool {
    let with_rules_of_ours = [
        "spec.ref",
        "spec.url",
        "spec.releaseName",
        "spec.chart.spec.version",
        "spec.valuesFrom[0].name",
        "spec.valuesFrom[0].targetPath",
        "spec.verify.secretRef.name",
        "spec.verify.matchOIDCIdentity",
    ];
    match finding.code.as_str() {
        "unknown-flux-field" | "unknown-key" | "wrong-type" | "missing-key" | "conflict" => false,
        "invalid-value" => with_rules_of_ours
            .iter()
            .any(|it| finding.path.starts_with(it)),
        _ => true,
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn we_refuse_what_the_server_refuses_and_nothing_else_for_its_shape() {
    let pairs = full_pairs(&organization("shape"));
    for pair in &pairs {
        assert_eq!(
            (refusal(&pair[0]), refusal(&pair[1]), errors(pair)),
            (None, None, Vec::new())
        );
    }
    let (mut dice, mut cases) = (Dice::new(), Vec::new());
    for _ in 0..Dice::cases(600) {
        let index = dice.pick(&[0, 1, 1, 1]);
        let mut pair = pairs[dice.below(index + 1)].clone();
        cases.push((mutate(&mut pair[index], &mut dice), index, pair));
    }
    // Whether a null passes differs from field to field, so each one is tried.
    let mut tried = BTreeSet::new();
    for (pair, index) in pairs.iter().flat_map(|pair| [(pair, 0), (pair, 1)]) {
        for place in places(&pair[index])
            .into_iter()
            .filter(|it| tried.insert((index, it.clone())))
        {
            let mut pair = pair.clone();
            *pair[index].pointer_mut(&place).unwrap() = Value::Null;
            cases.push((format!("{place} = null"), index, pair));
        }
    }
    let (mut tally, mut wrong) = (BTreeMap::<bool, usize>::new(), Vec::new());
    for (mutation, index, pair) in cases {
        let (theirs, ours) = (refusal(&pair[index]), errors(&pair));
        *tally.entry(theirs.is_some()).or_default() += 1;
        // Flux 2.9 lets a health check do without its kind.
        let is_newer = mutation.starts_with("/spec/healthCheckExprs/0/kind");
        match theirs {
            Some(why) if ours.is_empty() && !is_newer => {
                wrong.push(format!("{mutation}: only the server refuses: {why}"))
            }
            None if !ours.iter().all(is_about_meaning) => {
                wrong.push(format!("{mutation}: only we refuse: {}", ours[0]))
            }
            _ => {}
        }
    }
    println!("refused by the server: {tally:?}");
    assert!(wrong.is_empty() && tally.len() == 2, "{}", wrong.join("\n"));
}
