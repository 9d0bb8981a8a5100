//! cluster-manager's commit layout: a file for each release, and a `kustomization.yaml`.

use std::collections::{BTreeMap, BTreeSet};

use super::adoption::check_adoption;
use super::layout::{MARKER, release_file, secret_file};
use super::secrets::without_secrets;
use super::{FolderUpdate, kustomization};
use crate::compose::Composition;
use crate::compose::objects::{Object, ReleaseValues};
use crate::findings::{Code, Findings, Remedy, Report, quoted};
use crate::kubernetes::Kind;
use crate::manifest::Inventory;
use crate::manifest::{FoundRelease, Manifest};
use crate::names::{Credential, values_secret_of};
use crate::repository::manifests_in;
use crate::request::Role;
use crate::yaml::{Path, Source, Span, to_yaml_documents};

const ADVICE: &str = " Change the request instead of this file.\n";

impl Composition {
    /// Works out the changes to a GitOps folder, whose `existing` files are named without a
    /// directory.
    ///
    /// The files hold no Secret, but they do hold `extraValues` in clear. They hold no owner
    /// reference, since a recreated cluster has another uid. The file of a release that a composed
    /// cluster no longer has is removed only with `prune`.
    ///
    /// Keep other writers out from the reading of `existing` until the update is written.
    /// Otherwise the kustomization loses their entries, and Flux deletes their pools.
    ///
    /// # Errors
    ///
    /// It is refused if a file that was not written for this release is in the way, or if the
    /// kustomization cannot be changed.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Source, compose};
    ///
    /// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
    /// let composition = compose(&[source])?;
    ///
    /// let first = composition.update_folder(&[], false)?;
    /// assert!(first.write.keys().eq(["kustomization.yaml", "wc1-gpu-l4.yaml"]));
    ///
    /// let files = first.write.iter();
    /// let folder: Vec<_> = files.map(|(name, text)| Source::new(name, text)).collect();
    /// assert!(composition.update_folder(&folder, false)?.write.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update_folder(
        &self,
        existing: &[Source],
        prune: bool,
    ) -> Result<FolderUpdate, Findings> {
        let options = FolderOptions {
            prunes: prune,
            ..FolderOptions::default()
        };
        self.update_folder_with(existing, &options)
    }

    /// Like [`update_folder`](Self::update_folder), and takes over the files that cluster-manager has
    /// written for these releases. A chart that floats is pinned on the way.
    ///
    /// # Errors
    ///
    /// It is also refused if a request does not give a pool as its file has it.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Source, compose};
    ///
    /// let request = std::fs::read_to_string("fixtures/requests/minimal.yaml")?;
    /// let theirs = std::fs::read_to_string("fixtures/expected/minimal.yaml")?;
    /// let folder = [Source::new("wc1-gpu-l4.yaml", theirs.replace("tag: 0.8.0", "semver: 0.x"))];
    /// let adopt = |text: &str| compose(&[Source::new("", text)])?.adopt_folder(&folder, false);
    ///
    /// assert!(adopt(&request)?.write.contains_key("wc1-gpu-l4.yaml"));
    /// assert!(adopt(&format!("{request}    maxGpus: 8\n")).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn adopt_folder(&self, existing: &[Source], prune: bool) -> Result<FolderUpdate, Findings> {
        let options = FolderOptions {
            prunes: prune,
            adopts: true,
            ..FolderOptions::default()
        };
        self.update_folder_with(existing, &options)
    }

    pub(crate) fn update_folder_with(
        &self,
        existing: &[Source],
        options: &FolderOptions,
    ) -> Result<FolderUpdate, Findings> {
        let Inventory {
            manifests,
            releases: present,
        } = Inventory::new(manifests_in(existing));
        let mut folder = Folder::new(existing, &present);
        if options.keeps_secrets_in_step {
            folder
                .resources
                .extend(self.secret_files(existing).into_keys());
        }
        let mut objects = without_secrets(&self.objects, &mut folder.report);
        for object in &mut objects {
            object.metadata_mut().owner_references.clear();
        }
        let kept_pools = folder.settle_present(&present, self, options);
        cover_kept_pools(&mut objects, &kept_pools, &options.other_pools);
        if options.adopts {
            folder.adopt(&objects, &manifests);
        }
        for release in objects.chunk_by(|a, b| identity(a) == identity(b)) {
            folder.add_release(release);
        }
        let Folder {
            resources,
            mut update,
            mut report,
            ..
        } = folder;
        kustomization::update(existing, &resources, &mut update, &mut report);
        update.warnings = report.conclude(existing)?;
        Ok(update)
    }

    /// The Secrets that have no file among `existing` yet, by the name that it must get.
    pub(crate) fn secret_files(&self, existing: &[Source]) -> BTreeMap<String, Credential> {
        let mut files = BTreeMap::new();
        for object in self
            .objects
            .iter()
            .filter(|it| matches!(it, Object::Secret(_)))
        {
            let (name, mut secret) = (secret_file(&object.metadata().name), object.clone());
            secret.metadata_mut().owner_references.clear();
            if existing.iter().all(|file| file.name() != name) {
                files.insert(name, Credential::of_document(&secret));
            }
        }
        files
    }
}

