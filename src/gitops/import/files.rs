//! Imports the releases in a set of files.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Faulty, Imported, name_losses, requests_of};
use crate::base::findings::{Code, Findings, Remedy, Report};
use crate::base::yaml::{Path, Source};
use crate::gitops::repository::{Repository, Survey};
use crate::model::names::{ChartVersion, ClusterName, KubernetesVersion};
use crate::model::request::{Companion, Request, Role};
use crate::rules::check::check_together;
use crate::rules::manifest::Inventory;

/// The facts that an import needs and manifests do not tell.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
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

impl ImportOptions {
    fn version_for(&self, role: Role) -> Option<ChartVersion> {
        match role {
            Role::Pool => self.chart_version.clone(),
            Role::Companion(Companion::Operator) => self.operator_version.clone(),
            Role::Companion(Companion::Serving) => self.serving_version.clone(),
        }
    }
}

/// Turns the pools and companions among these manifests into requests that compose to the same
/// values.
///
/// # Errors
///
/// The import is refused if there is no pool, if a release has an error that
/// [`check`](crate::check()) reports, or if a chart floats and `options` has no version for it.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::{ImportOptions, Source, import};
///
/// let manifests = std::fs::read_to_string("fixtures/expected/minimal.yaml")?;
/// let mut options = ImportOptions::default();
/// options.control_plane_version = Some("1.34.10".parse()?);
///
/// let imported = import(&[Source::new("pool.yaml", &manifests)], &options)?;
/// assert_eq!(imported.requests()[0].compose()?.to_yaml(), manifests);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn import(sources: &[Source], options: &ImportOptions) -> Result<Imported, Findings> {
    Repository::new(sources.iter().cloned()).import(options)
}

impl Repository {
    /// Turns the pools and companions that Flux applies into requests, as [`import`] does.
    ///
    /// A folder that needs a build and has none is taken as it is written, with a warning.
    ///
    /// # Errors
    ///
    /// Those of [`import`].
    pub fn import(&self, options: &ImportOptions) -> Result<Imported, Findings> {
        let Survey {
            objects,
            unbuilt,
            blind_spots,
            unreached,
            mut report,
            ..
        } = self.survey();
        blind_spots
            .iter()
            .for_each(|spot| spot.report_in_check(&mut report));
        unreached.iter().for_each(|pool| pool.report(&mut report));
        // How Flux fares with the files does not change which request gives their pools.
        for draft in report.drafts_mut() {
            draft.warn_only_if(draft.code == Code::BuildFails);
        }
        let manifests = [objects, unbuilt].concat();
        let requests = import_inventory(&Inventory::new(manifests), options, &mut report);
        Ok(Imported {
            requests,
            warnings: report.conclude(self.sources())?,
        })
    }
}

fn import_inventory(
    inventory: &Inventory,
    options: &ImportOptions,
    report: &mut Report,
) -> Vec<Request> {
    if inventory.pools().next().is_none() {
        report
            .error(
                Code::EmptyInput,
                Path::ROOT,
                "there is no GPU pool among the manifests",
            )
            .help("give the HelmReleases and their OCIRepositories");
    }
    let mut requests = requests_of(
        inventory,
        &|found| options.version_for(found.role),
        Faulty::Skipped,
        report,
    );
    match &options.control_plane_version {
        Some(version) => {
            for request in &mut requests {
                request.cluster.value.control_plane_version = version.clone().into();
            }
        }
        None => assume_control_planes(&mut requests, report),
    }
    if !report.has_errors() {
        report.append(name_losses(inventory, &requests));
        let together = check_together(&requests);
        for (position, request) in requests.iter_mut().enumerate() {
            let mut disputed = together.clone();
            disputed.retain(|draft| draft.request == Some(position));
            let mut faults = request.report().only_errors();
            request.allow_errors_of(&disputed);
            faults.allow(request.allow());
            report.append(faults);
        }
    }
    requests
}

/// Takes each cluster's newest pool for its control plane.
fn assume_control_planes(requests: &mut [Request], report: &mut Report) {
    let newest = newest_pool_versions(requests);
    for request in requests {
        let cluster = &mut request.cluster.value;
        let Some(version) = newest.get(cluster.name()) else {
            continue;
        };
        let name = cluster.name();
        let message = format!(
            "the manifests do not tell {name}'s control plane version, so its newest pool's \
             {version} is assumed"
        );
        report
            .warning(Code::Assumed, "cluster.controlPlaneVersion", message)
            .help("give the control plane's version")
            .remedy(Remedy::GiveControlPlaneVersion);
        cluster.control_plane_version = version.clone().into();
    }
}

fn newest_pool_versions(requests: &[Request]) -> BTreeMap<ClusterName, KubernetesVersion> {
    let mut newest = BTreeMap::<ClusterName, KubernetesVersion>::new();
    for request in requests {
        let cluster = request.cluster().name();
        for pool in request.pools() {
            let version = pool.machine_image().kubernetes_version();
            if newest
                .get(cluster)
                .is_none_or(|known| version.triple() > known.triple())
            {
                newest.insert(cluster.clone(), version);
            }
        }
    }
    newest
}
