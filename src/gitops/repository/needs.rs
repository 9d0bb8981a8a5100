//! Surveys a whole repository, and says what that has lacked.

use super::account::settle;
use super::routes::{Premises, follow_routes};
use super::survey::Round;
use super::{Build, Repository, Survey};

/// What would let more of a repository be seen. Deal with the paths first, and then ask again: they
/// may change what is to be built.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Needs {
    /// Files or folders that a kustomization or Flux Kustomization names, and the `.sourceignore`
    /// files on the way to them.
    ///
    /// For a file, [add](Repository::add_file) it. For a folder, add the YAML, JSON and
    /// `.sourceignore` files and the kustomizations below it, hidden ones too, unless they were added before. In any case,
    /// [mark it](Repository::mark_searched).
    pub paths: Vec<String>,
    /// The folders that only the real tool can build.
    pub builds: Vec<Build>,
}

impl Repository {
    /// What is missing. Each answer can lead to more, so ask until there is nothing.
    pub fn needs(&self) -> Needs {
        let (trail, paths) = follow_routes(self, &Premises::default());
        Needs {
            paths: paths.iter().map(ToString::to_string).collect(),
            builds: match trail.unseen.is_empty() {
                true => Vec::new(),
                false => settle(self, trail).1,
            },
        }
    }

    pub(crate) fn survey(&self) -> Survey {
        self.survey_with(&Premises::default())
    }

    /// The surveys of the two states of a plan.
    pub(crate) fn surveys(old: &Self, new: &Self) -> [Survey; 2] {
        let (mut surveys, mut premises) = (
            [old.survey(), new.survey()],
            [Premises::default(), Premises::default()],
        );
        // A base that a list has let go of must be out of the way before its routes are believed. Each
        // start that goes may leave the next one stranded.
        for round in [Round::Lists, Round::Routes] {
            while let has_learnt @ ([true, _] | [_, true]) =
                Survey::compare_starts(&surveys, round, &mut premises)
            {
                for side in (0..2).filter(|side| has_learnt[*side]) {
                    surveys[side] = [old, new][side].survey_with(&premises[side]);
                }
            }
        }
        surveys
    }

    fn survey_with(&self, premises: &Premises) -> Survey {
        settle(self, follow_routes(self, premises).0).0
    }
}
