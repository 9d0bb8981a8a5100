//! Whether the slice must bring the Gateway API, without which it never becomes ready.

use super::access::Workload;
use crate::findings::{Code, Remedy, Report};
use crate::live::observed::Stop;
use crate::manifest::DefinitionView;
use crate::request::Serving;

pub(crate) const GATEWAY_DEFINITION: &str = "gateways.gateway.networking.k8s.io";
const PATH: &str = "serving.gatewayApiCrds";

/// `installed` is the slice as it is, if there is one.
pub(crate) fn needs_gateway_api(
    workload: Workload<'_>,
    mentioned: Option<bool>,
    installed: Option<&Serving>,
    report: &mut Report,
) -> Result<bool, Stop> {
    if installed.is_some_and(|slice| slice.gateway_api_crds.is_on()) {
        if mentioned == Some(false) {
            let message = "the slice has brought the Gateway API, and keeps it";
            report.warning(Code::DoubtfulValue, PATH, message);
        }
        return Ok(true);
    }
    let definition = workload.get::<DefinitionView>(GATEWAY_DEFINITION)?;
    match (mentioned, definition.map(|found| found.is_some())) {
        (Some(wanted), Ok(is_there)) if wanted == is_there => {
            let message = if is_there {
                "the cluster has the Gateway API already, and the slice would take it over"
            } else {
                "the cluster has no Gateway API, without which the slice never becomes ready"
            };
            report
                .warning(Code::DoubtfulValue, PATH, message)
                .help("leave this out");
            Ok(wanted)
        }
        (Some(wanted), _) => Ok(wanted),
        (None, Ok(is_there)) => Ok(!is_there),
        (None, Err(unread)) => {
            if workload.has_access() {
                let message =
                    format!("{unread}, so it is not known whether it has the Gateway API");
                report
                    .error(Code::NotSeen, PATH, message)
                    .help("say whether the slice is to bring it")
                    .remedy(Remedy::GiveGatewayApi)
                    .warn_only_if(installed.is_some() || !workload.is_connected());
            }
            Ok(false)
        }
    }
}
