//! Impacts, against what Karpenter's own code did to running nodes after each change.
//!
//! `docs/impacts.md` says how the tables in `fixtures/karpenter` were made.

use std::collections::BTreeMap;

use gpu_pool_composer::plan::{Impact, Plan};
use serde_json::{Map, Value, json};

use crate::plan::planned;
use crate::rendering::bump_between;
use crate::support::*;
use crate::workload_objects::karpenter_pool;

type Row = BTreeMap<String, String>;

/// What these do rests on the nodes' labels, which no plan sees.
const RESTING_ON_LABELS: [&str; 1] = ["a requirement on a new label is added"];

fn rows(file: &str) -> Vec<Row> {
    table(&format!("fixtures/karpenter/{file}"))
}

/// The impacts that are neither milder than Karpenter, nor claim a replacement that does not happen.
fn fair(nodes: &str, drifted: &str) -> std::ops::RangeInclusive<Impact> {
    match drifted {
        "0" => Impact::None..=Impact::MayReplaceNodes,
        _ if drifted == nodes => Impact::ReplacesNodes..=Impact::ReplacesNodes,
        _ => Impact::MayReplaceNodes..=Impact::MayReplaceNodes,
    }
}

#[test]
fn each_change_of_one_key_is_rated_as_its_nodes_drift() {
    let rows = rows("drift.csv");
    assert_eq!(rows.len(), 105);
    for row in rows {
        let with = |column: &str| {
            let mut changes: Map<String, Value> =
                serde_json::from_str(&row["given"]).unwrap_or_default();
            changes.extend(serde_json::from_str(&row[column]).map(|it| (row["key"].clone(), it)));
            let placed = changes
                .into_iter()
                .map(|(key, value)| (key.replacen("pool.", "pools.0.", 1), value));
            edited(
                request(json!({"cluster.region": "eu-central-1"})),
                placed.collect(),
            )
        };
        let impact = planned(with("old"), with("new")).impact();
        assert!(
            fair(&row["nodes"], &row["drifted"]).contains(&impact),
            "{impact}: {row:?}"
        );
    }
}

/// The new value at the path of each row.
fn rendered_change(name: &str, old: &Value) -> Value {
    let and = |item: Value| json!([old.as_array().unwrap().clone(), vec![item]].concat());
    let requirement =
        |key, operator, value| json!({"key": key, "operator": operator, "values": [value]});
    match name {
        "a node label is added" | "an instance tag is added" => json!("a"),
        "a start-up taint is added" => and(json!({"key": "a", "effect": "NoSchedule"})),
        "the taint gets a value" => edited(old.clone(), json!({"0.value": "true"})),
        "terminationGracePeriod moves" => json!("1h"),
        "expireAfter is set to Never" => json!("Never"),
        "expireAfter spells out 720h" => json!("720h"),
        "a budget is added" => json!([{"nodes": "1"}]),
        "a weight is added" | "the hop limit moves" => json!(2),
        "instanceStorePolicy goes" => json!(null),
        "a subnet term is added that finds the same subnets" => and(json!({"tags": {"a": "b"}})),
        "spot is allowed too" => edited(old.clone(), json!({"2.values.1": "spot"})),
        "only spot is allowed" => edited(old.clone(), json!({"2.values.0": "spot"})),
        "a requirement that all nodes meet is added" => {
            and(requirement("kubernetes.io/arch", "In", "amd64"))
        }
        "a requirement on a new label is added" => and(requirement("example.io/a", "In", "b")),
        "a NotIn requirement is added" => and(requirement(
            "topology.kubernetes.io/zone",
            "NotIn",
            "eu-central-1a",
        )),
        "the requirement on the OS goes" => json!(old.as_array().unwrap()[..3]),
        _ => panic!("no change is called {name}"),
    }
}

#[test]
fn each_change_of_the_template_is_rated_as_its_nodes_drift() {
    let (rows, before) = (
        rows("rendered.csv"),
        karpenter_pool("org-acme", "wc1-gpu-l4", IMAGE),
    );
    assert_eq!(rows.len(), 18);
    for row in rows {
        let path = format!("spec.{}", row["path"].replace("example.io", "example~io"));
        let old = path.split('.').fold(&before, |it, key| &it[key]);
        let after = edited(
            before.clone(),
            json!({path: rendered_change(&row["change"], old)}),
        );
        let impact = bump_between(before.clone(), after).impact();
        let is_seen_to_stay = row["drifted"] == "0"
            && row["path"].starts_with("nodePool")
            && !row["change"].contains("all nodes meet");
        match RESTING_ON_LABELS.contains(&&*row["change"]) {
            true => assert_eq!(impact, Impact::MayReplaceNodes),
            false if is_seen_to_stay => assert_eq!(impact, Impact::InPlace, "{row:?}"),
            false => assert!(
                fair(&row["nodes"], &row["drifted"]).contains(&impact),
                "{impact}: {row:?}"
            ),
        }
    }
}

#[test]
fn a_wider_requirement_may_replace_a_node_in_a_render_too_while_busy_ones_consolidate() {
    let busy = json!({"spec.nodePool.disruption.consolidationPolicy": "WhenEmptyOrUnderutilized"});
    let before = edited(karpenter_pool("org-acme", "wc1-gpu-l4", IMAGE), busy);
    let spot = edited(
        before.clone(),
        json!({"spec.nodePool.template.spec.requirements.2.values.1": "spot"}),
    );
    assert_eq!(bump_between(before, spot).impact(), Impact::MayReplaceNodes);
}

fn plan_of(scenario: &Value) -> Plan {
    let with = |blocks: &[&str]| {
        let mut pair = files::pair(json!({}));
        for (key, value) in blocks
            .iter()
            .flat_map(|it| scenario[it].as_object().unwrap())
        {
            let is_image = key == "machineImage";
            pair[1]["spec"]["values"]["pool"][key] = if is_image {
                json!(IMAGE.replace("4593.2.4", "4593.2.5"))
            } else {
                value.clone()
            };
        }
        files::stream(&pair)
    };
    planned(with(&["values"]), with(&["values", "change"]))
}

#[test]
fn no_change_after_which_karpenter_took_a_node_is_called_harmless() {
    let scenarios = documents(&read("fixtures/karpenter/changes.yaml")).remove(0);
    assert_eq!(scenarios.as_array().unwrap().len(), 20);
    for scenario in scenarios.as_array().unwrap() {
        let (plan, name) = (plan_of(scenario), scenario["name"].as_str().unwrap());
        let expected = match (scenario["drifted"] != 0, &scenario["disrupts"]) {
            (true, _) if scenario["change"]["machineImage"].is_string() => {
                Impact::ReplacesNodes..=Impact::ReplacesNodes
            }
            // Which of its sizes the one node has is not seen, and neither is what else runs.
            (true, _) | (_, Value::String(_)) => Impact::MayReplaceNodes..=Impact::MayReplaceNodes,
            _ if name.ends_with("8xlarge is added") => Impact::InPlace..=Impact::MayReplaceNodes,
            _ => Impact::None..=Impact::InPlace,
        };
        assert!(expected.contains(&plan.impact()), "{name}: {plan}");
        let says_so = plan
            .to_string()
            .contains("no busy node that has drifted is replaced");
        assert_eq!(says_so, scenario["change"]["maxSize"].is_object(), "{name}");
    }
}
