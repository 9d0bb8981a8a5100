//! The settings that all releases of a request share.

use super::find_in_annotation;
use crate::base::decode::{Field, Table, choice, record};
use crate::base::findings::{Code, Report, redact};
use crate::base::kubernetes::labels;
use crate::base::yaml::{At, Path, Typed, is_retyped, type_as_helm};
use crate::model::names::{FluxVersion, FreeText, Interval, LabelKey, LabelValue, OptionalName};

/// The API server's limit of 256 KiB, with some room left for the annotations that are added later.
const MOST_ANNOTATION_BYTES: usize = 255 << 10;

record!(
    /// How Flux handles the releases of a request.
    #[derive(Default)]
    pub struct Release {
        /// How often Flux reconciles.
        #[field(key = "interval", setter = with_interval, default = "10m", constant = INTERVAL)]
        interval: Optional<Interval>,
        /// The account that Flux installs as; empty for none.
        #[field(
            key = "serviceAccountName",
            setter = with_service_account_name,
            default = "automation",
            constant = SERVICE_ACCOUNT
        )]
        service_account_name: Optional<OptionalName>,
        /// The `app.kubernetes.io/managed-by` label, by which the live commands know their own
        /// objects.
        #[field(
            key = "managedBy",
            setter = with_managed_by,
            default = "cluster-manager",
            constant = MANAGED_BY
        )]
        managed_by: Optional<LabelValue>,
        /// The Flux version on the management cluster. From 2.7 on, a failed install is retried
        /// without an uninstall.
        #[field(key = "fluxVersion", setter = with_flux_version, default = "2.6")]
        flux_version: Optional<FluxVersion>,
        /// More labels for every object.
        #[field(key = "labels", setter = with_labels)]
        labels: Keyed<LabelKey, LabelValue>,
        /// Annotations for every object.
        #[field(key = "annotations", setter = with_annotations)]
        annotations: Keyed<LabelKey, FreeText>,
        /// How long Helm may take for one action.
        #[field(key = "timeout", setter = with_timeout)]
        timeout: Optional<Interval>,
        /// Whether Flux looks for edits to the rendered objects.
        #[field(key = "driftDetection", setter = with_drift_detection)]
        drift_detection: Optional<DriftDetection>,
        /// Stops Flux from reconciling the HelmReleases.
        #[field(key = "suspend", setter = with_suspend, default = false)]
        suspend: Optional<bool>,
        /// Has the operator wait for the pools, and serving for the operator, through Flux's
        /// `dependsOn`.
        #[field(key = "dependsOn", setter = with_depends_on, default = false)]
        depends_on: Optional<bool>,
    }
);

record!(
    /// Flux's drift detection. A MachinePool's replicas are always left to the autoscaler.
    #[record(shorthand = "mode")]
    pub struct DriftDetection {
        /// What Flux does about an edit.
        #[field(key = "mode")]
        mode: Required<DriftMode>,
    }
);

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
    pub(crate) fn manager(&self) -> &str {
        self.managed_by.text().unwrap_or(Self::MANAGED_BY)
    }

    pub(super) fn mask_credentials(&mut self) {
        let masked = self.annotations().map(|(key, value)| {
            match find_in_annotation(key.as_str(), value.as_str()).is_empty() {
                true => (key.clone(), value.clone()),
                false => (key.clone(), FreeText::constant(redact::REDACTED)),
            }
        });
        self.annotations = Table::from_iter(masked).if_any().into();
    }

    pub(crate) fn check(&self, report: &mut Report) {
        self.check_labels(report);
        self.check_annotations(report);
        if self.managed_by.text() == Some("") {
            report
                .error(
                    Code::InvalidValue,
                    "release.managedBy",
                    "the manager is empty",
                )
                .help("name one, or leave it out");
        }
        if self.suspend.is_on() {
            Self::warn_of_suspension("release.suspend", report);
        }
    }

    fn check_labels(&self, report: &mut Report) {
        let at = At::Start("release.labels");
        for (key, _) in self.labels() {
            let key = key.as_str();
            if labels::OWN.contains(&key) {
                let help = if key == labels::MANAGED_BY {
                    "use `release.managedBy`"
                } else {
                    "remove it"
                };
                report
                    .error(
                        Code::Conflict,
                        at.key(key),
                        "this label says whose the objects are, and is always set",
                    )
                    .help(help);
            }
        }
    }

    fn check_annotations(&self, report: &mut Report) {
        let at = At::Start("release.annotations");
        let mut bytes = 0;
        for (key, value) in self.annotations() {
            bytes += key.as_str().len() + value.as_str().len();
            let exposed = find_in_annotation(key.as_str(), value.as_str());
            report.append(exposed.rebased(|path| Path::from(at).join(path)));
            if breaks_kustomize(key.as_str()) {
                let message = "kustomize fails on an annotation whose key does not read as text";
                report
                    .error(Code::UnsafeText, at.key(key.as_str()), message)
                    .help("give the key a prefix, such as `example.io/`");
            }
        }
        if bytes > MOST_ANNOTATION_BYTES {
            report
                .error(Code::OutOfRange, at, "the annotations exceed 255 KiB")
                .help("shorten them");
        }
    }

    pub(crate) fn warn_of_suspension(path: &'static str, report: &mut Report) {
        let message = "a suspended release is neither installed nor uninstalled, so deleting it \
                       leaves its nodes running";
        report
            .warning(Code::OrphansNodes, path, message)
            .help("resume it before deleting it");
    }
}

/// kustomize writes an annotation's key without quotes, and reads it back as YAML 1.2. There, `yes`
/// and `off` are text.
fn breaks_kustomize(key: &str) -> bool {
    let is_yes_or_no = key.len() <= 3 && matches!(type_as_helm(key), Typed::Bool(_));
    is_retyped(key) && !is_yes_or_no
}
