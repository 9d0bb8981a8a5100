//! A tool's arguments as they came.

use std::fmt;

use serde_json::Value;

use super::CreateArguments;
use super::tool_findings::{Keys, at_argument};
use crate::base::decode::{Decode, Decoder, Dialect};
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::{At, Data, Node, Path, Source, Span, to_value};

/// The arguments of a tool, such as [`create_node_pool`](crate::live::create_node_pool), under
/// cluster-manager's names. An empty string or list counts as not given.
///
/// They are not checked yet, so that their faults come together with those that only the cluster
/// shows. [`tool_schemas`](crate::tool_schemas) describes them.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{Arguments, check_create_arguments};
/// use serde_json::json;
///
/// let call = json!({"cluster": "wc1", "name": "gpu-l4", "sizes": ["metal"], "maxGpus": 0});
/// let findings = check_create_arguments(&Arguments::from(&call));
///
/// let paths: Vec<&str> = findings.iter().map(|it| &*it.path).collect();
/// assert_eq!(paths, ["maxGpus", "sizes[0]"]);
/// ```
#[derive(Clone)]
pub struct Arguments {
    /// The error is why the file has no document.
    document: Result<Node, Report>,
    file: Option<Source>,
    /// Those that the tool takes.
    keys: Keys,
}

impl From<&Value> for Arguments {
    fn from(arguments: &Value) -> Self {
        Self {
            document: Ok(Node::from_value(arguments, Span::NOWHERE)),
            file: None,
            keys: CreateArguments::KEYS,
        }
    }
}

impl Arguments {
    /// Typed arguments for `create_node_pool`.
    pub fn of(arguments: &CreateArguments) -> Self {
        Self::from(&to_value(arguments))
    }

    /// The arguments in a JSON or YAML file. Findings get their lines in it.
    pub fn read(file: &Source) -> Self {
        let mut faults = Report::default();
        let documents = faults.parse_with(file, 0, |document, _| document);
        if let Some(second) = documents.get(1) {
            faults
                .error(Code::Syntax, Path::ROOT, "a second document follows")
                .help("give the arguments of one call")
                .at(second.span);
        }
        let first = documents.into_iter().next().filter(|_| faults.is_empty());
        Self {
            document: first.ok_or(faults),
            file: Some(file.clone()),
            keys: CreateArguments::KEYS,
        }
    }

    /// Lays the arguments of a JSON object over these.
    #[must_use]
    pub fn with(mut self, arguments: &Value) -> Self {
        if let Ok(document) = &mut self.document
            && document.is_map()
        {
            let span = document.span;
            *document = document.merged(&Node::from_value(arguments, Span::NOWHERE));
            document.span = span;
        }
        self
    }

    /// The same for the tool that takes these keys.
    pub(crate) fn of_tool(&self, keys: Keys) -> Self {
        Self {
            keys,
            ..self.clone()
        }
    }

    /// The record, or the refusal if it has a fault.
    pub(crate) fn require<T: Decode>(&self) -> Result<T, Findings> {
        match self.decode() {
            (Some(call), faults) if !faults.has_errors() => Ok(call),
            (_, faults) => Err(self.findings(faults, Findings::default())),
        }
    }

    /// A record that keeps its sound fields, and the faults of the others.
    pub(crate) fn decode<T: Decode>(&self) -> (Option<T>, Report) {
        let mut decoder = Decoder::new(Dialect::SERDE);
        match &self.document {
            Ok(document) => (
                decoder.decode(&without_blanks(document), &At::ROOT),
                decoder.report,
            ),
            Err(faults) => (None, faults.clone()),
        }
    }

    /// The findings in their order, each at the argument that it is nearest to.
    pub(crate) fn placed(&self, findings: Findings) -> Findings {
        self.findings(Report::in_order(), findings)
    }

    /// The arguments' own `faults`, together with `others` whose paths lead into a request or an
    /// object. Each of those is moved to the argument that it is nearest to.
    pub(crate) fn findings(&self, mut faults: Report, others: Findings) -> Findings {
        for finding in others {
            let draft = at_argument(finding.into(), self.keys);
            if !faults.drafts().contains(&draft) {
                faults.push(draft);
            }
        }
        for draft in faults.drafts_mut() {
            let document = self.document.as_ref().ok();
            let written = document.filter(|it| it.at(&draft.path).is_some());
            let span = written.map_or(Span::NOWHERE, |it| it.locate(&draft.path));
            draft.span.get_or_insert(span);
        }
        faults.finish(self.file.as_slice())
    }
}

/// A language model fills in every argument, and leaves empty those that it does not mean.
fn without_blanks(arguments: &Node) -> Node {
    let is_blank = |key: &str| match arguments.get(key).map(|value| &value.data) {
        Some(Data::Text(text)) => text.is_empty(),
        Some(Data::List(items)) => items.is_empty(),
        _ => false,
    };
    match arguments.is_map() {
        true => arguments.with_keys(|key| !is_blank(key)),
        false => arguments.clone(),
    }
}

// An unknown key may hold anything.
impl fmt::Debug for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arguments").finish_non_exhaustive()
    }
}
