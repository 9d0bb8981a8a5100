//! Composes requests one at a time, so that a fleet's are never in memory together.

use std::collections::BTreeMap;

use super::pair::Context;
use super::{Composition, companions, pool};
use crate::contract::PoolSummary;
use crate::names::{ClusterName, Namespace};
use crate::request::Request;

#[derive(Default)]
pub(super) struct Composer {
    composition: Composition,
    pools_of: BTreeMap<(Namespace, ClusterName), Vec<String>>,
    /// Requests with companions, each with the number of objects before those. Companions cover all pools of their
    /// cluster, whichever request has them, so they wait for the last.
    waiting: Vec<(usize, Request)>,
}

impl Composer {
    /// Adds a request, which may be faulty.
    pub fn add(&mut self, request: &Request) {
        let context = Context::new(request);
        self.pools_of.entry(cluster_of(request)).or_default().extend(request.pool_names());
        for pool in request.pools() {
            let values = pool.values(request.cluster());
            self.composition.pools.extend(PoolSummary::of(&values, &pool.contract()));
            pool::compose(&context, pool, values, &mut self.composition.objects);
        }
        if request.operator().is_some() || request.serving().is_some() {
            self.waiting.push((self.composition.objects.len(), request.clone()));
        }
    }

    pub fn finish(self) -> Composition {
        let Self { composition, pools_of, waiting } = self;
        let mut objects = Vec::with_capacity(composition.objects.len());
        let (mut of_pools, mut placed) = (composition.objects.into_iter(), 0);
        for (before, request) in waiting {
            objects.extend(of_pools.by_ref().take(before - placed));
            placed = before;
            let pools = pools_of.get(&cluster_of(&request)).map_or(&[][..], Vec::as_slice);
            companions::compose(&Context::new(&request), pools, &mut objects);
        }
        objects.extend(of_pools);
        Composition { objects, clusters: pools_of.into_keys().collect(), ..composition }
    }
}

fn cluster_of(request: &Request) -> (Namespace, ClusterName) {
    (request.cluster().effective_namespace(), request.cluster().name().clone())
}
