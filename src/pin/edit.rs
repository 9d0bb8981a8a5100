//! Writes versions and digests into a request file, and changes nothing else.

use serde_json::Value;

use super::ResolvedChart;
use super::chart_block::ChartBlock;
use crate::findings::{Code, Report};
use crate::yaml::{Editor, JsonPaths, Node, Path, Source};

pub(super) struct Pin<'a> {
    pub block: &'a ChartBlock,
    pub answer: &'a ResolvedChart,
}

/// What to do about a version or digest that is an alias.
#[derive(Clone, Copy, PartialEq)]
enum Aliases {
    /// Leave it, in the hope that its anchor gets the same value.
    Keep,
    Replace,
}

/// The source's text with the pins written in.
pub(super) fn write_pins(
    source: &Source,
    documents: &[Node],
    pins: &[Pin<'_>],
) -> Result<String, Report> {
    let mut expected: Vec<Value> = documents.iter().map(Node::to_value).collect();
    for Pin { block, answer } in pins {
        expected[block.document].put(&block.version_path(), answer.version.as_str().into());
        expected[block.document].put(&block.digest_path(), answer.digest.as_str().into());
    }
    for aliases in [Aliases::Keep, Aliases::Replace] {
        if let Some(text) =
            edit(source, documents, pins, aliases).and_then(|editor| editor.finish(&expected))
        {
            return Ok(text);
        }
    }
    let span = documents
        .first()
        .map(|document| document.locate("pools"))
        .unwrap_or_default();
    let message = "the pins cannot be written without changing something else, such as a chart \
                   that shares an anchor";
    let help = "give each chart that is to differ a `chart` block of its own, with the version on \
                one line";
    let mut report = Report::default();
    report
        .error(Code::CannotEdit, Path::ROOT, message)
        .help(help)
        .at(span);
    Err(report)
}

fn edit<'a>(
    source: &'a Source,
    documents: &[Node],
    pins: &[Pin<'_>],
    aliases: Aliases,
) -> Option<Editor<'a>> {
    let mut editor = Editor::new(source.text());
    for Pin { block, answer } in pins {
        let chart = documents[block.document].at(&block.path)?;
        for (key, text) in [
            (ChartBlock::VERSION, answer.version.as_str()),
            (ChartBlock::DIGEST, answer.digest.as_str()),
        ] {
            let Some(entry) = chart.entry(key) else {
                editor.insert_after(chart.entry(ChartBlock::VERSION)?, key, text)?;
                continue;
            };
            let may_stay = entry.value.text() == Some(text) || editor.is_alias(&entry.value);
            if aliases == Aliases::Replace || !may_stay {
                editor.replace(entry, text)?;
            }
        }
    }
    Some(editor)
}
