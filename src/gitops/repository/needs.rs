//! Surveys a whole repository, and says what that has lacked.

use super::surveyor::Surveyor;
use super::variables::Holders;
use super::{Build, Repository, Survey};

/// Variables may come from a ConfigMap that has variables itself, and so on.
const MOST_PASSES: usize = 4;

/// What would let more of a repository be seen. Deal with the paths first, and then ask again: they
/// may change what is to be built.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Needs {
    /// Files or folders that a kustomization or Flux Kustomization names.
    ///
    /// For a file, [add](Repository::add_file) it. For a folder, add the YAML and JSON files and
    /// the kustomizations below it, hidden ones too, unless they were added before. In any case,
    /// [mark it](Repository::mark_searched).
    pub paths: Vec<String>,
    /// The folders that only the real tool can build.
    pub builds: Vec<Build>,
}

impl Repository {
    /// What is missing. Each answer can lead to more, so ask until there is nothing.
    pub fn needs(&self) -> Needs {
        self.survey_with_needs().1
    }

    pub(crate) fn survey(&self) -> Survey {
        self.survey_with_needs().0
    }

    /// A build's variables may lie anywhere, so a pass that needs some is followed by another.
    fn survey_with_needs(&self) -> (Survey, Needs) {
        let (mut holders, mut passes) = (Holders::default(), 1);
        loop {
            let mut surveyor = Surveyor::new(self, &holders);
            surveyor.survey_entries();
            let found = surveyor.found_holders();
            if passes == MOST_PASSES || found.is_like(&holders) {
                surveyor.close();
                let needs = Needs {
                    paths: surveyor
                        .walker
                        .wanted
                        .iter()
                        .map(ToString::to_string)
                        .collect(),
                    builds: surveyor.builds.into_values().collect(),
                };
                return (surveyor.survey, needs);
            }
            (holders, passes) = (found, passes + 1);
        }
    }
}

impl Surveyor<'_> {
    fn found_holders(&self) -> Holders {
        let objects = self.survey.parts.iter().flat_map(|part| &part.objects);
        let wanted =
            objects.filter(|it| it.holds_values() && self.holder_names.contains(it.shown_name()));
        Holders {
            names: self.holder_names.clone(),
            objects: wanted.cloned().collect(),
            flux_tops: self.flux_tops.clone(),
        }
    }
}
