//! Changes single releases of a folder, for commit mode.
//!
//! It writes objects and not requests, because a request cannot hold all that a file may have.

use std::collections::BTreeMap;

use serde_json::Value;

use super::FolderUpdate;
use super::files::{Folder, cluster_of};
use crate::base::findings::{Code, Findings};
use crate::base::yaml::{
    InOrderOf, JsonPaths, Node, Path, Source, parse_last, to_yaml, to_yaml_documents,
};
use crate::compose::formats::secret_file;
use crate::compose::objects::Object;
use crate::gitops::repository::manifests_in;
use crate::model::names::Credential;
use crate::rules::manifest::{FoundRelease, Inventory, Manifest, MetadataMap, comparable};

/// Makes the folder hold the `wanted` releases. `composed` are the objects that they come from.
/// Also returns the Secrets that have no file yet, by the name that it must get.
pub(crate) fn put_releases(
    existing: &[Source],
    wanted: &[FoundRelease],
    composed: &[Object],
) -> Result<(FolderUpdate, BTreeMap<String, Credential>), Findings> {
    let present = Inventory::new(manifests_in(existing));
    let mut folder = Folder::new(existing, &present.releases);
    let secrets = secret_files(existing, composed);
    folder.resources.extend(secrets.keys().cloned());
    for found in wanted {
        put(found, &present, composed, &mut folder);
    }
    Ok((folder.finish()?, secrets))
}

/// Removes the files of the `removed` releases, with their Secrets, and makes the folder hold the
/// `wanted` ones. One of those in a file that is not adopted stays as it is, with a warning.
pub(crate) fn remove_releases(
    existing: &[Source],
    removed: &[&FoundRelease],
    wanted: &[FoundRelease],
    manager: &str,
) -> Result<FolderUpdate, Findings> {
    let present = Inventory::new(manifests_in(existing));
    let mut folder = Folder::new(existing, &present.releases);
    for found in &present.releases {
        if removed
            .iter()
            .any(|it| it.release.is_same_object(&found.release))
        {
            folder.remove_named(found, manager);
            folder.remove_secret_of(found.name());
        }
    }
    for found in wanted {
        let mut stored = present.releases.iter();
        match stored.find(|it| it.release.is_same_object(&found.release)) {
            Some(stored) if folder.is_unmarked(stored) => warn_of_stale(stored, &mut folder),
            _ => put(found, &present, &[], &mut folder),
        }
    }
    folder.finish()
}

/// A companion that still names a deleted pool does no harm, so it is no reason to keep the pool.
fn warn_of_stale(companion: &FoundRelease, folder: &mut Folder<'_>) {
    let message = "this file is not adopted, so it goes on naming the deleted pool";
    folder
        .report
        .warning(Code::ForeignFile, Path::ROOT, message)
        .help("take the pool's name out of it")
        .at(companion.release.node.span);
}

fn put(wanted: &FoundRelease, present: &Inventory, composed: &[Object], folder: &mut Folder<'_>) {
    let in_file = |object: &Manifest| {
        present
            .manifests
            .iter()
            .find(|manifest| manifest.is_same_object(object))
    };
    // A source under another name may be shared, and so has no place in the release's file.
    let source = wanted.source.as_deref();
    let source = source.filter(|source| source.name() == Some(wanted.name()));
    let objects: Vec<&Manifest> = source.into_iter().chain([&*wanted.release]).collect();
    let values: Vec<Value> = objects
        .iter()
        .map(|object| as_stored(object, in_file(object)))
        .collect();

    let mut same_named = present.releases.iter();
    if let Some(old) = same_named.find(|found| found.release.is_same_object(&wanted.release)) {
        let stored = objects
            .iter()
            .map(|object| Some(in_file(object)?.node.to_value()));
        if stored.eq(values.iter().cloned().map(Some)) {
            return folder.list(old);
        }
        folder.refuse_if_in_other_file(old);
    }
    let model_of = |object: &&Manifest| {
        let as_composed = layout_of(object, composed);
        as_composed.or_else(|| Some(in_file(object)?.node.clone()))
    };
    let models: Vec<Option<Node>> = objects.iter().map(model_of).collect();
    let documents = values.iter().zip(&models).map(|(value, model)| InOrderOf {
        value,
        model: model.as_ref(),
    });
    let text = to_yaml_documents(&documents.collect::<Vec<_>>());
    folder.put(wanted.name(), cluster_of(wanted), &text);
}

/// The object without what a server has added, and with no owner but those that its file has.
fn as_stored(object: &Manifest, in_file: Option<&Manifest>) -> Value {
    let mut value = object.node.to_value();
    if in_file.is_none() && object.is_live() {
        value = comparable(object);
        value.put(Manifest::NAME, object.shown_name().into());
        value.put("metadata.namespace", object.shown_namespace().into());
    }
    value.take_at(Manifest::OWNERS);
    if let Some(owners) = in_file.and_then(|object| object.node.at(Manifest::OWNERS)) {
        value.put(Manifest::OWNERS, owners.to_value());
    }
    for map in MetadataMap::BOTH {
        let was_written = in_file.is_some_and(|object| object.node.at(map.path()).is_some());
        let entries = value.at(map.path()).and_then(Value::as_object);
        if entries.is_some_and(|entry| entry.is_empty()) && !was_written {
            value.take_at(map.path());
        }
    }
    value
}

/// The object as composing lays it out, so that both ways to write a file give the same text.
fn layout_of(object: &Manifest, composed: &[Object]) -> Option<Node> {
    let is_it = |it: &&Object| {
        (object.kind_name(), object.name()) == (Some(it.kind()), Some(&it.metadata().name))
    };
    parse_last(&to_yaml(composed.iter().find(is_it)?))
}

fn secret_files(existing: &[Source], composed: &[Object]) -> BTreeMap<String, Credential> {
    let mut files = BTreeMap::new();
    for object in composed.iter().filter(|it| matches!(it, Object::Secret(_))) {
        let (name, mut secret) = (secret_file(&object.metadata().name), object.clone());
        secret.metadata_mut().owner_references.clear();
        if existing.iter().all(|file| file.name() != name) {
            files.insert(name, Credential::of_document(&secret));
        }
    }
    files
}
