//! The findings of one run, as a caller sees them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Code, Finding, Severity, counted};

/// Everything that was found in one run, in the order of the input.
///
/// It dereferences to a slice of [`Finding`]s and serializes as a list. Where it is the error of a
/// `Result`, at least one of them is an error.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::{Code, Source, compose};
///
/// let findings = compose(&[Source::new("wc1.yaml", "pools: []\n")]).unwrap_err();
///
/// assert!(findings.has_errors());
/// assert_eq!(findings[0].code, Code::MissingKey);
/// assert_eq!(
///     findings[0].to_string(),
///     "wc1.yaml:1:1: error[missing-key]: cluster: `cluster` is required (add `cluster`)",
/// );
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// Whether the input is refused.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Finding::is_error)
    }

    /// Such as `1 error, 2 warnings`.
    pub fn tally(&self) -> String {
        let errors = self.iter().filter(|finding| finding.is_error()).count();
        format!(
            "{}, {}",
            counted(errors, "error"),
            counted(self.len() - errors, "warning")
        )
    }

    /// Lowers the errors that have one of these codes to warnings.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Code, Source, check};
    ///
    /// let pinned = std::fs::read_to_string("fixtures/expected/minimal.yaml")?;
    /// let floating = Source::new("pool.yaml", pinned.replace("tag: 0.8.0", "semver: 0.x"));
    /// assert!(!check(&[floating]).allowing(&[Code::FloatingVersion]).has_errors());
    /// # Ok::<(), std::io::Error>(())
    /// ```
    #[must_use]
    pub fn allowing(mut self, codes: &[Code]) -> Self {
        for finding in &mut self.0 {
            if codes.contains(&finding.code) {
                finding.severity = Severity::Warning;
            }
        }
        self
    }

    /// Joins the findings about two different inputs, such as the two sides of a plan.
    pub(crate) fn followed_by(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    /// The findings of several pools. One that differs between pools only in their names is given
    /// once, with all of those names.
    #[cfg(feature = "gitops")]
    pub(crate) fn of_pools(parts: impl IntoIterator<Item = (String, Self)>) -> Self {
        const ANY: &str = "<pool>";
        let mut groups: Vec<(Finding, Vec<String>)> = Vec::new();
        for (pool, findings) in parts {
            for mut finding in findings {
                finding.message = finding.message.replace(&pool, ANY);
                match groups.iter_mut().find(|(alike, _)| *alike == finding) {
                    Some((_, pools)) if pools.contains(&pool) => {}
                    Some((_, pools)) => pools.push(pool.clone()),
                    None => groups.push((finding, vec![pool.clone()])),
                }
            }
        }
        let named = groups.into_iter().map(|(mut finding, pools)| {
            let (names, message) = (pools.join(", "), &finding.message);
            finding.message = match message.split_once(&format!("{ANY}:")) {
                _ if pools.len() == 1 && message.contains(ANY) => message.replace(ANY, &names),
                Some((before, after)) => format!("{before}{names}:{after}"),
                None => format!("{names}: {message}"),
            };
            finding.about.get_or_insert_default().pools = pools;
            finding
        });
        named.collect()
    }

    /// Adds those that are not here yet.
    #[cfg(feature = "live")]
    pub(crate) fn extend_with_new(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            if !self.0.contains(&finding) {
                self.0.push(finding);
            }
        }
    }

    /// `Ok` if these are only warnings.
    pub(crate) fn into_result(self) -> Result<Self, Self> {
        if self.has_errors() {
            Err(self)
        } else {
            Ok(self)
        }
    }
}

impl std::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Findings {
    type Item = &'a Finding;
    type IntoIter = std::slice::Iter<'a, Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl FromIterator<Finding> for Findings {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self(findings.into_iter().collect())
    }
}

impl From<Finding> for Findings {
    fn from(finding: Finding) -> Self {
        Self(vec![finding])
    }
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        self.0.extend(findings);
    }
}

/// Each finding on a line of its own.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, finding) in self.iter().enumerate() {
            let separator = if index > 0 { "\n" } else { "" };
            write!(f, "{separator}{finding}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Findings {}
