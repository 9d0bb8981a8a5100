//! Each step that reads costs a round trip, however many requests it has.

use gpu_pool_composer::live::{self, Reply, Run, Step, WorkloadAccess};
use serde_json::json;

use super::charts::Registry;
use super::installation::*;
use super::teardown::serving;
use crate::memory_cluster::drive;
use crate::workload_objects::*;

/// The steps of a dry run that ask a cluster.
fn rounds<T>(it: &Installation, run: Run<T>) -> usize {
    let (mut it, mut registry, mut rounds) = (it.clone(), Registry::new(), 0);
    let run = run.with_access(WorkloadAccess::OnDemand).with_dry_run(true);
    let result = drive(run, |step| match step {
        Step::Pull(queries) => {
            Reply::Pulled(queries.into_iter().map(|it| registry.pull(it)).collect())
        }
        step => {
            rounds += 1;
            it.reply_to(step)
        }
    });
    assert_eq!(result.err(), None);
    rounds
}

#[test]
fn a_dry_run_of_any_tool_takes_at_most_ten_rounds() {
    let mut with_cache = Installation::with_pools(&["gpu-b"]);
    with_cache.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let (mut counts, dry_run) = (Vec::new(), json!({"dryRun": true, "cache": true}));
    for it in [Installation::new(), with_cache, serving()] {
        let (options, inputs) = (&it.management.options, &it.inputs);
        let enable = live::enable_model_serving(&on_wc1(dry_run.clone()), options, inputs);
        counts.push(rounds(&it, it.creation(&call(dry_run.clone()))));
        counts.push(rounds(&it, enable));
        counts.push(rounds(
            &it,
            live::list_node_pools(&on_wc1(json!({})), options, inputs),
        ));
    }
    let (it, forced) = (serving(), json!({"dryRun": true, "force": true}));
    let disable = live::disable_model_serving(&on_wc1(forced.clone()), &it.management.options);
    counts.extend([rounds(&it, it.deletion(forced)), rounds(&it, disable)]);
    assert!(counts.iter().all(|count| *count <= 10), "{counts:?}");
}
