//! The result of composing.

use std::collections::BTreeSet;

use super::objects::{Object, Pair};
use crate::base::findings::Findings;
use crate::model::contract::{PoolSummary, Prices};
use crate::model::names::values_secret_of;
use crate::model::request::ClusterIdentity;
use crate::rules::manifest::Manifest;

/// The objects of one or more requests that passed every check.
///
/// Get one from [`compose`](crate::compose()) or
/// [`Request::compose`](crate::request::Request::compose). Then write it with
/// [`to_yaml`](Self::to_yaml), [`render`](Self::render) or [`update_folder`](Self::update_folder).
#[derive(Clone, Debug, Default)]
pub struct Composition {
    pub(crate) objects: Vec<Object>,
    pub(super) pools: Vec<PoolSummary>,
    /// The clusters of the requests, whether or not they have pools.
    pub(crate) clusters: BTreeSet<ClusterIdentity>,
    pub(super) warnings: Findings,
    /// The prices of the summaries, which the plan of a folder takes too.
    pub(crate) prices: Prices,
}

impl Composition {
    /// For each pool its OCIRepository, its Secret if it has credentials, and its HelmRelease. The
    /// companions follow.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The objects of the pool or companion with this full name, such as `wc1-gpu-l4`. If clusters
    /// in several namespaces have one, it is the first.
    pub fn pair(&self, name: &str) -> Option<Pair<'_>> {
        let secret_name = values_secret_of(name);
        let (mut source, mut secret) = (None, None);
        // A release comes after its source and its Secret.
        for object in &self.objects {
            match object {
                Object::OciRepository(it) if it.metadata.name == name => source = Some(&**it),
                Object::Secret(it) if it.metadata.name == secret_name => secret = Some(&**it),
                Object::HelmRelease(release) if release.metadata.name == name => {
                    return Some(Pair {
                        source: source?,
                        release,
                        secret,
                    });
                }
                _ => {}
            }
        }
        None
    }

    /// What each pool will be.
    pub fn pools(&self) -> &[PoolSummary] {
        &self.pools
    }

    /// Works the pools' costs out again with these prices.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::Prices;
    /// use gpu_pool_composer::{Source, compose};
    ///
    /// let rates = "region,instanceType,usdPerHour\neu-central-1,g6.4xlarge,2\n";
    /// let prices = Prices::read(&Source::new("rates.csv", rates))?;
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    ///
    /// let composition = compose(&[source])?.with_prices(&prices);
    /// assert_eq!(composition.pools()[0].cost.ceiling_per_month_usd, Some(4.0 * 2.0 * 730.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_prices(mut self, prices: &Prices) -> Self {
        self.pools
            .iter_mut()
            .for_each(|pool| pool.cost.reprice(prices));
        self.warnings.extend(prices.warning());
        self.prices = prices.clone();
        self
    }

    /// What may not work as meant.
    pub fn warnings(&self) -> &Findings {
        &self.warnings
    }

    /// The objects in the form in which existing ones are read.
    pub(crate) fn manifests(&self) -> Vec<Manifest> {
        self.objects
            .iter()
            .map(|object| Manifest::from_value(&object.to_value()))
            .collect()
    }
}
