//! Puts users' text and lists into messages.

use std::fmt::Display;

use super::redact;

const LONGEST_QUOTE: usize = 100;

/// Users' text for a message: in double quotes, on one line, short, and without a URL's login.
pub(crate) fn quoted(text: &str) -> String {
    let text = redact::login(text);
    let too_long_at = text
        .char_indices()
        .nth(LONGEST_QUOTE)
        .map(|(index, _)| index);
    // Wrong indentation folds the next line into a value, and that line may hold a credential.
    let line_end = text.find('\n');
    match too_long_at.into_iter().chain(line_end).min() {
        Some(end) => format!("{:?}", format!("{}...", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// The candidate that `text` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    text: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if text.len() > LONGEST_QUOTE {
        return None;
    }
    let text = text.to_ascii_lowercase();
    let mut close = Vec::new();
    for candidate in candidates {
        let distance = strsim::osa_distance(&text, &candidate.to_ascii_lowercase());
        if distance <= (candidate.len() / 3).clamp(1, 3) {
            close.push((distance, candidate));
        }
    }
    close.into_iter().min().map(|(_, candidate)| candidate)
}

/// Help for text that is none of `candidates`.
pub(crate) fn suggestion(text: &str, candidates: &[&str]) -> String {
    if let Some(known) = nearest(text, candidates.iter().copied()) {
        return format!("did you mean `{known}`?");
    }
    let visible = candidates
        .iter()
        .map(|word| if word.is_empty() { "''" } else { word });
    format!("use one of: {}", list(visible))
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let words: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    words.join(", ")
}

/// Such as `1 pool` or `2 pools`.
pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
