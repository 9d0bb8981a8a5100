//! Every pool of an installation, from one list of each kind.

use std::collections::BTreeMap;

use super::fleet_result::{FleetCompanion, FleetPool, FleetStatus, ImageAge, Skew};
use super::leaving::leaving_the_fleet;
use super::pools::{status_of, status_of_leaving, status_of_pool};
use crate::base::findings::{Code, Remedy, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{At, Path};
use crate::gitops::plan::cost_of;
use crate::live::commands::charts::floats;
use crate::live::observed::{
    Machines, Observations, Observed, Readiness, Stop, Undeployed, machine_image_if_known,
    name_current_image, together,
};
use crate::model::contract::rules::check_skew;
use crate::model::contract::{Cost, Key, Prices, Surroundings};
use crate::model::names::{KubernetesVersion, MachineImage, Namespace};
use crate::model::request::Role;
use crate::rules::check::check_known_version;
use crate::rules::manifest::{
    AwsClusterView, ClusterView, ControlPlaneView, FoundRelease, HelmReleaseView, Inventory,
    MachinePoolView, Manifest, OciRepositoryView, View,
};

/// The decision of [`fleet_status`](crate::live::fleet_status()).
pub(crate) fn fleet_status(
    namespace: Option<&Namespace>,
    seen: &Observations,
) -> Result<FleetStatus, Stop> {
    let scope = namespace.map(Namespace::as_str);
    let inventory = installed(scope, seen)?;
    let mut by_cluster = BTreeMap::<_, Vec<&FoundRelease>>::new();
    for found in &inventory.releases {
        let key = (found.release.shown_namespace(), found.cluster());
        by_cluster.entry(key).or_default().push(found);
    }
    let members = by_cluster.into_iter().map(|((namespace, name), releases)| {
        FleetMember::read(seen, scope, namespace, name, releases)
    });
    let (mut pools, mut companions, mut report) = (Vec::new(), Vec::new(), Report::in_order());
    for member in together(members)? {
        member.warn_of_gaps(&mut report);
        for found in &member.releases {
            match found.role {
                Role::Pool => pools.push(member.pool(found, &mut report)?),
                Role::Companion(_) => companions.push(FleetCompanion {
                    status: status_of(found, &Readiness::of(found), &mut report),
                    cluster: found.cluster().map(String::from),
                    floating: floats(found),
                }),
            }
            warn_of_known_faults(found, &mut report);
        }
    }
    let installed: Vec<&FoundRelease> = inventory.pools().collect();
    let leaving = leaving_the_fleet(seen, scope, &installed, &mut report)?;
    pools.extend(leaving.iter().map(leaving_pool));
    Ok(FleetStatus {
        pools,
        companions,
        findings: report.finish(&[]),
    })
}

/// The pools and companions, with their sources and values.
fn installed(scope: Option<&str>, seen: &Observations) -> Result<Inventory, Stop> {
    let (releases, sources) = (
        seen.list::<HelmReleaseView>(scope),
        seen.list::<OciRepositoryView>(scope),
    );
    let releases = releases?.or_refuse()?.unwrap_or_default();
    let sources = sources?.or_refuse()?.unwrap_or_default();
    let mut manifests: Vec<Manifest> = sources
        .iter()
        .map(|source| Manifest::clone(source))
        .collect();
    let elsewhere = releases.iter().filter_map(|release| {
        let (namespace, name) = release.oci_repository()?;
        namespace
            .filter(|namespace| scope.is_some_and(|scope| scope != *namespace))
            .zip(Some(name))
    });
    manifests.extend(seen.get_all(Kind::OciRepository, elsewhere)?);
    manifests.extend(releases.iter().map(|release| Manifest::clone(release)));
    Inventory::new(manifests).with_live_values(seen)
}

/// One cluster of the fleet.
struct FleetMember<'a> {
    seen: &'a Observations,
    scope: Option<&'a str>,
    namespace: &'a str,
    name: Option<&'a str>,
    releases: Vec<&'a FoundRelease>,
    cluster: Observed<ClusterView>,
    control_plane: Option<KubernetesVersion>,
    image: Option<MachineImage>,
    surroundings: Surroundings,
}

impl<'a> FleetMember<'a> {
    fn read(
        seen: &'a Observations,
        scope: Option<&'a str>,
        namespace: &'a str,
        name: Option<&'a str>,
        releases: Vec<&'a FoundRelease>,
    ) -> Result<Self, Stop> {
        let cluster =
            seen.get_in_list::<ClusterView>(scope, namespace, name.unwrap_or_default())?;
        let known = cluster.clone().if_readable();
        let follow = |reference| seen.follow_in_list(scope, namespace, reference);
        let control_plane = follow(known.as_ref().and_then(ClusterView::control_plane));
        let infrastructure = follow(known.as_ref().and_then(ClusterView::infrastructure));
        let image = known.as_ref().map(|it| machine_image_if_known(seen, it));

        let infrastructure = infrastructure?.if_readable().map(AwsClusterView::of);
        let mut surroundings = Surroundings {
            region: infrastructure.and_then(|entry| entry.region().value()),
            ..Surroundings::default()
        };
        for found in releases
            .iter()
            .filter(|release| !release.release.is_being_deleted())
        {
            surroundings.complete_from(&found.told_surroundings());
        }
        let control_plane = control_plane?.if_readable().map(ControlPlaneView);
        Ok(Self {
            seen,
            scope,
            namespace,
            name,
            releases,
            cluster,
            control_plane: control_plane.and_then(|it| it.running_version()),
            image: image.transpose()?.flatten(),
            surroundings,
        })
    }

