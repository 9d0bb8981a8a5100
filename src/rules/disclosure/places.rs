//! What is known about each place of each kind of document.

use super::tables::{
    ANY_OBJECT, BACKEND, DISCOVERY_WORKER, FLUX_SOURCE, INSTANCE, JSON_PATCH, KUSTOMIZATION,
    OPERATOR_VALUES, PLUGIN_CONFIG, SERVING_VALUES, lists,
};
use crate::base::decode::{Decode, Outline};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, Span, parse};
use crate::model::contract::Values;
use crate::model::request::Request;
use crate::model::vultr::VultrClusterSpec;
use crate::rules::manifest::Manifest;
use crate::rules::manifest::flux_fields::{FieldShape, HELM_RELEASE, OCI_REPOSITORY};

/// A kind of document.
#[derive(Clone, Copy)]
pub(crate) enum Document {
    Request,
    /// The values of a pool or a companion.
    Values,
    /// A file without a `kind`: a request, values, a kustomization or a JSON patch.
    Kindless,
    HelmRelease,
    OciRepository,
    OtherSource,
    ConfigMap,
    Secret,
    /// kustomize's or Flux's.
    Kustomization,
    VultrCluster,
    OtherObject,
}

impl Document {
    pub fn of(object: &Manifest) -> Self {
        match object.kind_name() {
            _ if object.resembles(Kind::HelmRelease) => Self::HelmRelease,
            _ if object.resembles(Kind::OciRepository) => Self::OciRepository,
            _ if object.is_flux_source() => Self::OtherSource,
            _ if object.has_kind(Kind::ConfigMap) => Self::ConfigMap,
            _ if object.has_kind(Kind::Secret) => Self::Secret,
            _ if object.has_kind(Kind::VultrCluster) => Self::VultrCluster,
            Some("Kustomization" | "Component") => Self::Kustomization,
            Some(_) => Self::OtherObject,
            None => Self::Kindless,
        }
    }

    /// Whether a request or a pool's values have a key of this name, at any depth.
    pub(super) fn has_key_named(name: &str) -> bool {
        Request::OUTLINE.has_key_named(name) || Values::OUTLINE.has_key_named(name)
    }

    /// The document that the text at this place holds.
    ///
    /// Much text reads as a map by chance, and its keys would be shown. So in a ConfigMap, the
    /// entry's name or a known key must confirm it.
    pub(super) fn embedded_in(self, keys: &[&str], text: &str) -> Option<Node> {
        if !matches!(self.outline(keys), Outline::Document) {
            return None;
        }
        let [inner] = <[Node; 1]>::try_from(parse(text, Span::default()).ok()?).ok()?;
        let is_confirmed = match (self, keys) {
            (Self::ConfigMap, ["data", name]) => {
                [".yaml", ".yml", ".json"]
                    .iter()
                    .any(|affix| name.ends_with(affix))
                    || inner
                        .entries()
                        .iter()
                        .any(|entry| is_top_key_of_values(&entry.key))
            }
            _ => true,
        };
        (is_confirmed && inner.text().is_none()).then_some(inner)
    }

    /// What stands at the place that these keys lead to. The items of a list share its place.
    pub(super) fn outline(self, keys: &[&str]) -> Outline {
        match (self, keys) {
            (Self::Request, _) => Request::OUTLINE.at(keys),
            (Self::Values, _) => in_values(keys),
            _ if lists(ANY_OBJECT, keys) => Outline::Plain,
            (Self::Kindless, _) => Request::OUTLINE
                .at(keys)
                .or(|| in_values(keys))
                .or(|| in_kustomization(keys)),
            (Self::HelmRelease, ["spec", "values", rest @ ..]) => in_values(rest),
            (Self::HelmRelease, _) => in_flux_object(FieldShape::Object(HELM_RELEASE), keys),
            (Self::OciRepository, _) => in_flux_object(FieldShape::Object(OCI_REPOSITORY), keys),
            (Self::OtherSource, _) => plain_if_listed(FLUX_SOURCE, keys),
            (Self::ConfigMap, ["data", _]) => Outline::Document,
            (Self::ConfigMap, ["data", _, rest @ ..]) => in_values(rest).or(|| in_backend(rest)),
            (Self::Secret, ["type"]) => Outline::Plain,
            (Self::Secret, ["data" | "stringData", _, ..]) => Outline::Credential,
            (Self::Kustomization, ["spec", rest @ ..] | rest) => in_kustomization(rest),
            (Self::VultrCluster, ["spec", rest @ ..]) => VultrClusterSpec::OUTLINE.at(rest),
            _ => Outline::Untyped,
        }
    }
}

