//! Puts users' text and lists into messages.

use std::borrow::Cow;
use std::fmt::Display;

use super::redact;

const LONGEST_QUOTE: usize = 100;

/// Users' text for a message: in double quotes, on one line, short, and without a URL's login.
pub(crate) fn quoted(text: &str) -> String {
    let text = redact::url(text);
    let too_long_at = text
        .char_indices()
        .nth(LONGEST_QUOTE)
        .map(|(index, _)| index);
    match too_long_at.into_iter().chain(redact::own_end(&text)).min() {
        Some(end) => format!("{:?}", format!("{}...", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// The text on one line, with an escape for each character that would act on a terminal or a log.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unprintable(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Control characters, and those that end a line or turn its direction round.
fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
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
    if let Some(known) = meant_choice(text, candidates) {
        return format!("did you mean `{known}`?");
    }
    let visible = candidates
        .iter()
        .map(|word| if word.is_empty() { "''" } else { word });
    format!("use one of: {}", list(visible))
}

/// The one choice that `text` is a slip for. Another number names another thing, as in
/// `nvidia-a100` and `nvidia-a10g`, and a brand that both begin with makes them no more alike.
fn meant_choice<'a>(text: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let digits = |word: &str| word.matches(char::is_numeric).collect::<String>();
    let is_slip_for = |candidate: &&str| {
        let (typed, known) = match (text.split_once('-'), candidate.split_once('-')) {
            (Some((brand, typed)), Some((same, known))) if brand == same => (typed, known),
            _ => (text, *candidate),
        };
        digits(typed) == digits(known) && nearest(typed, [known]).is_some()
    };
    let close: Vec<&str> = candidates.iter().copied().filter(is_slip_for).collect();
    let best = nearest(text, close.iter().copied())?;
    let distance = |word: &str| strsim::osa_distance(&text.to_lowercase(), &word.to_lowercase());
    let as_near = close.iter().filter(|it| distance(it) == distance(best));
    (as_near.count() == 1).then_some(best)
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let words: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    words.join(", ")
}

/// Whole dollars, such as `$2,939`.
pub fn dollars(amount: f64) -> String {
    let mut text = (amount.round() as u64).to_string();
    for position in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    format!("${text}")
}

/// An hourly price to a tenth of a cent, such as `$1.006`.
pub(crate) fn hourly(amount: f64) -> String {
    let tenths = (amount * 1000.0).round() as u64;
    format!("${}.{:03}", tenths / 1000, tenths % 1000)
}

/// Such as `1 pool` or `2 pools`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
