//! Collects findings while an input is checked, and turns them into what a caller sees.

use std::collections::BTreeSet;

use super::{About, Code, Finding, Findings, IMAGE_ORIGIN, Remedy, Severity, printable, redact};
use crate::base::yaml::{Node, Origin, Path, Source, Span};

/// A finding that can still be moved to another path, lowered to a warning, or dropped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Draft {
    pub code: Code,
    pub severity: Severity,
    pub path: Path,
    pub message: String,
    pub help: Option<String>,
    /// The end of a help about the machine image: its name, or else how to find that.
    pub image_advice: Option<String>,
    pub remedy: Option<Remedy>,
    pub about: Option<Box<About>>,
    /// Where it points in a file, once that is known.
    pub span: Option<Span>,
    /// Which of several typed requests it is about. Those have no file to name.
    pub request: Option<usize>,
    /// What a [disputable](Code::is_disputable) finding is about. By this, it is recognised in
    /// another state, where it has another path. It is never shown.
    pub subject: String,
}

impl Draft {
    pub fn error(code: Code, path: impl Into<Path>, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: Severity::Error,
            path: path.into(),
            message: message.into(),
            help: None,
            image_advice: None,
            remedy: None,
            about: None,
            span: None,
            request: None,
            subject: String::new(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        (self.help, self.image_advice) = (Some(help.into()), None);
        self
    }

    /// Names what the end of the help asks for.
    pub fn remedy(&mut self, remedy: Remedy) -> &mut Self {
        self.remedy = Some(remedy);
        self
    }

    /// The things that the message names, to fill in.
    pub fn about(&mut self) -> &mut About {
        self.about.get_or_insert_default()
    }

    /// Gives help that goes on to say how to get the right machine image.
    pub fn help_with_image(&mut self, help: impl Into<String>) -> &mut Self {
        self.help(help).image_advice = Some(IMAGE_ORIGIN.into());
        self.remedy(Remedy::LookUpImage)
    }

    /// Puts the image's name in the place of the advice on how to get it.
    pub fn name_image(&mut self, image: &str) {
        if self.remedy == Some(Remedy::LookUpImage) {
            self.image_advice = Some(format!("the cluster's current image is {image}"));
            self.remedy = (self.code == Code::VersionSkew).then_some(Remedy::UpgradeImage);
        }
    }

    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = Some(span);
        self
    }

    /// Lowers an error to a warning.
    pub fn lower(&mut self) -> &mut Self {
        self.warn_only_if(true)
    }

    /// Lowers an error to a warning if `condition` holds.
    pub fn warn_only_if(&mut self, condition: bool) -> &mut Self {
        if condition {
            self.severity = Severity::Warning;
        }
        self
    }

    /// All that a disputable draft says, whatever its place.
    pub fn as_fact(&self) -> Option<(Code, &str, &str)> {
        (!self.subject.is_empty()).then_some((self.code, &self.subject, &self.message))
    }

    /// Rewrites the message and the help.
    pub fn reword(&mut self, rewrite: impl Fn(&str) -> String) {
        self.message = rewrite(&self.message);
        self.help = self.help.as_deref().map(rewrite);
    }

    fn finish(mut self, sources: &[Source]) -> Finding {
        let span = self.span.unwrap_or(Span::NOWHERE);
        if span.origin == Origin::Secret || span.may_be_credential {
            self.reword(redact::quotations);
        }
        if span.may_be_credential
            && let Some((map, _)) = self.path.split_key()
        {
            self.path = map;
        }
        if let (Some(help), Some(advice)) = (&mut self.help, &self.image_advice) {
            *help = format!("{help}; {advice}");
        }
        let place = redact::path(&self.path);
        let mut finding = Finding {
            code: self.code,
            severity: self.severity,
            path: printable(&place.to_string()).into(),
            message: printable(&self.message).into(),
            help: self.help.map(|help| printable(&help).into()),
            file: self.request.map(|index| format!("requests[{index}]")),
            line: None,
            column: None,
            about: self.about,
            remedy: self.remedy,
            place,
            request: self.request,
        };
        if let Some(name) = span.file_name(sources) {
            finding.file = Some(name.to_owned());
            if span.line > 0 {
                finding.line = Some(span.line);
                finding.column = Some(span.column);
            }
        }
        finding
    }
}

/// For a refusal that becomes a part of a larger report.
impl From<Finding> for Draft {
    fn from(finding: Finding) -> Self {
        Self {
            severity: finding.severity,
            help: finding.help,
            remedy: finding.remedy,
            about: finding.about,
            ..Self::error(finding.code, finding.place, finding.message)
        }
    }
}

/// The drafts of one run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    drafts: Vec<Draft>,
    keeps_order: bool,
}

impl Report {
    /// A report whose findings stay in the order in which they are added.
    pub fn in_order() -> Self {
        Self {
            drafts: Vec::new(),
            keeps_order: true,
        }
    }

    /// One error that has no place in a file.
    pub fn refusal(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        let mut report = Self::default();
        report.error(code, Path::ROOT, message).help(help);
        report
    }

