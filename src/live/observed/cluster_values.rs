//! Finds the values that a cluster was installed with. Secrets and chart defaults are not among
//! them.

use super::{ClusterState, Observations, Stop, together};
use crate::base::findings::{Code, Remedy, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, Span, parse};
use crate::model::request::{ValuesKind, ValuesReference};
use crate::rules::manifest::{
    AppView, ClusterChartValues, ConfigMapView, HelmReleaseView, MergedValues, View,
};

/// The ConfigMap whose values lie under those of every cluster of the organization.
const INSTALLATION_VALUES: &str = "cluster-app-installation-values";

/// The cluster's own values, from the lowest to the highest.
struct Layers {
    values: Vec<Node>,
    has_secrets: bool,
}

/// Like [`cluster_values`], but values that cannot be read are `None`, and no refusal.
pub(crate) fn cluster_values_if_readable(
    state: &ClusterState<'_>,
    report: &mut Report,
) -> Result<Option<ClusterChartValues>, Stop> {
    Stop::if_known(cluster_values(state, report))
}

pub(super) fn cluster_values(
    state: &ClusterState<'_>,
    report: &mut Report,
) -> Result<ClusterChartValues, Stop> {
    let bottom = state.get(INSTALLATION_VALUES);
    let layers = match state.flux_object(Kind::HelmRelease, state.name.as_str()) {
        Some(release) => release_layers(state.seen, &HelmReleaseView::of(release.clone())),
        None => app_layers(state),
    };
    let mut merged = match bottom?.or_refuse()? {
        Some(config_map) => values_in(&config_map)?,
        None => Node::default(),
    };
    let layers = layers?;
    for layer in &layers.values {
        merged = merged.merged(layer);
    }
    if layers.has_secrets {
        let message = "some of the cluster's values are in Secrets, which are not read";
        report
            .warning(Code::ValuesNotAtHand, "cluster", message)
            .help("make sure that they set no proxy or mirrors")
            .remedy(Remedy::ApplyRequest);
    }
    Ok(ClusterChartValues(merged))
}

/// A HelmRelease's values, from its ConfigMaps and itself.
pub(super) fn release_values(seen: &Observations, release: &HelmReleaseView) -> Result<Node, Stop> {
    let merged = MergedValues::of(
        release,
        &seen.values_objects(&[release], &[ValuesKind::ConfigMap])?,
    );
    for input in &merged.inputs {
        let reference = &input.reference;
        let is_needed = *reference.kind() == ValuesKind::ConfigMap
            && !reference.optional.is_on()
            && reference.target_path().is_none();
        if is_needed && !input.is_merged() {
            return Err(unusable(
                reference.name().as_str(),
                "is missing, forbidden or unreadable",
            ));
        }
    }
    Ok(merged.values)
}

fn release_layers(seen: &Observations, release: &HelmReleaseView) -> Result<Layers, Stop> {
    let has_secrets = release
        .values_from()
        .any(|entry| entry.kind() == Some(ValuesKind::Secret));
    Ok(Layers {
        values: vec![release_values(seen, release)?],
        has_secrets,
    })
}

fn app_layers(state: &ClusterState<'_>) -> Result<Layers, Stop> {
    let Some(app) = state.get::<AppView>(state.name.as_str())?.or_refuse()? else {
        return Err(without_values(state, "neither a HelmRelease nor an App"));
    };
    let values = together(app.config_maps().into_iter().map(|config| {
        let namespace = config.namespace.unwrap_or(&state.namespace);
        match state.seen.get(Some(namespace), config.name)?.or_refuse()? {
            Some(config_map) => values_in(&config_map),
            None => Err(unusable(config.name, "does not exist")),
        }
    }))?;
    if values.is_empty() {
        return Err(without_values(state, "an App without a ConfigMap"));
    }
    Ok(Layers {
        values,
        has_secrets: app.has_secret_values(),
    })
}

/// The values under a ConfigMap's only key, whatever that is named.
fn values_in(config_map: &ConfigMapView) -> Result<Node, Stop> {
    let name = config_map.shown_name();
    let content = match config_map.data() {
        [] => None,
        [only] => config_map.content(&only.key),
        _ if name == INSTALLATION_VALUES => config_map.content(ValuesReference::DEFAULT_KEY),
        _ => return Err(unusable(name, "has several keys")),
    };
    let text = content.map(|content| content.text).unwrap_or_default();
    match parse(&text, Span::default()) {
        Ok(documents) => {
            let first_map = documents.into_iter().find(Node::is_map);
            Ok(first_map.unwrap_or_else(|| Node::map(Vec::new(), Span::default())))
        }
        Err(error) => Err(unusable(
            name,
            &format!(
                "is not valid YAML on line {}: {}",
                error.span.line, error.message
            ),
        )),
    }
}

fn without_values(state: &ClusterState<'_>, what: &str) -> Stop {
    let message = format!(
        "cluster {} has {what}, so its values are not known",
        state.name
    );
    Stop::beyond_arguments(Code::NotFound, message)
}

fn unusable(config_map: &str, why: &str) -> Stop {
    let message = format!(
        "ConfigMap {} {why}, so the values that it holds are not known",
        quoted(config_map)
    );
    Stop::beyond_arguments(Code::ValuesNotAtHand, message)
}
