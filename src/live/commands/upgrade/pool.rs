//! Decides the upgrade of one live pool. Like `create`, it changes only what it means to.

use super::replacement::Replacement;
use super::result::UpgradeInputs;
use crate::base::decode::Field;
use crate::base::findings::{Code, Finding, Findings, Report};
use crate::base::kubernetes::{Kind, flux, labels};
use crate::base::yaml::{JsonPaths, Path};
use crate::compose::Composition;
use crate::compose::pin::ChartQuery;
use crate::gitops::import::{Faulty, pool_of};
use crate::gitops::plan::{Impact, Judge, ObjectPlan, PoolPlan};
use crate::gitops::upgrade::{UpgradeOptions, chart_query};
use crate::live::commands::charts::{floats, installed_chart};
use crate::live::commands::converge::joined;
use crate::live::commands::patch::patched;
use crate::live::commands::pool_draft::draft_pool;
use crate::live::commands::pool_facts::PoolFacts;
use crate::live::commands::pool_plans::Planner;
use crate::live::commands::pulled::Charts;
use crate::live::commands::put::put_objects;
use crate::live::guards::{Owner, check_changes, check_launch, check_merged_values, has_no_nodes};
use crate::live::observed::{
    ClusterState, Progress, Readiness, Stop, Undeployed, machine_image, name_current_image,
};
use crate::live::workload::{Workload, pool_nodes};
use crate::live::writes::Decision;
use crate::live::{CreateArguments, LiveOptions};
use crate::model::names::MachineImage;
use crate::model::request::{Pool, Request};
use crate::rules::check::Known;
use crate::rules::manifest::{ConditionType, FoundRelease, Manifest, MetadataMap};

/// What the pools of one upgrade share.
pub(super) struct Upgrade<'a> {
    pub options: &'a UpgradeOptions,
    pub inputs: &'a UpgradeInputs,
    pub live: &'a LiveOptions,
    pub judge: Judge<'a>,
    /// The queries that have no answer yet.
    pub queries: Vec<ChartQuery>,
    /// Whether a pool whose nodes may be replaced gets its [note](Replacement). A plan has none.
    pub notes_replacement: bool,
}

pub(super) enum PoolOutcome {
    /// It cannot be upgraded here, for these reasons.
    Skipped(Findings),
    NeedsChart,
    Decided {
        /// The request that it will have.
        request: Box<Request>,
        decision: Box<Decision>,
        /// If not, the only write is one that has a stalled Flux try again.
        is_moved: bool,
    },
}

impl<'a> Upgrade<'a> {
    pub fn new(
        options: &'a UpgradeOptions,
        inputs: &'a UpgradeInputs,
        live: &'a LiveOptions,
    ) -> Self {
        Self {
            options,
            inputs,
            live,
            judge: Judge::new(inputs.rendered.as_ref()),
            queries: Vec::new(),
            notes_replacement: false,
        }
    }

