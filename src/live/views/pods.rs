//! Pods, and the two kinds that make those of serving.

use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::{Entry, Node};
use crate::model::contract::POOL_NODE_LABEL;
use crate::rules::manifest::ConditionType;
use crate::rules::manifest::view;

const REQUIRED_TERMS: &str =
    "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

view! {
    /// A pod.
    pub(crate) struct PodView: Kind::Pod;
}

impl PodView {
    pub fn node_name(&self) -> Option<&str> {
        self.node.property::<String>("spec.nodeName").non_empty()
    }

    pub fn has_finished(&self) -> bool {
        matches!(
            self.node.text_at("status.phase"),
            Some("Succeeded" | "Failed")
        )
    }

    /// Whether it has failed by itself, and not because it was preempted.
    pub fn has_crashed(&self) -> bool {
        let disrupted = self.condition(ConditionType::DisruptionTarget);
        self.node.text_at("status.phase") == Some("Failed")
            && !disrupted.is_some_and(|condition| condition.is_true())
    }

    /// Whether it is a reason to keep its node. A negative priority marks a placeholder.
    pub fn holds_node(&self) -> bool {
        let priority = self.node.text_at("spec.priority");
        let is_dispensable = self.owners().any(|owner| owner.has_kind(Kind::DaemonSet))
            || priority.is_some_and(|number| number.starts_with('-'));
        let may_use_gpu = self.asks_for_gpu() || self.model().is_some();
        !self.has_finished() && (self.forbids_disruption() || (may_use_gpu && !is_dispensable))
    }

    /// A shared or partitioned GPU has a name of its own, and what a claim holds is not looked up.
    fn asks_for_gpu(&self) -> bool {
        let containers = ["spec.containers", "spec.initContainers"].into_iter();
        let containers = containers.flat_map(|path| self.node.items_at(path));
        let amounts = containers.flat_map(|container| {
            let paths = ["resources.limits", "resources.requests"].into_iter();
            paths.filter_map(|path| container.at(path))
        });
        let is_gpu = |it: &Entry| it.key.starts_with("nvidia.com/") && it.value.text() != Some("0");
        amounts.flat_map(Node::entries).any(is_gpu)
            || !self.node.items_at("spec.resourceClaims").is_empty()
    }

    /// The kind and name of the model, if it is a KServe predictor. A model's scheduler has most of
    /// the same labels, and needs no GPU node.
    pub fn model(&self) -> Option<(Kind, Option<&str>)> {
        if let Some(name) = self.label("serving.kserve.io/inferenceservice") {
            return Some((Kind::InferenceService, Some(name)));
        }
        let component = self.label("app.kubernetes.io/component");
        let is_llm = self.label("app.kubernetes.io/part-of") == Some("llminferenceservice")
            && component.is_none_or(|it| it.starts_with("llminferenceservice-workload"));
        is_llm.then(|| (Kind::LlmInferenceService, self.label(labels::CHART)))
    }

    /// The pools that it is confined to, if it is.
    pub fn selected_pools(&self) -> Option<Vec<&str>> {
        let selector = self.node.at("spec.nodeSelector");
        if let Some(pool) = selector.and_then(|labels| labels.get(POOL_NODE_LABEL)?.text()) {
            return Some(vec![pool]);
        }
        let terms = self.node.items_at(REQUIRED_TERMS).iter();
        let of_terms: Option<Vec<&[Node]>> = terms.map(pools_of_term).collect();
        let pools: Vec<&str> = of_terms?
            .into_iter()
            .flatten()
            .filter_map(Node::text)
            .collect();
        (!pools.is_empty()).then_some(pools)
    }
}

fn pools_of_term(term: &Node) -> Option<&[Node]> {
    let names_pools = |expression: &&Node| {
        expression.text_at("key") == Some(POOL_NODE_LABEL)
            && expression.text_at("operator") == Some("In")
    };
    let expression = term.items_at("matchExpressions").iter().find(names_pools)?;
    Some(expression.items_at("values"))
}

view! {
    /// A controller's Deployment.
    pub(crate) struct DeploymentView: Kind::Deployment;
}

impl DeploymentView {
    pub fn runs(&self) -> bool {
        let ready = self.node.text_at("status.readyReplicas");
        ready.is_some_and(|count| count != "0")
    }
}

view! {
    /// Pulls the images of serving onto every GPU node, with an init container for each.
    pub(crate) struct DaemonSetView: Kind::DaemonSet;
}

impl DaemonSetView {
    pub fn init_images(&self) -> impl Iterator<Item = &str> {
        let containers = self.node.items_at("spec.template.spec.initContainers");
        containers
            .iter()
            .filter_map(|container| container.text_at("image"))
    }
}
