//! What is wrong with an input, where, and what to write instead.
//!
//! Rules write drafts into a [`Report`]. [`Report::finish`] is the only way from there to the
//! [`Findings`] that a caller sees, so each one is placed, ordered and redacted exactly once.

mod about;
mod code;
mod documents;
mod finding;
mod list;
pub(crate) mod redact;
mod remedy;
mod report;
mod wording;

pub use about::{About, NamedClaim};
pub use code::Code;
pub use finding::{Finding, Severity};
pub use list::Findings;
pub use remedy::{IMAGE_ORIGIN, Remedy};
pub(crate) use report::{Draft, Report};
pub use wording::{counted, dollars, printable};
pub(crate) use wording::{hourly, list, nearest, quoted, suggestion};
