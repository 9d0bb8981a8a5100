//! Picks the size for one model, or says why there is none and what would help.

use super::demand::{Demand, GPU_COUNTS, NumberType, Trial};
use super::gpu_memory::rounded;
use super::query::SizeQuery;
use crate::base::findings::hourly;
use crate::model::contract::{RootVolume, SizeRow};

/// The sizes to choose from.
pub(super) struct Menu<'a> {
    pub query: &'a SizeQuery,
    /// Every size of the accelerators in question.
    pub families: Vec<SizeRow>,
}

/// Where a model goes.
pub(super) enum Choice<'a> {
    Hosted {
        on: Trial<'a>,
        /// The cheapest size that hosts it, if all that do have a price.
        cheapest: Option<&'a SizeRow>,
    },
    Unhosted {
        reason: String,
        /// If the pool's GPUs would run it, what to change so that Karpenter launches a node.
        pool_change: Option<String>,
        /// The longest context at which some size would host it.
        shorter_context: Option<u64>,
    },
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

    pub fn choose(&self, demand: &Demand) -> Choice<'_> {
        // Where the GPU is ours to choose, it is not one that a preset is unlikely to run on.
        if demand.number_type == NumberType::LikelyBfloat16 && self.query.accelerator.is_none() {
            return self.choose(&demand.in_bfloat16());
        }
        let hosts = self.hosts(demand, self.asked_for());
        if let Some(on) = self.best(&hosts) {
            return self.without_storage(demand).unwrap_or(Choice::Hosted {
                on,
                cheapest: cheapest(&hosts).map(|trial| trial.size),
            });
        }
        let is_too_small = self.closest(demand).is_some_and(|it| it.lack.is_some());
        let in_family = is_too_small.then(|| self.best(&self.hosts(demand, &self.families)));
        let other_size = in_family.flatten().map(|trial| trial.size.instance.size);
        if other_size.is_some()
            && let Some(unhosted) = self.without_storage(demand)
        {
            return unhosted;
        }
        let mut reason = self.why_not(demand);
        reason.extend(match other_size {
            Some(size) => Some(format!("; {size} would host it")),
            None => self.with_more_gpus(demand),
        });
        let shorter = self.with_shorter_context(demand);
        if let Some((tokens, trial)) = shorter {
            reason += &hint(&format!("at a context of {tokens} tokens"), trial);
        }
        Choice::Unhosted {
            reason,
            pool_change: other_size.map(|size| format!("add {size} to the sizes")),
            shorter_context: shorter.map(|(tokens, _)| tokens),
        }
    }

    /// Of the sizes that were asked for, the smallest that fits, or else the largest of those that
    /// come closest.
    pub fn closest(&self, demand: &Demand) -> Option<Trial<'_>> {
        let trials: Vec<_> = self
            .asked_for()
            .into_iter()
            .map(|it| demand.try_on(it))
            .collect();
        let fitting = trials.iter().filter(|trial| trial.lack.is_none());
        let closeness = |trial: &&Trial<'_>| {
            let node = &trial.size.instance;
            (trial.lack, node.gpu_memory_gib, trial.gpus, node.vcpu)
        };
        let smallest = fitting.min_by_key(|trial| bulk(trial));
        smallest
            .or_else(|| trials.iter().max_by_key(closeness))
            .copied()
    }

    fn can_be_had(&self, row: &SizeRow) -> bool {
        row.offered != Some(false) && self.is_within_budget(row)
    }

    fn hosts<'r>(
        &self,
        demand: &Demand,
        rows: impl IntoIterator<Item = &'r SizeRow>,
    ) -> Vec<Trial<'r>> {
        let rows = rows.into_iter().filter(|row| self.can_be_had(row));
        rows.map(|row| demand.try_on(row))
            .filter(|trial| trial.lack.is_none())
            .collect()
    }

    fn best<'r>(&self, hosts: &[Trial<'r>]) -> Option<Trial<'r>> {
        let by_price = cheapest(hosts).filter(|_| self.query.accelerator.is_none());
        by_price.or_else(|| hosts.iter().copied().min_by_key(bulk))
    }

    /// Every size has the same root volume, so no other size would help.
    fn without_storage(&self, demand: &Demand) -> Option<Choice<'static>> {
        let root = RootVolume::of(self.query.root_volume.as_ref());
        let requested = demand.storage_gib();
        (requested > root.usable_gib()).then(|| Choice::Unhosted {
            reason: format!(
                "it requests {} GiB of storage, and Karpenter grants {} of a root volume of {} GiB",
                rounded(requested),
                rounded(root.usable_gib()),
                rounded(root.gib)
            ),
            pool_change: Some(format!(
                "set the pool's `volumes.root` to `{}Gi`, or lower the request",
                RootVolume::leaving(requested).gib
            )),
            shorter_context: None,
        })
    }

    fn why_not(&self, demand: &Demand) -> String {
        let Some(closest) = self.closest(demand) else {
            return String::new();
        };
        if let Some(shortfall) = demand.shortfall(closest) {
            return shortfall;
        }
        let trials = self.asked_for().into_iter().map(|it| demand.try_on(it));
        let offered: Vec<Trial<'_>> = trials
            .filter(|trial| trial.lack.is_none() && trial.size.offered != Some(false))
            .collect();
        let unpriced = offered.iter().find(|it| it.size.price_note.is_some());
        match (cheapest(&offered), unpriced) {
            (Some(Trial { size, .. }), _) => format!(
                "the cheapest size that hosts it, {} at {}, is over the budget",
                size.instance.instance_type,
                hourly(size.price_per_hour_usd.unwrap_or_default())
            ),
            (None, Some(Trial { size, .. })) => format!(
                "{} hosts it, and has no price to hold against the budget",
                size.instance.instance_type
            ),
            (None, None) => format!(
                "{} hosts it, but the region offers no size that does",
                closest.size.instance.instance_type
            ),
        }
    }

    /// A hint for a model with a stated number of GPUs that would fit on more.
    fn with_more_gpus(&self, demand: &Demand) -> Option<String> {
        let stated = demand.gpus?;
        // A hint has no note, so it names no GPU that may lack the model's type.
        let mut spread = match demand.number_type {
            NumberType::Known => demand.clone(),
            _ => demand.in_bfloat16(),
        };
        spread.tensor_parallel = None;
        let is_more = |gpus: &u32| *gpus >= stated && *gpus > demand.gpus_in_use(stated);
        let counts = GPU_COUNTS.into_iter().filter(is_more);
        counts
            .filter(|it| demand.splits_over(*it))
            .find_map(|gpus| {
                spread.gpus = Some(gpus);
                let trial = self.best(&self.hosts(&spread, self.asked_for()))?;
                Some(hint(&format!("on {gpus} GPUs"), trial))
            })
    }

    /// The longest context at which a size hosts it, and that size.
    fn with_shorter_context(&self, demand: &Demand) -> Option<(u64, Trial<'_>)> {
        let longest_on = |size: &SizeRow| {
            let tokens = demand.longest_context(demand.try_on(size))?;
            let is_hosted = demand.with_context(tokens).try_on(size).lack.is_none();
            (is_hosted && self.can_be_had(size)).then_some(tokens)
        };
        let tokens = self.asked_for().into_iter().filter_map(longest_on).max()?;
        let hosts = self.hosts(&demand.with_context(tokens), self.asked_for());
        Some((tokens, self.best(&hosts)?))
    }
}

fn hint(condition: &str, trial: Trial<'_>) -> String {
    let name = &trial.size.instance.instance_type;
    format!("; {condition}, {name} would host it")
}

fn bulk(trial: &Trial<'_>) -> (u32, u32) {
    let node = &trial.size.instance;
    (node.vcpu, node.gpu_memory_gib)
}

/// `None` unless every one has a price.
fn cheapest<'r>(trials: &[Trial<'r>]) -> Option<Trial<'r>> {
    let priced: Option<Vec<_>> = trials
        .iter()
        .map(|trial| Some((trial.size.price_per_hour_usd?, *trial)))
        .collect();
    let (_, trial) = priced?.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(trial)
}