    pub fn push(&mut self, draft: Draft) -> &mut Draft {
        self.drafts.push_mut(draft)
    }

    pub fn error(
        &mut self,
        code: Code,
        path: impl Into<Path>,
        message: impl Into<String>,
    ) -> &mut Draft {
        self.push(Draft::error(code, path, message))
    }

    pub fn warning(
        &mut self,
        code: Code,
        path: impl Into<Path>,
        message: impl Into<String>,
    ) -> &mut Draft {
        self.error(code, path, message).lower()
    }

    pub fn append(&mut self, mut other: Self) {
        self.drafts.append(&mut other.drafts);
    }

    /// Adds those of `other` that are about a place where this has no error yet.
    pub fn append_elsewhere(&mut self, other: Self) {
        let errors = self.drafts.iter().filter(|draft| draft.is_error());
        let refused: BTreeSet<_> = errors
            .map(|draft| (draft.span, draft.path.clone()))
            .collect();
        let is_new = |draft: &Draft| !refused.contains(&(draft.span, draft.path.clone()));
        self.drafts.extend(other.drafts.into_iter().filter(is_new));
    }

    /// Adds those of `other` that do not repeat a disputable finding at another path.
    pub fn append_new_facts(&mut self, mut other: Self) {
        let known: BTreeSet<_> = self.drafts.iter().filter_map(Draft::as_fact).collect();
        other.retain(|draft| draft.as_fact().is_none_or(|fact| !known.contains(&fact)));
        self.append(other);
    }

    pub fn is_empty(&self) -> bool {
        self.drafts.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.drafts.iter().any(Draft::is_error)
    }

    pub fn drafts(&self) -> &[Draft] {
        &self.drafts
    }

    pub fn drafts_mut(&mut self) -> &mut [Draft] {
        &mut self.drafts
    }

    pub fn retain(&mut self, keep: impl Fn(&Draft) -> bool) {
        self.drafts.retain(keep);
    }

    /// Whether it has an error that nothing can allow.
    pub fn has_certain_errors(&self) -> bool {
        let mut errors = self.drafts.iter().filter(|draft| draft.is_error());
        errors.any(|error| !error.code.is_disputable())
    }

    /// Lowers the errors with these codes to warnings.
    pub fn allow(&mut self, codes: impl IntoIterator<Item = impl Into<Code>>) {
        for code in codes.into_iter().map(Into::into) {
            for draft in &mut self.drafts {
                draft.warn_only_if(draft.code == code);
            }
        }
    }

    /// Lowers each disputable error to a warning.
    pub fn allow_disputable(&mut self) {
        for draft in &mut self.drafts {
            draft.warn_only_if(draft.code.is_disputable());
        }
    }

    /// Has each disputable draft say which release or cluster it is about.
    pub fn name_subjects(&mut self, name: impl Fn(&Path) -> String) {
        for draft in self
            .drafts
            .iter_mut()
            .filter(|draft| draft.code.is_disputable())
        {
            draft.subject = format!("{} {}", name(&draft.path), draft.subject);
        }
    }

    /// Lowers each disputable error that the state `before` a change has too. It must not block a
    /// change that makes it no worse.
    pub fn allow_as_before(&mut self, before: &Self) {
        let known: BTreeSet<_> = before.drafts.iter().filter_map(Draft::as_fact).collect();
        for draft in &mut self.drafts {
            let is_known = draft.as_fact().is_some_and(|it| known.contains(&it));
            draft.warn_only_if(is_known);
        }
    }

    /// The same with every error lowered to a warning.
    pub fn lowered(mut self) -> Self {
        for draft in &mut self.drafts {
            draft.lower();
        }
        self
    }

    pub fn only_errors(mut self) -> Self {
        self.retain(Draft::is_error);
        self
    }

    /// Translates each path from the document that a rule saw into the one that the user wrote.
    pub fn rebased(mut self, rebase: impl Fn(&Path) -> Path) -> Self {
        for draft in &mut self.drafts {
            draft.path = rebase(&draft.path);
        }
        self
    }

    /// Gives a position in `document` to each draft that has none yet.
    pub fn located(mut self, document: &Node) -> Self {
        for draft in &mut self.drafts {
            draft
                .span
                .get_or_insert_with(|| document.locate(&draft.path));
        }
        self
    }

    /// Puts the drafts into the order of the input.
    pub fn sorted(mut self) -> Self {
        self.drafts.sort_by_cached_key(|draft| {
            (draft.span, draft.path.to_string(), draft.message.clone())
        });
        self
    }

    /// The findings for a caller: in order, without repeats, with file names, and redacted.
    ///
    /// `sources` are the files that the spans count. Input that has no file takes none.
    pub fn finish(self, sources: &[Source]) -> Findings {
        let mut drafts = if self.keeps_order {
            self.drafts
        } else {
            self.sorted().drafts
        };
        drafts.dedup();
        drafts
            .into_iter()
            .map(|draft| draft.finish(sources))
            .collect()
    }

    /// Finishes the report. The result is `Ok` if it holds only warnings.
    pub fn conclude(self, sources: &[Source]) -> Result<Findings, Findings> {
        self.finish(sources).into_result()
    }
}
