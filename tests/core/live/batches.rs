//! How many reads a decision asks for, and in how many batches.

use gpu_pool_composer::live::{self, Reply, Run, Step};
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

/// The result of a run that writes nothing, and the size of each batch.
pub fn batches<T>(cluster: &MemoryCluster, run: Run<T>) -> (T, Vec<usize>) {
    let mut sizes = Vec::new();
    let result = drive(run, |step| {
        let Step::Read(reads) = step else {
            panic!("it does more than read")
        };
        sizes.push(reads.len());
        Reply::Read(reads.iter().map(|read| cluster.answer(read)).collect())
    });
    (result.unwrap(), sizes)
}

fn batches_of_commands(pools: usize, unlistable: &[&'static str]) -> [Vec<usize>; 3] {
    let (mut cluster, requests) = fleet(pools);
    cluster.unlistable = unlistable.into();
    let (target, options) = (&cluster.target, &cluster.options);
    let (status, of_status) = batches(&cluster, live::cluster_status(target, None));
    assert_eq!(
        (status.pools[0].replicas, status.pools[1].replicas),
        (Some(3), None)
    );
    let (_, of_apply) = batches(&cluster, live::apply(&requests, options));
    let (snapshot, of_snapshot) = batches(&cluster, live::snapshot(target, options));
    assert_eq!(snapshot.requests()[0].pools().len(), pools);
    [of_status, of_apply, of_snapshot]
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

#[test]
fn no_more_than_32_reads_are_made_at_once() {
    let [status, ..] = batches_of_commands(40, &["machinepools"]);
    assert_eq!(status.iter().max(), Some(&32));
    assert!(status.iter().sum::<usize>() > 40);
}
