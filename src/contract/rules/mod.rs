//! Rules across fields. They report paths into the values, which a caller translates into what the user wrote.

mod cluster;
mod limits;
mod node;
mod version;

pub(crate) use cluster::check_cluster;
pub(crate) use version::{check_chart_version, check_skew};

use super::{Contract, Values};
use crate::findings::Findings;
use crate::record::Slot;

/// Everything that depends on the pool or its chart version.
pub(crate) fn check_pool(values: &Values, contract: &Contract, findings: &mut Findings) {
    let (cluster, pool) = (values.cluster(), values.pool());
    if let (Some(cluster), Some(name)) = (cluster.name.get(), pool.name.get())
        && let Err(invalid) = name.check_within(cluster)
    {
        invalid.report("pool.name", findings);
    }
    version::check_keys(values, contract, findings);
    limits::check(pool, contract, findings);
    node::check(cluster, pool, contract, findings);
}
