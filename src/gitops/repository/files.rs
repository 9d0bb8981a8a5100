//! The files of one state, and what the caller has found out about them.

use std::collections::BTreeMap;
use std::fmt;

use super::file::File;
use crate::base::yaml::Source;
use crate::model::contract::Prices;
use crate::model::names::{ClusterName, Digest, KubernetesVersion};
use crate::rules::check::Known;
use crate::rules::manifest::{Fingerprint, Location, Manifest};

/// The files of a GitOps repository, or of a part of one, to check, plan or import.
///
/// The library reads no files and runs no programs. Add the YAML, JSON and `.sourceignore` files of
/// the whole checkout, and the folders whose pools are of interest. Then supply what
/// [`needs`](Self::needs) asks for, until that is nothing. Whatever of that you leave out is reported
/// as `cannot-tell` where it may matter.
///
/// Paths have `/` between their steps, and start at the top of the repository, as Flux paths do.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::repository::Repository;
///
/// let pool = std::fs::read_to_string("fixtures/expected/minimal.yaml")?;
/// let overlay = "resources: [pool.yaml]\nnamespace: org-acme\n";
/// let mut repository = Repository::new([
///     Source::new("prod/pool.yaml", &pool).discovered(),
///     Source::new("prod/kustomization.yaml", overlay).discovered(),
/// ]);
/// assert_eq!(repository.check().checked.passed_over, 1);
///
/// for build in repository.needs().builds {
///     assert_eq!(build.folder, "prod");
///     // Here a program writes `build.files`, and runs kustomize on `build.folder`.
///     repository.add_build(&build.id, Ok(pool.as_bytes()));
/// }
/// assert_eq!(repository.check().checked.pools, 1);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Default)]
pub struct Repository {
    sources: Vec<Source>,
    /// One for each source.
    pub(super) files: Vec<File>,
    numbers: BTreeMap<Location, usize>,
    /// The folders that were given.
    pub(super) folders: Vec<Location>,
    /// Where Flux paths start.
    pub(super) top: Location,
    pub(super) links: BTreeMap<Location, Location>,
    /// The paths that the caller has looked for, and whether each exists.
    searched: BTreeMap<Location, bool>,
    /// By the id of the build: its objects, or why there are none.
    pub(super) builds: BTreeMap<String, Result<Vec<Manifest>, NoOutput>>,
    /// What the caller says that control planes run. Without a name, it holds for every cluster.
    pub(crate) control_planes: BTreeMap<Option<String>, KubernetesVersion>,
    pub(crate) prices: Prices,
    /// The charts that the caller checks the values against.
    pub(crate) known: Known,
}

/// Why a build has given no objects.
pub(super) enum NoOutput {
    /// The message with which a tool has refused the files. It may quote them.
    Refused(String),
    /// The same from a caller who does not say whether the tool has run at all.
    #[cfg_attr(not(feature = "live"), expect(dead_code))]
    Failed(String),
    Explained(String),
}

impl Repository {
    /// Takes each file's name for its path. The folder to look at is the one that holds all
    /// [discovered](Source::discovered) files. If no Flux path exists where the names start, the top is
    /// [found](Self::find_top) below.
    pub fn new(files: impl IntoIterator<Item = Source>) -> Self {
        let mut repository = Self::default();
        for source in files {
            let path = source.name().to_owned();
            repository.add_file(&path, source);
        }
        let files = repository.files.iter().zip(&repository.sources);
        let discovered = files.filter(|(_, source)| source.is_discovered());
        let folders = discovered.map(|(file, _)| file.location.folder());
        repository.folders = Vec::from_iter(folders.reduce(|a, b| a.common_ancestor(&b)));
        repository.find_top_among_files();
        repository
    }

    /// Names a folder whose pools are of interest: those in it, and those whose route passes through it.
    ///
    /// If it has a `kustomization.yaml`, that says what is applied.
    pub fn add_folder(&mut self, path: &str) {
        self.folders.push(Location::new(path));
    }

