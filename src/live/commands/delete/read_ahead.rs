//! Asks early for what a deletion may look at, so that it takes few round trips. It decides
//! nothing, and whatever it leaves out is only read later.

use crate::base::kubernetes::Kind;
use crate::live::LiveOptions;
use crate::live::guards::local_account;
use crate::live::observed::ClusterState;
use crate::live::shared::serving_namespace;
use crate::live::views::{DefinitionView, NodeClaimView, NodeView};
use crate::live::workload::{GATEWAY_DEFINITION, Selector, Workload, controllers, served_models};
use crate::model::request::{Companion, Serving};

pub(super) fn read_ahead(state: &ClusterState<'_>, options: &LiveOptions) {
    let (_, namespace) = (state.infrastructure(), serving_namespace(state, options));
    let releases = state.inventory.releases.iter();
    for account in releases.filter_map(|found| local_account(&found.release)) {
        let _ = state.lacks(Kind::ServiceAccount, account);
    }
    let Ok(workload) = Workload::unverified(state, options) else {
        return;
    };
    let _ = (workload.all::<NodeView>(), workload.all::<NodeClaimView>());
    if let Ok(namespace) = &namespace {
        let _ = served_models(workload, Some(namespace));
    }
    if state.companion(Companion::Serving).is_none() {
        return;
    }
    let _ = (
        controllers(workload),
        served_models(workload, None),
        workload.get::<DefinitionView>(GATEWAY_DEFINITION),
    );
    let _ = workload.list_kind(
        Kind::LlmInferenceServiceConfig,
        Some(Serving::NAMESPACE),
        Selector::All,
    );
    if let Ok(namespace) = &namespace {
        let _ = workload.get_kind(Kind::Namespace, namespace);
    }
}
