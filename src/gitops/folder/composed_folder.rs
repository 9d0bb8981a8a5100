//! Makes a folder hold what requests compose.

use std::collections::BTreeSet;

use super::FolderUpdate;
use super::adoption::check_adoption;
use super::files::{Folder, cluster_of};
use super::layout::release_file;
use crate::base::findings::{Code, Findings, Report, list, quoted};
use crate::base::yaml::{Path, Source, to_yaml_documents};
use crate::compose::Composition;
use crate::compose::formats::storable;
use crate::compose::objects::{Object, ReleaseValues};
use crate::gitops::repository::manifests_in;
use crate::model::request::Role;
use crate::rules::manifest::{FoundRelease, Inventory, Manifest};

#[derive(Clone, Copy)]
struct FolderOptions {
    prunes: bool,
    /// Takes over a file that lacks only the marker, if it holds what is composed.
    adopts: bool,
}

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
            adopts: false,
        };
        self.write_over(existing, options)
    }

    /// Like [`update_folder`](Self::update_folder), and takes over the files that cluster-manager has
    /// written for these releases. A chart that floats is pinned on the way.
    ///
    /// # Errors
    ///
    /// It is also refused if a request does not give a pool as its file has it, or if any field of
    /// a file would be lost.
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
        };
        self.write_over(existing, options)
    }

    fn write_over(
        &self,
        existing: &[Source],
        options: FolderOptions,
    ) -> Result<FolderUpdate, Findings> {
        let present = Inventory::new(manifests_in(existing));
        let mut folder = Folder::new(existing, &present.releases);
        let mut objects = storable(&self.objects, &mut folder.report);
        let kept_pools = self.settle_present(&present.releases, options, &mut folder);
        cover_kept_pools(&mut objects, &kept_pools);
        if options.adopts {
            adopt(&objects, &present.manifests, &mut folder);
        }
        for release in objects.chunk_by(|a, b| identity(a) == identity(b)) {
            let (name, cluster) = (&release[0].metadata().name, release[0].cluster());
            folder.put(name, cluster, &to_yaml_documents(release));
        }
        let mut update = folder.finish()?;
        update.plan = update.plan_over(existing, self);
        let clusters = present.releases.iter().filter_map(FoundRelease::cluster);
        if let [only] = Vec::from_iter(clusters.collect::<BTreeSet<_>>())[..] {
            update.warnings.extend(self.check_folder_of(only));
        }
        Ok(update)
    }

    /// Warns if other clusters' releases would go into the folder of this cluster. They would be
    /// applied with that cluster's, and deleted with them.
    ///
    /// [`update_folder`](Self::update_folder) does so for a folder that holds one cluster's.
    pub fn check_folder_of(&self, cluster: &str) -> Findings {
        let mut report = Report::default();
        let others: BTreeSet<&str> = self.cluster_names().filter(|it| *it != cluster).collect();
        if !others.is_empty() {
            let message = format!(
                "the releases of {} go into the folder of {}, and would be deleted with it",
                list(others),
                quoted(cluster)
            );
            report
                .warning(Code::SharedFolder, Path::ROOT, message)
                .help("compose each cluster's request into its own folder");
        }
        report.finish(&[])
    }

    /// The name of each request's cluster.
    pub fn cluster_names(&self) -> impl Iterator<Item = &str> {
        self.clusters.iter().map(|(_, name, _)| name.as_str())
    }

    /// Decides about the releases that are there already. Returns the pools that stay although no
    /// request has them.
    fn settle_present<'a>(
        &self,
        present: &'a [FoundRelease],
        options: FolderOptions,
        folder: &mut Folder<'a>,
    ) -> Vec<&'a FoundRelease> {
        let wanted: BTreeSet<_> = self.objects.iter().map(identity).collect();
        let clusters = self.clusters.iter();
        let clusters: BTreeSet<_> = clusters
            .map(|(namespace, name, _)| (namespace.as_str(), Some(name.as_str())))
            .collect();
        let mut kept_pools = Vec::new();
        for found in present {
            if wanted.contains(&(found.release.shown_namespace(), found.name())) {
                folder.refuse_if_in_other_file(found);
            } else if clusters.contains(&cluster_of(found)) {
                let stays = settle_stale(found, options, folder);
                if stays && found.role == Role::Pool {
                    kept_pools.push(found);
                }
            }
        }
        kept_pools
    }
}

fn identity(object: &Object) -> (&str, &str) {
    (&object.metadata().namespace, &object.metadata().name)
}

/// Handles a release of a composed cluster that no request has. Returns whether it stays.
fn settle_stale(found: &FoundRelease, options: FolderOptions, folder: &mut Folder<'_>) -> bool {
    if !folder.owns(found) {
        return true;
    }
    if options.prunes {
        folder.remove(found);
    } else {
        let message = format!(
            "the request has no release {} any more; it stays",
            quoted(found.name())
        );
        folder
            .report
            .warning(Code::StaleFile, Path::ROOT, message)
            .help("prune to remove it, which deletes what it runs")
            .at(found.release.node.span);
    }
    !options.prunes
}

/// Makes each unmarked file of a composed release ours. `present` are the folder's objects.
fn adopt(composed: &[Object], present: &[Manifest], folder: &mut Folder<'_>) {
    let composed = composed
        .iter()
        .map(|it| Manifest::from_value(&it.to_value()));
    let holders = present
        .iter()
        .filter(|object| object.holds_values())
        .cloned();
    for wanted in Inventory::new(composed.chain(holders).collect()).releases {
        let file = release_file(wanted.name());
        if let Some((file, found)) = folder.unmarked.remove_entry(file.as_str())
            && cluster_of(found) == cluster_of(&wanted)
        {
            check_adoption(found, &wanted, &mut folder.report);
            folder.own.insert(file, found);
        }
    }
    for found in folder.unmarked.values() {
        let message = format!(
            "the request has no release {}, so its file is not adopted",
            quoted(found.name())
        );
        folder
            .report
            .warning(Code::StaleFile, Path::ROOT, message)
            .help("to adopt it too, add it to the request")
            .at(found.release.node.span);
    }
}

/// Pools that stay in the folder still need the companions.
fn cover_kept_pools(objects: &mut [Object], kept_pools: &[&FoundRelease]) {
    for position in 0..objects.len() {
        let Role::Companion(companion) = objects[position].role() else {
            continue;
        };
        let cluster = objects[position].cluster();
        let kept = kept_pools
            .iter()
            .filter(|found| cluster_of(found) == cluster);
        let mut pools: Vec<String> = kept.map(|found| found.pool_name()).collect();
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
