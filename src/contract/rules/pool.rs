//! Runs the rules that depend on the pool or on its chart version.

use super::{limits, node, version};
use crate::contract::{Contract, Key, Values};
use crate::decode::Field;
use crate::findings::Report;

pub(crate) fn check_pool(values: &Values, contract: &Contract, report: &mut Report) {
    let (cluster, pool) = (values.cluster(), values.pool());
    if let (Some(cluster), Some(name)) = (cluster.name.get(), pool.name.get())
        && let Err(invalid) = name.check_within(cluster)
    {
        invalid.report(Key::PoolName.path(), report);
    }
    version::check_keys(values, contract, report);
    limits::check(pool, contract, report);
    node::check(cluster, pool, contract, report);
}
