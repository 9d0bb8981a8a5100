//! The top level of a request.

use super::{Chart, Cluster, Companion, Operator, Pool, Release, RequestAllowance, Role, Serving};
use crate::base::decode::{Field, InvalidValue, List, record};
use crate::base::findings::{Code, Remedy, Report};
use crate::base::yaml::{Path, to_json, to_yaml};

record!(
    /// One cluster and its GPU pools.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::{Chart, Cluster, Operator, Pool, Request};
    ///
    /// let cluster = Cluster::new(
    ///     "wc1".parse()?,
    ///     "acme".parse()?,
    ///     "acme.example.io".parse()?,
    ///     "gazelle".parse()?,
    ///     "1.34.10".parse()?,
    /// );
    /// let image = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs".parse()?;
    /// let request = Request::new(cluster)
    ///     .with_pool(Pool::new("gpu-l4".parse()?, image, Chart::new("0.8.0".parse()?)))
    ///     .with_operator(Operator::new(Chart::new("1.3.0".parse()?)));
    ///
    /// assert!(request.to_yaml().starts_with("cluster:\n  name: wc1\n"));
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    #[record(explain = explain_key)]
    pub struct Request {
        /// The cluster that the pools join.
        #[field(key = "cluster", setter = with_cluster)]
        cluster: Required<Cluster>,
        /// The GPU pools.
        #[field(key = "pools", setter = with_pools)]
        pools: Many<Pool>,
        /// How Flux handles the releases.
        #[field(key = "release", setter = with_release)]
        release: Optional<Release>,
        /// Adds the GPU operator, as the release `<cluster>-gpu-operator`.
        #[field(key = "operator", setter = with_operator)]
        operator: Optional<Operator>,
        /// Adds model serving, as the release `<cluster>-agent-platform`.
        #[field(key = "serving", setter = with_serving)]
        serving: Optional<Serving>,
        /// The errors to let through as warnings, here and in the manifests beside the request.
        #[field(key = "allow", setter = with_allow)]
        allow: Many<RequestAllowance>,
    }
);

fn explain_key(key: &str) -> Option<InvalidValue> {
    let help = "a request has a list `pools`; a bare values file must be checked as one";
    let invalid = InvalidValue::new(Code::UnknownKey, "a request has no key `pool`", help);
    (key == "pool").then(|| invalid.with_remedy(Remedy::CheckValues))
}

impl Request {
    /// A request with no pools yet.
    pub fn new(cluster: Cluster) -> Self {
        Self {
            cluster: cluster.into(),
            pools: List::default().into(),
            ..Self::unset()
        }
    }

    /// Adds a pool.
    #[must_use]
    pub fn with_pool(mut self, pool: Pool) -> Self {
        self.add_pool(pool);
        self
    }

    /// The pool of this name.
    pub fn pool(&self, name: &str) -> Option<&Pool> {
        self.pools()
            .iter()
            .find(|pool| pool.name().as_str() == name)
    }

