//! The objects of a request's companions.

use std::collections::BTreeSet;

use super::objects::{KubeConfig, Object, ReleaseValues};
use super::pair::{PairBuilder, PairContext};
use crate::model::names::ObjectName;
use crate::model::request::{Companion, LocalReference};
use crate::rules::companion::Destination;

/// `pools` are the `<cluster>-<pool>` names of all pools of the request's cluster.
pub(super) fn compose(context: &PairContext<'_>, pools: &[String], objects: &mut Vec<Object>) {
    let request = context.request;
    let cluster = request.cluster().name();
    let is_ordered = request
        .release()
        .is_some_and(|release| release.depends_on.is_on());
    // Only a faulty request has a pool whose name does not parse.
    let mut installed_before: BTreeSet<ObjectName> =
        pools.iter().filter_map(|name| name.parse().ok()).collect();

    for &companion in Companion::ALL {
        let (Some(chart), Some(values)) = (
            request.chart_of(companion),
            companion.values(request, pools),
        ) else {
            continue;
        };
        let pair = PairBuilder::of_companion(context, companion);
        let mut spec = pair.spec(ReleaseValues::Json(values));
        spec.values_from = companion.values_from(request).to_vec();
        match companion.destination() {
            Destination::ManagementCluster => {}
            Destination::Cluster { namespace } => {
                spec.release_name = companion.chart().into();
                spec.service_account_name = None;
                spec.kube_config = Some(KubeConfig {
                    secret_ref: LocalReference::new(cluster.kubeconfig_secret()),
                });
                spec.target_namespace = Some(namespace.into());
                spec.storage_namespace = Some(namespace.into());
            }
        }
        if is_ordered {
            spec.depends_on = installed_before
                .into_iter()
                .map(LocalReference::new)
                .collect();
        }
        installed_before = BTreeSet::from([companion.release_name(cluster)]);
        objects.extend([pair.source(chart), pair.release(spec)]);
    }
}
