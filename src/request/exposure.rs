//! Guesses which extra values are credentials, to warn of them and to keep them out of an import.
//!
//! A guess misses some, so it never decides what is shown.

use crate::findings::redact;
use crate::yaml::{Entry, Node};

/// A name with one of these endings stands for a credential, in anyone's values.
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

/// Whether this entry of `map` seems to be a credential, or a map of them.
pub(super) fn looks_like_credential(map: &Node, entry: &Entry) -> bool {
    // In a container's `env`, it is the `name` that tells what the `value` is.
    let name = map.text_at("name").filter(|_| &*entry.key == "value");
    let name = name.unwrap_or(&entry.key).to_ascii_lowercase();
    let name = name.replace(['-', '_'], "");
    let is_one = |text: &str| {
        let is_url = text.contains("://") || name.ends_with("proxy");
        let has_content = !matches!(text, "" | "true" | "false");
        (is_url && redact::has_login(text))
            || (has_content && CREDENTIAL_ENDINGS.iter().any(|it| name.ends_with(it)))
    };
    let values = entry.value.items().iter().chain([&entry.value]);
    name.starts_with("registrycred") || values.filter_map(Node::text).any(is_one)
}

/// The tree without the entries that seem to be credentials. A list that holds one goes as a whole.
pub(super) fn without_credentials(values: &Node) -> Node {
    let holds_one = |map: &&Node| {
        map.entries()
            .iter()
            .any(|it| looks_like_credential(map, it))
    };
    let mut kept = Vec::new();
    for entry in values.entries() {
        let value = if looks_like_credential(values, entry) {
            continue;
        } else if !entry.value.descendants().iter().any(holds_one) {
            entry.value.clone()
        } else {
            match without_credentials(&entry.value) {
                rest if rest.is_blank() => continue,
                rest => rest,
            }
        };
        kept.push(Entry {
            value,
            ..entry.clone()
        });
    }
    Node::map(kept, values.span)
}
