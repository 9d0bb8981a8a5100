//! The companions that `create` adds or changes.

use super::NewPool;
use super::create::{installed_chart, pick_chart, set};
use super::observe::{Stop, refusal};
use super::scene::Scene;
use super::{detect, guards};
use crate::findings::{Code, Findings};
use crate::import::{field, identity_of, operator_of, serving_of, settings_of};
use crate::record::{Optional, Slot};
use crate::request::{Chart, Cluster, Identity, Operator, Release, Request, Role, Serving};

/// A request for a companion that is missing, or about which something is mentioned.
pub(super) fn companion(
    scene: &Scene<'_>,
    role: Role,
    cluster: &Cluster,
    settings: &Release,
    new: &NewPool,
    notes: &mut Findings,
) -> Result<Option<Request>, Stop> {
    let (is_wanted, version, is_mentioned) = match role {
        Role::Operator => (new.operator, &new.operator_version, new.operator_shape.is_some()),
        _ => (
            new.serving,
            &new.serving_version,
            new.cache.is_some() || new.issuer_url.is_some() || new.client_id.is_some() || new.identity_secret.is_some(),
        ),
    };
    let ours = scene.companion(role).filter(|found| guards::is_ours(&found.release, scene.name, settings.manager()));
    if is_wanted == Some(false) || (ours.is_some() && !is_mentioned && version.is_none()) {
        return Ok(None);
    }
    if ours.is_none()
        && let Some(other) = detect::provider_of(scene, role, cluster)?
    {
        notes
            .warning(Code::AlreadyInstalled, role.key(), format!("{other} provides this already, and is left alone"))
            .help("make sure that it covers the new pool");
        return Ok(None);
    }

    let mut request =
        Request::new(Cluster { registry_credentials: Optional::Unset, proxy: Optional::Unset, ..cluster.clone() })
            .with_release(settings.clone());
    if let Some(found) = ours {
        let settings = Release {
            depends_on: found.release.node.at("spec.dependsOn").map(|_| true).into(),
            ..settings_of(found).get().cloned().unwrap_or_default()
        };
        request = request.with_release(settings);
    }
    let chart = ours.map(|found| installed_chart(found, version.as_ref(), notes));
    if role == Role::Operator {
        let mut operator = match ours.zip(chart) {
            Some((found, chart)) => operator_of(found, chart),
            None => Operator::new(pick_chart(role, version.as_ref(), None, notes)),
        };
        set(&mut operator.shape, new.operator_shape);
        return Ok(Some(request.with_operator(operator)));
    }
    let mut serving = match ours.zip(chart).and_then(|(found, chart)| serving_of(found, chart, cluster, notes)) {
        Some(serving) => serving,
        None => fresh_serving(scene, cluster, new, notes)?,
    };
    set(&mut serving.cache, new.cache);
    let identity = &mut serving.identity.value;
    new.issuer_url.iter().for_each(|url| identity.issuer_url = url.clone().into());
    new.client_id.iter().for_each(|id| identity.client_id = id.clone().into());
    set(&mut identity.existing_secret, new.identity_secret.clone());
    Ok(Some(request.with_serving(serving)))
}

fn fresh_serving(scene: &Scene<'_>, cluster: &Cluster, new: &NewPool, notes: &mut Findings) -> Result<Serving, Stop> {
    let platform = detect::platform(scene)?;
    let mentioned = new.issuer_url.clone().zip(new.client_id.clone()).map(|(url, id)| Identity::new(url, id));
    let identity =
        platform.as_ref().and_then(|(platform, _)| identity_of(&platform.values)).or(mentioned).ok_or_else(|| {
            let message = "serving needs an identity, and no agent platform is installed to take it from";
            refusal(Code::MissingKey, message, "give `--issuer-url` and `--client-id`, or `--no-serving`")
        })?;
    let installed = platform.as_ref().and_then(|(platform, _)| platform.version.clone()).map(Chart::new);
    let mut serving = Serving::new(pick_chart(Role::Serving, new.serving_version.as_ref(), installed, notes), identity);
    // Beside the platform itself, the slice shares its domain and certificate.
    if let Some((platform, _)) = platform.filter(|(_, is_slice)| cluster.is_own() && !is_slice) {
        serving.domain = field(&platform.values, "global.domain").into();
        serving.tls_secret_name = field(&platform.values, "gatewayApi.gateway.tls.secretName").into();
        serving.platform_namespace = platform.namespace.parse().ok().into();
    }
    Ok(serving)
}
