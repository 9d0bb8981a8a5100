//! Whether the sizes exist, and whether nodes of them fit the limits.

use crate::contract::capacity::{Limits, Resource};
use crate::contract::families::Shape;
use crate::contract::{Accelerator, Contract, GPU, Key, PoolValues};
use crate::decode::{Field, List};
use crate::findings::{Code, Report, list, nearest, quoted};
use crate::yaml::{At, Path};

const RESOURCES: [&str; 6] = [GPU, "cpu", "memory", "ephemeral-storage", "pods", "nodes"];
const SIZES: At<'static> = At::Start(Key::Sizes.path());

/// One of the pool's sizes. It has a position if it was written, rather than defaulted.
struct Candidate {
    position: Option<usize>,
    shape: Shape,
}

fn limit_path(resource: &str) -> Path {
    Path::from(Key::MaxSize.path()).key(resource)
}

pub(super) fn check(pool: &PoolValues, contract: &Contract, report: &mut Report) {
    let limits_are_sound = check_resources(pool, report);
    if let Some(sizes) = pool.sizes.get() {
        sizes.refuse_repeats(AsRef::as_ref, &SIZES, report);
        if sizes.was_empty() {
            report
                .error(Code::NoNodeFits, SIZES, "the list of sizes is empty")
                .help("list a size, or leave the key out");
        }
    }
    if let Some(accelerator) = pool.effective_accelerator(contract)
        && let Some(candidates) = candidates(pool, accelerator, contract, report)
        && limits_are_sound
    {
        check_fit(
            accelerator,
            candidates,
            pool.effective_limits(contract),
            report,
        );
    }
}

/// The shape of each size, or `None` if any size is faulty.
fn candidates(
    pool: &PoolValues,
    accelerator: Accelerator,
    contract: &Contract,
    report: &mut Report,
) -> Option<Vec<Candidate>> {
    let mut are_sound = pool.sizes.get().is_none_or(List::is_whole);
    let mut candidates = Vec::new();
    for (position, size) in pool.effective_sizes(contract) {
        if let Some(shape) = accelerator.shape(size) {
            candidates.push(Candidate { position, shape });
            continue;
        }
        let at = position.map_or(SIZES, |position| SIZES.index(position));
        let message = format!(
            "{accelerator} runs on {}, which has no size {size}",
            accelerator.family()
        );
        let sizes = list(accelerator.instances().map(|instance| instance.size));
        report
            .error(Code::SizeNotInFamily, at, message)
            .help(format!("use one of: {sizes}"));
        are_sound = false;
    }
    are_sound.then_some(candidates)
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
        } else if !RESOURCES.contains(&resource) {
            report_unknown_resource(resource, report);
        } else if amount < 1.0 && !matches!(resource, "cpu" | "memory") {
            report
                .error(
                    Code::NoNodeFits,
                    limit_path(resource),
                    "this limit admits no node",
                )
                .help("raise it");
        }
    }
    are_sound
}

fn report_unknown_resource(resource: &str, report: &mut Report) {
    let meant = match nearest(resource, RESOURCES) {
        _ if matches!(resource, "gpu" | "gpus") => Some(GPU),
        None if resource.ends_with("gpu") => Some(GPU),
        near => near,
    };
    let help = match meant {
        Some(known) => format!("did you mean `{known}`?"),
        None => format!("the usual ones are {}", list(RESOURCES)),
    };
    let message = "the nodes have no such resource, so this limits nothing";
    report
        .error(Code::UnknownKey, limit_path(resource), message)
        .help(help)
        .warn_only_if(meant.is_none());
}

fn check_fit(
    accelerator: Accelerator,
    candidates: Vec<Candidate>,
    limits: Limits,
    report: &mut Report,
) {
    let (fitting, too_large): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|candidate| limits.nodes_of(candidate.shape) > 0);
    if fitting.is_empty() {
        let shapes = too_large.iter().map(|candidate| candidate.shape);
        if let Some(smallest) = shapes.min_by_key(|shape| (shape.gpus, shape.vcpu)) {
            let resource = limits.scarcest(smallest);
            let message = format!(
                "the limits admit 0 nodes: {}",
                describe(accelerator, smallest, resource)
            );
            report
                .error(Code::NoNodeFits, limit_path(resource.key()), message)
                .help("raise the limit, or allow a smaller size");
        }
        return;
    }
    for Candidate { position, shape } in too_large {
        let resource = limits.scarcest(shape);
        let path = match position {
            Some(position) => SIZES.index(position).into(),
            None => limit_path(resource.key()),
        };
        let message = format!(
            "{}, which is over the limit, so it never launches",
            describe(accelerator, shape, resource)
        );
        report
            .warning(Code::SizeExceedsLimit, path, message)
            .help("raise the limit, or drop the size");
    }
    for resource in [Resource::Gpu, Resource::Cpu] {
        check_reachable(resource, limits.on(resource), &fitting, report);
    }
}

fn describe(accelerator: Accelerator, shape: Shape, resource: Resource) -> String {
    format!(
        "one {}.{} has {} {}",
        accelerator.family(),
        shape.size,
        resource.of(shape),
        resource.unit()
    )
}

fn check_reachable(resource: Resource, limit: f64, fitting: &[Candidate], report: &mut Report) {
    let amounts = fitting.iter().map(|candidate| resource.of(candidate.shape));
    let step = amounts.fold(0, greatest_common_divisor);
    let unused = limit % f64::from(step);
    if limit.is_finite() && unused != 0.0 {
        let (key, reached) = (resource.key(), limit - unused);
        let message =
            format!("nodes add `{key}` in steps of {step}, so the pool stops at {reached}");
        report
            .warning(Code::LimitUnreachable, limit_path(key), message)
            .help(format!("use a multiple of {step}"));
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}
