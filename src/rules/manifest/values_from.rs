//! Merges a release's values as Flux does: `valuesFrom` in the order of its list, then the inline
//! values.

use serde_json::Value;

use super::config::Content;
use super::helm_release::ValuesEntry;
use super::index::Index;
use super::object::SOPS;
use super::{ConfigMapView, HelmReleaseView, Manifest, SecretView, View};
use crate::base::decode::{Decoder, Dialect, Field, UnknownKeys};
use crate::base::findings::{Code, Draft, Report, quoted};
use crate::base::yaml::{At, Node, Path, Span, parse, refuse_ambiguity, refuse_control_characters};
use crate::model::request::{ValuesKind, ValuesReference};

const MOST_TARGET_KEYS: usize = 32;

/// One entry of `valuesFrom`, and what became of it.
#[derive(Clone)]
pub(crate) struct ValuesInput {
    pub reference: ValuesReference,
    /// The object that it names, if that was seen.
    pub object: Option<Manifest>,
    /// What it adds to the values, if that is known.
    pub values: Option<Node>,
}

impl ValuesInput {
    /// Whether all that it contributes is in the merged values.
    pub fn is_merged(&self) -> bool {
        self.values.is_some()
    }
}

pub(crate) struct MergedValues {
    /// The values, as far as they were seen.
    pub values: Node,
    pub inputs: Vec<ValuesInput>,
    /// The objects that an entry could name just as well as the one that was taken.
    pub other_matches: Vec<Manifest>,
    /// What went wrong on the way. These findings are located already.
    pub faults: Report,
}

impl MergedValues {
    /// The values of any HelmRelease, given the objects that it refers to.
    pub fn of(release: &HelmReleaseView, objects: &[Manifest]) -> Self {
        Self::through(release, &Index::new(objects))
    }

    pub(super) fn through(release: &HelmReleaseView, index: &Index<'_>) -> Self {
        // The check of the whole object against Flux's fields reports an unknown key.
        let mut decoder = Decoder::new(Dialect {
            unknown_keys: UnknownKeys::Ignored,
            ..release.dialect()
        });
        let inline = inline_values(release, &mut decoder);
        let (mut inputs, mut other_matches) = (Vec::new(), Vec::new());
        let list = At::Start(HelmReleaseView::VALUES_FROM);
        for (position, entry) in release.values_from().enumerate() {
            let at = list.index(position);
            let Some(reference) = decode_reference(&entry, inline, &at, &mut decoder) else {
                continue;
            };
            let found = index.find(
                reference.kind().object_kind().name(),
                release.namespace(),
                reference.name().as_str(),
                release,
            );
            let object = found.map(|found| {
                other_matches.extend(found.other_matches);
                found.object
            });
            let layer = Layer {
                reference: &reference,
                entry,
                at,
                dialect: release.dialect(),
            };
            let values = layer.read(object.as_ref(), &mut decoder.report);
            inputs.push(ValuesInput {
                reference,
                object,
                values,
            });
        }
        Self {
            values: merge(release, &inputs),
            inputs,
            other_matches,
            faults: release.locate(decoder.report),
        }
    }
}

/// The values that were seen, with the inline ones on top.
pub(super) fn merge(release: &HelmReleaseView, inputs: &[ValuesInput]) -> Node {
    let none = Node::map(Vec::new(), release.node.locate(HelmReleaseView::VALUES));
    let inline = release.inline_values();
    let inline = inline.filter(|values| values.is_map() || release.dialect().is_variable(values));
    let layers = inputs.iter().filter_map(|input| input.values.as_ref());
    layers
        .chain(inline)
        .fold(none, |values, layer| values.merged(layer))
}

fn inline_values<'a>(release: &'a HelmReleaseView, decoder: &mut Decoder) -> Option<&'a Node> {
    let inline = release.inline_values()?;
    if !decoder.dialect.is_variable(inline) {
        decoder.entries(inline, &At::Start(HelmReleaseView::VALUES))?;
    }
    Some(inline)
}

fn decode_reference(
    entry: &ValuesEntry<'_>,
    inline: Option<&Node>,
    at: &At<'_>,
    decoder: &mut Decoder,
) -> Option<ValuesReference> {
    let in_request = entry.0.with_keys(|key| key != ValuesEntry::LITERAL);
    let reference: ValuesReference = decoder.decode(&in_request, at)?;
    reference.kind.get()?;
    if let (Some(inline), Some(_)) = (inline, reference.target_path()) {
        reference.check_target(&inline.to_value(), at, &mut decoder.report);
    }
    Some(reference)
}

/// One entry of `valuesFrom`, while it is being read.
struct Layer<'a> {
    reference: &'a ValuesReference,
    entry: ValuesEntry<'a>,
    at: At<'a>,
    dialect: Dialect,
}

