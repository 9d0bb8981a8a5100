use serde_json::Value;

use super::spec::{DEFAULT_CREDENTIALS, DEFAULT_VERSION, Envelope};
use super::{CredentialsType, GROUP, NodePool, NodePoolRole, VultrClusterSpec, VultrClusterStatus, plans};
use crate::findings::{Code, Findings, quoted};
use crate::names::ObjectName;
use crate::record::{Dialect, Read, Reader, Slot};
use crate::yaml::{At, Lookup, Node};

const MOST_POOLS: usize = 8;

/// Reads and checks one manifest. The spec is faulty unless the findings say otherwise.
pub(crate) fn check_node(node: &Node, dialect: Dialect) -> (VultrClusterSpec, Option<VultrClusterStatus>, Findings) {
    let mut reader = Reader::new(dialect);
    reader.read::<Envelope>(node, &At::ROOT);
    reader.read_at::<ObjectName>(node, "metadata.name");
    // Crossplane adds keys of its own to both.
    let part =
        |key: &str, is_kept: fn(&str) -> bool| Some(node.at(key).filter(|part| part.is_map())?.with_keys(is_kept));
    let spec: Option<VultrClusterSpec> =
        part("spec", |key| key != "crossplane").and_then(|spec| reader.read(&spec, &At::Path("spec")));
    let status = part("status", |key| key == "secrets").and_then(|status| reader.read(&status, &At::Path("status")));

    let mut findings = reader.findings;
    if node.at("metadata").is_some() && node.at("metadata.name").is_none() {
        findings.error(Code::MissingKey, "metadata.name", "`name` is required").help("add `name`");
    }
    if let Some(version) = node.text_at("apiVersion").filter(|version| version.strip_prefix(GROUP) != Some("/v1alpha1"))
    {
        findings.warning(
            Code::DoubtfulValue,
            "apiVersion",
            format!("{} was checked as {GROUP}/v1alpha1", quoted(version)),
        );
    }
    spec.iter().for_each(|spec| check_pools(spec, &mut findings));
    (spec.unwrap_or_else(|| VultrClusterSpec::stand_in("")), status, findings)
}

fn check_pools(spec: &VultrClusterSpec, findings: &mut Findings) {
    let at = At::Path("spec.nodePools");
    if !spec.node_pools.is_given() {
        findings.error(Code::MissingKey, at, "`nodePools` is required").help("add a pool");
    }
    let Some(pools) = spec.node_pools.get() else { return };
    if pools.items.len() > MOST_POOLS || (pools.items.is_empty() && pools.is_whole()) {
        findings.error(Code::OutOfRange, at, format!("there are {} pools", pools.items.len())).help("list 1 to 8");
    }
    pools.refuse_repeats(|pool| pool.name().as_str(), &at, findings);
    if !pools.items.is_empty() && pools.items.iter().all(|pool| pool.role.get() == Some(&NodePoolRole::Gpu)) {
        let message = "the schema's text asks for a System pool, although Modelplane adds one of its own";
        findings.warning(Code::DoubtfulValue, at, message).help("add one if that small pool is not enough");
    }
    for (index, pool) in pools.indexed() {
        check_counts(pool, &At::Index(&at, index), findings);
        check_gpu(pool, &At::Index(&at, index), findings);
        if pool.name.text() == Some("system") {
            let path = format!("{at}[{index}].name");
            findings
                .warning(Code::NameCollision, path, "Modelplane's own pool has this name and label too")
                .help("choose another name");
        }
    }
}

fn check_counts(pool: &NodePool, at: &At<'_>, findings: &mut Findings) {
    if pool.min_node_count.is_given() && !pool.max_node_count.is_given() {
        findings
            .error(Code::MissingKey, At::Key(at, "maxNodeCount"), "`minNodeCount` needs `maxNodeCount`")
            .help("add it, or drop `minNodeCount`");
    }
    let count = pool.node_count.effective(|count| Some(count.get()), Some(1));
    let [floor, ceiling] = [pool.min_node_count(), pool.max_node_count()].map(|bound| bound.map(|bound| bound.get()));
    let pairs = [
        ("minNodeCount", floor, "maxNodeCount", ceiling),
        ("minNodeCount", floor, "nodeCount", count),
        ("nodeCount", count, "maxNodeCount", ceiling),
    ];
    if let Some((lower, Some(low), upper, Some(high))) =
        pairs.into_iter().find(|(_, low, _, high)| low.zip(*high).is_some_and(|(low, high)| low > high))
    {
        findings
            .error(Code::Conflict, At::Key(at, lower), format!("`{lower}` is {low}, which is above the `{upper}` of {high}"))
            .help("keep minNodeCount <= nodeCount <= maxNodeCount; nodeCount is 1 if unset, and the floor if there is no other");
    }
}

fn check_gpu(pool: &NodePool, at: &At<'_>, findings: &mut Findings) {
    match (pool.role.get(), pool.gpu.is_given()) {
        (Some(NodePoolRole::Gpu), false) => {
            _ = findings
                .error(Code::MissingKey, At::Key(at, "gpu"), "a pool with the role GPU needs `gpu`")
                .help("add `gpu.acceleratorType`")
        }
        (Some(NodePoolRole::System), true) => {
            _ = findings
                .warning(Code::DoubtfulValue, At::Key(at, "gpu"), "a System pool's `gpu` is ignored")
                .help("use the role GPU")
        }
        _ => {}
    }
    let accelerator =
        pool.gpu().and_then(|gpu| gpu.accelerator_type.text()).filter(|_| pool.role.get() == Some(&NodePoolRole::Gpu));
    let Some((accelerator, plan)) = accelerator.zip(pool.plan.text()) else { return };
    let gpu = plans::gpu_of(plan);
    if !gpu.is_some_and(|gpu| plans::names(accelerator, gpu)) {
        let message = format!(
            "the nodes are labelled {accelerator}, and the plan's name says {}",
            gpu.map_or("nothing of a GPU".into(), quoted)
        );
        findings.warning(Code::Conflict, At::Key(at, "plan"), message).help("the plan decides what the nodes have");
    }
}

/// Makes a manifest read as it does once the API server has stored it, less Crossplane's own keys.
pub(crate) fn fill_defaults(manifest: &mut Value) {
    manifest.take_at("spec.crossplane");
    let counts = (0..manifest.items_at("spec.nodePools").len())
        .map(|index| (format!("spec.nodePools[{index}].nodeCount"), Value::from(1)));
    let texts = [
        ("kubernetesVersion", DEFAULT_VERSION),
        ("credentials.type", CredentialsType::ClusterProviderConfig.as_str()),
        ("credentials.name", DEFAULT_CREDENTIALS),
    ];
    for (path, default) in counts.chain(texts.map(|(key, text)| (format!("spec.{key}"), text.into()))) {
        if manifest.at(&path).is_none() {
            manifest.put(&path, default);
        }
    }
}
