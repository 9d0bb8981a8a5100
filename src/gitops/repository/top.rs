//! Finds where Flux paths start, for files that come without a checkout.

use std::collections::BTreeMap;

use super::Repository;
use crate::rules::manifest::{Location, flux_kustomizations};

impl Repository {
    /// Finds where Flux paths start, if you do not know the top of the repository: at the folder
    /// under which most of those in the files exist. `is_folder` says whether a path is a folder.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::repository::Repository;
    ///
    /// let flux = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {path: apps}}";
    /// let mut repository = Repository::default();
    /// repository.add_folder("home/fleet/clusters");
    /// repository.add_file("home/fleet/clusters/apps.yaml", Source::new("apps.yaml", flux).discovered());
    ///
    /// repository.find_top(|path| path == "home/fleet/apps");
    /// assert!(repository.needs().paths.contains(&"home/fleet/apps".into()));
    /// ```
    pub fn find_top(&mut self, is_folder: impl Fn(&str) -> bool) {
        let votes = self.votes_for_top(|folder| is_folder(folder.as_str()));
        self.top = self.likeliest_top(votes).unwrap_or_else(|| self.anchor());
    }

    /// Names that start at the top, as they should, are left as they are.
    pub(super) fn find_top_among_files(&mut self) {
        let votes = self.votes_for_top(|folder| self.has_folder(folder));
        if !votes.contains_key(&Location::default()) {
            self.top = self.likeliest_top(votes).unwrap_or_default();
        }
    }

    /// How many Flux paths exist under each folder.
    fn votes_for_top(&self, is_folder: impl Fn(&Location) -> bool) -> BTreeMap<Location, usize> {
        let mut votes = BTreeMap::new();
        for file in &self.files {
            let paths = flux_kustomizations(&file.manifests).map(|flux| flux.path());
            for path in paths.filter(|path| *path != Location::default()) {
                let tops = file.location.folder().ancestors();
                for top in tops.filter(|top| is_folder(&top.join(path.as_str()))) {
                    *votes.entry(top).or_default() += 1;
                }
            }
        }
        votes
    }

    fn likeliest_top(&self, votes: BTreeMap<Location, usize>) -> Option<Location> {
        let anchor = self.anchor();
        let rank =
            |(top, votes): &(Location, usize)| (*votes, anchor.is_within(top), top.steps().count());
        Some(votes.into_iter().max_by_key(rank)?.0)
    }
}