    /// Adds the file at this path. Findings carry the source's own name.
    ///
    /// Mark it as [discovered](Source::discovered) unless the user has named it.
    pub fn add_file(&mut self, path: &str, source: Source) {
        let (location, number) = (Location::new(path), self.sources.len());
        self.numbers.entry(location.clone()).or_insert(number);
        self.files.push(File::read(location, &source, number));
        self.sources.push(source);
    }

    /// Says where a symbolic link really leads. Add the files below it under the link's own path.
    ///
    /// Flux packs no links, so a Flux Kustomization does not get those files.
    pub fn add_link(&mut self, path: &str, target: &str) {
        self.links
            .insert(Location::new(path), Location::new(target));
    }

    /// Whether it was given neither a file nor a folder.
    pub(crate) fn has_no_input(&self) -> bool {
        self.sources.is_empty() && self.folders.is_empty()
    }

    /// Whether it was given files and no folder, and so says nothing about any other file.
    pub(crate) fn is_only_named_files(&self) -> bool {
        !self.sources.is_empty() && self.folders.is_empty()
    }

    /// Says that you check the values against the own schemas of the charts with these digests. No
    /// warning then calls their values unchecked.
    pub fn set_validated(&mut self, digests: Vec<Digest>) {
        self.known.validated_digests = digests;
    }

    /// Has each instance type with a price of your own count as offered in that region.
    pub fn set_prices(&mut self, prices: &Prices) {
        self.prices = prices.clone();
    }

