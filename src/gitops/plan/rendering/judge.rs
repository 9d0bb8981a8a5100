//! Says what must be rendered for a pool, and rates the pool by the outputs.

use std::collections::BTreeMap;

use super::job::{has_unknown_post_rendering, post_renderers_of};
use super::objects::{Comparison, Subject};
use super::{ChartPin, RenderJob, RenderOutput, RenderOutputs};
use crate::base::findings::{Code, Draft, Report, quoted};
use crate::base::yaml::Path;
use crate::gitops::plan::chart_impact::chart_reason;
use crate::gitops::plan::effects::BOOTSTRAP;
use crate::gitops::plan::fields::field_reasons;
use crate::gitops::plan::impact::{Moment, is_upgrade, reasons};
use crate::gitops::plan::side::Side;
use crate::gitops::plan::{BootstrapChange, Impact, Reason};
use crate::gitops::review::blind_spots_of;
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{
    FoundRelease, HelmReleaseView, KarpenterPoolView, MachinePoolView, Manifest, View,
};

/// Rates pools: by what was rendered if it has outputs, and else by the contract.
#[derive(Default)]
pub(crate) struct Judge<'a> {
    outputs: Option<&'a RenderOutputs>,
    /// The jobs that it has found no answer to, by id.
    unanswered: BTreeMap<String, RenderJob>,
}

/// What a change does to one pool. A new pool has no reasons here.
#[derive(Default)]
pub(crate) struct Judgement {
    pub reasons: Vec<Reason>,
    pub bootstrap: Vec<BootstrapChange>,
    /// Whether the chart's own templates have given the verdict, with all of the values.
    pub is_rendered: bool,
    /// Whether its own schema has taken those values too.
    pub is_validated: bool,
    /// What Karpenter gets before and after the change, as far as that was rendered.
    pub karpenter_pools: [Option<KarpenterPoolView>; 2],
    /// Its findings have no place yet.
    pub report: Report,
}

type Output<'a> = (&'a RenderOutput, &'a [Manifest]);

/// Why a job has no objects.
enum MissingOutput {
    Unanswered,
    Failed(Box<Draft>),
}

impl<'a> Judge<'a> {
    pub fn new(outputs: Option<&'a RenderOutputs>) -> Self {
        Self {
            outputs,
            unanswered: BTreeMap::new(),
        }
    }

    pub fn into_jobs(self) -> Vec<RenderJob> {
        self.unanswered.into_values().collect()
    }

    /// Without `old`, the pool is installed.
    pub fn judge(&mut self, old: Option<&FoundRelease>, new: &FoundRelease) -> Judgement {
        let mut judgement = Judgement {
            reasons: old.map(|old| reasons(old, new)).unwrap_or_default(),
            ..Judgement::default()
        };
        if self.outputs.is_some() && old.is_none_or(|old| is_rendered_anew(old, new)) {
            let case = Case::new(old, new);
            if self.render(&case, &mut judgement).is_none() && judgement.report.is_empty() {
                case.warn("its chart was not available", &mut judgement.report);
            }
        }
        judgement
    }

    /// `None` if the judgement stays the contract's.
    fn render(&mut self, case: &Case<'_>, judgement: &mut Judgement) -> Option<()> {
        let (old, new, namespace) = (case.old, case.new, case.pool.namespace);
        let Some(old) = old else {
            let job = RenderJob::new(new, ChartPin::named_by(new)?, false, namespace, false);
            return case.take_new(self.output(job), judgement).map(drop);
        };
        let is_other_chart = chart_reason(old, new).is_some();
        let old_chart = ChartPin::run_by(old)?;
        let chart = match is_other_chart || old.digest() != new.digest() {
            true => ChartPin::named_by(new)?,
            false => old_chart.clone(),
        };
        let has_same_version = is_other_chart && old_chart.version == chart.version;
        let mut output = |found, chart: &ChartPin, is_replacement| {
            let job = RenderJob::new(found, chart.clone(), is_replacement, namespace, true);
            self.output(job)
        };
        let before = output(old, &old_chart, false);
        let after = output(new, &chart, has_same_version);
        let between = is_other_chart.then(|| {
            [
                (Moment::NewValues, output(new, &old_chart, false)),
                (Moment::NewChart, output(old, &chart, has_same_version)),
            ]
        });

        let (new_output, after) = case.take_new(after, judgement)?;
        let (old_output, before) = case.take_old(before, judgement)?;
        let mut comparison = Comparison::of(before, after, &case.pool);
        comparison
            .reasons
            .extend(rename(old_output, new_output, new));
        comparison.reasons.extend(other_bootstrap(old, after));
        for (moment, between) in between.into_iter().flatten() {
            match between {
                Ok((_, between)) => {
                    case.add_passing(moment, before, between, &mut comparison.reasons);
                }
                Err(MissingOutput::Unanswered) => return None,
                // A release that fails to render changes nothing.
                Err(MissingOutput::Failed(_)) => {}
            }
        }
        judgement.bootstrap = comparison.bootstrap;
        let has_doubt = case.note_doubts(old_output, new_output, judgement);
        if case.uncertainty.is_none() && !has_doubt {
            judgement.reasons = field_reasons(old, new, &[HelmReleaseView::POST_RENDERERS]);
            judgement.is_rendered = true;
        }
        judgement.reasons.append(&mut comparison.reasons);
        Some(())
    }

