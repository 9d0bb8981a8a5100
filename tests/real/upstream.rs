//! Comparisons with upstream's own schemas and output in `../shared/data`, which a clone does not
//! have.

use std::fs;

use gpu_pool_composer::request::values_schema;
use gpu_pool_composer::{Findings, ImportOptions, check, import};
use serde_json::{Value, json};

use crate::rig::upstream;
use crate::support::*;

fn chart_file(name: String) -> Value {
    serde_json::from_str(&fs::read_to_string(upstream(&name)).unwrap()).unwrap()
}

fn merged(mut under: Value, over: &Value) -> Value {
    let (Value::Object(_), Value::Object(entries)) = (&under, over) else {
        return over.clone();
    };
    for (key, value) in entries {
        under[key] = merged(under[key].take(), value);
    }
    under
}

#[test]
#[ignore = "needs ../shared"]
fn values_that_we_accept_fit_upstreams_schemas() {
    for (name, versions) in [("0.3", &["0.3.1"]), ("0.7.7", &["0.7.7"])] {
        let schema =
            jsonschema::validator_for(&chart_file(format!("chart-{name}.values.schema.json")))
                .unwrap();
        let defaults = chart_file(format!("chart-{name}.defaults.json"));
        for request in generate::sample(generate::request_for(versions), 300) {
            let objects = objects(&composed(&request));
            for release in objects
                .iter()
                .filter(|object| object["spec"]["values"].get("pool").is_some())
            {
                schema
                    .validate(&merged(defaults.clone(), &release["spec"]["values"]))
                    .unwrap();
            }
        }
    }
}

fn compare_keys(ours: &Value, theirs: &Value, defaults: &Value, path: &str) {
    let keys = |schema: &Value| -> Vec<String> {
        schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.clone())
            .filter(|key| key != "registryCredentials")
            .collect()
    };
    assert_eq!(keys(ours), keys(theirs), "{path}");
    for key in keys(ours) {
        let (property, default) = (&ours["properties"][&key], &defaults[&key]);
        if !default.is_object() && ![json!(""), json!([]), json!("4")].contains(default) {
            assert_eq!(&property["default"], default, "{path}.{key}");
        }
        compare_keys(
            property,
            &theirs["properties"][&key],
            default,
            &format!("{path}.{key}"),
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_contract_has_upstreams_keys_and_defaults() {
    for (name, version) in [("0.3", "0.3.1"), ("0.7.7", "0.7.7")] {
        let [theirs, defaults] = ["values.schema", "defaults"]
            .map(|part| chart_file(format!("chart-{name}.{part}.json")));
        compare_keys(
            &values_schema(&version.parse().unwrap()),
            &theirs,
            &defaults,
            name,
        );
    }
}

/// cluster-manager's sources select no layer. Nothing else is added, and nothing is lost.
fn assert_only_the_layer_selector_is_added(warnings: &Findings) {
    assert!(!warnings.is_empty());
    // One of the pools has a chart that the import must allow.
    let lines = warnings.to_string();
    for line in lines.lines().filter(|it| !it.contains("[chart-too-old]")) {
        assert!(
            line.contains("warning[added-by-composing]")
                && line.contains(": spec.layerSelector.mediaType, spec.layerSelector.operation ("),
            "{line}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn cluster_managers_pools_are_checked_and_imported() {
    let goldens = upstream("goldens")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pools: Vec<_> = goldens
        .filter(|path| {
            path.file_name()
                .unwrap()
                .to_str()
                .unwrap()
                .starts_with("pool-")
        })
        .collect();
    assert!(pools.len() >= 7);
    for text in pools.iter().map(|path| fs::read_to_string(path).unwrap()) {
        let (sources, floats) = (source(&text), text.contains("semver:"));
        let errors: Vec<_> = brief(&check(&sources))
            .into_iter()
            .filter(|finding| finding.starts_with("error"))
            .collect();
        let expected: &[&str] = match (floats, text.contains("tag: 0.2.0")) {
            (true, _) => &["error floating-version spec.ref.semver"],
            (_, true) => &["error chart-too-old spec.ref.tag"],
            _ => &[],
        };
        assert_eq!(errors, expected);

        let mut options = ImportOptions::default();
        options.control_plane_version = "1.31.4".parse().ok();
        assert_eq!(import(&sources, &options).is_err(), floats);
        options.chart_version = "0.8.0".parse().ok();
        let imported = import(&sources, &options).unwrap();
        assert_only_the_layer_selector_is_added(imported.warnings());
        assert!(!imported.to_yaml().contains("s3cret"));
        assert_eq!(
            objects(&composed(&imported.to_yaml())).last(),
            documents(&text).last()
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn cluster_managers_companions_are_imported_whole() {
    for name in [
        "operator-flatcar-workload",
        "operator-preinstalled-workload",
        "slice-workload",
    ] {
        let [pool, companion] = ["pool-l4-default", name].map(|name| {
            fs::read_to_string(upstream(&format!("goldens/{name}.golden.yaml"))).unwrap()
        });
        let options = json!({"controlPlaneVersion": "1.31.4", "chartVersion": "0.8.0", "operatorVersion": "1.3.0", "servingVersion": "4.85.0"});
        let imported = import(
            &source(format!("{pool}---\n{companion}")),
            &serde_json::from_value(options).unwrap(),
        )
        .unwrap();
        assert_only_the_layer_selector_is_added(imported.warnings());
        assert!(
            !imported.to_yaml().contains("extraValues"),
            "{}",
            imported.to_yaml()
        );
        assert_eq!(
            objects(&composed(&imported.to_yaml())).last(),
            documents(&companion).last()
        );
    }
}
