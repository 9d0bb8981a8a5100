//! What a plan's name tells. Names have the shape `vcg-<gpu>-<vCPU>c-<RAM>g-<total VRAM>vram`.

/// GPU, its memory in GB, and the plan with the fewest whole ones. Only the first plan is
/// confirmed, by Modelplane.
const GPUS: [(&str, u32, &str); 6] = [
    ("l40s", 48, "vcg-l40s-16c-180g-48vram"),
    ("a100", 80, "vcg-a100-12c-120g-80vram"),
    ("a40", 48, "vcg-a40-24c-120g-48vram"),
    ("a16", 16, "vcg-a16-6c-64g-16vram"),
    ("h100", 80, "vcg-h100-216c-1914gb-640vram"),
    ("b200", 192, "vcg-b200-248c-2826g-1536vram"),
];

pub(super) fn plan_for(accelerator: &str) -> Option<&'static str> {
    GPUS.iter()
        .find(|(gpu, ..)| names(accelerator, gpu))
        .map(|(.., plan)| *plan)
}

pub(super) fn is_confirmed(plan: &str) -> bool {
    plan == GPUS[0].2
}

/// Whether an accelerator type such as `nvidia-a100-80gb` is this GPU.
pub(super) fn names(accelerator: &str, gpu: &str) -> bool {
    accelerator
        .split(['-', '_', '.'])
        .any(|word| word.eq_ignore_ascii_case(gpu))
}

pub(super) fn gpu_of(plan: &str) -> Option<&str> {
    match plan.split('-').collect::<Vec<_>>()[..] {
        // Bare metal's `l40` is reported to be the L40S.
        ["vbm", .., "l40", "gpu"] => Some("l40s"),
        ["vcg", gpu, ..] | ["vbm", .., gpu, "gpu"] => Some(gpu),
        _ => None,
    }
}

/// A fraction of a GPU counts as one, as it does to Kubernetes.
pub(super) fn gpus_per_node(plan: &str) -> Option<u32> {
    match plan.split('-').collect::<Vec<_>>()[..] {
        ["vbm", .., count, _, "gpu"] => count.parse().ok().filter(|count| *count > 0),
        ["vcg", gpu, .., memory] => {
            let each = GPUS.iter().find(|(known, ..)| *known == gpu)?.1;
            Some((memory.strip_suffix("vram")?.parse::<u32>().ok()? / each).max(1))
        }
        _ => None,
    }
}
