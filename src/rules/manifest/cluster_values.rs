//! The values of Giant Swarm's cluster chart, which a cluster itself was installed with.

use super::Property;
use crate::base::yaml::{Entry, Node};
use crate::model::contract::IpamMode;
use crate::model::names::{Domain, NoProxy, ObjectName, ProxyUrl};

pub(crate) struct ClusterChartValues(pub Node);

impl ClusterChartValues {
    pub const OIDC: &str = "global.controlPlane.oidc";
    pub const REGISTRIES: &str = "global.components.containerd.containerRegistries";

    pub fn base_domain(&self) -> Property<'_, Domain> {
        self.0.property("global.connectivity.baseDomain")
    }

    pub fn management_cluster(&self) -> Property<'_, ObjectName> {
        self.0.property("global.managementCluster")
    }

    pub fn ipam_mode(&self) -> Property<'_, IpamMode> {
        self.0.property("global.connectivity.cilium.ipamMode")
    }

    pub fn proxy_enabled(&self) -> Property<'_, bool> {
        self.0.property("global.connectivity.proxy.enabled")
    }

    pub fn http_proxy(&self) -> Property<'_, ProxyUrl> {
        self.0.property("global.connectivity.proxy.httpProxy")
    }

    pub fn https_proxy(&self) -> Property<'_, ProxyUrl> {
        self.0.property("global.connectivity.proxy.httpsProxy")
    }

    /// Only the user's part of the list. It may be text, a list, or a map with `addresses`.
    pub fn no_proxy(&self) -> Property<'_, NoProxy> {
        self.0.property("global.connectivity.proxy.noProxy")
    }

    pub fn vpc_block(&self) -> Option<&Node> {
        self.0.at("global.connectivity.network.vpcCidr")
    }

    pub fn service_blocks(&self) -> Option<&Node> {
        self.0.at("global.connectivity.network.services.cidrBlocks")
    }

    pub fn pod_blocks(&self) -> Option<&Node> {
        self.0.at("global.connectivity.network.pods.cidrBlocks")
    }

    /// How many addresses a node has for its pods, if the values set the size of its block.
    pub fn pod_addresses_per_node(&self) -> Option<u32> {
        let mask = self
            .0
            .text_at("global.connectivity.network.pods.nodeCidrMaskSize")?;
        let free_bits = 32_u32.checked_sub(mask.parse().ok()?)?;
        2_u32.checked_pow(free_bits)?.checked_sub(2)
    }

    /// Whether the API server takes the tokens of this issuer that have this audience.
    pub fn trusts(&self, issuer_url: &str, audience: &str) -> bool {
        let is_it = |issuer: &Node| {
            let url = issuer
                .text_at("issuerUrl")
                .map(|it| it.trim_end_matches('/'));
            url == Some(issuer_url.trim_end_matches('/'))
                && issuer.text_at("clientId") == Some(audience)
        };
        self.0.at(Self::OIDC).is_some_and(|oidc| {
            if oidc.property("structuredAuthentication.enabled").is_on() {
                let issuers = oidc.items_at("structuredAuthentication.issuers");
                issuers.iter().any(is_it)
            } else {
                is_it(oidc)
            }
        })
    }

    /// Each registry's host, with the list of its mirrors.
    pub fn registries(&self) -> &[Entry] {
        self.0.at(Self::REGISTRIES).map_or(&[], Node::entries)
    }

    /// The addresses in any of the forms that these values write a list of them in.
    pub fn addresses_in(list: &Node) -> Vec<&str> {
        let scalars = std::iter::once(list)
            .chain(list.items())
            .chain(list.items_at("addresses"));
        scalars
            .filter_map(Node::text)
            .flat_map(|text| text.split(','))
            .map(str::trim)
            .collect()
    }
}

/// One mirror of a registry.
pub(crate) struct MirrorView<'a>(pub &'a Node);

impl<'a> MirrorView<'a> {
    pub fn endpoint(&self) -> Option<&'a Node> {
        self.0.at("endpoint")
    }

    pub fn auth(&self) -> Option<&'a str> {
        self.0.text_at("credentials.auth")
    }

    pub fn username(&self) -> Option<&'a str> {
        self.0.text_at("credentials.username")
    }

    pub fn password(&self) -> Option<&'a str> {
        self.0.text_at("credentials.password")
    }
}
