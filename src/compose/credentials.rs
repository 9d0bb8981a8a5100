//! Separates a cluster's credentials from its other values.

use serde::Serialize;

use crate::base::decode::{Field, Optional, Table};
use crate::model::contract::{ClusterValues, Proxy, RegistryCredential};
use crate::model::names::{Credential, ProxyUrl, RegistryEndpoint};

/// The values in a pool's Secret.
#[derive(Serialize)]
pub(crate) struct SecretValues {
    cluster: ClusterCredentials,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClusterCredentials {
    #[serde(skip_serializing_if = "Option::is_none")]
    proxy: Option<Proxy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    registry_credentials: Option<Table<RegistryEndpoint, RegistryCredential>>,
}

/// Moves whatever holds a credential out of the values. It is `None` if nothing does.
pub(crate) fn take_credentials(cluster: &mut ClusterValues) -> Option<SecretValues> {
    let proxy = cluster.proxy.get_mut().and_then(take_proxy_logins);
    let logins = std::mem::take(&mut cluster.registry_credentials);
    let registry_credentials = logins.get().and_then(without_empty_logins);
    if proxy.is_none() && registry_credentials.is_none() {
        return None;
    }
    Some(SecretValues {
        cluster: ClusterCredentials {
            proxy,
            registry_credentials,
        },
    })
}

fn take_proxy_logins(proxy: &mut Proxy) -> Option<Proxy> {
    let taken = Proxy {
        http_proxy: take_if_login(&mut proxy.http_proxy),
        https_proxy: take_if_login(&mut proxy.https_proxy),
        ..Proxy::default()
    };
    (taken != Proxy::default()).then_some(taken)
}

fn take_if_login(url: &mut Optional<ProxyUrl>) -> Optional<ProxyUrl> {
    if url.get().is_some_and(ProxyUrl::has_credential) {
        std::mem::take(url)
    } else {
        Optional::Unset
    }
}

fn without_empty_logins(
    logins: &Table<RegistryEndpoint, RegistryCredential>,
) -> Option<Table<RegistryEndpoint, RegistryCredential>> {
    let mut kept = Table::default();
    for (registry, login) in logins.iter() {
        let login = RegistryCredential {
            auth: unless_empty(login.auth()),
            password: unless_empty(login.password()),
            username: unless_empty(login.username()),
        };
        if login != RegistryCredential::default() {
            kept.set(registry.clone(), Some(login));
        }
    }
    kept.if_any()
}

fn unless_empty(credential: Option<&Credential>) -> Optional<Credential> {
    credential
        .filter(|credential| !credential.expose().is_empty())
        .cloned()
        .into()
}
