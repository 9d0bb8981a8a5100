//! Reads single values from a tree, and keeps a report of what it refuses.

use std::sync::Arc;

use super::{Dialect, InvalidValue, Outline, Scalars};
use crate::base::findings::{Code, Draft, Report, nearest, quoted, suggestion};
use crate::base::yaml::{
    At, Data, EXACT_IN_A_FLOAT, Entry, Node, Origin, Span, Typed, type_as_helm,
};

/// A type that can be read from a tree.
pub(crate) trait Decode: Sized {
    /// Which parts of it may be shown.
    const OUTLINE: Outline;

    /// The value, or `None` if it is faulty. The decoder's report then says why.
    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self>;

    /// Fills the place of a required field that was refused, so that its record can still be
    /// checked. A record with a placeholder has an error, and so never reaches a caller.
    fn placeholder(as_written: &str) -> Self;

    /// Adds what is particular to this type to the error of a required key that is absent.
    fn explain_absence(plain: InvalidValue) -> InvalidValue {
        plain
    }

    /// Whether a null is decoded like any other value, instead of leaving the field unset.
    fn decodes_null(_null: &Node, _dialect: &Dialect) -> bool {
        false
    }

    /// Whether the key at the dotted `path` below this value was written.
    fn holds(&self, _path: &str) -> bool {
        false
    }
}

/// Gives the reason why a key that people expect does not exist.
pub(crate) type Explain = fn(&str) -> Option<InvalidValue>;

pub(crate) struct Decoder {
    pub dialect: Dialect,
    pub report: Report,
    is_among_credentials: bool,
}

/// A manifest's value, if it has no fault.
pub(crate) fn sound_value<T: Decode>(node: &Node) -> Option<T> {
    let mut decoder = Decoder::new(Dialect::MANIFEST);
    let value = decoder.decode(node, &At::ROOT)?;
    (!decoder.report.has_errors()).then_some(value)
}

