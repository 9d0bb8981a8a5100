//! Shows sizes and fits as tables.

use std::fmt::{self, Display, Formatter};

use super::gpu_memory::DEFAULT_UTILIZATION;
use super::result::{Estimate, Fit, Sizes};
use crate::base::findings::{hourly, printable};
use crate::model::contract::SizeRow;

const SIZE_COLUMNS: [&str; 7] = [
    "TYPE",
    "GPUS",
    "GPU MEMORY",
    "vCPUS",
    "MEMORY",
    "DISK",
    "NODE-HOUR",
];
const FIT_COLUMNS: [&str; 4] = ["MODEL", "GPU MEMORY", "GPUS", "SIZE"];

impl Display for Sizes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.sizes.is_empty() {
            writeln!(f, "No size is within the budget.")?;
        } else {
            write_table(
                f,
                &SIZE_COLUMNS,
                self.sizes.iter().map(size_cells).collect(),
            )?;
            writeln!(
                f,
                "\nvCPUs and memory are what Karpenter grants a workload, beside the DaemonSets.\n\
                 A request for storage counts against the root volume, and not the disk."
            )?;
            self.write_sources(f)?;
        }
        if !self.preset_fit.presets.is_empty() {
            writeln!(f)?;
            write_table(
                f,
                &FIT_COLUMNS,
                self.preset_fit.presets.iter().map(fit_cells).collect(),
            )?;
        }
        for fit in &self.preset_fit.presets {
            if let Some(estimate) = &fit.estimate {
                write_sum(f, fit, estimate)?;
            }
            if let Some(note) = &fit.note {
                writeln!(
                    f,
                    "\nNote on {}: {}.",
                    printable(&fit.preset),
                    printable(note)
                )?;
            }
        }
        match &self.preset_fit.note {
            Some(note) => writeln!(f, "\nNothing was placed: {note}."),
            None => Ok(()),
        }
    }
}

impl Sizes {
    fn write_sources(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some(region) = &self.region else {
            return writeln!(f, "Prices and offerings need a region.");
        };
        let mut sources = Vec::new();
        for source in self
            .sizes
            .iter()
            .map(|row| (&row.price_source, &row.price_as_of))
        {
            if let (Some(name), day) = source
                && !sources.contains(&source)
            {
                let day = day
                    .as_ref()
                    .map(|day| format!(", {day}"))
                    .unwrap_or_default();
                writeln!(f, "Prices: {}.", printable(&format!("{name}{day}")))?;
                sources.push(source);
            }
        }
        if self.sizes.iter().any(|row| row.offered.is_none()) {
            writeln!(f, "What {region} offers is not known.")?;
        }
        Ok(())
    }
}

fn size_cells(row: &SizeRow) -> Vec<String> {
    let node = &row.instance;
    vec![
        node.instance_type.clone(),
        format!("{} x {}", node.gpus, row.accelerator),
        format!("{} GiB each", node.gpu_memory_gib),
        node.usable_vcpu.to_string(),
        format!("{} GiB", node.usable_memory_gib),
        format!("{} GB", row.instance_store_disk_gb),
        match (row.price_per_hour_usd, row.offered) {
            (Some(price), _) => hourly(price),
            (None, Some(false)) => "not offered".into(),
            (None, _) => "not known".into(),
        },
    ]
}

fn fit_cells(fit: &Fit) -> Vec<String> {
    let answer = match (&fit.instance_type, fit.accelerator) {
        (Some(instance), Some(accelerator)) => {
            let price = fit
                .price_per_hour_usd
                .map(|it| format!(", {} a node-hour", hourly(it)));
            let cheaper = fit.cheapest.as_ref().filter(|it| *it != instance);
            let cheaper = cheaper.map(|it| format!("; {it} is cheaper"));
            let [price, cheaper] = [price, cheaper].map(Option::unwrap_or_default);
            format!("{instance} ({accelerator}){price}{cheaper}")
        }
        _ => format!("none: {}", fit.reason.as_deref().unwrap_or_default()),
    };
    vec![
        printable(&fit.preset).into(),
        fit.gpu_memory_gib.map_or("-".into(), |gib| {
            format!("{} GiB", (gib * 100.0).round() / 100.0)
        }),
        fit.gpus.map_or("-".into(), |gpus| gpus.to_string()),
        printable(&answer).into(),
    ]
}

fn write_sum(f: &mut Formatter<'_>, fit: &Fit, estimate: &Estimate) -> fmt::Result {
    let (gpu, cache) = (estimate.accelerator, estimate.cache_gib);
    match fit.gpus {
        Some(gpus @ 2..) => writeln!(f, "\nOn each of {gpus} x {gpu}:")?,
        _ => writeln!(f, "\nOn one {gpu}:")?,
    }
    let sequence = match estimate.context {
        Some(tokens) => format!("for one sequence of {tokens} tokens"),
        None => "as an allowance, since only a model's config tells what it needs".into(),
    };
    let (percent, card) = (DEFAULT_UTILIZATION * 100.0, gpu.nominal_memory());
    let share = format!("{percent:.0}% of the card's {card} GB");
    let sum = estimate.weights_gib + cache + estimate.reserve_gib;
    for (name, gib, remark) in [
        (
            "weights",
            estimate.weights_gib,
            format!("from {}", estimate.weights_from),
        ),
        ("cache", cache, sequence),
        ("reserve", estimate.reserve_gib, "for vLLM itself".into()),
        ("needed", sum, "in all".into()),
        ("available", estimate.available_gib, share),
    ] {
        writeln!(f, "  {name:9} {gib:6.2} GiB  {remark}")?;
    }
    match fit.longest_context.filter(|_| fit.size.is_some()) {
        Some(tokens) => writeln!(f, "The longest context that it holds is {tokens} tokens."),
        None => Ok(()),
    }
}

fn write_table(f: &mut Formatter<'_>, titles: &[&str], mut rows: Vec<Vec<String>>) -> fmt::Result {
    // One very long name must not widen every row.
    const WIDEST: usize = 40;
    rows.insert(0, titles.iter().map(|title| title.to_string()).collect());
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..titles.len())
        .filter_map(width_of)
        .map(|it| it.min(WIDEST))
        .collect();
    for row in &rows {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}  "));
        writeln!(f, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
