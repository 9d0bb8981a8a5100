//! The text of `gpu-pool status` without a cluster.

use std::collections::BTreeSet;

use gpu_pool_composer::internal::{counted, dollars};
use gpu_pool_composer::live::{FleetPool, FleetStatus, PoolStatus};

use crate::report::{self, Outcome};
use crate::table::table;

const HEADING: [&str; 12] = [
    "NAMESPACE",
    "POOL",
    "ACCELERATOR",
    "KUBERNETES",
    "SKEW",
    "IMAGE",
    "CHART",
    "RUNNING",
    "READY",
    "NODES",
    "CEILING",
    "COMPANIONS",
];
const NOT_KNOWN: &str = "?";

pub fn show(fleet: &FleetStatus) -> Outcome {
    report::warnings(&fleet.findings, &[]);
    let mut rows = vec![HEADING.map(String::from)];
    rows.extend(fleet.pools.iter().map(row));
    report::coloured(&table(rows))?;
    let companions = fleet.companions.iter();
    for companion in companions.clone().filter(|companion| companion.floating) {
        let PoolStatus { name, version, .. } = &companion.status;
        report::note(format_args!("{name} floats in {version}"));
    }
    let releases = fleet
        .pools
        .iter()
        .map(|pool| &pool.status)
        .chain(companions.map(|companion| &companion.status));
    for release in releases.filter(|release| !release.ready) {
        report::note(format_args!(
            "{} is not ready: {}",
            release.name, release.message
        ));
    }
    report::note(closing_line(&fleet.pools));
    Ok(())
}

fn row(pool: &FleetPool) -> [String; 12] {
    let known = |text: &Option<String>| text.clone().unwrap_or_else(|| NOT_KNOWN.into());
    let status = &pool.status;
    let image = pool.image_age.map(|age| age.to_string());
    // A warning has both images, whose names are too long for a table.
    let wanted = |key: &str| status.undeployed.iter().find(|it| it.key == key);
    let beside_wanted = |running: String, key: &str| match wanted(key) {
        Some(_) if key == "pool.machineImage" => format!("{running} (wants another)"),
        Some(value) => format!(
            "{running} (wants {})",
            value.wanted.as_str().unwrap_or(NOT_KNOWN)
        ),
        None => running,
    };
    [
        status.namespace.clone(),
        status.name.clone(),
        beside_wanted(known(&pool.accelerator), "pool.accelerator"),
        beside_wanted(known(&pool.kubernetes_version), "pool.kubernetesVersion"),
        known(&skew(pool)),
        beside_wanted(known(&image), "pool.machineImage"),
        match (pool.floating, &status.digest) {
            (true, _) => format!("{} (floats)", status.version),
            (false, Some(digest)) => format!("{}@{digest:.19}", status.version),
            (false, None) if status.version.is_empty() => "-".into(),
            (false, None) => status.version.clone(),
        },
        status.running_version.clone().unwrap_or("-".into()),
        if status.ready { "True" } else { "False" }.into(),
        known(&status.replicas.map(|count| count.to_string())),
        known(&pool.cost.ceiling_per_month_usd.map(dollars)),
        match pool.companions.join(",") {
            none if none.is_empty() => "-".into(),
            names => names,
        },
    ]
}

fn skew(pool: &FleetPool) -> Option<String> {
    let skew = pool.skew?;
    Some(match skew.minors_behind {
        _ if skew.ahead => "ahead".into(),
        0 if pool.kubernetes_version == pool.control_plane_version => "none".into(),
        0 => "patch".into(),
        minors => counted(minors as usize, "minor"),
    })
}

/// A sum that lacks a pool is no ceiling, so that is said.
fn closing_line(pools: &[FleetPool]) -> String {
    let clusters: BTreeSet<_> = pools
        .iter()
        .map(|pool| (&pool.status.namespace, &pool.cluster))
        .collect();
    let ceilings = pools
        .iter()
        .filter_map(|pool| pool.cost.ceiling_per_month_usd);
    let sum = dollars(ceilings.clone().sum());
    let cost = match ceilings.count() {
        0 => String::new(),
        known if known == pools.len() => format!("; their nodes cost at most {sum} a month"),
        known => {
            format!("; the nodes of the {known} with a known ceiling cost at most {sum} a month")
        }
    };
    format!(
        "{} of {}{cost}",
        counted(pools.len(), "pool"),
        counted(clusters.len(), "cluster")
    )
}
