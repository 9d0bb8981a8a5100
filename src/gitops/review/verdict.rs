//! The result of a check, with what it covers.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{State, blind_spots_of, blind_spots_of_vultr, markdown};
use crate::base::findings::{Findings, Report, counted};
use crate::base::yaml::Source;
use crate::gitops::repository::Repository;

/// Checks requests and manifests together, and finds names that collide between them.
///
/// Among manifests, and in the lists that `kubectl get` prints, it finds the releases of pools and
/// their companions. It joins each to its OCIRepository, merges `valuesFrom` as Flux does, and
/// applies the rules of a request. It follows plain kustomizations, and warns with `cannot-tell` of
/// a pool that needs a build, is encrypted or has a `${VAR}`. To have those built, or to learn how
/// many pools were seen, use [`Repository::check`].
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::{Code, Source, check};
///
/// let pinned = std::fs::read_to_string("fixtures/expected/minimal.yaml")?;
/// assert!(check(&[Source::new("pool.yaml", &pinned)]).is_empty());
///
/// let floating = pinned.replace("tag: 0.8.0", "semver: 0.x");
/// let findings = check(&[Source::new("pool.yaml", floating)]);
/// assert_eq!(findings[0].code, Code::FloatingVersion);
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(sources: &[Source]) -> Findings {
    Repository::new(sources.iter().cloned()).check().findings
}

/// How many pools a verdict or a plan covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Checked {
    /// The pools that were seen.
    pub pools: usize,
    /// The pools that were noticed and not seen, or that nothing applies.
    pub passed_over: usize,
}

/// Such as `2 pools seen, 1 skipped`.
impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} seen, {} skipped",
            counted(self.pools, "pool"),
            self.passed_over
        )
    }
}

/// What a check has found, and how many pools that is about.
///
/// Where it is the error of a `Result`, at least one finding is an error.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Verdict {
    /// Every error and warning.
    pub findings: Findings,
    /// What they cover.
    pub checked: Checked,
}

impl Verdict {
    /// The verdict as a comment on a pull request, in which users' text has no effect.
    pub fn to_markdown(&self) -> String {
        format!(
            "### GPU pools: {}\n\n{}.\n{}",
            self.findings.tally(),
            self.checked,
            markdown::findings(&self.findings)
        )
    }
}

/// Each finding on a line of its own, and then what they cover.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            writeln!(f, "{finding}")?;
        }
        write!(f, "{}; {}", self.findings.tally(), self.checked)
    }
}

impl std::error::Error for Verdict {}

impl Repository {
    /// Checks the requests, and the pools and companions that Flux applies, as [`check`] does.
    pub fn check(&self) -> Verdict {
        let mut state = State::read(self, self.survey());
        if self.has_no_input() {
            state.report.append(Report::of_no_files());
        }
        Verdict {
            checked: state.checked(),
            findings: state.report_with_blind_spots().finish(self.sources()),
        }
    }
}

impl State {
    pub fn checked(&self) -> Checked {
        Checked {
            pools: self.pools_seen(),
            passed_over: self.pools_skipped(),
        }
    }

    /// All that a check reports.
    pub fn report_with_blind_spots(&self) -> Report {
        let mut report = self.report.clone();
        let mut spots: Vec<_> = self.inventory.pools().flat_map(blind_spots_of).collect();
        spots.extend(
            self.inventory
                .vultr_clusters()
                .flat_map(blind_spots_of_vultr),
        );
        for spot in self.blind_spots.iter().chain(&spots) {
            spot.report_in_check(&mut report);
        }
        report
    }
}
