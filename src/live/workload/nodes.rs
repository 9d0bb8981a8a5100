//! A pool's nodes, and which of them are in use.

use super::access::{Selector, Unread, Workload};
use crate::base::findings::list;
use crate::base::kubernetes::labels;
use crate::live::observed::Stop;
use crate::live::views::{NodeClaimView, NodeView, PodView};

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

pub(crate) enum Usage<'a> {
    /// With a sentence that names the node and what holds it.
    Busy(String),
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
}

impl PoolNodes {
    /// A node is idle only if it, its claim and its pods were all seen.
    pub fn usage<'a>(&self, node: &'a PoolNode, workload: Workload<'_>) -> Result<Usage<'a>, Stop> {
        let or_else = |unread: &Option<Unread>, seen: &str| match unread {
            Some(unread) => format!("may be in use: {unread}"),
            None => seen.into(),
        };
        Ok(match node {
            PoolNode::Terminating(_) => Usage::Leaving,
            PoolNode::Launching(claim) => Usage::Busy(format!(
                "{} {}",
                claim.kind_and_name(),
                or_else(
                    &self.unread_nodes,
                    "is launching a node that a pod asked for"
                )
            )),
            PoolNode::Unclaimed(node) => Usage::Busy(match holders(node, workload)? {
                Some(holders) => holders,
                None => format!(
                    "node {} {}",
                    node.shown_name(),
                    or_else(&self.unread_claims, "has no NodeClaim to remove it by")
                ),
            }),
            PoolNode::Running(claim, _) if claim.forbids_disruption() => Usage::Busy(format!(
                "{} is annotated {}",
                claim.kind_and_name(),
                labels::DO_NOT_DISRUPT
            )),
            PoolNode::Running(claim, node) => {
                holders(node, workload)?.map_or(Usage::Idle(claim), Usage::Busy)
            }
        })
    }
}

/// Says what holds the node, unless nothing does.
fn holders(node: &NodeView, workload: Workload<'_>) -> Result<Option<String>, Stop> {
    let name = node.shown_name();
    if node.forbids_disruption() {
        let annotation = labels::DO_NOT_DISRUPT;
        return Ok(Some(format!("node {name} is annotated {annotation}")));
    }
    let mut pods = match workload.list::<PodView>(None, Selector::Field("spec.nodeName", name))? {
        Ok(pods) => pods,
        Err(unread) => return Ok(Some(format!("node {name} may be in use: {unread}"))),
    };
    pods.retain(PodView::holds_node);
    let names = list(pods.iter().map(|pod| pod.to_string()));
    Ok((!pods.is_empty()).then(|| format!("node {name} runs {names}")))
}
