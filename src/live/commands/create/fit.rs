//! A pool's sizes with their prices, and which of them hosts each preset.

use crate::base::findings::{Code, Report};
use crate::base::yaml::Source;
use crate::compose::sizes::{PresetFit, SizeQuery, find_sizes};
use crate::model::contract::{Capacity, Prices, SizeRow};
use crate::model::names::Region;
use crate::model::request::{Cluster, Pool};

/// What a pool is held against.
pub(super) struct Market<'a> {
    pub region: Option<Region>,
    pub prices: &'a Prices,
    pub presets: &'a [Source],
}

/// Both are empty as far as the pool is too faulty to tell them.
pub(super) fn sizes_and_fit(
    pool: &Pool,
    cluster: &Cluster,
    market: Market<'_>,
    report: &mut Report,
) -> (Vec<SizeRow>, PresetFit) {
    let (values, contract) = (pool.values(cluster), pool.contract());
    let Some(capacity) = Capacity::of(&values, &contract) else {
        return Default::default();
    };
    let (accelerator, prices) = (capacity.accelerator, market.prices);
    let row = |(_, size)| prices.size_row(accelerator, size, market.region.as_ref());
    let sizes = values.pool().effective_sizes(&contract).into_iter();
    let rows = sizes.filter_map(row).collect();

    // A size that the limits do not admit hosts nothing, and an empty query would mean all sizes.
    if capacity.launchable().next().is_none() {
        return (rows, PresetFit::default());
    }
    let query = SizeQuery {
        accelerator: Some(accelerator),
        sizes: Some(capacity.launchable().collect()),
        region: market.region,
        root_volume: values.pool().volumes().and_then(|it| it.root()).cloned(),
        ..SizeQuery::default()
    };
    // The query is refused only for faults that the pool's own rules report.
    let found = find_sizes(&query, market.presets, prices).unwrap_or_default();
    let warnings = found.findings.iter();
    for warning in warnings.filter(|warning| warning.code == Code::PresetTooLarge) {
        report
            .warning(warning.code, "pools[0].sizes", &warning.message)
            .help = warning.help.clone();
    }
    (rows, found.preset_fit)
}
