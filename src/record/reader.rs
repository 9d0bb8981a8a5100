use std::sync::Arc;

use super::InvalidValue;
use crate::findings::{Code, Finding, Findings, nearest, quoted, suggestion};
use crate::yaml::{At, Data, Entry, Node, Origin, Span, Typed, type_as_helm};

/// A type that can be read from a tree.
pub(crate) trait Read: Sized {
    /// Whether a bare `null` in YAML is a value of this type rather than its absence.
    const TAKES_NULL: bool = false;

    /// `None` when the value is faulty, which `reader` then has on record, or cannot be known.
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self>;

    /// Fills the place of a required value that was refused. It never reaches a caller.
    fn stand_in(as_typed: &str) -> Self;

    /// Whether the key at the dotted `path` below this value was written.
    fn holds(&self, _path: &str) -> bool {
        false
    }
}

/// The conventions of the document being read.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// Bare scalars have the type that Helm and kubectl give them, instead of the one that the key takes.
    pub typed_as_helm: bool,
    /// Text may hold `${VAR}` or `{{ }}`, to be filled in later.
    pub placeholders: bool,
    /// Required keys may come from elsewhere.
    pub partial: bool,
    /// Whether an unknown key might be harmless, given the path of its map and whether it looks like a slip.
    pub tolerates: fn(&str, bool) -> bool,
}

impl Dialect {
    pub const REQUEST: Self =
        Self { typed_as_helm: false, placeholders: false, partial: false, tolerates: |_, _| false };
    pub const MANIFEST: Self = Self { typed_as_helm: true, ..Self::REQUEST };

    pub fn is_placeholder(&self, node: &Node) -> bool {
        self.placeholders && node.text().is_some_and(|text| text.contains("${") || text.contains("{{"))
    }
}

pub(crate) struct Reader {
    pub dialect: Dialect,
    pub findings: Findings,
}

impl Reader {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, findings: Findings::default() }
    }

    pub fn read<T: Read>(&mut self, node: &Node, at: &At<'_>) -> Option<T> {
        if self.dialect.is_placeholder(node) { None } else { T::read(node, at, self) }
    }

    /// Reads the value at `path` of `document`, if there is one.
    pub fn read_at<T: Read>(&mut self, document: &Node, path: &str) -> Option<T> {
        self.read(document.at(path)?, &At::Path(path))
    }

    pub fn refuse(&mut self, invalid: InvalidValue, at: &At<'_>, span: Span) -> &mut Finding {
        let origin = if is_credential(at) { Origin::Secret } else { span.origin };
        invalid.report(at, &mut self.findings).at(Span { origin, ..span })
    }

    /// The parsed value, or a finding at `node`.
    pub fn accept<T>(&mut self, parsed: Result<T, InvalidValue>, node: &Node, at: &At<'_>) -> Option<T> {
        parsed.map_err(|invalid| _ = self.refuse(invalid, at, node.span)).ok()
    }

    pub fn wrong_type<T>(&mut self, node: &Node, at: &At<'_>, expected: &str, help: &str) -> Option<T> {
        let found = match &node.data {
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
        };
        self.accept(
            Err(InvalidValue::new(Code::WrongType, format!("expected {expected}, found {found}"), help)),
            node,
            at,
        )
    }

    pub fn text(&mut self, node: &Node, at: &At<'_>) -> Option<Arc<str>> {
        match &node.data {
            Data::Text(text) => Some(text.clone()),
            Data::Bare(text) if self.dialect.typed_as_helm && type_as_helm(text) != Typed::Text => {
                self.wrong_type(node, at, "text", "put the value in double quotes")
            }
            Data::Bare(text) if !text.is_empty() => Some(text.clone()),
            _ => self.wrong_type(node, at, "text", "write one value, in quotes if it starts with punctuation"),
        }
    }

    pub fn integer(&mut self, node: &Node, at: &At<'_>) -> Option<i64> {
        let typed = if let Data::Bare(text) = &node.data { type_as_helm(text) } else { Typed::Text };
        let looks_octal = node.text().is_some_and(|text| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]));
        match typed {
            Typed::Integer(_) | Typed::Float(_) if looks_octal && !self.dialect.typed_as_helm => {
                let message = "a leading zero makes a number octal to some YAML readers";
                self.accept(Err(InvalidValue::new(Code::InvalidValue, message, "drop the zero")), node, at)
            }
            Typed::Integer(value) => Some(value),
            Typed::Float(value) if value.fract() == 0.0 => Some(value as i64),
            _ => self.wrong_type(node, at, "a whole number", "write digits only, without quotes"),
        }
    }

    pub fn entries<'n>(&mut self, node: &'n Node, at: &At<'_>) -> Option<&'n [Entry]> {
        if node.is_map() {
            Some(node.entries())
        } else {
            self.wrong_type(node, at, "a map", "write `key: value` pairs")
        }
    }

    /// In a request, a scalar may stand for a map with the one `key`.
    pub fn spelt_out(&self, node: &Node, key: &str) -> Node {
        if self.dialect.typed_as_helm || node.text().is_none() {
            return node.clone();
        }
        Node::map(vec![Entry { key: key.into(), key_span: node.span, value: node.clone() }], node.span)
    }

    /// Refuses a key itself. Among credentials, a slip of punctuation makes a key of a password, so it goes unnamed.
    pub fn refuse_key(&mut self, invalid: InvalidValue, entry: &Entry, parent: &At<'_>) -> &mut Finding {
        let is_misspelt = nearest(&entry.key, ["username", "password", "auth"]).is_some();
        let at = if is_credential(parent) && !is_misspelt { *parent } else { At::Key(parent, &entry.key) };
        self.refuse(invalid, &at, entry.key_span)
    }

    /// Reports the keys of a map that are not `known`.
    pub fn unknown_keys(&mut self, entries: &[Entry], at: &At<'_>, known: &[&str], explain: Explain) {
        for entry in entries.iter().filter(|entry| !known.contains(&&*entry.key)) {
            if entry.key.contains(':') {
                let invalid = InvalidValue::new(Code::UnknownKey, "a key runs into its value", "put a space after `:`");
                self.refuse(invalid, at, entry.key_span);
                continue;
            }
            let invalid = explain(&entry.key).unwrap_or_else(|| {
                let message = format!("unknown key {}", quoted(&entry.key));
                InvalidValue::new(Code::UnknownKey, message, suggestion(&entry.key, known))
            });

            let is_slip = nearest(&entry.key, known.iter().copied()).is_some();
            let is_tolerated = (self.dialect.tolerates)(&at.to_string(), is_slip);
            self.refuse_key(invalid, entry, at).soften_if(is_tolerated);
        }
    }
}

/// Gives the reason why a key that people expect does not exist.
pub(crate) type Explain = fn(&str) -> Option<InvalidValue>;

fn is_credential(at: &At<'_>) -> bool {
    at.to_string().contains("registryCredentials")
}

impl Read for bool {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        match &node.data {
            Data::Bare(text) if let Typed::Bool(value) = type_as_helm(text) => Some(value),
            _ => reader.wrong_type(node, at, "a boolean", "write `true` or `false`, without quotes"),
        }
    }

    fn stand_in(_: &str) -> Self {
        false
    }
}

impl Read for String {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        reader.text(node, at).map(|text| text.to_string())
    }

    fn stand_in(as_typed: &str) -> Self {
        as_typed.to_owned()
    }
}
