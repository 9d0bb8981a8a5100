//! Joins each HelmRelease of a pool or companion to its source and its values.

use std::collections::BTreeMap;

use super::Manifest;
use super::values_from::{self, Input};
use crate::contract::{Contract, PoolSummary, read_values};
use crate::findings::Findings;
use crate::names::{ChartVersion, VersionRange};
use crate::record::Dialect;
use crate::request::{CHART_LABEL, CLUSTER_LABEL, Role};
use crate::vultr;
use crate::yaml::{Node, Origin, Source};

/// Manifests, and the releases among them.
#[derive(Default)]
pub(crate) struct Inventory {
    pub manifests: Vec<Manifest>,
    pub releases: Vec<FoundRelease>,
}

pub(crate) struct FoundRelease {
    pub role: Role,
    pub release: Manifest,
    pub source: Option<Manifest>,
    pub inputs: Vec<Input>,
    /// `valuesFrom` and the inline values, merged as far as they are at hand.
    pub values: Node,
    /// What went wrong on the way to `values`, placed already.
    pub faults: Findings,
}

/// Finds an object by kind and name, as near to the one that refers to it as there is one.
pub(super) struct Index<'a> {
    by_name: BTreeMap<(&'a str, &'a str), Vec<&'a Manifest>>,
    sources: &'a [Source],
}

pub(super) fn folder_of<'a>(manifest: &Manifest, sources: &'a [Source]) -> &'a str {
    let name = sources.get(manifest.node.span.file as usize).map_or("", Source::name);
    name.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder)
}

impl<'a> Index<'a> {
    fn new(manifests: &'a [Manifest], sources: &'a [Source]) -> Self {
        let mut index = Self { by_name: BTreeMap::new(), sources };
        // Without a URL it is a kustomize patch.
        for manifest in manifests
            .iter()
            .filter(|manifest| manifest.kind() != "OCIRepository" || manifest.node.at("spec.url").is_some())
        {
            index.by_name.entry((manifest.kind(), manifest.name())).or_default().push(manifest);
        }
        index
    }

    pub fn find(&self, kind: &str, namespace: &str, name: &str, from: &Manifest) -> Option<&'a Manifest> {
        let candidates = self.by_name.get(&(kind, name))?.iter().copied();
        let candidates = candidates
            .filter(|found| found.namespace() == namespace || found.namespace().is_empty() || namespace.is_empty());
        candidates.min_by_key(|found| {
            let is_elsewhere = folder_of(found, self.sources) != folder_of(from, self.sources);
            (found.namespace() != namespace, found.node.span.file != from.node.span.file, is_elsewhere)
        })
    }
}

impl Inventory {
    pub fn new(manifests: Vec<Manifest>, sources: &[Source]) -> Self {
        let index = Index::new(&manifests, sources);
        let releases = manifests
            .iter()
            .filter(|manifest| manifest.is("helm.toolkit.fluxcd.io", "HelmRelease") && !manifest.is_encrypted());
        Self { releases: releases.filter_map(|release| FoundRelease::join(release, &index)).collect(), manifests }
    }

    pub fn vultr_clusters(&self) -> impl Iterator<Item = &Manifest> {
        self.manifests.iter().filter(|manifest| manifest.is(vultr::GROUP, vultr::KIND) && !manifest.is_encrypted())
    }

    pub fn pools(&self) -> impl Iterator<Item = &FoundRelease> {
        self.releases.iter().filter(|found| found.role == Role::Pool)
    }
}

impl FoundRelease {
    fn join(release: &Manifest, index: &Index<'_>) -> Option<Self> {
        // A kustomize patch has none of these.
        ["spec.chartRef", "spec.chart.spec.chart", "spec.interval"].iter().find_map(|path| release.node.at(path))?;
        let namespace = release.node.text_at("spec.chartRef.namespace").unwrap_or(release.namespace());
        let source =
            index.find(release.text("spec.chartRef.kind"), namespace, release.text("spec.chartRef.name"), release);
        let mut found = Self {
            role: Role::Pool,
            release: release.clone(),
            source: source.cloned(),
            inputs: Vec::new(),
            values: Node::default(),
            faults: Findings::default(),
        };
        let has_pool_values = ["spec.values.cluster.managementCluster", "spec.values.pool.machineImage"]
            .iter()
            .all(|path| release.node.at(path).is_some());
        let role =
            [Some(found.chart_name()), release.label(CHART_LABEL)].into_iter().flatten().find_map(Role::of_chart);
        found.role = role.or(has_pool_values.then_some(Role::Pool))?;
        // Other installations of these charts, such as the platform's own, are none of our business.
        if found.role != Role::Pool && release.name() != found.role.companion_of(release.label(CLUSTER_LABEL)?) {
            return None;
        }
        (found.values, found.inputs) = values_from::merge(release, index, &mut found.faults);
        Some(found)
    }

