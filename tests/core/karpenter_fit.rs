//! What a node grants, against what Karpenter's own code has launched for single pods.
//!
//! `docs/sizes.md` says how the two tables were made.

use gpu_pool_composer::contract::{Accelerator, Prices};
use gpu_pool_composer::sizes::find_sizes;
use serde_json::{Value, from_value, json};

use crate::support::*;

const DAEMON_SET_MILLI_CPU: u64 = 400;
const DAEMON_SET_MIB: u64 = 1536;

/// Whether this one size is named for a pod. Karpenter does not look at GPU memory, so it has none.
fn is_named(accelerator: Accelerator, size: &str, gpus: u32, requests: &Value) -> bool {
    let preset = json!({"spec": {
        "requirements": {"weightsGiB": 1, "overheadGiB": 0},
        "resources": {"gpus": gpus, "requests": requests},
    }});
    let query = from_value(json!({"accelerator": accelerator, "sizes": [size]})).unwrap();
    let found = find_sizes(&query, &source(preset), &Prices::default()).unwrap();
    found.preset_fit.presets[0].size.is_some()
}

#[test]
fn a_size_grants_what_karpenter_leaves_beside_the_daemon_sets_and_nothing_more() {
    let rows = table("fixtures/karpenter/sizes.csv");
    assert_eq!(rows.len(), 31);
    for row in rows {
        let number = |column: &str| row[column].parse::<u64>().unwrap();
        let (family, size) = row["instanceType"].split_once('.').unwrap();
        let &accelerator = Accelerator::ALL
            .iter()
            .find(|it| it.family() == family)
            .unwrap();
        let milli_cpu = number("allocatableMilliCpu") - DAEMON_SET_MILLI_CPU;
        let memory = number("allocatableMemoryMiB") - DAEMON_SET_MIB;

        let shown = accelerator.instance(size.parse().unwrap()).unwrap();
        assert_eq!(u64::from(shown.usable_vcpu) * 1000, milli_cpu, "{row:?}");
        let unshown_gib = memory as f64 / 1024.0 - shown.usable_memory_gib;
        assert!((0.0..0.01).contains(&unshown_gib), "{row:?}");

        for (resource, most, unit) in [
            ("cpu", milli_cpu, "m"),
            ("memory", memory, "Mi"),
            ("ephemeral-storage", number("allocatableStorageMiB"), "Mi"),
        ] {
            let with = |amount| {
                is_named(
                    accelerator,
                    size,
                    1,
                    &json!({resource: format!("{amount}{unit}")}),
                )
            };
            assert!(with(most) && !with(most + 1), "{resource}: {row:?}");
        }
    }
}

#[test]
fn a_size_is_named_exactly_where_karpenter_launches_a_node() {
    let rows = table("fixtures/karpenter/fit.csv");
    assert_eq!(rows.len(), 34);
    for row in rows {
        let requests = json!({"cpu": row["cpu"], "memory": row["memory"]});
        for &accelerator in Accelerator::ALL {
            let sizes = accelerator.instances().map(|it| it.size.as_str());
            let gpus = row["gpus"].parse().unwrap();
            let named: Vec<_> = sizes
                .filter(|size| is_named(accelerator, size, gpus, &requests))
                .collect();
            let launched = &row[&format!("{}WithDaemons", accelerator.family())];
            assert_eq!(&named.join(" "), launched, "{accelerator}: {row:?}");
        }
    }
}
