//! Hosts and URLs. The chart pastes most of these, unescaped, into shell scripts, systemd units and
//! TOML.

use std::net::Ipv6Addr;

use super::Triple;
use super::kubernetes::free_text;
use super::syntax::{Validity, has_alphanumeric_ends, is_digits, is_dns_name, is_made_of, require};
use crate::base::decode::{InvalidValue, Outline, text_type};
use crate::base::findings::{Code, redact};

text_type! {
    /// A DNS name in lower case.
    pub struct Domain;
    check = domain;
    schema = {"pattern": "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", "maxLength": 253};
}

text_type! {
    /// A registry's `host[:port]`.
    pub struct RegistryHost;
    check = registry_host;
    schema = {"pattern": "^[-._:A-Za-z0-9\\[\\]]+$"};
}

text_type! {
    /// A registry's `host[:port][/path]`, without a scheme.
    pub struct RegistryEndpoint;
    check = registry_endpoint;
    schema = {"pattern": "^[-._:A-Za-z0-9\\[\\]]+(/[-._A-Za-z0-9]+)*$"};
}

text_type! {
    /// A proxy's URL that is safe unquoted in a shell and in a systemd unit, or empty for none.
    ///
    /// It may hold a password, which `Display` shows and `Debug` does not. One that is read from a
    /// document is checked with its request, because a proxy that is off may have any text.
    pub struct ProxyUrl;
    check = proxy_url;
    check_in_document = free_text;
    schema = {};
    outline = Outline::PlainIf(|text| proxy_url(text).is_ok() && !text.contains('@'));
}

text_type! {
    /// A comma-separated list of hosts, domains and CIDR blocks.
    ///
    /// One that is read from a document is checked with its request, as a [`ProxyUrl`] is.
    pub struct NoProxy;
    check = no_proxy;
    check_in_document = free_text;
    schema = {};
}

text_type! {
    /// The `http`, `https` or `s3` URL of a directory, or empty for none.
    pub struct DownloadUrl;
    check = download_url;
    schema = {"pattern": "^((https?|s3)://[-._~:/+=@%A-Za-z0-9\\[\\]]+)?$"};
}

text_type! {
    /// An OpenID Connect issuer's URL.
    pub struct IssuerUrl;
    check = issuer_url;
    schema = {"pattern": "^https?://[-._~:/+=A-Za-z0-9\\[\\]]+$"};
}

pub(super) fn is_host_and_port(text: &str) -> bool {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
        _ => (text, None),
    };
    let is_host = match host
        .strip_prefix('[')
        .and_then(|inner| inner.strip_suffix(']'))
    {
        Some(address) => address.parse::<Ipv6Addr>().is_ok(),
        None => {
            host.len() <= 253
                && host
                    .split('.')
                    .all(|part| has_alphanumeric_ends(part) && is_made_of(part, b"-_"))
        }
    };
    is_host
        && port.is_none_or(|port| is_digits(port) && port.parse::<u16>().is_ok_and(|port| port > 0))
}

fn domain(text: &str) -> Validity {
    require(
        is_dns_name(text),
        text,
        "a DNS name",
        "write a name such as `acme.example.io`",
    )
}

fn registry_host(text: &str) -> Validity {
    let help = "write a bare host, with a port if needed, such as `docker.io`";
    require(is_host_and_port(text), text, "a registry host", help)
}

fn registry_endpoint(text: &str) -> Validity {
    let mut parts = text.split('/');
    let is_valid = parts.next().is_some_and(is_host_and_port)
        && parts.all(|part| has_alphanumeric_ends(part) && is_made_of(part, b"-._"));
    require(
        is_valid,
        text,
        "a registry address",
        "write a host without a scheme, such as `registry.example.io:5000`",
    )
}