impl Layer<'_> {
    /// What the entry adds to the values. It is `None` if that is not known.
    fn read(&self, object: Option<&Manifest>, report: &mut Report) -> Option<Node> {
        let object = match object {
            None => return self.not_seen("is not among the files", report),
            Some(object) if object.is_encrypted() => return self.not_seen("is encrypted", report),
            Some(object) => object.clone(),
        };
        let key = self.reference.key();
        let content = match self.reference.kind() {
            ValuesKind::ConfigMap => ConfigMapView::of(object).content(key),
            ValuesKind::Secret => SecretView::of(object).content(key),
        };
        match content {
            Some(content) => self.interpret(&content, report),
            None if self.reference.optional.is_on() => {
                Some(Node::map(Vec::new(), self.entry.0.span))
            }
            None => {
                let message = format!("{} has no key {}", self.object_name(), quoted(key));
                report
                    .error(Code::MissingKey, self.at, message)
                    .help("correct `valuesKey`");
                None
            }
        }
    }

    fn object_name(&self) -> String {
        format!(
            "{} {}",
            self.reference.kind(),
            quoted(self.reference.name().as_str())
        )
    }

    fn not_seen(&self, why: &str, report: &mut Report) -> Option<Node> {
        let message = format!("{} {why}, so its values were not seen", self.object_name());
        report
            .warning(Code::ValuesNotAtHand, self.at, message)
            .help("give it as well to have them checked");
        None
    }

    fn interpret(&self, content: &Content, report: &mut Report) -> Option<Node> {
        if self.dialect.has_variables && content.text.trim_start().starts_with("${") {
            return None;
        }
        let Some(target) = self.reference.target() else {
            return self.as_document(content, report);
        };
        let value = if self.entry.is_literal() {
            Some(content.text.as_str().into())
        } else {
            as_set_value(&content.text)
        };
        let Some(value) = value else {
            let message = format!(
                "{}: Flux splits the content at each comma, as Helm does with a set value",
                self.object_name()
            );
            report
                .error(Code::InvalidValue, self.at.key("targetPath"), message)
                .help("write `\\,` for each comma, or from Flux 2.9 on, add `literal: true`");
            return None;
        };
        if target.has_index || target.keys.len() > MOST_TARGET_KEYS {
            return None;
        }
        let mut node = Node::from_value(&value, content.span);
        for key in target.keys.iter().rev() {
            node = node.nested_under(key);
        }
        Some(node)
    }

    fn as_document(&self, content: &Content, report: &mut Report) -> Option<Node> {
        let parsed = refuse_control_characters(&content.text)
            .and_then(|()| parse(&content.text, Span::default()))
            .and_then(|documents| refuse_ambiguity(&content.text, &documents).map(|()| documents));
        match parsed.as_deref() {
            Ok([]) => return Some(Node::map(Vec::new(), content.span)),
            // A generator has packed a file that Flux decrypts first.
            Ok([document, ..]) if document.get(SOPS).is_some() => {
                return self.not_seen("is encrypted", report);
            }
            Ok([document, ..]) if document.is_map() => {
                return Some(document.embedded_at(content.span));
            }
            Ok(_) => {
                let message = format!("{}: its values are not a map", self.object_name());
                report
                    .error(Code::InvalidValue, self.at, message)
                    .help("write `key: value` pairs, or use `targetPath`");
            }
            Err(error) => {
                let fault = Draft::from(error.clone());
                let message = format!("{}: {}", self.object_name(), fault.message);
                report
                    .error(fault.code, Path::from(self.at), message)
                    .at(error.span.embedded_at(content.span));
            }
        }
        None
    }
}

/// Reads text as Flux reads the value in `key=value`. Quotes only keep it from being typed.
fn as_set_value(text: &str) -> Option<Value> {
    let is_quoted = between(text, '"', '"')
        .or(between(text, '\'', '\''))
        .is_some();
    let (text, as_item): (_, fn(String) -> Value) = if is_quoted {
        (text.trim_matches(['"', '\'']), Value::from)
    } else {
        (text, typed)
    };
    match between(text, '{', '}') {
        Some(items) => Some(split_at_commas(items).into_iter().map(as_item).collect()),
        // A bare comma would start the next pair.
        None => match <[String; 1]>::try_from(split_at_commas(text)) {
            Ok([only]) => Some(as_item(only)),
            Err(_) => None,
        },
    }
}

/// A backslash keeps the next character as it is.
fn split_at_commas(text: &str) -> Vec<String> {
    let (mut parts, mut part) = (Vec::new(), String::new());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => part.extend(characters.next()),
            ',' => parts.push(std::mem::take(&mut part)),
            _ => part.push(character),
        }
    }
    parts.push(part);
    parts
}

fn typed(text: String) -> Value {
    if let Ok(boolean) = text.to_ascii_lowercase().parse::<bool>() {
        return boolean.into();
    }
    match text.parse::<i64>() {
        Ok(number) if text == "0" || !text.starts_with('0') => number.into(),
        _ => text.into(),
    }
}

fn between(text: &str, first: char, last: char) -> Option<&str> {
    text.strip_prefix(first)?.strip_suffix(last)
}
