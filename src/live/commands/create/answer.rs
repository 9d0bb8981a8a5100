//! Makes the tool's whole result out of a creation that has no fault.

use super::call::Call;
use super::draft::Creation;
use super::fit::{Market, sizes_and_fit};
use crate::base::findings::{Code, Remedy, Report};
use crate::base::yaml::{Source, to_json};
use crate::compose::Composition;
use crate::compose::sizes::{PUBLISHED_LABEL, PresetFit, PresetOrigin};
use crate::gitops::plan::Plan;
use crate::live::commands::commit::commit_creation;
use crate::live::commands::pulled::ChartFiles;
use crate::live::commands::snapshot::without_credentials;
use crate::live::observed::Stop;
use crate::live::workload::Selector;
use crate::live::writes::{Changes, Decision};
use crate::live::{CreateResult, Mode};
use crate::model::contract::SizeRow;
use crate::model::names::Region;
use crate::model::request::{Companion, Pool, Request};

use crate::rules::manifest::{ConfigMapView, Manifest};

/// The run fills in the result's plan, with what it has written.
pub(super) fn answer(
    call: &Call<'_>,
    draft: Creation,
    mut decision: Decision,
) -> Result<(Changes, CreateResult), Stop> {
    let (new, state) = (call.new, call.state);
    let request = same_pool(call, &draft);
    let pool = request.pools()[0].clone();
    let (sizes, preset_fit) = fit(call, &draft, &pool, state.region()?, &mut decision.report)?;
    say_what_is_left_out(call, &draft, &mut decision.report);
    let (commit, secrets) = if new.is_commit() {
        let composition = Composition::unchecked(&draft.requests);
        let (files, secrets) = commit_creation(state, call.inputs, &composition, &mut decision)?;
        (Some(files), secrets)
    } else {
        Default::default()
    };
    let (changes, manifests) = call.conclude(decision)?;
    let result = CreateResult {
        plan: Plan::default(),
        partial: false,
        cluster: state.name.clone(),
        namespace: request.cluster().effective_namespace(),
        pool: pool.name().clone(),
        mode: new.mode().copied().unwrap_or(Mode::Apply),
        dry_run: new.dry_run.is_on(),
        chart_version: pool.chart().version().clone(),
        chart_digest: pool.chart().digest().cloned(),
        kubernetes_version: pool.machine_image().kubernetes_version(),
        control_plane_version: request.cluster().control_plane_version().clone(),
        machine_image: pool.machine_image().clone(),
        zones: pool.zones().to_vec(),
        zones_note: draft.cache.zones_note,
        sizes,
        preset_fit,
        gpu_operator: draft.operator,
        serving: draft.serving,
        cache_claim: draft.cache.mounted,
        cache_claims: draft.cache.claims,
        prefetch_images: pool.prefetch_images().to_vec(),
        prefetch_note: draft.prefetch_note,
        manifests,
        request,
        commit,
        secrets,
    };
    Ok((changes, result))
}

/// Composed beside this pool alone, the companions would lose the cluster's other pools.
fn same_pool(call: &Call<'_>, draft: &Creation) -> Request {
    let mut request = draft.request().clone();
    let names = request.pool_names();
    if call
        .state
        .pools()
        .all(|pool| names.contains(&pool.pool_name()))
    {
        for other in draft
            .requests
            .iter()
            .filter(|request| request.release == draft.request().release)
        {
            for &companion in Companion::ALL {
                request.adopt(companion, other);
            }
        }
    }
    without_credentials(&mut request, true);
    request.mask_credentials();
    let mut disputed = request.report();
    // A masked value must not be composed.
    disputed.retain(|finding| finding.code != Code::CredentialExposed);
    request.allow_errors_of(&disputed);
    request
}

/// The pool's sizes, and which of them hosts each preset.
fn fit(
    call: &Call<'_>,
    draft: &Creation,
    pool: &Pool,
    region: Option<Region>,
    report: &mut Report,
) -> Result<(Vec<SizeRow>, PresetFit), Stop> {
    let (presets, found_in) = presets(call, &draft.presets_chart)?;
    let market = Market {
        region: region.or_else(|| pool.zones().first().map(Region::from)),
        prices: &call.inputs.prices,
        presets: &presets,
    };
    let (rows, fit) = sizes_and_fit(pool, draft.request().cluster(), market, report);
    let preset_fit = PresetFit {
        presets: fit.presets,
        note: found_in.note.or(fit.note),
        ..found_in
    };
    Ok((rows, preset_fit))
}

/// Those that the cluster publishes, or else those of the slice's chart; and where they are from.
fn presets(
    call: &Call<'_>,
    chart: &Result<ChartFiles, String>,
) -> Result<(Vec<Source>, PresetFit), Stop> {
    let selector = Selector::Label(PUBLISHED_LABEL, "true");
    let published = call.workload.list::<ConfigMapView>(None, selector)?;
    let mut fit = PresetFit::default();
    let why_not_published = match published {
        Ok(config_maps) if config_maps.is_empty() => "the cluster publishes no preset".into(),
        Ok(config_maps) => {
            fit.origin = Some(PresetOrigin::Published);
            fit.source = Some(format!("the ConfigMaps labelled {PUBLISHED_LABEL}"));
            let as_file = |object: &Manifest| Source::new("", to_json(&object.node.to_value()));
            return Ok((config_maps.iter().map(|map| as_file(map)).collect(), fit));
        }
        Err(unread) => {
            fit.note = Some(unread.0.clone());
            unread.0
        }
    };
    match chart {
        Ok(chart) if !chart.presets.is_empty() => {
            (fit.origin, fit.source) = (Some(PresetOrigin::Chart), Some(chart.name.clone()));
            return Ok((chart.presets.clone(), fit));
        }
        Ok(chart) => fit.note = Some(format!("{why_not_published}, and {} has none", chart.name)),
        Err(why) => fit.note = Some(format!("{why_not_published}, and {why}")),
    }
    Ok((Vec::new(), fit))
}

fn say_what_is_left_out(call: &Call<'_>, draft: &Creation, report: &mut Report) {
    let writes = |companion| {
        draft
            .requests
            .iter()
            .any(|request| request.mentions(companion))
    };
    // Where a companion is written, its guard has said more.
    if draft.cache.mounted.is_some()
        && !call.workload.has_access()
        && !Companion::ALL.iter().copied().any(writes)
    {
        let message = "the workload cluster was not read, so the model cache's zone is unchecked";
        report
            .warning(Code::NotSeen, "cluster", message)
            .help("give access to that cluster")
            .remedy(Remedy::GiveWorkloadAccess);
    }
    call.charts.warn_unless_given("pools[0].chart", report);
}
