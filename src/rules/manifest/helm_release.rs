//! Flux's HelmRelease.

use super::object::view;
use super::{ConditionType, Property, SourceReference};
use crate::base::kubernetes::{Kind, flux};
use crate::base::yaml::Node;
use crate::model::contract::AnyMap;
use crate::model::names::{
    ChartVersion, Digest, Interval, Namespace, ObjectName, OptionalName, VersionRange,
};
use crate::model::request::{DriftMode, ValuesKind};

const LONGEST_RELEASE_NAME: usize = 53;
const KEPT_OF_LONG_NAME: usize = 40;

view! {
    /// A release of any chart.
    pub(crate) struct HelmReleaseView: Kind::HelmRelease;
}

/// How a HelmRelease names its chart. Flux wants exactly one of the two ways.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChartSource {
    /// `chartRef`, to an OCIRepository.
    OciRepository,
    /// `chartRef`, to an object of another kind.
    OtherReference,
    /// `chart`, from which Flux makes a HelmChart.
    Template,
    Both,
    Neither,
}

/// An entry of `valuesFrom`, which may be faulty.
pub(crate) struct ValuesEntry<'a>(pub &'a Node);

impl<'a> ValuesEntry<'a> {
    /// A key of Flux 2.9, which a request does not have.
    pub const LITERAL: &'static str = "literal";

    pub fn kind(&self) -> Option<ValuesKind> {
        self.0.property("kind").value()
    }

    pub fn name(&self) -> Option<&'a str> {
        self.0.text_at("name")
    }

    /// Whether the content at a target path is taken as plain text.
    pub fn is_literal(&self) -> bool {
        self.0.property(Self::LITERAL).is_on()
    }
}

/// An entry of a release's history.
pub(crate) struct Revision<'a>(&'a Node);

impl<'a> Revision<'a> {
    /// Its chart's version, with the start of its digest.
    fn chart(&self) -> Option<&'a str> {
        self.0.text_at("chartVersion")
    }

    pub fn deployed_at(&self) -> Option<&'a str> {
        self.0.text_at("lastDeployed")
    }
}

impl HelmReleaseView {
    pub const CHART_REF: &str = "spec.chartRef";
    pub const CHART_REF_KIND: &str = "spec.chartRef.kind";
    pub const CHART_TEMPLATE: &str = "spec.chart";
    pub const VALUES: &str = "spec.values";
    pub const VALUES_FROM: &str = "spec.valuesFrom";
    pub const DEPENDS_ON: &str = "spec.dependsOn";
    pub const POST_RENDERERS: &str = "spec.postRenderers";

    /// A kustomize patch has none of the fields that every whole release has.
    pub fn is_patch(&self) -> bool {
        self.node.at(Self::CHART_REF).is_none()
            && !self.template_chart().is_set()
            && !self.interval().is_set()
    }

    pub fn chart_source(&self) -> ChartSource {
        match (
            self.node.at(Self::CHART_REF),
            self.node.at(Self::CHART_TEMPLATE),
        ) {
            (Some(_), Some(_)) => ChartSource::Both,
            (Some(_), None) if self.refers_to_oci_repository() => ChartSource::OciRepository,
            (Some(_), None) => ChartSource::OtherReference,
            (None, Some(_)) => ChartSource::Template,
            (None, None) => ChartSource::Neither,
        }
    }

    pub fn refers_to_oci_repository(&self) -> bool {
        self.node.text_at(Self::CHART_REF_KIND) == Some(Kind::OciRepository.name())
    }

