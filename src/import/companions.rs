use serde_json::Value;

use super::pool::{leftover, open_values};
use super::settings::{field, unless};
use crate::compose::cover_pools;
use crate::contract::Switch;
use crate::findings::{Code, Findings};
use crate::inspect::FoundRelease;
use crate::record::Optional;
use crate::request::{Chart, Cluster, Identity, Operator, OperatorShape, Serving, Sharing};
use crate::yaml::{Lookup, Node, Span, parse};

/// The values less what follows from the list of pools.
fn own_values(found: &FoundRelease) -> (Value, Node) {
    let mut values = open_values(found).to_value();
    cover_pools(found.role, &mut values, &[]);
    let node = Node::from_value(&values, Span::default());
    (values, node)
}

pub(crate) fn operator_of(found: &FoundRelease, chart: Chart) -> Operator {
    let (values, _) = own_values(found);
    let mut operator = Operator::new(chart);
    operator.shape =
        if values.is_on("gpu-operator.toolkit.enabled") { OperatorShape::Preinstalled } else { OperatorShape::Flatcar }
            .into();
    operator.dcgm_exporter = values.is_on("gpu-operator.dcgmExporter.enabled").then(|| Switch::new(true)).into();

    let plugin = |values: &Value| values.at("gpu-operator.devicePlugin.config").cloned();
    let entry = plugin(&values).and_then(|config| {
        parse(config.at("data")?.get(config.text_at("default")?)?.as_str()?, Span::default()).ok()?.pop()
    });
    let sharing = |mode: &str| {
        let shared = entry.as_ref()?.at("sharing")?.get(mode)?;
        Some(Sharing {
            rename_by_default: field(shared, "renameByDefault").into(),
            ..Sharing::new(field(shared, "resources[0].replicas")?)
        })
    };
    let sharing =
        Operator { time_slicing: sharing("timeSlicing").into(), mps: sharing("mps").into(), ..operator.clone() };
    // A configuration that someone wrote differently stays as it is, among the extra values.
    if plugin(&sharing.values()) == plugin(&values) {
        operator = sharing;
    }
    Operator { extra_values: leftover(&values, &operator.values()), ..operator }
}

pub(crate) fn serving_of(
    found: &FoundRelease,
    chart: Chart,
    cluster: &Cluster,
    findings: &mut Findings,
) -> Option<Serving> {
    let (values, node) = own_values(found);
    let Some(identity) = identity_of(&node) else {
        let mut missing = Findings::default();
        missing
            .error(Code::MissingKey, "global.identity", "the slice has no usable `issuerUrl` and `clientId`")
            .help("give its ConfigMaps as well");
        findings.append(found.place_values(missing));
        return None;
    };
    let has_cache = values.at("modelServing.cache.enabled") != Some(&Value::Bool(false));
    let callers = "modelServing.networkPolicy.additionalIngressNamespaces[0]";
    let mut serving = Serving {
        cache: has_cache.into(),
        cache_claim: if has_cache {
            unless(Serving::CACHE_CLAIM, &node, "modelServing.cache.pvc.name")
        } else {
            Optional::Unset
        },
        gpu_pool: field(&node, "modelServing.gpuPool").into(),
        domain: unless(&cluster.domain(), &node, "global.domain"),
        tls_secret_name: field(&node, "gatewayApi.gateway.tls.secretName").into(),
        jwks: field(&node, "modelServing.modelsGateway.jwtAuthentication.jwks")
            .filter(|jwks| !cluster.is_own() || *jwks != Serving::dex())
            .into(),
        platform_namespace: if cluster.is_own() { unless(Serving::NAMESPACE, &node, callers) } else { Optional::Unset },
        gateway_api_crds: values.is_on("components.gateway-api-crds.enabled").then_some(true).into(),
        ..Serving::new(chart, identity)
    };
    if serving.tls_secret_name().is_none() {
        serving.certificate_issuer = unless(Serving::ISSUER, &node, "modelServing.modelsGateway.tls.issuerRef.name");
    }
    Some(Serving { extra_values: leftover(&values, &serving.values(cluster)), ..serving })
}

/// The identity in the values of a slice or of the platform itself.
pub(crate) fn identity_of(values: &Node) -> Option<Identity> {
    let identity = values.at("global.identity")?;
    Some(Identity {
        existing_secret: field(identity, "existingSecret").into(),
        ..Identity::new(field(identity, "issuerUrl")?, field(identity, "clientId")?)
    })
}
