//! JSON with positions. A YAML scanner refuses some valid JSON: surrogate pairs, some tabs, long
//! keys.

use super::tree::{Builder, Collection};
use super::{Node, ParseError, Span};

/// Reads one value, or several in a row as `jq` prints them, with or without `---` between them.
pub(super) fn parse(text: &str, base: Span) -> Result<Vec<Node>, ParseError> {
    let mut scanner = Scanner {
        rest: text,
        span: Span {
            line: 1,
            column: 1,
            ..base
        },
        tree: Builder::default(),
    };
    while scanner.peek().is_some() {
        if scanner.rest.starts_with("---") {
            scanner.advance(3);
        } else {
            scanner.value()?;
        }
    }
    Ok(scanner.tree.documents)
}

struct Scanner<'a> {
    rest: &'a str,
    span: Span,
    tree: Builder,
}

impl<'a> Scanner<'a> {
    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest.as_bytes() {
                [b' ' | b'\t', ..] | [b'\r', b'\n', ..] => self.span.column += 1,
                [b'\n' | b'\r', ..] => {
                    self.span = Span {
                        line: self.span.line + 1,
                        column: 1,
                        ..self.span
                    }
                }
                [byte, ..] => return Some(byte),
                [] => return None,
            }
            self.rest = self.rest.get(1..)?;
        }
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (token, rest) = self.rest.split_at_checked(bytes).unwrap_or((self.rest, ""));
        self.span.column += token.bytes().filter(|byte| byte & 0xC0 != 0x80).count() as u32;
        self.rest = rest;
        token
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        if found {
            self.advance(1);
        }
        found
    }

    fn expected(&self, what: &str) -> ParseError {
        ParseError::syntax(format!("expected {what}"), self.span)
    }

    // The builder bounds the depth, and with it this recursion.
    fn value(&mut self) -> Result<(), ParseError> {
        match self.peek() {
            Some(b'{') => self.collection(b'}'),
            Some(b'[') => self.collection(b']'),
            Some(b'"') => self.string(),
            _ => self.literal(),
        }
    }

    fn collection(&mut self, closer: u8) -> Result<(), ParseError> {
        let is_map = closer == b'}';
        let collection = if is_map {
            Collection::Map
        } else {
            Collection::List
        };
        self.tree.open(collection, 0, self.span)?;
        self.advance(1);
        while !self.eat(closer) {
            if is_map {
                if self.peek() != Some(b'"') {
                    return Err(self.expected("a key in double quotes"));
                }
                self.string()?;
                if !self.eat(b':') {
                    return Err(self.expected("`:`"));
                }
            }
            self.value()?;
            if !self.eat(b',') && self.peek() != Some(closer) {
                return Err(self.expected(if is_map { "`,` or `}`" } else { "`,` or `]`" }));
            }
        }
        self.tree.close()
    }

    fn string(&mut self) -> Result<(), ParseError> {
        let (span, bytes) = (self.span, self.rest.as_bytes());
        let (mut end, mut has_escapes) = (1, false);
        loop {
            match bytes.get(end) {
                Some(b'"') => break,
                Some(b'\\') => (end, has_escapes) = (end + 2, true),
                None | Some(b'\n' | b'\r') => {
                    return Err(self.expected("a closing quote on this line"));
                }
                Some(_) => end += 1,
            }
        }
        let token = self.advance(end + 1);
        if !has_escapes {
            return self
                .tree
                .scalar(token.get(1..end).unwrap_or_default(), true, 0, span);
        }
        let text: String = serde_json::from_str(token)
            .map_err(|_| ParseError::syntax("an invalid escape", span))?;
        self.tree.scalar(&text, true, 0, span)
    }

    fn literal(&mut self) -> Result<(), ParseError> {
        let span = self.span;
        let length = self
            .rest
            .bytes()
            .take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b))
            .count();
        let token = self.advance(length);
        let is_number =
            || token.ends_with(|c: char| c.is_ascii_digit()) && token.parse::<f64>().is_ok();
        match token {
            "null" => self.tree.null(span),
            _ if matches!(token, "true" | "false") || is_number() => {
                self.tree.scalar(token, false, 0, span)
            }
            _ => Err(ParseError::syntax("expected a value", span)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::Value;

    use super::*;
    use crate::base::yaml::{Data, ParseErrorKind};

    #[rustfmt::skip]
    const SPLICES: &[&str] = &[
        "", "", " ", "\t", "\n", "\r", ",", ":", "\"", "\\", "{", "}", "[", "]", "0", "-", "+",
        ".", "e", "1e999", "null", "true", "\\u", "\\ud83e", "\\ud83e\\uddea", "\\/", "é",
        "\u{1}", "\u{7f}", "---", "#", "'",
    ];

    fn value() -> impl Strategy<Value = Value> {
        let text = || "[ -~\té🧪\n]{0,6}";
        let scalar = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            any::<f64>().prop_map(Value::from),
            text().prop_map(Value::from),
        ];
        let nested = scalar.prop_recursive(3, 12, 3, move |inner| {
            prop_oneof![
                vec(inner.clone(), 0..3).prop_map(Value::from),
                btree_map(text(), inner, 0..3).prop_map(Value::from_iter),
            ]
        });
        vec(nested, 1..3).prop_map(Value::from)
    }

    fn mutated() -> impl Strategy<Value = String> {
        let splices = vec((any::<Index>(), 0..2usize, select(SPLICES)), 0..3);
        (value(), any::<bool>(), splices).prop_map(|(value, is_pretty, splices)| {
            let mut text = if is_pretty {
                format!("{value:#}")
            } else {
                value.to_string()
            };
            for (place, length, insert) in splices {
                let start = text.floor_char_boundary(place.index(text.len() + 1));
                text.replace_range(start..text.ceil_char_boundary(start + length), insert);
            }
            text
        })
    }

    /// Whether the tree says what the other reader has read. A bare scalar is kept as it was typed,
    /// so `read` says what it means.
    fn agrees(node: &Node, other: &Value, read: fn(&str) -> Option<Value>) -> bool {
        match (&node.data, other) {
            (Data::Null, Value::Null) => true,
            (Data::Bare(text), _) => read(text).as_ref() == Some(other),
            (Data::Text(text), Value::String(other)) => **text == **other,
            (Data::List(items), Value::Array(others)) => {
                items.len() == others.len()
                    && items.iter().zip(others).all(|(a, b)| agrees(a, b, read))
            }
            (Data::Map(entries), Value::Object(others)) => {
                entries.len() == others.len()
                    && entries.iter().all(|entry| {
                        others
                            .get(&*entry.key)
                            .is_some_and(|other| agrees(&entry.value, other, read))
                    })
            }
            _ => false,
        }
    }

    proptest! {
        #![proptest_config(Config {
            cases: 5000,
            rng_seed: RngSeed::Fixed(0x6770_7500),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn mutated_json_reads_as_with_serde_json_or_else_as_with_serde_yaml(text in mutated()) {
            let as_json: Result<Vec<Value>, _> =
                serde_json::Deserializer::from_str(&text).into_iter().collect();
            match (parse(&text, Span::default()), as_json) {
                // serde_json lets the last of two equal keys win.
                (Err(error), Ok(_)) => {
                    prop_assert!(matches!(error.kind, ParseErrorKind::DuplicateKey(..)));
                }
                (Err(_), Err(_)) => {}
                (Ok(ours), Ok(mut theirs)) => {
                    theirs.retain(|document| !document.is_null());
                    prop_assert_eq!(ours.len(), theirs.len());
                    let read = |text: &str| serde_json::from_str(text).ok();
                    prop_assert!(ours.iter().zip(&theirs).all(|(a, b)| agrees(a, b, read)));
                }
                // A trailing comma, a tab in a text or `+1` is no JSON, and is YAML.
                (Ok(ours), Err(_)) => {
                    let is_left_to_kubectl = text.contains(['\u{1}', '\u{7f}']);
                    let is_json_only = text.contains("\\ud83e") || text.contains("---");
                    if let ([ours], false) = (&ours[..], is_left_to_kubectl || is_json_only) {
                        let read = |text: &str| serde_yaml::from_str(text).ok();
                        prop_assert!(read(&text).is_some_and(|it| agrees(ours, &it, read)));
                    }
                }
            }
        }
    }
}
