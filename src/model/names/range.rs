//! Version ranges as Flux and Helm read them, quirks included. The ranges of the `semver` crate
//! have another grammar.

use std::cmp::Ordering;

use semver::{BuildMetadata, Prerelease, Version};

use super::ChartVersion;
use super::syntax::{Validity, is_digits};
use crate::base::decode::{InvalidValue, text_type};

const LONGEST: usize = 512;
const MOST_ALTERNATIVES: usize = 32;

text_type! {
    /// A range in the syntax of Flux and Helm, such as `>=0.8.0 <1.0.0`, `1.x || 2.x` or `~0.8`.
    ///
    /// A bare version is exact. Prereleases match only an alternative that names one.
    pub struct VersionRange;
    check = parse;
    schema = {"maxLength": 512};
}

impl VersionRange {
    /// Whether the version lies in the range. Build metadata does not count.
    pub fn matches(&self, version: &ChartVersion) -> bool {
        parse(&self.0).is_ok_and(|alternatives| any_admits(&alternatives, &version.semver()))
    }

    /// The highest version in the range among a repository's tags. Tags that are not versions are
    /// ignored.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::names::VersionRange;
    ///
    /// let range: VersionRange = ">=0.8.0 <1.0.0".parse()?;
    /// let newest = range.select(["0.7.7", "0.8.0", "0.9.1", "1.0.0", "latest"]);
    /// assert_eq!(newest, Some("0.9.1".parse()?));
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    pub fn select<'a>(&self, tags: impl IntoIterator<Item = &'a str>) -> Option<ChartVersion> {
        let alternatives = parse(&self.0).ok()?;
        let versions = tags
            .into_iter()
            .filter_map(|tag| ChartVersion::from_tag(tag).ok());
        versions
            .filter(|version| any_admits(&alternatives, &version.semver()))
            .max()
    }

    /// The first version that the range names.
    pub(crate) fn anchor(&self) -> Option<Version> {
        Some(parse(&self.0).ok()?.first()?.first()?.base.clone())
    }
}

