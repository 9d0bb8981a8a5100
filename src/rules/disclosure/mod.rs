//! Decides what may be shown of an input, in an excerpt, a message or a plan.
//!
//! A value is shown only where it is known to be harmless: under a typed key that holds no
//! credential. Everything else is masked, whatever its key is called. `places.rs` says what is
//! known of each place, and `pieces.rs` applies the rule to a document. The other files each serve
//! one kind of output.

mod changes;
mod excerpt;
mod foreign;
mod masker;
mod objects;
mod pieces;
mod places;
mod tables;
mod text_set;

pub(crate) use changes::{ShownChange, shown_changes};
pub use excerpt::Excerpt;
pub(crate) use foreign::MaskedValues;
pub(crate) use masker::Masker;
pub(crate) use objects::shown_object;
pub(crate) use places::{Document, is_file_name};
