//! The HelmRelease of a pool or companion, joined to its source and its values.

use super::index::Index;
use super::{HelmReleaseView, MergedValues, OciRepositoryView, Reference, ValuesInput, View};
use crate::contract::{Contract, Key, PoolSummary, read_values};
use crate::decode::Dialect;
use crate::findings::Report;
use crate::kubernetes::{Kind, labels};
use crate::names::{ChartVersion, VersionRange};
use crate::request::Role;
use crate::yaml::{Node, Origin};

pub(crate) struct FoundRelease {
    pub role: Role,
    pub release: HelmReleaseView,
    pub source: Option<OciRepositoryView>,
    /// The entries of `valuesFrom`.
    pub inputs: Vec<ValuesInput>,
    /// Those and the inline values, merged as far as they were seen.
    pub values: Node,
    /// What went wrong on the way to `values`. These findings are located already.
    pub faults: Report,
}

impl FoundRelease {
    /// `None` if the release is neither a pool nor a companion.
    pub(super) fn join(release: HelmReleaseView, index: &Index<'_>) -> Option<Self> {
        let source = find_source(&release, index);
        let role = role_of(&release, source.as_ref())?;
        let MergedValues {
            values,
            inputs,
            faults,
        } = MergedValues::through(&release, index);
        Some(Self {
            role,
            release,
            source,
            inputs,
            values,
            faults,
        })
    }

    /// The HelmRelease's name.
    pub fn name(&self) -> &str {
        self.release.shown_name()
    }

    pub fn chart_name(&self) -> Option<&str> {
        chart_name(&self.release, self.source.as_ref())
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

    pub fn digest(&self) -> Option<&str> {
        self.source.as_ref()?.digest().non_empty()
    }

    /// The source's range, or else its tag, as it was written.
    pub fn range_or_tag(&self) -> Option<&str> {
        let source = self.source.as_ref()?;
        source.range().non_empty().or(source.tag().non_empty())
    }

    /// The one version that is pinned. It is `None` if the chart floats.
    pub fn version(&self) -> Option<ChartVersion> {
        let written = match self.source.as_ref().map(OciRepositoryView::reference) {
            Some(Reference::Range(range)) => range.trim_start_matches('='),
            _ => {
                let tag = self
                    .source
                    .as_ref()
                    .and_then(|source| source.tag().non_empty());
                tag.or(self.release.template_version().text())?
            }
        };
        ChartVersion::from_tag(written.trim_start_matches('v').split('@').next()?).ok()
    }

    /// The version that Flux reports as deployed or fetched.
    pub fn installed_version(&self) -> Option<ChartVersion> {
        self.release.reported_version(self.source.as_ref())
    }

    pub fn range(&self) -> Option<VersionRange> {
        let of_source = self
            .source
            .as_ref()
            .and_then(|source| source.range().non_empty());
        of_source
            .or(self.release.template_version().text())?
            .parse()
            .ok()
    }

    /// The contract of the pinned version, or else of the running one, or else of one in the range.
    pub fn contract(&self) -> Contract {
        let version = self
            .version()
            .or_else(|| self.installed_version())
            .or_else(|| self.version_in_range());
        let mut contract = Contract::of(version.as_ref());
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

    /// What a pool will be, as far as its values are sound.
    pub fn summary(&self) -> Option<PoolSummary> {
        let contract = self.contract();
        let (values, _) = read_values(&self.values, &contract, Dialect::MANIFEST);
        PoolSummary::of(&values?, &contract)
    }

    /// The entries of `valuesFrom` whose values were not seen.
    pub fn unseen_inputs(&self) -> impl Iterator<Item = &ValuesInput> {
        self.inputs.iter().filter(|input| !input.is_merged)
    }

    pub fn has_unseen_values(&self) -> bool {
        self.unseen_inputs().next().is_some()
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

fn find_source(release: &HelmReleaseView, index: &Index<'_>) -> Option<OciRepositoryView> {
    if !release.refers_to_oci_repository() {
        return None;
    }
    let found = index.find(
        Kind::OciRepository,
        release.source_namespace(),
        release.source_name().text()?,
        release,
    )?;
    Some(OciRepositoryView::of(found))
}

/// The last part of the chart's address, without any tag or digest that was wrongly appended to it.
fn chart_name<'a>(
    release: &'a HelmReleaseView,
    source: Option<&'a OciRepositoryView>,
) -> Option<&'a str> {
    let address = match source {
        Some(source) => source.url().text()?,
        None => release.template_chart().text()?,
    };
    let last_part = address.trim_end_matches('/').rsplit('/').next()?;
    last_part
        .split([':', '@'])
        .next()
        .filter(|name| !name.is_empty())
}

fn role_of(release: &HelmReleaseView, source: Option<&OciRepositoryView>) -> Option<Role> {
    let charts = [chart_name(release, source), release.label(labels::CHART)];
    match charts.into_iter().flatten().find_map(Role::of_chart) {
        Some(Role::Pool) => Some(Role::Pool),
        // Other installations of these charts, such as the platform's own, are not companions.
        Some(role @ Role::Companion(companion)) => {
            let expected = format!("{}-{}", release.label(labels::CLUSTER)?, companion.chart());
            (release.name()? == expected).then_some(role)
        }
        None => {
            let values = release.inline_values()?;
            let telltale_keys = [Key::ManagementCluster, Key::MachineImage];
            telltale_keys
                .iter()
                .all(|key| values.at(key.path()).is_some())
                .then_some(Role::Pool)
        }
    }
}
