//! Valid YAML that Flux, kustomize and Helm read in another way than it is written.

use super::{Node, ParseError, ParseErrorKind, Span, parse};

/// YAML 1.1, which these tools follow, ends a line at each of them.
const OLD_LINE_ENDS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

/// Refuses a text that means one thing here, and may mean another to Helm or kustomize.
pub(crate) fn refuse_ambiguity(text: &str, documents: &[Node]) -> Result<(), ParseError> {
    refuse_old_line_ends(text, documents)?;
    refuse_late_merge_keys(text, documents)
}

fn refuse_old_line_ends(text: &str, documents: &[Node]) -> Result<(), ParseError> {
    if text.is_ascii() {
        return Ok(());
    }
    let Some((index, character)) = text.char_indices().find(|(_, c)| OLD_LINE_ENDS.contains(c))
    else {
        return Ok(());
    };
    let as_they_read = parse(&text.replace(OLD_LINE_ENDS, "\n"), Span::default());
    if as_they_read.is_ok_and(|theirs| theirs == documents) {
        return Ok(());
    }
    let message = format!(
        "Flux and Helm end the line at U+{:04X}, even in a comment; remove it, or escape it in \
         double quotes",
        u32::from(character)
    );
    Err(ParseError::syntax(
        message,
        Span::after(&text.as_bytes()[..index]),
    ))
}

fn refuse_late_merge_keys(text: &str, documents: &[Node]) -> Result<(), ParseError> {
    if !text.contains("<<") {
        return Ok(());
    }
    let nodes = documents.iter().flat_map(Node::descendants);
    let mut keys = nodes.flat_map(Node::entries).map(|entry| entry.key_span);
    let message = "a merge key `<<` further down sets this key too, and wins in Helm but loses in \
                   kustomize; put it first in its map";
    match keys.find(|key| key.is_merged_over) {
        Some(key) => Err(ParseError::syntax(message, key)),
        None => Ok(()),
    }
}

/// Refuses a manifest that kustomize does not split into these documents.
///
/// It cuts the bytes at each `\n---`, and silently takes only the first document of each piece.
pub(super) fn refuse_lost_documents(
    text: &str,
    is_utf8: bool,
    documents: &[Node],
) -> Result<(), ParseError> {
    if let (false, Some(second)) = (is_utf8, documents.get(1)) {
        let message =
            "from a file in UTF-16, Flux builds only the first document; save it as UTF-8";
        return Err(ParseError::new(
            ParseErrorKind::Encoding,
            message,
            second.span,
        ));
    }
    let has_bare_return = text.split('\r').skip(1).any(|rest| !rest.starts_with('\n'));
    let has_other_separator =
        has_bare_return || text.contains("\n...") || text.trim_start().starts_with('{');
    let mut start = 0;
    for piece in text.split("\n---") {
        let place = || Span::after(&text.as_bytes()[..start]);
        let rest_of_line = piece.lines().next().unwrap_or_default().trim();
        if start > 0 && !rest_of_line.is_empty() && !rest_of_line.starts_with('#') {
            let message =
                "Flux takes only a comment after `---`; start the document on the next line";
            return Err(ParseError::syntax(message, place()));
        }
        if has_other_separator
            && documents.len() > 1
            && parse(piece, Span::default()).is_ok_and(|found| found.len() > 1)
        {
            let message = match has_bare_return {
                true => {
                    "where lines end in CR alone, Flux builds only the first document; end them in LF or CRLF"
                }
                false => {
                    "Flux builds only the first of the documents that start here; put a line `---` between them, since `...` is not enough"
                }
            };
            return Err(ParseError::syntax(message, place()));
        }
        start += piece.len() + "\n---".len();
    }
    Ok(())
}
