//! From requests to Flux objects.

mod companions;
mod composer;
pub mod objects;
mod pair;
mod pool;

use std::collections::BTreeSet;

#[cfg(feature = "registry")]
pub(crate) use companions::companion_values;
pub(crate) use companions::{cover_pools, discovered_pools};
pub(crate) use pair::{HELM_CHART_LAYER, SUBSTITUTE_ANNOTATION, has_substitution};
pub(crate) use pool::take_credentials;

use crate::contract::PoolSummary;
use crate::findings::Findings;
use crate::names::{ClusterName, Namespace};
use crate::request::{Request, check_together, read_with};
use crate::yaml::Source;
use composer::Composer;
use objects::Object;

/// The objects of one or more requests that passed every check.
#[derive(Clone, Debug, Default)]
pub struct Composition {
    pub(crate) objects: Vec<Object>,
    pools: Vec<PoolSummary>,
    /// Those of the requests, with or without pools.
    pub(crate) clusters: BTreeSet<(Namespace, ClusterName)>,
    pub(crate) warnings: Findings,
}

impl Composition {
    /// For each pool its OCIRepository, its Secret if it has credentials, and its HelmRelease; then the companions.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// What each pool will be.
    pub fn pools(&self) -> &[PoolSummary] {
        &self.pools
    }

    /// What may not work as meant.
    pub fn warnings(&self) -> &Findings {
        &self.warnings
    }

    /// Composes several requests together, whose names must not collide.
    ///
    /// # Errors
    ///
    /// Every fault. The `file` of each finding says which request it is about, as `requests[2]`.
    pub fn of(requests: &[Request]) -> Result<Self, Findings> {
        Ok(Self { warnings: check_together(requests).into_result()?, ..Self::unchecked(requests.iter()) })
    }

    /// The objects of requests that may be faulty.
    pub(crate) fn unchecked<'a>(requests: impl Iterator<Item = &'a Request>) -> Self {
        let mut composer = Composer::default();
        requests.for_each(|request| composer.add(request));
        composer.finish()
    }
}

impl Request {
    /// Checks the request and composes its objects.
    ///
    /// # Errors
    ///
    /// Every fault, with the warnings beside them.
    pub fn compose(&self) -> Result<Composition, Findings> {
        Ok(Composition { warnings: self.check().into_result()?, ..Composition::unchecked(std::iter::once(self)) })
    }
}

/// Checks the requests in these files, together, and composes their objects.
///
/// # Errors
///
/// Every fault in every file, with the warnings beside them.
pub fn compose(sources: &[Source]) -> Result<Composition, Findings> {
    let (mut composer, mut is_refused) = (Composer::default(), false);
    let (_, findings) = read_with(sources, |request, _, found| {
        is_refused |= found.has_errors();
        if !is_refused {
            composer.add(&request);
        }
    });
    Ok(Composition { warnings: findings.finished(sources).into_result()?, ..composer.finish() })
}
