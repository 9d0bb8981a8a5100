//! A pool's nodes, and which of them are in use.

use super::access::{Selector, Unread, Workload};
use crate::base::findings::list;
use crate::base::kubernetes::labels;
use crate::live::observed::Stop;
use crate::live::views::{NodeClaimView, NodeView, PodView};
use crate::rules::manifest::{ConditionType, Manifest};

/// One node, from its claim to its end.
pub(crate) enum PoolNode {
    /// A claim whose node has not joined, or was not seen.
    Launching(NodeClaimView),
    Running(NodeClaimView, NodeView),
    /// A node whose claim is gone, or was not seen.
    Unclaimed(NodeView),
    /// Karpenter is taking it away.
    Terminating(NodeClaimView),
}

pub(crate) struct PoolNodes {
    pub nodes: Vec<PoolNode>,
    pub unread_claims: Option<Unread>,
    pub unread_nodes: Option<Unread>,
}

/// A node that is in use, or may be.
pub(crate) struct Busy {
    pub node: String,
    /// The served models that run on it.
    pub models: Vec<String>,
    /// A sentence that names the node and what holds it.
    pub why: String,
}

impl Busy {
    fn new(node: &Manifest, why: String) -> Self {
        Self {
            node: node.shown_name().into(),
            models: Vec::new(),
            why,
        }
    }
}

pub(crate) enum Usage<'a> {
    Busy(Busy),
    Idle(&'a NodeClaimView),
    Leaving,
}

/// The nodes of the pool with this full name, each paired with its claim.
pub(crate) fn pool_nodes(workload: Workload<'_>, pool: &str) -> Result<PoolNodes, Stop> {
    let (claims, joined) = (workload.all::<NodeClaimView>(), workload.all::<NodeView>());
    let (claims, joined) = (claims?, joined?);
    let (unread_claims, unread_nodes) = (
        claims.as_ref().err().cloned(),
        joined.as_ref().err().cloned(),
    );
    let (mut nodes, mut joined) = (Vec::new(), joined.unwrap_or_default());
    for claim in claims.into_iter().flatten() {
        if claim.pool() != Some(pool) {
            continue;
        }
        let position = joined.iter().position(|node| claim.is_for(node));
        nodes.push(match position.map(|position| joined.remove(position)) {
            _ if claim.is_being_deleted() => PoolNode::Terminating(claim),
            Some(node) => PoolNode::Running(claim, node),
            None => PoolNode::Launching(claim),
        });
    }
    joined.retain(|node| node.pool() == Some(pool));
    nodes.extend(joined.into_iter().map(PoolNode::Unclaimed));
    Ok(PoolNodes {
        nodes,
        unread_claims,
        unread_nodes,
    })
}

impl PoolNode {
    pub fn claim(&self) -> Option<&NodeClaimView> {
        match self {
            Self::Launching(claim) | Self::Running(claim, _) | Self::Terminating(claim) => {
                Some(claim)
            }
            Self::Unclaimed(_) => None,
        }
    }

    /// Its claim's name, or else its own.
    pub fn name(&self) -> &str {
        match self {
            Self::Unclaimed(node) => node.shown_name(),
            Self::Launching(claim) | Self::Running(claim, _) | Self::Terminating(claim) => {
                claim.shown_name()
            }
        }
    }

    /// A node that has joined takes pods only once Karpenter has seen its GPUs.
    pub fn is_starting(&self) -> bool {
        match self {
            Self::Launching(_) => true,
            Self::Running(claim, _) => claim.has_unmet(ConditionType::Initialized),
            Self::Unclaimed(_) | Self::Terminating(_) => false,
        }
    }

    pub fn is_ready(&self) -> bool {
        let (Self::Running(_, node) | Self::Unclaimed(node)) = self else {
            return false;
        };
        !self.is_starting() && !node.has_unmet(ConditionType::Ready) && !node.is_being_deleted()
    }
}

impl PoolNodes {
    /// Why it may have other nodes than these.
    pub fn unread(&self) -> Option<&Unread> {
        self.unread_claims.as_ref().or(self.unread_nodes.as_ref())
    }

    /// A node is idle only if it, its claim and its pods were all seen.
    pub fn usage<'a>(&self, node: &'a PoolNode, workload: Workload<'_>) -> Result<Usage<'a>, Stop> {
        let or_else = |unread: &Option<Unread>, seen: &str| match unread {
            Some(unread) => format!("may be in use: {unread}"),
            None => seen.into(),
        };
        Ok(match node {
            PoolNode::Terminating(_) => Usage::Leaving,
            PoolNode::Launching(claim) => {
                let why = or_else(
                    &self.unread_nodes,
                    "is launching a node that a pod asked for",
                );
                Usage::Busy(Busy::new(claim, format!("{} {why}", claim.kind_and_name())))
            }
            PoolNode::Unclaimed(node) => {
                Usage::Busy(holders(node, workload)?.unwrap_or_else(|| {
                    let why = or_else(&self.unread_claims, "has no NodeClaim to remove it by");
                    Busy::new(node, format!("node {} {why}", node.shown_name()))
                }))
            }
            PoolNode::Running(claim, node) if claim.forbids_disruption() => {
                let why = format!(
                    "{} is annotated {}",
                    claim.kind_and_name(),
                    labels::DO_NOT_DISRUPT
                );
                Usage::Busy(Busy::new(node, why))
            }
            PoolNode::Running(claim, node) => {
                holders(node, workload)?.map_or(Usage::Idle(claim), Usage::Busy)
            }
        })
    }
}

/// Says what holds the node, unless nothing does.
fn holders(node: &NodeView, workload: Workload<'_>) -> Result<Option<Busy>, Stop> {
    let name = node.shown_name();
    let busy = |why: String| Busy::new(node, format!("node {name} {why}"));
    if node.forbids_disruption() {
        return Ok(Some(busy(format!(
            "is annotated {}",
            labels::DO_NOT_DISRUPT
        ))));
    }
    let mut pods = match workload.list::<PodView>(None, Selector::Field("spec.nodeName", name))? {
        Ok(pods) => pods,
        Err(unread) => return Ok(Some(busy(format!("may be in use: {unread}")))),
    };
    pods.retain(PodView::holds_node);
    let (mut models, mut described) = (Vec::new(), Vec::new());
    for pod in &pods {
        let model = pod.model().and_then(|(_, name)| name).map(String::from);
        described.push(match &model {
            Some(model) => format!("the model {model} in {}", **pod),
            None => pod.to_string(),
        });
        models.extend(model.filter(|model| !models.contains(model)));
    }
    Ok((!pods.is_empty()).then(|| Busy {
        models,
        ..busy(format!("runs {}", list(described)))
    }))
}
