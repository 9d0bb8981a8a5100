//! The GPU operator and the serving slice, which all pools of a cluster share.

use serde::Serialize;
use serde_json::Value;

use super::objects::{KubeConfig, Object, ReleaseValues};
use super::pair::{Context, Pair};
use crate::contract::POOL_NODE_LABEL;
use crate::names::ObjectName;
use crate::request::{LocalReference, Request, Role};
use crate::yaml::{Lookup, child_path};

const OPERATOR_NAMESPACE: &str = "kube-system";
const AFFINITY: &str = "gpu-operator.node-feature-discovery.worker.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

pub(super) fn compose(context: &Context<'_>, pools: &[String], objects: &mut Vec<Object>) {
    let request = context.request;
    let cluster = request.cluster();
    let values_of = |role: Role| ReleaseValues::Json(companion_values(request, role, pools).unwrap_or_default());
    let reference = |name: &str| LocalReference::new(ObjectName(name.into()));
    let is_ordered = request.release().is_some_and(|release| release.depends_on() == Some(&true));
    let mut earlier: Vec<_> = sorted(pools).into_iter().filter(|_| is_ordered).map(reference).collect();

    if let Some(operator) = request.operator() {
        let pair = Pair::new(context, Role::Operator, None);
        let mut spec = pair.spec(values_of(Role::Operator));
        spec.release_name = Role::Operator.chart().into();
        spec.service_account_name = None;
        spec.kube_config = Some(KubeConfig { secret_ref: reference(&cluster.name().kubeconfig_secret()) });
        (spec.target_namespace, spec.storage_namespace) =
            (Some(OPERATOR_NAMESPACE.into()), Some(OPERATOR_NAMESPACE.into()));
        spec.depends_on =
            std::mem::replace(&mut earlier, is_ordered.then(|| reference(pair.name())).into_iter().collect());
        objects.extend([pair.source(operator.chart()), pair.release(spec)]);
    }
    if let Some(serving) = request.serving() {
        let pair = Pair::new(context, Role::Serving, None);
        let mut spec = pair.spec(values_of(Role::Serving));
        spec.depends_on = earlier;
        objects.extend([pair.source(serving.chart()), pair.release(spec)]);
    }
}

/// All values of the request's companion of this role, if it has one.
pub(crate) fn companion_values(request: &Request, role: Role, pools: &[String]) -> Option<Value> {
    let (mut values, extra) = match role {
        Role::Pool => return None,
        Role::Operator => request.operator().map(|operator| (operator.values(), operator.extra_values()))?,
        Role::Serving => {
            request.serving().map(|serving| (serving.values(request.cluster()), serving.extra_values()))?
        }
    };
    extra.into_iter().for_each(|extra| extra.add_to(&mut values));
    cover_pools(role, &mut values, pools);
    Some(values)
}

/// The pools that an operator's feature discovery is confined to, if it is confined.
pub(crate) fn discovered_pools(values: &Value) -> Option<&Vec<Value>> {
    values.at(&format!("{AFFINITY}[0].matchExpressions[0].values"))?.as_array()
}

fn sorted(pools: &[String]) -> Vec<&str> {
    let mut pools: Vec<&str> = pools.iter().map(String::as_str).collect();
    pools.sort_unstable();
    pools.dedup();
    pools
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NodeSelectorTerm<'a> {
    match_expressions: [Requirement<'a>; 1],
}

#[derive(Serialize)]
struct Requirement<'a> {
    key: &'static str,
    operator: &'static str,
    values: Vec<&'a str>,
}

/// Brings a companion's values in line with the cluster's pools, and touches nothing else.
///
/// The values may be a live release's, written by anyone.
pub(crate) fn cover_pools(role: Role, values: &mut Value, pools: &[String]) {
    let pools = sorted(pools);
    match role {
        Role::Pool => {}
        Role::Operator if pools.is_empty() => _ = values.take_at(AFFINITY),
        // GPU nodes of other pools have no driver, and would wedge the operator.
        Role::Operator => {
            let requirement = Requirement { key: POOL_NODE_LABEL, operator: "In", values: pools };
            let terms = [NodeSelectorTerm { match_expressions: [requirement] }];
            values.put(AFFINITY, serde_json::to_value(terms).unwrap_or_default());
        }
        Role::Serving => {
            let paths = ["modelServing.gpuPool.nodeSelector", "modelServing.serving.nodeSelector"];
            let [of_pool, of_serving] = paths.map(|selector| child_path(selector, POOL_NODE_LABEL));
            // A selection that was made here stands in both places. Any other is the user's.
            if values.at(&of_pool) != values.at(&of_serving) {
                return;
            }
            for path in [of_pool, of_serving] {
                match pools[..] {
                    [only] => values.put(&path, only.into()),
                    _ => _ = values.take_at(&path),
                }
            }
        }
    }
}
