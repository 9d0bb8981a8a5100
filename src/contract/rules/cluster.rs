use crate::contract::{ClusterValues, Key, Proxy};
use crate::findings::{Code, Findings};
use crate::names::ProxyUrl;
use crate::record::{Optional, Slot};
use crate::yaml::At;

impl Proxy {
    pub(crate) fn urls(&self) -> [(Key, &Optional<ProxyUrl>); 2] {
        [(Key::HttpProxy, &self.http_proxy), (Key::HttpsProxy, &self.https_proxy)]
    }
}

impl ClusterValues {
    /// The paths of the values that hold a credential.
    pub(crate) fn credential_paths(&self) -> impl Iterator<Item = &'static str> {
        let urls = self.proxy().into_iter().flat_map(Proxy::urls);
        let urls = urls.filter(|(_, url)| url.get().is_some_and(ProxyUrl::has_credential)).map(|(key, _)| key);
        urls.chain(self.registry_credentials().next().map(|_| Key::RegistryCredentials)).map(Key::path)
    }
}

/// What depends on the cluster alone. With `is_partial`, a proxy's URLs may come from a Secret that is not at hand.
pub(crate) fn check_cluster(cluster: &ClusterValues, is_partial: bool, findings: &mut Findings) {
    for (registry, mirrors) in cluster.registry_mirrors() {
        let at = At::Key(&At::Path(Key::RegistryMirrors.path()), registry.as_str());
        mirrors.0.refuse_repeats(AsRef::as_ref, &at, findings);
    }
    if cluster.registry_credentials().next().is_some() {
        let message = "no known version of the chart reads the credentials, so nodes pull without them";
        findings
            .warning(Code::CredentialsIgnored, Key::RegistryCredentials.path(), message)
            .help("use a mirror that needs no login, or image pull secrets");
    }
    if let Some(proxy) = cluster.proxy() {
        check_proxy(proxy, is_partial, findings);
    }
}

fn check_proxy(proxy: &Proxy, is_partial: bool, findings: &mut Findings) {
    let is_on = proxy.enabled() == Some(&true);
    for (key, url) in proxy.urls().into_iter().filter_map(|(key, url)| Some((key, url.get()?))) {
        if url.has_credential() {
            let message = "the chart writes the proxy's password into each node's bootstrap, in clear";
            findings.warning(Code::CredentialExposed, key.path(), message).help("prefer a proxy that needs no login");
        }
        if is_on && !url.as_str().is_empty() && !url.as_str().contains("://") {
            let message = "without a scheme, not every program on the node will find the proxy";
            findings.warning(Code::DoubtfulValue, key.path(), message).help("start the URL with `http://`");
        }
    }
    let is_empty = |url: &Optional<ProxyUrl>| url.text_or((!is_partial).then_some("")) == Some("");
    match proxy.urls().map(|(key, url)| (key, is_on && is_empty(url))) {
        [(_, true), (_, true)] => {
            findings
                .error(Code::ProxyIncomplete, "cluster.proxy", "the proxy is on and has no URL")
                .help("set `httpProxy` and `httpsProxy`, or `enabled: false`");
        }
        [(key, true), _] | [_, (key, true)] => {
            findings
                .warning(Code::ProxyIncomplete, key.path(), "this protocol will not go through the proxy")
                .help("set both `httpProxy` and `httpsProxy`");
        }
        _ => {}
    }
}
