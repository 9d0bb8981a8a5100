//! cluster-manager's commit layout: a file for each release, and a `kustomization.yaml`. Only a
//! file that was written for its release is overwritten or removed.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{MARKER, release_file};
use super::{FolderUpdate, kustomization};
use crate::base::findings::{Code, Findings, Remedy, Report, quoted};
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::{Path, Source, Span};
use crate::compose::formats::secret_file;
use crate::model::names::values_secret_of;
use crate::rules::manifest::{FoundRelease, Manifest};

const ADVICE: &str = " Change the request instead of this file.\n";

/// A cluster's namespace and name.
type ClusterKey<'a> = (&'a str, Option<&'a str>);

pub(super) fn cluster_of(found: &FoundRelease) -> ClusterKey<'_> {
    (found.release.shown_namespace(), found.cluster())
}

/// A folder, and what is to be done to it.
pub(super) struct Folder<'a> {
    existing: &'a [Source],
    /// The position of each file in `existing`.
    positions: BTreeMap<&'a str, usize>,
    /// The release in each file that is ours.
    pub own: BTreeMap<&'a str, &'a FoundRelease>,
    /// The release in each file that lacks only the marker to be ours.
    pub unmarked: BTreeMap<&'a str, &'a FoundRelease>,
    /// What the kustomization must list.
    pub resources: BTreeSet<String>,
    update: FolderUpdate,
    pub report: Report,
}

impl<'a> Folder<'a> {
    pub fn new(existing: &'a [Source], present: &'a [FoundRelease]) -> Self {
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

    /// Whether the release stands in a file that is ours.
    pub fn owns(&self, found: &FoundRelease) -> bool {
        let file = found.release.node.span.file_name(self.existing);
        file.is_some_and(|file| self.own.contains_key(file))
    }

    /// Whether the release has a file to itself, which lacks only the marker to be ours.
    pub fn is_unmarked(&self, found: &FoundRelease) -> bool {
        let file = found.release.node.span.file_name(self.existing);
        file.is_some_and(|file| self.unmarked.contains_key(file))
    }

    pub fn refuse_if_in_other_file(&mut self, found: &FoundRelease) {
        let span = found.release.node.span;
        if span.file_name(self.existing) != Some(&release_file(found.name())) {
            let message = format!("this file has a release {} already", quoted(found.name()));
            self.report
                .error(Code::NameCollision, Path::ROOT, message)
                .help("remove it, to have the request take over")
                .at(span);
        }
    }

    /// Makes a release's file hold these documents.
    pub fn put(&mut self, release: &str, cluster: ClusterKey<'_>, documents: &str) {
        let name = release_file(release);
        if !self.resources.insert(name.clone()) {
            let message = format!("releases in two namespaces would share the file {name}");
            self.report
                .error(Code::NameCollision, Path::ROOT, message)
                .help("give each cluster a folder of its own");
        }
        self.resources.extend(self.secret_file_of(release));

        let content = format!("{MARKER}{ADVICE}{documents}");
        let written_for = self.own.get(name.as_str()).copied().map(cluster_of);
        match self.positions.get(name.as_str()) {
            Some(&position) if written_for != Some(cluster) => self.refuse_foreign_file(position),
            // A checkout on Windows may have changed the line ends.
            Some(&position) if self.existing[position].text().lines().eq(content.lines()) => {}
            _ => {
                self.update.write.insert(name, content);
            }
        }
    }

    /// Has the kustomization list the file of a release that stays as it is.
    pub fn list(&mut self, found: &FoundRelease) {
        let file = found.release.node.span.file_name(self.existing);
        self.resources.extend(file.map(String::from));
        self.resources.extend(self.secret_file_of(found.name()));
    }

    /// Removes the file of one of the folder's releases.
    pub fn remove(&mut self, found: &FoundRelease) {
        if self.owns(found) {
            self.update.remove.push(release_file(found.name()));
        } else {
            self.refuse_foreign_file(found.release.node.span.file as usize);
        }
    }

    /// The same where the release is named, so that its file may be one that `manager` has written
    /// without the marker.
    pub fn remove_named(&mut self, found: &FoundRelease, manager: &str) {
        if self.is_unmarked(found) && found.release.label(labels::MANAGED_BY) == Some(manager) {
            self.update.remove.push(release_file(found.name()));
        } else {
            self.remove(found);
        }
    }

    /// Removes the file of a release's encrypted Secret, if there is one.
    pub fn remove_secret_of(&mut self, release: &str) {
        self.update.remove.extend(self.secret_file_of(release));
    }

    fn secret_file_of(&self, release: &str) -> Option<String> {
        let name = secret_file(&values_secret_of(release));
        self.positions.contains_key(name.as_str()).then_some(name)
    }

    /// The update, with the kustomization in step.
    pub fn finish(mut self) -> Result<FolderUpdate, Findings> {
        let (update, report) = (&mut self.update, &mut self.report);
        kustomization::update(self.existing, &self.resources, update, report);
        self.update.warnings = self.report.conclude(self.existing)?;
        Ok(self.update)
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
