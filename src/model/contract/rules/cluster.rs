//! The rules that depend on the cluster alone: its mirrors, credentials and proxy.

use crate::base::decode::{Field, Optional};
use crate::base::findings::{Code, Report};
use crate::base::yaml::At;
use crate::model::contract::{ClusterValues, Key, Kubelet, Proxy};
use crate::model::names::{NoProxy, ProxyUrl};

/// Cilium, the EBS driver, the DNS cache and the node exporter; and the operator's feature
/// discovery, GPU discovery, device plugin and validator.
const NODES_OWN_PODS: u32 = 8;

impl Proxy {
    fn urls(&self) -> [(Key, &Optional<ProxyUrl>); 2] {
        [
            (Key::HttpProxy, &self.http_proxy),
            (Key::HttpsProxy, &self.https_proxy),
        ]
    }
}

impl ClusterValues {
    pub(crate) fn keys_with_credentials(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        for (key, url) in self.proxy().into_iter().flat_map(Proxy::urls) {
            if url.get().is_some_and(ProxyUrl::has_credential) {
                keys.push(key);
            }
        }
        if self.registry_credentials().next().is_some() {
            keys.push(Key::RegistryCredentials);
        }
        keys
    }
}

/// Which of a cluster's pools take more values from objects that were not seen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WithUnseenValues {
    NoPool,
    SomePools,
    EveryPool,
}

pub(crate) fn check_cluster(
    cluster: &ClusterValues,
    unseen: WithUnseenValues,
    report: &mut Report,
) {
    let at = At::Start(Key::RegistryMirrors.path());
    for (registry, mirrors) in cluster.registry_mirrors() {
        mirrors
            .0
            .refuse_repeats(AsRef::as_ref, &at.key(registry.as_str()), report);
    }
    if cluster.registry_credentials().next().is_some() {
        let message =
            "no known version of the chart reads the credentials, so nodes pull without them";
        report
            .warning(
                Code::CredentialsIgnored,
                Key::RegistryCredentials.path(),
                message,
            )
            .help("use a mirror that needs no login, or image pull secrets");
    }
    if let Some(max_pods) = cluster.kubelet().and_then(Kubelet::max_pods) {
        check_max_pods(max_pods.get(), report);
    }
    if let Some(proxy) = cluster.proxy() {
        // The chart writes nothing of a proxy that is off.
        let may_be_on = proxy.enabled.is_given() || unseen != WithUnseenValues::NoPool;
        if may_be_on && !proxy.enabled.is_off() {
            check_proxy_text(proxy, report);
        }
        if proxy.enabled.is_on() {
            require_proxy_urls(proxy, unseen == WithUnseenValues::EveryPool, report);
        }
    }
}

/// A cluster may run more DaemonSets than are known here, so up to twice as many gets only a warning.
fn check_max_pods(max_pods: u32, report: &mut Report) {
    let is_uncertain = max_pods > NODES_OWN_PODS;
    if max_pods < 2 * NODES_OWN_PODS {
        let verdict = if is_uncertain { "may leave" } else { "leaves" };
        let message = format!(
            "a node runs at least {NODES_OWN_PODS} pods of its own, so this {verdict} no room for \
             a workload"
        );
        report
            .error(Code::OutOfRange, Key::MaxPods.path(), message)
            .help(format!("write {} or more", 2 * NODES_OWN_PODS))
            .warn_only_if(is_uncertain);
    }
}

fn check_proxy_text(proxy: &Proxy, report: &mut Report) {
    if let Some(Err(invalid)) = proxy.no_proxy.text().map(str::parse::<NoProxy>) {
        invalid.report(Key::NoProxy.path(), report);
    }
    for (key, url) in proxy.urls() {
        let Some(url) = url.get() else { continue };
        if let Err(invalid) = url.as_str().parse::<ProxyUrl>() {
            invalid.report(key.path(), report);
            continue;
        }
        if url.has_credential() {
            let message =
                "the chart writes the proxy's password into each node's bootstrap, in clear";
            report
                .warning(Code::CredentialExposed, key.path(), message)
                .help("prefer a proxy that needs no login");
        }
        if proxy.enabled.is_on() && !url.as_str().is_empty() && !url.as_str().contains("://") {
            let message = "without a scheme, not every program on the node will find the proxy";
            report
                .warning(Code::DoubtfulValue, key.path(), message)
                .help("start the URL with `http://`");
        }
    }
}

/// With `is_partial`, the URLs may come from a Secret that was not seen.
fn require_proxy_urls(proxy: &Proxy, is_partial: bool, report: &mut Report) {
    let is_missing = |url: &Optional<ProxyUrl>| match url {
        Optional::Unset => !is_partial,
        Optional::Set(url) => url.as_str().is_empty(),
        Optional::Refused(_) => false,
    };
    let missing = match (
        is_missing(&proxy.http_proxy),
        is_missing(&proxy.https_proxy),
    ) {
        (false, false) => return,
        (true, false) => Key::HttpProxy,
        (false, true) => Key::HttpsProxy,
        (true, true) => {
            report
                .error(
                    Code::ProxyIncomplete,
                    "cluster.proxy",
                    "the proxy is on and has no URL",
                )
                .help("set `httpProxy` and `httpsProxy`, or `enabled: false`");
            return;
        }
    };
    report
        .warning(
            Code::ProxyIncomplete,
            missing.path(),
            "this protocol will not go through the proxy",
        )
        .help("set both `httpProxy` and `httpsProxy`");
}
