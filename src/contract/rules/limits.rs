//! Whether the sizes exist, and whether nodes of them fit the limits.

use crate::contract::capacity::Limits;
use crate::contract::instances::Shape;
use crate::contract::{Accelerator, Contract, GPU, Key, PoolValues, Size};
use crate::findings::{Code, Findings, list, nearest, quoted};
use crate::record::{List, Slot};
use crate::yaml::{At, child_path};

const RESOURCES: [&str; 6] = [GPU, "cpu", "memory", "ephemeral-storage", "pods", "nodes"];

fn limit_path(resource: &str) -> String {
    child_path(Key::MaxSize.path(), resource)
}

pub(super) fn check(pool: &PoolValues, contract: &Contract, findings: &mut Findings) {
    let limits_are_sound = check_resources(pool, findings);
    let at = At::Path(Key::Sizes.path());
    if let Some(sizes) = pool.sizes.get() {
        sizes.refuse_repeats(AsRef::as_ref, &at, findings);
        if sizes.is_whole() && sizes.items.is_empty() {
            findings
                .error(Code::NoNodeFits, at, "the list of sizes is empty")
                .help("list a size, or leave the key out");
        }
    }
    let Some(accelerator) = pool.effective_accelerator(contract) else { return };
    let mut is_whole = pool.sizes.get().is_none_or(List::is_whole);
    let mut shapes = Vec::new();
    for (index, size) in pool.effective_sizes(contract) {
        let Some(shape) = accelerator.shape(size) else {
            let message = format!("{accelerator} runs on {}, which has no size {size}", accelerator.family());
            let help = format!("use one of: {}", list(accelerator.instances().map(|instance| instance.size)));
            findings.error(Code::SizeNotInFamily, index.map_or(at, |index| At::Index(&at, index)), message).help(help);
            is_whole = false;
            continue;
        };
        shapes.push((index, size, shape));
    }
    if limits_are_sound && is_whole {
        check_fit(accelerator, shapes, pool.effective_limits(contract), findings);
    }
}

fn check_resources(pool: &PoolValues, findings: &mut Findings) -> bool {
    let mut are_sound = true;
    for (resource, limit) in pool.max_size() {
        let (resource, amount) = (resource.as_str(), limit.amount());
        if resource == GPU && (amount < 1.0 || amount.fract() != 0.0) {
            let message = format!("{} is not a number of GPUs", quoted(limit.as_str()));
            findings.error(Code::OutOfRange, limit_path(GPU), message).help("write a whole number from 1 up");
            are_sound = false;
        } else if !RESOURCES.contains(&resource) {
            let slip = nearest(resource, RESOURCES).or(resource.ends_with("gpu").then_some(GPU));
            let slip = if matches!(resource, "gpu" | "gpus") { Some(GPU) } else { slip };
            let help = slip
                .map_or(format!("the usual ones are {}", list(RESOURCES)), |known| format!("did you mean `{known}`?"));
            findings
                .error(
                    Code::UnknownKey,
                    limit_path(resource),
                    "the nodes have no such resource, so this limits nothing",
                )
                .help(help)
                .soften_if(slip.is_none());
        } else if amount < 1.0 && !matches!(resource, "cpu" | "memory") {
            findings.error(Code::NoNodeFits, limit_path(resource), "this limit admits no node").help("raise it");
        }
    }
    are_sound
}

fn check_fit(
    accelerator: Accelerator,
    shapes: Vec<(Option<usize>, Size, Shape)>,
    limits: Limits,
    findings: &mut Findings,
) {
    let (fitting, excessive): (Vec<_>, Vec<_>) =
        shapes.into_iter().partition(|(.., shape)| limits.nodes_of(*shape).0 > 0);
    let needs = |size: Size, shape: Shape| {
        let (family, resource) = (accelerator.family(), limits.nodes_of(shape).1);
        let (amount, unit) = match resource {
            GPU => (shape.gpus, "GPUs"),
            "cpu" => (shape.vcpu, "vCPUs"),
            _ => (shape.memory_gib, "GiB of memory"),
        };
        (limit_path(resource), format!("one {family}.{size} has {amount} {unit}"))
    };
    if fitting.is_empty() {
        if let Some((_, size, shape)) = excessive.iter().min_by_key(|(.., shape)| (shape.gpus, shape.vcpu)) {
            let (path, need) = needs(*size, *shape);
            findings
                .error(Code::NoNodeFits, path, format!("the limits admit 0 nodes: {need}"))
                .help("raise the limit, or allow a smaller size");
        }
        return;
    }
    for (index, size, shape) in excessive {
        let (limit, need) = needs(size, shape);
        let path = index.map_or(limit, |index| format!("{}[{index}]", Key::Sizes.path()));
        findings
            .warning(Code::SizeExceedsLimit, path, format!("{need}, which is over the limit, so it never launches"))
            .help("raise the limit, or drop the size");
    }
    let step = |each: fn(&Shape) -> u32| fitting.iter().map(|(.., shape)| each(shape)).fold(0, greatest_common_divisor);
    for (resource, limit, step) in [(GPU, limits.gpus, step(|s| s.gpus)), ("cpu", limits.vcpu, step(|s| s.vcpu))] {
        let over = if limit.is_finite() { limit % f64::from(step) } else { 0.0 };
        if over != 0.0 {
            let message = format!("nodes add `{resource}` in steps of {step}, so the pool stops at {}", limit - over);
            findings
                .warning(Code::LimitUnreachable, limit_path(resource), message)
                .help(format!("use a multiple of {step}"));
        }
    }
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