impl Decoder {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            report: Report::default(),
            is_among_credentials: false,
        }
    }

    /// The value, or `None` if it is faulty or is a variable.
    pub fn decode<T: Decode>(&mut self, node: &Node, at: &At<'_>) -> Option<T> {
        if self.dialect.is_variable(node) {
            return None;
        }
        let outside = self.is_among_credentials;
        self.is_among_credentials |= const { T::OUTLINE.is_all_credentials() };
        let value = T::decode(node, at, self);
        self.is_among_credentials = outside;
        value
    }

    /// Decodes the value at `path` of `document`, if there is one.
    pub fn decode_at<T: Decode>(&mut self, document: &Node, path: &'static str) -> Option<T> {
        self.decode(document.at(path)?, &At::Start(path))
    }

    pub fn refuse(&mut self, invalid: InvalidValue, at: &At<'_>, mut span: Span) -> &mut Draft {
        if self.is_among_credentials {
            span.origin = Origin::Secret;
        }
        invalid.report(at, &mut self.report).at(span)
    }

    /// The parsed value, or `None` and a finding at `node`.
    pub fn accept<T>(
        &mut self,
        parsed: Result<T, InvalidValue>,
        node: &Node,
        at: &At<'_>,
    ) -> Option<T> {
        match parsed {
            Ok(value) => Some(value),
            Err(invalid) => {
                self.refuse(invalid, at, node.span);
                None
            }
        }
    }

    pub fn wrong_type<T>(
        &mut self,
        node: &Node,
        at: &At<'_>,
        expected: &str,
        help: &str,
    ) -> Option<T> {
        let found = match node.data {
            Data::Text(_) if self.dialect.scalars == Scalars::Parsed => "text",
            _ => type_name(node),
        };
        let message = format!("expected {expected}, found {found}");
        self.refuse(
            InvalidValue::new(Code::WrongType, message, help),
            at,
            node.span,
        );
        None
    }

    pub fn text(&mut self, node: &Node, at: &At<'_>) -> Option<Arc<str>> {
        let keeps_spelling = self.dialect.scalars == Scalars::AsWritten;
        match &node.data {
            Data::Text(text) => Some(text.clone()),
            Data::Bare(text) if !keeps_spelling && type_as_helm(text) != Typed::Text => {
                let help = self
                    .dialect
                    .help("give it as text", "put the value in double quotes");
                self.wrong_type(node, at, "text", help)
            }
            Data::Bare(text) if !text.is_empty() => Some(text.clone()),
            _ => {
                let in_file = "write one value, in quotes if it starts with punctuation";
                self.wrong_type(
                    node,
                    at,
                    "text",
                    self.dialect.help("give one value", in_file),
                )
            }
        }
    }

    /// Text that stands for a number, such as a driver branch. Losing its spelling does no harm.
    pub fn numeric_text(&mut self, node: &Node, at: &At<'_>) -> Option<Arc<str>> {
        match &node.data {
            Data::Bare(text) if self.dialect.scalars == Scalars::Parsed => Some(text.clone()),
            _ => self.text(node, at),
        }
    }

    pub fn integer(&mut self, node: &Node, at: &At<'_>) -> Option<i64> {
        let typed = match &node.data {
            Data::Bare(text) => type_as_helm(text),
            _ => Typed::Text,
        };
        let looks_octal = node
            .text()
            .is_some_and(|text| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]));
        match typed {
            Typed::Integer(_) | Typed::Float(_) if looks_octal && !self.dialect.is_for_helm() => {
                let message = "a leading zero makes a number octal to some YAML readers";
                self.refuse(
                    InvalidValue::new(Code::InvalidValue, message, "drop the zero"),
                    at,
                    node.span,
                );
                None
            }
            Typed::Integer(value) => Some(value),
            Typed::Float(value) if value.abs() >= EXACT_IN_A_FLOAT as f64 => {
                let (message, help) = ("the number is far too large", "write a smaller one");
                self.refuse(
                    InvalidValue::new(Code::OutOfRange, message, help),
                    at,
                    node.span,
                );
                None
            }
            Typed::Float(value) if value.fract() == 0.0 => Some(value as i64),
            _ => {
                let help = match node.text().map(str::parse::<i64>) {
                    Some(Ok(_)) => "give it as a number, not as text",
                    _ => "write digits only",
                };
                self.wrong_type(node, at, "a whole number", help)
            }
        }
    }

    pub fn entries<'n>(&mut self, node: &'n Node, at: &At<'_>) -> Option<&'n [Entry]> {
        if node.is_map() {
            Some(node.entries())
        } else {
            let help = self
                .dialect
                .help("give an object", "write `key: value` pairs");
            self.wrong_type(node, at, "a map", help)
        }
    }

    /// In a request, a scalar may be short for a map whose only key is `key`.
    pub fn expand_shorthand(&self, node: &Node, key: &str) -> Node {
        if self.dialect.is_for_helm() || node.text().is_none() {
            return node.clone();
        }
        node.clone().nested_under(key)
    }

    /// Refuses a key itself, rather than its value.
    ///
    /// Among credentials, a missing colon turns a password into a key. So there the path names the
    /// key only if it is plainly a misspelling.
    pub fn refuse_key(&mut self, invalid: InvalidValue, entry: &Entry, map: &At<'_>) -> &mut Draft {
        let may_be_password = self.is_among_credentials
            && nearest(&entry.key, ["username", "password", "auth"]).is_none();
        let mut span = entry.key_span;
        span.may_be_credential |= may_be_password;
        self.refuse(invalid, &map.key(&entry.key), span)
    }

    /// Without a space after the colon, a key holds its value. That may be a credential, so the
    /// finding names only the map.
    pub fn refuse_if_run_together(&mut self, entry: &Entry, map: &At<'_>, code: Code) -> bool {
        let is_run_together = entry.key.contains(':');
        if is_run_together {
            let invalid =
                InvalidValue::new(code, "a key runs into its value", "put a space after `:`");
            let mut span = entry.key_span;
            span.may_be_credential = true;
            self.refuse(invalid, &map.key(&entry.key), span);
        }
        is_run_together
    }

    /// Reports the keys of a map that are not `known`.
    pub fn unknown_keys(
        &mut self,
        entries: &[Entry],
        map: &At<'_>,
        known: &[&str],
        explain: Option<Explain>,
    ) {
        for entry in entries {
            let key = &*entry.key;
            if known.contains(&key) {
                continue;
            }
            if self.refuse_if_run_together(entry, map, Code::UnknownKey) {
                continue;
            }
            let invalid = explain.and_then(|explain| explain(key)).unwrap_or_else(|| {
                InvalidValue::new(
                    Code::UnknownKey,
                    format!("unknown key {}", quoted(key)),
                    suggestion(key, known),
                )
            });
            let is_misspelt = nearest(key, known.iter().copied()).is_some();
            if self.dialect.ignores_unknown_key(map, is_misspelt) {
                continue;
            }
            let is_allowed = self.dialect.unknown_keys.allows(map, is_misspelt);
            self.refuse_key(invalid, entry, map)
                .warn_only_if(is_allowed);
        }
    }
}

fn type_name(node: &Node) -> &'static str {
    match &node.data {
        Data::Null => "null",
        Data::Text(_) => "quoted text",
        Data::List(_) => "a list",
        Data::Map(_) => "a map",
        Data::Bare(text) => match type_as_helm(text) {
            Typed::Null => "null",
            Typed::Bool(_) => "a boolean",
            Typed::Integer(_) | Typed::Float(_) | Typed::NotFinite => "a number",
            Typed::Text => "text",
        },
    }
}

impl Decode for bool {
    const OUTLINE: Outline = Outline::Plain;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        match &node.data {
            Data::Bare(text) if let Typed::Bool(value) = type_as_helm(text) => Some(value),
            _ => decoder.wrong_type(
                node,
                at,
                "a boolean",
                "give `true` or `false`, and not as text",
            ),
        }
    }

    fn placeholder(_: &str) -> Self {
        false
    }
}

impl Decode for String {
    const OUTLINE: Outline = Outline::FreeText;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        decoder.text(node, at).map(|text| text.to_string())
    }

    fn placeholder(as_written: &str) -> Self {
        as_written.to_owned()
    }
}
