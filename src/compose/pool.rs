//! The objects of one pool.

use super::objects::{IgnoreRule, IgnoreTarget, Object, ReleaseValues, Uninstall};
use super::pair::{PairBuilder, PairContext};
use super::take_credentials;
use crate::base::decode::Field;
use crate::base::kubernetes::Kind;
use crate::base::kubernetes::flux;
use crate::model::contract::{Proxy, Values};
use crate::model::names::{Credential, NoProxy, ProxyUrl};
use crate::model::request::{DriftMode, Pool, ValuesReference};

pub(super) fn compose(
    context: &PairContext<'_>,
    pool: &Pool,
    mut values: Values,
    objects: &mut Vec<Object>,
) {
    let pair = PairBuilder::of_pool(context, pool.name());
    objects.push(pair.source(pool.chart()));

    let mut references = pool.values_from().to_vec();
    let cluster = &mut values.cluster.value;
    // Inline values win, so an empty URL here would erase one from a referenced Secret.
    if let Some(proxy) = cluster.proxy.get_mut()
        && references.is_empty()
    {
        spell_out(proxy);
    }
    if let Some(credentials) = take_credentials(cluster) {
        let own = ValuesReference::to_credentials(pool.name().values_secret(cluster.name()));
        objects.push(pair.secret(&own, Credential::of_document(&credentials)));
        references.retain(|other| !other.is_to_same_values(&own));
        references.push(own);
    }

    let mut spec = pair.spec(match pool.extra_values() {
        None => ReleaseValues::Pool(Box::new(values)),
        Some(_) => ReleaseValues::Json(pool.all_values(&values)),
    });
    spec.values_from = references;
    spec.uninstall = Some(Uninstall { disable_wait: true });
    if let Some(drift) = &mut spec.drift_detection
        && drift.mode != DriftMode::Disabled
    {
        drift.ignore.push(autoscaled_replicas());
    }
    objects.push(pair.release(spec));
}

/// cluster-manager writes all keys of an enabled proxy, and the output is meant to equal its own.
fn spell_out(proxy: &mut Proxy) {
    if !proxy.enabled.is_on() {
        return;
    }
    for url in [&mut proxy.http_proxy, &mut proxy.https_proxy] {
        if !url.is_given() {
            *url = ProxyUrl::constant("").into();
        }
    }
    if !proxy.no_proxy.is_given() {
        proxy.no_proxy = NoProxy::constant("").into();
    }
}

/// Karpenter changes the replicas, and Flux must not change them back.
fn autoscaled_replicas() -> IgnoreRule {
    IgnoreRule {
        paths: vec![flux::REPLICAS_POINTER.into()],
        target: IgnoreTarget {
            kind: Kind::MachinePool.name(),
        },
    }
}
