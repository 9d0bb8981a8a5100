use serde::Serialize;

use super::objects::{IgnoreRule, IgnoreTarget, Object, ReleaseValues, Uninstall};
use super::pair::{Context, Pair};
use crate::contract::{ClusterValues, Proxy, RegistryCredential, Values};
use crate::names::{Credential, NoProxy, ProxyUrl, RegistryEndpoint};
use crate::record::{Keyed, Optional, Slot, Table};
use crate::request::{DriftMode, Pool, Role, ValuesReference};
use crate::yaml::to_yaml;

pub(super) fn compose(context: &Context<'_>, pool: &Pool, mut values: Values, objects: &mut Vec<Object>) {
    let pair = Pair::new(context, Role::Pool, Some(pool.name()));
    objects.push(pair.source(pool.chart()));

    let mut references = pool.values_from().to_vec();
    if let Some(proxy) = values.cluster.value.proxy.get_mut().filter(|proxy| proxy.enabled() == Some(&true)) {
        // Inline values win, so an empty URL here would erase one from a referenced Secret.
        if references.is_empty() {
            spell_out(proxy);
        }
    }
    if let Some(credentials) = take_credentials(&mut values.cluster.value) {
        let own = ValuesReference::credentials_of(pair.name());
        objects.push(pair.secret(&own, to_yaml(&SecretValues { cluster: credentials })));
        references.retain(|other| (other.kind(), other.name(), other.key()) != (own.kind(), own.name(), own.key()));
        references.push(own);
    }

    let mut spec = pair.spec(match pool.extra_values() {
        None => ReleaseValues::Pool(Box::new(values)),
        Some(_) => ReleaseValues::Json(pool.all_values(&values)),
    });
    spec.values_from = references;
    spec.uninstall = Some(Uninstall { disable_wait: true });
    if let Some(drift) = spec.drift_detection.as_mut().filter(|drift| drift.mode != DriftMode::Disabled) {
        drift
            .ignore
            .push(IgnoreRule { paths: vec!["/spec/replicas".into()], target: IgnoreTarget { kind: "MachinePool" } });
    }
    objects.push(pair.release(spec));
}

/// cluster-manager writes all of an enabled proxy's keys.
fn spell_out(proxy: &mut Proxy) {
    for url in [&mut proxy.http_proxy, &mut proxy.https_proxy].into_iter().filter(|url| !url.is_given()) {
        *url = ProxyUrl("".into()).into();
    }
    if !proxy.no_proxy.is_given() {
        proxy.no_proxy = NoProxy("".into()).into();
    }
}

#[derive(Serialize)]
struct SecretValues {
    cluster: Credentials,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Credentials {
    #[serde(skip_serializing_if = "Option::is_none")]
    proxy: Option<Proxy>,
    #[serde(skip_serializing_if = "Table::is_empty")]
    registry_credentials: Table<RegistryEndpoint, RegistryCredential>,
}

/// Moves whatever holds a credential out of the values.
pub(crate) fn take_credentials(cluster: &mut ClusterValues) -> Option<Credentials> {
    let take = |url: &mut Optional<ProxyUrl>| {
        if url.get().is_some_and(ProxyUrl::has_credential) { std::mem::take(url) } else { Optional::Unset }
    };
    let urls = cluster.proxy.get_mut().map(|proxy| Proxy {
        http_proxy: take(&mut proxy.http_proxy),
        https_proxy: take(&mut proxy.https_proxy),
        ..Proxy::default()
    });
    let logins: Keyed<RegistryEndpoint, RegistryCredential> = std::mem::take(&mut cluster.registry_credentials);
    let filled = |field: Option<&Credential>| Optional::from(field.filter(|text| !text.expose().is_empty()).cloned());
    let logins = logins.get().into_iter().flat_map(Table::iter).map(|(registry, login)| {
        let (auth, password, username) = (filled(login.auth()), filled(login.password()), filled(login.username()));
        (registry.clone(), RegistryCredential { auth, password, username })
    });
    let credentials = Credentials {
        proxy: urls.filter(|urls| *urls != Proxy::default()),
        registry_credentials: logins.filter(|(_, login)| *login != RegistryCredential::default()).collect(),
    };
    (credentials.proxy.is_some() || !credentials.registry_credentials.is_empty()).then_some(credentials)
}