impl Outline {
    fn has_key_named(self, name: &str) -> bool {
        match self {
            Self::Table(value) => value.has_key_named(name),
            Self::Record(fields) => fields
                .iter()
                .any(|(key, value)| *key == name || value.has_key_named(name)),
            _ => false,
        }
    }

    fn or(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Untyped => other(),
            known => known,
        }
    }
}

fn plain_if_listed(paths: &[&str], keys: &[&str]) -> Outline {
    if lists(paths, keys) {
        Outline::Plain
    } else {
        Outline::Untyped
    }
}

/// The three charts have no typed key in common, so it does not matter whose values these are.
fn in_values(keys: &[&str]) -> Outline {
    if lists(&[PLUGIN_CONFIG], keys) {
        return Outline::Document;
    }
    if let [
        "gpu-operator",
        "node-feature-discovery",
        "worker",
        rest @ ..,
    ] = keys
    {
        return plain_if_listed(DISCOVERY_WORKER, rest);
    }
    Values::OUTLINE
        .at(keys)
        .or(|| plain_if_listed(OPERATOR_VALUES, keys))
        .or(|| plain_if_listed(SERVING_VALUES, keys))
}

pub(super) fn is_top_key_of_values(key: &str) -> bool {
    let mut paths = OPERATOR_VALUES.iter().chain(SERVING_VALUES);
    !matches!(Values::OUTLINE.at(&[key]), Outline::Untyped)
        || paths.any(|path| path.split('.').next() == Some(key))
}

fn in_backend(keys: &[&str]) -> Outline {
    match keys {
        ["spec", "kserve", "gpuPool", "instances", rest @ ..]
        | ["spec", "kserve", "gpuPools", _, "instances", rest @ ..] => {
            plain_if_listed(INSTANCE, rest)
        }
        _ => plain_if_listed(BACKEND, keys).or(|| plain_if_listed(ANY_OBJECT, keys)),
    }
}

fn in_kustomization(keys: &[&str]) -> Outline {
    match keys {
        ["secretGenerator", "envs" | "files"] => Outline::PlainIf(is_file_name),
        ["patches", "patch"] => Outline::Document,
        ["patches", "patch", rest @ ..] => {
            plain_if_listed(JSON_PATCH, rest).or(|| plain_if_listed(ANY_OBJECT, rest))
        }
        _ => plain_if_listed(KUSTOMIZATION, keys).or(|| plain_if_listed(JSON_PATCH, keys)),
    }
}

/// Where a kustomization takes the name of a file to read, people also write that file's content.
pub(crate) fn is_file_name(text: &str) -> bool {
    text.contains('.')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "./_-".contains(c))
}

fn in_flux_object(shape: FieldShape, keys: &[&str]) -> Outline {
    match (shape, keys) {
        (FieldShape::List(item), _) => in_flux_object(*item, keys),
        (FieldShape::Object(fields) | FieldShape::Ruled(fields, ..), [key, rest @ ..]) => {
            let field = fields.iter().find(|field| field.key == *key);
            field.map_or(Outline::Untyped, |field| in_flux_object(field.shape, rest))
        }
        (
            FieldShape::Flag
            | FieldShape::Integer
            | FieldShape::Text(..)
            | FieldShape::Form(..)
            | FieldShape::Choice(_),
            [],
        ) => Outline::Plain,
        _ => Outline::Untyped,
    }
}
