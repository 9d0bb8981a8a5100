//! Picks the size for one model, or says why there is none.

use super::needs::{ModelGpus, ModelNeeds, rounded};
use super::presets::Preset;
use super::query::SizeQuery;
use super::result::Fit;
use crate::base::findings::{Code, Report, hourly, quoted};
use crate::base::yaml::Path;
use crate::model::contract::SizeRow;
use crate::model::names::Quantity;

const MOST_GPUS_ON_A_NODE: u32 = 8;

/// The sizes to choose from.
pub(super) struct Menu<'a> {
    pub query: &'a SizeQuery,
    /// Every size of the accelerators in question.
    pub families: Vec<SizeRow>,
}

impl Menu<'_> {
    pub fn is_within_budget(&self, row: &SizeRow) -> bool {
        let budget = self.query.max_price_per_hour_usd;
        budget.is_none_or(|most| row.price_per_hour_usd.is_some_and(|it| it <= most.get()))
    }

    /// The sizes that the query names, whether or not they can be had.
    pub fn asked_for(&self) -> Vec<&SizeRow> {
        let row = |size| {
            self.families
                .iter()
                .find(|entry| entry.instance.size == size)
        };
        match self.query.sizes.as_deref() {
            None | Some([]) => self.families.iter().collect(),
            Some(sizes) => sizes.iter().copied().filter_map(row).collect(),
        }
    }

    pub fn fit(&self, preset: Preset, report: &mut Report) -> Fit {
        let mut fit = Fit {
            preset: preset.name,
            display_name: preset.display_name,
            model: preset.model,
            ..Fit::default()
        };
        let needs = match preset.needs {
            Ok(needs) => needs,
            Err(reason) => {
                return Fit {
                    reason: Some(reason),
                    ..fit
                };
            }
        };
        let request =
            |option: Option<&Quantity>| Some(option.map_or("unset", Quantity::as_str).into());
        (fit.cpu, fit.memory) = (request(needs.cpu()), request(needs.memory()));
        fit.gpus = Some(needs.gpu_count());
        fit.gpu_memory_gib = Some(rounded(needs.gpu_memory_gib()));

        let hosts = self.hosts(&needs, self.asked_for());
        if let Some(size) = self.best(&hosts) {
            fit.size = Some(size.instance.size);
            fit.accelerator = Some(size.accelerator);
            fit.instance_type = Some(size.instance.instance_type.clone());
            fit.price_per_hour_usd = size.price_per_hour_usd;
            fit.cheapest = cheapest(&hosts).map(|entry| entry.instance.instance_type.clone());
        } else if !self.asked_for().iter().any(|size| needs.fits(size))
            && let Some(other) = self.best(&self.hosts(&needs, &self.families))
        {
            let reason = format!(
                "{}; {} would host it",
                self.why_not(&needs),
                other.instance.size
            );
            let message = format!("{} would stay Pending: {reason}", quoted(&fit.preset));
            report
                .warning(Code::PresetTooLarge, Path::ROOT, message)
                .help(format!("add {} to the sizes", other.instance.size))
                .at(preset.span);
            fit.reason = Some(reason);
        } else {
            let hint = self.with_more_gpus(&needs).unwrap_or_default();
            fit.reason = Some(self.why_not(&needs) + &hint);
        }
        fit
    }

    /// Those that host the model, are not known to be missing from the region, and are affordable.
    fn hosts<'r>(
        &self,
        needs: &ModelNeeds,
        rows: impl IntoIterator<Item = &'r SizeRow>,
    ) -> Vec<&'r SizeRow> {
        let can_be_had = |row: &&SizeRow| row.offered != Some(false) && self.is_within_budget(row);
        rows.into_iter()
            .filter(can_be_had)
            .filter(|row| needs.fits(row))
            .collect()
    }

    fn best<'r>(&self, hosts: &[&'r SizeRow]) -> Option<&'r SizeRow> {
        let by_price = cheapest(hosts).filter(|_| self.query.accelerator.is_none());
        let bulk = |row: &&SizeRow| (row.instance.vcpu, row.instance.gpu_memory_gib);
        by_price.or_else(|| hosts.iter().copied().min_by_key(bulk))
    }

    fn why_not(&self, needs: &ModelNeeds) -> String {
        let asked_for = self.asked_for();
        let fitting: Vec<&SizeRow> = asked_for
            .iter()
            .copied()
            .filter(|it| needs.fits(it))
            .collect();
        let Some(smallest) = fitting.iter().min_by_key(|entry| entry.instance.vcpu) else {
            let bulk = |row: &&&SizeRow| (row.instance.gpu_memory_gib, row.instance.vcpu);
            let largest = asked_for.iter().max_by_key(bulk);
            return largest
                .and_then(|it| needs.shortfall(it))
                .unwrap_or_default();
        };
        let offered: Vec<&SizeRow> = fitting
            .iter()
            .copied()
            .filter(|it| it.offered != Some(false))
            .collect();
        match (
            cheapest(&offered),
            offered.iter().find(|it| it.price_note.is_some()),
        ) {
            (Some(row), _) => format!(
                "the cheapest size that hosts it, {} at {}, is over the budget",
                row.instance.instance_type,
                hourly(row.price_per_hour_usd.unwrap_or_default())
            ),
            (None, Some(row)) => format!(
                "{} hosts it, and has no price to hold against the budget",
                row.instance.instance_type
            ),
            (None, None) => format!(
                "{} hosts it, but the region offers no size that does",
                smallest.instance.instance_type
            ),
        }
    }

    /// A hint for a model that would fit if it were spread over more GPUs.
    fn with_more_gpus(&self, needs: &ModelNeeds) -> Option<String> {
        // A runtime splits a model's attention heads evenly, which in practice takes a power of
        // two.
        let mut counts =
            (needs.gpu_count() + 1..=MOST_GPUS_ON_A_NODE).filter(|it| it.is_power_of_two());
        counts.find_map(|gpus| {
            let spread = needs.clone().with_gpus(ModelGpus::new(gpus).ok()?);
            let size = self.best(&self.hosts(&spread, self.asked_for()))?;
            Some(format!(
                "; on {gpus} GPUs, {} would host it",
                size.instance.instance_type
            ))
        })
    }
}

/// `None` unless every one has a price.
fn cheapest<'r>(rows: &[&'r SizeRow]) -> Option<&'r SizeRow> {
    let priced: Option<Vec<_>> = rows
        .iter()
        .map(|row| Some((row.price_per_hour_usd?, *row)))
        .collect();
    let (_, row) = priced?.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(row)
}
