//! What a composite's status says of each release.

use super::fate::Fate;
use super::{ComposedStatus, CompositeStatus};
use crate::base::findings::Report;
use crate::gitops::plan::{cost_of, is_upgrade};
use crate::live::commands::status_of;
use crate::live::observed::{Progress, Readiness};
use crate::model::request::Role;
use crate::rules::manifest::{FoundRelease, Manifest, comparable, differences};

impl Fate<'_> {
    /// Flux's word counts only for what it has been given, which is not what this round writes.
    fn readiness(&self) -> Readiness {
        let message = match self {
            Self::Created(_) => "it has not been created yet".into(),
            Self::Applied { old, new } if !old.release.is_being_deleted() && differs(old, new) => {
                "its objects are not as the composite has them yet".into()
            }
            Self::Applied { old, .. } => return Readiness::of(old),
            Self::Held(old, _) => {
                let meanwhile = Readiness::of(old).message;
                format!("a change waits for consent; meanwhile: {meanwhile}")
            }
            Self::Deleted(old) if old.release.is_being_deleted() => return Readiness::of(old),
            Self::Deleted(_) => "being deleted".into(),
        };
        Readiness {
            progress: Progress::Pending,
            message,
        }
    }

    pub fn status(&self, report: &mut Report) -> ComposedStatus {
        let found = self.release();
        let live = match self {
            Self::Applied { old, .. } => old,
            _ => found,
        };
        let status = status_of(live, &self.readiness(), report);
        let cost = (found.role == Role::Pool).then(|| cost_of(found, found.summary().as_ref()));
        ComposedStatus {
            name: found.name().into(),
            ready: status.ready,
            stalled: status.stalled,
            message: status.message,
            version: found.range_or_tag().unwrap_or_default(),
            digest: found.digest().map(String::from),
            running_version: status.running_version,
            ceiling_per_month_usd: cost.as_ref().and_then(|it| it.ceiling_per_month_usd),
            cost_note: cost.map(|it| it.note),
            held_back: match self {
                Self::Held(_, held) => Some(held.clone()),
                _ => None,
            },
        }
    }
}

/// Others may add fields that leave the release as it is, and Crossplane does not take those away.
fn differs(old: &FoundRelease, new: &FoundRelease) -> bool {
    let is_unwritten = |wanted: &Manifest| {
        let live = old.objects().find(|it| it.is_same_object(wanted));
        let changes = differences(
            &live.map(comparable).unwrap_or_default(),
            &comparable(wanted),
        );
        changes
            .iter()
            .any(|it| it.path.starts_with(Manifest::SPEC) && it.new.is_some())
    };
    is_upgrade(old, new) || new.objects().any(is_unwritten)
}

impl CompositeStatus {
    pub(super) fn of(composite: &Manifest) -> Self {
        Self {
            observed_generation: composite.generation().and_then(|it| it.parse().ok()),
            pools: Vec::new(),
            companions: Vec::new(),
            ceiling_per_month_usd: Some(0.0),
        }
    }

    pub(super) fn add(&mut self, role: Role, status: ComposedStatus) {
        if role != Role::Pool {
            return self.companions.push(status);
        }
        let ceilings = self.ceiling_per_month_usd.zip(status.ceiling_per_month_usd);
        self.ceiling_per_month_usd =
            ceilings.map(|(sum, own)| ((sum + own) * 100.0).round() / 100.0);
        self.pools.push(status);
    }

    pub(super) fn is_ready(&self) -> bool {
        self.pools.iter().chain(&self.companions).all(|it| it.ready)
    }
}
