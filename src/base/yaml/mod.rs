//! Reads users' YAML and JSON with positions, and writes both so that text stays text.

mod characters;
mod edit;
mod emit;
mod error;
mod json;
mod json_paths;
mod node;
mod ordered;
mod parse;
mod path;
mod readers;
mod scalar;
mod source;
mod tree;

pub(crate) use characters::refuse_control_characters;
pub(crate) use edit::Editor;
pub(crate) use emit::{to_json, to_value, to_yaml, to_yaml_documents};
pub(crate) use error::{ParseError, ParseErrorKind};
pub(crate) use json_paths::JsonPaths;
pub(crate) use node::{Data, Entry, Node, Origin, Span};
pub(crate) use ordered::InOrderOf;
pub(crate) use parse::{parse, parse_last};
pub(crate) use path::{At, Path, PathStep, Steps};
pub(crate) use readers::refuse_ambiguity;
pub(crate) use scalar::{EXACT_IN_A_FLOAT, Typed, is_retyped, type_as_helm};
pub use source::Source;
