//! Deletes any one file of a generated repository, or changes one value in it, and asks Flux whether
//! that matters to a pool. It knows nothing of what the file is for.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::fleet::{CLUSTERS, Fleet};
use super::flux::Applied;
use crate::command::{binary, run};
use crate::support::documents;
use crate::support::files::{Files, stream};
use crate::support::generate::Dice;

/// The gate's lists call a change in these harmless.
const HARMLESS_KEYS: [&str; 9] = [
    "install",
    "interval",
    "labels",
    "prune",
    "serviceAccountName",
    "timeout",
    "uninstall",
    "upgrade",
    "apiVersion",
];

/// Each pool with all that Flux gives it, and the route by which that comes.
fn pools_in(top: &Path) -> Vec<Value> {
    let mut pools = Vec::new();
    for cluster in CLUSTERS {
        let applied = Applied::to(cluster, top);
        let flux_system = json!("flux-system");
        let [source, first] = ["GitRepository", "Kustomization"]
            .map(|kind| applied.find(&json!(kind), &flux_system, &flux_system));
        for (route, release) in applied.pools() {
            let spec = &release["spec"];
            let references = spec["valuesFrom"]
                .as_array()
                .into_iter()
                .flatten()
                .chain([&spec["chartRef"]]);
            let inputs = references.map(|to| {
                applied.find(&to["kind"], &release["metadata"]["namespace"], &to["name"])
            });
            let route = route
                .iter()
                .map(|it| [&it["metadata"]["namespace"], &it["metadata"]["name"]]);
            pools.push(without_harmless_keys(json!({
                "release": release, "inputs": Vec::from_iter(inputs), "hasNamespace": applied.has_namespace_of(release),
                "route": Vec::from_iter(route), "first": first, "source": source.map(|it| [&it["spec"]["url"], &it["spec"]["ref"]]),
            })));
        }
    }
    pools
}

fn without_harmless_keys(value: Value) -> Value {
    match value {
        Value::Object(map) => {
            let kept = map
                .into_iter()
                .filter(|(key, _)| !HARMLESS_KEYS.contains(&key.as_str()));
            kept.map(|(key, value)| (key, without_harmless_keys(value)))
                .collect()
        }
        Value::Array(items) => items.into_iter().map(without_harmless_keys).collect(),
        scalar => scalar,
    }
}

fn scalars_in(value: &Value, pointer: String) -> Vec<String> {
    let below = |(step, value): (String, &Value)| {
        scalars_in(value, format!("{pointer}/{}", step.replace('/', "~1")))
    };
    match value {
        Value::Object(map) => map
            .iter()
            .map(|(key, value)| (key.clone(), value))
            .flat_map(below)
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item))
            .flat_map(below)
            .collect(),
        _ => vec![pointer],
    }
}

/// The files after the change, and what it was.
fn mutated(files: &Files, path: &str, dice: &mut Dice) -> (Files, String) {
    if path.ends_with(".sourceignore") || dice.below(4) == 0 {
        return (files.without(path), "deleted".into());
    }
    let mut content = json!(documents(&files.0[path]));
    let pointer = dice.pick(&scalars_in(&content, String::new()));
    let value = content.pointer_mut(&pointer).unwrap();
    *value = match &*value {
        Value::String(text) if text.contains("nvidia-l4") => {
            text.replace("nvidia-l4", "nvidia-t4").into()
        }
        Value::String(text) if text.starts_with(char::is_numeric) => format!("1{text}").into(),
        Value::String(text) => format!("{text}x").into(),
        Value::Bool(is_on) => (!is_on).into(),
        _ => 7.into(),
    };
    (
        files.with(path, stream(content.as_array().unwrap())),
        pointer,
    )
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_gate_stops_at_any_change_that_reaches_a_pool_and_at_none_that_feeds_no_pool() {
    let mut dice = Dice::new();
    let mut tally = BTreeMap::<&str, usize>::new();
    for _ in 0..Dice::cases(8) {
        let mut fleet = Fleet::random(&mut dice);
        fleet.is_bootstrapped = true;
        let (files, scratch) = (fleet.files().with(".git", ""), tempfile::tempdir().unwrap());
        let top = scratch.path();
        files.write(&top.join("old"));
        let before = pools_in(&top.join("old"));
        let paths: Vec<&String> = files.0.keys().filter(|path| *path != ".git").collect();
        for number in 0..12 {
            let path = dice.pick(&paths);
            let (changed, how) = mutated(&files, path, &mut dice);
            let new = format!("new-{number}");
            changed.write(&top.join(&new));
            let reaches_pool = pools_in(&top.join(&new)) != before;
            let feeds_none =
                !reaches_pool && (path.starts_with("web/") || path.contains("/other-"));

            let given = dice.pick(&[".", "clusters"]);
            let arguments = [
                "plan",
                &format!("old/{given}"),
                &format!("{new}/{given}"),
                "--fail-on",
                "in-place",
            ];
            let done = run(binary(&arguments).current_dir(top), "");
            let (outcome, expected) = match (reaches_pool, feeds_none) {
                (true, _) => ("reaches a pool", &[1][..]),
                (_, true) => ("feeds no pool", &[0][..]),
                _ => ("feeds a pool, and leaves it as it is", &[0, 1][..]),
            };
            assert!(
                expected.contains(&done.status),
                "{path}, {how}: {outcome}\n{done:#?}\n{fleet:#?}"
            );
            *tally.entry(outcome).or_default() += 1;
        }
    }
    println!("{tally:#?}");
    assert_eq!(tally.len(), 3, "{tally:?}");
}
