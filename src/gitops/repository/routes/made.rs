//! The objects that another object makes on the cluster, as far as it spells them out.

use serde_json::json;

use crate::base::findings::Report;
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Data, Entry, Node, Span, parse};
use crate::compose::Composition;
use crate::gitops::repository::instance::{FLUX_INSTANCE, instance_in_values, sync_of};
use crate::gitops::repository::telltales::{embeds_pool_kind, mentions_group_of};
use crate::rules::check::decode_request;
use crate::rules::manifest::{FluxKustomizationView, Manifest, flux_kustomizations};

/// Stands for whatever a template works out on the cluster.
pub(super) const UNKNOWN_INPUT: &str = "${input}";
/// How many objects may make one the other, as a ResourceSet may make a FluxInstance.
pub(super) const DEEPEST_MAKER: usize = 4;
const INPUTS: &str = "spec.inputs";

/// Some objects, with as much of their maker as concerns them.
pub(super) struct Made {
    pub maker: Manifest,
    pub objects: Vec<Node>,
    /// Otherwise they are only what a template or wrapper seems to give.
    pub is_certain: bool,
}

/// The Flux Kustomizations among these objects, and among those that they make.
pub(super) fn routes_among<'a>(
    objects: impl Iterator<Item = &'a Manifest>,
) -> Vec<FluxKustomizationView> {
    let (mut routes, mut fresh) = (Vec::new(), Vec::from_iter(objects.cloned()));
    for _ in 0..=DEEPEST_MAKER {
        routes.extend(flux_kustomizations(&fresh));
        let made = fresh.iter().flat_map(made_by).flat_map(|made| made.objects);
        fresh = made.map(Manifest::new).collect();
    }
    routes
}

pub(super) fn made_by(object: &Manifest) -> Vec<Made> {
    let made = |objects, is_certain| {
        vec![Made {
            maker: object.clone(),
            objects,
            is_certain,
        }]
    };
    if object.kind_name() == Some(FLUX_INSTANCE) {
        made(sync_of(object).unwrap_or_default(), true)
    } else if let Some(instance) = instance_in_values(object) {
        made(vec![instance.node], true)
    } else if object.has_kind(Kind::ResourceSet) {
        by_input(object)
    } else if object.is_gpu_cluster() && !object.is_encrypted() {
        made(composed_for(object), false)
    } else if is_wrapper(object) {
        made(objects_in(&object.node, &Node::default()), false)
    } else {
        Vec::new()
    }
}

/// What the function gives for a composite, unless it refuses that or holds a change back.
fn composed_for(composite: &Manifest) -> Vec<Node> {
    let (request, faults) =
        decode_request(&composite.request_of_composite(), |_| Report::default());
    let composition = Composition::unchecked(&request.filter(|_| !faults.has_errors()));
    let objects = composition.objects().iter();
    objects
        .map(|it| Node::from_value(&it.to_value(), composite.node.span))
        .collect()
}

/// Each input of a ResourceSet gives its own objects, which the other inputs do not concern.
fn by_input(set: &Manifest) -> Vec<Made> {
    let are_combined = set.node.text_at("spec.inputStrategy.name") == Some("Permute");
    let of_input = |maker: Manifest, input: &Node| Made {
        objects: objects_in(&set.node, input),
        maker,
        is_certain: false,
    };
    let inputs = set.node.items_at(INPUTS).iter().filter(|_| !are_combined);
    let mut made: Vec<Made> = inputs
        .map(|input| {
            let narrowed = Node::from_value(
                &json!({"spec": {"inputs": [input.to_value()]}}),
                set.node.span,
            );
            let mut maker = set.clone();
            maker.node = set.node.merged(&narrowed);
            of_input(maker, input)
        })
        .collect();
    if made.is_empty() || set.node.at("spec.inputsFrom").is_some() {
        made.push(of_input(set.clone(), &Node::default()));
    }
    made
}