    pub fn decide(
        &mut self,
        state: &ClusterState<'_>,
        found: &FoundRelease,
    ) -> Result<PoolOutcome, Stop> {
        let obstacles = obstacles(state, found, Owner::of(state, self.live));
        if !obstacles.is_empty() {
            return Ok(PoolOutcome::Skipped(obstacles));
        }
        let image = match self.wanted_image(state) {
            Err(Stop::Refused(why)) => return Ok(PoolOutcome::Skipped(why)),
            image => image?,
        };
        let mut pinning = Report::default();
        let chart = installed_chart(found, self.options.to.is_some(), &mut pinning);
        let Some(installed) = pool_of(found, chart, Faulty::Kept, &mut Report::default()) else {
            let unread = Finding::error(
                Code::NotImported,
                "",
                "its values are too faulty to be read",
            );
            return Ok(PoolOutcome::Skipped(unread.into()));
        };
        let mut decision = Decision::default();
        let (own, report) = (installed.pool.machine_image.get(), &mut decision.report);
        let facts = PoolFacts {
            image: image.filter(|it| self.options.moves_image(found.name(), own, it, report)),
            ..PoolFacts::for_installed_pool(state, found, installed.cluster, installed.pool)?
        };

        let (arguments, charts) = (CreateArguments::unset(), Charts::default());
        let mut draft = draft_pool(facts, &arguments, &charts, &mut decision.report);
        match self.with_chart(found, draft.pool, &mut decision.report) {
            Some(pool) => draft.pool = pool,
            None => return Ok(PoolOutcome::NeedsChart),
        }
        let after = draft.request();
        let before = draft.before.filter(|before| *before != after);
        if let Some(before) = &before {
            let mut report = self.change(state, found, before, &after, &mut decision)?;
            report.append(pinning);
            // The paths lead into a request that the user has never seen.
            for draft in report.drafts_mut() {
                draft.path = Path::ROOT;
                draft.message = format!("{}: {}", found.name(), draft.message);
            }
            decision.report.append(report);
        } else {
            self.resume(state, found, &mut decision)?;
        }
        Ok(PoolOutcome::Decided {
            request: Box::new(after),
            decision: Box::new(decision),
            is_moved: before.is_some(),
        })
    }

    fn wanted_image(&self, state: &ClusterState<'_>) -> Result<Option<MachineImage>, Stop> {
        match (&self.options.machine_image, &state.cluster) {
            (None, Some(cluster)) if self.options.image => {
                machine_image(state.seen, cluster).map(Some)
            }
            (named, _) => Ok(named.clone()),
        }
    }

    /// `None` until the registry has answered.
    fn with_chart(
        &mut self,
        found: &FoundRelease,
        mut pool: Pool,
        report: &mut Report,
    ) -> Option<Pool> {
        let Some(range) = &self.options.to else {
            return Some(pool);
        };
        let query = chart_query(pool.chart(), range);
        let mut answers = self.inputs.charts.iter();
        let Some((_, chart)) =
            answers.find(|(it, chart)| *it == query && query.is_answered_by(chart))
        else {
            if !self.queries.contains(&query) {
                self.queries.push(query);
            }
            return None;
        };
        // Where no version is known, the pool's own is only a guess.
        let is_unknown = found.running_version().is_none();
        let is_only_unpinned = floats(found) && *pool.chart().version() == chart.version;
        if is_unknown
            || is_only_unpinned
            || self
                .options
                .moves_chart(found.name(), pool.chart(), chart, report)
        {
            report.append(chart.mismatch());
            pool.chart.value.version = chart.version.clone().into();
            pool.chart.value.digest = chart.digest.clone().into();
        }
        Some(pool)
    }

    /// Adds the writes and the pool's plan to the decision, and returns what the guards find.
    fn change(
        &mut self,
        state: &ClusterState<'_>,
        found: &FoundRelease,
        before: &Request,
        after: &Request,
        decision: &mut Decision,
    ) -> Result<Report, Stop> {
        let composed = |request| Composition::unchecked([request]).manifests();
        let mut objects = patched(state, &composed(before), &composed(after), &[]);
        let wanted = joined(state, &objects)?;
        let surroundings = state.surroundings_with(&[])?;

        let known = Known {
            validated_digests: self.inputs.validated.clone(),
            ..Known::LIVE
        };
        let mut report = check_launch(state, after, after.report_given(&known), &surroundings)?;
        if !report.has_certain_errors() {
            check_changes(state, &wanted, &mut report)?;
            check_merged_values(state, &wanted, &mut report);
        }
        name_current_image(state.seen, state.cluster.as_ref(), report.drafts_mut())?;

        report.allow(&self.options.allow);

        let mut note = None;
        for wanted in &wanted {
            note = self.plan(state, [found, wanted], false, decision)?;
        }
        let release = objects.iter_mut().find(|it| it.has_kind(Kind::HelmRelease));
        if let Some((note, release)) = note.zip(release) {
            // The note is written no later than what sets the replacement off.
            if ObjectPlan::of(Some(&found.release), Some(release)).is_some() {
                let mut noted = release.node.to_value();
                noted.put(
                    &MetadataMap::Annotations.key(labels::REPLACING),
                    note.into(),
                );
                *release = Manifest::from_value(&noted);
            } else {
                decision.annotate(&found.release, &[(labels::REPLACING, Some(note))]);
            }
        }
        put_objects(state, &objects, Owner::of(state, self.live), decision)?;
        Ok(report)
    }

