//! Tries a round's writes, makes them, and keeps account of what was written in all rounds.

use std::collections::VecDeque;

use super::Answer;
use super::step::{BAD_REQUEST, CONFLICT, FIRST_SERVER_ERROR, FORBIDDEN, NOT_FOUND, UNPROCESSABLE};
use crate::base::findings::{Code, Finding, Findings, Report};
use crate::gitops::plan::{Action, ObjectPlan, Plan};
use crate::live::Write;
use crate::live::writes::Changes;
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::Manifest;

/// How often one round is decided, while someone else keeps writing first.
const MOST_ATTEMPTS: usize = 8;
pub(super) const RUN_AGAIN: &str = "run it again to finish";

#[derive(Default)]
pub(super) struct Writing {
    /// Its `objects` are those that have been written.
    pub plan: Plan,
    /// The rounds whose writes are all made.
    pub rounds: usize,
    /// The current round's writes. There is no such round while a decision is being made.
    writes: Option<Vec<Write>>,
    /// How many of them have been tried, and how many made.
    tried: usize,
    made: usize,
    /// What the rest of them do. A dry run or a commit lists more here than it writes.
    unwritten: VecDeque<ObjectPlan>,
    /// Whether a write was sent whose fate is not known.
    is_unsure: bool,
    conflicts: usize,
}

/// What became of a write that does not end the run.
#[derive(PartialEq)]
pub(super) enum WriteOutcome {
    Accepted,
    /// Someone else wrote first, so the round must be decided again.
    Conflict,
}

impl Writing {
    pub fn has_written(&self) -> bool {
        self.is_unsure || !self.plan.objects.is_empty()
    }

    pub fn begin_round(&mut self, Changes { mut plan, writes }: Changes) {
        self.unwritten = std::mem::take(&mut plan.objects).into();
        (self.writes, self.tried, self.made) = (Some(writes), 0, 0);
        if self.rounds == 0 && !self.has_written() {
            self.plan = plan;
            return;
        }
        // The pools stay as they were first planned. A later decision sees them half changed.
        let whole = &mut self.plan;
        (whole.pending, whole.next_step) = (plan.pending, plan.next_step);
        whole.findings.extend_with_new(plan.findings);
        whole.unseen.extend(plan.unseen);
        whole.unseen.sort();
        whole.unseen.dedup();
    }

    /// The next write, and whether it is a dry run. All are tried before the first is made, so that
    /// a missing right or a refusing webhook leaves nothing half done.
    pub fn next_write(&self) -> Option<(&Write, bool)> {
        let writes = self.writes.as_ref()?;
        match writes.get(self.tried) {
            Some(untried) => Some((untried, true)),
            None => Some((writes.get(self.made)?, false)),
        }
    }

    /// Ends the current round, if there is one, and says whether it wrote anything.
    pub fn end_round(&mut self) -> Option<bool> {
        let writes = self.writes.take()?;
        self.plan.objects.extend(self.unwritten.drain(..));
        (self.rounds, self.conflicts) = (self.rounds + 1, 0);
        Some(!writes.is_empty())
    }

    /// Takes the answer to [`next_write`](Self::next_write).
    pub fn take(&mut self, answer: Answer) -> Result<WriteOutcome, Findings> {
        let Some((write, is_dry_run)) = self.next_write() else {
            return Ok(WriteOutcome::Accepted);
        };
        let (code, why, may_be_made) = match answer {
            Answer::Objects(_) if is_dry_run => {
                self.tried += 1;
                return Ok(WriteOutcome::Accepted);
            }
            Answer::Objects(_) => {
                self.made += 1;
                self.plan.objects.extend(self.unwritten.pop_front());
                return Ok(WriteOutcome::Accepted);
            }
            Answer::Status(CONFLICT, _) => return self.count_conflict(),
            Answer::Status(NOT_FOUND, _) if write.action != Action::Create => {
                return self.count_conflict();
            }
            Answer::Status(status, why) => (code_of(status), why, status >= FIRST_SERVER_ERROR),
            Answer::Failed(why) => (Code::ClusterUnavailable, why, true),
        };
        // The server and its webhooks quote what they refuse.
        let writes = self.writes.iter().flatten();
        let sent: Vec<Manifest> = writes
            .map(|write| Manifest::from_value(&write.object))
            .collect();
        let why = MaskedValues::of_objects(&sent).removed_from(&why);
        let mut message = format!("cannot {write}: {why}");
        if may_be_made && !is_dry_run {
            message.push_str("; the server may have made this write all the same");
            self.is_unsure = true;
        }
        Err(self.failure(code, message))
    }

    fn count_conflict(&mut self) -> Result<WriteOutcome, Findings> {
        (self.writes, self.conflicts) = (None, self.conflicts + 1);
        if self.conflicts < MOST_ATTEMPTS {
            return Ok(WriteOutcome::Conflict);
        }
        Err(self.failure(
            Code::ClusterUnavailable,
            "someone else keeps changing these objects",
        ))
    }

    pub fn failure(&self, code: Code, message: impl Into<String>) -> Findings {
        let help = if self.has_written() {
            RUN_AGAIN
        } else {
            "nothing was written"
        };
        Report::refusal(code, message, help).finish(&[])
    }

    /// The plan of a run that has stopped early: what it has written, and what is pending.
    pub fn stopped_by(&mut self, why: Findings) -> Plan {
        let mut plan = std::mem::take(&mut self.plan);
        plan.pending.splice(..0, self.unwritten.drain(..));
        plan.next_step = Some(RUN_AGAIN.into());
        let (errors, warnings): (Vec<_>, Vec<_>) = why.into_iter().partition(Finding::is_error);
        plan.findings
            .extend_with_new(warnings.into_iter().chain(errors));
        plan
    }
}

fn code_of(status: u16) -> Code {
    match status {
        NOT_FOUND => Code::NotFound,
        FORBIDDEN => Code::Forbidden,
        BAD_REQUEST | UNPROCESSABLE => Code::InvalidValue,
        _ => Code::ClusterUnavailable,
    }
}
