//! Putting users' text into messages.

use std::borrow::Cow;
use std::fmt::Display;

pub(crate) const REDACTED: &str = "<redacted>";
const LONGEST_QUOTE: usize = 100;

/// Where `user:password` stands in a URL, however malformed. An image digest is none.
fn userinfo(text: &str) -> Option<std::ops::Range<usize>> {
    let end = text.rmatch_indices('@').map(|(at, _)| at).find(|&at| !text[at..].starts_with("@sha256:"))?;
    let scheme = text[..end].split_once("://").filter(|(scheme, _)| scheme.bytes().all(|b| b.is_ascii_alphanumeric()));
    Some(scheme.map_or(0, |(scheme, _)| scheme.len() + 3)..end)
}

pub(crate) fn has_userinfo(text: &str) -> bool {
    userinfo(text).is_some()
}

pub(crate) fn without_userinfo(text: &str) -> Cow<'_, str> {
    match userinfo(text) {
        Some(range) => format!("{}{REDACTED}{}", &text[..range.start], &text[range.end..]).into(),
        None => text.into(),
    }
}

/// Whether a key of anyone's values names a credential, or its text is a URL with one.
pub(crate) fn is_credential(key: &str, text: Option<&str>) -> bool {
    const ENDINGS: [&str; 9] =
        ["password", "passwd", "token", "clientsecret", "apikey", "accesskey", "secretkey", "privatekey", "auth"];
    let key = key.to_ascii_lowercase().replace(['-', '_'], "");
    let is_url = |text: &str| has_userinfo(text) && (text.contains("://") || key.ends_with("proxy"));
    key.starts_with("registrycred")
        || text.is_some_and(|text| is_url(text) || ENDINGS.iter().any(|ending| key.ends_with(ending)))
}

/// Users' text for a message: in double quotes, on one line, short, and without a URL's credential.
pub(crate) fn quoted(text: &str) -> String {
    let text = without_userinfo(text);
    // A slip of indentation folds the next line into a value, and that line may hold a credential.
    let cut = [text.char_indices().nth(LONGEST_QUOTE).map(|(index, _)| index), text.find('\n')];
    match cut.into_iter().flatten().min() {
        Some(end) => format!("{:?}", format!("{}...", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// A message less everything that [`quoted`] put into it.
pub(super) fn without_quoted(message: &str) -> String {
    let unescaped = message.replace("\\\\", "").replace("\\\"", "");
    unescaped.split('"').enumerate().map(|(i, part)| if i % 2 == 0 { part } else { REDACTED }).collect()
}

/// The candidate that `text` is most likely a slip for.
pub(crate) fn nearest<'a>(text: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if text.len() > LONGEST_QUOTE {
        return None;
    }
    let text = text.to_ascii_lowercase();
    let distances =
        candidates.into_iter().map(|known| (strsim::osa_distance(&text, &known.to_ascii_lowercase()), known));
    distances.filter(|(distance, known)| *distance <= (known.len() / 3).clamp(1, 3)).min().map(|(_, known)| known)
}

/// Help for text that is none of `candidates`.
pub(crate) fn suggestion(text: &str, candidates: &[&str]) -> String {
    match nearest(text, candidates.iter().copied()) {
        Some(known) => format!("did you mean `{known}`?"),
        None => format!("use one of: {}", list(candidates.iter().map(|c| if c.is_empty() { "''" } else { c }))),
    }
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
