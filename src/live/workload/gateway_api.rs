//! Whether the slice must bring the Gateway API, without which it never becomes ready.

use super::access::{Lookup, Workload};
use crate::base::findings::{Code, Remedy, Report};
use crate::live::observed::Stop;
use crate::live::views::DefinitionView;
use crate::model::request::Serving;
use crate::rules::companion::serving::PlatformValues;

pub(crate) const GATEWAY_DEFINITION: &str = "gateways.gateway.networking.k8s.io";
const PATH: &str = "serving.gatewayApiCrds";

fn has_gateway_api(workload: Workload<'_>) -> Lookup<bool> {
    let definition = workload.get::<DefinitionView>(GATEWAY_DEFINITION)?;
    Ok(definition.map(|found| found.is_some()))
}

/// What `create` gives as `gatewayApiCrds`. `installed` is the slice as it is, if there is one.
pub(crate) fn choose_gateway_api(
    workload: Workload<'_>,
    mentioned: Option<bool>,
    installed: Option<&Serving>,
    report: &mut Report,
) -> Result<Option<bool>, Stop> {
    if installed.is_some_and(|slice| slice.gateway_api_crds.is_on()) {
        if mentioned == Some(false) {
            let message = "the slice has brought the Gateway API, and keeps it";
            report.warning(Code::DoubtfulValue, PATH, message);
        }
        return Ok(Some(true));
    }
    let is_missing = matches!(has_gateway_api(workload)?, Ok(false));
    Ok(mentioned.or(is_missing.then_some(true)))
}

/// Holds a slice that is to be written against the cluster, and against the one that is installed.
pub(crate) fn check_gateway_api(
    workload: Workload<'_>,
    serving: &Serving,
    installed: Option<PlatformValues<'_>>,
    report: &mut Report,
) -> Result<(), Stop> {
    let brings_it = serving.gateway_api_crds.is_on();
    if installed.is_some_and(PlatformValues::brings_gateway_api) {
        if !brings_it {
            let message = "the slice has brought the Gateway API, which the cluster's gateways \
                           and routes may depend on";
            report
                .error(Code::Conflict, PATH, message)
                .help("keep it on");
        }
        return Ok(());
    }
    match has_gateway_api(workload)? {
        Ok(true) if brings_it => {
            let message =
                "the cluster has the Gateway API already, and the slice would take it over";
            report
                .warning(Code::DoubtfulValue, PATH, message)
                .help("leave this out");
        }
        Ok(false) if !brings_it => {
            let message =
                "the cluster has no Gateway API, without which the slice never becomes ready";
            report
                .error(Code::NotFound, PATH, message)
                .help("install it first, or have the slice bring it")
                .warn_only_if(installed.is_some());
        }
        Err(unread) if workload.has_access() && serving.gateway_api_crds().is_none() => {
            let message = format!("{unread}, so it is not known whether it has the Gateway API");
            report
                .error(Code::NotSeen, PATH, message)
                .help("say whether the slice is to bring it")
                .remedy(Remedy::GiveGatewayApi)
                .warn_only_if(installed.is_some() || !workload.is_connected());
        }
        _ => {}
    }
    Ok(())
}
