//! Merges a release's values as Flux does: `valuesFrom` in the order of its list, then the inline
//! values.

use serde_json::Value;

use super::config::Content;
use super::helm_release::ValuesEntry;
use super::index::Index;
use super::{ConfigMapView, HelmReleaseView, Manifest, SecretView, View};
use crate::decode::{Decoder, Dialect, Field, UnknownKeys};
use crate::findings::{Code, Draft, Report, quoted};
use crate::request::{ValuesKind, ValuesReference};
use crate::yaml::{At, Node, Path, Span, parse};

const MOST_TARGET_KEYS: usize = 32;

/// One entry of `valuesFrom`, and what became of it.
pub(crate) struct ValuesInput {
    pub reference: ValuesReference,
    /// The object that it names, if that was seen.
    pub object: Option<Manifest>,
    /// Whether all that it contributes is in the merged values.
    pub is_merged: bool,
}

pub(crate) struct MergedValues {
    /// The values, as far as they were seen.
    pub values: Node,
    pub inputs: Vec<ValuesInput>,
    /// What went wrong on the way. These findings are located already.
    pub faults: Report,
}

impl MergedValues {
    /// The values of any HelmRelease, given the objects that it refers to.
    pub fn of(release: &HelmReleaseView, objects: &[Manifest]) -> Self {
        Self::through(release, &Index::new(objects, &[]))
    }

    pub(super) fn through(release: &HelmReleaseView, index: &Index<'_>) -> Self {
        // A newer Flux has more keys in a reference.
        let mut decoder = Decoder::new(Dialect {
            unknown_keys: UnknownKeys::AllowedUnlessMisspelt,
            ..release.dialect()
        });
        let inline = inline_values(release, &mut decoder);
        let mut values = Node::map(Vec::new(), release.node.locate(HelmReleaseView::VALUES));
        let mut inputs = Vec::new();
        let list = At::Start(HelmReleaseView::VALUES_FROM);
        for (position, entry) in release.values_from().enumerate() {
            let at = list.index(position);
            let Some(reference) = decode_reference(&entry, inline, &at, &mut decoder) else {
                continue;
            };
            let object = index.find(
                reference.kind().object_kind(),
                release.namespace(),
                reference.name().as_str(),
                release,
            );
            let layer = Layer {
                reference: &reference,
                entry,
                at,
                dialect: release.dialect(),
            };
            let contribution = layer.read(object.as_ref(), &mut decoder.report);
            if let Contribution::Values(layer) = &contribution {
                values = values.merged(layer);
            }
            let is_merged = !matches!(contribution, Contribution::Unknown);
            inputs.push(ValuesInput {
                reference,
                object,
                is_merged,
            });
        }
        if let Some(inline) = inline {
            values = values.merged(inline);
        }
        Self {
            values,
            inputs,
            faults: release.locate(decoder.report),
        }
    }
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
    let reference: ValuesReference = decoder.decode(entry.0, at)?;
    reference.kind.get()?;
    if let (Some(inline), Some(_)) = (inline, reference.target_path()) {
        reference.check_target(&inline.to_value(), at, &mut decoder.report);
    }
    Some(reference)
}

/// What one entry of `valuesFrom` adds to the values.
enum Contribution {
    Values(Node),
    Nothing,
    Unknown,
}

/// One entry of `valuesFrom`, while it is being read.
struct Layer<'a> {
    reference: &'a ValuesReference,
    entry: ValuesEntry<'a>,
    at: At<'a>,
    dialect: Dialect,
}

impl Layer<'_> {
    fn read(&self, object: Option<&Manifest>, report: &mut Report) -> Contribution {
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
            None if self.reference.optional.is_on() => Contribution::Nothing,
            None => {
                let message = format!("{} has no key {}", self.object_name(), quoted(key));
                report
                    .error(Code::MissingKey, self.at, message)
                    .help("correct `valuesKey`");
                Contribution::Unknown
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

    fn not_seen(&self, why: &str, report: &mut Report) -> Contribution {
        let message = format!("{} {why}, so its values were not seen", self.object_name());
        report
            .warning(Code::ValuesNotAtHand, self.at, message)
            .help("give it as well to have them checked");
        Contribution::Unknown
    }

    fn interpret(&self, content: &Content, report: &mut Report) -> Contribution {
        if self.dialect.has_variables && content.text.trim_start().starts_with("${") {
            return Contribution::Unknown;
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
                .help("quote the content, or refer to a whole values document");
            return Contribution::Unknown;
        };
        if target.has_index || target.keys.len() > MOST_TARGET_KEYS {
            return Contribution::Unknown;
        }
        let mut node = Node::from_value(&value, content.span);
        for key in target.keys.iter().rev() {
            node = node.nested_under(key);
        }
        Contribution::Values(node)
    }

    fn as_document(&self, content: &Content, report: &mut Report) -> Contribution {
        match parse(&content.text, Span::default()).as_deref() {
            Ok([]) => return Contribution::Values(Node::map(Vec::new(), content.span)),
            Ok([document, ..]) if document.is_map() => {
                return Contribution::Values(document.embedded_at(content.span));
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
        Contribution::Unknown
    }
}

/// Types text as Helm types the value in `key=value`. A bare comma would start the next pair, so it
/// gives `None`.
fn as_set_value(text: &str) -> Option<Value> {
    if let Some(items) = between(text, '{', '}') {
        return items
            .split(',')
            .map(|item| as_set_value(item.trim_start_matches('{')))
            .collect();
    }
    if let Some(quoted) = between(text, '"', '"').or(between(text, '\'', '\'')) {
        return Some(quoted.into());
    }
    if text.replace("\\,", "").contains(',') {
        return None;
    }
    if let Ok(boolean) = text.to_ascii_lowercase().parse::<bool>() {
        return Some(boolean.into());
    }
    match text.parse::<i64>() {
        Ok(number) if text == "0" || !text.starts_with('0') => Some(number.into()),
        _ => Some(text.replace("\\,", ",").into()),
    }
}

fn between(text: &str, first: char, last: char) -> Option<&str> {
    text.strip_prefix(first)?.strip_suffix(last)
}
