//! Values that have no typed key.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

use crate::contract::{AnyMap, Contract, Key, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS};
use crate::findings::{Code, Findings, is_credential, nearest};
use crate::names::{FreeText, Triple};
use crate::record::{Dialect, InvalidValue, Read, Reader};
use crate::yaml::{At, Data, Lookup, Node, Span, Typed, child_path, is_within, type_as_helm};

const DEEPEST: usize = 32;
/// YAML allows 1024 characters in a key, and one character may take six to write.
const LONGEST_KEY: usize = 160;

/// Chart values that have no typed key, for a chart newer than this library. They cannot override a typed key.
///
/// Make them from a JSON object with `try_from`. In a file, their bare scalars have the types that Helm gives them.
#[derive(Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct ExtraValues(Value);

impl ExtraValues {
    /// The values, which are a JSON object.
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    /// Adds what `values` lacks.
    pub(crate) fn add_to(&self, values: &mut Value) {
        fn add(extra: &Value, values: &mut Value) {
            let Some((extra, values)) = extra.as_object().zip(values.as_object_mut()) else { return };
            for (key, value) in extra {
                values.entry(key).and_modify(|present| add(value, present)).or_insert_with(|| value.clone());
            }
        }
        add(&self.0, values);
    }

    /// Whether a path into a pool's values leads into these rather than to a typed key.
    pub(super) fn sets(&self, path: &str) -> bool {
        self.0.at(path).is_some() && !path.is_empty() && !is_typed(path) && !is_block(path)
    }

    pub(super) fn check_for_pool(&self, contract: &Contract, at: &At<'_>, findings: &mut Findings) {
        self.check(at, findings, &|path, value| match (path, contract.version) {
            _ if is_block(path) && value.is_object() => Place::Shared,
            _ if is_block(path) || is_typed(path) => Place::Typed,
            _ if UNUSED_TEXT_KEYS.contains(&path) && !value.is_string() => Place::Mistyped("text"),
            _ if UNUSED_MAP_KEYS.contains(&path) && !value.is_object() => Place::Mistyped("a map"),
            _ if UNUSED_TEXT_KEYS.contains(&path) || UNUSED_MAP_KEYS.contains(&path) => Place::Free,
            (_, Some(version)) if !contract.is_beyond_knowledge() => {
                let (block, key) = path.rsplit_once('.').unwrap_or(("", path));
                let siblings = Key::ALL
                    .iter()
                    .filter_map(|known| known.path().strip_prefix(block)?.trim_start_matches('.').split('.').next());
                // The chart's schema leaves `cluster` open.
                let is_open = contract.may_be_fork || block == "cluster" || path.starts_with("cluster[");
                if is_open && nearest(key, siblings).is_none() { Place::Free } else { Place::Closed(version) }
            }
            _ => Place::Free,
        });
    }

    /// `composed` are the values that the typed keys give.
    pub(crate) fn check_beside(&self, composed: &Value, at: &At<'_>, findings: &mut Findings) {
        self.check(at, findings, &|path, value| match composed.at(path) {
            Some(Value::Object(_)) if value.is_object() => Place::Shared,
            Some(_) => Place::Typed,
            None => Place::Free,
        });
    }

    fn check(&self, at: &At<'_>, findings: &mut Findings, place_of: &dyn Fn(&str, &Value) -> Place) {
        let mut pending = vec![(String::new(), at.to_string(), &self.0)];
        let mut has_free_keys = false;
        while let Some((parent, shown_parent, map)) = pending.pop() {
            for (key, value) in map.as_object().into_iter().flatten() {
                let (path, shown) = (child_path(&parent, key), child_path(&shown_parent, key));
                match place_of(&path, value) {
                    Place::Shared => pending.push((path, shown, value)),
                    Place::Free => has_free_keys = true,
                    Place::Typed => {
                        let message = "this key has a typed setting, which is checked";
                        findings.error(Code::ExtraValuesOverride, shown, message).help("use that setting instead");
                    }
                    Place::Mistyped(expected) => {
                        findings
                            .error(Code::WrongType, shown, format!("expected {expected}"))
                            .help("no template reads this key: remove it");
                    }
                    Place::Closed(version) => {
                        let help = format!("`extraValues` is for charts newer than {}", Contract::NEWEST);
                        findings
                            .error(Code::KeyNotInChart, shown, format!("chart {version} has no such key"))
                            .help(help);
                    }
                }
            }
        }
        if has_free_keys {
            findings
                .warning(Code::ExtraValuesUnchecked, at, "these values were not checked against the chart")
                .help("`gpu-pool pin` checks them against the chart's own schema");
        }
    }
}

