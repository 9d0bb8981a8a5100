//! CustomResourceDefinitions, and cert-manager's ClusterIssuer.

use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;
use crate::rules::manifest::view;

view! {
    /// The definition of a custom kind.
    pub(crate) struct DefinitionView: Kind::CustomResourceDefinition;
}

impl DefinitionView {
    pub fn plural(&self) -> &str {
        self.shown_name().split('.').next().unwrap_or_default()
    }

    /// The group and version in which its objects are stored. Any other takes a conversion webhook.
    pub fn stored_api_version(&self) -> Option<String> {
        let mut versions = self.node.items_at("spec.versions").iter();
        let stored = versions.find(|version| version.property("storage").is_on())?;
        let (_, group) = self.name()?.split_once('.')?;
        Some(format!("{group}/{}", stored.text_at("name")?))
    }
}

view! {
    /// Issues certificates in any namespace.
    pub(crate) struct ClusterIssuerView: Kind::ClusterIssuer;
}

impl ClusterIssuerView {
    /// False only for an ACME issuer none of whose solvers selects the host.
    pub fn may_issue_for(&self, host: &str) -> bool {
        self.node.at("spec.acme").is_none_or(|acme| {
            let mut solvers = acme.items_at("solvers").iter();
            solvers.any(|solver| selects(solver, host))
        })
    }
}

/// All that a selector sets must match. The slice's Certificate has no labels.
fn selects(solver: &Node, host: &str) -> bool {
    let texts = |path| solver.items_at(path).iter().filter_map(Node::text);
    let (names, zones) = (texts("selector.dnsNames"), texts("selector.dnsZones"));
    let (names, zones): (Vec<&str>, Vec<&str>) = (names.collect(), zones.collect());
    let is_in = |zone: &&str| host == *zone || host.ends_with(&format!(".{zone}"));
    let labels = solver.at("selector.matchLabels");
    labels.is_none_or(|labels| labels.entries().is_empty())
        && (names.is_empty() || names.contains(&host))
        && (zones.is_empty() || zones.iter().any(is_in))
}
