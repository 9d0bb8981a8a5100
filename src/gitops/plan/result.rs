//! A plan, as a caller sees it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::decode::choice;
use crate::base::findings::{Code, Findings};
use crate::gitops::review::Checked;
use crate::model::contract::{Cost, PoolSummary, Prices};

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

/// The difference between two states.
///
/// It displays like a diff. With `{:#}`, that has ANSI colours.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Plan {
    /// The objects that change.
    pub objects: Vec<ObjectPlan>,
    /// Every pool of either state.
    pub pools: Vec<PoolPlan>,
    /// The pools of the live cluster that `apply` leaves as they are, since no request has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_alone: Vec<String>,
    /// The warnings about the new state, and the faults of the old one as warnings.
    pub findings: Findings,
    /// How many pools it covers.
    pub checked: Checked,
    /// Whether a gate must stop it whatever its impact: it has the warning `cannot-tell`,
    /// `stale-digest` or `companion-removed`, and that is not allowed.
    pub needs_review: bool,
    /// The changes that a partial live call has not made yet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<ObjectPlan>,
    /// How such a call goes on. It is unfinished while this is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_step: Option<String>,
    /// What a deletion leaves behind if it exists, because it could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen: Vec<String>,
}

/// What happens to one object.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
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
    /// The same paths with their values.
    pub details: Vec<Change>,
    /// Whether it is on the workload cluster.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub workload: bool,
    /// The folder or Flux Kustomization that applies it. It is set only where two have the same name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
}

/// One value that differs. A list counts as one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// Its path in the object. It leads on into a text that holds a document.
    pub path: String,
    /// What it was, unless it is added. A masked value reads `<redacted>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    /// What it becomes, unless it is removed. A masked value reads `<redacted>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
}

/// What happens to one pool.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolPlan {
    /// The pool's full name, `<cluster>-<pool>`.
    pub name: String,
    /// Its release's namespace.
    pub namespace: String,
    /// The most severe impact among the reasons.
    pub impact: Impact,
    /// The reasons, with the most severe first.
    pub reasons: Vec<Reason>,
    /// What a new pool will be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<PoolSummary>,
    /// What the pool costs afterwards. A deleted pool has none, and nor has one on Vultr.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// What it cost before. A new pool has none.
    #[serde(rename = "previousCost", skip_serializing_if = "Option::is_none")]
    pub previous_cost: Option<Cost>,
    /// The folder or Flux Kustomization that applies it. It is set only where two have the same name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    /// Whether its chart was rendered with all of its values, so that the contract has no part in
    /// the impact.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rendered: bool,
    /// Whether the live pool was shown to have no node, so that a change that may replace nodes
    /// needs no consent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_no_nodes: bool,
    /// What differs in the bootstrap, as far as that was rendered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bootstrap: Vec<BootstrapChange>,
}

/// A part of the bootstrap that differs.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BootstrapChange {
    /// Such as `file /etc/teleport.yaml` or `preKubeadmCommands`.
    pub part: String,
    /// The lines that go, after `- `, and those that come, after `+ `. They are decoded, and lack
    /// the pool's masked values. A remark stands in brackets.
    pub lines: Vec<String>,
}

/// One cause of an impact.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reason {
    /// What this alone would do.
    pub impact: Impact,
    /// What changes, and why that has this impact.
    pub message: String,
}

impl Reason {
    pub(super) fn new(impact: Impact, message: impl Into<String>) -> Self {
        Self {
            impact,
            message: message.into(),
        }
    }
}

impl Plan {
    /// Whether no object that was seen changes. Before you call that "no changes", look at
    /// [`needs_review`](Self::needs_review).
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.next_step.is_none()
    }

    /// Whether nothing that was seen changes, neither an object nor a pool.
    pub(super) fn shows_no_change(&self) -> bool {
        self.is_empty() && self.pools.iter().all(|pool| pool.reasons.is_empty())
    }

    /// Whether something changes that was not seen, even if that is allowed.
    pub(super) fn has_unseen_change(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.code == Code::CannotTell)
    }

    /// Works the pools' costs out again with these prices. A plan that was deserialized keeps its
    /// own.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::contract::Prices;
    /// use gpu_pool_composer::plan::plan;
    ///
    /// let rates = "region,instanceType,usdPerHour\neu-central-1,g6.4xlarge,2\n";
    /// let prices = Prices::read(&Source::new("rates.csv", rates))?;
    /// let request = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    ///
    /// let text = plan(&[], &[request])?.with_prices(&prices).to_string();
    /// assert!(text.contains("at most $5,840 a month"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_prices(mut self, prices: &Prices) -> Self {
        for pool in &mut self.pools {
            let of_summary = pool.summary.as_mut().map(|summary| &mut summary.cost);
            let costs = [pool.cost.as_mut(), pool.previous_cost.as_mut(), of_summary];
            costs
                .into_iter()
                .flatten()
                .for_each(|cost| cost.reprice(prices));
        }
        self.findings.extend(prices.warning());
        self
    }

    /// The most severe impact on any pool.
    pub fn impact(&self) -> Impact {
        self.pools
            .iter()
            .map(|pool| pool.impact)
            .max()
            .unwrap_or(Impact::None)
    }
}
