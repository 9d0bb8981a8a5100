//! Lists the sizes of a query, and places each model on them.

use super::checkpoint::Checkpoint;
use super::choice::Menu;
use super::demand::Demand;
use super::presets::read_presets;
use super::query::SizeQuery;
use super::result::{PresetFit, Sizes};
use super::row;
use crate::base::decode::List;
use crate::base::findings::{Code, Findings, Report, counted};
use crate::base::yaml::{At, Source};
use crate::model::contract::{Accelerator, Prices, Size, SizeRow};

const BUDGET: &str = "maxPricePerHourUSD";

/// Lists sizes with their prices, and finds the one that hosts the query's model and each preset.
///
/// `presets` are files of ServingPresets, or of the ConfigMaps that publish them. One that cannot
/// be read, or that no size hosts, gets a row with the reason.
///
/// # Errors
///
/// Only the query itself can be refused: for a size that the family lacks, a budget where no price
/// is known, or [files of its model](super::ModelFile) that do not tell what it needs.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::contract::Prices;
/// use gpu_pool_composer::sizes::{ModelNeeds, SizeQuery, find_sizes};
///
/// let mut query = SizeQuery::default();
/// query.region = Some("eu-central-1".parse()?);
/// query.model = Some(ModelNeeds::new("31".parse()?));
///
/// let found = find_sizes(&query, &[], &Prices::default())?;
/// assert_eq!(found.preset_fit.presets[0].cheapest.as_deref(), Some("g6e.xlarge"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn find_sizes(
    query: &SizeQuery,
    presets: &[Source],
    prices: &Prices,
) -> Result<Sizes, Findings> {
    let menu = Menu {
        query,
        families: families(query, prices),
    };
    let mut report = Report::default();
    check_query(query, &mut report);
    check_region(&menu, prices, &mut report);
    let model = match read_model(query, &mut report) {
        Ok(model) if !report.has_errors() => model,
        outcome => {
            return Err(report
                .finish(&[])
                .followed_by(outcome.err().unwrap_or_default()));
        }
    };
    let mut fits = Vec::new();
    for preset in read_presets(presets, &mut report) {
        fits.push(row::of_preset(preset, &menu, &mut report));
    }
    let note = (fits.is_empty() && !presets.is_empty()).then(|| "the files hold no preset".into());
    fits.extend(model.map(|demand| row::of_model(&demand, &menu, &mut report)));
    fits.sort_by(|a, b| a.preset.cmp(&b.preset));

    let within_budget = menu
        .asked_for()
        .into_iter()
        .filter(|row| menu.is_within_budget(row));
    let mut findings = report.finish(presets);
    findings.extend(prices.warning());
    Ok(Sizes {
        sizes: within_budget.cloned().collect(),
        preset_fit: PresetFit {
            presets: fits,
            note,
            ..PresetFit::default()
        },
        findings,
        region: query.region.clone(),
    })
}

/// The faults of the model's files are the error, and those of its figures go into the report.
fn read_model(query: &SizeQuery, report: &mut Report) -> Result<Option<Demand>, Findings> {
    let files = match (&query.model, query.model_files.as_slice()) {
        (None, []) => return Ok(None),
        (Some(_), []) => None,
        (_, files) => Some(Checkpoint::read(files)?),
    };
    Ok(query
        .model
        .clone()
        .unwrap_or_default()
        .demand(files, report))
}

fn families(query: &SizeQuery, prices: &Prices) -> Vec<SizeRow> {
    let mut rows = Vec::new();
    for &accelerator in Accelerator::ALL {
        if query.accelerator.is_none_or(|only| only == accelerator) {
            let row = |size: &Size| prices.size_row(accelerator, *size, query.region.as_ref());
            rows.extend(Size::ALL.iter().filter_map(row));
        }
    }
    rows
}

fn check_query(query: &SizeQuery, report: &mut Report) {
    let (sizes, at) = (
        List::from_iter(query.sizes.iter().flatten()),
        At::Start("sizes"),
    );
    sizes.refuse_repeats(|size| size.as_str(), &at, report);
    match query.accelerator {
        Some(accelerator) => {
            for (index, size) in sizes.indexed() {
                if let Err(invalid) = accelerator.require_size(**size) {
                    invalid.report(at.index(index), report);
                }
            }
        }
        None if sizes.was_empty() => {}
        None => {
            report
                .error(
                    Code::MissingKey,
                    "accelerator",
                    "sizes belong to an accelerator",
                )
                .help("name one");
        }
    }
}

fn check_region(menu: &Menu<'_>, prices: &Prices, report: &mut Report) {
    let has_budget = menu.query.max_price_per_hour_usd.is_some();
    let Some(region) = &menu.query.region else {
        if has_budget {
            report
                .error(
                    Code::NoPrice,
                    BUDGET,
                    "without a region there are no prices",
                )
                .help("name the region");
        }
        return;
    };
    let mut rows = menu.asked_for();
    let is_asked = !rows.is_empty();
    rows.retain(|row| row.offered != Some(false));
    let unpriced = rows
        .iter()
        .filter(|row| row.price_per_hour_usd.is_none())
        .count();
    if is_asked && rows.is_empty() {
        let source = Prices::OFFERINGS_SOURCE;
        let message = format!("going by {source}, {region} has none of these sizes");
        report
            .warning(Code::NotOffered, "region", message)
            .help(prices.alternatives_in(region));
    } else if unpriced > 0 && has_budget {
        let message = format!(
            "there is no price for {} in {region}, so the budget leaves them out",
            counted(unpriced, "size")
        );
        report
            .error(Code::NoPrice, BUDGET, message)
            .help("give your own prices")
            .warn_only_if(unpriced < rows.len());
    }
}