    fn output(&mut self, job: RenderJob) -> Result<Output<'a>, MissingOutput> {
        match self.outputs.and_then(|outputs| outputs.get(&job.id)) {
            Some(output) => output.map_err(|why| MissingOutput::Failed(Box::new(why))),
            None => {
                self.unanswered.insert(job.id.clone(), job);
                Err(MissingOutput::Unanswered)
            }
        }
    }
}

/// One pool whose charts are rendered.
struct Case<'a> {
    old: Option<&'a FoundRelease>,
    new: &'a FoundRelease,
    pool: Subject<'a>,
    /// Why Flux may render something else than Helm does here.
    uncertainty: Option<&'static str>,
}

impl<'a> Case<'a> {
    fn new(old: Option<&'a FoundRelease>, new: &'a FoundRelease) -> Self {
        let sides: Vec<&FoundRelease> = [new].into_iter().chain(old).collect();
        let mut namespaces = sides.iter().copied();
        let namespace = namespaces.find_map(|side| side.release.effective_target_namespace());
        Self {
            old,
            new,
            pool: Subject {
                name: new.pool_name(),
                namespace: namespace.unwrap_or("default"),
                unlaunchable_sizes: old
                    .map(|old| Side::new(old, old.contract()).unlaunchable_sizes())
                    .unwrap_or_default(),
                masked: MaskedValues::of_releases(&sides),
            },
            uncertainty: sides.into_iter().find_map(uncertainty_of),
        }
    }

