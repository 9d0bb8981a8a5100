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
        closest: Trial<'a>,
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

    /// `None` only if there is no size to choose from.
    pub fn choose(&self, demand: &Demand) -> Option<Choice<'_>> {
        // Where the GPU is ours to choose, it is not one that a preset is unlikely to run on.
        if demand.number_type == NumberType::LikelyBfloat16 && self.query.accelerator.is_none() {
            return self.choose(&demand.in_bfloat16());
        }
        let trials = try_each(demand, self.asked_for());
        let (hosts, closest) = (self.hosts(&trials), closest(&trials)?);
        if let Some(on) = self.best(&hosts) {
            let cheapest = cheapest(&hosts).map(|trial| trial.size);
            let unhosted = self.without_storage(demand, closest);
            return unhosted.or(Some(Choice::Hosted { on, cheapest }));
        }
        let other_size = closest
            .lack
            .and_then(|_| self.best_for(demand, &self.families));
        let other_size = other_size.map(|trial| trial.size.instance.size);
        if other_size.is_some()
            && let Some(unhosted) = self.without_storage(demand, closest)
        {
            return Some(unhosted);
        }
        let shortfall = demand.shortfall(closest);
        let mut reason = shortfall.unwrap_or_else(|| why_out_of_reach(&trials, closest));
        reason.extend(match other_size {
            Some(size) => Some(format!("; {size} would host it")),
            None => self.with_more_gpus(demand),
        });
        let shorter = self.with_shorter_context(demand, &trials);
        if let Some((tokens, trial)) = shorter {
            reason += &hint(&format!("at a context of {tokens} tokens"), trial);
        }
        Some(Choice::Unhosted {
            closest,
            reason,
            pool_change: other_size.map(|size| format!("add {size} to the sizes")),
            shorter_context: shorter.map(|(tokens, _)| tokens),
        })
    }

    fn can_be_had(&self, row: &SizeRow) -> bool {
        row.offered != Some(false) && self.is_within_budget(row)
    }

    fn hosts<'r>(&self, trials: &[Trial<'r>]) -> Vec<Trial<'r>> {
        let is_host = |trial: &Trial<'r>| trial.lack.is_none() && self.can_be_had(trial.size);
        trials.iter().copied().filter(is_host).collect()
    }

    fn best_for<'r>(
        &self,
        demand: &Demand,
        sizes: impl IntoIterator<Item = &'r SizeRow>,
    ) -> Option<Trial<'r>> {
        self.best(&self.hosts(&try_each(demand, sizes)))
    }

    fn best<'r>(&self, hosts: &[Trial<'r>]) -> Option<Trial<'r>> {
        let by_price = cheapest(hosts).filter(|_| self.query.accelerator.is_none());
        by_price.or_else(|| hosts.iter().copied().min_by_key(bulk))
    }

    /// Every size has the same root volume, so no other size would help.
    fn without_storage<'r>(&self, demand: &Demand, closest: Trial<'r>) -> Option<Choice<'r>> {
        let root = RootVolume::of(self.query.root_volume.as_ref());
        let requested = demand.storage_gib();
        (requested > root.usable_gib()).then(|| Choice::Unhosted {
            closest,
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
                let trial = self.best_for(&spread, self.asked_for())?;
                Some(hint(&format!("on {gpus} GPUs"), trial))
            })
    }

    /// The longest context at which a size hosts it, and that size.
    fn with_shorter_context(
        &self,
        demand: &Demand,
        trials: &[Trial<'_>],
    ) -> Option<(u64, Trial<'_>)> {
        let longest_on = |trial: &Trial<'_>| {
            let tokens = demand.longest_context(*trial)?;
            let is_hosted = demand
                .with_context(tokens)
                .try_on(trial.size)
                .lack
                .is_none();
            (is_hosted && self.can_be_had(trial.size)).then_some(tokens)
        };
        let tokens = trials.iter().filter_map(longest_on).max()?;
        Some((
            tokens,
            self.best_for(&demand.with_context(tokens), self.asked_for())?,
        ))
    }
}

fn try_each<'r>(demand: &Demand, sizes: impl IntoIterator<Item = &'r SizeRow>) -> Vec<Trial<'r>> {
    sizes.into_iter().map(|size| demand.try_on(size)).collect()
}

/// The smallest size that fits, or else the largest of those that come closest.
fn closest<'r>(trials: &[Trial<'r>]) -> Option<Trial<'r>> {
    let fitting = trials.iter().copied().filter(|trial| trial.lack.is_none());
    let closeness = |trial: &Trial<'r>| {
        let node = &trial.size.instance;
        (trial.lack, node.gpu_memory_gib, trial.gpus, node.vcpu)
    };
    fitting
        .min_by_key(bulk)
        .or_else(|| trials.iter().copied().max_by_key(closeness))
}

/// Why none of the sizes that fit can be had.
fn why_out_of_reach(trials: &[Trial<'_>], closest: Trial<'_>) -> String {
    let is_offered = |trial: &Trial<'_>| trial.lack.is_none() && trial.size.offered != Some(false);
    let offered: Vec<Trial<'_>> = trials.iter().copied().filter(is_offered).collect();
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
