//! The serving slice that `create` adds or changes, with what the cluster and the charts say to it.

use super::cache::{CachePlacement, place_cache};
use super::call::Call;
use super::companions::{Ownership, Start};
use crate::base::findings::{Code, Remedy, Report};
use crate::live::commands::charts::moved;
use crate::live::commands::patch::Amendment;
use crate::live::commands::pool_draft::PoolDraft;
use crate::live::commands::pulled::ChartFiles;
use crate::live::guards::CompanionGuard;
use crate::live::observed::{Stop, platform};
use crate::live::shared::has_t4;
use crate::live::workload::choose_gateway_api;
use crate::model::contract::Accelerator;
use crate::model::request::{
    Chart, Cluster, Companion, ExtraValues, Identity, Pool, Role, Serving,
};
use crate::rules::companion::serving::{PlatformValues, first_chart_with_gateway_api};
use crate::rules::companion::slim_runtime;

const ROLE: Role = Role::Companion(Companion::Serving);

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

/// The cache may change the pool's zones.
pub(super) fn slice_change(
    call: &Call<'_>,
    ownership: &Ownership<'_>,
    parts: &mut PoolDraft,
    report: &mut Report,
) -> Result<Slice, Stop> {
    let Some(start) = Start::of(call, Companion::Serving, ownership, parts) else {
        return Ok(Slice::none(None));
    };
    let installed = start.request.serving();
    let mentioned = call.new.gateway_api_crds().copied();
    let gateway_api = choose_gateway_api(call.workload, mentioned, installed, report)?;
    let brings_gateway_api = gateway_api == Some(true);
    let serving = match (installed, ownership) {
        (Some(installed), _) => Some(with_its_chart(call, installed, brings_gateway_api, report)),
        (None, Ownership::New) => fresh_serving(call, &parts.cluster, brings_gateway_api, report)?,
        (None, _) => {
            let unchanged = start.request.clone();
            return Ok(Slice::none(start.amended_to(unchanged, report)));
        }
    };
    let Some(mut serving) = serving else {
        return Ok(Slice::none(None));
    };
    serving.gateway_api_crds.update(gateway_api);
    change_as_mentioned(call, &mut serving);

    let chart = call.charts.files_of(ROLE, serving.chart(), report);
    let connectivity = call.charts.connectivity(chart.as_ref(), serving.chart());
    let slim = chart.and_then(|chart| slim_down(call, &chart, &mut serving, &parts.pool, report));
    let of_chart = || connectivity.as_ref().map(ChartFiles::prepulled);
    let prepulled = slim.map_or_else(|| of_chart().map_err(String::clone), Ok);
    let defaults = connectivity.as_ref().ok();
    let cache = place_cache(call, &mut serving, &mut parts.pool, defaults, report)?;

    let after = start.request.clone().with_serving(serving.clone());
    let amendment = start.amended_to(after, report);
    // A slice that is written passes the guard later. The new pool needs one that stays just as much.
    if amendment.is_none() {
        let guard = CompanionGuard {
            state: call.state,
            workload: call.workload,
            options: call.options,
        };
        guard.check_serving(&serving, &parts.cluster, report)?;
    }
    Ok(Slice {
        amendment,
        connectivity,
        prepulled,
        cache,
    })
}

fn change_as_mentioned(call: &Call<'_>, serving: &mut Serving) {
    let new = call.new;
    serving.cache.update(new.cache().copied());
    let identity = &mut serving.identity.value;
    if let Some(url) = new.issuer_url() {
        identity.issuer_url = url.clone().into();
    }
    if let Some(id) = new.client_id() {
        identity.client_id = id.clone().into();
    }
    identity
        .existing_secret
        .update(new.identity_secret().cloned());
}

/// The chart, or the first that has the Gateway API if that is needed and newer.
fn raised(chart: &Chart, brings_gateway_api: bool) -> Chart {
    let first = first_chart_with_gateway_api();
    let is_too_old = brings_gateway_api && *chart.version() < first;
    moved(chart, is_too_old.then_some(&first))
}

fn with_its_chart(
    call: &Call<'_>,
    installed: &Serving,
    brings_gateway_api: bool,
    report: &mut Report,
) -> Serving {
    let chart = match call.new.serving_version() {
        None => raised(installed.chart(), brings_gateway_api),
        mentioned => moved(installed.chart(), mentioned),
    };
    if chart == *installed.chart() && call.new.serving_version().is_none() {
        return installed.clone();
    }
    let chart = call.charts.pinned(ROLE, chart, report);
    installed.clone().with_chart(chart)
}

/// `None` if it has no identity.
fn fresh_serving(
    call: &Call<'_>,
    cluster: &Cluster,
    brings_gateway_api: bool,
    report: &mut Report,
) -> Result<Option<Serving>, Stop> {
    let (new, platform) = (call.new, platform(call.state)?);
    let of_platform = platform
        .as_ref()
        .and_then(|platform| PlatformValues(&platform.values).identity());
    let mentioned = || {
        Some(Identity::new(
            new.issuer_url()?.clone(),
            new.client_id()?.clone(),
        ))
    };
    let Some(identity) = of_platform.or_else(mentioned) else {
        let message = "serving needs an identity, and no agent platform was seen to take it from";
        report
            .error(Code::MissingKey, "serving", message)
            .help("give an issuer URL and a client id, or do without serving")
            .remedy(Remedy::GiveIdentity);
        return Ok(None);
    };
    let version = platform.as_ref().and_then(|it| it.version.clone());
    let floor = brings_gateway_api.then(first_chart_with_gateway_api);
    let lowest = version.max(floor).map(Chart::new);
    let chart = call
        .charts
        .fresh(ROLE, new.serving_version(), lowest, report);
    let mut serving = Serving::new(chart, identity);
    // Beside the platform itself, the slice shares its domain and certificate.
    if let Some(platform) = platform
        && !platform.is_slice
        && cluster.is_management_cluster()
    {
        let values = PlatformValues(&platform.values);
        serving.domain = values.domain().value().into();
        serving.tls_secret_name = values.tls_secret_name().value().into();
        serving.platform_namespace = platform.namespace.into();
    }
    Ok(Some(serving))
}

/// Switches to the slim runtime unless a pool has T4s. Returns the images to pull ahead if it has.
fn slim_down(
    call: &Call<'_>,
    chart: &ChartFiles,
    serving: &mut Serving,
    pool: &Pool,
    report: &mut Report,
) -> Option<Vec<String>> {
    let name = pool.name().within(&call.state.name);
    let mut others = call
        .state
        .pools()
        .filter(|pool| pool.name() != name.as_str());
    if pool.accelerator() == Some(&Accelerator::T4) || others.any(has_t4) {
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
