//! The serving slice that `create` adds or changes, with what the cluster and the charts say to it.

use super::cache::{CachePlacement, place_cache};
use super::call::Call;
use super::companions::{Basis, Ownership, Start};
use super::platform::{ROLE, fresh_serving, kept_serving};
use crate::base::findings::{Code, Report};
use crate::live::commands::patch::Amendment;
use crate::live::commands::pulled::ChartFiles;
use crate::live::guards::CompanionGuard;
use crate::live::observed::Stop;
use crate::live::shared::has_t4;
use crate::live::workload::choose_gateway_api;
use crate::model::contract::Accelerator;
use crate::model::request::{Companion, ExtraValues, Pool, Serving};
use crate::rules::companion::slim_runtime;

pub(super) struct Slice {
    pub amendment: Option<Amendment>,
    /// The chart of the component that has the presets, or why it was not read.
    pub connectivity: Result<ChartFiles, String>,
    /// The images that the slice pulls onto every node, or why they are not known.
    pub prepulled: Result<Vec<String>, String>,
    pub cache: CachePlacement,
}

impl Slice {
    fn none(amendment: Option<Amendment>) -> Self {
        let why = || String::from("this call sets up no serving");
        Self {
            amendment,
            connectivity: Err(why()),
            prepulled: Err(why()),
            cache: CachePlacement::default(),
        }
    }
}

/// The cache may change the pool's zones. Without a pool, the call is about the slice alone.
pub(super) fn slice_change(
    call: &Call<'_>,
    ownership: &Ownership<'_>,
    basis: &Basis,
    pool: Option<&mut Pool>,
    report: &mut Report,
) -> Result<Slice, Stop> {
    let Some(mut start) = Start::of(call, Companion::Serving, ownership, basis) else {
        return Ok(Slice::none(None));
    };
    if pool.is_none() {
        start.make_due();
    }
    let installed = start.request.serving();
    let mentioned = call.new.gateway_api_crds().copied();
    let gateway_api = choose_gateway_api(call.workload, mentioned, installed, report)?;
    let brings_gateway_api = gateway_api == Some(true);
    let serving = match (installed, ownership) {
        (Some(installed), _) => Some(kept_serving(
            call,
            installed,
            &basis.cluster,
            brings_gateway_api,
            report,
        )?),
        (None, Ownership::New) => fresh_serving(call, &basis.cluster, brings_gateway_api, report)?,
        (None, _) => {
            let unchanged = start.request.clone();
            return Ok(Slice::none(start.amended_to(call, unchanged, report)));
        }
    };
    let Some(mut serving) = serving else {
        return Ok(Slice::none(None));
    };
    serving.gateway_api_crds.update(gateway_api);
    serving.cache.update(call.new.cache().copied());

    let chart = call.charts.files_of(ROLE, serving.chart(), report);
    let connectivity = call.charts.connectivity(chart.as_ref(), serving.chart());
    let slim =
        chart.and_then(|chart| slim_down(call, &chart, &mut serving, pool.as_deref(), report));
    let of_chart = || connectivity.as_ref().map(ChartFiles::prepulled);
    let prepulled = slim.map_or_else(|| of_chart().map_err(String::clone), Ok);
    let defaults = connectivity.as_ref().ok();
    let cache = place_cache(call, &mut serving, pool, defaults, report)?;

    let after = start.request.clone().with_serving(serving.clone());
    let amendment = start.amended_to(call, after, report);
    // A slice that is written passes the guard later. The new pool needs one that stays just as
    // much.
    if amendment.is_none() {
        let guard = CompanionGuard {
            state: call.state,
            workload: call.workload,
            options: call.options,
        };
        guard.check_serving(&serving, &basis.cluster, report)?;
    }
    Ok(Slice {
        amendment,
        connectivity,
        prepulled,
        cache,
    })
}

/// Switches to the slim runtime if the cluster has pools, and none with T4s. Returns the images to
/// pull ahead if it does.
fn slim_down(
    call: &Call<'_>,
    chart: &ChartFiles,
    serving: &mut Serving,
    pool: Option<&Pool>,
    report: &mut Report,
) -> Option<Vec<String>> {
    let name = pool.map(|pool| pool.name().within(&call.state.name));
    let others = call
        .state
        .pools()
        .filter(|it| name.as_ref().is_none_or(|name| it.name() != name.as_str()));
    let own = pool.map(|pool| pool.accelerator() == Some(&Accelerator::T4));
    let have_t4s: Vec<bool> = others.map(has_t4).chain(own).collect();
    if have_t4s.is_empty() || have_t4s.contains(&true) {
        return None;
    }
    let extra = serving.extra_values().map(|it| it.as_value().clone());
    let mut extra = extra.unwrap_or_default();
    let slim = slim_runtime::set(&mut extra, &chart.values).and_then(|prepulled| {
        let unusable = |_| "the chart's images are no usable values";
        Ok((ExtraValues::try_from(extra).map_err(unusable)?, prepulled))
    });
    match slim {
        Ok((extra, prepulled)) => {
            serving.extra_values = extra.into();
            prepulled
        }
        Err(why) => {
            let message = format!("{why}, so the slim runtime is left out");
            report.warning(Code::Assumed, "serving", message);
            None
        }
    }
}
