//! Changing a user's file in place, so that its comments and layout stay.
//!
//! The edits are made on the text, and an unusual layout can mislead them. So [`Editor::finish`]
//! parses the result, and returns it only if it is exactly the intended document.

use std::cell::Cell;

use serde::Serialize;
use serde_json::Value;

use super::emit::{push_quoted, push_text};
use super::{Data, Entry, Node, Span, parse, to_yaml};

pub(crate) struct Editor<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    newline: &'static str,
    /// The last place looked up, so that a file of one long line is walked once.
    cursor: Cell<(Span, usize)>,
    /// Start, end and replacement.
    edits: Vec<(usize, usize, String)>,
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_break = |(at, end): &(usize, &str)| *end == "\n" || !text[*at..].starts_with("\r\n");
        let breaks = text
            .match_indices(['\n', '\r'])
            .filter(is_break)
            .map(|(at, _)| at + 1);
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Self {
            text,
            line_starts: [0].into_iter().chain(breaks).collect(),
            newline,
            cursor: Cell::default(),
            edits: Vec::new(),
        }
    }

    /// Where a line starts; past the last one, the end of the text.
    fn line_start(&self, line: u32) -> usize {
        self.line_starts
            .get((line as usize).saturating_sub(1))
            .copied()
            .unwrap_or(self.text.len())
    }

    fn line(&self, line: u32) -> &'a str {
        self.text[self.line_start(line)..self.line_start(line + 1)].trim_end_matches(['\r', '\n'])
    }

    fn offset(&self, span: Span) -> usize {
        let (column, start) = match self.cursor.get() {
            (last, offset) if last.line == span.line && last.column <= span.column => {
                (last.column, offset)
            }
            _ => (1, self.line_start(span.line)),
        };
        let ahead = self.text[start..]
            .char_indices()
            .nth(span.column.saturating_sub(column) as usize);
        let offset = ahead.map_or(self.text.len(), |(ahead, _)| start + ahead);
        self.cursor.set((span, offset));
        offset
    }

    pub fn is_alias(&self, node: &Node) -> bool {
        self.text[self.offset(node.span)..].starts_with('*')
    }

    /// The start and end of a scalar on one line, and its quote.
    fn token(&self, node: &Node) -> Option<(usize, usize, Option<char>)> {
        let mut rest = &self.text[self.offset(node.span)..];
        // An anchor or a tag stays.
        while rest.starts_with(['&', '!']) {
            rest = rest.split_once(' ')?.1.trim_start_matches(' ');
        }
        let start = self.text.len() - rest.len();
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
        let length = match (quote, &node.data) {
            (Some(quote), _) => rest[1..].find(quote)? + 2,
            _ if rest.starts_with('*') => rest
                .find([' ', '\t', '\r', '\n', ',', '}', ']'])
                .unwrap_or(rest.len()),
            (_, Data::Null) => "null".len(),
            (_, Data::Bare(text) | Data::Text(text)) => {
                rest.starts_with(&**text).then_some(text.len())?
            }
            _ => return None,
        };
        Some((start, start + length, quote))
    }

    /// `text` as a scalar in this kind of quote, or bare if that is safe.
    fn scalar(text: &str, quote: Option<char>) -> String {
        let mut out = String::new();
        match quote {
            Some('"') => push_quoted(&mut out, text),
            Some(_) => out = format!("'{}'", text.replace('\'', "''")),
            None => push_text(&mut out, text),
        }
        out
    }

    /// Gives an entry a new value, in the quotes of the old one.
    pub fn replace(&mut self, entry: &Entry, text: &str) -> Option<()> {
        let edit = match &entry.value.data {
            // Nothing follows the colon, so there is no token to replace.
            Data::Bare(old) if old.is_empty() => {
                let key = self.offset(entry.key_span);
                let end = key + self.text[key..].find(':')? + 1;
                (end, end, format!(" {}", Self::scalar(text, None)))
            }
            data => {
                let (start, end, quote) = self.token(&entry.value)?;
                (
                    start,
                    end,
                    Self::scalar(
                        text,
                        if matches!(data, Data::Null) {
                            Some('"')
                        } else {
                            quote
                        },
                    ),
                )
            }
        };
        self.edits.push(edit);
        Some(())
    }

    /// Adds a key to a map, after an entry whose value is a scalar.
    pub fn insert_after(&mut self, entry: &Entry, key: &str, text: &str) -> Option<()> {
        let key_start = self.offset(entry.key_span);
        let (_, end, quote) = self.token(&entry.value)?;
        let key_quote = self.text[key_start..].starts_with('"').then_some('"');
        let mut following = self.text[end..]
            .lines()
            .filter(|rest| is_content(rest))
            .map(str::trim_start);
        let before = &self.text[self.line_start(entry.key_span.line)..key_start];
        let added = format!(
            "{}: {}",
            Self::scalar(key, key_quote),
            Self::scalar(text, quote)
        );
        if following
            .next()
            .is_some_and(|rest| rest.starts_with([',', '}']))
        {
            let gap = if before.trim_start().is_empty() {
                format!("{}{before}", self.newline)
            } else {
                " ".into()
            };
            self.edits.push((end, end, format!(",{gap}{added}")));
        } else {
            self.insert_lines(
                entry.value.span.line,
                &" ".repeat(before.chars().count()),
                &added,
            );
        }
        Some(())
    }

    fn insert_lines(&mut self, after_line: u32, indent: &str, lines: &str) {
        let end = self.line_start(after_line) + self.line(after_line).len();
        self.edits.push((
            end,
            end,
            lines
                .lines()
                .map(|line| format!("{}{indent}{line}", self.newline))
                .collect(),
        ));
    }

    /// Adds an item to a list: before item number `index`, or else at the end.
    pub fn insert_item(&mut self, list: &Node, index: usize, item: &impl Serialize) -> Option<()> {
        let start = self.offset(list.span);
        if self.text[start..].starts_with('[') {
            let json = serde_json::to_string(item).ok()?;
            let (at, text) = match list.items().get(index) {
                Some(next) => (self.offset(next.span), json + ", "),
                None if list.items().is_empty() => (start + 1, json),
                None => (
                    start + flow_content(&self.text[start..])?.len(),
                    format!(", {json}"),
                ),
            };
            self.edits.push((at, at, text));
            return Some(());
        }
        let dash_line = |item: &Node| {
            (1..=item.span.line)
                .rev()
                .find(|line| self.line(*line).trim_start().starts_with('-'))
        };
        let last = dash_line(list.items().last()?)?;
        let indent = &self.line(last)[..self.line(last).find('-')?];
        let after_line = match list.items().get(index) {
            Some(next) => dash_line(next)? - 1,
            None => {
                let lines =
                    (last + 1..=self.line_starts.len() as u32).map(|line| (line, self.line(line)));
                let content = lines.filter(|(_, text)| is_content(text));
                let deeper = content.take_while(|(_, text)| {
                    text.strip_prefix(indent)
                        .is_some_and(|rest| rest.starts_with(' '))
                });
                deeper.last().map_or(last, |(line, _)| line)
            }
        };
        self.insert_lines(after_line, indent, &to_yaml(&std::slice::from_ref(item)));
        Some(())
    }

    /// Removes the line of a list's item.
    pub fn remove_item(&mut self, item: &Node) {
        let end_of = |line: u32| self.line_start(line) + self.line(line).len();
        self.edits.push((
            end_of(item.span.line.saturating_sub(1)),
            end_of(item.span.line),
            String::new(),
        ));
    }

    /// Writes a key of a block document anew, with its value, or adds it at the end.
    pub fn rewrite_top_key(&mut self, document: &Node, key: &str, value: &impl Serialize) {
        let written =
            to_yaml(&std::collections::BTreeMap::from([(key, value)])).replace('\n', self.newline);
        let Some(first) = document.entry(key).map(|entry| entry.key_span.line) else {
            let gap = if self.text.ends_with('\n') {
                ""
            } else {
                self.newline
            };
            return self
                .edits
                .push((self.text.len(), self.text.len(), format!("{gap}{written}")));
        };
        let next = document
            .entries()
            .iter()
            .map(|entry| entry.key_span.line)
            .filter(|line| *line > first)
            .min();
        let mut lines = first..next.unwrap_or(self.line_starts.len() as u32 + 1);
        let last = lines
            .rfind(|line| is_content(self.line(*line)))
            .unwrap_or(first);
        self.edits
            .push((self.line_start(first), self.line_start(last + 1), written));
    }

    /// The new text, if its documents are the expected ones.
    pub fn finish(mut self, expected: &[Value]) -> Option<String> {
        self.edits.sort_by_key(|(start, end, _)| (*start, *end));
        // An anchor's text is reached once through each of its aliases, and must be edited only
        // once.
        self.edits.dedup();
        let (mut out, mut done) = (String::new(), 0);
        for (start, end, replacement) in &self.edits {
            out.extend([self.text.get(done..*start)?, replacement]);
            done = *end;
        }
        out.push_str(self.text.get(done..)?);
        let documents = parse(&out, Span::default()).ok()?;
        documents
            .iter()
            .map(Node::to_value)
            .eq(expected.iter().cloned())
            .then_some(out)
    }
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// A flow list from its `[` to the end of its last item.
fn flow_content(text: &str) -> Option<&str> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let close = text.find(|c: char| {
        match (quote, c) {
            _ if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '[') => depth += 1,
            (None, ']') => depth -= 1,
            _ => {}
        }
        depth == 0
    })?;
    Some(text[..close].trim_end().trim_end_matches(','))
}
