//! Hosts and URLs. The chart pastes most of these, unescaped, into shell scripts, systemd units and
//! TOML.

use std::net::Ipv6Addr;

use super::syntax::{Checked, has_alphanumeric_ends, is_digits, is_dns_name, is_made_of, require};
use crate::decode::{InvalidValue, Outline, text_type};
use crate::findings::{Code, redact};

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
    /// It may hold a password, which `Display` shows and `Debug` does not.
    pub struct ProxyUrl;
    check = proxy_url;
    schema = {"pattern": "^[-._~:/@+=,!*^A-Za-z0-9\\[\\]]*$"};
    outline = Outline::PlainIf(|text| proxy_url(text).is_ok() && !text.contains('@'));
}

text_type! {
    /// A comma-separated list of hosts, domains and CIDR blocks.
    pub struct NoProxy;
    check = no_proxy;
    schema = {"pattern": "^[-._:/*, A-Za-z0-9\\[\\]]*$"};
}

text_type! {
    /// The `http`, `https` or `s3` URL of a directory, or empty for none.
    pub struct DownloadUrl;
    check = download_url;
    schema = {"pattern": "^((https?|s3)://[-._~:/+=A-Za-z0-9\\[\\]]+)?$"};
}

text_type! {
    /// An OpenID Connect issuer's URL.
    pub struct IssuerUrl;
    check = |text| plain_url(text, &["https", "http"]);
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

fn domain(text: &str) -> Checked {
    require(
        is_dns_name(text),
        text,
        "a DNS name",
        "write a name such as `acme.example.io`",
    )
}

fn registry_host(text: &str) -> Checked {
    let help = "write a bare host, with a port if needed, such as `docker.io`";
    require(is_host_and_port(text), text, "a registry host", help)
}

fn registry_endpoint(text: &str) -> Checked {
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
fn proxy_url(text: &str) -> Checked {
    if !is_made_of(text, b"-._~:/@+=,!*^[]") || text.contains(":~") {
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

impl ProxyUrl {
    pub(crate) fn has_credential(&self) -> bool {
        self.0.contains('@')
    }
}

fn no_proxy(text: &str) -> Checked {
    let is_valid = text
        .split(',')
        .all(|entry| is_made_of(entry.trim_matches(' '), b"-._:/*[]"));
    let help = "separate hosts, domains and CIDR blocks by commas; anything else breaks the \
                node's bootstrap";
    require(is_valid, text, "a no-proxy list", help)
        .map_err(|invalid| invalid.with_code(Code::UnsafeText))
}

fn download_url(text: &str) -> Checked {
    if text.is_empty() {
        Ok(())
    } else {
        plain_url(text, &["https", "http", "s3"])
    }
}

fn plain_url(text: &str, schemes: &[&str]) -> Checked {
    refuse_login(text)?;
    let is_valid = text.split_once("://").is_some_and(|(scheme, rest)| {
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        schemes.contains(&scheme) && is_host_and_port(host) && is_made_of(path, b"-._~/+=")
    });
    require(
        is_valid,
        text,
        "a plain URL",
        "write it like `https://files.example.io/path`, with no query, space or `%`",
    )
}

pub(super) fn refuse_login(text: &str) -> Checked {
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
