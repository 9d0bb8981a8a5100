//! Turns trees into typed values without stopping at the first fault.
//!
//! A type is declared once, with one of the macros here. That gives its parser, its reader, its
//! serialized form and its JSON Schema, so a rule serves Rust callers and documents alike.

mod collections;
mod fields;
mod invalid;
mod reader;
mod scalars;
mod slot;

pub(crate) use collections::{List, Table};
pub(crate) use fields::{accessors, describe, deserialize, deserialize_by_reading, object_schema, record};
pub use invalid::InvalidValue;
pub(crate) use reader::{Dialect, Read, Reader};
pub(crate) use scalars::{bounded, choice, text_traits, text_type};
pub(crate) use slot::{Keyed, Many, Optional, Required, Slot};
