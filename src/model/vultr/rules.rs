//! The rules of a `VultrCluster` manifest.

use serde_json::Value;

use super::spec::Envelope;
use super::{
    Credentials, NODE_POOLS, NodePool, NodePoolRole, VultrClusterSpec, VultrClusterStatus, plans,
};
use crate::base::decode::{Decode, Decoder, Dialect, Field};
use crate::base::findings::{Code, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{At, JsonPaths, Node, Path};
use crate::model::names::ObjectName;

const MOST_POOLS: usize = 8;
/// Crossplane keeps its own settings under this key of the spec.
const CROSSPLANE: &str = "crossplane";

/// What could be read of a manifest, and what is wrong with it.
pub(crate) struct CheckedManifest {
    pub spec: Option<VultrClusterSpec>,
    pub status: Option<VultrClusterStatus>,
    pub report: Report,
}

pub(crate) fn check_manifest(node: &Node, dialect: Dialect) -> CheckedManifest {
    let mut decoder = Decoder::new(dialect);
    decoder.decode::<Envelope>(node, &At::ROOT);
    decoder.decode_at::<ObjectName>(node, "metadata.name");
    let spec = decode_part(node, "spec", |key| key != CROSSPLANE, &mut decoder);
    // Everything else in the status is Crossplane's.
    let status = decode_part(node, "status", |key| key == "secrets", &mut decoder);

    let mut report = decoder.report;
    if node.at("metadata").is_some() && node.at("metadata.name").is_none() {
        report
            .error(Code::MissingKey, "metadata.name", "`name` is required")
            .help("add `name`");
    }
    let known = Kind::VultrCluster.api_version();
    if let Some(version) = node.text_at("apiVersion")
        && version != known
    {
        report.warning(
            Code::DoubtfulValue,
            "apiVersion",
            format!("{} was checked as {known}", quoted(version)),
        );
    }
    if let Some(spec) = &spec {
        check_pools(spec, &mut report);
    }
    CheckedManifest {
        spec,
        status,
        report,
    }
}

fn decode_part<T: Decode>(
    manifest: &Node,
    key: &'static str,
    keep: fn(&str) -> bool,
    decoder: &mut Decoder,
) -> Option<T> {
    let part = manifest.at(key).filter(|part| part.is_map())?;
    decoder.decode(&part.with_keys(keep), &At::Start(key))
}

fn check_pools(spec: &VultrClusterSpec, report: &mut Report) {
    let at = At::Start(NODE_POOLS);
    if !spec.node_pools.is_given() {
        report
            .error(Code::MissingKey, at, "`nodePools` is required")
            .help("add a pool");
    }
    let Some(pools) = spec.node_pools.get() else {
        return;
    };
    if pools.items.len() > MOST_POOLS || pools.was_empty() {
        report
            .error(
                Code::OutOfRange,
                at,
                format!("there are {} pools", pools.items.len()),
            )
            .help("list 1 to 8");
    }
    pools.refuse_repeats(|pool| pool.name().as_str(), &at, report);
    if !pools.items.is_empty() && pools.items.iter().all(is_for_gpus) {
        let message =
            "the schema's text asks for a System pool, although Modelplane adds one of its own";
        report
            .warning(Code::DoubtfulValue, at, message)
            .help("add one if that small pool is not enough");
    }
    for (index, pool) in pools.indexed() {
        let at = at.index(index);
        check_counts(pool, &at, report);
        check_gpu(pool, &at, report);
        check_plan(pool, &at, report);
        if pool.name.text() == Some("system") {
            report
                .warning(
                    Code::NameCollision,
                    at.key("name"),
                    "Modelplane's own pool has this name and label too",
                )
                .help("choose another name");
        }
    }
}

fn is_for_gpus(pool: &NodePool) -> bool {
    pool.role.get() == Some(&NodePoolRole::Gpu)
}

fn check_counts(pool: &NodePool, at: &At<'_>, report: &mut Report) {
    if pool.min_node_count.is_given() && !pool.max_node_count.is_given() {
        report
            .error(
                Code::MissingKey,
                At::Key(at, "maxNodeCount"),
                "`minNodeCount` needs `maxNodeCount`",
            )
            .help("add it, or drop `minNodeCount`");
    }
    let count = pool
        .node_count
        .effective(|count| Some(count.get()), Some(1));
    let floor = pool.min_node_count().map(|floor| floor.get());
    let ceiling = pool.max_node_count().map(|ceiling| ceiling.get());
    let ordered_pairs = [
        (("minNodeCount", floor), ("maxNodeCount", ceiling)),
        (("minNodeCount", floor), ("nodeCount", count)),
        (("nodeCount", count), ("maxNodeCount", ceiling)),
    ];
    for pair in ordered_pairs {
        if let ((lower, Some(low)), (upper, Some(high))) = pair
            && low > high
        {
            let message = format!("`{lower}` is {low}, which is above the `{upper}` of {high}");
            let help = "keep minNodeCount <= nodeCount <= maxNodeCount; an unset nodeCount is 1, \
                        and an unset minNodeCount is nodeCount";
            report
                .error(Code::Conflict, at.key(lower), message)
                .help(help);
            return;
        }
    }
}

fn check_gpu(pool: &NodePool, at: &At<'_>, report: &mut Report) {
    if is_for_gpus(pool) && !pool.gpu.is_given() {
        report
            .error(
                Code::MissingKey,
                at.key("gpu"),
                "a pool with the role GPU needs `gpu`",
            )
            .help("add `gpu.acceleratorType`");
    }
    if pool.role.get() == Some(&NodePoolRole::System) && pool.gpu.is_given() {
        report
            .warning(
                Code::DoubtfulValue,
                at.key("gpu"),
                "a System pool's `gpu` is ignored",
            )
            .help("use the role GPU");
    }
}

fn check_plan(pool: &NodePool, at: &At<'_>, report: &mut Report) {
    let accelerator = pool.gpu().and_then(|gpu| gpu.accelerator_type.text());
    let (Some(accelerator), Some(plan)) = (accelerator, pool.plan.text()) else {
        return;
    };
    let gpu = plans::gpu_of(plan);
    if is_for_gpus(pool) && !gpu.is_some_and(|gpu| plans::names(accelerator, gpu)) {
        let named = gpu.map_or("nothing of a GPU".into(), quoted);
        let message =
            format!("the nodes are labelled {accelerator}, and the plan's name says {named}");
        report
            .warning(Code::Conflict, at.key("plan"), message)
            .help("the plan decides what the nodes have");
    }
}

/// Fills in what the API server would, and drops Crossplane's own keys, so that a stored manifest
/// equals its source.
pub(crate) fn fill_defaults(manifest: &mut Value) {
    manifest.take_at(&Path::from("spec").key(CROSSPLANE));
    let mut defaults: Vec<(Path, Value)> = vec![
        (
            "spec.kubernetesVersion".into(),
            VultrClusterSpec::VERSION.into(),
        ),
        ("spec.credentials.type".into(), Credentials::KIND.into()),
        ("spec.credentials.name".into(), Credentials::NAME.into()),
    ];
    let pools = manifest
        .at(NODE_POOLS)
        .and_then(Value::as_array)
        .map_or(0, Vec::len);
    for index in 0..pools {
        defaults.push((
            Path::from(NODE_POOLS).index(index).key("nodeCount"),
            1.into(),
        ));
    }
    for (path, default) in defaults {
        if manifest.at(&path).is_none() {
            manifest.put(&path, default);
        }
    }
}
