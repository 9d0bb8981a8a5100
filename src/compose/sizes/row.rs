//! Makes a model's row of the result.

use super::choice::{Choice, Menu};
use super::demand::{Cache, Demand, NumberType, Trial};
use super::generation::Generation;
use super::gpu_memory::{RESERVE_GIB, gib, rounded};
use super::presets::Preset;
use super::result::{Estimate, Fit, PoolArguments};
use crate::base::findings::{Code, Report, quoted};
use crate::base::yaml::{Path, Span};
use crate::model::names::Quantity;

const NEEDS_NO_POOL: &str = "it asks for no GPU, so it runs on CPU nodes and needs no pool";
const NOTHING_LEFT: &str = "its stated overhead fits, but the weights and vLLM's reserve leave no \
                            KV cache in the share of the GPU that vLLM takes";

pub(super) fn of_preset(preset: Preset, menu: &Menu<'_>, report: &mut Report) -> Fit {
    let mut row = Fit {
        preset: preset.name,
        display_name: preset.display_name,
        model: preset.model,
        ..Fit::default()
    };
    match preset.demand {
        Ok(demand) => _ = place(&mut row, &demand, menu, preset.span, report),
        Err(reason) => row.reason = Some(reason),
    }
    row
}

/// The query's own model has no preset yet, so its row has what it takes to write one, and a pool.
pub(super) fn of_model(demand: &Demand, menu: &Menu<'_>, report: &mut Report) -> Fit {
    let mut row = Fit {
        preset: "model".into(),
        min_compute_capability: demand.generation.as_ref().map(|it| it.least.clone()),
        ..Fit::default()
    };
    let trial = place(&mut row, demand, menu, Span::NOWHERE, report);
    row.estimate = trial
        .filter(|_| demand.is_cache_judged())
        .map(|it| estimate(demand, it));
    row.pool = trial
        .filter(|_| row.size.is_some())
        .map(|it| PoolArguments {
            accelerator: it.size.accelerator,
            sizes: vec![it.size.instance.size],
            max_gpus: it.size.instance.gpus,
        });
    row
}

/// Fills in the row, and returns the size that hosts it or came closest.
fn place<'m>(
    row: &mut Fit,
    demand: &Demand,
    menu: &'m Menu<'_>,
    span: Span,
    report: &mut Report,
) -> Option<Trial<'m>> {
    let request =
        |it: &Option<Quantity>| Some(it.as_ref().map_or("unset", |it| it.as_str()).into());
    (row.cpu, row.memory) = (request(&demand.cpu), request(&demand.memory));
    if !demand.needs_pool() {
        (row.gpus, row.reason) = (Some(0), Some(NEEDS_NO_POOL.into()));
        return None;
    }
    let mut notes = demand.notes.clone();
    let trial = match menu.choose(demand)? {
        Choice::Hosted { on, cheapest } => {
            row.size = Some(on.size.instance.size);
            row.accelerator = Some(on.size.accelerator);
            row.instance_type = Some(on.size.instance.instance_type.clone());
            row.price_per_hour_usd = on.size.price_per_hour_usd;
            row.cheapest = cheapest.map(|size| size.instance.instance_type.clone());
            row.longest_context = demand.longest_context(on);
            notes.extend(doubt_about_type(demand, on));
            if !demand.on_each_gpu(on.size, on.gpus).suffices() {
                notes.push(NOTHING_LEFT.into());
            }
            on
        }
        Choice::Unhosted {
            closest,
            reason,
            pool_change,
            shorter_context,
        } => {
            if let Some(help) = pool_change {
                let message = format!("{} would stay Pending: {reason}", quoted(&row.preset));
                report
                    .warning(Code::PresetTooLarge, Path::ROOT, message)
                    .help(help)
                    .at(span);
            }
            (row.reason, row.longest_context) = (Some(reason), shorter_context);
            closest
        }
    };
    let on_each = demand.on_each_gpu(trial.size, trial.gpus).needed();
    let on_all = gib(on_each.saturating_mul(trial.gpus.into()));
    row.gpus = Some(trial.gpus);
    row.gpu_memory_gib = Some(demand.stated_gib().map_or(on_all, rounded));
    row.note = Some(notes.join("; ")).filter(|note| !note.is_empty());
    Some(trial)
}

fn doubt_about_type(demand: &Demand, Trial { size, .. }: Trial<'_>) -> Option<String> {
    let least = Generation::for_bfloat16().least;
    if demand.number_type == NumberType::Known || size.compute_capability.is_at_least(&least) {
        return None;
    }
    Some(format!(
        "its type is not known: in bfloat16 it needs compute capability {least}, which {} lacks",
        size.accelerator
    ))
}

fn estimate(demand: &Demand, trial: Trial<'_>) -> Estimate {
    let each = demand.on_each_gpu(trial.size, trial.gpus);
    let computed = match &demand.cache {
        Cache::Computed(model, tokens) => Some((model, *tokens)),
        _ => None,
    };
    Estimate {
        accelerator: trial.size.accelerator,
        weights_gib: gib(each.weights),
        cache_gib: gib(each.cache),
        reserve_gib: RESERVE_GIB,
        available_gib: gib(each.available),
        weights_bytes: demand.weights.bytes,
        weights_from: demand.weights.origin.into(),
        context: computed.map(|(_, tokens)| tokens),
        cache_bytes_per_token: computed.map(|(model, _)| model.cache.bytes_per_token()),
    }
}
