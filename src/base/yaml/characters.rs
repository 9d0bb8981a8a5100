//! The characters that kubectl, kustomize and Helm refuse in a file. The YAML scanner takes them.

use super::{ParseError, Span};

/// Refuses the first character that YAML forbids, even in a comment.
pub(crate) fn refuse_control_characters(text: &str) -> Result<(), ParseError> {
    refuse(text, |c| {
        matches!(c, '\u{FFFE}' | '\u{FFFF}')
            || (c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}'))
    })
}

/// The same for what kubectl reads as JSON, where it takes the control characters above the space.
pub(super) fn refuse_in_json(text: &str) -> Result<(), ParseError> {
    refuse(text, |c| c < ' ' && !matches!(c, '\t' | '\n' | '\r'))
}

fn refuse(text: &str, is_refused: impl Fn(char) -> bool) -> Result<(), ParseError> {
    let Some((index, character)) = text.char_indices().find(|(_, c)| is_refused(*c)) else {
        return Ok(());
    };
    let message = format!(
        "the control character U+{:04X} is not allowed; remove it, or escape it in double quotes",
        u32::from(character)
    );
    let place = Span::after(&text.as_bytes()[..index]);
    Err(ParseError::syntax(message, place))
}
