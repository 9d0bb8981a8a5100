//! The files of one source, each at the place where Flux finds it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::ignore::{IgnoreFiles, Pattern};
use crate::gitops::repository::Repository;
use crate::rules::manifest::{Fingerprint, FluxSourceView, Location};

/// Files are known by their numbers in the repository.
pub struct Artifact<'a> {
    /// Artifacts with one id have the same files.
    pub id: Fingerprint,
    /// Where its paths start.
    pub top: Location,
    /// The folders that hold files of another repository too.
    pub out_of_sight: Vec<Location>,
    /// The files that are merged or unpacked into it, with a result that is not known.
    pub reworked: Vec<usize>,
    repository: &'a Repository,
    content: Content,
}

enum Content {
    Checkout(Filter),
    Copies(BTreeMap<Location, usize>),
}

/// What a source takes of the checkout.
struct Filter {
    ignore_files: Rc<IgnoreFiles>,
    more_patterns: Vec<Pattern>,
    sparse_folders: Vec<Location>,
    follows_links: bool,
}

/// Makes the artifacts of a repository.
pub struct Packer<'a> {
    repository: &'a Repository,
    ignore_files: Rc<IgnoreFiles>,
}

impl<'a> Packer<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        let ignore_files = Rc::new(IgnoreFiles::of(repository));
        Self {
            repository,
            ignore_files,
        }
    }

    /// What a source of this repository packs, as far as its definition is at hand.
    pub fn packed_by(&self, source: Option<FluxSourceView<'_>>) -> Artifact<'a> {
        let sparse = source.iter().flat_map(|it| it.sparse_folders());
        let sparse = sparse.map(|folder| self.repository.top.join(folder));
        self.checkout(
            source.map_or("", FluxSourceView::ignore),
            sparse.collect(),
            false,
        )
    }

    /// The same with links followed, for a repository that nothing says Flux reads.
    pub fn on_disk(&self) -> Artifact<'a> {
        self.checkout("", Vec::new(), !self.repository.links.is_empty())
    }

    fn checkout(
        &self,
        ignore: &str,
        sparse_folders: Vec<Location>,
        follows_links: bool,
    ) -> Artifact<'a> {
        Artifact {
            id: Fingerprint::of(ignore).and(format!("{sparse_folders:?} {follows_links}")),
            top: self.repository.top.clone(),
            out_of_sight: Vec::new(),
            reworked: Vec::new(),
            repository: self.repository,
            content: Content::Checkout(Filter {
                ignore_files: self.ignore_files.clone(),
                more_patterns: Pattern::all_in(ignore),
                sparse_folders,
                follows_links,
            }),
        }
    }

    pub fn of_copies(&self, files: BTreeMap<Location, usize>) -> Artifact<'a> {
        Artifact {
            id: Fingerprint::of(format!("{files:?}")),
            top: Location::default(),
            out_of_sight: Vec::new(),
            reworked: Vec::new(),
            repository: self.repository,
            content: Content::Copies(files),
        }
    }
}

impl Artifact<'_> {
    /// Whether its locations are those of the repository.
    pub fn is_checkout(&self) -> bool {
        matches!(self.content, Content::Checkout(_))
    }

    pub fn add_out_of_sight(&mut self, folder: Location) {
        self.id = self.id.and(folder.as_str());
        self.out_of_sight.push(folder);
    }

    pub fn file_at(&self, location: &Location) -> Option<usize> {
        match &self.content {
            Content::Copies(files) => files.get(location).copied(),
            Content::Checkout(_) => {
                let file = self.repository.file_at(location)?;
                self.has(file).then_some(file)
            }
        }
    }

    /// Sorted by location.
    pub fn files_below(&self, folder: &Location) -> Vec<(Location, usize)> {
        match &self.content {
            Content::Copies(files) => {
                let prefix = folder.prefix();
                let below = files.range(folder.first_below()..);
                below
                    .take_while(|(location, _)| location.as_str().starts_with(&prefix))
                    .map(|(location, file)| (location.clone(), *file))
                    .collect()
            }
            Content::Checkout(_) => {
                let files = self
                    .repository
                    .files_below(folder)
                    .filter(|it| self.has(*it));
                files
                    .map(|it| (self.repository.files[it].location.clone(), it))
                    .collect()
            }
        }
    }

    /// Whether it has this file of the repository in its own place. One that the user has named
    /// counts wherever it lies.
    pub fn has(&self, file: usize) -> bool {
        self.repository.is_named(file)
            || self
                .why_without(&self.repository.files[file].location)
                .is_none()
    }

    /// Why it has no file at this place of the checkout, even if the disk has one.
    pub fn why_without(&self, location: &Location) -> Option<&'static str> {
        let Content::Checkout(filter) = &self.content else {
            return None;
        };
        // A sparse checkout has the files directly in the folders above its own, too.
        let is_checked_out =
            |folder: &Location| location.is_within(folder) || folder.is_within(&location.folder());
        if !filter.follows_links && self.repository.real(location) != *location {
            Some("Flux packs no symbolic links")
        } else if !location.is_within(&self.top) {
            None
        } else if filter
            .ignore_files
            .leave_out(location, &filter.more_patterns)
        {
            Some("an ignore rule leaves it out of the source")
        } else if !filter.sparse_folders.is_empty()
            && !filter.sparse_folders.iter().any(is_checked_out)
        {
            Some("the source's sparse checkout leaves it out")
        } else {
            None
        }
    }

    /// The location without any link on the way, if links are followed.
    pub fn real(&self, location: &Location) -> Location {
        match &self.content {
            Content::Checkout(filter) if filter.follows_links => self.repository.real(location),
            _ => location.clone(),
        }
    }
}
