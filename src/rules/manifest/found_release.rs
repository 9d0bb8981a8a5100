//! The HelmRelease of a pool or companion, joined to its source and its values.

use super::index::Index;
use super::values_from::merge;
use super::{
    HelmChartView, HelmReleaseView, Manifest, MergedValues, OciRepositoryView, Reference,
    SourceReference, ValuesInput, View, chart_in,
};
use crate::base::decode::Dialect;
use crate::base::findings::Report;
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::{Node, Origin};
use crate::model::contract::{Contract, Key, PoolSummary, Surroundings, read_values};
use crate::model::names::{ChartVersion, KubernetesVersion, VersionRange};
use crate::model::request::{RequestAllowance, Role};

#[derive(Clone)]
pub(crate) struct FoundRelease {
    pub role: Role,
    pub release: HelmReleaseView,
    pub source: Option<OciRepositoryView>,
    /// Where the chart comes from otherwise: a HelmChart, a repository, or the one and then the
    /// other. Only what was seen is here.
    pub other_sources: Vec<Manifest>,
    /// The objects that a reference could name just as well as the one that was taken.
    pub other_matches: Vec<Manifest>,
    /// The entries of `valuesFrom`.
    pub inputs: Vec<ValuesInput>,
    /// Those and the inline values, merged as far as they were seen.
    pub values: Node,
    /// What went wrong on the way to `values`. These findings are located already.
    pub faults: Report,
    /// What others tell about a pool's cluster. It is empty until someone who knows them fills it.
    pub surroundings: Surroundings,
    /// What the request beside it allows.
    pub allowed: Vec<RequestAllowance>,
    /// Whether its chart's own schema checks its values too.
    pub is_validated: bool,
    /// The name of the bootstrap that the cluster has, where these values may not have given it.
    pub live_bootstrap: Option<String>,
}

impl FoundRelease {
    /// `None` if the release is neither a pool nor a companion.
    pub(super) fn join(release: HelmReleaseView, index: &Index<'_>) -> Option<Self> {
        let mut found = Self {
            role: Role::Pool,
            release,
            source: None,
            other_sources: Vec::new(),
            other_matches: Vec::new(),
            inputs: Vec::new(),
            values: Node::default(),
            faults: Report::default(),
            surroundings: Surroundings::default(),
            allowed: Vec::new(),
            is_validated: false,
            live_bootstrap: None,
        };
        found.find_sources(index);
        found.role = role_of(&found.release, found.chart_name().as_deref())?;
        let merged = MergedValues::through(&found.release, index);
        found.other_matches.extend(merged.other_matches);
        Some(Self {
            inputs: merged.inputs,
            values: merged.values,
            faults: merged.faults,
            ..found
        })
    }