    /// For a pool that needs no change. If Flux has given up on it, it is told to try again, in the
    /// way of `flux reconcile` with its reset.
    fn resume(
        &mut self,
        state: &ClusterState<'_>,
        found: &FoundRelease,
        decision: &mut Decision,
    ) -> Result<(), Stop> {
        let retries = Readiness::progress_of(found) == Progress::Stalled
            && found.release.holds(ConditionType::Stalled);
        let note = self.plan(state, [found, found], retries, decision)?;
        if retries {
            let request = found.release.resource_version().map(String::from);
            let mut entries = vec![
                (flux::REQUESTED_AT, request.clone()),
                (flux::RESET_AT, request),
            ];
            entries.extend(note.map(|note| (labels::REPLACING, Some(note))));
            decision.annotate(&found.release, &entries);
        }
        Ok(())
    }

    /// Adds the pool's plan to the decision. Returns the note for its release, if it needs one.
    fn plan(
        &mut self,
        state: &ClusterState<'_>,
        [installed, wanted]: [&FoundRelease; 2],
        retries: bool,
        decision: &mut Decision,
    ) -> Result<Option<String>, Stop> {
        let (surroundings, workload) = (
            state.surroundings_with(&[])?,
            Workload::of(state, self.live)?,
        );
        let mut planner = Planner {
            state,
            workload,
            judge: &mut self.judge,
            surroundings: [&surroundings; 2],
            retries,
        };
        decision.pools = planner.plan(wanted, &mut decision.report)?;
        let impact = decision
            .pools
            .iter()
            .map(|plan: &PoolPlan| plan.impact)
            .max();
        let earlier = Replacement::of(installed);
        if !self.notes_replacement
            || (impact < Some(Impact::MayReplaceNodes) && earlier.is_none())
            || has_no_nodes(state, workload, installed)?
        {
            return Ok(None);
        }
        let undeployed = Undeployed::read(state, installed)?;
        let running = undeployed.as_ref().map_or(installed, |it| &it.running);
        let nodes = pool_nodes(workload, &installed.pool_name())?;
        let note = match earlier {
            // This change adds nothing to a replacement that is under way.
            Some(earlier) if retries || impact < Some(Impact::MayReplaceNodes) => {
                earlier.leading_to(wanted)
            }
            _ => {
                let all = impact == Some(Impact::ReplacesNodes);
                Replacement::begin(installed, [running, wanted], all, &nodes)
            }
        };
        Ok(Some(note.to_text()))
    }
}

/// Why a pool cannot be upgraded on the cluster, or would never become ready.
fn obstacles(state: &ClusterState<'_>, found: &FoundRelease, owner: Owner<'_>) -> Findings {
    let mut report = Report::default();
    if state.cluster.is_none() {
        let message = format!("its Cluster {} in {} is gone", state.name, state.namespace);
        report
            .error(Code::NotFound, Path::ROOT, message)
            .help("delete the pool, unless the cluster is being made anew");
    }
    owner.check_writable(&found.release, &mut report);
    if let Some(suspended) = found.objects().find(|object| object.is_suspended()) {
        let message = format!("{suspended} is suspended");
        report
            .error(Code::Conflict, Path::ROOT, message)
            .help("resume it first");
    }
    if found.name() != found.pool_name() {
        let message = format!(
            "{} is not named after its pool, {}",
            *found.release,
            found.pool_name()
        );
        report
            .error(Code::NotOurs, Path::ROOT, message)
            .help("change it where it is managed");
    }
    report.finish(&[])
}