impl From<ChartVersion> for VersionRange {
    fn from(version: ChartVersion) -> Self {
        Self(version.as_str().into())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Comparator {
    Equal,
    NotEqual,
    Above,
    AtLeast,
    Below,
    AtMost,
    Tilde,
    Caret,
}

/// Longer spellings come first, since the first match counts.
const OPERATORS: [(&str, Comparator); 12] = [
    (">=", Comparator::AtLeast),
    ("=>", Comparator::AtLeast),
    ("<=", Comparator::AtMost),
    ("=<", Comparator::AtMost),
    ("!=", Comparator::NotEqual),
    ("~>", Comparator::Tilde),
    (">", Comparator::Above),
    ("<", Comparator::Below),
    ("=", Comparator::Equal),
    ("~", Comparator::Tilde),
    ("^", Comparator::Caret),
    ("", Comparator::Equal),
];

struct Term {
    operator: Comparator,
    /// The version, with a zero for each number that was left out.
    base: Version,
    /// How many numbers stand before a wildcard or the end.
    given: usize,
}

fn any_admits(alternatives: &[Vec<Term>], version: &Version) -> bool {
    alternatives.iter().any(|terms| {
        let admits_prereleases = terms.iter().any(|term| !term.base.pre.is_empty());
        (version.pre.is_empty() || admits_prereleases)
            && terms.iter().all(|term| term.admits(version))
    })
}

impl Term {
    fn admits(&self, version: &Version) -> bool {
        let numbers = |version: &Version| [version.major, version.minor, version.patch];
        let (theirs, ours) = (numbers(version), numbers(&self.base));
        let leading = |count: usize| theirs[..count].cmp(&ours[..count]);
        let order = version.cmp_precedence(&self.base);
        match (self.operator, self.given) {
            (Comparator::Equal, 3) => order.is_eq(),
            (Comparator::Equal | Comparator::Tilde, 1 | 2) => {
                order.is_ge() && leading(self.given).is_eq()
            }
            (Comparator::Equal | Comparator::Tilde, _) => {
                order.is_ge() && (ours == [0; 3] || leading(2).is_eq())
            }
            (Comparator::Caret, _) => {
                let fixed = ours
                    .iter()
                    .position(|number| *number > 0)
                    .map_or(3, |index| index + 1);
                order.is_ge()
                    && leading(if self.given == 0 {
                        3
                    } else {
                        fixed.min(self.given)
                    })
                    .is_eq()
            }
            (Comparator::NotEqual, 1) => leading(1).is_ne(),
            (Comparator::NotEqual, 2) => leading(2).is_ne() || version.pre != self.base.pre,
            (Comparator::NotEqual, _) => order.is_ne(),
            (Comparator::Above, 1 | 2) => leading(self.given).is_gt(),
            (Comparator::Above, _) => order.is_gt(),
            (Comparator::AtLeast, _) => order.is_ge(),
            (Comparator::Below, _) => order.is_lt(),
            (Comparator::AtMost, 3) => order.is_le(),
            (Comparator::AtMost, given) => {
                leading(if given == 0 { 2 } else { given }) != Ordering::Greater
            }
        }
    }
}

fn parse(text: &str) -> Validity<Vec<Vec<Term>>> {
    alternatives(text).ok_or_else(|| {
        InvalidValue::not_a(
            text,
            "a version range",
            "write it as for Flux: `0.8.x`, `~0.8` or `>=0.8.0 <1.0.0`",
        )
    })
}

fn alternatives(text: &str) -> Option<Vec<Vec<Term>>> {
    if text.len() > LONGEST || text.split("||").count() > MOST_ALTERNATIVES {
        return None;
    }
    let parts = text.split("||").enumerate();
    parts
        .map(|(index, part)| terms(part, index == 0 || part.starts_with(' ')))
        .collect()
}

/// The terms of one alternative.
///
/// A hyphen range, such as `0.8 - 0.9`, is allowed only where Flux reads it correctly: at the very
/// start, after `|| ` with its space, after a comma, and after another hyphen range. `may_span`
/// says whether one may come next.
fn terms(text: &str, mut may_span: bool) -> Option<Vec<Term>> {
    let (mut terms, mut rest) = (Vec::new(), text.trim_ascii());
    loop {
        let (spelling, operator) = *OPERATORS
            .iter()
            .find(|(spelling, _)| rest.starts_with(spelling))?;
        let (first, after) = term(operator, &rest[spelling.len()..])?;
        rest = after.trim_ascii_start();
        match rest
            .strip_prefix('-')
            .filter(|upper| may_span && spelling.is_empty() && upper.starts_with([' ', '\t']))
        {
            Some(upper) => {
                let (last, after) = term(Comparator::AtMost, upper)?;
                terms.extend([
                    Term {
                        operator: Comparator::AtLeast,
                        ..first
                    },
                    last,
                ]);
                (rest, may_span) = (after.trim_ascii_start(), true);
            }
            None => {
                terms.push(first);
                may_span = rest.starts_with(',');
            }
        }
        if rest.is_empty() {
            return Some(terms);
        }
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start();
    }
}

fn term(operator: Comparator, text: &str) -> Option<(Term, &str)> {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(
        text.find(|c: char| c == ',' || c.is_ascii_whitespace())
            .unwrap_or(text.len()),
    );
    let word = word.strip_prefix('v').unwrap_or(word);
    let (word, build) = word
        .split_once('+')
        .map_or((word, None), |(word, build)| (word, Some(build)));
    let (numbers, pre) = word
        .split_once('-')
        .map_or((word, None), |(numbers, pre)| (numbers, Some(pre)));
    let parts: Vec<&str> = numbers.split('.').collect();
    let is_valid = parts.len() <= 3
        && parts
            .iter()
            .all(|part| is_digits(part) || matches!(*part, "x" | "X" | "*"))
        && build.is_none_or(|build| !build.is_empty() && BuildMetadata::new(build).is_ok())
        && pre != Some("");
    let numbers: Vec<u64> = parts
        .iter()
        .take_while(|part| is_digits(part))
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
    let base = Version {
        pre: Prerelease::new(pre.unwrap_or("")).ok()?,
        ..Version::new(number(0), number(1), number(2))
    };
    is_valid.then_some((
        Term {
            operator,
            base,
            given: numbers.len(),
        },
        rest,
    ))
}
