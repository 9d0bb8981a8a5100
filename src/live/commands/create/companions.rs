//! Whether `create` adds a companion, changes it or leaves it alone; and the operator's request.

use super::call::Call;
use crate::base::decode::Optional;
use crate::base::findings::{Code, Report, list};
use crate::gitops::import::{read_companion, settings_of};
use crate::live::commands::charts::{installed_chart, moved};
use crate::live::commands::patch::Amendment;
use crate::live::commands::pool_draft::PoolDraft;
use crate::live::guards::Owner;
use crate::live::observed::Stop;
use crate::live::workload::detect;
use crate::live::{CompanionState, Presence};
use crate::model::request::{Cluster, Companion, Operator, Release, Request, Role};
use crate::rules::manifest::FoundRelease;

/// What a call has to do with one companion.
pub(super) enum Ownership<'a> {
    /// The arguments want none.
    Declined,
    /// Someone else provides it.
    Theirs,
    Ours(&'a FoundRelease),
    New,
}

pub(super) fn look_for<'a>(
    call: &Call<'a>,
    companion: Companion,
    parts: &PoolDraft,
    report: &mut Report,
) -> Result<(CompanionState, Ownership<'a>), Stop> {
    let owner = Owner {
        cluster: &call.state.name,
        manager: parts.settings.manager(),
    };
    let found = detect(
        call.state,
        call.workload,
        companion,
        (&parts.cluster, owner),
    )?;
    let (key, installed) = (companion.key(), call.state.companion(companion));
    let ownership = match installed.filter(|found| owner.owns(&found.release)) {
        Some(_) if call.new.declines(companion) => {
            let message = "the cluster has this from an earlier pool, and it stays";
            report.warning(Code::AlreadyInstalled, key, message);
            Ownership::Declined
        }
        None if call.new.declines(companion) => Ownership::Declined,
        Some(ours) => Ownership::Ours(ours),
        None if found.state.status == Presence::Present => {
            let others = list(&found.state.evidence);
            let message = format!("{others} provides this already, and is left alone");
            report
                .warning(Code::AlreadyInstalled, key, message)
                .help("make sure that it covers the new pool");
            Ownership::Theirs
        }
        None => Ownership::New,
    };
    Ok((found.state, ownership))
}

/// The request for one companion, as it is installed or with none yet.
pub(super) struct Start {
    pub request: Request,
    is_installed: bool,
    /// Whether it is written even if it does not change.
    is_due: bool,
    /// What reading it back has found. That counts only if it is written.
    notes: Report,
}

impl Start {
    /// `None` for a companion that is left alone.
    pub fn of(
        call: &Call<'_>,
        companion: Companion,
        ownership: &Ownership<'_>,
        parts: &PoolDraft,
    ) -> Option<Self> {
        // A companion needs no credentials, and the pool's request reports on them already.
        let cluster = Cluster {
            registry_credentials: Optional::Unset,
            proxy: Optional::Unset,
            ..parts.cluster.clone()
        };
        // A new companion of a suspended pool would never be installed.
        let settings = Release {
            suspend: Optional::Unset,
            ..parts.settings.clone()
        };
        let mut start = Self {
            request: Request::new(cluster).with_release(settings),
            is_installed: false,
            is_due: true,
            notes: Report::default(),
        };
        match ownership {
            Ownership::Declined | Ownership::Theirs => return None,
            Ownership::New => {}
            Ownership::Ours(found) => start.read_back(call, companion, found),
        }
        Some(start)
    }

    fn read_back(&mut self, call: &Call<'_>, companion: Companion, found: &FoundRelease) {
        let settings = Release {
            depends_on: found.release.has_depends_on().then_some(true).into(),
            ..settings_of(found)
        };
        self.request.release = settings.into();
        let is_moved = call.new.version_of(companion).is_some();
        let mut chart = installed_chart(found, is_moved, &mut self.notes);
        if found.has_lost_source() {
            chart = call.charts.in_registry(found.role, chart);
        }
        read_companion(companion, found, chart, &mut self.request, &mut self.notes);
        self.is_installed = true;
        // A file is written whole. One that is being deleted is refused, since the pool would be
        // left without it. A teardown that was cut off may have taken its source.
        self.is_due = call.new.is_commit()
            || found.release.is_being_deleted()
            || found.has_lost_source()
            || !call.new.mentions_of(companion).is_empty();
    }

    /// `None` if there is nothing to write.
    pub fn amended_to(self, after: Request, report: &mut Report) -> Option<Amendment> {
        if !self.is_due && after == self.request {
            return None;
        }
        report.append(self.notes);
        Some(Amendment {
            before: self.is_installed.then_some(self.request),
            after,
        })
    }
}

pub(super) fn operator_change(
    call: &Call<'_>,
    ownership: &Ownership<'_>,
    parts: &PoolDraft,
    report: &mut Report,
) -> Option<Amendment> {
    const ROLE: Role = Role::Companion(Companion::Operator);
    let start = Start::of(call, Companion::Operator, ownership, parts)?;
    let version = call.new.operator_version();
    let mut operator = match (start.request.operator(), version) {
        (None, _) => Operator::new(call.charts.fresh(ROLE, version, None, report)),
        (Some(installed), None) => installed.clone(),
        (Some(installed), Some(_)) => {
            let chart = moved(installed.chart(), version);
            installed
                .clone()
                .with_chart(call.charts.pinned(ROLE, chart, report))
        }
    };
    operator.shape.update(call.new.operator_shape().copied());
    let after = start.request.clone().with_operator(operator);
    start.amended_to(after, report)
}
