//! Reads a text as JSON or as YAML.

use std::cell::Cell;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Tag};

use super::tree::{Builder, Collection, too_deep};
use super::{Node, ParseError, ParseErrorKind, Span, json};

const MOST_HELD_TOKENS: usize = 200_000;

/// The non-empty documents of `text`. Spans take their file and origin from `base`.
pub(crate) fn parse(text: &str, base: Span) -> Result<Vec<Node>, ParseError> {
    let mut documents = Vec::new();
    parse_each(text, base, &mut |document| documents.push(document))?;
    Ok(documents)
}

/// The last document of a text that is embedded in an object, such as a kubeconfig, if it parses.
pub(crate) fn parse_last(text: &str) -> Option<Node> {
    parse(text, Span::default()).ok()?.pop()
}

/// Hands over each document as soon as it is complete, so some may come before an error.
pub(super) fn parse_each(
    text: &str,
    base: Span,
    take: &mut dyn FnMut(Node),
) -> Result<(), ParseError> {
    let explain = |error: ParseError| error.with_likely_cause(text);
    if !text.trim_start().starts_with(['{', '[']) {
        return parse_yaml(text, base, take).map_err(explain);
    }
    for document in parse_json_or_flow(text, base).map_err(explain)? {
        take(document);
    }
    Ok(())
}

fn parse_json_or_flow(text: &str, base: Span) -> Result<Vec<Node>, ParseError> {
    let as_json = match json::parse(text, base) {
        Err(error) if error.kind == ParseErrorKind::Syntax => error,
        result => return result,
    };
    // Flow-style YAML starts like JSON. If both readers fail, the one that got further knows why.
    let mut documents = Vec::new();
    match parse_yaml(text, base, &mut |document| documents.push(document)) {
        Ok(()) => Ok(documents),
        Err(as_yaml) if as_yaml.kind == ParseErrorKind::Syntax && as_json.span > as_yaml.span => {
            Err(as_json)
        }
        Err(as_yaml) => Err(as_yaml),
    }
}

fn parse_yaml(text: &str, base: Span, take: &mut dyn FnMut(Node)) -> Result<(), ParseError> {
    let starts_token = |c: char| {
        matches!(
            c,
            ',' | '?' | ':' | '&' | '!' | '*' | '[' | '{' | '"' | '\''
        )
    };
    if text.matches(starts_token).count() <= MOST_HELD_TOKENS {
        return build(&mut Parser::new_from_str(text), text, base, take);
    }
    // The scanner holds back all tokens of a `[...]` or `{...}` until it knows whether that is a
    // key. No event comes meanwhile, so a limit on events would not bound its memory. Instead its
    // input is cut off once it has read too many tokens without giving an event.
    let (held, last_line) = (Cell::new(0), Cell::new(1));
    let is_within_limit = || held.get() <= MOST_HELD_TOKENS;
    let limited = text.chars().take_while(|c| {
        held.update(|count| count + usize::from(starts_token(*c)));
        is_within_limit()
    });
    let mut events = Parser::new_from_iter(limited).inspect(|event| {
        if is_within_limit() {
            held.set(0);
            if let Ok((_, range)) = event {
                last_line.set(range.end.line());
            }
        }
    });
    let result = build(&mut events, text, base, take);
    if is_within_limit() {
        return result;
    }
    let span = Span {
        line: u32::try_from(last_line.get()).unwrap_or(0),
        column: 1,
        ..base
    };
    Err(ParseError::limit(
        "one value in YAML's flow style is too long; use block style or JSON",
        span,
    ))
}

fn build<'a>(
    events: &mut dyn Iterator<Item = Result<(Event<'a>, saphyr_parser::Span), ScanError>>,
    text: &str,
    base: Span,
    take: &mut dyn FnMut(Node),
) -> Result<(), ParseError> {
    let span_at = |mark: &Marker| Span {
        line: u32::try_from(mark.line()).unwrap_or(0),
        column: u32::try_from(mark.col() + 1).unwrap_or(0),
        ..base
    };
    let (mut tree, mut lines) = (Builder::default(), (1..).zip(text.lines()));
    for event in events {
        let (event, range) = event.map_err(|error| match error.info() {
            "recursion limit exceeded" => too_deep(span_at(error.marker())),
            info => ParseError::syntax(info, span_at(error.marker())),
        })?;
        let span = span_at(&range.start);
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_text = is_tagged_text(tag.as_deref(), span)? || style != ScalarStyle::Plain;
                let span = if style == ScalarStyle::Literal {
                    block_start(&text, span, &mut lines)
                } else {
                    span
                };
                tree.scalar(&text, is_text, anchor, span)?;
            }
            Event::SequenceStart(anchor, _) => tree.open(Collection::List, anchor, span)?,
            // Only a brace takes up room at the start of a map.
            Event::MappingStart(anchor, _) if range.start.index() < range.end.index() => {
                tree.open(Collection::FlowMap, anchor, span)?
            }
            Event::MappingStart(anchor, _) => tree.open(Collection::Map, anchor, span)?,
            Event::SequenceEnd | Event::MappingEnd => tree.close()?,
            Event::Alias(anchor) => tree.alias(anchor, span)?,
            Event::DocumentEnd => {
                for document in tree.end_document() {
                    take(document);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Where the content of the `|` block at `span` starts. `lines` are the file's remaining lines,
/// with their numbers.
fn block_start<'a>(
    content: &str,
    span: Span,
    lines: &mut impl Iterator<Item = (u32, &'a str)>,
) -> Span {
    let Some(first) = content.lines().find(|line| !line.trim().is_empty()) else {
        return span;
    };
    let written = lines.find(|(number, line)| *number > span.line && !line.trim().is_empty());
    let indent = written.and_then(|(_, line)| line.strip_suffix(first));
    indent.map_or(span, |indent| Span {
        line: span.line + 1,
        column: indent.len() as u32 + 1,
        is_block: true,
        ..span
    })
}

// An unquoted password that starts with `!` is a tag. Ignoring tags would lose it silently.
fn is_tagged_text(tag: Option<&Tag>, span: Span) -> Result<bool, ParseError> {
    match tag.map(|tag| (tag.is_yaml_core_schema(), tag.suffix.as_str())) {
        None | Some((true, "int" | "float" | "bool" | "null" | "merge")) => Ok(false),
        Some((true, "str")) => Ok(true),
        Some(_) => Err(ParseError::unsupported(
            "an unsupported YAML tag; quote text that starts with `!`",
            span,
        )),
    }
}
