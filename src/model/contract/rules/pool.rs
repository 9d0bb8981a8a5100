//! Runs the rules that depend on the pool or on its chart version.

use super::surroundings::check_surroundings;
use super::{limits, node, prewarm, version, volumes};
use crate::base::decode::Field;
use crate::base::findings::Report;
use crate::base::yaml::At;
use crate::model::contract::{Capacity, Contract, Key, Surroundings, Values};

/// Returns the pool's capacity, unless its accelerator is not known.
pub(crate) fn check_pool(
    values: &Values,
    contract: &Contract,
    surroundings: &Surroundings,
    report: &mut Report,
) -> Option<Capacity> {
    let (cluster, pool) = (values.cluster(), values.pool());
    if let (Some(cluster), Some(name)) = (cluster.name.get(), pool.name.get())
        && let Err(invalid) = name.check_within(cluster)
    {
        invalid.report(Key::PoolName.path(), report);
    }
    version::check_keys(values, contract, report);
    let capacity = Capacity::of(values, contract);
    limits::check(pool, capacity.as_ref(), contract, report);
    if let Some(zones) = pool.zones.get() {
        zones.refuse_repeats(AsRef::as_ref, &At::Start(Key::Zones.path()), report);
    }
    node::check(pool, contract, report);
    if let Some(disks) = pool.volumes() {
        volumes::check(disks, contract, report);
    }
    if let Some(settings) = pool.prewarm().filter(|prewarm| prewarm.enabled.is_on()) {
        prewarm::check(cluster, settings, contract, report);
    }
    check_surroundings(pool, capacity.as_ref(), surroundings, report);
    capacity
}