/// Whether it holds a release or a Flux Kustomization, as a Crossplane Object may.
fn is_wrapper(object: &Manifest) -> bool {
    // This is asked of every object, and nearly all end here.
    if !object
        .node
        .entries()
        .iter()
        .any(|it| has_api_version(&it.value))
    {
        return false;
    }
    // What these hold are patches, schemas or policies.
    let holds_no_objects =
        object.is(Kind::FluxKustomization) || object.has_kind(Kind::CustomResourceDefinition);
    let holds_flux = || {
        let mut inner = object.node.descendants().into_iter();
        inner.any(|it| {
            let group = it
                .text_at("apiVersion")
                .filter(|_| it.at("spec.sourceRef").is_some());
            group.is_some_and(|it| mentions_group_of(Kind::FluxKustomization, it))
        })
    };
    !holds_no_objects && !object.is_encrypted() && (embeds_pool_kind(&object.node) || holds_flux())
}

fn has_api_version(node: &Node) -> bool {
    node.text().is_some_and(|text| text.contains("apiVersion"))
        || node.items().iter().any(has_api_version)
        || node
            .entries()
            .iter()
            .any(|it| &*it.key == "apiVersion" || has_api_version(&it.value))
}

/// The objects inside another, as trees or as text, with the input filled in.
fn objects_in(outer: &Node, input: &Node) -> Vec<Node> {
    let is_object = |node: &Node| {
        ["apiVersion", "kind", Manifest::NAME]
            .iter()
            .all(|it| node.text_at(*it).is_some())
    };
    let (mut objects, mut open) = (
        Vec::new(),
        Vec::from_iter(
            outer
                .entries()
                .iter()
                .filter(|it| &*it.key != Manifest::METADATA)
                .map(|it| &it.value),
        ),
    );
    while let Some(node) = open.pop() {
        if is_object(node) {
            objects.push(filled(node, input, outer.span));
        } else if let Some(text) = node.text().filter(|it| it.contains("apiVersion")) {
            let documents = parse(&filled_text(text, input), Span::default()).unwrap_or_default();
            let documents = documents.iter().filter(|it| is_object(it));
            objects.extend(documents.map(|it| filled(it, input, outer.span)));
        } else {
            open.extend(
                node.items()
                    .iter()
                    .chain(node.entries().iter().map(|it| &it.value)),
            );
        }
    }
    objects
}

fn filled(node: &Node, input: &Node, span: Span) -> Node {
    let entry = |it: &Entry| Entry {
        key: it.key.clone(),
        key_span: span,
        value: filled(&it.value, input, span),
    };
    let data = match (&node.data, node.text()) {
        (_, Some(text)) if text.contains("<<") => Data::Text(filled_text(text, input).into()),
        (Data::Map(entries), _) => Data::Map(entries.iter().map(entry).collect()),
        (Data::List(items), _) => {
            Data::List(items.iter().map(|it| filled(it, input, span)).collect())
        }
        (scalar, _) => scalar.clone(),
    };
    Node { data, span }
}

/// Fills in each plain `<< inputs.name >>`, and drops what only steers the template.
fn filled_text(template: &str, input: &Node) -> String {
    let mut pieces = template.split("<<");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((action, rest)) = piece.split_once(">>") else {
            text.extend(["<<", piece]);
            continue;
        };
        let words: Vec<&str> = action.trim_matches('-').split_whitespace().collect();
        text.push_str(match words.as_slice() {
            ["if" | "else" | "end" | "range" | "with", ..] | [_, ":=", ..] => "",
            [name] | [name, "|", "quote" | "int" | "bool"] => {
                let value = name
                    .strip_prefix("inputs.")
                    .and_then(|key| input.get(key)?.text());
                value.unwrap_or(UNKNOWN_INPUT)
            }
            _ => UNKNOWN_INPUT,
        });
        text.push_str(rest);
    }
    text
}
