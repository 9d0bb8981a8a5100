//! Whether a pool suits the cluster's region and companions.

use crate::base::findings::{Code, Report, counted};
use crate::base::yaml::At;
use crate::model::contract::{Accelerator, Capacity, Key, PoolValues, Prices, Surroundings};
use crate::model::names::Region;

pub(crate) fn check_surroundings(
    pool: &PoolValues,
    capacity: Option<&Capacity>,
    surroundings: &Surroundings,
    report: &mut Report,
) {
    let surroundings = Surroundings {
        region: surroundings.region_of(pool),
        ..surroundings.clone()
    };
    if let Some(region) = &surroundings.region {
        check_zones(pool, region, report);
    }
    if let Some(capacity) = capacity {
        check_capacity(capacity, &surroundings, report);
    }
}

/// The part of those rules that needs no more of a pool than its capacity.
pub(crate) fn check_capacity(
    capacity: &Capacity,
    surroundings: &Surroundings,
    report: &mut Report,
) {
    if surroundings.is_checked_live {
        return;
    }
    if let Some(region) = &surroundings.region {
        check_offered(capacity, region, &surroundings.prices, report);
    }
    if surroundings.has_slim_runtime && capacity.accelerator == Accelerator::T4 {
        let message = "serving uses the slim runtime, which lacks modules that vLLM needs on a T4";
        report
            .warning(Code::RuntimeMismatch, Key::Accelerator.path(), message)
            .help("remove the `llm-d-slim` images from the slice's values, or use another GPU");
    }
    if surroundings.replicas.is_some() && capacity.is_known {
        check_sharing(capacity, surroundings, report);
    }
}

fn check_zones(pool: &PoolValues, region: &Region, report: &mut Report) {
    let at = At::Start(Key::Zones.path());
    for (index, zone) in pool.zones.indexed() {
        if zone.region() != region.as_str() {
            let message = format!("{zone} is not in {region}, and a cluster lies in one region");
            report
                .error(Code::Conflict, at.index(index), message)
                .help("list zones of the cluster's region only");
        }
    }
}

fn check_offered(capacity: &Capacity, region: &Region, prices: &Prices, report: &mut Report) {
    let accelerator = capacity.accelerator;
    let is_absent = |size| prices.is_offered(accelerator, size, region) == Some(false);
    let mut sizes: Vec<_> = capacity.launchable().collect();
    // A limit that admits no size must not hide this fault until it is raised.
    if sizes.is_empty() {
        sizes.extend(capacity.unlaunchable());
    }
    if sizes.is_empty() || !sizes.into_iter().all(is_absent) {
        return;
    }
    let message = format!(
        "going by {}, {region} has none of the pool's {} sizes, so no {accelerator} node launches",
        Prices::OFFERINGS_SOURCE,
        accelerator.family()
    );
    report
        .error(Code::NotOffered, Key::Accelerator.path(), message)
        .help(format!(
            "{}; if the table is out of date, allow `not-offered`",
            prices.alternatives_in(region)
        ))
        // Values that were not seen may name other sizes.
        .warn_only_if(!capacity.is_known);
}

fn check_sharing(alone: &Capacity, surroundings: &Surroundings, report: &mut Report) {
    let expected = alone.most_nodes();
    let shared = surroundings.applied_to(alone.clone());
    let nodes = shared.most_nodes();
    if nodes < expected {
        let message = format!(
            "a running node counts {} against the limit for each of its shared GPUs, so the pool \
             stops at {}; {} come only if they launch together",
            shared.replicas,
            counted(nodes as usize, "node"),
            shared.most_nodes_at_once(),
        );
        report
            .warning(Code::SharingUsesLimit, Key::gpu_limit(), message)
            .help("limit `cpu` to the vCPUs of the nodes that you mean, and raise the GPU limit to hold \
                 their replicas");
    }
}