#[derive(Default)]
pub(crate) struct FolderOptions {
    pub prunes: bool,
    /// Takes over a file that lacks only the marker, if it holds what is composed.
    pub adopts: bool,
    /// Lists the file of a new Secret, and removes that of a release which is pruned.
    pub keeps_secrets_in_step: bool,
    /// Pools that the companions must cover, although they may be neither composed nor here.
    pub other_pools: Vec<String>,
}

fn identity(object: &Object) -> (&str, &str) {
    (&object.metadata().namespace, &object.metadata().name)
}

/// The same pair as [`Object::cluster`] gives.
fn cluster_of(found: &FoundRelease) -> (&str, Option<&str>) {
    (found.release.shown_namespace(), found.cluster())
}

/// A folder, and what is to be done to it.
struct Folder<'a> {
    existing: &'a [Source],
    /// The position of each file in `existing`.
    positions: BTreeMap<&'a str, usize>,
    /// The release in each file that is ours.
    own: BTreeMap<&'a str, &'a FoundRelease>,
    /// The release in each file that lacks only the marker to be ours.
    unmarked: BTreeMap<&'a str, &'a FoundRelease>,
    /// What the kustomization must list.
    resources: BTreeSet<String>,
    update: FolderUpdate,
    report: Report,
}

impl<'a> Folder<'a> {
    fn new(existing: &'a [Source], present: &'a [FoundRelease]) -> Self {
        let (mut own, mut unmarked) = (BTreeMap::new(), BTreeMap::new());
        for found in present {
            if let Some(file) = existing.get(found.release.node.span.file as usize)
                && holds_only(file, found)
            {
                let files = if file.text().starts_with(MARKER) {
                    &mut own
                } else {
                    &mut unmarked
                };
                files.insert(file.name(), found);
            }
        }
        Self {
            existing,
            positions: existing
                .iter()
                .enumerate()
                .map(|(position, file)| (file.name(), position))
                .collect(),
            own,
            unmarked,
            resources: BTreeSet::new(),
            update: FolderUpdate::default(),
            report: Report::default(),
        }
    }

