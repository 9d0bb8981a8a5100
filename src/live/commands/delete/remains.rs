//! What uninstalling the slice leaves on the workload cluster: the serving namespace, and the CRDs
//! of the Gateway API if the slice brought them.

use super::teardown::children;
use crate::base::findings::Code;
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::Path;
use crate::live::LiveOptions;
use crate::live::observed::{ClusterState, Stop, together};
use crate::live::views::DefinitionView;
use crate::live::workload::{
    GATEWAY_DEFINITION, Lookup, Retirement, Workload, base_name, cache_claims, retirement,
    warn_of_unused_claims,
};
use crate::live::writes::Decision;
use crate::model::request::Companion;
use crate::rules::companion::serving::PlatformValues;
use crate::rules::manifest::{FoundRelease, HelmReleaseView, Manifest, MetadataMap};

/// cluster-manager's mark on the Gateway's CRD. Once the slice is gone, nothing else tells.
const BROUGHT_BY: &str = "cluster-manager.giantswarm.io/gateway-api-composed-by";
/// The plurals of the Gateway API's other kinds.
const BESIDE_GATEWAYS: [&str; 9] = [
    "backendtlspolicies",
    "gatewayclasses",
    "grpcroutes",
    "httproutes",
    "listenersets",
    "referencegrants",
    "tcproutes",
    "tlsroutes",
    "udproutes",
];

pub(super) struct Remains<'a> {
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub options: &'a LiveOptions,
    /// The slice that is to go, unless it is gone.
    pub slice: Option<&'a FoundRelease>,
}

impl Remains<'_> {
    fn mark(&self) -> String {
        let slice = Companion::Serving.release_name(&self.state.name);
        format!("{}/{slice}", self.state.namespace)
    }

    fn has_brought_gateway_api(&self) -> bool {
        self.slice
            .is_some_and(|slice| PlatformValues(&slice.values).brings_gateway_api())
    }

    /// This comes before the slice's deletion.
    pub fn mark_gateway_api(&self, decision: &mut Decision) -> Result<(), Stop> {
        if self.has_brought_gateway_api()
            && let Ok(Some(gateways)) = self.workload.get::<DefinitionView>(GATEWAY_DEFINITION)?
            && gateways.annotation(BROUGHT_BY) != Some(&self.mark())
        {
            let path = MetadataMap::Annotations.key(BROUGHT_BY);
            decision.edit_on_workload(&gateways, &path, Some(self.mark().into()));
        }
        Ok(())
    }

    /// This comes last.
    pub fn clear(&self, decision: &mut Decision) -> Result<(), Stop> {
        let (state, workload) = (self.state, self.workload);
        let namespace = retirement(state, workload, self.options, decision)?;
        if let Some(kept) = namespace.as_ref().and_then(Retirement::kept) {
            let mounted = self
                .slice
                .and_then(|slice| PlatformValues(&slice.values).mounted_claim());
            let claims = cache_claims(
                workload,
                kept,
                base_name(mounted, self.options),
                state.region()?.as_ref(),
            )?;
            warn_of_unused_claims(&claims.unwrap_or_default(), None, &mut decision.report);
        }
        let definitions = match self.unused_gateway_api(decision)? {
            Ok(definitions) => definitions,
            Err(unread) => {
                // Once the slice is gone, only the mark on the CRD tells whether it brought any.
                let may_be_ours = self.slice.is_none() && workload.is_connected();
                if workload.has_access() && (self.has_brought_gateway_api() || may_be_ours) {
                    decision
                        .leave_unseen("any Gateway API that a slice has brought", unread)
                        .warn_only_if(self.slice.is_none());
                }
                Vec::new()
            }
        };
        if namespace.is_none() && definitions.is_empty() {
            return Ok(());
        }
        if self.slice.is_some() || !children(state)?.is_empty() {
            decision.wait_until("Flux has uninstalled the serving slice and its components");
        }
        if let Some(namespace) = namespace {
            namespace.decide(decision);
        }
        for definition in &definitions {
            decision.remove_from_workload(definition);
        }
        Ok(())
    }

    /// The CRDs to delete. That of the Gateway comes last, since it has the mark.
    fn unused_gateway_api(&self, decision: &mut Decision) -> Lookup<Vec<DefinitionView>> {
        let is_ours = |definition: &DefinitionView| {
            let is_marked = definition.annotation(BROUGHT_BY) == Some(&self.mark());
            !definition.is_being_deleted() && (is_marked || self.has_brought_gateway_api())
        };
        let gateways = match self.workload.get(GATEWAY_DEFINITION)? {
            Ok(Some(gateways)) if is_ours(&gateways) => gateways,
            other => return Ok(other.map(|_| Vec::new())),
        };
        let (_, group) = GATEWAY_DEFINITION.split_once('.').unwrap_or_default();
        let others = BESIDE_GATEWAYS.map(|plural| self.workload.get(&format!("{plural}.{group}")));
        let mut definitions: Vec<DefinitionView> = Vec::new();
        for definition in together(others)? {
            match definition {
                Ok(found) => definitions.extend(found),
                Err(unread) => return Ok(Err(unread)),
            }
        }
        definitions.push(gateways);
        let lists = definitions
            .iter()
            .map(|definition| self.workload.list_defined(definition, None));
        let lists: Result<Vec<_>, _> = together(lists)?.into_iter().collect();
        let children = children(self.state)?;
        Ok(lists.map(|lists| {
            let stays = |object: &&Manifest| !self.goes_with_slice(object, &children);
            let Some(user) = lists.iter().flatten().find(stays) else {
                return definitions;
            };
            let message = format!("the Gateway API that the slice has brought stays for {user}");
            decision
                .report
                .warning(Code::LeftBehind, Path::ROOT, message);
            Vec::new()
        }))
    }

    /// Until the slice is gone, its objects and those of its models are still there. After that,
    /// whatever is left is someone else's.
    fn goes_with_slice(&self, object: &Manifest, children: &[HelmReleaseView]) -> bool {
        let is_a_models = || {
            object
                .owners()
                .any(|owner| owner.has_kind(Kind::LlmInferenceService))
        };
        let release = object.label(labels::RELEASE_NAME);
        children.iter().any(|child| child.name() == release)
            || (self.slice.is_some() && is_a_models())
    }
}
