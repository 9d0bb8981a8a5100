//! Merges `valuesFrom` as Flux does: in the order of the list, then the inline values.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::Manifest;
use super::releases::Index;
use crate::findings::{Code, Finding, Findings, quoted};
use crate::record::{Dialect, Reader, Slot};
use crate::request::{ValuesKind, ValuesReference};
use crate::yaml::{At, Entry, Node, Origin, Span, parse};

const MOST_TARGET_KEYS: usize = 32;

/// One entry of `valuesFrom`.
pub(crate) struct Input {
    pub reference: ValuesReference,
    pub object: Option<Manifest>,
    /// Whether its content is in the merged values.
    pub is_merged: bool,
}

pub(super) fn merge(release: &Manifest, index: &Index<'_>, faults: &mut Findings) -> (Node, Vec<Input>) {
    // A newer Flux has more keys in a reference.
    let mut reader = Reader::new(Dialect { tolerates: |_, is_slip| !is_slip, ..release.dialect() });
    let inline = release.node.at("spec.values").filter(|inline| {
        reader.dialect.is_placeholder(inline) || reader.entries(inline, &At::Path("spec.values")).is_some()
    });
    let mut merged = Node::map(Vec::new(), release.node.locate("spec.values"));
    let mut inputs = Vec::new();
    for (position, node) in release.node.items_at("spec.valuesFrom").iter().enumerate() {
        let at = At::Index(&At::Path("spec.valuesFrom"), position);
        let Some(reference) =
            reader.read::<ValuesReference>(node, &at).filter(|reference| reference.kind.get().is_some())
        else {
            continue;
        };
        if let Some(inline) = inline.filter(|_| reference.target_path().is_some()) {
            reference.check_target(&inline.to_value(), &at, &mut reader.findings);
        }
        let object = index.find(reference.kind().as_str(), release.namespace(), reference.name().as_str(), release);
        let named = format!("{} {}", reference.kind(), quoted(reference.name().as_str()));
        let mut is_merged = true;
        match object.filter(|object| !object.is_encrypted()).map(|object| content(object, &reference)) {
            Some(Some((text, span))) => match values(&text, span, &reference, node, release.dialect()) {
                Ok(Some(values)) => merged = merged.merged(&values),
                Ok(None) => is_merged = false,
                Err(mut fault) => {
                    let place = if fault.path.is_empty() { at.to_string() } else { format!("{at}.{}", fault.path) };
                    (fault.path, fault.message, is_merged) = (place, format!("{named}: {}", fault.message), false);
                    reader.findings.push(*fault);
                }
            },
            Some(None) if reference.optional() == Some(&true) => {}
            Some(None) => {
                is_merged = false;
                let message = format!("{named} has no key {}", quoted(reference.key()));
                reader.findings.error(Code::MissingKey, at, message).help("correct `valuesKey`");
            }
            None => {
                is_merged = false;
                let why = if object.is_some() { "is encrypted" } else { "is not among the files" };
                let message = format!("{named} {why}, so its values were not seen");
                reader
                    .findings
                    .warning(Code::ValuesNotAtHand, at, message)
                    .help("give it as well to have them checked");
            }
        }
        inputs.push(Input { reference, object: object.cloned(), is_merged });
    }
    faults.append(release.place(reader.findings));
    (inline.map_or_else(|| merged.clone(), |inline| merged.merged(inline)), inputs)
}

/// The text under the reference's key, and where it stands.
fn content(object: &Manifest, reference: &ValuesReference) -> Option<(String, Span)> {
    let field = |name: &str| object.node.get(name)?.get(reference.key());
    let plain = |node: &Node, origin| Some((node.text().unwrap_or_default().to_owned(), Span { origin, ..node.span }));
    match (reference.kind(), field("stringData"), field("data")) {
        (ValuesKind::ConfigMap, _, data) => plain(data?, Origin::ConfigMap),
        (ValuesKind::Secret, Some(text), _) => plain(text, Origin::Secret),
        (ValuesKind::Secret, None, data) => {
            let (encoded, span) = plain(data?, Origin::Secret)?;
            Some((decode(&encoded).unwrap_or(encoded), Span { is_block: false, ..span }))
        }
    }
}

/// The text of an entry of a Secret's `data`.
pub(crate) fn decode(encoded: &str) -> Option<String> {
    String::from_utf8(STANDARD.decode(encoded.replace(['\n', '\r'], "")).ok()?).ok()
}

/// The values that the text stands for, or `None` if they cannot be told.
fn values(
    text: &str,
    span: Span,
    reference: &ValuesReference,
    written: &Node,
    dialect: Dialect,
) -> Result<Option<Node>, Box<Finding>> {
    let fault = |path: &str, message: &str, help: &str| {
        Box::new(Findings::default().error(Code::InvalidValue, path, message).help(help).clone())
    };
    if dialect.placeholders && text.trim_start().starts_with("${") {
        return Ok(None);
    }
    let Some((keys, has_index)) = reference.target_keys() else {
        let documents = parse(text, Span::default()).map_err(|error| {
            let span = Node { span: error.span, ..Node::default() }.embedded_at(span).span;
            Box::new(Finding { span: Some(span), help: None, ..error.into() })
        })?;
        return match documents.first() {
            Some(document) if !document.is_map() => {
                Err(fault("", "its values are not a map", "write `key: value` pairs, or use `targetPath`"))
            }
            document => {
                Ok(Some(document.map_or_else(|| Node::map(Vec::new(), span), |document| document.embedded_at(span))))
            }
        };
    };
    let value = if written.is_on("literal") { Some(text.into()) } else { as_set_flag(text) };
    let help = "quote the content, or refer to a whole values document";
    let value =
        value.ok_or_else(|| fault("targetPath", "Flux reads the content as `--set` does, and it has a comma", help))?;
    let nest =
        |value: Node, key: &String| Node::map(vec![Entry { key: key.as_str().into(), key_span: span, value }], span);
    Ok((!has_index && keys.len() <= MOST_TARGET_KEYS)
        .then(|| keys.iter().rev().fold(Node::from_value(&value, span), nest)))
}

fn as_set_flag(text: &str) -> Option<Value> {
    let unquoted = ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote));
    if let Some(items) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        return items.split(',').map(|item| as_set_flag(item.trim_start_matches('{'))).collect();
    }
    match unquoted {
        Some(text) => Some(text.into()),
        None if text.replace("\\,", "").contains(',') => None,
        None if let Ok(value) = text.to_ascii_lowercase().parse::<bool>() => Some(value.into()),
        None if let (Ok(number), true) = (text.parse::<i64>(), text == "0" || !text.starts_with('0')) => {
            Some(number.into())
        }
        None => Some(text.replace("\\,", ",").into()),
    }
}
