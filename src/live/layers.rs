//! The values that a cluster was installed with. Secrets and chart defaults are not among them.

use super::observe::{Kind, Observations, Stop, refusal};
use super::scene::{Scene, inputs_of};
use crate::findings::{Code, Findings, quoted};
use crate::inspect::{Manifest, merged_values};
use crate::request::ValuesKind;
use crate::yaml::{Node, Span, parse};

const INSTALLATION_VALUES: &str = "cluster-app-installation-values";
const CONFIG_MAP: Kind<'_> = Kind::core("ConfigMap");

pub(super) fn cluster_values(scene: &Scene<'_>, findings: &mut Findings) -> Result<Node, Stop> {
    let bottom = scene.seen.get(CONFIG_MAP, scene.namespace, INSTALLATION_VALUES)?.map(values_in).transpose()?;
    let (layers, has_secrets) = match scene.object("HelmRelease", scene.name)? {
        Some(release) => (
            vec![release_values(scene.seen, release)?],
            release.node.items_at("spec.valuesFrom").iter().any(|input| input.text_at("kind") == Some("Secret")),
        ),
        None => app_layers(scene)?,
    };
    if has_secrets {
        let message = "some of the cluster's values are in Secrets, which are not read";
        findings
            .warning(Code::ValuesNotAtHand, "cluster", message)
            .help("if they set a proxy or mirrors, add those to a request and apply it");
    }
    Ok(bottom.iter().chain(&layers).fold(Node::default(), |under, over| under.merged(over)))
}

/// A HelmRelease's values from its ConfigMaps and itself.
pub(super) fn release_values(seen: &Observations, release: &Manifest) -> Result<Node, Stop> {
    let (values, inputs) = merged_values(release, &inputs_of(seen, release, &["ConfigMap"])?);
    let mut lacking =
        inputs.iter().filter(|input| !input.is_merged && *input.reference.kind() == ValuesKind::ConfigMap);
    match lacking.find(|input| input.reference.optional() != Some(&true) && input.reference.target_path().is_none()) {
        Some(input) => Err(unusable(input.reference.name().as_str(), "is missing, forbidden or unreadable")),
        None => Ok(values),
    }
}

/// An App's ConfigMaps by ascending priority, and whether it has Secrets too.
fn app_layers(scene: &Scene<'_>) -> Result<(Vec<Node>, bool), Stop> {
    let missing = |what: &str| {
        refusal(
            Code::NotFound,
            format!("cluster {} has {what}, so its values are not known", scene.name),
            "write a request, and apply that",
        )
    };
    let app = scene
        .seen
        .get(Kind::APP, scene.namespace, scene.name)?
        .ok_or_else(|| missing("neither a HelmRelease nor an App"))?;
    let (secrets, extras): (Vec<_>, Vec<_>) = app
        .node
        .items_at("spec.extraConfigs")
        .iter()
        .partition(|extra| extra.text_at("kind").is_some_and(|kind| kind.eq_ignore_ascii_case("secret")));
    let priority = |extra: &Node| {
        extra
            .text_at("priority")
            .and_then(|priority| priority.parse().ok())
            .filter(|priority| *priority > 0)
            .unwrap_or(25)
    };
    // The sort is stable, so an extra precedes on a tie.
    let mut references: Vec<(u32, &Node)> = extras.into_iter().map(|extra| (priority(extra), extra)).collect();
    references.extend(
        [(50, "spec.config.configMap"), (100, "spec.userConfig.configMap")]
            .iter()
            .filter_map(|(priority, path)| Some((*priority, app.node.at(path)?))),
    );
    references.sort_by_key(|(priority, _)| *priority);

    let mut layers = Vec::new();
    for (_, reference) in references {
        let Some(name) = reference.text_at("name").filter(|name| !name.is_empty()) else { continue };
        let namespace =
            reference.text_at("namespace").filter(|namespace| !namespace.is_empty()).unwrap_or(scene.namespace);
        layers.push(values_in(
            scene.seen.get(CONFIG_MAP, namespace, name)?.ok_or_else(|| unusable(name, "does not exist"))?,
        )?);
    }
    if layers.is_empty() {
        return Err(missing("an App without a ConfigMap"));
    }
    Ok((
        layers,
        !secrets.is_empty()
            || ["spec.config.secret.name", "spec.userConfig.secret.name"].iter().any(|path| !app.text(path).is_empty()),
    ))
}

/// The values under a ConfigMap's only key, whatever its name.
fn values_in(config_map: &Manifest) -> Result<Node, Stop> {
    let data = config_map.node.at("data");
    let text = match data.map_or(&[][..], Node::entries) {
        [] => None,
        [only] => only.value.text(),
        _ if config_map.name() == INSTALLATION_VALUES => data.and_then(|data| data.get("values.yaml")?.text()),
        _ => return Err(unusable(config_map.name(), "has several keys")),
    };
    let documents = parse(text.unwrap_or_default(), Span::default());
    let documents = documents.map_err(|error| {
        unusable(config_map.name(), &format!("is not valid YAML on line {}: {}", error.span.line, error.message))
    })?;
    Ok(documents.into_iter().find(Node::is_map).unwrap_or_else(|| Node::map(Vec::new(), Span::default())))
}

fn unusable(name: &str, why: &str) -> Stop {
    refusal(
        Code::ValuesNotAtHand,
        format!("ConfigMap {} {why}, so the values that it holds are not known", quoted(name)),
        "mend it, or write a request and apply that",
    )
}