    /// Says which version a cluster's control plane runs, or without a name, that of all others. The
    /// pools are held to it, and not to a control plane among the files.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::repository::Repository;
    /// use gpu_pool_composer::{Code, Source};
    ///
    /// let pool = Source::new("pool.yaml", std::fs::read("fixtures/expected/minimal.yaml")?);
    /// let mut repository = Repository::new([pool]);
    /// repository.set_control_plane(None, "1.33.5".parse()?);
    /// assert_eq!(repository.check().findings[0].code, Code::VersionSkew);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_control_plane(&mut self, cluster: Option<&ClusterName>, version: KubernetesVersion) {
        self.control_planes
            .insert(cluster.map(ToString::to_string), version);
    }

    /// Says that one of the [needed paths](super::Needs::paths) has been dealt with.
    pub fn mark_searched(&mut self, path: &str, exists: bool) {
        // It must be the very location that was asked for, or that would be asked for again.
        self.searched.insert(Location::verbatim(path), exists);
    }

    /// Adds what the [build](super::Build) with this id printed, or the message with which it
    /// failed. That message is shown less the masked values of the build's files. If no tool has
    /// run, [skip](Self::skip_build) the build instead.
    pub fn add_build(&mut self, id: &str, output: Result<&[u8], &str>) {
        let output = output.map_err(|message| NoOutput::Refused(message.into()));
        let objects = output.and_then(|output| {
            let source = Source::new("", output).discovered();
            let file = File::read(Location::default(), &source, usize::MAX);
            match file.fault {
                Some(fault) => Err(NoOutput::Explained(format!(
                    "its output cannot be read: {}",
                    fault.message
                ))),
                None => Ok(file.manifests),
            }
        });
        self.builds.insert(id.into(), objects);
    }

    /// Says why no tool has answered for a build, in your own words, which are not masked.
    pub fn skip_build(&mut self, id: &str, why: &str) {
        self.builds
            .insert(id.into(), Err(NoOutput::Explained(why.into())));
    }

    /// Says why a build has no output, with a message that may or may not be a tool's.
    #[cfg(feature = "live")]
    pub(crate) fn fail_build(&mut self, id: &str, message: &str) {
        self.builds
            .insert(id.into(), Err(NoOutput::Failed(message.into())));
    }

    /// Every file that was added, as [`Findings::excerpts`](crate::Findings::excerpts) takes them.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The files that hold requests, or would if they could be read.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::repository::Repository;
    ///
    /// let read = |path| std::fs::read(path).map(|it| Source::new(path, it).discovered());
    /// let request = read("fixtures/requests/minimal.yaml")?;
    /// let repository = Repository::new([read("fixtures/expected/minimal.yaml")?, request]);
    /// let names: Vec<&str> = repository.request_files().map(Source::name).collect();
    /// assert_eq!(names, ["fixtures/requests/minimal.yaml"]);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn request_files(&self) -> impl Iterator<Item = &Source> {
        let files = self.sources.iter().zip(&self.files);
        let with_requests = files.filter(|(source, file)| file.may_have_request(source));
        with_requests.map(|(source, _)| source)
    }

    /// Whether there is no request and no manifest at all.
    pub(crate) fn is_empty(&self) -> bool {
        let mut files = self.files.iter();
        files.all(|file| !file.has_manifest && file.requests.is_empty() && file.fault.is_none())
    }

    pub(super) fn file_at(&self, location: &Location) -> Option<usize> {
        self.numbers.get(location).copied()
    }

    pub(super) fn files_below(&self, folder: &Location) -> impl Iterator<Item = usize> {
        let prefix = folder.prefix();
        self.numbers
            .range(folder.first_below()..)
            .take_while(move |(location, _)| location.as_str().starts_with(&prefix))
            .filter(|(location, _)| location.is_within(folder))
            .map(|(_, number)| *number)
    }

    pub(super) fn has_folder(&self, folder: &Location) -> bool {
        self.files_below(folder).next().is_some()
            || (self.searched.get(folder) == Some(&true) && self.file_at(folder).is_none())
    }

    pub(super) fn was_searched(&self, location: &Location) -> bool {
        self.searched.contains_key(location)
    }

    /// The location without any symbolic link on the way.
    pub(super) fn real(&self, location: &Location) -> Location {
        if self.links.is_empty() {
            return location.clone();
        }
        let through_link = |link: Location| {
            let target = self.links.get(&link)?;
            Some(target.join(location.relative_to(&link).as_str()))
        };
        let real = location.ancestors().find_map(through_link);
        real.unwrap_or_else(|| location.clone())
    }

    /// The given folder that holds this location.
    pub(super) fn given_folder_of(&self, location: &Location) -> Option<&Location> {
        self.folders
            .iter()
            .find(|folder| location.is_within(folder))
    }

    pub(super) fn is_named(&self, file: usize) -> bool {
        !self.sources[file].is_discovered()
    }

    /// Whether the user has asked about this file, rather than another file leading to it.
    pub(super) fn is_given(&self, file: usize) -> bool {
        self.is_named(file) || self.given_folder_of(&self.files[file].location).is_some()
    }

    /// Whether its name, or that of a folder on the way to it, starts with a dot.
    pub(super) fn is_hidden(&self, file: usize) -> bool {
        let location = &self.files[file].location;
        let below = location.relative_to(self.given_folder_of(location).unwrap_or(&self.top));
        !self.is_named(file) && below.steps().any(|step| step.starts_with('.'))
    }

    /// The folder from which names are the same in two copies of a repository.
    pub(crate) fn anchor(&self) -> Location {
        let named = (0..self.files.len()).filter(|file| self.is_named(*file));
        let of_named = named.map(|file| self.files[file].location.folder());
        let folders = self.folders.iter().cloned().chain(of_named);
        folders
            .reduce(|a, b| a.common_ancestor(&b))
            .unwrap_or_default()
    }

    /// What the file says, whatever its layout and comments if it holds nothing but manifests.
    pub(super) fn content_of(&self, number: usize) -> Fingerprint {
        let file = &self.files[number];
        if file.manifests.is_empty() || file.stray.is_some() || file.misreading.is_some() {
            return Fingerprint::of(self.sources[number].bytes());
        }
        let objects = file.manifests.iter();
        Fingerprint::default().and_all(objects.map(|it| Fingerprint::of_node(&it.node)))
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repository")
            .field("sources", &self.sources)
            .finish_non_exhaustive()
    }
}
