//! What goes into a live upgrade, and what comes out.

use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::gitops::plan::{ObjectPlan, Plan, RenderJob, RenderOutputs};
use crate::live::Target;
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
    /// and are not ready, so that an upgrade which has stopped goes on where it was.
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
    /// What changes. It is empty for a pool that only has to become ready.
    pub objects: Vec<ObjectPlan>,
}
