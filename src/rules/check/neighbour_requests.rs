//! What the requests for one cluster tell each other. They are read one at a time, so a later one
//! may change what holds for an earlier one's pools.

use std::collections::BTreeMap;

use crate::base::findings::{Code, Report};
use crate::base::yaml::Path;
use crate::model::contract::rules::check_capacity;
use crate::model::contract::{Capacity, Prices, Surroundings};
use crate::model::request::{ClusterIdentity, Companion, Request};

/// The clusters so far, each within the root of its requests.
#[derive(Default)]
pub(super) struct Neighbours {
    clusters: BTreeMap<(String, ClusterIdentity), KnownCluster>,
    prices: Prices,
}

#[derive(Default)]
pub(super) struct KnownCluster {
    pub surroundings: Surroundings,
    /// Each pool's name and capacity.
    pub pools: Vec<(String, Capacity)>,
}

impl Neighbours {
    pub fn with_prices(prices: &Prices) -> Self {
        Self {
            clusters: BTreeMap::new(),
            prices: prices.clone(),
        }
    }

    /// Adds what a request tells, and reports what that means for the cluster's earlier pools.
    pub fn meet(
        &mut self,
        request: &Request,
        root: &str,
        is_live: bool,
        report: &mut Report,
    ) -> &mut KnownCluster {
        let key = (root.into(), request.cluster().identity());
        let known = self.clusters.entry(key).or_default();
        known.surroundings.prices = self.prices.clone();
        known.surroundings.is_checked_live = is_live;
        if let (Some(stated), Some(earlier)) =
            (request.cluster().region(), &known.surroundings.region)
            && stated != earlier
        {
            let message = format!("an earlier request puts this cluster in {earlier}");
            report
                .error(Code::Conflict, "cluster.region", message)
                .help("a cluster lies in one region");
        }
        let before = known.surroundings.clone();
        known.surroundings.complete_from(&request.surroundings());
        if known.surroundings != before {
            for (name, capacity) in &known.pools {
                report.append(consequences(name, capacity, &before, &known.surroundings));
            }
        }
        known
    }
}

/// What a change of the surroundings does to a pool that stands elsewhere. Each finding is at the
/// block of a request that brings the change.
pub(crate) fn consequences(
    pool: &str,
    capacity: &Capacity,
    before: &Surroundings,
    after: &Surroundings,
) -> Report {
    let [before, mut after] = [before, after].map(|surroundings| {
        let mut report = Report::default();
        check_capacity(capacity, surroundings, &mut report);
        report
    });
    after.retain(|draft| !before.drafts().contains(draft));
    for draft in after.drafts_mut() {
        draft.message = format!("for pool {pool}, {}", draft.message);
        draft.path = Path::from(match draft.code {
            Code::SharingUsesLimit => Companion::Operator.key(),
            Code::RuntimeMismatch => Companion::Serving.key(),
            _ => "cluster",
        });
    }
    after
}
