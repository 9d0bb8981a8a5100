//! What every part of a creation looks at, and the way into one.

use serde_json::Value;

use super::read_ahead::read_ahead;
use crate::base::findings::{Findings, Report};
use crate::live::commands::commit::with_folder;
use crate::live::commands::pulled::Charts;
use crate::live::inputs::CreateArguments;
use crate::live::observed::{ClusterState, Stop};
use crate::live::run::Context;
use crate::live::workload::Workload;
use crate::live::writes::{Changes, Decision};
use crate::live::{LiveOptions, Target, ToolInputs};
use crate::rules::disclosure::shown_object;
use crate::rules::manifest::{ClusterView, Manifest};

pub(super) struct Call<'a> {
    /// Some of them may be faulty.
    pub new: &'a CreateArguments,
    pub has_faults: bool,
    pub options: &'a LiveOptions,
    pub state: &'a ClusterState<'a>,
    pub cluster: &'a ClusterView,
    pub workload: Workload<'a>,
    pub charts: &'a Charts<'a>,
    pub inputs: &'a ToolInputs,
}

/// All that a creation has before it reads the cluster.
pub(super) struct Given<'a> {
    pub new: CreateArguments,
    pub has_faults: bool,
    pub options: &'a LiveOptions,
    pub inputs: &'a ToolInputs,
}

impl Given<'_> {
    /// Finds the cluster, has `decide` decide, and asks for the charts that it has missed.
    pub fn decide<T>(
        mut self,
        target: &Target,
        context: &Context<'_>,
        decide: impl FnOnce(&Call<'_>, Report) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let (new, inputs) = (&mut self.new, self.inputs);
        new.dry_run.update(context.is_dry_run.then_some(true));
        let mut options = self.options.clone().with_prices(&inputs.prices);
        options.allow.extend(new.allow());
        options.allow_node_replacement |= new.allow_node_replacement.is_on();

        let (mut state, cluster) = ClusterState::require(context.seen, target)?;
        read_ahead(&state, new, &options);
        let mut report = Report::default();
        if new.is_commit() {
            state = with_folder(state, inputs, &mut report);
        }
        let charts = Charts::new(inputs, context.charts, &options);
        let call = Call {
            new,
            has_faults: self.has_faults,
            options: &options,
            state: &state,
            cluster: &cluster,
            workload: Workload::of(&state, &options)?,
            charts: &charts,
            inputs,
        };
        let outcome = decide(&call, report);

        // The versions that stood in for missing charts may be the very reason for a refusal.
        let missing = charts.missing();
        if !missing.is_empty() && !matches!(outcome, Err(Stop::NeedsReads)) {
            return Err(Stop::NeedsCharts(missing));
        }
        outcome
    }
}

impl Call<'_> {
    /// The changes, and the manifests if they are wanted.
    pub fn conclude(&self, decision: Decision) -> Result<(Changes, Vec<Value>), Findings> {
        let shown = |object: &Manifest| {
            shown_object(object, object.is_live() || self.state.is_in_folder(object))
        };
        let wanted = decision
            .wanted
            .iter()
            .filter(|_| self.new.wants_manifests());
        let manifests = wanted.map(shown).collect();
        let mut changes = decision.conclude()?;
        changes.plan = changes.plan.with_prices(&self.inputs.prices);
        if self.new.dry_run.is_on() {
            changes.writes.clear();
        }
        Ok((changes, manifests))
    }
}
