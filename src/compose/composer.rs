//! Composes requests one at a time, so that those of a whole fleet are never in memory together.

use std::collections::BTreeMap;

use super::pair::PairContext;
use super::{Composition, companions, pool};
use crate::base::findings::{Findings, Report};
use crate::base::yaml::Source;
use crate::model::contract::{PoolSummary, Prices, Surroundings};
use crate::model::names::{ClusterName, Namespace};
use crate::model::request::{Allowance, ClusterIdentity, Companion, Request};
use crate::rules::check::{Known, check_together, read_requests_with};

/// Checks the requests in these files together, and composes their objects.
///
/// # Errors
///
/// Returns every fault in every file, with the warnings beside them.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::{Source, compose};
///
/// let request = "
/// cluster:
///   name: wc1
///   organization: acme
///   baseDomain: acme.example.io
///   managementCluster: gazelle
///   controlPlaneVersion: 1.34.10
/// pools:
///   - name: gpu-l4
///     machineImage: flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs
///     chart: {version: 0.8.0}
/// ";
/// let composition = compose(&[Source::new("wc1.yaml", request)])?;
///
/// let kinds: Vec<&str> = composition.objects().iter().map(|object| object.kind()).collect();
/// assert_eq!(kinds, ["OCIRepository", "HelmRelease"]);
/// assert_eq!(composition.pools()[0].max_nodes, 4);
/// # Ok::<(), gpu_pool_composer::Findings>(())
/// ```
pub fn compose(sources: &[Source]) -> Result<Composition, Findings> {
    compose_with(sources, &ComposeOptions::default())
}

/// What the caller of [`compose_with`] knows, and the requests do not say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ComposeOptions {
    /// The errors to let through as warnings, beside those that each request allows.
    pub allow: Vec<Allowance>,
    /// The prices for the pools' costs. A type with a price of your own counts as offered.
    pub prices: Option<Prices>,
}

/// Like [`compose`], with options.
///
/// # Errors
///
/// Those of [`compose`], less what the options allow.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::request::Allowance;
/// use gpu_pool_composer::{ComposeOptions, Source, compose, compose_with};
///
/// let request = std::fs::read_to_string("fixtures/requests/minimal.yaml")?;
/// let files = [Source::new("wc1.yaml", request.replace("0.8.0", "0.3.0"))];
/// assert!(compose(&files).is_err());
///
/// let mut options = ComposeOptions::default();
/// options.allow.push(Allowance::ChartTooOld);
/// assert!(compose_with(&files, &options).is_ok());
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn compose_with(sources: &[Source], options: &ComposeOptions) -> Result<Composition, Findings> {
    if sources.is_empty() {
        return Err(Report::of_no_files().finish(&[]));
    }
    let mut composer = Composer::default();
    let mut is_refused = false;
    let prices = options.prices.clone().unwrap_or_default();
    let (_, mut report) = read_requests_with(
        sources,
        &prices,
        &Known::default(),
        |request, _, of_request| {
            is_refused |= of_request.has_certain_errors();
            if !is_refused {
                composer.add(&request);
            }
        },
    );
    report.allow(&options.allow);
    let composition = Composition {
        warnings: report.conclude(sources)?,
        ..composer.finish()
    };
    Ok(match &options.prices {
        Some(prices) => composition.with_prices(prices),
        None => composition,
    })
}

impl Request {
    /// Checks the request and composes its objects.
    ///
    /// # Errors
    ///
    /// Returns every fault, with the warnings beside them.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::request::{Release, Request};
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let hourly = Release::default().with_interval("1h".parse()?);
    /// let request = Request::read(&source)?.remove(0).with_release(hourly);
    ///
    /// assert!(request.compose()?.to_yaml().contains("interval: 1h"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compose(&self) -> Result<Composition, Findings> {
        let warnings = self.check().into_result()?;
        Ok(Composition {
            warnings,
            ..Composition::unchecked([self])
        })
    }
}

