//! Lists a cluster's pools in its backend document.

use serde::Serialize;
use serde_json::Value;

use crate::base::yaml::{JsonPaths, to_value, to_yaml};
use crate::model::contract::{Instance, PoolSummary};
use crate::model::names::ComputeCapability;

const INSTANCES_OF_ONLY_POOL: &str = "spec.kserve.gpuPool.instances";
const SEVERAL_POOLS: &str = "spec.kserve.gpuPools";

/// The document as text, with these pools in the place of any that it listed.
pub(super) fn listing(mut document: Value, pools: &[PoolSummary]) -> String {
    let has_capability = has_capability(&document);
    document.take_at(INSTANCES_OF_ONLY_POOL);
    document.take_at(SEVERAL_POOLS);
    let listed = |pool| ListedPool::of(pool, has_capability);
    match pools {
        [] => {}
        [only] => document.put(INSTANCES_OF_ONLY_POOL, to_value(&listed(only).instances)),
        several => {
            let entries = several.iter();
            let entries = entries.map(|pool| (&pool.name, to_value(&listed(pool))));
            document.put(SEVERAL_POOLS, entries.collect());
        }
    }
    to_yaml(&document)
}

/// Whether the instances have `computeCapability`. A model-manager before 1.12.0 rejects that key,
/// and cluster-manager would put it back, so it is written only where it is already.
fn has_capability(document: &Value) -> bool {
    let several = document.at(SEVERAL_POOLS).and_then(Value::as_object);
    let of_several = several.into_iter().flat_map(|pools| pools.values());
    let lists = of_several.filter_map(|pool| pool.get("instances"));
    let lists = lists.chain(document.at(INSTANCES_OF_ONLY_POOL));
    let mut instances = lists.filter_map(Value::as_array).flatten();
    instances.any(|instance| instance.get("computeCapability").is_some())
}

#[derive(Serialize)]
struct ListedPool {
    instances: Vec<ListedInstance>,
}

/// model-manager refuses a key that it does not know.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedInstance {
    #[serde(flatten)]
    instance: Instance,
    #[serde(skip_serializing_if = "Option::is_none")]
    compute_capability: Option<ComputeCapability>,
}

impl ListedPool {
    fn of(pool: &PoolSummary, has_capability: bool) -> Self {
        let listed = |instance| ListedInstance {
            instance: as_cluster_manager_lists(instance),
            compute_capability: has_capability.then(|| pool.accelerator.compute_capability()),
        };
        Self {
            instances: pool.instances.iter().map(listed).collect(),
        }
    }
}

/// cluster-manager writes this document too, and expects more usable memory than Karpenter grants.
/// With another figure here, the two would rewrite each other.
fn as_cluster_manager_lists(instance: &Instance) -> Instance {
    let usable_gib = f64::from(instance.memory_gib) * 0.95 - 3.3;
    Instance {
        usable_memory_gib: (usable_gib * 10.0).round() / 10.0,
        ..instance.clone()
    }
}
