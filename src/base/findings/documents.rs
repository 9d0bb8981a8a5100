//! Parses a file, and reports why if that fails.

use super::{Code, Draft, Report, quoted};
use crate::base::yaml::{Node, ParseError, ParseErrorKind, Path, Source, Span};

impl Report {
    /// Work on nothing must not pass for work that is done.
    pub(crate) fn of_no_files() -> Self {
        Self::refusal(Code::EmptyInput, "no file was given", "give at least one")
    }

    /// The documents of source number `file`, which is meant for kubectl, kustomize or Helm. If
    /// there are none, a finding says why.
    pub(crate) fn parse(&mut self, source: &Source, file: usize) -> Vec<Node> {
        if let Some(error) = source.control_character(file) {
            self.push(error.into());
            return Vec::new();
        }
        self.parse_with(source, file, |document, _| document)
    }

    /// Gives each document to `read` as soon as it is parsed.
    ///
    /// If the file breaks further down, only the break is reported, and there are no results.
    pub(crate) fn parse_with<T>(
        &mut self,
        source: &Source,
        file: usize,
        mut read: impl FnMut(Node, &mut Self) -> T,
    ) -> Vec<T> {
        let mut results = Vec::new();
        let mut in_documents = Self::default();
        let parsed = source.each_document(file, &mut |document| {
            results.push(read(document, &mut in_documents))
        });
        if let Err(error) = parsed {
            self.push(error.into());
            return Vec::new();
        }
        if results.is_empty() {
            let start = Span {
                line: 1,
                column: 1,
                ..Span::of_file(file)
            };
            self.error(Code::EmptyInput, Path::ROOT, "the file holds no document")
                .at(start);
        }
        self.append(in_documents);
        results
    }
}

impl From<ParseError> for Draft {
    fn from(error: ParseError) -> Self {
        let mut draft = Self::error(Code::Syntax, Path::ROOT, error.message);
        draft.at(error.span);
        match error.kind {
            ParseErrorKind::Syntax | ParseErrorKind::Unsupported => {}
            ParseErrorKind::Limit => draft.code = Code::InputLimit,
            ParseErrorKind::Encoding => {
                draft.code = Code::Encoding;
                draft.help("save the file as UTF-8");
            }
            ParseErrorKind::DuplicateKey(key, first_line) => {
                draft.code = Code::DuplicateKey;
                draft.help(format!("keep this one or the one on line {first_line}"));
                // Without a space after the colon, `{password:x}` has the password in its key.
                if !key.contains(':') {
                    draft.message = format!("the key {} is given twice", quoted(&key));
                }
            }
        }
        draft
    }
}