    fn find_sources(&mut self, index: &Index<'_>) {
        let mut follow = |to: SourceReference<'_>, from: &Manifest| {
            let found = index.find(to.kind, to.namespace, to.name, from)?;
            self.other_matches.extend(found.other_matches);
            Some(found.object)
        };
        let release = &self.release;
        let Some(first) = release.source().and_then(|to| follow(to, release)) else {
            return;
        };
        if release.refers_to_oci_repository() {
            self.source = Some(OciRepositoryView::of(first));
            return;
        }
        let chart = HelmChartView::of(first.clone());
        let repository = chart.source().and_then(|to| follow(to, &chart));
        self.other_sources = std::iter::once(first).chain(repository).collect();
    }

    /// Every object that was seen and that gives the release its chart.
    pub fn sources(&self) -> impl Iterator<Item = &Manifest> {
        self.source
            .as_deref()
            .into_iter()
            .chain(&self.other_sources)
    }

    /// Its sources, the objects that hold its values, and the HelmRelease itself.
    pub fn objects(&self) -> impl Iterator<Item = &Manifest> {
        let holders = self.inputs.iter().filter_map(|input| input.object.as_ref());
        self.sources().chain(holders).chain([&*self.release])
    }

    /// Whether the OCIRepository of its own name, which it refers to, was not found.
    pub fn has_lost_source(&self) -> bool {
        let own = (self.release.namespace(), self.name());
        self.source.is_none() && self.release.oci_repository() == Some(own)
    }

    fn helm_chart(&self) -> Option<HelmChartView> {
        let first = self.other_sources.first()?;
        first
            .has_kind(Kind::HelmChart)
            .then(|| HelmChartView::of(first.clone()))
    }

    /// The version or range of a chart that comes from no OCIRepository, as it was written.
    fn chart_version(&self) -> Option<String> {
        let of_chart = self.helm_chart();
        let of_chart = of_chart.as_ref().and_then(|chart| chart.version().text());
        Some(of_chart.or(self.release.template_version().text())?.into())
    }

    /// The HelmRelease's name.
    pub fn name(&self) -> &str {
        self.release.shown_name()
    }

    /// The last part of the chart's address.
    pub fn chart_name(&self) -> Option<String> {
        let name = |address: Option<&str>| Some(chart_in(address?)?.into());
        match (&self.source, self.helm_chart()) {
            (Some(source), _) => name(source.url().text()),
            (None, Some(chart)) => name(chart.chart().text()),
            (None, None) => name(self.release.template_chart().text()),
        }
    }

    pub fn is_from_helm_repository(&self) -> bool {
        let is_repository =
            |to: Option<SourceReference<'_>>| to.is_some_and(|to| to.kind == "HelmRepository");
        match self.helm_chart() {
            Some(chart) => is_repository(chart.source()),
            None => is_repository(self.release.source()),
        }
    }

    /// The cluster that it is for.
    pub fn cluster(&self) -> Option<&str> {
        let in_values = if self.role == Role::Pool {
            self.value_of(Key::ClusterName)
        } else {
            None
        };
        in_values.or(self.release.label(labels::CLUSTER))
    }

    /// A scalar among a pool's values, as it was written.
    pub fn value_of(&self, key: Key) -> Option<&str> {
        self.values.text_at(key.path())
    }

    /// The same, unless it comes from a Secret.
    pub fn open_value_of(&self, key: Key) -> Option<&str> {
        let value = self.values.at(key.path());
        value.filter(|it| it.span.origin != Origin::Secret)?.text()
    }

    /// The Kubernetes version of a pool's nodes, if that is sound.
    pub fn kubernetes_version(&self) -> Option<KubernetesVersion> {
        self.value_of(Key::KubernetesVersion)?.parse().ok()
    }

    /// The zones that a pool is pinned to.
    pub fn zones(&self) -> Vec<&str> {
        let zones = self.values.items_at(Key::Zones.path());
        zones.iter().filter_map(Node::text).collect()
    }

    /// `<cluster>-<pool>`, which names what the chart renders.
    pub fn pool_name(&self) -> String {
        match (
            self.value_of(Key::ClusterName),
            self.value_of(Key::PoolName),
        ) {
            (Some(cluster), Some(pool)) => format!("{cluster}-{pool}"),
            _ => self.name().into(),
        }
    }

    /// What a finding about it is about, in the words that a request has for it too.
    pub fn subject(&self) -> String {
        match self.value_of(Key::ManagementCluster) {
            Some(installation) => format!("{installation}/{}", self.pool_name()),
            None => self.pool_name(),
        }
    }

    pub fn digest(&self) -> Option<&str> {
        self.source.as_ref()?.digest().text()
    }

    /// The range, or else the tag or version, as it was written.
    pub fn range_or_tag(&self) -> Option<String> {
        let Some(source) = &self.source else {
            return self.chart_version();
        };
        Some(source.range().text().or(source.tag().text())?.into())
    }

    /// The one version that is pinned. It is `None` if the chart floats.
    pub fn version(&self) -> Option<ChartVersion> {
        let written = match &self.source {
            Some(source) => match source.reference() {
                Reference::Range(range) => range.trim_start_matches('=').into(),
                _ => source.tag().text()?.into(),
            },
            None => self.chart_version()?,
        };
        ChartVersion::from_tag(written.trim_start_matches('v').split('@').next()?).ok()
    }

    /// The version that Flux reports as deployed or fetched.
    pub fn installed_version(&self) -> Option<ChartVersion> {
        self.release.reported_version(self.source.as_ref())
    }

    /// The version that runs, as far as the release tells.
    pub fn running_version(&self) -> Option<ChartVersion> {
        self.version().or_else(|| self.installed_version())
    }

    pub fn range(&self) -> Option<VersionRange> {
        match &self.source {
            Some(source) => source.range().text()?.parse().ok(),
            None => self.chart_version()?.parse().ok(),
        }
    }

    /// The contract of the pinned version, or else of the running one, or else of one in the range.
    pub fn contract(&self) -> Contract {
        let version = self.running_version().or_else(|| self.version_in_range());
        let mut contract = Contract::of(version.as_ref());
        contract.is_validated = self.is_validated;
        if let Some(source) = &self.source {
            contract.may_be_fork = source.url().text() != Some(self.role.default_url().as_str());
        }
        contract
    }

    /// The newest known version if the range admits that, and otherwise the first that the range
    /// names.
    fn version_in_range(&self) -> Option<ChartVersion> {
        let (range, newest) = (self.range()?, ChartVersion::newest_known());
        if range.matches(&newest) {
            Some(newest)
        } else {
            range.anchor()?.to_string().parse().ok()
        }
    }

    pub fn surrounded_by(&self, surroundings: &Surroundings) -> Self {
        Self {
            surroundings: surroundings.clone(),
            ..self.clone()
        }
    }

    /// The same, with a HelmRelease whose inline values differ.
    pub fn with_release(&self, release: HelmReleaseView) -> Self {
        Self {
            values: merge(&release, &self.inputs),
            release,
            ..self.clone()
        }
    }

    /// What a pool will be, as far as its values are sound.
    pub fn summary(&self) -> Option<PoolSummary> {
        let contract = self.contract();
        let (values, _) = read_values(&self.values, &contract, Dialect::MANIFEST);
        let has_unseen_values = self.may_override_defaults();
        PoolSummary::of(&values?, &contract, &self.surroundings, has_unseen_values)
    }

    /// The entries of `valuesFrom` whose values were not seen.
    pub fn unseen_inputs(&self) -> impl Iterator<Item = &ValuesInput> {
        self.inputs.iter().filter(|input| !input.is_merged())
    }

    pub fn has_unseen_values(&self) -> bool {
        self.unseen_inputs().next().is_some()
    }

    /// Whether values that were not seen may change a default.
    pub fn may_override_defaults(&self) -> bool {
        self.unseen_inputs()
            .any(|input| input.reference.may_override_defaults(self.name()))
    }

    /// Whether it takes other values files from its chart than `values.yaml`.
    pub fn has_values_files(&self) -> bool {
        let of_chart = self.helm_chart();
        let of_chart = of_chart
            .as_ref()
            .map(|object| object.node.items_at("spec.valuesFiles"));
        let of_template = self.release.node.items_at("spec.chart.spec.valuesFiles");
        !of_chart.unwrap_or(of_template).is_empty()
    }

    /// The digest of the chart that Flux has fetched, or else of the one that it has tried.
    pub fn fetched_digest(&self) -> Option<&str> {
        let of_source = self
            .source
            .as_ref()
            .and_then(|source| source.fetched_digest());
        of_source.or(self.release.attempted_digest())
    }

    /// Changes what was seen of one entry of `valuesFrom`.
    pub fn replace_input(
        &mut self,
        position: usize,
        object: Option<Manifest>,
        values: Option<Node>,
    ) {
        if let Some(input) = self.inputs.get_mut(position) {
            (input.object, input.values) = (object, values);
        }
        self.values = merge(&self.release, &self.inputs);
    }

    /// The values that a request may hold: none from a Secret, and no null.
    pub fn open_values(&self) -> Node {
        self.values.filtered(&|entry| {
            entry.value.is_map()
                || (entry.value.span.origin != Origin::Secret && !entry.value.is_null())
        })
    }

    /// Locates findings whose paths start at the merged values, wherever each value was written.
    pub fn locate_in_values(&self, report: Report) -> Report {
        let inline = self.release.place.join(HelmReleaseView::VALUES);
        let mut report = report.located(&self.values);
        for draft in report.drafts_mut() {
            if draft.span.is_none_or(|span| span.origin == Origin::Written) {
                draft.path = inline.join(&draft.path);
            }
        }
        report
    }
}

/// What a release is for, given the name of its chart if that is known.
pub(crate) fn role_of(release: &HelmReleaseView, chart: Option<&str>) -> Option<Role> {
    let charts = [chart, release.label(labels::CHART)];
    match charts.into_iter().flatten().find_map(Role::of_chart) {
        Some(Role::Pool) => Some(Role::Pool),
        // Other installations of these charts, such as the platform's own, are not companions.
        Some(role @ Role::Companion(companion)) => {
            let expected = format!("{}-{}", release.label(labels::CLUSTER)?, companion.chart());
            (release.name()? == expected).then_some(role)
        }
        None => {
            let values = release.inline_values()?;
            let identifying_keys = [Key::ManagementCluster, Key::MachineImage];
            identifying_keys
                .iter()
                .all(|key| values.at(key.path()).is_some())
                .then_some(Role::Pool)
        }
    }
}