    /// The last part of the chart's address, less any tag that does not belong there.
    pub fn chart_name(&self) -> &str {
        let address =
            self.source.as_ref().map_or(self.release.text("spec.chart.spec.chart"), |source| source.text("spec.url"));
        address
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .and_then(|name| name.split([':', '@']).next())
            .unwrap_or_default()
    }

    pub fn cluster(&self) -> &str {
        let of_values = self.values.text_at("cluster.name").filter(|_| self.role == Role::Pool);
        of_values.or(self.release.label(CLUSTER_LABEL)).unwrap_or_default()
    }

    /// `<cluster>-<pool>`, which names what the chart renders.
    pub fn pool_name(&self) -> String {
        match self.values.text_at("cluster.name").zip(self.values.text_at("pool.name")) {
            Some((cluster, pool)) => format!("{cluster}-{pool}"),
            None => self.release.name().into(),
        }
    }

    /// Helm's name for the release, before Flux shortens a long one.
    pub fn release_name(&self) -> String {
        match (self.release.node.text_at("spec.releaseName"), self.release.node.text_at("spec.targetNamespace")) {
            (Some(name), _) => name.into(),
            (None, Some(namespace)) => format!("{namespace}-{}", self.release.name()),
            (None, None) => self.release.name().into(),
        }
    }

    /// A key of the source's `ref`.
    pub fn reference(&self, key: &str) -> Option<&str> {
        self.source.as_ref()?.node.at("spec.ref")?.get(key)?.text().filter(|text| !text.is_empty())
    }

    /// The version that is pinned.
    pub fn version(&self) -> Option<ChartVersion> {
        let written = match (self.reference("digest"), self.reference("semver")) {
            (None, Some(range)) => range.trim_start_matches('='),
            _ => self.reference("tag").or(self.release.node.text_at("spec.chart.spec.version"))?,
        };
        ChartVersion::from_tag(written.trim_start_matches('v').split('@').next()?).ok()
    }

    /// The version that Flux reports as deployed or fetched.
    pub fn installed_version(&self) -> Option<ChartVersion> {
        reported_version(&self.release, self.source.as_ref())
    }

    /// What a pool will be, as far as its values are sound.
    pub fn summary(&self) -> Option<PoolSummary> {
        let contract = self.contract();
        PoolSummary::of(&read_values(&self.values, &contract, Dialect::MANIFEST).0?, &contract)
    }

    pub fn range(&self) -> Option<VersionRange> {
        self.reference("semver").or(self.release.node.text_at("spec.chart.spec.version"))?.parse().ok()
    }

    /// The contract of the pinned version, else of the running one, else of the first that a range names.
    pub fn contract(&self) -> Contract {
        let newest = ChartVersion::newest_known();
        let of_range = |range: VersionRange| {
            if range.matches(&newest) { Some(newest) } else { range.anchor()?.to_string().parse().ok() }
        };
        let version = self.version().or_else(|| self.installed_version()).or_else(|| of_range(self.range()?));
        let mut contract = Contract::of(version.as_ref());
        contract.may_be_fork =
            self.source.as_ref().is_some_and(|source| source.text("spec.url") != self.role.default_url().as_str());
        contract
    }

    /// Whether some values are not at hand.
    pub fn is_partial(&self) -> bool {
        self.inputs.iter().any(|input| !input.is_merged)
    }

    /// Places findings whose paths start at the merged values, wherever each value was written.
    pub fn place_values(&self, findings: Findings) -> Findings {
        let mut findings = findings.located(&self.values);
        for finding in findings.iter_mut() {
            if finding.span.is_none_or(|span| span.origin == Origin::Written) {
                let dot = if finding.path.is_empty() || finding.path.starts_with('[') { "" } else { "." };
                finding.path = format!("{}spec.values{dot}{}", self.release.prefix, finding.path);
            }
        }
        findings
    }
}

pub(crate) fn reported_version(release: &Manifest, source: Option<&Manifest>) -> Option<ChartVersion> {
    let fetched = source.and_then(|source| source.node.text_at("status.artifact.revision"));
    let reported =
        release.node.text_at("status.history[0].chartVersion").or(release.node.text_at("status.lastAttemptedRevision"));
    // Flux puts the digest in the place of build metadata.
    ChartVersion::from_tag(reported.or(fetched)?.split(['+', '@']).next()?).ok()
}

/// The values of any HelmRelease, given the objects that it refers to.
pub(crate) fn merged_values(release: &Manifest, inputs: &[Manifest]) -> (Node, Vec<Input>) {
    values_from::merge(release, &Index::new(inputs, &[]), &mut Findings::default())
}
