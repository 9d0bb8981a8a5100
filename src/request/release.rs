use crate::findings::{Code, Findings};
use crate::names::{FluxVersion, FreeText, Interval, LabelKey, LabelValue, OptionalName};
use crate::record::{Slot, choice, record};
use crate::yaml::{Typed, child_path, is_retyped, type_as_helm};

pub(crate) const CHART_LABEL: &str = "app.kubernetes.io/name";
pub(crate) const MANAGED_BY_LABEL: &str = "app.kubernetes.io/managed-by";
pub(crate) const CLUSTER_LABEL: &str = "giantswarm.io/cluster";
pub(crate) const POOL_LABEL: &str = "giantswarm.io/node-pool";
pub(crate) const OWN_LABELS: [&str; 4] = [CHART_LABEL, MANAGED_BY_LABEL, CLUSTER_LABEL, POOL_LABEL];
/// The API server's 256 KiB, less room for the annotations that are added later.
const MOST_ANNOTATION_BYTES: usize = 255 << 10;

record! {
    /// How Flux handles the releases of a request.
    #[derive(Default)]
    pub struct Release {
        /// How often Flux reconciles.
        interval / with_interval("interval"): Optional<Interval> = Release::INTERVAL,
        /// The account that Flux installs as; empty for none.
        service_account_name / with_service_account_name("serviceAccountName"): Optional<OptionalName> = Release::SERVICE_ACCOUNT,
        /// The `app.kubernetes.io/managed-by` label, by which the live commands know their own objects.
        managed_by / with_managed_by("managedBy"): Optional<LabelValue> = Release::MANAGED_BY,
        /// The Flux version on the management cluster. From 2.7 on, a failed install is retried without an uninstall.
        flux_version / with_flux_version("fluxVersion"): Optional<FluxVersion> = "2.6",
        /// More labels for every object.
        labels / with_labels("labels"): Keyed<LabelKey, LabelValue>,
        /// Annotations for every object.
        annotations / with_annotations("annotations"): Keyed<LabelKey, FreeText>,
        /// How long Helm may take for one action.
        timeout / with_timeout("timeout"): Optional<Interval>,
        /// Whether Flux looks for edits to the rendered objects.
        drift_detection / with_drift_detection("driftDetection"): Optional<DriftDetection>,
        /// Stops Flux from reconciling the HelmReleases.
        suspend / with_suspend("suspend"): Optional<bool> = false,
        /// Has the operator wait for the pools, and serving for the operator, through Flux's `dependsOn`.
        depends_on / with_depends_on("dependsOn"): Optional<bool> = false,
    }
}

record! {
    /// Flux's drift detection. A MachinePool's replicas are always left to the autoscaler.
    pub struct DriftDetection {
        /// What Flux does about an edit.
        mode("mode"): Required<DriftMode>,
    }
    shorthand = "mode";
}

impl DriftDetection {
    /// Drift detection in the given mode.
    pub fn new(mode: DriftMode) -> Self {
        Self { mode: mode.into() }
    }
}

choice! {
    /// What Flux does about an edit to a rendered object.
    pub enum DriftMode: "a drift detection mode" {
        /// Reverts it.
        Enabled = "enabled",
        /// Reports it.
        Warn = "warn",
        /// Does not look.
        Disabled = "disabled",
    }
}

impl Release {
    pub(crate) const INTERVAL: &str = "10m";
    pub(crate) const SERVICE_ACCOUNT: &str = "automation";
    pub(crate) const MANAGED_BY: &str = "cluster-manager";

    pub(crate) fn manager(&self) -> &str {
        self.managed_by.text().unwrap_or(Self::MANAGED_BY)
    }

    pub(super) fn check(&self, findings: &mut Findings) {
        for (key, _) in self.labels().filter(|(key, _)| OWN_LABELS.contains(&key.as_str())) {
            let help = if key.as_str() == MANAGED_BY_LABEL { "use `release.managedBy`" } else { "remove it" };
            let path = child_path("release.labels", key.as_str());
            findings.error(Code::Conflict, path, "this label says whose the objects are, and is always set").help(help);
        }
        // kustomize writes the keys of annotations anew, unquoted, and reads them as YAML 1.2.
        let is_short_boolean = |key: &str| key.len() <= 3 && matches!(type_as_helm(key), Typed::Bool(_));
        for (key, _) in
            self.annotations().filter(|(key, _)| is_retyped(key.as_str()) && !is_short_boolean(key.as_str()))
        {
            findings
                .error(
                    Code::UnsafeText,
                    child_path("release.annotations", key.as_str()),
                    "kustomize fails on an annotation whose key does not read as text",
                )
                .help("give the key a prefix, such as `example.io/`");
        }
        if self.managed_by.text() == Some("") {
            findings
                .error(Code::InvalidValue, "release.managedBy", "the manager is empty")
                .help("name one, or leave the key out");
        }
        if self.annotations().map(|(key, value)| key.as_str().len() + value.as_str().len()).sum::<usize>()
            > MOST_ANNOTATION_BYTES
        {
            findings
                .error(Code::OutOfRange, "release.annotations", "the annotations exceed 255 KiB")
                .help("shorten them");
        }
        if self.suspend() == Some(&true) {
            Self::warn_of_suspension("release.suspend", findings);
        }
    }

    pub(crate) fn warn_of_suspension(path: &str, findings: &mut Findings) {
        let message =
            "a suspended release is neither installed nor uninstalled, so deleting it leaves its nodes running";
        findings.warning(Code::OrphansNodes, path, message).help("resume it before deleting it");
    }
}
