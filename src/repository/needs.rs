//! What a repository asks of its caller.

use super::{Build, Repository};

/// What would let more of a repository be seen. Deal with the paths first, and then ask again: they
/// may change what is to be built.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Needs {
    /// Files or folders that a kustomization or Flux Kustomization names.
    ///
    /// For a file, [add](Repository::add_file) it. For a folder, add the YAML and JSON files and the
    /// kustomizations below it, hidden ones too, unless they were added before. In any case,
    /// [mark it](Repository::mark_searched).
    pub paths: Vec<String>,
    /// The folders that only the real tool can build.
    pub builds: Vec<Build>,
}

impl Repository {
    /// What is missing. Each answer can lead to more, so ask until there is nothing.
    pub fn needs(&self) -> Needs {
        let outcome = self.survey_fully();
        Needs {
            paths: outcome.paths.iter().map(ToString::to_string).collect(),
            builds: outcome.builds.into_values().collect(),
        }
    }
}
