//! From a name, an accelerator and a limit to one of Vultr's node pools.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Gpu, NODE_POOLS, NodeCount, NodePool, NodePoolName, NodePoolRole, NonEmptyLabel, PlanId, plans,
};
use crate::base::findings::{Code, Remedy, Report};
use crate::model::request::MaxGpus;

/// A GPU node pool to add to a `VultrCluster`. Like a pool on Flux, it has a name, an accelerator
/// and a limit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct NewVultrPool {
    /// The pool's name.
    pub name: NodePoolName,
    /// The GPU model, such as `nvidia-l40s`.
    pub accelerator: NonEmptyLabel,
    /// The most GPUs across all nodes.
    pub max_gpus: MaxGpus,
    /// Vultr's plan, if not the smallest known one for the accelerator.
    pub plan: Option<PlanId>,
    /// The GPUs of one node, for a plan whose name does not tell.
    pub gpus_per_node: Option<MaxGpus>,
}

impl NewVultrPool {
    /// A pool on the accelerator's usual plan.
    pub fn new(name: NodePoolName, accelerator: NonEmptyLabel, max_gpus: MaxGpus) -> Self {
        Self {
            name,
            accelerator,
            max_gpus,
            plan: None,
            gpus_per_node: None,
        }
    }
}

impl NewVultrPool {
    pub(super) fn to_node_pool(&self, report: &mut Report) -> Option<NodePool> {
        let plan = self.choose_plan(report)?;
        let gpus_per_node = self.count_gpus_per_node(&plan, report);
        let ceiling = self.count_nodes(gpus_per_node, report)?;
        report
            .warning(
                Code::NoScaleToZero,
                NODE_POOLS,
                "Vultr never scales to zero, so one GPU node is always billed",
            )
            .help("remove the pool when it is not needed");
        Some(NodePool {
            name: self.name.clone().into(),
            role: NodePoolRole::Gpu.into(),
            plan: plan.into(),
            node_count: NodeCount::constant::<1>().into(),
            min_node_count: NodeCount::constant::<1>().into(),
            max_node_count: ceiling.into(),
            gpu: Gpu {
                accelerator_type: self.accelerator.clone().into(),
            }
            .into(),
        })
    }

    fn choose_plan(&self, report: &mut Report) -> Option<PlanId> {
        if self.plan.is_some() {
            return self.plan.clone();
        }
        let Some(plan) = plans::plan_for(self.accelerator.as_str()) else {
            report
                .error(
                    Code::MissingKey,
                    NODE_POOLS,
                    format!("no Vultr plan is known for {}", self.accelerator),
                )
                .help("look one up with `vultr-cli plans list`, and name it")
                .remedy(Remedy::GiveVultrPlan);
            return None;
        };
        if !plans::is_confirmed(plan) {
            report
                .warning(
                    Code::Assumed,
                    NODE_POOLS,
                    format!("plan {plan} is not confirmed by Vultr for its Kubernetes"),
                )
                .help("see `vultr-cli plans list`");
        }
        Some(PlanId::constant(plan))
    }

    fn count_gpus_per_node(&self, plan: &PlanId, report: &mut Report) -> u32 {
        if let Some(given) = self.gpus_per_node {
            return given.get();
        }
        if let Some(count) = plans::gpus_per_node(plan.as_str()) {
            return count;
        }
        let message = "the plan's name does not tell its GPUs, so one for each node is assumed";
        report
            .warning(Code::Assumed, NODE_POOLS, message)
            .help("say how many GPUs a node has")
            .remedy(Remedy::GiveGpusPerNode);
        1
    }

    fn count_nodes(&self, gpus_per_node: u32, report: &mut Report) -> Option<NodeCount> {
        let limit = self.max_gpus.get();
        let nodes = limit / gpus_per_node;
        let Ok(count) = NodeCount::new(nodes) else {
            let code = if nodes == 0 {
                Code::NoNodeFits
            } else {
                Code::OutOfRange
            };
            let message = format!(
                "a limit of {limit} GPUs admits {nodes} nodes with {gpus_per_node} each, and a \
                 pool has 1 to 1000"
            );
            report
                .error(code, NODE_POOLS, message)
                .help("change the limit or the plan");
            return None;
        };
        let reached = nodes * gpus_per_node;
        if reached != limit {
            let message =
                format!("nodes add {gpus_per_node} GPUs each, so the pool stops at {reached}");
            report
                .warning(Code::LimitUnreachable, NODE_POOLS, message)
                .help(format!("use a multiple of {gpus_per_node}"));
        }
        Some(count)
    }
}
