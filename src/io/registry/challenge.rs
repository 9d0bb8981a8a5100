//! A registry's demand for a token, and the token server's answer.

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue, WWW_AUTHENTICATE};
use serde::Deserialize;

/// Where to get a token for the request that was refused with these headers. `None` if the registry
/// wants no token.
///
/// The scope is the one that the refusal names, since Azure's registry wants `metadata_read`
/// instead of `pull` for the tags.
pub(super) fn token_url(headers: &HeaderMap, repository: &str) -> Option<Url> {
    let demands = headers.get_all(WWW_AUTHENTICATE).into_iter();
    let bearer = demands
        .filter_map(|demand| http_auth::parse_challenges(demand.to_str().ok()?).ok())
        .flatten()
        .find(|challenge| challenge.scheme.eq_ignore_ascii_case("Bearer"))?;
    let parameter = |name: &str| {
        let mut parameters = bearer.params.iter();
        let (_, value) = parameters.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value.to_unescaped())
    };
    let mut url = Url::parse(&parameter("realm")?).ok()?;
    let scopes = parameter("scope").unwrap_or_else(|| format!("repository:{repository}:pull"));
    url.query_pairs_mut()
        .extend_pairs(scopes.split(' ').map(|scope| ("scope", scope)))
        .extend_pairs(parameter("service").map(|service| ("service", service)));
    Some(url)
}

/// The address and the form of the POST that trades an identity token for what `token_url` asks for.
pub(super) fn refresh_request(token_url: &Url, identity_token: &str) -> (Url, String) {
    let (mut address, mut form) = (token_url.clone(), token_url.clone());
    let is_asked = |key: &str| key == "scope" || key == "service";
    let (asked, others): (Vec<_>, Vec<_>) =
        token_url.query_pairs().partition(|(key, _)| is_asked(key));
    address.set_query(None);
    if !others.is_empty() {
        address.query_pairs_mut().extend_pairs(others);
    }
    form.query_pairs_mut()
        .clear()
        .extend_pairs(asked)
        .append_pair("grant_type", "refresh_token")
        .append_pair("client_id", env!("CARGO_PKG_NAME"))
        .append_pair("refresh_token", identity_token);
    (address, form.query().unwrap_or_default().into())
}

#[derive(Deserialize)]
struct TokenAnswer {
    token: Option<String>,
    access_token: Option<String>,
}

pub(super) fn token_in(body: &[u8]) -> Option<String> {
    let answer: TokenAnswer = serde_json::from_slice(body).ok()?;
    let tokens = [answer.token, answer.access_token];
    // The OCI client panics on a token that is no header value.
    let is_usable = |token: &String| !token.is_empty() && HeaderValue::from_str(token).is_ok();
    tokens.into_iter().flatten().find(is_usable)
}
