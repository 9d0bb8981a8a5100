//! What a difference in a KarpenterMachinePool does to running nodes.
//!
//! A node drifts when the hash of its NodePool's template or of its node class changes. The hash
//! takes amounts by their value and lists as sets, and leaves out what is empty.

use serde_json::Value;

use crate::base::yaml::Path;
use crate::gitops::plan::Impact;
use crate::gitops::plan::effects::{
    Consolidation, NODE_CLASS, NODES_STAY, Rated, SAME_MEANING, amount, impact_of_limits,
};
use crate::model::names::Interval;
use crate::rules::manifest::{Difference, KarpenterPoolView};

/// These are not hashed. They say how fast nodes go, and which pool is asked first.
const UNHASHED: [&str; 2] = ["spec.nodePool.disruption.budgets", "spec.nodePool.weight"];
/// A node drifts only if these no longer find what it has.
const SELECTORS: [&str; 3] = [
    KarpenterPoolView::IMAGES,
    "spec.ec2NodeClass.securityGroupSelectorTerms",
    "spec.ec2NodeClass.subnetSelectorTerms",
];
/// Giant Swarm's operator does not hand these to Karpenter. A later one may.
const DROPPED: [&str; 10] = [
    "spec.ec2NodeClass.amiFamily",
    "spec.ec2NodeClass.associatePublicIPAddress",
    "spec.ec2NodeClass.capacityReservationSelectorTerms",
    "spec.ec2NodeClass.context",
    "spec.ec2NodeClass.detailedMonitoring",
    "spec.ec2NodeClass.instanceStorePolicy",
    "spec.ec2NodeClass.kubelet",
    "spec.ec2NodeClass.role",
    "spec.ec2NodeClass.userData",
    "spec.nodePool.template.metadata.annotations",
];
/// What Karpenter's CRDs fill in.
const DEFAULTS: [(&str, &str); 5] = [
    ("spec.ec2NodeClass.metadataOptions.httpEndpoint", "enabled"),
    (
        "spec.ec2NodeClass.metadataOptions.httpProtocolIPv6",
        "disabled",
    ),
    (
        "spec.ec2NodeClass.metadataOptions.httpPutResponseHopLimit",
        "1",
    ),
    ("spec.ec2NodeClass.metadataOptions.httpTokens", "required"),
    ("spec.nodePool.template.spec.expireAfter", "720h"),
];

/// `None` if nothing is known about this place. The requirements have rules of their own.
pub(super) fn rate(pools: &[KarpenterPoolView; 2], difference: &Difference) -> Option<Rated> {
    let ([old, new], path) = (pools, &difference.path);
    let is_among = |places: &[&'static str]| places.iter().any(|it| path.starts_with(*it));
    Some(if is_among(&[KarpenterPoolView::LIMITS]) {
        let limits = |pool: &KarpenterPoolView| {
            let limits = pool.node.at(KarpenterPoolView::LIMITS);
            limits.map(|it| it.to_value()).unwrap_or_default()
        };
        impact_of_limits(&limits(old), &limits(new))
    } else if path.is(new.consolidation_policy().path()) || path.is(new.consolidate_after().path())
    {
        consolidation_of(old).impact_of_change_to(consolidation_of(new))
    } else if is_among(&UNHASHED) {
        NODES_STAY
    } else if !is_among(&[KarpenterPoolView::NODE_CLASS, KarpenterPoolView::TEMPLATE]) {
        return None;
    } else if hashes_alike(difference) {
        SAME_MEANING
    } else if is_among(&DROPPED) {
        (
            Impact::MayReplaceNodes,
            "every node drifts if the pool's controller hands that to Karpenter",
        )
    } else if is_among(&[KarpenterPoolView::IMAGES]) && !shares_an_image(old, new) {
        NODE_CLASS
    } else if is_among(&SELECTORS) {
        (
            Impact::MayReplaceNodes,
            "a node drifts if that no longer finds what the node has",
        )
    } else if is_among(&[KarpenterPoolView::NODE_CLASS]) {
        NODE_CLASS
    } else {
        (
            Impact::ReplacesNodes,
            "the NodePool's template changes, so every node drifts",
        )
    })
}

pub(super) fn consolidation_of(pool: &KarpenterPoolView) -> Consolidation {
    Consolidation::new(
        pool.consolidation_policy().text(),
        pool.consolidate_after().text(),
    )
}

fn shares_an_image(old: &KarpenterPoolView, new: &KarpenterPoolView) -> bool {
    old.images().any(|image| new.images().any(|it| it == image))
}

pub(super) fn hashes_alike(Difference { path, old, new }: &Difference) -> bool {
    let default = DEFAULTS.iter().find(|(place, _)| path.is(*place));
    let [old, new] = [old, new].map(|value| match (value, default) {
        (None | Some(Value::Null), Some((_, default))) => as_hashed(path, &(*default).into()),
        (value, _) => as_hashed(path, value.as_ref()?),
    });
    old == new
}

/// `None` for what the hash leaves out.
fn as_hashed(path: &Path, value: &Value) -> Option<String> {
    let unordered = |mut parts: Vec<String>| {
        parts.sort();
        (!parts.is_empty()).then(|| format!("{parts:?}"))
    };
    match (value, &path.keys()[..]) {
        (Value::Null, _) => None,
        (Value::Array(items), _) => {
            unordered(items.iter().filter_map(|it| as_hashed(path, it)).collect())
        }
        (Value::Object(fields), _) => {
            let field = |(key, value): (&String, _)| {
                Some(format!("{key}={}", as_hashed(&path.key(key), value)?))
            };
            unordered(fields.iter().filter_map(field).collect())
        }
        // An entry of a map counts even if it is empty.
        (Value::String(text), [.., "labels" | "tags", _]) => Some(text.clone()),
        (_, [.., "volumeSize"]) if let Some(bytes) = amount(value) => Some(bytes.to_string()),
        (Value::String(text), [.., "expireAfter" | "terminationGracePeriod"])
            if let Ok(interval) = text.parse::<Interval>() =>
        {
            Some(format!("{:?}", interval.to_duration()))
        }
        (Value::String(text), _) => (!text.is_empty()).then(|| text.clone()),
        (scalar, _) => Some(scalar.to_string()),
    }
}
