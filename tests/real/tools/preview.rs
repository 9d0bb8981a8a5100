//! A form's preview, held to the dry run on a real API server.

use gpu_pool_composer::Source;
use gpu_pool_composer::live::{Arguments, preview_node_pool, read_facts};
use serde_json::json;

use super::two_clusters::*;

#[test]
#[ignore = "needs .ci/rig"]
fn a_preview_on_a_snapshot_has_the_pair_and_the_cost_of_the_dry_run() {
    let both = TwoClusters::new("previewed");
    both.run("create", &["--name", "gpu-l4"]).ok();
    let snapshot = both.it.run("snapshot", &[]).ok();
    let facts = read_facts(&Source::new("snapshot", snapshot)).unwrap();

    let call = json!({"cluster": "previewed", "name": "gpu-chat", "maxGpus": 2});
    let preview = preview_node_pool(&Arguments::from(&call), &facts, &[], &Default::default());
    let flags = [
        "--name",
        "gpu-chat",
        "--max-gpus",
        "2",
        "--dry-run",
        "-o",
        "json",
    ];
    let dry_run = both.run("create", &flags).json();

    let pool = preview.pool.unwrap();
    let pair = &dry_run["manifests"].as_array().unwrap()[..2];
    assert_eq!(json!(pool.manifests), json!(pair));
    let (cost, ceiling) = (json!(pool.summary.cost), "ceilingPerMonthUSD");
    assert!(cost[ceiling].is_number());
    assert_eq!(cost[ceiling], dry_run["pools"][0]["cost"][ceiling]);
    assert_eq!(json!(preview.sizes), dry_run["sizes"]);
}
