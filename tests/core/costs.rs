//! What summaries and plans say about money. The prices are the test's own, so that a refresh of the
//! table changes nothing here.

use gpu_pool_composer::Source;
use gpu_pool_composer::contract::{Cost, Prices};
use gpu_pool_composer::plan::{Plan, plan};
use serde_json::{Value, json};

use crate::support::*;

fn prices() -> Prices {
    let rates = "region,instanceType,usdPerHour,asOf\n\
                 eu-central-1,g6.xlarge,1.0064,2026-01-01\n\
                 mx-central-1,g6.xlarge,2,2026-01-01\n";
    Prices::read(&Source::new("rates.csv", rates)).unwrap()
}

fn in_frankfurt(changes: Value) -> Value {
    edited(
        request(json!({"cluster.region": "eu-central-1", "pools.0.sizes": ["xlarge"]})),
        changes,
    )
}

fn cost(changes: Value) -> Cost {
    composed(&in_frankfurt(changes))
        .with_prices(&prices())
        .pools()[0]
        .cost
        .clone()
}

fn planned(old: impl ToString, new: impl ToString) -> Plan {
    plan(&source(old), &source(new))
        .unwrap()
        .with_prices(&prices())
}

#[test]
fn a_summary_has_the_price_the_ceiling_its_source_and_what_it_leaves_out() {
    assert_eq!(
        json!(cost(json!({}))),
        json!({
            "region": "eu-central-1",
            "nodes": [{"instanceType": "g6.xlarge", "pricePerHourUSD": 1.0064}],
            "ceilingPerMonthUSD": 2938.69,
            "sources": ["your own price in rates.csv, 2026-01-01"],
            "note": "the ceiling counts nodes for 730 hours, and leaves out EBS volumes, traffic, taxes, and nodes that are shutting down",
        })
    );
}

#[test]
fn where_there_is_no_ceiling_the_note_says_why() {
    let unseen = json!([{"kind": "ConfigMap", "name": "more"}]);
    for (changes, note) in [
        (json!({"cluster.region": null}), "the region is not known"),
        (
            json!({"cluster.region": "ca-west-1", "allow": ["not-offered"]}),
            "no node can launch in ca-west-1",
        ),
        (
            json!({"cluster.region": "ap-east-9"}),
            "the table has no price for g6.xlarge in ap-east-9",
        ),
        (
            json!({"cluster.region": "mx-central-1", "pools.0.sizes": ["xlarge", "2xlarge"]}),
            "the table has no price for g6.2xlarge in mx-central-1",
        ),
        (
            json!({"pools.0.sizes": null, "pools.0.valuesFrom": unseen}),
            "the sizes or the GPU limit may come from values that were not seen",
        ),
    ] {
        let cost = cost(changes);
        assert_eq!(
            (cost.ceiling_per_month_usd, cost.note.as_str()),
            (None, note)
        );
    }
    assert_eq!(
        cost(json!({"pools.0.valuesFrom": unseen})).ceiling_per_month_usd,
        Some(2938.69)
    );
}

#[test]
fn a_plan_says_how_the_ceiling_moves() {
    let (four, eight) = (
        in_frankfurt(json!({})),
        in_frankfurt(json!({"pools.0.maxGpus": 8})),
    );
    let raised = planned(&four, &eight);
    let rows = "  price      g6.xlarge $1.006 a node-hour\n  ceiling    at most $2,939 to $5,877 a month\n";
    assert!(raised.to_string().contains(rows), "{raised}");
    assert!(
        raised
            .to_string()
            .contains("rates.csv, 2026-01-01; the ceiling counts nodes")
    );
    assert!(
        raised
            .to_markdown()
            .contains("| in-place | at most \\$2,939 to \\$5,877 a month |")
    );
    assert_eq!(
        json!(raised)["pools"][0]["previousCost"]["ceilingPerMonthUSD"],
        2938.69
    );

    let none = in_frankfurt(json!({"pools": []}));
    assert!(
        planned(&none, &four)
            .to_string()
            .contains("at most $2,939 a month")
    );
    assert!(
        planned(&four, &none)
            .to_string()
            .contains("at most $2,939 to $0 a month")
    );
    let huge = in_frankfurt(json!({"pools.0.maxGpus": 10_000}));
    assert!(
        planned(&huge, &four)
            .to_string()
            .contains("at most $7,346,720 to $2,939 a month")
    );
    assert_eq!(planned(&four, &four).to_string(), "No changes.\n");
}

#[test]
fn manifests_take_the_region_from_their_zones_their_request_or_the_other_state() {
    let manifests = |changes| composed(&in_frankfurt(changes)).to_yaml();
    let moves = |plan: Plan| {
        plan.to_string()
            .contains("at most $2,939 to $5,877 a month")
    };
    let (plain, raised) = (json!({}), json!({"pools.0.maxGpus": 8}));
    assert!(!moves(planned(
        manifests(plain.clone()),
        manifests(raised.clone())
    )));
    assert!(moves(planned(
        manifests(plain.clone()),
        in_frankfurt(raised.clone())
    )));

    let folder = |changes: Value| {
        let files = [
            ("wc1.yaml", in_frankfurt(changes.clone()).to_string()),
            ("out/pool.yaml", manifests(changes)),
        ];
        files.map(|(name, text)| Source::new(name, text).discovered())
    };
    assert!(moves(
        plan(&folder(plain), &folder(raised))
            .unwrap()
            .with_prices(&prices())
    ));
    let zoned =
        |gpus| manifests(json!({"pools.0.zones": ["eu-central-1a"], "pools.0.maxGpus": gpus}));
    assert!(moves(planned(zoned(4), zoned(8))));
}

#[test]
fn a_variable_in_the_limit_gives_no_ceiling_and_no_number_of_nodes() {
    let zoned = composed(&in_frankfurt(json!({"pools.0.zones": ["eu-central-1a"]}))).to_yaml();
    let variable = zoned.replace("nvidia.com/gpu: \"4\"", "nvidia.com/gpu: ${GPUS}");
    let text = plan(&[], &source(&variable)).unwrap().to_string();
    assert!(
        text.contains("at most    not known") && text.contains("ceiling    not known"),
        "{text}"
    );
    assert!(
        planned(zoned, variable)
            .to_string()
            .contains("; it was at most $2,939 a month")
    );
}
