//! Values that have no typed key, and whether they reach the chart as they were written.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value};

use super::exposure::find_in_values;
use crate::base::decode::{Decode, Decoder, Dialect, InvalidValue, Outline};
use crate::base::findings::{Code, Findings, Report, redact};
use crate::base::yaml::{At, Data, JsonPaths, Node, Path, PathStep, Span, Typed, type_as_helm};
use crate::model::contract::AnyMap;
use crate::model::names::FreeText;

const DEEPEST: usize = 32;
/// YAML allows 1024 characters in a key, and one character may take six to write.
const LONGEST_KEY: usize = 160;

/// Chart values that have no typed key, for a chart that is newer than this library.
///
/// They cannot override a typed key. In a file, their bare scalars have the types that Helm gives
/// them. [`Request::check`](crate::request::Request::check) warns of what looks wrong in them.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::request::ExtraValues;
/// use serde_json::json;
///
/// let extra = ExtraValues::try_from(json!({"pool": {"capacityType": "spot"}}))?;
/// assert_eq!(extra.as_value()["pool"]["capacityType"], "spot");
/// assert!(ExtraValues::try_from(json!("no map")).is_err());
/// # Ok::<(), gpu_pool_composer::Findings>(())
/// ```
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct ExtraValues {
    values: Value,
    /// The same with its spelling and positions, which the warnings need.
    #[serde(skip)]
    written: Node,
}

impl ExtraValues {
    /// The values, which are a JSON object.
    pub fn as_value(&self) -> &Value {
        &self.values
    }

    /// What `all` has and `typed` lacks.
    pub(crate) fn left_over(all: &Value, typed: &Value) -> Option<Self> {
        left_over(all, typed)?.try_into().ok()
    }

    /// Masks what looks like a credential, for a result that may end up in a log.
    pub(crate) fn mask_credentials(&mut self) {
        for found in find_in_values(&self.values).drafts() {
            // A path into a list would not do, since `put` makes only maps.
            let outside_lists = found.path.iter().map_while(|step| match step {
                PathStep::Key(key) => Some(key),
                PathStep::Index(_) => None,
            });
            let path = outside_lists.fold(Path::ROOT, |path, key| path.key(key));
            self.values.put(&path, redact::REDACTED.into());
        }
        self.written = Node::from_value(&self.values, Span::default());
    }

    /// Adds what `values` lacks.
    pub(crate) fn add_to(&self, values: &mut Value) {
        add_missing(&self.values, values);
    }

    /// Refuses credentials, and warns of values that Helm would read differently than they look.
    pub(super) fn check_content(&self, at: &At<'_>, report: &mut Report) {
        let mut found = find_in_values(&self.values);
        let mut surprises = Report::default();
        warn_of_surprises(&self.written, &At::ROOT, 0, &mut surprises);
        found.append_elsewhere(surprises);
        report.append(found.rebased(|path| Path::from(at).join(path)));
    }
}

fn left_over(all: &Value, typed: &Value) -> Option<Value> {
    let mut rest = Map::new();
    for (key, value) in all.as_object()? {
        let kept = match typed.get(key) {
            Some(typed) => left_over(value, typed),
            None => Some(value.clone()),
        };
        if let Some(kept) = kept {
            rest.insert(key.clone(), kept);
        }
    }
    (!rest.is_empty()).then_some(rest.into())
}

fn add_missing(extra: &Value, values: &mut Value) {
    let (Value::Object(extra), Value::Object(values)) = (extra, values) else {
        return;
    };
    for (key, value) in extra {
        values
            .entry(key)
            .and_modify(|present| add_missing(value, present))
            .or_insert_with(|| value.clone());
    }
}