    /// Puts a pool in the place of the one that has its name. If none has, it is added.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::request::{MaxGpus, Request};
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let request = Request::read(&source)?.remove(0);
    /// let pool = request.pool("gpu-l4").expect("the file has it").clone();
    ///
    /// let larger = request.with_pool_replaced(pool.with_max_gpus(MaxGpus::new(8)?));
    /// assert_eq!(larger.pools().len(), 1);
    /// assert_eq!(larger.pools()[0].max_gpus().map(|it| it.get()), Some(8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_pool_replaced(mut self, pool: Pool) -> Self {
        let pools = self.pools.get_mut().into_iter();
        let mut pools = pools.flat_map(|pools| &mut pools.items);
        match pools.find(|it| it.name() == pool.name()) {
            Some(same_named) => *same_named = pool,
            None => self.add_pool(pool),
        }
        self
    }

    /// The request as a YAML document, with any credentials that it holds.
    pub fn to_yaml(&self) -> String {
        to_yaml(self)
    }

    /// The request as a JSON document, with any credentials that it holds.
    pub fn to_json(&self) -> String {
        to_json(self)
    }

    pub(crate) fn add_pool(&mut self, pool: Pool) {
        match self.pools.get_mut() {
            Some(pools) => pools.items.push(pool),
            None => self.pools = List::from_iter([pool]).into(),
        }
    }

    /// Adds to `allow` what it takes to get past the errors of a report.
    pub(crate) fn allow_errors_of(&mut self, report: &Report) {
        let errors = || report.drafts().iter().filter(|draft| draft.is_error());
        let is_needed = |allowance: &&RequestAllowance| {
            self.allow().contains(allowance)
                || errors().any(|error| error.code == Code::from(*allowance))
        };
        let needed: Vec<_> = RequestAllowance::ALL.iter().filter(is_needed).collect();
        if !needed.is_empty() {
            self.allow = List::from_iter(needed.into_iter().copied()).into();
        }
    }

    /// Masks each extra value and annotation that looks like a credential.
    pub(crate) fn mask_credentials(&mut self) {
        if let Some(release) = self.release.get_mut() {
            release.mask_credentials();
        }
        let pools = self
            .pools
            .get_mut()
            .into_iter()
            .flat_map(|it| &mut it.items);
        let of_operator = self.operator.get_mut().map(|it| &mut it.extra_values);
        let of_serving = self.serving.get_mut().map(|it| &mut it.extra_values);
        let all = pools.map(|pool| &mut pool.extra_values);
        for extra in all.chain(of_operator).chain(of_serving) {
            if let Some(extra) = extra.get_mut() {
                extra.mask_credentials();
            }
        }
    }

    /// What a finding at this path is about, in the words that a manifest has for it too.
    pub(crate) fn subject_at(&self, path: &Path) -> String {
        let cluster = self.cluster();
        let mut releases = self.releases().into_iter();
        match releases.find(|release| path.starts_with(&release.path())) {
            None => cluster.name().to_string(),
            Some(release) => match release.member {
                Member::Companion(companion) => companion.release_name(cluster.name()).to_string(),
                Member::Pool(_, pool) => format!(
                    "{}/{}",
                    cluster.management_cluster(),
                    pool.name().within(cluster.name())
                ),
            },
        }
    }

    /// Each pool's `<cluster>-<pool>`.
    pub(crate) fn pool_names(&self) -> Vec<String> {
        let cluster = self.cluster().name();
        self.pools()
            .iter()
            .map(|pool| pool.name().within(cluster).to_string())
            .collect()
    }

    /// Whether the companion's block was written, sound or not.
    pub(crate) fn mentions(&self, companion: Companion) -> bool {
        match companion {
            Companion::Operator => self.operator.is_given(),
            Companion::Serving => self.serving.is_given(),
        }
    }

    pub(crate) fn chart_of(&self, companion: Companion) -> Option<&Chart> {
        match companion {
            Companion::Operator => self.operator().map(Operator::chart),
            Companion::Serving => self.serving().map(Serving::chart),
        }
    }

    /// Takes a companion over from another request, unless this one has it.
    pub(crate) fn adopt(&mut self, companion: Companion, other: &Self) {
        match companion {
            _ if self.mentions(companion) => {}
            Companion::Operator => self.operator = other.operator.clone(),
            Companion::Serving => self.serving = other.serving.clone(),
        }
    }

    /// The pools, and then the companions.
    pub(crate) fn releases(&self) -> Vec<RequestedRelease<'_>> {
        let mut releases = Vec::new();
        for (index, pool) in self.pools.indexed() {
            releases.push(RequestedRelease {
                member: Member::Pool(index, pool),
                chart: pool.chart(),
            });
        }
        for &companion in Companion::ALL {
            if let Some(chart) = self.chart_of(companion) {
                releases.push(RequestedRelease {
                    member: Member::Companion(companion),
                    chart,
                });
            }
        }
        releases
    }
}

/// One release that a request asks for.
pub(crate) struct RequestedRelease<'a> {
    pub member: Member<'a>,
    pub chart: &'a Chart,
}

#[derive(Clone, Copy)]
pub(crate) enum Member<'a> {
    /// A pool, with its position in the list.
    Pool(usize, &'a Pool),
    Companion(Companion),
}

impl RequestedRelease<'_> {
    pub fn role(&self) -> Role {
        match self.member {
            Member::Pool(..) => Role::Pool,
            Member::Companion(companion) => Role::Companion(companion),
        }
    }

    /// Where its block stands in the request.
    pub fn path(&self) -> Path {
        match self.member {
            Member::Pool(index, _) => Path::from("pools").index(index),
            Member::Companion(companion) => companion.key().into(),
        }
    }
}
