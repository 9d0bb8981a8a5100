//! cluster-manager's commit layout: a file for each release, and a `kustomization.yaml`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::kustomization;
use crate::compose::objects::{Object, ReleaseValues};
use crate::compose::{Composition, cover_pools};
use crate::findings::{Code, Findings, quoted};
use crate::inspect::{Documents, FoundRelease};
use crate::request::Role;
use crate::yaml::{Source, Span, to_yaml_documents};

/// Marks a file as ours. Stored folders depend on these words.
pub(super) const MARKER: &str = "# Written by gpu-pool-composer, folder format 1.";
const ADVICE: &str = " Change the request instead of this file.\n";
/// cluster-manager's name for a release's SOPS-encrypted Secret.
pub(super) const SECRET_ENDING: &str = "-secret.enc.yaml";

/// What to do to a folder so that it holds a composition. Files that are right already do not appear.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FolderUpdate {
    /// The content of each file to write, by name.
    pub write: BTreeMap<String, String>,
    /// The files to remove.
    pub remove: Vec<String>,
    /// The Secrets to supply, and the releases that were kept although the request lacks them.
    pub warnings: Findings,
}

impl Composition {
    /// Works out the changes to a GitOps folder, whose `existing` files are named without a directory.
    ///
    /// The files hold no credential, and no owner reference, since a recreated cluster has another uid. Files of
    /// releases that a composed cluster no longer has are removed only with `prune`.
    ///
    /// # Errors
    ///
    /// A file that was not written for this release is in the way, or the kustomization cannot be changed.
    pub fn update_folder(&self, existing: &[Source], prune: bool) -> Result<FolderUpdate, Findings> {
        let (mut objects, findings) = self.without_secrets();
        objects.iter_mut().for_each(|object| object.metadata_mut().owner_references.clear());
        let present = Documents::read(existing).inventory;
        let mut folder = Folder::new(existing, &present.releases, findings);
        let kept = folder.settle_present(&present.releases, self, prune);
        cover_kept_pools(&mut objects, &kept);
        for release in objects.chunk_by(|a, b| identity(a) == identity(b)) {
            folder.add_release(release);
        }
        let Folder { resources, mut update, mut findings, .. } = folder;
        kustomization::update(existing, &resources, &mut update, &mut findings);
        update.warnings = findings.finished(existing).into_result()?;
        Ok(update)
    }
}

fn identity(object: &Object) -> (&str, &str) {
    (&object.metadata().namespace, &object.metadata().name)
}

/// A folder, and what is to be done to it.
struct Folder<'a> {
    existing: &'a [Source],
    /// Each file's place in `existing`.
    places: BTreeMap<&'a str, usize>,
    /// The release in each file that is ours.
    own: BTreeMap<&'a str, &'a FoundRelease>,
    /// What the kustomization must list.
    resources: BTreeSet<String>,
    update: FolderUpdate,
    findings: Findings,
}

