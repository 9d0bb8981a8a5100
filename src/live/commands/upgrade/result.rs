//! What goes into a live upgrade, and what comes out.

use crate::base::findings::Findings;
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::gitops::plan::{ObjectPlan, Plan, RenderJob, RenderOutputs};
use crate::live::Target;
use crate::live::commands::status::PoolStatus;
use crate::model::names::Digest;
use crate::model::request::Request;

/// What the caller has fetched for an upgrade so far.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpgradeInputs {
    /// The registries' answers.
    pub charts: Vec<(ChartQuery, ResolvedChart)>,
    /// The digests of the charts against whose own schemas you check each [pool's
    /// request](PoolUpgrade::request). No warning then says that their values are unchecked.
    pub validated: Vec<Digest>,
    /// Set it to have each impact taken from the rendered charts.
    pub rendered: Option<RenderOutputs>,
}

/// How far the plan of an upgrade has come.
#[derive(Clone, Debug)]
pub enum Upgrading {
    /// Add the answers to [`UpgradeInputs::charts`], and ask again.
    NeedsCharts(Vec<ChartQuery>),
    /// It is planned.
    Planned(Box<UpgradePlan>),
}

/// What an upgrade does, and in which order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpgradePlan {
    /// The whole change. It counts the pools that cannot be upgraded here as skipped.
    pub plan: Plan,
    /// The pools to deal with, one after the other. First come those that have been moved already
    /// and were not seen to be done, so that an upgrade which has stopped goes on where it was.
    pub pools: Vec<PoolUpgrade>,
    /// The jobs that have no answer among [`UpgradeInputs::rendered`]. Until they have, their pools
    /// are rated by the contract.
    pub unrendered: Vec<RenderJob>,
}

/// The upgrade of one pool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PoolUpgrade {
    /// Its cluster.
    pub target: Target,
    /// Its full name.
    pub name: String,
    /// The request that it will have, without any credential.
    pub request: Request,
    /// What changes. It is empty for a pool that is only waited for.
    pub objects: Vec<ObjectPlan>,
    /// Whether it has been moved already, so that Flux is at most told to try again.
    pub is_resumed: bool,
}

/// How far the upgrade of one pool has come. Go on to the next once its status is ready and its
/// nodes are done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PoolProgress {
    /// Its state.
    pub status: PoolStatus,
    /// What has become of the nodes that the upgrade replaces.
    pub nodes: Succession,
    /// The warnings about it.
    pub findings: Findings,
}

/// How far a pool's nodes have been replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Succession {
    /// The successors are ready, or none is needed.
    Done,
    /// The change may replace nodes, and none has drifted so far. Karpenter needs some seconds to
    /// notice, so look again before you go on.
    Undrifted,
    /// Old nodes still run, or new ones are not ready.
    Waiting {
        /// How many old ones have yet to go.
        left: usize,
        /// The counts in words.
        message: String,
        /// Why Karpenter cannot launch a node, if it cannot.
        failure: Option<String>,
    },
    /// The nodes cannot be seen, for this reason.
    Unseen(String),
}
