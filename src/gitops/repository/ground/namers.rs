//! Finds the objects that may make a ConfigMap or Secret. No list of such kinds could be whole, so
//! any object counts that names it, except where a name is known only to read it.

use std::collections::BTreeMap;

use crate::base::kubernetes::{Kind, group_of, labels};
use crate::base::yaml::Node;
use crate::gitops::repository::telltales::words;
use crate::model::contract::POOL_CHART;
use crate::rules::manifest::{Manifest, SourceReference};

/// A name below one of these keys is read, or is that of something else.
const READING_KEYS: [&str; 20] = [
    "chart",
    "chartRef",
    "dependsOn",
    "envFrom",
    "healthChecks",
    "imagePullSecrets",
    "kubeConfig",
    "labels",
    "matchLabels",
    "namespace",
    "releaseName",
    "selector",
    "serviceAccountName",
    "sourceRef",
    "storageNamespace",
    "substituteFrom",
    "targetNamespace",
    "valueFrom",
    "valuesFrom",
    "volumes",
];
/// A script may name what it makes among other words.
const SCRIPT_KEYS: [&str; 3] = ["args", "command", "script"];

/// The positions of the objects that have each word.
pub(super) struct Namers(BTreeMap<String, Vec<usize>>);

impl Namers {
    pub fn among(objects: &[Manifest]) -> Self {
        let mut namers = BTreeMap::<String, Vec<usize>>::new();
        for (position, object) in objects
            .iter()
            .enumerate()
            .filter(|(_, it)| may_make_others(it))
        {
            // A SealedSecret, like most of its kind, gives its own name to what it makes.
            let own = object
                .name()
                .filter(|_| !is_built_in(object) && !object.has_kind(Kind::HelmRelease));
            let mut names = Vec::from_iter(own);
            let parts = object
                .node
                .entries()
                .iter()
                .filter(|it| &*it.key != Manifest::METADATA);
            for part in parts.filter(|it| it.value.text().is_none()) {
                collect_names(&part.value, false, &mut names);
            }
            names.sort_unstable();
            names.dedup();
            for name in names {
                namers.entry(name.into()).or_default().push(position);
            }
        }
        Self(namers)
    }

    pub fn of<'a>(
        &self,
        holder: SourceReference<'_>,
        objects: &'a [Manifest],
    ) -> Vec<&'a Manifest> {
        let reaches_namespace = |object: &&Manifest| {
            let Some((wanted, its)) = holder.namespace.zip(object.namespace()) else {
                return true;
            };
            let mut texts = object.node.descendants().into_iter().filter_map(Node::text);
            wanted == its || texts.any(|text| words(text).any(|word| word == wanted))
        };
        let positions = self.0.get(holder.name).into_iter().flatten();
        positions
            .filter_map(|it| objects.get(*it))
            .filter(reaches_namespace)
            .collect()
    }
}

fn is_built_in(object: &Manifest) -> bool {
    let group = object.api_version().and_then(group_of);
    group.is_none_or(|group| !group.contains('.') || group.ends_with(".k8s.io"))
}

/// A ResourceSet is left out because its objects are looked at one by one.
fn may_make_others(object: &Manifest) -> bool {
    let runs_pods = || {
        object
            .node
            .descendants()
            .iter()
            .any(|it| it.get("containers").is_some())
    };
    let is_known_not_to = object.is_flux_source()
        || object.is(Kind::FluxKustomization)
        || object.is(Kind::ArtifactGenerator)
        || object.has_kind(Kind::ResourceSet)
        || object.has_kind(Kind::CustomResourceDefinition)
        || object.label(labels::CHART) == Some(POOL_CHART);
    !is_known_not_to && (!is_built_in(object) || runs_pods())
}

fn collect_names<'a>(node: &'a Node, is_script: bool, names: &mut Vec<&'a str>) {
    match node.text() {
        Some(text) if is_script => names.extend(words(text)),
        Some(text) => names.extend(
            text.rsplit('/')
                .next()
                .filter(|it| !it.contains(char::is_whitespace)),
        ),
        None => {}
    }
    for item in node.items() {
        collect_names(item, is_script, names);
    }
    for entry in node
        .entries()
        .iter()
        .filter(|it| !READING_KEYS.contains(&&*it.key))
    {
        collect_names(&entry.value, SCRIPT_KEYS.contains(&&*entry.key), names);
    }
}
