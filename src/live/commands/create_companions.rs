//! The companions that `create` adds or changes.

use super::charts::{installed_chart, moved, pick_chart};
use super::patch::Amendment;
use crate::companion::serving::PlatformValues;
use crate::decode::Optional;
use crate::findings::{Code, Remedy, Report};
use crate::import::settings_of;
use crate::live::NewPool;
use crate::live::guards::Owner;
use crate::live::observed::{ClusterState, Platform, Stop, platform, provider_of};
use crate::manifest::FoundRelease;
use crate::names::ChartVersion;
use crate::request::{
    Chart, Cluster, Companion, Identity, Operator, Release, Request, Role, Serving,
};

/// What the arguments say about one companion.
struct Mentions<'a> {
    is_declined: bool,
    version: Option<&'a ChartVersion>,
    has_settings: bool,
}

impl<'a> Mentions<'a> {
    fn of(companion: Companion, new: &'a NewPool) -> Self {
        match companion {
            Companion::Operator => Self {
                is_declined: new.operator == Some(false),
                version: new.operator_version.as_ref(),
                has_settings: new.operator_shape.is_some(),
            },
            Companion::Serving => Self {
                is_declined: new.serving == Some(false),
                version: new.serving_version.as_ref(),
                has_settings: new.cache.is_some()
                    || new.issuer_url.is_some()
                    || new.client_id.is_some()
                    || new.identity_secret.is_some(),
            },
        }
    }
}

/// A request for a companion that is missing, or about which something is mentioned.
pub(super) fn companion_change(
    state: &ClusterState<'_>,
    companion: Companion,
    cluster: &Cluster,
    settings: &Release,
    new: &NewPool,
    notes: &mut Report,
) -> Result<Option<Amendment>, Stop> {
    let mentions = Mentions::of(companion, new);
    let owner = Owner {
        cluster: &state.name,
        manager: settings.manager(),
    };
    let ours = state
        .companion(companion)
        .filter(|found| owner.owns(&found.release));
    let is_settled = ours.is_some() && !mentions.has_settings && mentions.version.is_none();
    if mentions.is_declined || is_settled {
        return Ok(None);
    }
    // A companion needs no credentials, and the pool's request reports on them already.
    let cluster = Cluster {
        registry_credentials: Optional::Unset,
        proxy: Optional::Unset,
        ..cluster.clone()
    };
    // A new companion of a suspended pool would never be installed.
    let settings = Release {
        suspend: Optional::Unset,
        ..settings.clone()
    };
    let mut request = Request::new(cluster).with_release(settings);
    if let Some(found) = ours {
        request.release = installed_settings(found).into();
        let chart = installed_chart(found, mentions.version.is_some(), notes);
        companion.read_back(found, chart, &mut request, notes);
    } else if let Some(other) = provider_of(state, companion, request.cluster())? {
        let message = format!("{other} provides this already, and is left alone");
        notes
            .warning(Code::AlreadyInstalled, companion.key(), message)
            .help("make sure that it covers the new pool");
        return Ok(None);
    }
    let before = ours.map(|_| request.clone());
    match companion {
        Companion::Operator => set_operator(&mut request, new, notes),
        Companion::Serving => set_serving(state, &mut request, new, notes)?,
    }
    Ok(Some(Amendment {
        before,
        after: request,
    }))
}

fn installed_settings(found: &FoundRelease) -> Release {
    Release {
        depends_on: found.release.has_depends_on().then_some(true).into(),
        ..settings_of(found)
    }
}

/// Gives the request an operator unless it has one, and changes what is mentioned.
fn set_operator(request: &mut Request, new: &NewPool, notes: &mut Report) {
    let mut operator = match request.operator() {
        Some(installed) => installed.clone(),
        None => Operator::new(pick_chart(
            Role::Companion(Companion::Operator),
            new.operator_version.as_ref(),
            None,
            notes,
        )),
    };
    operator.chart = moved(operator.chart(), new.operator_version.as_ref()).into();
    operator.shape.update(new.operator_shape);
    request.operator = operator.into();
}

/// Gives the request a slice unless it has one, and changes what is mentioned.
fn set_serving(
    state: &ClusterState<'_>,
    request: &mut Request,
    new: &NewPool,
    notes: &mut Report,
) -> Result<(), Stop> {
    let mut serving = match request.serving() {
        Some(installed) => installed.clone(),
        None => fresh_serving(platform(state)?, request.cluster(), new, notes)?,
    };
    serving.chart = moved(serving.chart(), new.serving_version.as_ref()).into();
    serving.cache.update(new.cache);
    let identity = &mut serving.identity.value;
    if let Some(url) = &new.issuer_url {
        identity.issuer_url = url.clone().into();
    }
    if let Some(id) = &new.client_id {
        identity.client_id = id.clone().into();
    }
    identity.existing_secret.update(new.identity_secret.clone());
    request.serving = serving.into();
    Ok(())
}

fn fresh_serving(
    platform: Option<Platform>,
    cluster: &Cluster,
    new: &NewPool,
    notes: &mut Report,
) -> Result<Serving, Stop> {
    let of_platform = platform
        .as_ref()
        .and_then(|platform| PlatformValues(&platform.values).identity());
    let Some(identity) = of_platform.or_else(|| mentioned_identity(new)) else {
        let message =
            "serving needs an identity, and no agent platform is installed to take it from";
        let help = "give an issuer URL and a client id, or do without serving";
        return Err(Stop::refusal_with_remedy(
            Code::MissingKey,
            message,
            help,
            Remedy::GiveIdentity,
        ));
    };
    let installed = platform
        .as_ref()
        .and_then(|platform| platform.version.clone())
        .map(Chart::new);
    let chart = pick_chart(
        Role::Companion(Companion::Serving),
        new.serving_version.as_ref(),
        installed,
        notes,
    );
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
    Ok(serving)
}

fn mentioned_identity(new: &NewPool) -> Option<Identity> {
    Some(Identity::new(
        new.issuer_url.clone()?,
        new.client_id.clone()?,
    ))
}
