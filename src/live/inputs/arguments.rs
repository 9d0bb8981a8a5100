//! A tool's arguments as they came, and the way from any finding back to one of them.

use std::fmt;

use serde_json::Value;

use super::CreateArguments;
use crate::base::decode::{Decode, Decoder, Dialect};
use crate::base::findings::{Code, Draft, Finding, Findings, Report, printable};
use crate::base::yaml::{At, Node, Path, Source, Span, to_value};

/// The arguments of [`create_node_pool`](crate::live::create_node_pool) or
/// [`delete_node_pool`](crate::live::delete_node_pool), under cluster-manager's names.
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
}

impl From<&Value> for Arguments {
    fn from(arguments: &Value) -> Self {
        Self {
            document: Ok(Node::from_value(arguments, Span::NOWHERE)),
            file: None,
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

    /// A record that keeps its sound fields, and the faults of the others.
    pub(crate) fn decode<T: Decode>(&self) -> (Option<T>, Report) {
        let mut decoder = Decoder::new(Dialect::SERDE);
        match &self.document {
            Ok(document) => (decoder.decode(document, &At::ROOT), decoder.report),
            Err(faults) => (None, faults.clone()),
        }
    }

    /// The arguments' own `faults`, together with `others` whose paths lead into a request or an
    /// object. Each of those is moved to the argument that it is nearest to.
    pub(crate) fn findings(&self, mut faults: Report, others: Findings) -> Findings {
        for finding in others {
            let draft = at_argument(finding);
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

fn at_argument(finding: Finding) -> Draft {
    let is_about_pool = [
        Code::NotOurs,
        Code::NameCollision,
        Code::ReplacesNodes,
        Code::MayReplaceNodes,
        Code::PoolInUse,
        Code::ModelWaiting,
        Code::OrphansNodes,
        Code::EndsPrewarm,
    ];
    let fallback = match finding.code {
        code if is_about_pool.contains(&code) => "name",
        _ => "cluster",
    };
    let place = finding.place();
    let origin = CreateArguments::origin_of(place);
    let (argument, rest) = origin.unwrap_or((fallback, place.clone()));
    let is_unspecific = ["cluster", "name", "operator", "serving"].contains(&argument);
    let (mut path, mut message) = (Path::from(argument), finding.message.clone());
    if is_unspecific && !rest.is_root() {
        // A path into the cluster's values or an object says more than the argument does.
        let within = place
            .strip_prefix(argument)
            .unwrap_or_else(|| place.clone());
        message = format!("{}: {message}", printable(&within.to_string()));
    } else if rest.keys().is_empty() {
        path = path.join(&rest);
    }
    Draft {
        severity: finding.severity,
        remedy: finding.remedy(),
        help: finding.help,
        ..Draft::error(finding.code, path, message)
    }
}

// A client id is free text, and an unknown key may hold anything.
impl fmt::Debug for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arguments").finish_non_exhaustive()
    }
}
