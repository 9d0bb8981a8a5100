//! Turns trees into typed values without stopping at the first fault.
//!
//! Serde cannot do this job: it stops at the first fault, has no positions, and forgets a field
//! that it refused. So a type is declared once, with one of the macros here. That gives it its
//! parser, its decoder, its serialized form, its JSON Schema and its outline, and one rule then
//! serves Rust callers and documents alike. `record.rs` has a worked example.

mod collections;
mod decoder;
mod dialect;
mod field;
mod invalid;
mod outline;
mod record;
mod scalars;
mod via_serde;

pub(crate) use collections::{List, Table};
pub(crate) use decoder::{Decode, Decoder, sound_value};
pub(crate) use dialect::{Dialect, Scalars, UnknownKeys};
pub(crate) use field::{Field, Keyed, Many, Optional, Required, report_missing};
pub use invalid::InvalidValue;
pub(crate) use outline::Outline;
pub(crate) use record::{FieldSchema, first_paragraph, getter, object_schema, record, setter};
pub(crate) use scalars::{bounded, choice, text_traits, text_type};
pub(crate) use via_serde::{deserialize, deserialize_by_decoding};
