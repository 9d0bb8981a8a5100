//! Whether the sizes exist, and whether nodes of them fit the limits.

use crate::base::decode::{Field, List};
use crate::base::findings::{Code, Report, list, nearest, quoted};
use crate::base::yaml::{At, Path};
use crate::model::contract::capacity::Resource;
use crate::model::contract::{Accelerator, Capacity, Contract, GPU, Key, PoolValues, Size};

const SIZES: At<'static> = At::Start(Key::Sizes.path());

/// One of the pool's sizes. It has a position if it was written, rather than defaulted.
type Candidate = (Option<usize>, Size);

fn limit_path(resource: &str) -> Path {
    Path::from(Key::MaxSize.path()).key(resource)
}

pub(super) fn check(
    pool: &PoolValues,
    capacity: Option<&Capacity>,
    contract: &Contract,
    report: &mut Report,
) {
    let limits_are_sound = check_resources(pool, report);
    if let Some(sizes) = pool.sizes.get() {
        sizes.refuse_repeats(AsRef::as_ref, &SIZES, report);
        if sizes.was_empty() {
            report
                .error(Code::NoNodeFits, SIZES, "the list of sizes is empty")
                .help("list a size, or leave it out");
        }
    }
    let candidates = pool.effective_sizes(contract);
    if let Some(capacity) = capacity
        && check_family(capacity.accelerator, &candidates, report)
        && pool.sizes.get().is_none_or(List::is_whole)
        && limits_are_sound
    {
        check_fit(capacity, &candidates, report);
    }
}

/// Returns whether the family has every size.
fn check_family(accelerator: Accelerator, candidates: &[Candidate], report: &mut Report) -> bool {
    let mut has_all = true;
    for &(position, size) in candidates {
        if let Err(invalid) = accelerator.require_size(size) {
            invalid.report(position.map_or(SIZES, |it| SIZES.index(it)), report);
            has_all = false;
        }
    }
    has_all
}

/// Returns whether nodes can be counted against these limits.
fn check_resources(pool: &PoolValues, report: &mut Report) -> bool {
    let mut are_sound = true;
    for (resource, limit) in pool.max_size() {
        let (resource, amount) = (resource.as_str(), limit.amount());
        if resource == GPU && (amount < 1.0 || amount.fract() != 0.0) {
            let message = format!("{} is not a number of GPUs", quoted(limit.as_str()));
            report
                .error(Code::OutOfRange, limit_path(GPU), message)
                .help("write a whole number from 1 up");
            are_sound = false;
        } else if resource == Resource::Nodes.key() {
            report_node_limit(amount, report);
            are_sound &= amount >= 1.0;
        } else if !Resource::ALL.iter().any(|known| known.key() == resource) {
            report_unknown_resource(resource, report);
        }
    }
    are_sound
}

fn report_node_limit(nodes: f64, report: &mut Report) {
    let path = limit_path(Resource::Nodes.key());
    if nodes < 1.0 {
        let message = "a limit of no nodes does not stop the pool: Karpenter launches some anyway";
        report
            .error(Code::OutOfRange, path, message)
            .help("to have no nodes, delete the pool");
    } else {
        let message = "this limit is soft: Karpenter launches one node more, and ignores it for \
                       nodes that launch together, so the ceiling does not count on it";
        report
            .warning(Code::SoftLimit, path, message)
            .help("limit the GPUs or `cpu`, which hold");
    }
}

fn report_unknown_resource(resource: &str, report: &mut Report) {
    let resources = Resource::ALL.map(Resource::key);
    let meant = match nearest(resource, resources) {
        _ if matches!(resource, "gpu" | "gpus") => Some(GPU),
        None if resource.ends_with("gpu") => Some(GPU),
        near => near,
    };
    let help = match meant {
        Some(known) => format!("did you mean `{known}`?"),
        None => format!("the known ones are {}", list(resources)),
    };
    let message = "the nodes have no such resource, so this limits nothing";
    report
        .error(Code::UnknownKey, limit_path(resource), message)
        .help(help)
        .warn_only_if(meant.is_none());
}

fn check_fit(capacity: &Capacity, candidates: &[Candidate], report: &mut Report) {
    let describe = |size: Size, (resource, amount): (Resource, u64)| {
        let instance = capacity.accelerator.instance_type(size);
        format!("one {instance} {}", resource.in_words(amount))
    };
    let Some(first) = capacity.launchable().min() else {
        let shapes = candidates
            .iter()
            .filter_map(|candidate| capacity.accelerator.shape(candidate.1));
        if let Some(smallest) = shapes.min_by_key(|shape| (shape.gpus, shape.vcpu))
            && let Some(excess) = capacity.exceeded_by(smallest.size)
        {
            let message = format!(
                "the limits admit 0 nodes: {}",
                describe(smallest.size, excess)
            );
            report
                .error(Code::NoNodeFits, limit_path(excess.0.key()), message)
                .help("raise the limit, or allow a smaller size");
        }
        return;
    };
    for &(position, size) in candidates {
        let Some(excess) = capacity.exceeded_by(size) else {
            continue;
        };
        let path = match position {
            Some(position) => SIZES.index(position).into(),
            None => limit_path(excess.0.key()),
        };
        let message = format!(
            "{}, which is over the limit, so it never launches",
            describe(size, excess)
        );
        report
            .warning(Code::SizeExceedsLimit, path, message)
            .help("raise the limit, or drop the size");
    }
    if let Some(excess) = capacity.exceeded_while_running(first) {
        let message = format!(
            "once it runs, {}, which is over the limit, so no other follows",
            describe(first, excess)
        );
        report
            .warning(Code::SizeExceedsLimit, limit_path(excess.0.key()), message)
            .help("raise the limit, or limit `cpu` instead");
    }
    if capacity.is_known {
        check_reachable(capacity, Resource::Gpu, report);
    }
    check_reachable(capacity, Resource::Cpu, report);
}

fn check_reachable(capacity: &Capacity, resource: Resource, report: &mut Report) {
    let step = capacity.step(resource);
    if let Some(limit) = capacity.limit(resource)
        && let Some(unused @ 1..) = limit.checked_rem(step)
    {
        let (key, reached) = (resource.key(), limit - unused);
        let message =
            format!("nodes add `{key}` in steps of {step}, so the pool stops at {reached}");
        report
            .warning(Code::LimitUnreachable, limit_path(key), message)
            .help(format!("use a multiple of {step}"));
    }
}