    fn take_new<'o>(
        &self,
        output: Result<Output<'o>, MissingOutput>,
        judgement: &mut Judgement,
    ) -> Option<Output<'o>> {
        match (output, self.uncertainty) {
            (Ok(output), None) => {
                judgement.is_rendered = self.old.is_none();
                judgement.is_validated =
                    output.0.has_schema && !self.new.release.skips_schema(self.old.is_some());
                judgement.karpenter_pools[1] = first_in(output.1);
                return Some(output);
            }
            (Ok(output), Some(uncertainty)) => {
                self.warn(uncertainty, &mut judgement.report);
                return Some(output);
            }
            (Err(MissingOutput::Unanswered), _) => {}
            (Err(MissingOutput::Failed(mut failure)), uncertainty) => {
                let uncertainty = uncertainty.filter(|_| failure.code == Code::RenderFailed);
                failure.message = format!(
                    "pool {} cannot be rendered{}: {}",
                    quoted(&self.pool.name),
                    uncertainty
                        .map(|it| format!(", perhaps only because {it}"))
                        .unwrap_or_default(),
                    self.pool.masked.removed_from_rendered(&failure.message)
                );
                failure.path = Path::ROOT;
                let finding = judgement.report.push(*failure);
                finding.warn_only_if(uncertainty.is_some());
                self.leave_open("the new chart was not rendered", judgement);
            }
        }
        None
    }

    /// A fault of the old state must not stand in the way of the change that fixes it.
    fn take_old<'o>(
        &self,
        output: Result<Output<'o>, MissingOutput>,
        judgement: &mut Judgement,
    ) -> Option<Output<'o>> {
        match output {
            Ok(output) => {
                let rendered = first_in::<KarpenterPoolView>(output.1);
                judgement.karpenter_pools[0] = rendered.filter(|_| self.uncertainty.is_none());
                return Some(output);
            }
            Err(MissingOutput::Unanswered) => {}
            Err(MissingOutput::Failed(failure)) => {
                let why = self.pool.masked.removed_from_rendered(&failure.message);
                self.warn(
                    &format!("its old state cannot be rendered: {why}"),
                    &mut judgement.report,
                );
                self.leave_open("what runs now was not rendered", judgement);
            }
        }
        None
    }

    /// Returns whether the charts' files show that Flux may render something else.
    fn note_doubts(
        &self,
        old: &RenderOutput,
        new: &RenderOutput,
        judgement: &mut Judgement,
    ) -> bool {
        let mut cannot_tell = |cause: &str, help: &str| {
            let pool = quoted(&self.pool.name);
            let message = format!("the render may not show all that pool {pool} gets: {cause}");
            let warning = judgement
                .report
                .warning(Code::CannotTell, Path::ROOT, message);
            warning.help(help);
        };
        let Some((old, new)) = old.sources.as_ref().zip(new.sources.as_ref()) else {
            cannot_tell(
                "its chart's files were not seen",
                "give them with each output",
            );
            return false;
        };
        let Some(doubt) = old.doubt_about_upgrade_to(new) else {
            return false;
        };
        cannot_tell(&doubt, "review that file by eye");
        self.leave_open(
            "a part of the chart was not rendered as under Flux",
            judgement,
        );
        true
    }

    fn leave_open(&self, cause: &str, judgement: &mut Judgement) {
        if self.old.is_some() {
            let message = format!("{cause}, so any of its objects may differ");
            judgement
                .reasons
                .push(Reason::new(Impact::MayReplaceNodes, message));
        }
    }

    fn warn(&self, cause: &str, report: &mut Report) {
        let pool = quoted(&self.pool.name);
        let message = format!("the verdict on pool {pool} rests on the contract, because {cause}");
        report
            .warning(Code::NotSeen, Path::ROOT, message)
            .help("give its charts and all of its values, or review the change by eye");
    }

    /// Adds the most severe thing that happens in between, if that harms nodes more than the change.
    fn add_passing(
        &self,
        moment: Moment,
        before: &[Manifest],
        between: &[Manifest],
        reasons: &mut Vec<Reason>,
    ) {
        let lasting = reasons.iter().map(|reason| reason.impact).max();
        let passing = Comparison::of(before, between, &self.pool).reasons;
        let worst = passing.into_iter().max_by_key(|reason| reason.impact);
        let counts = |reason: &Reason| {
            reason.impact >= Impact::MayReplaceNodes && Some(reason.impact) > lasting
        };
        reasons.extend(worst.filter(counts).map(|reason| moment.qualify(reason)));
    }
}

/// Whether Flux has anything else to render than before.
fn is_rendered_anew(old: &FoundRelease, new: &FoundRelease) -> bool {
    is_upgrade(old, new)
        || old.live_bootstrap.is_some()
        || old.digest() != new.digest()
        || post_renderers_of(old) != post_renderers_of(new)
}

fn uncertainty_of(found: &FoundRelease) -> Option<&'static str> {
    if found.has_unseen_values() || !blind_spots_of(found).is_empty() {
        Some("some of its values were not seen")
    } else if found.has_values_files() {
        Some("it takes other values files from its chart")
    } else if found.release.preserves_values() {
        Some("Helm keeps the values of its earlier revisions")
    } else if has_unknown_post_rendering(&found.release) {
        Some("a post-renderer has a key that is not known, and was rendered without that")
    } else {
        None
    }
}

fn first_in<V: View>(objects: &[Manifest]) -> Option<V> {
    let found = objects.iter().find(|object| object.is(V::KIND));
    found.cloned().map(V::of)
}

/// A bootstrap is named by its hash, so the name tells whether it is the one that the cluster has.
fn other_bootstrap(old: &FoundRelease, after: &[Manifest]) -> Option<Reason> {
    let machines: MachinePoolView = first_in(after)?;
    let (impact, why) = BOOTSTRAP;
    let message = format!("its MachinePool on the cluster has another bootstrap: {why}");
    (machines.bootstrap_name()? != old.live_bootstrap.as_ref()?)
        .then(|| Reason::new(impact, message))
}

fn rename(before: &RenderOutput, after: &RenderOutput, new: &FoundRelease) -> Option<Reason> {
    let uninstalls = before.chart_name != after.chart_name && !new.release.survives_chart_rename();
    uninstalls.then(|| {
        let (before, after) = (quoted(&before.chart_name), quoted(&after.chart_name));
        let message =
            format!("the chart's name changes from {before} to {after}, which uninstalls it first");
        Reason::new(Impact::DeletesPool, message)
    })
}
