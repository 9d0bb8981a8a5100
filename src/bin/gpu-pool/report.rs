//! Everything that the command prints, and its exit status.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::process::ExitCode;

use annotate_snippets::{Annotation, AnnotationKind, Level, Origin, Renderer, Snippet};
use gpu_pool_composer::internal::printable;
use gpu_pool_composer::{Code, Excerpt, Finding, Findings, Source, Verdict};
use serde::Serialize;

use crate::hints::help_with_hint;
use crate::inert;

/// After this many, each finding gets one line.
const MOST_IN_FULL: usize = 200;
const LONGEST_EXCERPT: usize = 2000;

/// The findings of a registry that are I/O failures, and no refusals.
pub const REGISTRY_TROUBLE: [Code; 3] = [
    Code::RegistryUnavailable,
    Code::RegistryUnauthorized,
    Code::CorruptArtifact,
];

pub enum Failure {
    /// The reasons have been printed.
    Refused,
    /// Wrong usage, or an I/O failure.
    Trouble(String),
    /// An I/O failure that has been printed.
    Reported,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn about(what: impl Display, cause: impl Display) -> Self {
        Self::Trouble(format!("{what}: {cause}"))
    }

    pub fn exit(self) -> ExitCode {
        match self {
            Self::Refused => ExitCode::from(1),
            Self::Reported => ExitCode::from(2),
            Self::Trouble(message) => {
                note(format_args!("error: {message}"));
                ExitCode::from(2)
            }
        }
    }
}

fn written(result: io::Result<()>) -> Outcome {
    match result {
        // The reader has closed the pipe on purpose, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|error| Failure::about("cannot write the result", error)),
    }
}

/// Prints a result byte for byte.
pub fn result(bytes: impl AsRef<[u8]>) -> Outcome {
    let mut stdout = io::stdout().lock();
    written(
        stdout
            .write_all(bytes.as_ref())
            .and_then(|()| stdout.flush()),
    )
}

/// Prints a result whose colours are dropped unless a terminal shows it.
pub fn coloured(text: &str) -> Outcome {
    written(anstream::stdout().write_all(inert::lines(text).as_bytes()))
}

pub fn json(value: &impl Serialize) -> Outcome {
    let text = serde_json::to_string_pretty(value)
        .map_err(|error| Failure::about("cannot write JSON", error))?;
    result(inert::json(&text) + "\n")
}

/// Prints a message of one line.
pub fn note(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{}", inert::line(&message.to_string()));
}

/// Prints a message that has lines and colours.
fn passage(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", inert::lines(text));
}

pub fn warnings(findings: &Findings, sources: &[Source]) {
    if !findings.is_empty() {
        passage(render(findings, sources).trim_end());
    }
}

/// Prints why the input is refused.
pub fn refusal(findings: &Findings, sources: &[Source]) -> Failure {
    passage(&(render(findings, sources) + &findings.tally()));
    Failure::Refused
}

/// Prints the findings. An error with one of the codes of `trouble` is an I/O failure, not a
/// refusal.
pub fn refusal_or_trouble(findings: &Findings, sources: &[Source], trouble: &[Code]) -> Failure {
    let refused = refusal(findings, sources);
    if findings
        .iter()
        .any(|finding| finding.is_error() && trouble.contains(&finding.code))
    {
        Failure::Reported
    } else {
        refused
    }
}

/// Says how much was found, and how many pools that is about.
pub fn closing_line(verdict: &Verdict) {
    note(format_args!(
        "{}; {}",
        verdict.findings.tally(),
        verdict.checked
    ));
}

/// The findings as a compiler shows them, each followed by an empty line.
pub fn render(findings: &Findings, sources: &[Source]) -> String {
    let mut out = String::new();
    for (index, (finding, excerpt)) in findings.iter().zip(findings.excerpts(sources)).enumerate() {
        let _ = match index {
            0..MOST_IN_FULL => writeln!(out, "{}\n", render_one(finding, excerpt)),
            _ => writeln!(out, "{}", with_hint(finding)),
        };
    }
    out
}

fn with_hint(finding: &Finding) -> Finding {
    let mut shown = finding.clone();
    shown.help = help_with_hint(finding);
    shown
}

fn render_one(finding: &Finding, excerpt: Option<Excerpt<'_>>) -> String {
    let level = if finding.is_error() {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let title = if finding.path.is_empty() {
        finding.message.clone()
    } else {
        format!("{}: {}", finding.path, finding.message)
    };
    let mut group =
        annotate_snippets::Group::with_title(level.primary_title(title).id(finding.code.as_str()));
    let place = finding
        .line
        .zip(finding.column)
        .map(|(line, column)| (line as usize, column as usize));
    let marked = excerpt
        .zip(place)
        .and_then(|(text, (line, column))| marked_line(text, line, column));
    group = match (finding.file.as_deref().map(printable), marked, place) {
        (Some(file), Some(snippet), _) => group.element(snippet.path(file)),
        (Some(file), None, Some((line, column))) => {
            group.element(Origin::path(file).line(line).char_column(column))
        }
        (Some(file), None, None) => group.element(Origin::path(file)),
        (None, ..) => group,
    };
    let help = help_with_hint(finding).map(|help| Level::HELP.message(help));
    Renderer::styled().render(&[group.elements(help)])
}

/// The line, with the word that starts at `column` underlined.
fn marked_line(
    excerpt: Excerpt<'_>,
    line: usize,
    column: usize,
) -> Option<Snippet<'static, Annotation<'static>>> {
    if excerpt.start.len() > LONGEST_EXCERPT {
        return None;
    }
    let text = excerpt.to_string();
    let (start, _) = text.char_indices().nth(column.checked_sub(1)?)?;
    if start > excerpt.start.len() || printable(&text.replace('\t', " ")).len() != text.len() {
        return None;
    }
    let length = text[start..]
        .find([' ', ',', ']', '}'])
        .unwrap_or(text.len() - start);
    let word = AnnotationKind::Primary.span(start..start + length);
    Some(Snippet::source(text).line_start(line).annotation(word))
}
