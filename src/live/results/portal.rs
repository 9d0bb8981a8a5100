//! What the Dev Portal reads of a tool's answer, in cluster-manager's field names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CacheClaim, CompanionState, Provider};
use crate::base::findings::{About, Code, Finding, Findings, NamedClaim};
use crate::base::yaml::to_value;

/// The fields that the Dev Portal reads beside a tool's result, or in its refusal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PortalFields {
    /// What stands in the way, if an error is about nodes, models or the cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<Refused>,
    /// Each warning as a sentence.
    pub warnings: Vec<String>,
    /// The model cache, after a call that may set up our slice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache: Option<CacheSetting>,
}

/// The things that stand in the way of a call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Refused {
    /// The busy nodes.
    pub nodes: Vec<String>,
    /// The models to unload.
    pub models: Vec<String>,
    /// Those of them that wait for a node.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unscheduled: Vec<String>,
    /// What to do.
    pub hint: String,
    /// `cluster`, or `machinePool` if only the replicas were seen.
    pub read_from: &'static str,
    /// A claim that lies outside the pool's zones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_zone: Option<CacheRefusal>,
    /// Several claims, of which the slice can mount only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_claims: Option<CacheRefusal>,
    /// The claim of a cache that is not to be turned off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_on: Option<CacheRefusal>,
}

/// Why the model cache stands in the way. It has either one claim or several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CacheRefusal {
    /// The one claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<NamedClaim>,
    /// Its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim_name: Option<String>,
    /// Its zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim_zone: Option<String>,
    /// The several claims.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<NamedClaim>,
    /// The pool's zones.
    pub zones: Vec<String>,
    /// What to do.
    pub remedies: Vec<String>,
}

/// Whether models are kept on a volume, and what that costs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CacheSetting {
    /// Whether the cache is on.
    pub enabled: bool,
    /// Its claim, as `<namespace>/<name>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    /// Whether that exists already.
    pub exists: bool,
    /// Its size, such as `100Gi`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<String>,
    /// What it costs.
    #[serde(rename = "monthlyPriceUSD", skip_serializing_if = "Option::is_none")]
    pub monthly_price_usd: Option<f64>,
    /// Why there is no price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price_note: Option<String>,
}

/// As much of any tool's answer as the fields come from.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolAnswer {
    findings: Findings,
    serving: Option<CompanionState>,
    cache_claim: Option<CacheClaim>,
}

/// The Dev Portal's fields for the result of any tool, for its refusal, or for the JSON of either.
/// `None` for anything else.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::portal_fields;
/// use serde_json::json;
///
/// let refusal = json!({"findings": [{
///     "code": "pool-in-use", "severity": "error", "path": "name", "message": "a node is busy",
///     "about": {"nodes": ["node-1"], "models": ["chat"]},
/// }]});
/// let refused = portal_fields(&refusal).and_then(|fields| fields.refused);
/// assert_eq!(refused.map(|it| it.models), Some(vec!["chat".into()]));
/// ```
pub fn portal_fields(answer: &impl Serialize) -> Option<PortalFields> {
    let mut answer = to_value(answer);
    if answer.is_array() {
        answer = serde_json::json!({"findings": answer});
    }
    let answer: ToolAnswer = serde_json::from_value(answer).ok()?;
    let (errors, warnings): (Vec<_>, Vec<_>) =
        answer.findings.into_iter().partition(Finding::is_error);
    let is_ours = |serving: &CompanionState| {
        serving
            .provider
            .is_none_or(|it| it == Provider::ClusterManager)
    };
    Some(PortalFields {
        refused: refused(errors),
        warnings: warnings.iter().map(sentence).collect(),
        cache: answer
            .serving
            .filter(is_ours)
            .map(|_| answer.cache_claim.map(cache_on).unwrap_or_default()),
    })
}

fn sentence(finding: &Finding) -> String {
    match &finding.help {
        Some(help) => format!("{} ({help})", finding.message),
        None => finding.message.clone(),
    }
}

fn refused(errors: Vec<Finding>) -> Option<Refused> {
    let mut refused = Refused {
        read_from: "cluster",
        ..Refused::default()
    };
    let mut hints = Vec::new();
    for error in errors {
        let about = error.about.map(|about| *about).unwrap_or_default();
        let of_cache = || Some(cache_refusal(&about, error.help.clone()));
        match error.code {
            Code::PoolInUse if about.nodes.is_empty() => refused.read_from = "machinePool",
            Code::PoolInUse | Code::ModelServed => {}
            Code::ModelWaiting => add_new(&mut refused.unscheduled, about.models.clone()),
            Code::CacheZone if about.claims.len() > 1 => refused.cache_claims = of_cache(),
            Code::CacheZone => refused.cache_zone = of_cache(),
            Code::CacheInUse => refused.cache_on = of_cache(),
            _ => continue,
        }
        add_new(&mut refused.nodes, about.nodes);
        add_new(&mut refused.models, about.models);
        add_new(&mut hints, vec![error.help.unwrap_or(error.message)]);
    }
    refused.hint = hints.join("; ");
    (!hints.is_empty()).then_some(refused)
}

fn add_new(names: &mut Vec<String>, more: Vec<String>) {
    for name in more {
        if !names.contains(&name) {
            names.push(name);
        }
    }
}

fn cache_refusal(about: &About, help: Option<String>) -> CacheRefusal {
    let (claim, claims) = match &about.claims[..] {
        [only] => (Some(only.clone()), Vec::new()),
        several => (None, several.to_vec()),
    };
    CacheRefusal {
        claim_name: claim.as_ref().map(|claim| claim.name.clone()),
        claim_zone: claim.as_ref().and_then(|claim| claim.zone.clone()),
        claim,
        claims,
        zones: about.zones.clone(),
        remedies: help.into_iter().collect(),
    }
}

fn cache_on(claim: CacheClaim) -> CacheSetting {
    CacheSetting {
        enabled: true,
        claim: Some(format!("{}/{}", claim.namespace, claim.name)),
        exists: claim.exists,
        capacity: claim.size_gib.map(|gib| format!("{gib}Gi")),
        monthly_price_usd: claim.price_per_month_usd,
        price_note: claim.price_note,
    }
}
