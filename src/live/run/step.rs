//! What a run asks its caller to do, and what the caller replies.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use crate::base::findings::Findings;
use crate::compose::pin::ChartQuery;
use crate::live::{PulledChart, Read, Write};

pub(super) const BAD_REQUEST: u16 = 400;
pub(super) const UNAUTHORIZED: u16 = 401;
pub(super) const FORBIDDEN: u16 = 403;
pub(super) const NOT_FOUND: u16 = 404;
pub(super) const CONFLICT: u16 = 409;
pub(super) const UNPROCESSABLE: u16 = 422;
pub(super) const TOO_MANY_REQUESTS: u16 = 429;
pub(super) const FIRST_SERVER_ERROR: u16 = 500;

/// What the caller of a [`Run`](super::Run) does next.
#[derive(Debug)]
pub enum Step<T> {
    /// Make these reads at the same time, and reply with [`Reply::Read`]. There are at most 32.
    Read(Vec<Read>),
    /// Pull these charts, and reply with [`Reply::Pulled`]. Only a caller that
    /// [gives charts](crate::live::ToolInputs::charts) is asked.
    Pull(Vec<ChartQuery>),
    /// Make this write, and reply with [`Reply::Written`].
    Write {
        /// The write.
        write: Write,
        /// Whether it is only tried, as a server-side dry run.
        dry_run: bool,
    },
    /// Wait this long, and reply with [`Reply::Ready`].
    Sleep(Duration),
    /// The call is over. After an error, nothing has been written.
    Done(Result<T, Findings>),
}

/// What became of the last [`Step`].
#[derive(Debug)]
pub enum Reply {
    /// The run is to start, or the sleep is over.
    Ready,
    /// One answer for each read, in their order.
    Read(Vec<Answer>),
    /// One chart for each query, in their order.
    Pulled(Vec<PulledChart>),
    /// The answer to the write.
    Written(Answer),
    /// The caller's deadline has passed, or the call was cancelled, before the step was done.
    Deadline,
}

/// What an API server has answered to one request. The run masks its messages.
#[derive(Clone)]
pub enum Answer {
    /// Success. For a read, this is the object or the items of the list. For a write, it is empty.
    Objects(Vec<Value>),
    /// An HTTP error status, and the server's message. Report a 404 as such: for a list it means
    /// that the kind is not served, which is not the same as no items.
    Status(u16, String),
    /// No answer came, for this reason.
    Failed(String),
}

// The objects may be Secrets, and a message may quote one.
impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Objects(objects) => write!(f, "{} objects", objects.len()),
            Self::Status(status, _) => write!(f, "Status({status})"),
            Self::Failed(_) => f.write_str("Failed"),
        }
    }
}
