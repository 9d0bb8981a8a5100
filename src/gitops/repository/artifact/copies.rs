//! Where an ArtifactGenerator puts the files that it copies.

use fast_glob::glob_match;

use super::packed::Artifact;
use crate::rules::manifest::{CopyOperation, Location};

impl Artifact<'_> {
    /// The files that the copy takes from this artifact, each with its new place.
    pub fn copied_by(&self, copy: &CopyOperation<'_>) -> Vec<(Location, usize)> {
        let (start, to) = (
            self.top.join(copy.start().as_str()),
            Location::default().join(copy.to),
        );
        let from = Location::default().join(copy.from);
        let is_excluded = |file: &Location| {
            let below_start = file.relative_to(&start);
            let mut paths = file
                .relative_to(&self.top)
                .ancestors()
                .chain(below_start.ancestors());
            paths.any(|path| {
                let matches = |glob: &&str| {
                    glob_match(glob, path.as_str())
                        || (!glob.contains('/') && glob_match(glob, path.name()))
                };
                !path.as_str().is_empty() && copy.exclude.iter().any(matches)
            })
        };
        if let Some(file) = self.file_at(&start).filter(|_| !copy.is_glob()) {
            let is_to_folder = copy.to.is_empty() || copy.to.ends_with('/');
            let place = if is_to_folder {
                to.join(start.name())
            } else {
                to
            };
            return Vec::from_iter((!is_excluded(&start)).then_some((place, file)));
        }
        // `folder/**` copies what is in the folder, `folder` the folder itself, and any other glob
        // keeps the whole path.
        let dropped = match from.folder() {
            folder if from.name() == "**" && folder == copy.start() => start.clone(),
            _ if copy.is_glob() || start == self.top => self.top.clone(),
            _ => start.folder(),
        };
        let is_taken = |file: &Location| {
            let mut paths = file.relative_to(&self.top).ancestors();
            !is_excluded(file) && paths.any(|path| glob_match(from.as_str(), path.as_str()))
        };
        let files = self.files_below(&start).into_iter();
        files
            .filter(|(location, _)| is_taken(location))
            .map(|(location, file)| (to.join(location.relative_to(&dropped).as_str()), file))
            .collect()
    }
}