    fn warn_of_gaps(&self, report: &mut Report) {
        let gap = match (&self.cluster, &self.control_plane, &self.image) {
            (Observed::Absent, ..) => "does not exist, although there are releases for it",
            (Observed::Forbidden(_), ..) => "may not be listed, so skew and image are not known",
            (_, None, None) => "has no control plane and no Release that can be read",
            (_, None, _) => "has no control plane that can be read, so the skew is not known",
            (_, _, None) => "has no Release that can be read, so its current image is not known",
            _ => return,
        };
        let code = if self.cluster.is_absent() {
            Code::NotFound
        } else {
            Code::NotSeen
        };
        let name = self.name.unwrap_or("without a name");
        report.warning(
            code,
            Path::ROOT,
            format!("cluster {name} in {} {gap}", self.namespace),
        );
    }

    fn pool(&self, found: &FoundRelease, report: &mut Report) -> Result<FleetPool, Stop> {
        let place = (self.namespace, &*found.pool_name());
        let machines = Machines::in_lists(self.seen, self.scope, place)?;
        let status = status_of_pool(found, &Readiness::of(found), &machines, report);
        let undeployed = Undeployed::of(found, &machines);
        let running = Undeployed::what_runs(undeployed.as_ref(), found);
        if let Some(running) = running {
            self.warn_of_lag(running, report)?;
        }

        let surrounded = running.map(|it| it.surrounded_by(&self.surroundings));
        let summary = surrounded.as_ref().and_then(FoundRelease::summary);
        let version = running.and_then(FoundRelease::kubernetes_version);
        let default = summary.as_ref().filter(|_| !found.may_override_defaults());
        let accelerator = running.and_then(|it| it.open_value_of(Key::Accelerator));
        let image = running.and_then(|it| it.open_value_of(Key::MachineImage));
        let companions = self
            .releases
            .iter()
            .filter_map(|release| match release.role {
                Role::Companion(companion) => Some(companion.key().to_owned()),
                Role::Pool => None,
            });
        Ok(FleetPool {
            status,
            cluster: self.name.map(String::from),
            accelerator: accelerator
                .or(default.map(|it| it.accelerator.as_str()))
                .map(String::from),
            skew: version.as_ref().zip(self.control_plane.as_ref()).map(skew),
            kubernetes_version: version.map(|version| version.to_string()),
            control_plane_version: self.control_plane.as_ref().map(ToString::to_string),
            machine_image: image.map(String::from),
            image_age: image.and_then(|image| self.age_of(image)),
            current_image: self.image.as_ref().map(ToString::to_string),
            floating: floats(found),
            companions: companions.collect(),
            cost: cost_of(&found.surrounded_by(&self.surroundings), summary.as_ref()),
        })
    }

    /// Skew says more than an outdated image does, and takes its place.
    fn warn_of_lag(&self, found: &FoundRelease, report: &mut Report) -> Result<(), Stop> {
        let mut lag = Report::default();
        if let (Some(version), Some(control_plane)) =
            (found.kubernetes_version(), &self.control_plane)
        {
            check_skew(&version, control_plane, &At::ROOT, &mut lag);
        }
        let image = found.value_of(Key::MachineImage);
        let is_outdated = image.and_then(|it| self.age_of(it)) == Some(ImageAge::Outdated);
        if lag.is_empty()
            && is_outdated
            && let Some(current) = &self.image
        {
            let message = format!("its cluster's current image is {current}, and it boots another");
            lag.warning(Code::ImageOutdated, Path::ROOT, message)
                .help("move it to that image")
                .remedy(Remedy::UpgradeImage);
        }
        let cluster = self.cluster.clone().if_readable();
        name_current_image(self.seen, cluster.as_ref(), lag.drafts_mut())?;
        for draft in lag.drafts_mut() {
            draft.message = format!("{}: {}", found.pool_name(), draft.message);
            draft.lower().about().pools.push(found.pool_name());
            // An upgrade leaves an image alone that is ahead, and so is no remedy for that.
            if !is_outdated {
                draft.remedy = None;
            }
        }
        report.append(lag);
        Ok(())
    }

    fn age_of(&self, image: &str) -> Option<ImageAge> {
        let current = self.image.as_ref()?;
        Some(match image.parse::<MachineImage>() {
            Ok(own) if own == *current => ImageAge::Current,
            Ok(own) if own.is_newer_than(current) => ImageAge::Newer,
            _ => ImageAge::Outdated,
        })
    }
}

/// The chart that runs counts, or else the one that is on its way.
fn warn_of_known_faults(found: &FoundRelease, report: &mut Report) {
    let Some(version) = found.release.running_version().or(found.running_version()) else {
        return;
    };
    let mut faults = Report::default();
    check_known_version(found, &version, &At::ROOT, &mut faults);
    faults.retain(|fault| fault.code == Code::ChartTooOld);
    for fault in faults.drafts_mut() {
        fault.message = format!("{}: {}", found.pool_name(), fault.message);
    }
    report.append(faults.lowered());
}

fn leaving_pool(machines: &MachinePoolView) -> FleetPool {
    FleetPool {
        status: status_of_leaving(machines),
        cluster: machines.cluster().map(String::from),
        accelerator: None,
        kubernetes_version: None,
        control_plane_version: None,
        skew: None,
        machine_image: None,
        current_image: None,
        image_age: None,
        floating: false,
        companions: Vec::new(),
        cost: Cost::of(None, None, &Prices::default()),
    }
}

fn skew((pool, control_plane): (&KubernetesVersion, &KubernetesVersion)) -> Skew {
    Skew {
        minors_behind: pool.minors_behind(control_plane),
        ahead: pool > control_plane,
    }
}
