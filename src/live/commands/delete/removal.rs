//! Reports how far Flux has come with a deleted pool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::findings::{Code, Findings, Report};
use crate::kubernetes::Kind;
use crate::live::Target;
use crate::live::observed::{ClusterState, Observations, Observed, Readiness, Stop};
use crate::manifest::{FoundRelease, MachinePoolView};
use crate::names::PoolName;
use crate::request::Role;
use crate::yaml::Path;

/// What is left of a deleted pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Removal {
    /// The objects that are still there. The removal is finished when there is none.
    pub remaining: Vec<Remnant>,
    /// Warnings about what could not be seen.
    pub findings: Findings,
}

/// An object that has not gone yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remnant {
    /// `HelmRelease` or `MachinePool`.
    pub kind: String,
    /// Its name, in the cluster's namespace.
    pub name: String,
    /// Whether Helm has failed to uninstall it. Flux goes on trying.
    pub stuck: bool,
    /// What it waits for, or Flux's message, less the masked values and any login in a URL.
    pub message: String,
}

/// What is left of a pool after [`delete`](crate::live::delete()): its release, its MachinePool,
/// and the companions that are being deleted.
///
/// # Errors
///
/// It stops for a read, and is refused if the account may not list the namespace's Flux objects.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{self, Answer, Observations, Stop, Target};
///
/// let (target, pool) = (Target::new("wc1".parse()?), "gpu-l4".parse()?);
/// let mut seen = Observations::default();
/// let removal = loop {
///     match live::removal(&target, &pool, &seen) {
///         // Here the API server has nothing.
///         Err(Stop::Needs(read)) => seen.insert(read, Answer::Objects(Vec::new())),
///         decided => break decided?,
///     }
/// };
/// assert!(removal.remaining.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn removal(target: &Target, pool: &PoolName, seen: &Observations) -> Result<Removal, Stop> {
    let Some(state) = ClusterState::find(seen, target)? else {
        return Ok(Removal::in_unknown_namespace(target));
    };
    let name = pool.within(&target.cluster);
    let companions = state.inventory.releases.iter();
    let companions = companions.filter(|it| it.role != Role::Pool && it.release.is_being_deleted());
    let releases = state.pool(pool).into_iter().chain(companions);
    let mut remaining: Vec<Remnant> = releases.map(Remnant::of_release).collect();

    let mut report = Report::default();
    match state.get(name.as_str())? {
        Observed::Found(machines) => remaining.push(Remnant::of_machines(&machines)),
        Observed::Absent => {}
        Observed::Forbidden(_) => {
            let message = format!("the account may not read MachinePool {name}, which may remain");
            report.warning(Code::Assumed, Path::ROOT, message);
        }
    }
    Ok(Removal {
        remaining,
        findings: report.finish(&[]),
    })
}

impl Removal {
    /// A release can outlast its Cluster, and only that tells the namespace.
    fn in_unknown_namespace(target: &Target) -> Self {
        let message = format!(
            "there is no cluster {}, so no namespace was searched for what is left of its pool",
            target.cluster
        );
        let mut report = Report::default();
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("name the namespace");
        Self {
            remaining: Vec::new(),
            findings: report.finish(&[]),
        }
    }
}

impl Remnant {
    fn of_release(found: &FoundRelease) -> Self {
        Self {
            kind: Kind::HelmRelease.name().into(),
            name: found.name().into(),
            stuck: found.release.uninstall_failure().is_some(),
            message: if found.release.is_being_deleted() {
                Readiness::of(found).message
            } else {
                "not deleted".into()
            },
        }
    }

    fn of_machines(machines: &MachinePoolView) -> Self {
        let message = if machines.is_being_deleted() {
            "terminating"
        } else {
            "not deleted yet"
        };
        Self {
            kind: Kind::MachinePool.name().into(),
            name: machines.shown_name().into(),
            stuck: false,
            message: message.into(),
        }
    }
}
