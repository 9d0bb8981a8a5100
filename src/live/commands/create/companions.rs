//! Whether `create` adds a companion, changes it or leaves it alone; and the operator's request.

use super::call::Call;
use crate::base::decode::{Field, Optional};
use crate::base::findings::{Code, Report, list};
use crate::gitops::import::{read_companion, settings_of};
use crate::live::commands::charts::{installed_chart, moved};
use crate::live::commands::patch::Amendment;

use crate::live::guards::Owner;
use crate::live::observed::Stop;
use crate::live::workload::{detect, shape_of_nodes};
use crate::live::{CompanionState, Presence};
use crate::model::contract::Switch;
use crate::model::request::{Cluster, Companion, Operator, Release, Request, Role};
use crate::rules::manifest::FoundRelease;

/// What a companion's request starts from.
pub(super) struct Basis {
    pub cluster: Cluster,
    /// Those of a new release.
    pub settings: Release,
}

impl Basis {
    pub fn new(cluster: &Cluster, settings: &Release) -> Self {
        Self {
            // A companion needs no credentials, and the pool's request reports on them already.
            cluster: Cluster {
                registry_credentials: Optional::Unset,
                proxy: Optional::Unset,
                ..cluster.clone()
            },
            // A new companion of a suspended pool would never be installed.
            settings: Release {
                suspend: Optional::Unset,
                ..settings.clone()
            },
        }
    }
}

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
    basis: &Basis,
    report: &mut Report,
) -> Result<(CompanionState, Ownership<'a>), Stop> {
    let owner = Owner {
        manager: basis.settings.manager(),
        ..Owner::of(call.state, call.options)
    };
    let found = detect(
        call.state,
        call.workload,
        companion,
        (&basis.cluster, owner),
    )?;
    let (key, installed) = (companion.key(), call.state.companion(companion));
    let ownership = match installed.filter(|found| owner.owns(&found.release)) {
        // Our slice would place models on the new pool all the same.
        Some(slice)
            if call.new.declines(companion)
                && companion == Companion::Serving
                && !slice.release.is_being_deleted() =>
        {
            let message = format!(
                "the cluster has serving, in {}, and all of its pools take part in that",
                slice.name()
            );
            report
                .error(Code::Conflict, key, message)
                .help("leave this out, or disable model serving first");
            Ownership::Declined
        }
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
        basis: &Basis,
    ) -> Option<Self> {
        let mut start = Self {
            request: Request::new(basis.cluster.clone()).with_release(basis.settings.clone()),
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

    /// Has it written even if it does not change.
    pub fn make_due(&mut self) {
        self.is_due = true;
    }

    /// `None` if there is nothing to write.
    pub fn amended_to(
        self,
        call: &Call<'_>,
        mut after: Request,
        report: &mut Report,
    ) -> Option<Amendment> {
        // The operator is installed through the cluster's kubeconfig, and so has no account.
        if after.serving().is_some()
            && let Some(settings) = after.release.get_mut()
        {
            settings
                .service_account_name
                .update(call.options.tenant_service_account.clone());
        }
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
    basis: &Basis,
    report: &mut Report,
) -> Result<Option<Amendment>, Stop> {
    const ROLE: Role = Role::Companion(Companion::Operator);
    let Some(start) = Start::of(call, Companion::Operator, ownership, basis) else {
        return Ok(None);
    };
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
    if !start.is_installed && !call.new.operator_shape.is_given() {
        operator
            .shape
            .update(shape_of_nodes(call.workload, report)?);
    }
    operator.shape.update(call.new.operator_shape().copied());
    if let Some(is_on) = call.options.gpu_operator_dcgm_exporter {
        operator.dcgm_exporter = is_on.then(|| Switch::new(true)).into();
    }
    let after = start.request.clone().with_operator(operator);
    Ok(start.amended_to(call, after, report))
}