/// Refuses what would not reach the cluster.
fn refuse_unsendable(node: &Node, at: &At<'_>, depth: usize, decoder: &mut Decoder) {
    if depth > DEEPEST {
        let invalid = InvalidValue::new(
            Code::InputLimit,
            "the values are nested more than 32 levels deep",
            "flatten them",
        );
        decoder.refuse(invalid, at, node.span);
        return;
    }
    if matches!(&node.data, Data::Bare(text) if type_as_helm(text) == Typed::NotFinite) {
        let invalid = InvalidValue::new(
            Code::WrongType,
            "JSON has no such number",
            "put it in double quotes",
        );
        decoder.refuse(invalid, at, node.span);
    }
    if node.is_inexact_integer() {
        decoder.refuse(InvalidValue::inexact_integer(), at, node.span);
    }
    if let Some(text) = node.text() {
        decoder.accept(text.parse::<FreeText>(), node, at);
    }
    for (index, item) in node.items().iter().enumerate() {
        refuse_unsendable(item, &at.index(index), depth + 1, decoder);
    }
    for entry in node.entries() {
        if !is_sendable_key(&entry.key) {
            let help = "use a key of at most 160 characters that is not `<<` and holds no control \
                        character";
            let invalid = InvalidValue::new(
                Code::UnsafeText,
                "this key would not reach the cluster",
                help,
            );
            decoder.refuse_key(invalid, entry, at);
        }
        refuse_unsendable(&entry.value, &at.key(&entry.key), depth + 1, decoder);
    }
}

fn is_sendable_key(key: &str) -> bool {
    key != "<<" && key.chars().count() <= LONGEST_KEY && key.parse::<FreeText>().is_ok()
}

fn warn_of_surprises(node: &Node, at: &At<'_>, depth: usize, report: &mut Report) {
    if depth > DEEPEST {
        return;
    }
    if let Some(surprise) = surprise_in_scalar(node) {
        surprise.report(at, report).at(node.span).lower();
    }
    for (index, item) in node.items().iter().enumerate() {
        warn_of_surprises(item, &at.index(index), depth + 1, report);
    }
    for entry in node.entries() {
        warn_of_surprises(&entry.value, &at.key(&entry.key), depth + 1, report);
    }
}

fn surprise_in_scalar(node: &Node) -> Option<InvalidValue> {
    if node.is_null() {
        let message =
            "null removes the chart's default, unless Pulumi or a client-side apply drops it first";
        return Some(InvalidValue::new(
            Code::ExplicitNull,
            message,
            "give a value, or leave it out",
        ));
    }
    let Data::Bare(written) = &node.data else {
        return None;
    };
    let read = node.to_value();
    if read.as_f64().is_some_and(|number| number.abs() >= 1e6) {
        let message = "a chart prints a number of a million or more like `1e+06`";
        return Some(InvalidValue::new(
            Code::DoubtfulValue,
            message,
            "put it in double quotes if the chart allows text",
        ));
    }
    let spelling = read.to_string();
    if !read.is_string() && spelling != **written {
        // The number is not named, since it may be a password.
        let (message, help) = if read.is_number() {
            (
                "Helm reads this as a number, and loses its spelling".into(),
                "write the number in its plainest form, or put it in double quotes",
            )
        } else {
            (
                format!("Helm reads this as {spelling}"),
                "write that, or put it in double quotes",
            )
        };
        return Some(InvalidValue::new(Code::DoubtfulValue, message, help));
    }
    None
}

impl Decode for ExtraValues {
    const OUTLINE: Outline = Outline::Untyped;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        let AnyMap(values) = decoder.decode(node, at)?;
        refuse_unsendable(node, at, 0, decoder);
        Some(Self {
            values,
            written: node.clone(),
        })
    }

    fn placeholder(_: &str) -> Self {
        Self {
            values: Map::new().into(),
            written: Node::map(Vec::new(), Span::default()),
        }
    }
}

/// Takes a JSON object. It is refused if it is too deep, or has a key or text that would not reach
/// the cluster.
impl TryFrom<Value> for ExtraValues {
    type Error = Findings;

    fn try_from(values: Value) -> Result<Self, Findings> {
        let written = Node::from_value(&values, Span::default());
        let mut decoder = Decoder::new(Dialect::REQUEST);
        decoder.decode::<Self>(&written, &At::ROOT);
        decoder.report.conclude(&[])?;
        Ok(Self { values, written })
    }
}

impl PartialEq for ExtraValues {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

// Any of these values may be a credential.
impl fmt::Debug for ExtraValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtraValues").finish_non_exhaustive()
    }
}

impl JsonSchema for ExtraValues {
    fn schema_name() -> Cow<'static, str> {
        "ExtraValues".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        AnyMap::json_schema(generator)
    }
}
