//! Which objects are ours to change.

use crate::base::findings::{Code, Draft, Remedy, Report, quoted};
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::Path;
use crate::live::LiveOptions;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::model::names::{ClusterName, values_secret_of};
use crate::model::request::Role;
use crate::rules::manifest::{FluxKustomizationView, Manifest, SecretView, View};

/// Who is writing, and for which cluster.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    pub cluster: &'a ClusterName,
    /// The value of the `managed-by` label.
    pub manager: &'a str,
    pub seen: &'a Observations,
}

impl<'a> Owner<'a> {
    pub fn of(state: &'a ClusterState<'_>, options: &'a LiveOptions) -> Self {
        Self {
            cluster: &state.name,
            manager: options.manager(),
            seen: state.seen,
        }
    }

    pub fn owns(&self, object: &Manifest) -> bool {
        self.objection(object).is_none()
    }

    pub fn check(&self, object: &Manifest, report: &mut Report) {
        if let Some(objection) = self.objection(object) {
            report.push(objection);
        }
    }

    /// An object to update must also not be on its way out.
    pub fn check_writable(&self, object: &Manifest, report: &mut Report) {
        self.check(object, report);
        if object.is_being_deleted() {
            let message = format!("{} is being deleted", object.kind_and_name());
            report
                .error(Code::Conflict, Path::ROOT, message)
                .help("wait until it is gone");
        }
    }

    /// The Secret with a release's credentials, if it is ours. One that someone else supplied stays
    /// theirs.
    pub fn secret_of(
        &self,
        state: &ClusterState<'_>,
        release: &str,
    ) -> Result<Option<SecretView>, Stop> {
        let secret = state
            .get::<SecretView>(&values_secret_of(release))?
            .if_readable();
        Ok(secret.filter(|secret| self.owns(secret)))
    }

    /// Whether the Kustomization that has applied it has let go of it, without pruning it.
    fn has_left_git(&self, object: &Manifest) -> bool {
        let applier = object.kustomization().and_then(|(namespace, name)| {
            self.seen
                .already_read(Kind::FluxKustomization, namespace, name)
        });
        let has_no_other = object
            .label(labels::RELEASE_NAME)
            .or(object.annotation(labels::APPLIED_BY_ARGO_CD))
            .is_none();
        has_no_other
            && applier.is_some_and(|it| FluxKustomizationView::of(it.clone()).has_dropped(object))
    }

    fn objection(&self, object: &Manifest) -> Option<Draft> {
        let (manager, cluster) = (
            object.label(labels::MANAGED_BY),
            object.label(labels::CLUSTER),
        );
        let mut objection = Draft::error(Code::NotOurs, Path::ROOT, "");
        if let Some(applier) = object.applier().filter(|_| !self.has_left_git(object)) {
            objection.message = format!(
                "{object} is applied from git by {}, which would undo the change",
                quoted(applier)
            );
            objection
                .help("change it in git")
                .remedy(Remedy::ComposeFolder);
        } else if let Some((label, application)) = object.tracking_label() {
            objection.message = format!(
                "{object} is labelled as applied from git by Argo CD's {}, which would undo the \
                 change",
                quoted(application)
            );
            objection.help(format!(
                "change it in git, or remove the label {label} if Argo CD does not apply it"
            ));
        } else if let Some(tool) = object.delivery_tool() {
            objection.message =
                format!("{object} is managed by {tool}, which would undo the change or fail on it");
            objection.help(format!(
                "change it there; if {tool} has let go of it, remove its entry from the object's \
                 `metadata.managedFields`"
            ));
        } else if manager != Some(self.manager) {
            let theirs = manager.map_or("nobody".into(), quoted);
            objection.message = format!(
                "{object} is foreign: it is managed by {theirs}, not {}",
                self.manager
            );
            objection.help(format!(
                "ask its manager, or label it `{}={}` to hand it over",
                labels::MANAGED_BY,
                self.manager
            ));
        } else if cluster != Some(self.cluster.as_str()) {
            objection.message = format!(
                "{object} belongs to another cluster, {}",
                quoted(cluster.unwrap_or_default())
            );
            objection.help("check the names of the cluster and the pool");
        } else {
            return None;
        }
        Some(objection)
    }
}

/// The same manager has other releases for a cluster, and a pool's name may happen to be one of
/// theirs.
pub(crate) fn check_role(object: &Manifest, role: Role, report: &mut Report) {
    if object.label(labels::CHART) != Some(role.chart()) {
        let message = format!(
            "{} is not labelled as part of a {} release",
            object.kind_and_name(),
            role.chart()
        );
        report
            .error(Code::NotOurs, Path::ROOT, message)
            .help("check the name");
    }
}
