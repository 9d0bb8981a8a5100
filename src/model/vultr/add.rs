//! Adds a node pool to a manifest, and leaves the rest of its file as it is.

use serde_json::Value;

use super::manifest::ClusterFile;
use super::{NODE_POOLS, NewVultrPool, NodePool, check_manifest};
use crate::base::decode::Dialect;
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::{Editor, JsonPaths, Node, Source, Span, to_value};
use crate::model::contract::GPU;
use crate::model::names::{LabelKey, LabelValue};
use crate::model::request::{GpuPool, Taint, TaintEffect, TaintKey};

/// The node label that holds a pool's name.
const POOL_LABEL: &str = "modelplane.ai/pool";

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

/// Adds a GPU node pool to the only `VultrCluster` of a file. If the same pool is there already,
/// nothing changes.
///
/// # Errors
///
/// No plan is known for the accelerator, no node fits the limit, or the resulting manifest has a
/// fault.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::request::MaxGpus;
/// use gpu_pool_composer::vultr::{NewVultrPool, add_pool};
///
/// let manifest = Source::new("cluster.yaml", std::fs::read("fixtures/vultr-cluster.yaml")?);
/// let pool = NewVultrPool::new("gpu".parse()?, "nvidia-l40s".parse()?, MaxGpus::new(4)?);
///
/// let added = add_pool(&manifest, &pool)?;
/// assert!(added.text.contains("maxNodeCount: 4"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn add_pool(source: &Source, new: &NewVultrPool) -> Result<AddedPool, Findings> {
    let file = ClusterFile::read(source)?;
    let mut report = Report::default();
    let edited = new
        .to_node_pool(&mut report)
        .and_then(|pool| insert(source, &file, &pool, &mut report));
    let warnings = report
        .located(file.cluster())
        .conclude(std::slice::from_ref(source))?;
    let text = edited.unwrap_or_else(|| source.text().to_owned());
    Ok(AddedPool {
        content: source.encode(&text),
        text,
        gpu_pool: placement(new),
        warnings,
    })
}

/// The file's text with the pool in it. The report gets the faults of the resulting manifest.
fn insert(
    source: &Source,
    file: &ClusterFile,
    pool: &NodePool,
    report: &mut Report,
) -> Option<String> {
    let list = file.cluster().at(NODE_POOLS);
    let mut pools: Vec<Value> = file
        .cluster()
        .items_at(NODE_POOLS)
        .iter()
        .map(Node::to_value)
        .collect();
    let is_new = !pools.contains(&to_value(pool));
    if is_new {
        pools.push(to_value(pool));
    }
    let mut cluster = file.cluster().to_value();
    cluster.put(NODE_POOLS, pools.into());
    report.append(check_result(&cluster));

    let mut editor = Editor::new(source.text());
    let is_inserted =
        list.is_some_and(|list| !is_new || editor.insert_item(list, usize::MAX, pool).is_some());
    let edited = if is_inserted {
        editor.finish(&file.with_cluster(cluster))
    } else {
        None
    };
    if edited.is_none() {
        report
            .error(
                Code::CannotEdit,
                NODE_POOLS,
                "the pool cannot be added to this list in place",
            )
            .help("write `nodePools` as a plain list");
    }
    edited
}

fn check_result(cluster: &Value) -> Report {
    let dialect = Dialect {
        has_variables: true,
        ..Dialect::MANIFEST
    };
    let mut report = check_manifest(&Node::from_value(cluster, Span::default()), dialect).report;
    // The result is in no file, so its findings are located in the user's own afterwards.
    for draft in report.drafts_mut() {
        draft.span = None;
    }
    report
}

/// The taint and the label that Modelplane gives the pool's nodes.
fn placement(new: &NewVultrPool) -> GpuPool {
    let taint = Taint::default()
        .with_key(TaintKey::constant(GPU))
        .with_value(LabelValue::constant("true"))
        .with_effect(TaintEffect::NoSchedule);
    let placement = GpuPool::default().with_taint(taint);
    placement.with_node_selector([(LabelKey::constant(POOL_LABEL), new.name.to_label().into())])
}
