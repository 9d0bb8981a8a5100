//! Hands out the reads that a decision needs, and takes in their answers.

use super::Answer;
use super::step::{FORBIDDEN, NOT_FOUND, TOO_MANY_REQUESTS, UNAUTHORIZED};
use crate::base::findings::{Code, Findings, Remedy, Report};
use crate::base::yaml::Path;
use crate::live::Read;
use crate::live::observed::Observations;
use crate::rules::disclosure::MaskedValues;

/// How many requests a caller is asked to make at the same time.
const MOST_AT_ONCE: usize = 32;

#[derive(Default)]
pub(super) struct Reading {
    pub seen: Observations,
    queued: Vec<Read>,
    /// Why the workload cluster gave no answer. It is not asked again in this run.
    outage: Option<String>,
}

impl Reading {
    /// Queues the reads that the last decision has missed.
    pub fn queue_missed(&mut self) {
        self.queued = self.seen.take_missed();
    }

    pub fn next_batch(&mut self) -> Option<Vec<Read>> {
        if let Some(why) = &self.outage {
            for read in self.queued.extract_if(.., |read| read.workload) {
                self.seen.insert_failure(read, why.clone());
            }
        }
        let size = self.queued.len().min(MOST_AT_ONCE);
        (size > 0).then(|| self.queued.drain(..size).collect())
    }

    /// A decision can do without the workload cluster, and says what it has not seen there. A
    /// failure of the management cluster ends the run.
    pub fn take(&mut self, read: Read, answer: Answer) -> Result<(), Findings> {
        let (status, why) = match answer {
            Answer::Objects(objects) => {
                self.seen.insert(read, objects);
                return Ok(());
            }
            Answer::Status(status, why) if why.is_empty() => {
                (Some(status), format!("HTTP status {status}"))
            }
            Answer::Status(status, why) => (Some(status), why),
            Answer::Failed(why) => (None, why),
        };
        let why = || MaskedValues::of_objects([]).removed_from(&why);
        match status {
            Some(NOT_FOUND) => self.seen.insert_not_found(read),
            Some(FORBIDDEN) => self.seen.insert_forbidden(read),
            _ if !read.workload => return Err(unreadable(&read, status, &why())),
            Some(UNAUTHORIZED) => {
                let why = format!(
                    "{}; the login has expired, or the cluster does not trust its issuer",
                    why()
                );
                self.seen.insert_failure(read, why);
            }
            Some(_) => self.seen.insert_failure(read, why()),
            None => {
                self.outage = Some(why());
                self.seen.insert_failure(read, why());
            }
        }
        Ok(())
    }
}

fn unreadable(read: &Read, status: Option<u16>, why: &str) -> Findings {
    let remedy = match status {
        Some(UNAUTHORIZED) => Some(Remedy::LogIn),
        Some(TOO_MANY_REQUESTS) => None,
        _ => Some(Remedy::CheckConnection),
    };
    let (status, help) = match status {
        Some(UNAUTHORIZED) => ("", "log in again"),
        Some(TOO_MANY_REQUESTS) => (
            "the server keeps answering 429 Too Many Requests: ",
            "the server is throttling this account, so try again later",
        ),
        _ => ("", "try again once the management cluster can be reached"),
    };
    let message = format!("cannot read {read}: {status}{why}");
    let mut report = Report::default();
    report
        .error(Code::ClusterUnavailable, Path::ROOT, message)
        .help(help)
        .remedy = remedy;
    report.finish(&[])
}
