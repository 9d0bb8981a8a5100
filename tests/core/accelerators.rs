//! The table of instances.

use std::collections::BTreeSet;

use gpu_pool_composer::contract::{Accelerator, Size};

/// cluster-manager's figures for each family: how many sizes it has, and then the vCPUs, memory,
/// GPUs and GPU memory of its largest.
const FAMILIES: &[(&str, &str, usize, &str, [u32; 4])] = &[
    ("nvidia-l4", "g6", 8, "g6.48xlarge", [192, 768, 8, 24]),
    ("nvidia-a10g", "g5", 8, "g5.48xlarge", [192, 768, 8, 24]),
    ("nvidia-t4", "g4dn", 7, "g4dn.metal", [96, 384, 8, 16]),
    ("nvidia-l40s", "g6e", 8, "g6e.48xlarge", [192, 1536, 8, 48]),
];

#[test]
fn every_accelerator_has_the_figures_of_its_own_family() {
    assert_eq!(Accelerator::ALL.len(), FAMILIES.len());
    for &(name, family, sizes, largest, figures) in FAMILIES {
        let accelerator: Accelerator = name.parse().unwrap();
        let last = accelerator.instances().last().unwrap();
        assert_eq!(accelerator.family(), family);
        assert_eq!(accelerator.instances().count(), sizes, "{name}");
        assert_eq!(last.instance_type, largest);
        assert_eq!(
            [last.vcpu, last.memory_gib, last.gpus, last.gpu_memory_gib],
            figures
        );
    }
}

#[test]
fn a_family_lists_each_size_once_and_in_order() {
    let mut families = BTreeSet::new();
    for &accelerator in Accelerator::ALL {
        assert!(families.insert(accelerator.family()));
        let by_size = Size::ALL
            .iter()
            .filter_map(|size| accelerator.instance(*size));
        assert!(accelerator.instances().eq(by_size), "{accelerator}");
    }
}