    pub fn source_name(&self) -> Property<'_, ObjectName> {
        self.node.property("spec.chartRef.name")
    }

    /// The namespace, if one is given, and the name of the OCIRepository that it refers to.
    pub fn oci_repository(&self) -> Option<(Option<&str>, &str)> {
        let source = self.source().filter(|_| self.refers_to_oci_repository())?;
        Some((source.namespace, source.name))
    }

    /// The object that `chartRef` names, or else the repository that `chart` names.
    pub fn source(&self) -> Option<SourceReference<'_>> {
        self.source_reference(Self::CHART_REF)
            .or(self.source_reference("spec.chart.spec.sourceRef"))
    }

    pub fn template_chart(&self) -> Property<'_, String> {
        self.node.property("spec.chart.spec.chart")
    }

    pub fn template_version(&self) -> Property<'_, VersionRange> {
        self.node.property("spec.chart.spec.version")
    }

    pub fn interval(&self) -> Property<'_, Interval> {
        self.node.property("spec.interval")
    }

    pub fn timeout(&self) -> Property<'_, Interval> {
        self.node.property("spec.timeout")
    }

    /// The timeouts of installing, upgrading and uninstalling.
    pub fn action_timeouts(&self) -> [Property<'_, Interval>; 3] {
        [
            "spec.install.timeout",
            "spec.upgrade.timeout",
            "spec.uninstall.timeout",
        ]
        .map(|path| self.node.property(path))
    }

    pub fn release_name(&self) -> Property<'_, ObjectName> {
        self.node.property("spec.releaseName")
    }

    /// Helm's name for the release, before Flux shortens a long one.
    pub fn effective_release_name(&self) -> String {
        match (self.release_name().text(), self.target_namespace().text()) {
            (Some(name), _) => name.into(),
            (None, Some(namespace)) => format!("{namespace}-{}", self.shown_name()),
            (None, None) => self.shown_name().into(),
        }
    }

    /// The same after Flux has shortened it.
    pub fn helm_name(&self) -> String {
        let name = self.effective_release_name();
        match name.get(..KEPT_OF_LONG_NAME) {
            Some(start) if name.len() > LONGEST_RELEASE_NAME => {
                format!("{start}-{}", Digest::of(name.as_bytes()).short())
            }
            _ => name,
        }
    }

    /// The `kustomize` block of each post-renderer, in order.
    pub fn post_renderers(&self) -> impl Iterator<Item = &Node> {
        let renderers = self.node.items_at(Self::POST_RENDERERS).iter();
        renderers.filter_map(|renderer| renderer.at("kustomize"))
    }

    /// Whether Helm also takes the values of the revision before.
    pub fn preserves_values(&self) -> bool {
        self.node.property("spec.upgrade.preserveValues").is_on()
    }

    /// Whether Helm is told not to check the values, in an upgrade or else in the install.
    pub fn skips_schema(&self, is_upgrade: bool) -> bool {
        let switch = match is_upgrade {
            true => "spec.upgrade.disableSchemaValidation",
            false => "spec.install.disableSchemaValidation",
        };
        self.node.property(switch).is_on()
    }

    pub fn target_namespace(&self) -> Property<'_, Namespace> {
        self.node.property("spec.targetNamespace")
    }

    /// The namespace that the chart is installed into.
    pub fn effective_target_namespace(&self) -> Option<&str> {
        self.target_namespace()
            .text()
            .or(self.namespace())
            .filter(|namespace| !namespace.is_empty())
    }

    pub fn storage_namespace(&self) -> Property<'_, Namespace> {
        self.node.property("spec.storageNamespace")
    }

    pub fn service_account(&self) -> Property<'_, OptionalName> {
        self.node.property("spec.serviceAccountName")
    }

    /// It is set where the release is installed into another cluster.
    pub fn kubeconfig(&self) -> Property<'_, AnyMap> {
        self.node.property("spec.kubeConfig")
    }

    pub fn kubeconfig_secret(&self) -> Option<&str> {
        self.node.text_at("spec.kubeConfig.secretRef.name")
    }

    pub fn suspend(&self) -> Property<'_, bool> {
        self.node.property("spec.suspend")
    }

    pub fn drift_mode(&self) -> Property<'_, DriftMode> {
        self.node.property("spec.driftDetection.mode")
    }

    /// Whether Flux upgrades, instead of uninstalling first, when the chart gets another name.
    pub fn survives_chart_rename(&self) -> bool {
        self.node.text_at("spec.upgrade.chartNameChangeStrategy") == Some("InPlaceUpdate")
    }

    /// Whether drift correction leaves a scaled MachinePool alone.
    pub fn ignores_replicas(&self) -> bool {
        let rules = self.node.items_at("spec.driftDetection.ignore").iter();
        let mut paths = rules.flat_map(|rule| rule.items_at("paths"));
        paths.any(|path| path.text() == Some(flux::REPLICAS_POINTER))
    }

    pub fn retries_in_place(&self) -> bool {
        self.node.text_at("spec.install.strategy.name") == Some(flux::RETRY_ON_FAILURE)
    }

    /// For the install and the upgrade: the flag that stops it from waiting for Jobs, and the one
    /// that stops all waiting.
    pub fn job_wait_flags(&self) -> [(Property<'_, bool>, Property<'_, bool>); 2] {
        let flag = |path| self.node.property(path);
        [
            (
                flag("spec.install.disableWaitForJobs"),
                flag("spec.install.disableWait"),
            ),
            (
                flag("spec.upgrade.disableWaitForJobs"),
                flag("spec.upgrade.disableWait"),
            ),
        ]
    }

    pub fn uninstall_disable_wait(&self) -> Property<'_, bool> {
        self.node.property("spec.uninstall.disableWait")
    }

    pub fn inline_values(&self) -> Option<&Node> {
        self.node.at(Self::VALUES)
    }

    pub fn values_from(&self) -> impl Iterator<Item = ValuesEntry<'_>> {
        self.node
            .items_at(Self::VALUES_FROM)
            .iter()
            .map(ValuesEntry)
    }

    pub fn has_depends_on(&self) -> bool {
        self.node.at(Self::DEPENDS_ON).is_some()
    }

    /// Each entry of `dependsOn`, with the name of the release in it.
    pub fn dependencies(&self) -> impl Iterator<Item = (Option<&str>, &Node)> {
        self.node
            .items_at(Self::DEPENDS_ON)
            .iter()
            .map(|entry| (entry.text_at("name"), entry))
    }

    /// Whether Helm has ever installed it.
    pub fn has_history(&self) -> bool {
        self.node.at("status.history").is_some()
    }

    /// The revision that runs. The newest attempt may have failed, and is then not it.
    pub fn deployed(&self) -> Option<Revision<'_>> {
        for attempt in self.node.items_at("status.history") {
            match attempt.text_at("status") {
                Some("deployed") | None => return Some(Revision(attempt)),
                Some("uninstalling" | "uninstalled") => return None,
                Some(_) => {}
            }
        }
        None
    }

    /// The version of the chart that runs.
    pub fn running_version(&self) -> Option<ChartVersion> {
        version_in(self.deployed()?.chart()?)
    }

    /// The digest of that chart. A rollback's revision lacks it, and an earlier one may have it.
    pub fn running_digest(&self) -> Option<&str> {
        let chart = self.deployed()?.chart();
        let history = self.node.items_at("status.history").iter();
        let mut of_chart = history.filter(|it| Revision(it).chart() == chart);
        of_chart.find_map(|it| it.text_at("ociDigest"))
    }

    /// Whether Flux's last attempt had the chart that runs. `None` if that is not known.
    pub fn runs_attempted_chart(&self) -> Option<bool> {
        Some(self.deployed()?.chart()? == self.node.text_at("status.lastAttemptedRevision")?)
    }

    /// The same for its values.
    pub fn runs_attempted_values(&self) -> Option<bool> {
        let attempted = self.node.text_at("status.lastAttemptedConfigDigest")?;
        Some(self.deployed()?.0.text_at("configDigest")? == attempted)
    }

    /// Whether its specification has changed since that attempt.
    pub fn has_unattempted_change(&self) -> bool {
        let attempted = self.node.text_at("status.lastAttemptedGeneration");
        attempted.is_some() && attempted != self.generation()
    }

    /// The version of the chart that Flux tried last.
    pub fn attempted_version(&self) -> Option<ChartVersion> {
        let newest = self.node.text_at("status.history[0].chartVersion");
        version_in(
            self.node
                .text_at("status.lastAttemptedRevision")
                .or(newest)?,
        )
    }

    /// The digest of that chart, if it came from an OCIRepository.
    pub fn attempted_digest(&self) -> Option<&str> {
        self.node.text_at("status.lastAttemptedRevisionDigest")
    }

    /// Whether Helm installs or upgrades it at this moment. Flux also calls it progressing while it
    /// only waits.
    pub fn is_installing(&self) -> bool {
        let runs = |wanted| {
            self.condition(wanted).is_some_and(|condition| {
                !condition.is_false()
                    && condition
                        .message()
                        .is_some_and(|text| text.starts_with("Running '"))
            })
        };
        !self.is_being_deleted()
            && !self.is_suspended()
            && (runs(ConditionType::Ready) || runs(ConditionType::Reconciling))
    }

    /// Flux's message, if the release is being deleted and Helm could not uninstall it.
    pub fn uninstall_failure(&self) -> Option<&str> {
        let ready = self.condition(ConditionType::Ready)?;
        let has_failed = self.is_being_deleted() && ready.reason() == Some("UninstallFailed");
        has_failed.then_some(ready.message()?)
    }
}

/// Flux appends the digest to a version, after `+` for a release and after `@` for a source.
pub(super) fn version_in(revision: &str) -> Option<ChartVersion> {
    ChartVersion::from_tag(revision.split(['+', '@']).next()?).ok()
}
