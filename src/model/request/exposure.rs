//! Guesses which untyped values are credentials, so that they are not written in clear.
//!
//! A guess may be wrong either way. So it never decides what is shown, and never drops a value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::base::findings::{Code, Draft, Report, redact};
use crate::base::yaml::Path;

/// A name with one of these endings stands for a credential, in anyone's values.
const CREDENTIAL_ENDINGS: [&str; 13] = [
    "password",
    "passwd",
    "passphrase",
    "token",
    "clientsecret",
    "cookiesecret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "licensekey",
    "authorization",
    "auth",
];
/// How the tokens of Hugging Face, NVIDIA, GitHub, GitLab, Slack, OpenAI and AWS start, and a JWT.
const TOKEN_PREFIXES: [&str; 10] = [
    "hf_",
    "nvapi-",
    "ghp_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "sk-proj-",
    "AKIA",
    "eyJhbGci",
];
const SHORTEST_TOKEN: usize = 20;

/// An error for each of a release's values that looks like a credential. The paths start at the
/// values.
pub(crate) fn find_in_values(values: &Value) -> Report {
    let mut report = Report::default();
    let mut open = vec![(Path::ROOT, values)];
    while let Some((path, value)) = open.pop() {
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            open.push((path.index(index), item));
        }
        for (key, child) in value.as_object().into_iter().flatten() {
            if looks_like_credential(value, key, child) {
                let help = "put it into a Secret, and name that in `valuesFrom`";
                report.push(exposed(path.key(key), child)).help(help);
            } else if !is_about_a_secret(&simplified(key)) {
                open.push((path.key(key), child));
            }
        }
    }
    report
}

/// The same for one annotation. The path is its key.
pub(crate) fn find_in_annotation(key: &str, text: &str) -> Report {
    let (mut report, value) = (Report::default(), Value::from(text));
    if looks_like_credential(&Value::Null, key, &value) {
        let help = "an annotation cannot keep it secret, so put it into a Secret of your own";
        report.push(exposed(Path::ROOT.key(key), &value)).help(help);
    }
    report
}

fn exposed(path: Path, value: &Value) -> Draft {
    let message = "this looks like a credential, and would be written in clear";
    Draft {
        // Another credential in the same place is a new exposure.
        subject: STANDARD.encode(Sha256::digest(format!("{path} {value}"))),
        ..Draft::error(Code::CredentialExposed, path, message)
    }
}

fn simplified(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '_', '.'], "")
}

/// Whether this entry of `map` seems to be a credential, or a list or map of them.
fn looks_like_credential(map: &Value, key: &str, value: &Value) -> bool {
    // In a container's `env`, it is the `name` that tells what the `value` is.
    let of_variable = map["name"].as_str().filter(|_| key == "value");
    let name = simplified(of_variable.unwrap_or(key));
    if name.starts_with("registrycred") && value.as_object().is_some_and(|it| !it.is_empty()) {
        return true;
    }
    let is_reference = names_key_of_secret(&name, map);
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), |it| it);
    items.iter().any(|item| match item {
        Value::String(text) => {
            holds_credential(&name, text) || (!is_reference && is_credential(&name, text))
        }
        Value::Number(number) => !is_reference && is_credential(&name, &number.to_string()),
        _ => false,
    })
}

/// Goes by the name that the text stands under.
fn is_credential(name: &str, text: &str) -> bool {
    let is_variable = text.starts_with("${") || text.starts_with("$(");
    // Such as `auth: oidc`.
    let is_method = name.ends_with("auth")
        && (text == "oauth2" || text.chars().all(|c| c.is_ascii_lowercase() || c == '-'));
    CREDENTIAL_ENDINGS.iter().any(|affix| name.ends_with(affix))
        && !(matches!(text, "" | "true" | "false") || is_variable || is_method)
}

/// Goes by the text itself: a login in a URL, a token of a known form, or `--api-key=...`.
fn holds_credential(name: &str, text: &str) -> bool {
    let is_token = |word: &str| {
        word.len() >= SHORTEST_TOKEN
            && word.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())
            && TOKEN_PREFIXES.iter().any(|affix| word.starts_with(affix))
    };
    let is_login =
        |word: &str| (word.contains("://") || name.ends_with("proxy")) && redact::has_login(word);
    let is_assignment = |word: &str| {
        word.split_once('=').is_some_and(|(name, text)| {
            let name = simplified(name);
            !is_about_a_secret(&name) && is_credential(&name, text)
        })
    };
    let mut words = text.split_whitespace();
    text.contains("PRIVATE KEY-----")
        || words.any(|word| is_login(word) || is_assignment(word))
        || text.split([' ', '\n', '=', '"', '\'']).any(is_token)
}

/// Such as `existingSecret` and `secretKeyRef`, and all that stands below them.
fn is_about_a_secret(name: &str) -> bool {
    name.contains("existingsecret") || (name.contains("secret") && name.ends_with("ref"))
}

/// `secretKey` is a credential beside `accessKey`, and a Secret's key beside `secretName`.
fn names_key_of_secret(name: &str, map: &Value) -> bool {
    let Some(prefix) = name.strip_suffix("secretkey") else {
        return is_about_a_secret(name);
    };
    let names_the_secret = |sibling: &String| {
        let sibling = simplified(sibling);
        is_about_a_secret(&sibling)
            || sibling == format!("{prefix}secret")
            || sibling == format!("{prefix}secretname")
    };
    is_about_a_secret(name)
        || CREDENTIAL_ENDINGS
            .iter()
            .any(|affix| prefix.ends_with(affix))
        || map
            .as_object()
            .is_some_and(|it| it.keys().any(names_the_secret))
}
