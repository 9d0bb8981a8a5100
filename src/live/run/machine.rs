//! Chooses each step of a live call: read, pull, decide, try, write, wait, and decide again.

use std::fmt;
use std::time::{Duration, SystemTime};

use super::reading::Reading;
use super::round::Finish;
use super::writing::{WriteOutcome, Writing};
use super::{Answer, Context, Reply, Round, Step};
use crate::base::findings::{Code, Findings, Report};
use crate::compose::pin::ChartQuery;
use crate::live::observed::{Observations, Stop};
use crate::live::{Arguments, FoundCluster, PulledChart, Read, WorkloadAccess};

const POLL: Duration = Duration::from_secs(1);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);
/// Something that puts an object back at once must not keep a deletion going for ever.
const MOST_ROUNDS_WITH_WRITES: usize = 16;
const DEADLINE: &str = "the deadline has passed";

/// The faults of a tool's arguments that show without a cluster.
type CheckArguments = fn(&Arguments) -> Findings;
type Decide<T> = Box<dyn FnMut(&Context<'_>) -> Result<Round<T>, Stop> + Send>;

/// One live call in progress. It does no I/O: [`next`](Self::next) says what to do, and takes the
/// outcome. The [module](crate::live) shows that loop.
///
/// Every write is first tried as a server-side dry run. After a conflict, the run reads and decides
/// again, up to eight times. If it stops after a write, for whatever reason, its result is
/// *partial*: it lists what was written and what is pending, and has the error among its findings.
/// The same call then goes on from there.
#[must_use = "a run does nothing until its steps are carried out"]
pub struct Run<T> {
    decide: Decide<T>,
    /// That of the latest decision.
    finish: Option<Finish<T>>,
    /// If the call is a tool's, its arguments.
    tool: Option<(Arguments, CheckArguments)>,
    /// Whether it decides again after each round, until nothing is left to do.
    repeats: bool,
    rounds_with_writes: usize,
    is_dry_run: bool,
    timeout: Duration,
    reading: Reading,
    writing: Writing,
    charts: Vec<PulledChart>,
    awaited: Awaited,
}

/// The reply that the last step calls for.
enum Awaited {
    Ready,
    Answers(Vec<Read>),
    Charts(Vec<ChartQuery>),
    Write,
    Nothing,
}

impl<T: Send + 'static> Run<T> {
    pub(crate) fn new(
        decide: impl FnMut(&Context<'_>) -> Result<Round<T>, Stop> + Send + 'static,
    ) -> Self {
        Self {
            decide: Box::new(decide),
            finish: None,
            tool: None,
            repeats: false,
            rounds_with_writes: 0,
            is_dry_run: false,
            timeout: DEFAULT_TIMEOUT,
            reading: Reading::default(),
            writing: Writing::default(),
            charts: Vec::new(),
            awaited: Awaited::Ready,
        }
    }

    pub(crate) fn read_only(
        decide: impl Fn(&Observations) -> Result<T, Stop> + Send + 'static,
    ) -> Self {
        Self::new(move |context| {
            let result = decide(context.seen)?;
            Ok(Round::new(Default::default(), |_, _| result))
        })
    }
}

impl<T> Run<T> {
    pub(crate) fn of_tool(mut self, arguments: &Arguments, check: CheckArguments) -> Self {
        self.tool = Some((arguments.clone(), check));
        self
    }

    pub(crate) fn repeating(mut self) -> Self {
        self.repeats = true;
        self
    }

    /// Says which workload cluster the caller can reach. By default that is only the management
    /// cluster, for its own pools.
    pub fn with_access(mut self, access: WorkloadAccess) -> Self {
        self.reading.seen.access = access;
        self
    }

    /// Tells it the time, since it has no clock. Only then does a status report a node that was
    /// launched long ago and has not joined.
    pub fn with_time(mut self, now: SystemTime) -> Self {
        self.reading.seen.now = Some(now);
        self
    }

    /// With [access on demand](WorkloadAccess::OnDemand), the cluster to connect to. It is known
    /// before the first step that needs it. While it is `None`, all steps are for the management
    /// cluster.
    pub fn workload_cluster(&self) -> Option<&FoundCluster> {
        self.reading.seen.workload_cluster.get()
    }

    /// In a dry run, the changes are planned and no write is asked for.
    pub fn with_dry_run(mut self, is_dry_run: bool) -> Self {
        self.is_dry_run = is_dry_run;
        self
    }

    /// Limits how long a deletion waits for Flux between its rounds, in total. The default is 15
    /// seconds.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Takes the reply to the last step, and gives the next. The first reply is [`Reply::Ready`].
    /// `elapsed` is the time since then.
    pub fn next(&mut self, reply: Reply, elapsed: Duration) -> Step<T> {
        let outcome = match self.take(reply) {
            Ok(()) => self.advance(elapsed),
            Err(failure) => Err(self.at_arguments(failure)),
        };
        outcome.unwrap_or_else(|why| Step::Done(self.stop(why)))
    }

    fn take(&mut self, reply: Reply) -> Result<(), Findings> {
        match (
            std::mem::replace(&mut self.awaited, Awaited::Nothing),
            reply,
        ) {
            (Awaited::Ready, Reply::Ready) => Ok(()),
            (Awaited::Answers(reads), Reply::Read(answers)) if reads.len() == answers.len() => {
                let mut answered = reads.into_iter().zip(answers);
                answered.try_for_each(|(read, answer)| self.reading.take(read, answer))
            }
            (Awaited::Charts(queries), Reply::Pulled(charts)) if queries.len() == charts.len() => {
                let pulled = charts.into_iter().zip(queries);
                self.charts
                    .extend(pulled.map(|(chart, query)| chart.into_answer_to(query)));
                Ok(())
            }
            (Awaited::Write, Reply::Written(answer)) => self.take_written(answer),
            (Awaited::Write, Reply::Deadline) => self.take_written(Answer::Failed(DEADLINE.into())),
            (_, Reply::Deadline) => Err(self.writing.failure(Code::ClusterUnavailable, DEADLINE)),
            _ => Err(self
                .writing
                .failure(Code::InvalidValue, "the reply does not fit the last step")),
        }
    }

    fn take_written(&mut self, answer: Answer) -> Result<(), Findings> {
        if self.writing.take(answer)? == WriteOutcome::Conflict {
            self.reading.seen.clear();
        }
        Ok(())
    }

    fn advance(&mut self, elapsed: Duration) -> Result<Step<T>, Findings> {
        loop {
            if let Some(reads) = self.reading.next_batch() {
                self.awaited = Awaited::Answers(reads.clone());
                return Ok(Step::Read(reads));
            }
            if let Some((write, dry_run)) = self.writing.next_write() {
                self.awaited = Awaited::Write;
                let write = write.clone();
                return Ok(Step::Write { write, dry_run });
            }
            let step = match self.writing.end_round() {
                Some(has_written) => self.after_round(has_written, elapsed)?,
                None => self.decide()?,
            };
            if let Some(step) = step {
                return Ok(step);
            }
        }
    }

    /// Queues what the decision asks for. Only charts make a step at once.
    fn decide(&mut self) -> Result<Option<Step<T>>, Findings> {
        self.reading.seen.take_missed();
        let context = Context {
            seen: &self.reading.seen,
            charts: &self.charts,
            is_dry_run: self.is_dry_run,
            has_written: self.writing.has_written(),
            earlier: (self.writing.rounds > 0).then_some(&self.writing.plan),
        };
        match (self.decide)(&context) {
            Ok(Round {
                mut changes,
                finish,
            }) => {
                if self.is_dry_run {
                    changes.writes.clear();
                }
                self.writing.begin_round(changes);
                self.finish = Some(finish);
            }
            Err(Stop::NeedsReads) => self.reading.queue_missed(),
            Err(Stop::NeedsCharts(queries)) => {
                self.awaited = Awaited::Charts(queries.clone());
                return Ok(Some(Step::Pull(queries)));
            }
            Err(Stop::Refused(findings)) => return Err(findings),
        }
        Ok(None)
    }

    /// `None` if the next round is decided at once.
    fn after_round(
        &mut self,
        has_written: bool,
        elapsed: Duration,
    ) -> Result<Option<Step<T>>, Findings> {
        self.reading.seen.clear();
        let is_waiting = self.writing.plan.next_step.is_some();
        if self.repeats && has_written {
            self.rounds_with_writes += 1;
            if self.rounds_with_writes < MOST_ROUNDS_WITH_WRITES {
                return Ok(None);
            }
            let message = "something keeps putting the deleted objects back";
            return Err(self.at_arguments(self.writing.failure(Code::Conflict, message)));
        }
        if is_waiting && elapsed < self.timeout {
            self.awaited = Awaited::Ready;
            return Ok(Some(Step::Sleep(POLL.min(self.timeout - elapsed))));
        }
        let plan = std::mem::take(&mut self.writing.plan);
        Ok(self
            .finish
            .take()
            .map(|finish| Step::Done(Ok(finish(plan, is_waiting)))))
    }

    /// An error means that nothing was written, so after a write the result is partial instead.
    fn stop(&mut self, why: Findings) -> Result<T, Findings> {
        match self.finish.take() {
            Some(finish) if self.writing.has_written() => {
                Ok(finish(self.writing.stopped_by(why), true))
            }
            _ => Err(why),
        }
    }

    /// Puts a failure of the cluster at a tool's argument. If no decision has checked the arguments
    /// yet, their own faults come first.
    fn at_arguments(&self, failure: Findings) -> Findings {
        let Some((arguments, check)) = &self.tool else {
            return failure;
        };
        let failure = arguments.findings(Report::default(), failure);
        match self.finish.is_none().then(|| check(arguments)) {
            Some(faults) if faults.has_errors() => {
                faults.followed_by(failure.allowing(&[Code::ClusterUnavailable]))
            }
            _ => failure,
        }
    }
}

impl<T> fmt::Debug for Run<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").finish_non_exhaustive()
    }
}
