//! Decides the upgrade of one live pool. Like `create`, it changes only what it means to.

use super::result::UpgradeInputs;
use crate::base::findings::{Code, Finding, Findings, Report};
use crate::base::yaml::Path;
use crate::compose::Composition;
use crate::compose::pin::ChartQuery;
use crate::gitops::import::{Faulty, pool_of};
use crate::gitops::plan::{Judge, compare_pools, judge_pools};
use crate::gitops::upgrade::{UpgradeOptions, chart_query, newer_chart};
use crate::live::commands::charts::{floats, installed_chart};
use crate::live::commands::converge::{joined, note_if_without_nodes};
use crate::live::commands::patch::patched;
use crate::live::commands::pool_draft::draft_pool;
use crate::live::commands::pool_facts::PoolFacts;
use crate::live::commands::pulled::Charts;
use crate::live::commands::put::put_objects;
use crate::live::guards::{Owner, check_changes, check_launch, check_merged_values};
use crate::live::observed::{ClusterState, Stop, machine_image, name_current_image};
use crate::live::workload::Workload;
use crate::live::writes::Decision;
use crate::live::{CreateArguments, LiveOptions};
use crate::model::request::{Pool, Request};
use crate::rules::check::Known;
use crate::rules::manifest::FoundRelease;

/// What the pools of one upgrade share.
pub(super) struct Upgrade<'a> {
    pub options: &'a UpgradeOptions,
    pub inputs: &'a UpgradeInputs,
    pub live: &'a LiveOptions,
    pub judge: Judge<'a>,
    /// The queries that have no answer yet.
    pub queries: Vec<ChartQuery>,
}

pub(super) enum PoolOutcome {
    /// It cannot be upgraded here, for these reasons.
    Skipped(Findings),
    NeedsChart,
    Decided {
        /// The request that it will have.
        request: Box<Request>,
        /// It has no writes if the pool is up to date.
        decision: Box<Decision>,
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
        }
    }

    pub fn decide(
        &mut self,
        state: &ClusterState<'_>,
        found: &FoundRelease,
    ) -> Result<PoolOutcome, Stop> {
        let owner = Owner::of(state, self.live);
        let image = match state.cluster.as_ref().filter(|_| self.options.image) {
            Some(cluster) => match machine_image(state.seen, cluster) {
                Err(Stop::Refused(why)) => return Ok(PoolOutcome::Skipped(why)),
                image => Some(image?),
            },
            None => None,
        };
        let obstacles = obstacles(found, owner);
        if !obstacles.is_empty() {
            return Ok(PoolOutcome::Skipped(obstacles));
        }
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
        let facts = PoolFacts {
            image,
            ..PoolFacts::for_installed_pool(state, found, installed.cluster, installed.pool)?
        };

        let mut decision = Decision::default();
        let (arguments, charts) = (CreateArguments::unset(), Charts::default());
        let mut draft = draft_pool(facts, &arguments, &charts, &mut decision.report);
        match self.with_chart(found, draft.pool, &mut decision.report) {
            Some(pool) => draft.pool = pool,
            None => return Ok(PoolOutcome::NeedsChart),
        }
        let after = draft.request();
        if let Some(before) = draft.before.filter(|before| *before != after) {
            let mut report = self.change(state, found, &before, &after, &mut decision)?;
            report.append(pinning);
            // The paths lead into a request that the user has never seen.
            for draft in report.drafts_mut() {
                draft.path = Path::ROOT;
                draft.message = format!("{}: {}", found.name(), draft.message);
            }
            decision.report.append(report);
        } else {
            let unchanged = found.surrounded_by(&state.surroundings_with(&[])?);
            decision.pools = compare_pools([&unchanged], [&unchanged]);
        }
        Ok(PoolOutcome::Decided {
            request: Box::new(after),
            decision: Box::new(decision),
        })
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
        if is_unknown || is_only_unpinned || newer_chart(found.name(), pool.chart(), chart, report)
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
        let objects = patched(state, &composed(before), &composed(after), &[]);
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

        let wanted: Vec<_> = wanted
            .iter()
            .map(|found| found.surrounded_by(&surroundings))
            .collect();
        let installed = found.surrounded_by(&surroundings);
        decision.pools = judge_pools([&installed], &wanted, &mut self.judge, &mut decision.report);
        let workload = Workload::of(state, self.live)?;
        for plan in &mut decision.pools {
            note_if_without_nodes(state, workload, plan)?;
        }
        report.allow(&self.options.allow);
        put_objects(state, &objects, Owner::of(state, self.live), decision)?;
        Ok(report)
    }
}

/// Why a pool cannot be upgraded on the cluster, or would never become ready.
fn obstacles(found: &FoundRelease, owner: Owner<'_>) -> Findings {
    let mut report = Report::default();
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
