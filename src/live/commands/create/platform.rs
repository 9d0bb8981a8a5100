//! What the slice takes from the platform's own release, and from the server's settings.

use super::call::Call;
use super::follow::{ARGUMENT, warn_of_lag};
use crate::base::decode::Optional;
use crate::base::findings::{Code, Remedy, Report, list};
use crate::base::yaml::JsonPaths;
use crate::live::LiveOptions;
use crate::live::commands::charts::moved;
use crate::live::observed::{Platform, Stop, platform};
use crate::model::names::ChartVersion;
use crate::model::request::{Chart, Cluster, Companion, ExtraValues, Identity, Role, Serving};
use crate::rules::companion::serving::{
    FIRST_CHART, PlatformValues, dex, first_chart_with_gateway_api,
};

pub(super) const ROLE: Role = Role::Companion(Companion::Serving);

/// `None` if it has no identity.
pub(super) fn fresh_serving(
    call: &Call<'_>,
    cluster: &Cluster,
    brings_gateway_api: bool,
    report: &mut Report,
) -> Result<Option<Serving>, Stop> {
    // What cannot be listed lends no identity, and the caller is then asked for one.
    let (options, platform) = (call.options, platform(call.state, &mut Vec::new())?);
    let of_platform = platform
        .as_ref()
        .and_then(|platform| PlatformValues(&platform.values).identity());
    let of_options = || {
        Some(Identity::new(
            options.issuer_url.clone()?,
            options.client_id.clone()?,
        ))
    };
    let Some(identity) = of_platform.or_else(of_options) else {
        let message = "serving needs an identity, and no agent platform was seen to take it from";
        report
            .error(Code::MissingKey, "serving", message)
            .help("give an issuer URL and a client id")
            .remedy(Remedy::GiveIdentity);
        return Ok(None);
    };

    let mentioned = call.new.serving_version();
    let mut version = platform.as_ref().and_then(|it| it.version.clone());
    if let Some(old) = version
        .take_if(|it| it.triple() < FIRST_CHART)
        .filter(|_| mentioned.is_none())
    {
        let message =
            format!("the platform runs chart {old}, and serving needs {FIRST_CHART} or later");
        report
            .error(Code::ChartTooOld, "serving", message)
            .help("upgrade the platform, or give `servingVersion`")
            .remedy(Remedy::GiveServingVersion);
    }
    let lowest = version.max(brings_gateway_api.then(first_chart_with_gateway_api));
    let mut serving = Serving::new(
        call.charts
            .fresh(ROLE, mentioned, lowest.map(Chart::new), report),
        identity,
    );
    if let Some(platform) = platform {
        take_identity(&mut serving, &platform, cluster, options);
        if let Some(why) = &platform.unread_values {
            let message = format!("{why}, so serving may lack part of the platform's identity");
            report.warning(Code::NotSeen, "serving", message);
        }
        // Beside the platform itself, the slice shares its domain and certificate.
        if !platform.is_slice && cluster.is_management_cluster() {
            let values = PlatformValues(&platform.values);
            serving.domain = values.domain().value().into();
            serving.tls_secret_name = values.tls_secret_name().value().into();
            serving.platform_namespace = platform.namespace.into();
        }
    }
    impose_settings(&mut serving, options);
    Ok(Some(serving))
}

/// A slice that exists, as the arguments and the settings make it. It moves with the platform only
/// if the call is to follow the cluster.
pub(super) fn kept_serving(
    call: &Call<'_>,
    installed: &Serving,
    cluster: &Cluster,
    brings_gateway_api: bool,
    report: &mut Report,
) -> Result<Serving, Stop> {
    let mut serving = installed.clone();
    impose_settings(&mut serving, call.options);
    let mentioned = call.new.serving_version();
    let mut lowest = brings_gateway_api.then(first_chart_with_gateway_api);

    let mut gaps = Vec::new();
    if let Some(platform) = platform(call.state, &mut gaps)?.filter(|it| !it.is_slice) {
        let mut followed = serving.clone();
        // What the slice has and the platform seems to lack may stand in the unread values.
        match &platform.unread_values {
            None => take_identity(&mut followed, &platform, cluster, call.options),
            Some(why) => {
                let message = format!("{why}, so serving's identity stays as it is");
                report.warning(Code::NotSeen, ARGUMENT, message);
            }
        }
        impose_settings(&mut followed, call.options);
        let is_ahead = |it: &ChartVersion| mentioned.is_none() && it > installed.chart().version();
        let newer = platform.version.filter(is_ahead);
        if call.new.follow_cluster.is_on() {
            (serving, lowest) = (followed, lowest.max(newer));
        } else if newer.is_some() || followed != serving {
            let version = newer.map(|it| format!("version {it}"));
            let identity = (followed != serving).then(|| "identity".into());
            let message = format!(
                "serving runs chart {}, and has fallen behind the platform's {}",
                installed.chart().version(),
                list(version.into_iter().chain(identity))
            );
            warn_of_lag(Code::FallenBehind, message, report);
        }
    } else if let Some(why) = gaps.first() {
        let message = format!("{why}, so serving may have fallen behind the platform");
        report.warning(Code::NotSeen, ARGUMENT, message);
    }

    let raised = lowest.filter(|it| it > installed.chart().version());
    Ok(match mentioned.or(raised.as_ref()) {
        None => serving,
        version => serving.with_chart(call.charts.pinned(
            ROLE,
            moved(installed.chart(), version),
            report,
        )),
    })
}

/// Gives the slice the platform's whole identity and the address of its Dex. They belong to the
/// platform's issuer, so a slice for another keeps its own.
fn take_identity(
    serving: &mut Serving,
    platform: &Platform,
    cluster: &Cluster,
    options: &LiveOptions,
) {
    let values = PlatformValues(&platform.values);
    let issuer = options
        .issuer_url
        .as_ref()
        .unwrap_or(serving.identity().issuer_url());
    let Some(identity) = values.identity().filter(|it| it.issuer_url() == issuer) else {
        return;
    };
    serving.identity = identity.into();

    let mut extra = serving
        .extra_values()
        .map(|it| it.as_value().clone())
        .unwrap_or_default();
    if let Some(rest) = values.rest_of_identity() {
        extra.put(PlatformValues::IDENTITY, rest);
    } else {
        extra.take_at(PlatformValues::IDENTITY);
    }
    let has_any = extra.as_object().is_some_and(|keys| !keys.is_empty());
    match ExtraValues::try_from(extra) {
        _ if !has_any => serving.extra_values = Optional::Unset,
        Ok(extra) => serving.extra_values = extra.into(),
        // The platform's own release could not have such values either.
        Err(_) => {}
    }

    // A workload cluster cannot reach that Service, and goes by the issuer's URL.
    if let Some(address) = values
        .dex()
        .filter(|_| !platform.is_slice && cluster.is_management_cluster())
    {
        serving.jwks = (address != dex()).then_some(address).into();
    }
}

fn impose_settings(serving: &mut Serving, options: &LiveOptions) {
    let identity = &mut serving.identity.value;
    if let Some(url) = &options.issuer_url {
        identity.issuer_url = url.clone().into();
    }
    if let Some(id) = &options.client_id {
        identity.client_id = id.clone().into();
    }
    identity
        .existing_secret
        .update(options.identity_secret.clone());
    if let Some(issuer) = options.models_certificate_issuer.clone()
        && serving.tls_secret_name().is_none()
    {
        serving.certificate_issuer = Optional::unless_default(Some(issuer), Serving::ISSUER);
    }
}
