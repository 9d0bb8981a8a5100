use serde::Deserialize;

use super::{Gpu, NodeCount, NodePool, NodePoolName, NodePoolRole, NonEmptyLabel, PlanId, check_node, find, plans};
use crate::contract::GPU;
use crate::findings::{Code, Findings};
use crate::names::{LabelKey, LabelValue};
use crate::record::{Dialect, Read};
use crate::request::{GpuPool, MaxGpus, SelectorValue, Taint, TaintEffect, TaintKey};
use crate::yaml::{Editor, Lookup, Node, Source, Span};

const POOLS: &str = "spec.nodePools";

/// The same intent as a pool on Flux: a name, an accelerator and a limit.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct NewVultrPool {
    /// The pool's name.
    pub name: NodePoolName,
    /// Such as `nvidia-l40s`.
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
        Self { name, accelerator, max_gpus, plan: None, gpus_per_node: None }
    }
}

/// A manifest with one more pool.
#[derive(Clone)]
#[non_exhaustive]
pub struct AddedPool {
    /// The file's text, in which all else is as it was.
    pub text: String,
    /// The same in the file's own encoding, to write back.
    pub content: Vec<u8>,
    /// The `modelServing.gpuPool` that places models on the new pool.
    pub gpu_pool: GpuPool,
    /// What may not work as meant.
    pub warnings: Findings,
}

// The file may hold other documents, a Secret among them.
impl std::fmt::Debug for AddedPool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AddedPool")
            .field("gpu_pool", &self.gpu_pool)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

/// Adds a GPU node pool to the only `VultrCluster` of a file. If the same pool is there already, nothing changes.
///
/// # Errors
///
/// No plan is known for the accelerator, no node fits the limit, or the resulting manifest has a fault.
pub fn add_pool(source: &Source, new: &NewVultrPool) -> Result<AddedPool, Findings> {
    let (documents, index) = find(source)?;
    let (cluster, mut findings) = (&documents[index], Findings::default());
    let mut text = source.text().to_owned();
    if let Some(pool) = node_pool(new, &mut findings) {
        let mut expected: Vec<_> = documents.iter().map(Node::to_value).collect();
        let (mut pools, item) =
            (expected[index].items_at(POOLS).to_vec(), serde_json::to_value(&pool).unwrap_or_default());
        let is_new = !pools.contains(&item);
        pools.extend(is_new.then_some(item));
        expected[index].put(POOLS, pools.into());

        let dialect = Dialect { placeholders: true, ..Dialect::MANIFEST };
        let (.., mut faults) = check_node(&Node::from_value(&expected[index], Span::default()), dialect);
        for fault in faults.iter_mut() {
            fault.span = None;
        }
        findings.append(faults);

        let mut editor = Editor::new(source.text());
        let inserted = cluster
            .at(POOLS)
            .and_then(|list| if is_new { editor.insert_item(list, usize::MAX, &pool) } else { Some(()) });
        match inserted.and_then(|()| editor.finish(&expected)) {
            Some(edited) => text = edited,
            None => {
                _ = findings
                    .error(Code::CannotEdit, POOLS, "the pool cannot be added to this list in place")
                    .help("write `nodePools` as a plain list")
            }
        }
    }
    let taint = Taint::default()
        .with_key(TaintKey(GPU.into()))
        .with_value(LabelValue("true".into()))
        .with_effect(TaintEffect::NoSchedule);
    let selector = (LabelKey("modelplane.ai/pool".into()), SelectorValue::stand_in(new.name.as_str()));
    Ok(AddedPool {
        warnings: findings.located(cluster).finished(std::slice::from_ref(source)).into_result()?,
        content: source.encode(&text),
        text,
        gpu_pool: GpuPool::default().with_taint(taint).with_node_selector([selector]),
    })
}

fn node_pool(new: &NewVultrPool, findings: &mut Findings) -> Option<NodePool> {
    let Some(plan) =
        new.plan.clone().or_else(|| plans::plan_for(new.accelerator.as_str()).map(|plan| PlanId(plan.into())))
    else {
        findings
            .error(Code::MissingKey, POOLS, format!("no Vultr plan is known for {}", new.accelerator))
            .help("give one with `--plan`; `vultr-cli plans list` has them");
        return None;
    };
    if new.plan.is_none() && !plans::is_confirmed(plan.as_str()) {
        findings
            .warning(Code::Assumed, POOLS, format!("plan {plan} is not confirmed by Vultr for its Kubernetes"))
            .help("see `vultr-cli plans list`");
    }
    let each =
        new.gpus_per_node.map(MaxGpus::get).or_else(|| plans::gpus_per_node(plan.as_str())).unwrap_or_else(|| {
            findings
                .warning(
                    Code::Assumed,
                    POOLS,
                    "the plan's name does not tell its GPUs, so one for each node is assumed",
                )
                .help("give `--gpus-per-node`");
            1
        });
    let nodes = new.max_gpus.get() / each;
    let ceiling = match NodeCount::new(nodes) {
        Ok(ceiling) => ceiling,
        Err(_) => {
            let code = if nodes == 0 { Code::NoNodeFits } else { Code::OutOfRange };
            let message = format!(
                "a limit of {} GPUs admits {nodes} nodes with {each} each, and a pool has 1 to 1000",
                new.max_gpus
            );
            findings.error(code, POOLS, message).help("change the limit or the plan");
            return None;
        }
    };
    if nodes * each != new.max_gpus.get() {
        findings
            .warning(
                Code::LimitUnreachable,
                POOLS,
                format!("nodes add {each} GPUs each, so the pool stops at {}", nodes * each),
            )
            .help(format!("use a multiple of {each}"));
    }
    findings
        .warning(Code::NoScaleToZero, POOLS, "Vultr never scales to zero, so one GPU node is always billed")
        .help("remove the pool when it is not needed");
    Some(NodePool {
        name: new.name.clone().into(),
        role: NodePoolRole::Gpu.into(),
        plan: plan.into(),
        node_count: NodeCount(1).into(),
        min_node_count: NodeCount(1).into(),
        max_node_count: ceiling.into(),
        gpu: Gpu { accelerator_type: new.accelerator.clone().into() }.into(),
    })
}