    /// Decides about the releases that are there already. Returns the pools that stay although no
    /// request has them.
    fn settle_present(
        &mut self,
        present: &'a [FoundRelease],
        composition: &Composition,
        options: &FolderOptions,
    ) -> Vec<&'a FoundRelease> {
        let wanted: BTreeSet<_> = composition.objects.iter().map(identity).collect();
        let clusters: BTreeSet<_> = composition
            .clusters
            .iter()
            .map(|(namespace, name)| (namespace.as_str(), Some(name.as_str())))
            .collect();
        let mut kept_pools = Vec::new();
        for found in present {
            if wanted.contains(&(found.release.shown_namespace(), found.name())) {
                self.refuse_if_in_other_file(found);
            } else if clusters.contains(&cluster_of(found)) {
                let stays = self.settle_stale(found, options);
                if stays && found.role == Role::Pool {
                    kept_pools.push(found);
                }
            }
        }
        kept_pools
    }

    /// Makes each unmarked file of a composed release ours. `present` are the folder's objects.
    fn adopt(&mut self, composed: &[Object], present: &[Manifest]) {
        let composed = composed
            .iter()
            .map(|it| Manifest::from_value(&it.to_value()));
        let holders = present.iter().filter(|it| it.holds_values()).cloned();
        for wanted in Inventory::new(composed.chain(holders).collect()).releases {
            if let Some((file, found)) = self
                .unmarked
                .remove_entry(release_file(wanted.name()).as_str())
                && cluster_of(found) == cluster_of(&wanted)
            {
                check_adoption(found, &wanted, &mut self.report);
                self.own.insert(file, found);
            }
        }
        for found in self.unmarked.values() {
            let message = format!(
                "the request has no release {}, so its file is not adopted",
                quoted(found.name())
            );
            self.report
                .warning(Code::StaleFile, Path::ROOT, message)
                .help("to adopt it too, add it to the request")
                .at(found.release.node.span);
        }
    }

    fn refuse_if_in_other_file(&mut self, found: &FoundRelease) {
        let span = found.release.node.span;
        if span.file_name(self.existing) != Some(&release_file(found.name())) {
            let message = format!("this file has a release {} already", quoted(found.name()));
            self.report
                .error(Code::NameCollision, Path::ROOT, message)
                .help("remove it, to have the request take over")
                .at(span);
        }
    }

    /// Handles a release of a composed cluster that no request has. Returns whether it stays.
    fn settle_stale(&mut self, found: &FoundRelease, options: &FolderOptions) -> bool {
        let prune = options.prunes;
        let span = found.release.node.span;
        let Some(file) = span
            .file_name(self.existing)
            .filter(|file| self.own.contains_key(file))
        else {
            return true;
        };
        if prune {
            self.update.remove.push(file.into());
            let secret = secret_file(&values_secret_of(found.name()));
            if options.keeps_secrets_in_step && self.positions.contains_key(secret.as_str()) {
                self.update.remove.push(secret);
            }
        } else {
            let message = format!(
                "the request has no release {} any more; it stays",
                quoted(found.name())
            );
            self.report
                .warning(Code::StaleFile, Path::ROOT, message)
                .help("prune to remove it, which deletes what it runs")
                .at(span);
        }
        !prune
    }

    fn add_release(&mut self, objects: &[Object]) {
        let Some(first) = objects.first() else { return };
        let name = release_file(&first.metadata().name);
        if !self.resources.insert(name.clone()) {
            let message = format!("releases in two namespaces would share the file {name}");
            self.report
                .error(Code::NameCollision, Path::ROOT, message)
                .help("give each cluster a folder of its own");
        }
        let secret = secret_file(&values_secret_of(&first.metadata().name));
        if self.positions.contains_key(secret.as_str()) {
            self.resources.insert(secret);
        }
        let content = format!("{MARKER}{ADVICE}{}", to_yaml_documents(objects));
        let written_for = self.own.get(name.as_str()).copied().map(cluster_of);
        match self.positions.get(name.as_str()) {
            Some(&position) if written_for != Some(first.cluster()) => {
                self.refuse_foreign_file(position)
            }
            // A checkout on Windows may have changed the line ends.
            Some(&position) if self.existing[position].text().lines().eq(content.lines()) => {}
            _ => {
                self.update.write.insert(name, content);
            }
        }
    }

    fn refuse_foreign_file(&mut self, position: usize) {
        let is_unmarked = self.unmarked.contains_key(self.existing[position].name());
        let (help, remedy) = match is_unmarked {
            true => (
                "if the request gives the same release, adopt the file",
                Remedy::Adopt,
            ),
            false => (
                "move it away; to keep a pool that it holds, import it first",
                Remedy::Import,
            ),
        };
        let message =
            "this file is in the way, and holds something that was not written for this release";
        self.report
            .error(Code::ForeignFile, Path::ROOT, message)
            .help(help)
            .remedy(remedy)
            .at(Span::of_file(position));
    }
}

/// Whether it has nothing but the release that it is named after.
fn holds_only(file: &Source, found: &FoundRelease) -> bool {
    let is_of_release = |object: Manifest| {
        (object.has_kind(Kind::OciRepository) || object.has_kind(Kind::HelmRelease))
            && object.name() == Some(found.name())
    };
    file.name() == release_file(found.name())
        && file
            .documents(0)
            .is_ok_and(|documents| documents.into_iter().map(Manifest::new).all(is_of_release))
}

/// Pools that stay in the folder still need the companions.
fn cover_kept_pools(objects: &mut [Object], kept_pools: &[&FoundRelease], others: &[String]) {
    for position in 0..objects.len() {
        let Role::Companion(companion) = objects[position].role() else {
            continue;
        };
        let cluster = objects[position].cluster();
        let kept = kept_pools
            .iter()
            .filter(|found| cluster_of(found) == cluster);
        let mut pools: Vec<String> = kept.map(|found| found.pool_name()).collect();
        pools.extend_from_slice(others);
        if pools.is_empty() {
            continue;
        }
        let composed = objects
            .iter()
            .filter(|object| object.role() == Role::Pool && object.cluster() == cluster);
        pools.extend(composed.map(|object| object.metadata().name.clone()));
        if let Object::HelmRelease(release) = &mut objects[position]
            && let ReleaseValues::Json(values) = &mut release.spec.values
        {
            companion.cover_pools(values, &pools);
        }
    }
}