// In a malformed URL any part may be the password, so no message here quotes a character of it.
fn proxy_url(text: &str) -> Validity {
    if !is_made_of(text, b"-._~:/@+=,!*^[]") || has_home_folder(text) {
        let message = "the URL has a character that the node's shell or systemd would act on";
        let help = "use only letters, digits and -._:/@+=,!*^ even in a password; `%` escapes do \
                    not survive either";
        return Err(InvalidValue::new(Code::UnsafeText, message, help));
    }
    let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
    let rest = rest.strip_suffix('/').unwrap_or(rest);
    let (user, host) = rest.rsplit_once('@').unwrap_or(("", rest));
    let is_valid = matches!(scheme, "http" | "https" | "socks5" | "socks5h")
        && !user.contains('/')
        && is_host_and_port(host);
    if is_valid || text.is_empty() {
        return Ok(());
    }
    Err(InvalidValue::new(
        Code::InvalidValue,
        "this is not a proxy URL",
        "write it like `http://proxy.example.io:3128`",
    ))
}

/// Whether bash may put a folder in the place of a `~`. It does so at the start and after a colon,
/// if a user's name follows. No name runs on into the `@` that ends a password.
fn has_home_folder(text: &str) -> bool {
    let may_name_user = |rest: &str| !rest.split([':', '/']).take(1).any(|it| it.contains('@'));
    text.starts_with('~') || text.split(":~").skip(1).any(may_name_user)
}

impl ProxyUrl {
    pub(crate) fn has_credential(&self) -> bool {
        self.0.contains('@') || redact::url(&self.0) != *self.0
    }
}

fn no_proxy(text: &str) -> Validity {
    if text.contains(": ") {
        let message = "the chart writes the list unquoted, where YAML takes `: ` for a key's end";
        let help = "remove the space after the colon";
        return Err(InvalidValue::new(Code::UnsafeText, message, help));
    }
    let is_valid = text
        .split(',')
        .all(|entry| is_made_of(entry.trim_matches(' '), b"-._:/*[]"));
    let help = "separate hosts, domains and CIDR blocks by commas; anything else breaks the \
                node's bootstrap";
    require(is_valid, text, "a no-proxy list", help)
        .map_err(|invalid| invalid.with_code(Code::UnsafeText))
}

/// The path of a URL that has one of these schemes, and a host without a login.
fn path_of<'a>(text: &'a str, schemes: &[&str]) -> Option<&'a str> {
    let (scheme, rest) = text.split_once("://")?;
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    (schemes.contains(&scheme) && is_host_and_port(host)).then_some(path)
}

const DOWNLOAD_SCHEMES: [&str; 3] = ["https", "http", "s3"];

fn download_url(text: &str) -> Validity {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_path =
        |path: &str| is_made_of(path, b"-._~/+=@:%") && path.split('%').skip(1).all(is_escape);
    if text.is_empty() || path_of(text, &DOWNLOAD_SCHEMES).is_some_and(is_path) {
        return Ok(());
    }
    refuse_login(text)?;
    let help =
        "write it like `https://files.example.io/path`, with no query, and `%20` for a space";
    Err(InvalidValue::not_a(text, "a plain URL", help))
}

impl DownloadUrl {
    /// The Flatcar releases that its path names. Their first number has been above 3000 since
    /// 2022, which tells them from a date or a driver's version.
    pub(crate) fn flatcar_versions(&self) -> Vec<Triple> {
        let path = path_of(&self.0, &DOWNLOAD_SCHEMES).unwrap_or_default();
        path.replace("%20", " ")
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .filter_map(|word| Triple::parse(word.trim_matches('.')))
            .filter(|version| version.0 >= 3000)
            .collect()
    }
}

fn issuer_url(text: &str) -> Validity {
    refuse_login(text)?;
    require(
        path_of(text, &["https", "http"]).is_some_and(|path| is_made_of(path, b"-._~/+=")),
        text,
        "a plain URL",
        "write it like `https://files.example.io/path`, with no query, space or `%`",
    )
}

pub(super) fn refuse_login(text: &str) -> Validity {
    if redact::has_login(text) {
        let message = "the URL holds a credential, which would be written in clear";
        return Err(InvalidValue::new(
            Code::CredentialExposed,
            message,
            "remove the part up to `@`",
        ));
    }
    Ok(())
}
