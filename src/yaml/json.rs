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
