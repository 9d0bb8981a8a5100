//! What a user asks for: one cluster, its pools, and their companions.

mod chart;
mod claims;
mod cluster;
mod extra;
mod gpu_pool;
mod operator;
mod operator_values;
mod pool;
mod read;
mod release;
mod role;
mod schema;
mod serving;
mod serving_values;

pub use chart::{Chart, LocalReference, OidcIdentity, RegistryProvider, SignatureProvider, Verify};
pub(crate) use claims::{Claim, Claims};
pub use cluster::Cluster;
pub use extra::ExtraValues;
pub use gpu_pool::{Discovery, GpuPool, Scheduling, SelectorValue, Taint, TaintEffect, TaintKey, Toleration};
pub use operator::{Operator, OperatorShape, Replicas, Sharing};
pub use pool::{MaxGpus, Pool, ValuesKind, ValuesReference};
pub(crate) use read::{read_all, read_with};
pub(crate) use release::{CHART_LABEL, CLUSTER_LABEL, MANAGED_BY_LABEL, OWN_LABELS, POOL_LABEL};
pub use release::{DriftDetection, DriftMode, Release};
pub(crate) use role::Role;
pub use schema::{request_schema, values_schema};
pub use serving::{Identity, Jwks, Port, Serving};

use crate::findings::{Code, Findings};
use crate::record::{Dialect, List, Reader, Slot, record};
use crate::yaml::{At, Node, Source, to_json, to_yaml};

record! {
    /// One cluster and its GPU pools.
    pub struct Request {
        /// The cluster that the pools join.
        cluster / with_cluster("cluster"): Required<Cluster>,
        /// The GPU pools.
        pools / with_pools("pools"): Many<Pool>,
        /// How Flux handles the releases.
        release / with_release("release"): Optional<Release>,
        /// Adds the GPU operator, as the release `<cluster>-gpu-operator`.
        operator / with_operator("operator"): Optional<Operator>,
        /// Adds model serving, as the release `<cluster>-agent-platform`.
        serving / with_serving("serving"): Optional<Serving>,
    }
    explain = |key| {
        let help = "for a bare values file, use `gpu-pool check --values`; a request has a list `pools`";
        (key == "pool").then(|| crate::record::InvalidValue::new(Code::UnknownKey, "a request has no key `pool`", help))
    };
}

impl Request {
    /// A request with no pools yet.
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster: cluster.into(), pools: List::default().into(), ..crate::record::Read::stand_in("") }
    }

    /// Adds a pool.
    #[must_use]
    pub fn with_pool(mut self, pool: Pool) -> Self {
        match self.pools.get_mut() {
            Some(pools) => pools.items.push(pool),
            None => self.pools = List::from_iter([pool]).into(),
        }
        self
    }

    /// Reads the requests of a file, to change them before composing.
    ///
    /// # Errors
    ///
    /// Everything that [`compose`](crate::compose) would refuse.
    pub fn read(source: &Source) -> Result<Vec<Self>, Findings> {
        let sources = std::slice::from_ref(source);
        let (requests, findings) = read_all(sources);
        findings.finished(sources).into_result()?;
        Ok(requests.into_iter().map(|(request, _)| request).collect())
    }

    /// Every fault and doubt across the fields.
    pub fn check(&self) -> Findings {
        self.check_among(&mut Claims::default(), None).finished(&[])
    }

    /// The request as a YAML document, with any credentials that it holds.
    pub fn to_yaml(&self) -> String {
        to_yaml(self)
    }

    /// The request as a JSON document, with any credentials that it holds.
    pub fn to_json(&self) -> String {
        to_json(self)
    }

    /// Reads and checks one document. The request is faulty unless the findings say otherwise.
    pub(crate) fn from_node(document: &Node, claims: &mut Claims) -> (Option<Self>, Findings) {
        let mut reader = Reader::new(Dialect::REQUEST);
        let request: Option<Self> = reader.read(document, &At::ROOT);
        let mut findings = reader.findings;
        if let Some(request) = &request {
            findings.append(request.check_among(claims, Some(document)));
        }
        (request, findings.located(document))
    }

    /// Checks the request, whose names must not be among those claimed before.
    pub(crate) fn check_among(&self, claims: &mut Claims, document: Option<&Node>) -> Findings {
        let mut findings = Findings::default();
        let cluster = self.cluster();
        cluster.check(self.pools().iter().all(|pool| !pool.values_from().is_empty()), &mut findings);
        if !self.pools.is_given() {
            findings.error(Code::MissingKey, "pools", "`pools` is required").help("add a list `pools`");
        } else if self.pools.get().is_some_and(|pools| pools.is_whole() && pools.items.is_empty()) {
            findings.warning(Code::EmptyInput, "pools", "the request has no pool").help("add one to the list");
        }
        for (index, pool) in self.indexed_pools() {
            pool.check(index, cluster, &mut findings);
        }
        self.release().into_iter().for_each(|release| release.check(&mut findings));
        self.operator().into_iter().for_each(|operator| operator.check(&mut findings));
        self.serving().into_iter().for_each(|serving| serving.check(self, &mut findings));
        claims.add_request(self, document, &mut findings);
        findings
    }

    pub(crate) fn indexed_pools(&self) -> impl Iterator<Item = (usize, &Pool)> {
        self.pools.get().into_iter().flat_map(List::indexed)
    }

    /// The chart of each release.
    pub(crate) fn charts(&self) -> impl Iterator<Item = ChartUse<'_>> {
        let pools = self
            .indexed_pools()
            .map(|(index, pool)| (Role::Pool, pool.name().as_str(), format!("pools[{index}]"), pool.chart()));
        let companions = [
            (Role::Operator, self.operator().map(Operator::chart)),
            (Role::Serving, self.serving().map(Serving::chart)),
        ];
        let companions =
            companions.into_iter().filter_map(|(role, chart)| Some((role, role.key(), role.key().into(), chart?)));
        pools.chain(companions).map(|(role, name, owner, chart)| ChartUse { role, name, path: owner + ".chart", chart })
    }

    /// Each pool's `<cluster>-<pool>`.
    pub(crate) fn pool_names(&self) -> impl Iterator<Item = String> {
        self.pools().iter().map(|pool| pool.name().within(self.cluster().name()))
    }
}

/// The findings of requests whose names must not collide. Each one's `file` names its request.
pub(crate) fn check_together(requests: &[Request]) -> Findings {
    let (mut findings, mut claims) = (Findings::default(), Claims::default());
    for (index, request) in requests.iter().enumerate() {
        for mut finding in request.check_among(&mut claims, None).finished(&[]) {
            finding.file = Some(format!("requests[{index}]"));
            findings.push(finding);
        }
    }
    findings
}

pub(crate) struct ChartUse<'a> {
    pub role: Role,
    /// A pool's name, `operator` or `serving`.
    pub name: &'a str,
    pub path: String,
    pub chart: &'a Chart,
}