impl<'a> Folder<'a> {
    fn new(existing: &'a [Source], present: &'a [FoundRelease], findings: Findings) -> Self {
        let own_file = |found: &'a FoundRelease| {
            let file = existing.get(found.release.node.span.file as usize)?;
            is_own(file, found).then_some((file.name(), found))
        };
        Self {
            existing,
            places: existing.iter().enumerate().map(|(place, file)| (file.name(), place)).collect(),
            own: present.iter().filter_map(own_file).collect(),
            resources: BTreeSet::new(),
            update: FolderUpdate::default(),
            findings,
        }
    }

    /// Decides about the releases that are there already. Returns the pools that stay although no request has them.
    fn settle_present(
        &mut self,
        present: &'a [FoundRelease],
        composition: &Composition,
        prune: bool,
    ) -> Vec<&'a FoundRelease> {
        let wanted: BTreeSet<_> = composition.objects.iter().map(identity).collect();
        let clusters: BTreeSet<_> =
            composition.clusters.iter().map(|(namespace, name)| (namespace.as_str(), name.as_str())).collect();
        let mut kept = Vec::new();
        for found in present {
            let (namespace, name, span) = (found.release.namespace(), found.release.name(), found.release.node.span);
            let file = self.existing.get(span.file as usize).map_or("", Source::name);
            let (is_wanted, is_own) = (wanted.contains(&(namespace, name)), self.own.contains_key(file));
            if is_wanted && file != file_name(name) {
                let message = format!("this file has a release {} already", quoted(name));
                self.findings
                    .error(Code::NameCollision, "", message)
                    .help("remove it, to have the request take over")
                    .at(span);
            }
            if is_wanted || !clusters.contains(&(namespace, found.cluster())) {
                continue;
            }
            if is_own && prune {
                self.update.remove.push(file.into());
                continue;
            }
            if is_own {
                let message = format!("the request has no release {} any more; it stays", quoted(name));
                self.findings
                    .warning(Code::StaleFile, "", message)
                    .help("prune to remove it, which deletes what it runs")
                    .at(span);
            }
            kept.extend((found.role == Role::Pool).then_some(found));
        }
        kept
    }

    fn add_release(&mut self, objects: &[Object]) {
        let Some(first) = objects.first() else { return };
        let name = file_name(&first.metadata().name);
        if !self.resources.insert(name.clone()) {
            let message = format!("releases in two namespaces would share the file {name}");
            self.findings.error(Code::NameCollision, "", message).help("give each cluster a folder of its own");
        }
        let secret = format!("{}-values{SECRET_ENDING}", first.metadata().name);
        if self.places.contains_key(secret.as_str()) {
            self.resources.insert(secret);
        }
        let content = format!("{MARKER}{ADVICE}{}", to_yaml_documents(objects));
        let owner = self.own.get(name.as_str()).map(|found| (found.release.namespace(), found.cluster()));
        match self.places.get(name.as_str()) {
            Some(&place) if owner != Some(first.cluster()) => {
                let message = "this file is in the way, and holds something that was not written for this release";
                self.findings
                    .error(Code::ForeignFile, "", message)
                    .help("move it away; `gpu-pool import` turns a pair into a request")
                    .at(Span { file: place as u32, ..Span::default() });
            }
            // A checkout on Windows may have changed the line ends.
            Some(&place) if self.existing[place].text().lines().eq(content.lines()) => {}
            _ => _ = self.update.write.insert(name, content),
        }
    }
}

fn file_name(release: &str) -> String {
    format!("{release}.yaml")
}

/// A file is ours if it has the marker, and nothing but the release that it is named after.
fn is_own(file: &Source, found: &FoundRelease) -> bool {
    let is_part = |document: &crate::yaml::Node| {
        matches!(document.text_at("kind"), Some("OCIRepository" | "HelmRelease"))
            && document.text_at("metadata.name") == Some(found.release.name())
    };
    file.text().starts_with(MARKER)
        && file.name() == file_name(found.release.name())
        && file.documents(0).is_ok_and(|documents| documents.iter().all(is_part))
}

/// Pools that stay in the folder still need the companions.
fn cover_kept_pools(objects: &mut [Object], kept: &[&FoundRelease]) {
    let cluster_of = |object: &Object| (object.cluster().0.to_owned(), object.cluster().1.to_owned());
    let mut pools: BTreeMap<_, Vec<String>> = BTreeMap::new();
    kept.iter().for_each(|found| {
        pools.entry((found.release.namespace().into(), found.cluster().into())).or_default().push(found.pool_name())
    });
    for object in objects.iter().filter(|object| object.role() == Role::Pool) {
        pools.entry(cluster_of(object)).and_modify(|names| names.push(object.metadata().name.clone()));
    }
    for object in objects {
        if let (role, Some(names), Object::HelmRelease(release)) =
            (object.role(), pools.get(&cluster_of(object)), object)
            && let ReleaseValues::Json(values) = &mut release.spec.values
        {
            cover_pools(role, values, names);
        }
    }
}
