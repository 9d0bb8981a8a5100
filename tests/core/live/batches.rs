//! How many reads a decision asks for, and in how many batches.

use gpu_pool_composer::live::{self, Observations, Step, Stop};
use gpu_pool_composer::request::Request;
use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;

/// Each pool has a Secret.
fn fleet(pools: usize) -> (MemoryCluster, Vec<Request>) {
    let pools: Vec<Value> = (0..pools).map(|n| pool(&format!("gpu-{n:03}"))).collect();
    let login = json!({"m.io": {"password": "hunter2"}});
    let request = request(
        json!({"pools": pools, "serving": serving(), "cluster.registryCredentials": login}),
    );
    let mut cluster = MemoryCluster::new();
    cluster.apply(&request).unwrap();
    cluster.add_machine_pool("wc1-gpu-000", json!({"spec.replicas": 3}));
    (cluster, Request::read(&source(request)[0]).unwrap())
}

/// The size of each batch. The result must be that of answering one read at a time.
fn batches(
    cluster: &MemoryCluster,
    decision: impl Fn(&Observations) -> Result<Value, Stop>,
) -> Vec<usize> {
    let (mut seen, mut sizes) = (Observations::default(), Vec::new());
    loop {
        match seen.step(&decision).unwrap() {
            Step::Done(result) => {
                assert_eq!(result, cluster.decide(&decision).unwrap());
                return sizes;
            }
            Step::Needs(reads) => {
                sizes.push(reads.len());
                for read in reads {
                    seen.insert(read.clone(), cluster.answer(&read));
                }
            }
        }
    }
}

fn batches_of_commands(pools: usize, unlistable: &[&'static str]) -> [Vec<usize>; 3] {
    let (mut cluster, requests) = fleet(pools);
    cluster.unlistable = unlistable.into();
    let (target, options) = (&cluster.target, &cluster.options);
    [
        batches(&cluster, |seen| {
            let pools = live::status(target, seen)?;
            assert_eq!((pools[0].replicas, pools[1].replicas), (Some(3), None));
            Ok(json!(pools))
        }),
        batches(&cluster, |seen| {
            let changes = live::apply(&requests, options, seen)?;
            assert!(changes.writes.is_empty(), "{}", changes.plan);
            Ok(json!(changes.plan))
        }),
        batches(&cluster, |seen| {
            Ok(live::snapshot(target, options, seen)?.to_yaml().into())
        }),
    ]
}

#[test]
fn the_reads_do_not_grow_with_the_pools() {
    assert_eq!(batches_of_commands(2, &[]), batches_of_commands(12, &[]));
}

#[test]
fn an_account_that_may_only_get_asks_for_more_reads_in_as_many_batches() {
    let unlistable = ["secrets", "machinepools", "configmaps", "serviceaccounts"];
    let [few, many] = [2, 12].map(|pools| batches_of_commands(pools, &unlistable));
    for (few, many) in few.iter().zip(&many) {
        assert_eq!(few.len(), many.len());
        assert!(many.iter().any(|reads| *reads >= 12), "{many:?}");
    }
}
