//! What a change does: to each object, and to each pool's nodes.

mod impact;
mod objects;
mod pools;
mod states;
mod text;

use serde::Serialize;

pub use crate::inspect::Change;
use objects::{identity, members, take_match};
pub(crate) use pools::{compare_pools, uninstall_cause};
pub use states::plan;

use crate::contract::PoolSummary;
use crate::findings::Findings;
use crate::inspect::Inventory;
use crate::record::choice;

choice! {
    /// What a change does to a pool. The order is from harmless to grave.
    pub enum Impact: "an impact" {
        /// Nothing that the chart renders changes.
        None = "none",
        /// The pool's objects change, and its nodes stay.
        InPlace = "in-place",
        /// There is a new pool.
        CreatesPool = "creates-pool",
        /// Some nodes may be replaced, or all.
        MayReplaceNodes = "may-replace-nodes",
        /// Every running node is replaced.
        ReplacesNodes = "replaces-nodes",
        /// The pool is uninstalled, with its nodes.
        DeletesPool = "deletes-pool",
    }
}

choice! {
    /// What happens to an object.
    pub enum Action: "an action" {
        /// It is made.
        Create = "create",
        /// It is changed.
        Update = "update",
        /// It is removed.
        Delete = "delete",
    }
}

/// The difference between two states. It displays like a diff; with `{:#}`, in ANSI colours.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The objects that change.
    pub objects: Vec<ObjectPlan>,
    /// Every pool of either state.
    pub pools: Vec<PoolPlan>,
    /// Doubts about the new state, and the faults of the old one as warnings.
    pub findings: Findings,
}

/// What happens to one object.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ObjectPlan {
    /// Its group and version.
    pub api_version: String,
    /// Its kind.
    pub kind: String,
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// What happens to it.
    pub action: Action,
    /// For an update, the paths that change.
    pub changes: Vec<String>,
    /// The same with their values.
    pub details: Vec<Change>,
}

/// What happens to one pool.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PoolPlan {
    /// `<cluster>-<pool>`.
    pub name: String,
    /// Its release's namespace.
    pub namespace: String,
    /// The gravest impact among the reasons.
    pub impact: Impact,
    /// Why, the gravest first.
    pub reasons: Vec<Reason>,
    /// What a new pool will be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<PoolSummary>,
}

/// One cause of an impact.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// What this alone would do.
    pub impact: Impact,
    /// What changes, and why that has this impact.
    pub message: String,
}

impl Plan {
    /// Whether no object changes.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// The gravest impact on any pool.
    pub fn impact(&self) -> Impact {
        self.pools.iter().map(|pool| pool.impact).max().unwrap_or(Impact::None)
    }

    fn between(old: &Inventory, new: &Inventory) -> Self {
        let (mut before, after) = (members(old), members(new));
        let mut objects = Vec::new();
        for (identity, new) in after {
            objects.extend(ObjectPlan::of(take_match(&mut before, identity), Some(new)));
        }
        objects.extend(before.into_values().filter_map(|old| ObjectPlan::of(Some(old), None)));
        Self { objects, pools: compare_pools(old.pools(), new.pools()), findings: Findings::default() }
    }
}
