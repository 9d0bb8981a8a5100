//! From existing pairs back to requests.

mod companions;
mod grouping;
mod losses;
mod pool;
mod settings;

use serde::Deserialize;

use crate::findings::{Code, Findings};
use crate::inspect::{Documents, FoundRelease};
use crate::names::{ChartVersion, KubernetesVersion};
use crate::request::{Request, Role};
use crate::yaml::{Source, to_yaml_documents};

pub(crate) use companions::{identity_of, operator_of, serving_of};
pub(crate) use grouping::requests_of;
pub(crate) use losses::name_losses;
pub(crate) use pool::pool_of;
pub(crate) use settings::{chart_of, field, settings_of};

/// What manifests do not tell.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The control plane's version. Without it, the newest pool's is assumed, with a warning.
    pub control_plane_version: Option<KubernetesVersion>,
    /// The version for pools whose chart floats.
    pub chart_version: Option<ChartVersion>,
    /// The version for a GPU operator whose chart floats.
    pub operator_version: Option<ChartVersion>,
    /// The version for a serving slice whose chart floats.
    pub serving_version: Option<ChartVersion>,
}

/// Requests that give existing releases.
#[derive(Clone, Debug)]
pub struct Imported {
    pub(crate) requests: Vec<Request>,
    pub(crate) warnings: Findings,
}

impl Imported {
    /// One for each cluster, or several where its pools differ in the cluster's values or in release settings.
    ///
    /// They hold no credential, and refer to the existing Secrets instead.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Everything that was not carried over, or had to be assumed.
    pub fn warnings(&self) -> &Findings {
        &self.warnings
    }

    /// The requests as YAML documents.
    pub fn to_yaml(&self) -> String {
        to_yaml_documents(&self.requests)
    }
}

/// Turns the pools and companions among these manifests into requests that compose to the same values.
///
/// # Errors
///
/// There is no pool, a release has an error that [`check`](crate::check) reports, or a chart floats and `options` has
/// no version for it.
pub fn import(sources: &[Source], options: &ImportOptions) -> Result<Imported, Findings> {
    let Documents { inventory, mut findings, .. } = Documents::read(sources);
    if inventory.pools().next().is_none() {
        findings
            .error(Code::EmptyInput, "", "there is no GPU pool among the manifests")
            .help("give the HelmReleases and their OCIRepositories");
    }
    let version_for = |found: &FoundRelease| match found.role {
        Role::Pool => options.chart_version.clone(),
        Role::Operator => options.operator_version.clone(),
        Role::Serving => options.serving_version.clone(),
    };
    let mut requests = requests_of(&inventory, &version_for, &mut findings);
    set_control_plane(&mut requests, options.control_plane_version.as_ref(), &mut findings);
    if !findings.has_errors() {
        findings.append(name_losses(&inventory, &requests));
        let checks = requests.iter().flat_map(Request::check);
        findings.append(checks.filter(|finding| finding.is_error()).collect());
    }
    Ok(Imported { requests, warnings: findings.finished(sources).into_result()? })
}

fn set_control_plane(requests: &mut [Request], given: Option<&KubernetesVersion>, findings: &mut Findings) {
    let mut newest = std::collections::BTreeMap::new();
    for request in requests.iter() {
        for version in request.pools().iter().map(|pool| pool.machine_image().kubernetes_version()) {
            let known = newest.entry(request.cluster().name().clone()).or_insert_with(|| version.clone());
            if version.triple() > known.triple() {
                *known = version;
            }
        }
    }
    for cluster in requests.iter_mut().map(|request| &mut request.cluster.value) {
        let Some(version) = given.or(newest.get(cluster.name())) else { continue };
        if given.is_none() {
            let message = format!(
                "the manifests do not tell {}'s control plane version, so its newest pool's {version} is assumed",
                cluster.name()
            );
            findings
                .warning(Code::Assumed, "cluster.controlPlaneVersion", message)
                .help("give it with `--control-plane-version`");
        }
        cluster.control_plane_version = version.clone().into();
    }
}
