//! Every guess at what is a credential, and the ways of hiding one.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};

use crate::yaml::{Path, Step};

pub(crate) const REDACTED: &str = "<redacted>";

/// A key with one of these endings holds a credential, in anyone's values.
const CREDENTIAL_ENDINGS: [&str; 9] = [
    "password",
    "passwd",
    "token",
    "clientsecret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "auth",
];

/// A line with one of these words is not shown.
const SUSPECT_WORDS: [&str; 6] = [
    "passw",
    "credential",
    "auth",
    "token",
    "stringdata",
    "kind: secret",
];

/// Where `user:password` stands in a URL, however malformed that is. `@sha256:` marks no login.
fn login_range(text: &str) -> Option<Range<usize>> {
    let mut at_signs = text.rmatch_indices('@').map(|(index, _)| index);
    let end = at_signs.find(|&index| !text[index..].starts_with("@sha256:"))?;
    let start = match text[..end].split_once("://") {
        Some((scheme, _)) if scheme.bytes().all(|b| b.is_ascii_alphanumeric()) => {
            scheme.len() + "://".len()
        }
        _ => 0,
    };
    Some(start..end)
}

pub(crate) fn has_login(text: &str) -> bool {
    login_range(text).is_some()
}

/// The text with a URL's user and password hidden.
pub(crate) fn login(text: &str) -> Cow<'_, str> {
    match login_range(text) {
        Some(range) => format!("{}{REDACTED}{}", &text[..range.start], &text[range.end..]).into(),
        None => text.into(),
    }
}

/// Whether a key names a credential, or its text is a URL with a login. A map or list has no text.
pub(crate) fn is_credential(key: &str, text: Option<&str>) -> bool {
    let key = key.to_ascii_lowercase().replace(['-', '_'], "");
    if key.starts_with("registrycred") {
        return true;
    }
    let Some(text) = text else { return false };
    let is_url = text.contains("://") || key.ends_with("proxy");
    (is_url && has_login(text))
        || CREDENTIAL_ENDINGS
            .iter()
            .any(|ending| key.ends_with(ending))
}

/// Whether any `key: value` line of a text, such as a ConfigMap's values, holds a credential.
pub(crate) fn has_credential_line(text: &str) -> bool {
    let mut pairs = text.lines().filter_map(|line| line.split_once(':'));
    pairs.any(|(key, value)| is_credential(key.trim(), Some(value)))
}

/// Whether a part of a file looks enough like a credential not to be shown.
pub(super) fn is_suspect(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    has_login(&text) || SUSPECT_WORDS.iter().any(|word| text.contains(word))
}

/// What another program has said, on one line. It is held back if it may quote a credential.
pub(crate) fn foreign_message(message: &str) -> String {
    const LONGEST: usize = 400;
    if is_suspect(message) || message.to_ascii_lowercase().contains("secret") {
        return "it fails with a message that may hold a credential".into();
    }
    let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars()
        .filter(|c| !c.is_control())
        .take(LONGEST)
        .collect()
}

/// The value of `key`, with each credential in it hidden.
pub(crate) fn value(key: &str, shown: &Value) -> Value {
    // A password may be all digits.
    let text = if shown.is_number() {
        Some("")
    } else {
        shown.as_str()
    };
    match shown {
        _ if is_credential(key, text) => REDACTED.into(),
        Value::Array(items) => items.iter().map(|item| value(key, item)).collect(),
        Value::Object(map) => map
            .iter()
            .map(|(key, child)| (key, value(telling_key(map, key), child)))
            .collect(),
        _ => shown.clone(),
    }
}

/// In a container's `env`, it is the `name` that tells what the `value` is.
fn telling_key<'a>(map: &'a Map<String, Value>, key: &'a str) -> &'a str {
    match map.get("name") {
        Some(Value::String(name)) if key == "value" => name,
        _ => key,
    }
}

/// A path as text. A key may be a URL with a login.
pub(crate) fn path(shown: &Path) -> String {
    let mut safe = Path::ROOT;
    for step in shown.iter() {
        safe = match step {
            Step::Key(key) => safe.key(&login(key)),
            Step::Index(index) => safe.index(index),
        };
    }
    safe.to_string()
}

/// A message without the user's text, which always stands in double quotes.
pub(super) fn quotations(message: &str) -> String {
    let unescaped = message.replace("\\\\", "").replace("\\\"", "");
    let parts = unescaped.split('"').enumerate();
    parts
        .map(|(index, part)| if index % 2 == 0 { part } else { REDACTED })
        .collect()
}