enum Place {
    /// A map that holds typed keys and may take others.
    Shared,
    Typed,
    Free,
    /// The chart's schema wants this instead.
    Mistyped(&'static str),
    /// This chart version's schema refuses the key.
    Closed(Triple),
}

fn is_typed(path: &str) -> bool {
    Key::ALL.iter().any(|key| is_within(path, key.path()))
}

fn is_block(path: &str) -> bool {
    Key::ALL.iter().any(|key| key.path() != path && is_within(key.path(), path))
}

fn check_tree(node: &Node, at: &At<'_>, depth: usize, reader: &mut Reader) {
    let mut refuse = |code, message: &str, help: &str, is_doubt| {
        reader.refuse(InvalidValue::new(code, message, help), at, node.span).soften_if(is_doubt);
    };
    match &node.data {
        _ if depth > DEEPEST => {
            return refuse(Code::InputLimit, "the values are nested over 32 deep", "flatten them", false);
        }
        _ if node.is_null() => {
            let message = "null removes the chart's default, unless a client-side apply drops the null first";
            refuse(Code::ExplicitNull, message, "give a value, or leave the key out", true);
        }
        Data::Bare(text) => match type_as_helm(text) {
            Typed::NotFinite => refuse(Code::WrongType, "JSON has no such number", "put it in double quotes", false),
            Typed::Text => {}
            _ if node.to_value().as_f64().is_some_and(|number| number.abs() >= 1e6) => {
                let message = "a chart prints a number of a million or more like `1e+06`";
                refuse(Code::DoubtfulValue, message, "put it in double quotes if the chart allows text", true);
            }
            _ if node.to_value().to_string().as_str() != &**text => {
                let message = format!("Helm reads this as {}", node.to_value());
                refuse(Code::DoubtfulValue, &message, "write that, or put it in double quotes", true);
            }
            _ => {}
        },
        _ => {}
    }
    if let Some(text) = node.text() {
        reader.accept(text.parse::<FreeText>(), node, at);
    }
    node.items()
        .iter()
        .enumerate()
        .for_each(|(index, item)| check_tree(item, &At::Index(at, index), depth + 1, reader));
    for entry in node.entries() {
        if &*entry.key == "<<" || entry.key.chars().count() > LONGEST_KEY || entry.key.parse::<FreeText>().is_err() {
            let help = "use a key of at most 160 characters that is not `<<` and holds no control character";
            reader.refuse_key(
                InvalidValue::new(Code::UnsafeText, "this key would not reach the cluster", help),
                entry,
                at,
            );
        }
        let at = At::Key(at, &entry.key);
        if !is_credential(
            &entry.key,
            entry.value.text().filter(|text| !text.is_empty() && !matches!(*text, "true" | "false")),
        ) {
            check_tree(&entry.value, &at, depth + 1, reader);
            continue;
        }
        let invalid = InvalidValue::new(
            Code::CredentialExposed,
            "this looks like a credential, and is written in clear",
            "put it into a Secret, and refer to that",
        );
        reader.refuse(invalid, &at, entry.key_span).soften_if(true);
    }
}

impl Read for ExtraValues {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        let AnyMap(values) = reader.read(node, at)?;
        check_tree(node, at, 0, reader);
        Some(Self(values))
    }

    fn stand_in(_: &str) -> Self {
        Self(AnyMap::stand_in("").0)
    }
}

impl TryFrom<Value> for ExtraValues {
    type Error = Findings;

    fn try_from(values: Value) -> Result<Self, Findings> {
        let mut reader = Reader::new(Dialect::REQUEST);
        reader.read::<Self>(&Node::from_value(&values, Span::default()), &At::ROOT);
        reader.findings.finished(&[]).into_result().map(|_| Self(values))
    }
}

// There is no telling which of these values is a credential.
impl std::fmt::Debug for ExtraValues {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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