impl Composition {
    /// Composes several requests together. Their names must not collide.
    ///
    /// # Errors
    ///
    /// Returns every fault. The `file` of each finding says which request it is about.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::Request;
    /// use gpu_pool_composer::{Code, Composition, Source};
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let request = Request::read(&source)?.remove(0);
    ///
    /// let findings = Composition::of(&[request.clone(), request]).unwrap_err();
    /// assert_eq!(findings[0].code, Code::NameCollision);
    /// assert_eq!(findings[0].file.as_deref(), Some("requests[1]"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of(requests: &[Request]) -> Result<Self, Findings> {
        let warnings = check_together(requests).conclude(&[])?;
        Ok(Self {
            warnings,
            ..Self::unchecked(requests)
        })
    }

    /// The objects of requests that may be faulty.
    pub(crate) fn unchecked<'a>(requests: impl IntoIterator<Item = &'a Request>) -> Self {
        let mut composer = Composer::default();
        for request in requests {
            composer.add(request);
        }
        composer.finish()
    }
}

#[derive(Default)]
struct Composer {
    /// So far it has only the pools.
    composition: Composition,
    pools_by_cluster: BTreeMap<(Namespace, ClusterName), Vec<String>>,
    /// Companions cover all pools of their cluster, whichever request has them. So they wait for
    /// the last request.
    waiting: Vec<WaitingCompanions>,
    clusters: BTreeMap<ClusterIdentity, ComposedCluster>,
}

#[derive(Default)]
struct ComposedCluster {
    surroundings: Surroundings,
    /// The positions of its pools' summaries.
    summaries: Vec<usize>,
}

struct WaitingCompanions {
    request: Request,
    /// How many of the pools' objects come before these companions.
    position: usize,
}

impl ComposedCluster {
    fn learn(&mut self, told: &Surroundings, summaries: &mut [PoolSummary]) {
        let before = self.surroundings.clone();
        self.surroundings.complete_from(told);
        if self.surroundings != before {
            for position in &self.summaries {
                summaries[*position].update(&self.surroundings);
            }
        }
    }
}

impl Composer {
    fn add(&mut self, request: &Request) {
        let context = PairContext::new(request);
        self.pools_by_cluster
            .entry(cluster_of(request))
            .or_default()
            .extend(request.pool_names());
        let summaries = &mut self.composition.pools;
        let known = self
            .clusters
            .entry(request.cluster().identity())
            .or_default();
        known.learn(&request.surroundings(), summaries);
        for pool in request.pools() {
            let values = pool.values(request.cluster());
            let has_unseen_values = pool.may_override_defaults(request.cluster());
            let contract = pool.contract();
            if let Some(summary) =
                PoolSummary::of(&values, &contract, &known.surroundings, has_unseen_values)
            {
                known.summaries.push(summaries.len());
                summaries.push(summary);
            }
            pool::compose(&context, pool, values, &mut self.composition.objects);
        }
        if Companion::ALL
            .iter()
            .any(|companion| request.mentions(*companion))
        {
            let position = self.composition.objects.len();
            self.waiting.push(WaitingCompanions {
                request: request.clone(),
                position,
            });
        }
    }

    fn finish(self) -> Composition {
        let Self {
            composition,
            pools_by_cluster,
            waiting,
            clusters,
        } = self;
        let mut objects = Vec::with_capacity(composition.objects.len());
        let mut of_pools = composition.objects.into_iter();
        let mut placed = 0;
        for WaitingCompanions { request, position } in waiting {
            objects.extend(of_pools.by_ref().take(position - placed));
            placed = position;
            let pools = pools_by_cluster.get(&cluster_of(&request));
            companions::compose(
                &PairContext::new(&request),
                pools.map_or(&[], Vec::as_slice),
                &mut objects,
            );
        }
        objects.extend(of_pools);
        Composition {
            objects,
            clusters: clusters.into_keys().collect(),
            ..composition
        }
    }
}

fn cluster_of(request: &Request) -> (Namespace, ClusterName) {
    (
        request.cluster().effective_namespace(),
        request.cluster().name().clone(),
    )
}
