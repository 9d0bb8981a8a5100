//! Asks early for what a creation will look at.
//!
//! A decision stops at the first thing that has not been read, and each stop costs a round trip. So
//! this starts every chain of lookups that does not depend on another. It decides nothing, and
//! whatever it leaves out is only read later.

use crate::base::decode::Field;
use crate::base::findings::Report;
use crate::base::kubernetes::Kind;
use crate::compose::sizes::PUBLISHED_LABEL;
use crate::live::observed::{ClusterState, cluster_values_if_readable, platform};
use crate::live::shared::{backends_of, serving_namespace};
use crate::live::views::{ClusterIssuerView, DefinitionView, JobView, NodeView};
use crate::live::workload::{
    GATEWAY_DEFINITION, Selector, Workload, base_name, cache_claims, controllers, pool_nodes,
    read_signs_ahead,
};
use crate::live::{CreateArguments, LiveOptions};
use crate::model::names::{ObjectName, OptionalName, values_secret_of};
use crate::model::request::{Companion, Release, Serving};
use crate::rules::manifest::AppView;

pub(super) fn read_ahead(state: &ClusterState<'_>, new: &CreateArguments, options: &LiveOptions) {
    on_management_cluster(state, new, options);
    if let Ok(workload) = Workload::unverified(state, options) {
        on_workload_cluster(state, workload, new, options);
    }
}

fn on_management_cluster(state: &ClusterState<'_>, new: &CreateArguments, options: &LiveOptions) {
    state.read_ahead();
    let _ = cluster_values_if_readable(state, &mut Report::default());
    let _ = backends_of(state, options);
    let account = options
        .tenant_service_account
        .as_ref()
        .map_or(Release::SERVICE_ACCOUNT, OptionalName::as_str);
    let _ = state.lacks(Kind::ServiceAccount, account);
    if let Some(name) = new.name.get() {
        let pool = name.within(&state.name);
        let _ = state.lacks(Kind::MachinePool, pool.as_str());
        let _ = state.lacks(Kind::Secret, &values_secret_of(pool.as_str()));
        if state.release(pool.as_str()).is_some() {
            let _ = state.get::<JobView>(&JobView::name_for(pool.as_str()));
        }
    }
    if Companion::ALL
        .iter()
        .any(|companion| state.companion(*companion).is_none())
    {
        let _ = state.seen.list::<AppView>(Some(&state.namespace));
    }
    if !new.declines(Companion::Serving) {
        let _ = (platform(state, &mut Vec::new()), state.kubeconfig());
    }
}

fn on_workload_cluster(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    new: &CreateArguments,
    options: &LiveOptions,
) {
    let _ = workload.all::<NodeView>();
    let _ = workload.list_kind(
        Kind::ConfigMap,
        None,
        Selector::Label(PUBLISHED_LABEL, "true"),
    );
    if let Some(pool) = new.name.get().and_then(|name| state.pool(name)) {
        let _ = pool_nodes(workload, &pool.pool_name());
    }
    for &companion in Companion::ALL {
        if state.companion(companion).is_none() {
            read_signs_ahead(workload, companion);
        }
    }
    if new.declines(Companion::Serving) {
        return;
    }
    let issuer = options
        .models_certificate_issuer
        .as_ref()
        .map_or(Serving::ISSUER, ObjectName::as_str);
    let _ = workload.get::<ClusterIssuerView>(issuer);
    let _ = (
        workload.get::<DefinitionView>(GATEWAY_DEFINITION),
        controllers(workload),
    );
    let _ = workload.list_kind(
        Kind::LlmInferenceServiceConfig,
        Some(Serving::NAMESPACE),
        Selector::All,
    );
    if let Ok(namespace) = serving_namespace(state, options) {
        let _ = workload.get_kind(Kind::Namespace, &namespace);
        let _ = cache_claims(workload, &namespace, base_name(None, options), None);
    }
}
