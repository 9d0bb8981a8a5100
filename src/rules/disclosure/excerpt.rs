//! Shows a line of a user's file beside a finding, as far as that line is harmless.

use std::collections::BTreeMap;
use std::fmt;

use super::Document;
use super::pieces::{Piece, Visibility, pieces_in};
use crate::base::findings::Findings;
use crate::base::findings::redact::REDACTED;
use crate::base::yaml::Source;

/// The start of a line, up to the first thing that is not known to be harmless.
/// It displays with `<redacted>` in the place of the rest.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Excerpt<'a> {
    /// The part that may be shown.
    pub start: &'a str,
    /// Whether more than a comment was left out.
    pub is_cut: bool,
}

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.start,
            if self.is_cut { REDACTED } else { "" }
        )
    }
}

impl Findings {
    /// For each finding, its line in `sources`, as far as it is known to be harmless.
    ///
    /// A comment at the end of the line is left out.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Source, check};
    ///
    /// let sources = [Source::new("wc1.yaml", "cluster: {}\ncluster: {}\n")];
    /// let excerpts = check(&sources).excerpts(&sources);
    /// assert_eq!(excerpts[0].unwrap().to_string(), "cluster: {}");
    /// ```
    pub fn excerpts<'a>(&self, sources: &'a [Source]) -> Vec<Option<Excerpt<'a>>> {
        let by_name: BTreeMap<&str, &Source> = sources
            .iter()
            .map(|source| (source.name(), source))
            .collect();
        let mut files = BTreeMap::new();
        let excerpts = self.iter().map(|finding| {
            let source = *by_name.get(finding.file.as_deref()?)?;
            let number = finding.line?;
            let file = files.entry(source.name());
            file.or_insert_with(|| Lines::of(source)).excerpt(number)
        });
        excerpts.collect()
    }
}

/// The lines of one file.
struct Lines<'a> {
    texts: Vec<&'a str>,
    /// In the order of their places. It is `None` if the file does not parse.
    pieces: Option<Vec<Piece>>,
    /// One long line may have thousands of findings.
    done: BTreeMap<u32, Option<Excerpt<'a>>>,
}

impl<'a> Lines<'a> {
    fn of(source: &'a Source) -> Self {
        let mut pieces = pieces_in(source);
        if let Some(pieces) = &mut pieces {
            pieces.retain(|piece| !piece.text.is_empty());
            // Where aliases give one place several verdicts, the one that hides comes first.
            pieces.sort_by_key(|piece| {
                (
                    piece.span.line,
                    piece.span.column,
                    piece.visibility == Visibility::Shown,
                )
            });
        }
        Self {
            texts: source.text().lines().collect(),
            pieces,
            done: BTreeMap::new(),
        }
    }

    fn excerpt(&mut self, number: u32) -> Option<Excerpt<'a>> {
        let line = *self.texts.get((number as usize).checked_sub(1)?)?;
        let find = || match &self.pieces {
            Some(pieces) => {
                let start = pieces.partition_point(|piece| piece.span.line < number);
                let end = pieces.partition_point(|piece| piece.span.line <= number);
                (start < end).then(|| harmless_start(line, &pieces[start..end]))
            }
            None => known_key(line),
        };
        *self.done.entry(number).or_insert_with(find)
    }
}

/// Skips punctuation, and over each shown piece that stands exactly where it is said to.
fn harmless_start<'a>(line: &'a str, mut pieces: &[Piece]) -> Excerpt<'a> {
    let (mut rest, mut column) = (line, 1);
    loop {
        while pieces
            .first()
            .is_some_and(|piece| piece.span.column < column)
        {
            pieces = &pieces[1..];
        }
        let after = match pieces.first().filter(|piece| piece.span.column == column) {
            Some(piece) if piece.visibility == Visibility::Shown => after_text(rest, &piece.text),
            Some(_) => None,
            None if rest.is_empty() || rest.starts_with('#') => {
                return Excerpt {
                    start: line[..line.len() - rest.len()].trim_end(),
                    is_cut: false,
                };
            }
            None => rest.strip_prefix(is_punctuation),
        };
        let Some(after) = after else {
            return Excerpt {
                start: &line[..line.len() - rest.len()],
                is_cut: true,
            };
        };
        column += rest[..rest.len() - after.len()].chars().count() as u32;
        rest = after;
    }
}

fn is_punctuation(character: char) -> bool {
    " \t-:,{}[]\"'".contains(character)
}

/// What follows `text`, which may stand in quotes.
fn after_text<'a>(rest: &'a str, text: &str) -> Option<&'a str> {
    ["", "\"", "'"].into_iter().find_map(|quote| {
        rest.strip_prefix(quote)?
            .strip_prefix(text)?
            .strip_prefix(quote)
    })
}

/// Without a tree, any value could be a credential, and any key a line of one.
fn known_key(line: &str) -> Option<Excerpt<'_>> {
    let (key, value) = line.split_once(": ")?;
    let is_cut = !value.chars().all(|c| " {}[]".contains(c));
    Document::has_key_named(key.trim_start_matches([' ', '\t', '-'])).then(|| Excerpt {
        start: if is_cut {
            &line[..line.len() - value.len()]
        } else {
            line
        },
        is_cut,
    })
}
