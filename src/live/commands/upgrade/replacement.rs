//! The note that a release carries while an upgrade replaces its nodes.
//!
//! Flux is ready long before Karpenter has done that, and nothing else on the cluster says that
//! nobody has seen the new nodes yet. With the note, a later run holds back where this one stopped.

use serde::{Deserialize, Serialize};

use crate::base::kubernetes::labels;
use crate::base::yaml::to_value;
use crate::live::views::NodeClaimView;
use crate::live::workload::{PoolNode, PoolNodes};
use crate::model::contract::Key;
use crate::rules::manifest::FoundRelease;

#[derive(Serialize, Deserialize)]
pub(super) struct Replacement {
    /// The image and chart that ran.
    from: String,
    /// Those that it moves to. The note holds only while the release has them.
    to: String,
    /// Whether all nodes must go. Otherwise only those do that Karpenter marks as drifted.
    pub all: bool,
    /// The nodes that it had, if those were seen.
    nodes: Option<Vec<String>>,
}

impl Replacement {
    /// `running` is what the `installed` pool runs, and `all` says whether every node will drift.
    pub fn begin(
        installed: &FoundRelease,
        [running, wanted]: [&FoundRelease; 2],
        all: bool,
        nodes: &PoolNodes,
    ) -> Self {
        let to = edition(wanted);
        // On the way back, the nodes that were never replaced match again, and stay.
        let is_way_back = Self::of(installed).is_some_and(|earlier| earlier.from == to);
        let is_drifted = |node: &&PoolNode| node.claim().is_some_and(NodeClaimView::has_drifted);
        let names = nodes.nodes.iter().filter(|it| !is_drifted(it));
        let names = names.map(|node| node.name().into()).collect();
        Self {
            from: edition(running),
            to,
            all: all && !is_way_back,
            nodes: nodes.unread().is_none().then_some(names),
        }
    }

    pub fn of(pool: &FoundRelease) -> Option<Self> {
        let note: Self = serde_json::from_str(pool.release.annotation(labels::REPLACING)?).ok()?;
        (note.to == edition(pool)).then_some(note)
    }

    pub fn leading_to(self, wanted: &FoundRelease) -> Self {
        Self {
            to: edition(wanted),
            ..self
        }
    }

    pub fn to_text(&self) -> String {
        to_value(self).to_string()
    }

    /// Whether the pool had this node before. Where none was seen then, its age tells.
    pub fn had(&self, node: &PoolNode, pool: &FoundRelease) -> bool {
        match &self.nodes {
            Some(names) => names.iter().any(|name| name == node.name()),
            None => {
                let deployed = pool.release.deployed();
                let created = node.claim().and_then(|claim| claim.created_at());
                created <= deployed.and_then(|revision| revision.deployed_at())
            }
        }
    }
}

fn edition(pool: &FoundRelease) -> String {
    let image = pool.open_value_of(Key::MachineImage).unwrap_or_default();
    format!("{image} {}", pool.range_or_tag().unwrap_or_default())
}
