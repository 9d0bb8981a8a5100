//! Reports how far Flux has come with a deleted pool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::teardown::children;
use crate::base::findings::{Code, Findings, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::live::Target;
use crate::live::observed::{ClusterState, Observations, Observed, Readiness, Stop};
use crate::model::names::PoolName;
use crate::model::request::{Companion, Role};
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{FoundRelease, HelmReleaseView, MachinePoolView, Manifest};

/// What is left of a deleted pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Removal {
    /// The objects that are still there, or may be. The removal is finished when there is none.
    pub remaining: Vec<Remnant>,
    /// Warnings about what could not be seen.
    pub findings: Findings,
}

/// An object that has not gone yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remnant {
    /// `HelmRelease`, `OCIRepository` or `MachinePool`.
    pub kind: String,
    /// Its name, in the cluster's namespace.
    pub name: String,
    /// Whether waiting will not help: Helm has failed to uninstall it, or it is unseen.
    pub stuck: bool,
    /// Whether it could not be looked for, so that it may or may not be there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unseen: bool,
    /// What it waits for, or Flux's message, without the masked values and any login in a URL.
    pub message: String,
}

/// The decision of [`removal`](crate::live::removal()).
pub(crate) fn removal(
    target: &Target,
    pool: &PoolName,
    seen: &Observations,
) -> Result<Removal, Stop> {
    let name = pool.within(&target.cluster);
    let Some(state) = ClusterState::find(seen, target)? else {
        // A release can outlast its Cluster, and only that tells the namespace.
        let why = format!(
            "there is no cluster {}, so it was looked for in no namespace; name that",
            target.cluster
        );
        return Ok(Removal::of([Remnant::unseen(
            Kind::HelmRelease,
            name.as_str(),
            why,
        )]));
    };
    let companions = state.inventory.releases.iter();
    let companions = companions
        .filter(|companion| companion.role != Role::Pool && companion.release.is_being_deleted());
    let releases = state.pool(pool).into_iter().chain(companions);
    let mut remaining: Vec<Remnant> = releases.map(Remnant::of_release).collect();

    let slice = state.companion(Companion::Serving);
    let keeps_slice = slice.is_some_and(|slice| !slice.release.is_being_deleted());
    let components = children(&state)?;
    let going = components
        .iter()
        .filter(|component| !keeps_slice || component.is_being_deleted());
    remaining.extend(going.map(Remnant::of_component));

    let of_companions = Companion::ALL
        .iter()
        .map(|companion| companion.release_name(&state.name));
    for source in of_companions.chain([name.clone()]) {
        let object = state.flux_object(Kind::OciRepository, source.as_str());
        let object = object.filter(|object| object.is_being_deleted());
        remaining.extend(object.map(|it| Remnant::of(Kind::OciRepository, it)));
    }
    match state.get::<MachinePoolView>(name.as_str())? {
        Observed::Found(machines) => remaining.push(Remnant::of(Kind::MachinePool, &machines)),
        Observed::Absent => {}
        Observed::Forbidden(read) => {
            let why = seen.why_unread(&read);
            remaining.push(Remnant::unseen(Kind::MachinePool, name.as_str(), why));
        }
    }
    Ok(Removal::of(remaining))
}

impl Removal {
    fn of(remaining: impl Into<Vec<Remnant>>) -> Self {
        let (remaining, mut report) = (remaining.into(), Report::default());
        for remnant in remaining.iter().filter(|remnant| remnant.unseen) {
            let Remnant { kind, name, .. } = remnant;
            let message = format!("{kind} {name} may remain: {}", remnant.message);
            report.warning(Code::NotSeen, Path::ROOT, message);
        }
        Self {
            remaining,
            findings: report.finish(&[]),
        }
    }
}

impl Remnant {
    fn of(kind: Kind, object: &Manifest) -> Self {
        let message = if object.is_being_deleted() {
            "terminating"
        } else {
            "not deleted yet"
        };
        Self {
            kind: kind.name().into(),
            name: object.shown_name().into(),
            stuck: false,
            unseen: false,
            message: message.into(),
        }
    }

    fn unseen(kind: Kind, name: &str, why: String) -> Self {
        Self {
            kind: kind.name().into(),
            name: name.into(),
            stuck: true,
            unseen: true,
            message: why,
        }
    }

    fn of_release(found: &FoundRelease) -> Self {
        Self {
            stuck: found.release.uninstall_failure().is_some(),
            message: if found.release.is_being_deleted() {
                Readiness::of(found).message
            } else {
                "not deleted".into()
            },
            ..Self::of(Kind::HelmRelease, &found.release)
        }
    }

    fn of_component(release: &HelmReleaseView) -> Self {
        let mut remnant = Self::of(Kind::HelmRelease, release);
        if let Some(failure) = release.uninstall_failure() {
            let masked = MaskedValues::of_objects([&**release]);
            remnant.stuck = true;
            remnant.message = masked.removed_from(&format!("its uninstall fails: {failure}"));
        }
        remnant
    }
}
