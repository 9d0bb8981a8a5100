//! The number of nodes and the ceiling, against a search that launches every mix node by node.

use std::collections::HashSet;

use gpu_pool_composer::contract::{Accelerator, Prices, SizeRow};
use gpu_pool_composer::{Code, compose};
use serde_json::json;

use crate::support::generate::Dice;
use crate::support::*;

const REGIONS: [&str; 3] = ["eu-central-1", "eu-north-1", "us-east-1"];

/// GPUs, vCPUs, MiB of memory, and nodes.
type Amounts = [u32; 4];

struct Launcher {
    sizes: Vec<SizeRow>,
    limits: Amounts,
}

impl Launcher {
    /// The most nodes and the highest price an hour that any order of launches reaches. A node is
    /// admitted by its own GPUs, and then counts `replicas` for each. The limit on nodes stops a
    /// launch only once it is exceeded, and never stops a burst.
    fn search(&self, replicas: u32, is_burst: bool) -> (u32, f64) {
        let (mut most_nodes, mut highest_price) = (0, 0.0_f64);
        let mut open = vec![(vec![0; self.sizes.len()], [0; 4], 0.0)];
        let mut seen = HashSet::new();
        while let Some((counts, used, price)) = open.pop() {
            (most_nodes, highest_price) = (most_nodes.max(used[3]), highest_price.max(price));
            for (index, size) in self.sizes.iter().enumerate() {
                let node = &size.instance;
                let needs = [node.gpus, node.vcpu, node.memory_gib * 1024 * 37 / 40, 0];
                let mut next: Amounts = std::array::from_fn(|it| used[it] + needs[it]);
                let mut counts = counts.clone();
                counts[index] += 1;
                let held = if is_burst { 3 } else { 4 };
                if (0..held).all(|it| next[it] <= self.limits[it]) && seen.insert(counts.clone()) {
                    next[0] += node.gpus * (replicas - 1);
                    next[3] += 1;
                    open.push((counts, next, price + size.price_per_hour_usd.unwrap()));
                }
            }
        }
        (most_nodes, highest_price)
    }
}

#[test]
fn the_node_count_and_the_ceiling_equal_those_of_a_brute_force_search() {
    let mut dice = Dice::new();
    let (mut refused, mut mixed) = (0, 0);
    for _ in 0..Dice::cases(400) {
        let (accelerator, region) = (dice.pick(Accelerator::ALL), dice.pick(&REGIONS));
        let row =
            |size| Prices::default().size_row(accelerator, size, region.parse().ok().as_ref());
        let mut sizes: Vec<SizeRow> = accelerator
            .instances()
            .filter_map(|it| row(it.size))
            .collect();
        for _ in 0..1 + dice.below(sizes.len() - 1) {
            sizes.swap_remove(dice.below(sizes.len()));
        }
        let gpus = 1 + dice.below(14) as u32;
        let mut limit = |most: usize| (dice.below(3) > 0).then(|| 1 + dice.below(most) as u32);
        let others = [limit(500), limit(2_500_000), limit(14)];
        let replicas = dice.pick(&[1, 1, 2, 3, 8]);

        let request = request(json!({
            "cluster.region": region, "pools.0.accelerator": accelerator, "pools.0.maxGpus": gpus,
            "pools.0.sizes": sizes.iter().map(|it| it.instance.size).collect::<Vec<_>>(),
            "pools.0.limits": edited(json!({}), json!({
                "cpu": others[0], "memory": others[1].map(|it| format!("{it}Mi")), "nodes": others[2],
            })),
            "operator": (replicas > 1).then(|| json!({"chart": {"version": "1.3.0"}, "mps": {"replicas": replicas}})),
        }));
        let [cpu, memory, nodes] = others.map(|it| it.unwrap_or(u32::MAX));
        let launcher = Launcher {
            sizes,
            limits: [gpus, cpu, memory, nodes],
        };
        let (at_once, price) = launcher.search(1, true);
        let composition = match compose(&source(&request)) {
            Ok(composition) => composition,
            Err(findings) => {
                assert!(
                    at_once == 0 && findings.iter().any(|it| it.code == Code::NoNodeFits),
                    "{request}: {findings}"
                );
                refused += 1;
                continue;
            }
        };
        let pool = &composition.pools()[0];
        assert_eq!(
            (pool.max_nodes, pool.max_nodes_at_once),
            (launcher.search(replicas, false).0, at_once),
            "{request}"
        );
        let ceiling = pool.cost.ceiling_per_month_usd.unwrap();
        assert!(
            (ceiling - price * 730.0).abs() < 0.006,
            "{request}: {ceiling}, not {}",
            price * 730.0
        );

        let alone = |size: &SizeRow| {
            Launcher {
                sizes: vec![size.clone()],
                ..launcher
            }
            .search(1, true)
            .1
        };
        mixed += usize::from(launcher.sizes.iter().all(|size| alone(size) < price - 1e-6));
    }
    assert!(
        refused > 10 && mixed > 50,
        "only {refused} were refused and {mixed} needed a mix"
    );
}

#[test]
fn a_mix_can_have_more_nodes_than_any_one_size() {
    let changes = json!({"pools.0.sizes": ["12xlarge", "16xlarge"], "pools.0.maxGpus": 5, "pools.0.limits.cpu": 112});
    assert_eq!(composed(&request(changes)).pools()[0].max_nodes, 2);
}

#[test]
fn pods_and_storage_count_as_a_running_node_reports_them() {
    let nodes = |changes| {
        let composition = composed(&edited(
            request(json!({"pools.0.sizes": ["xlarge"], "pools.0.maxGpus": 64})),
            changes,
        ));
        (
            composition.pools()[0].max_nodes,
            composition.pools()[0].max_nodes_at_once,
        )
    };
    assert_eq!(nodes(json!({"pools.0.limits.pods": 330})), (3, 5));
    assert_eq!(
        nodes(json!({"pools.0.limits.pods": 330, "cluster.kubelet.maxPods": 58})),
        (5, 5)
    );
    assert_eq!(
        nodes(json!({"pools.0.limits.ephemeral-storage": "500G"})),
        (2, 31)
    );
    let on_ebs = json!({"pools.0.limits.ephemeral-storage": "300Gi", "pools.0.volumes": {"libSource": "ebs", "lib": "100Gi"}});
    assert_eq!(nodes(on_ebs), (3, 20));
}

#[test]
fn the_largest_limits_get_a_ceiling_that_no_single_size_exceeds() {
    for &accelerator in Accelerator::ALL {
        let all: Vec<_> = accelerator.instances().map(|it| it.size).collect();
        let ceiling = |sizes: &[_]| {
            let limits = json!({"cpu": 23_456_789, "nodes": 654_321});
            let changes = json!({"cluster.region": "eu-central-1", "pools.0.accelerator": accelerator, "pools.0.sizes": sizes, "pools.0.maxGpus": 999_999, "pools.0.limits": limits});
            composed(&request(changes)).pools()[0]
                .cost
                .ceiling_per_month_usd
                .unwrap()
        };
        let (of_all, alone) = (
            ceiling(&all),
            all.chunks(1).map(ceiling).fold(0.0, f64::max),
        );
        assert!(alone <= of_all && of_all < alone * 1.5, "{alone} {of_all}");
    }
}
