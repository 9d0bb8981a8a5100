//! The ways of hiding a part of a text. Which texts may be shown at all is up to `disclosure`.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::yaml::{Path, PathStep};

pub(crate) const REDACTED: &str = "<redacted>";

/// Where `user:password` stands in a URL, however malformed that is. `@sha256:` marks no login.
fn login_range(text: &str) -> Option<Range<usize>> {
    let mut at_signs = text.rmatch_indices('@').map(|(index, _)| index);
    let end = at_signs.find(|&index| !text[index..].starts_with("@sha256:"))?;
    Some(after_scheme(&text[..end]).unwrap_or(0)..end)
}

/// Where the text goes on after a `scheme://`.
fn after_scheme(text: &str) -> Option<usize> {
    let (before, rest) = text.split_once(':')?;
    rest.starts_with("//").then_some(before.len() + "://".len())
}

/// Where a URL has `user:password` and no `@`, because that was escaped or cut off.
fn unfinished_login_range(text: &str) -> Option<Range<usize>> {
    let start = after_scheme(text)?;
    let authority = text[start..].split('/').next()?;
    let (_, port) = authority.rsplit(']').next()?.split_once(':')?;
    let port = port.trim_end_matches(|c: char| c.is_ascii_punctuation());
    let is_port = port.len() <= 5 && port.bytes().all(|b| b.is_ascii_digit());
    (!is_port).then_some(start..text.len())
}

pub(crate) fn has_login(text: &str) -> bool {
    login_range(text).is_some()
}

/// The text without what a URL may hold of a credential: its login and its query.
pub(crate) fn url(text: &str) -> Cow<'_, str> {
    let mut shown = Cow::from(text);
    if let Some(login) = login_range(text).or_else(|| unfinished_login_range(text)) {
        shown.to_mut().replace_range(login, REDACTED);
    }
    if let Some((address, query)) = shown.split_once('?')
        && (address.contains("://") || query.contains('='))
    {
        shown = format!("{address}?{REDACTED}").into();
    }
    shown
}

/// Where a value may have swallowed the next lines of its file. Wrong indentation and a missing
/// quote both do that.
pub(super) fn own_end(text: &str) -> Option<usize> {
    if text.contains(':') {
        text.find(char::is_whitespace)
    } else {
        text.find('\n')
    }
}

/// Whether the value of a typed key has nothing in it that a message would leave out.
pub(crate) fn is_plain(text: &str) -> bool {
    own_end(text).is_none() && url(text) == text
}

/// A key may be a URL with a login.
pub(crate) fn path(shown: &Path) -> Path {
    let mut safe = Path::ROOT;
    for step in shown.iter() {
        safe = match step {
            PathStep::Key(key) => safe.key(&url(key)),
            PathStep::Index(index) => safe.index(index),
        };
    }
    safe
}

/// A message without the user's text, which always stands in double quotes.
pub(super) fn quotations(message: &str) -> String {
    let unescaped = message.replace("\\\\", "").replace("\\\"", "");
    let parts = unescaped.split('"').enumerate();
    parts
        .map(|(index, part)| if index % 2 == 0 { part } else { REDACTED })
        .collect()
}
