//! `--wait`: reads the management cluster again and again, for no longer than the timeout.

use std::time::{Duration, Instant};

use gpu_pool_composer::Findings;

use crate::report::{self, Failure};

const POLL: Duration = Duration::from_secs(1);
/// The time that the last read gets, however little of the timeout is left.
const LAST_READ: Duration = Duration::from_secs(2);

/// A state that can be waited for.
pub trait Awaited {
    /// Whether there is no more to wait for, be it good or bad.
    fn is_settled(&self) -> bool;

    /// A line about each part of it.
    fn progress(&self) -> Vec<String>;
}

/// The last state that was read. It is `None` if the server never answered in time.
pub async fn wait_for<T: Awaited>(
    timeout: Duration,
    read: impl AsyncFn() -> Result<T, Findings>,
) -> Result<Option<T>, Findings> {
    let start = Instant::now();
    let time_left = || timeout.saturating_sub(start.elapsed());
    let mut last: Option<T> = None;
    loop {
        let Ok(state) = tokio::time::timeout(time_left().max(LAST_READ), read()).await else {
            report::note("the API server has not answered in time");
            return Ok(last);
        };
        let state = state?;
        if state.is_settled() || time_left().is_zero() {
            return Ok(Some(state));
        }
        let shown = last.map(|last| last.progress()).unwrap_or_default();
        for line in state.progress().iter().filter(|it| !shown.contains(it)) {
            report::note(format_args!("{:>4}s {line}", start.elapsed().as_secs()));
        }
        last = Some(state);
        tokio::time::sleep(POLL.min(time_left())).await;
    }
}

/// Says why the wait has failed.
pub fn failed(why: impl std::fmt::Display) -> Failure {
    report::note(format_args!("error: {why}"));
    Failure::Refused
}
