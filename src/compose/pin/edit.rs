//! Writes single values into a request file, and changes nothing else.

use serde_json::Value;

use super::ResolvedChart;
use super::chart_block::ChartBlock;
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Editor, JsonPaths, Node, Path, Source};

/// The text that one key is to have.
pub(crate) struct Setting {
    /// The position of its document in the file.
    pub document: usize,
    /// The map that holds the key.
    pub map: Path,
    pub key: &'static str,
    pub text: String,
    /// The key after which it is added, if the map lacks it.
    pub after: &'static str,
}

impl Setting {
    /// The version and the digest of the `chart` block at this path.
    pub fn of_chart(document: usize, block: &Path, chart: &ResolvedChart) -> [Self; 2] {
        let pin = [
            (ChartBlock::VERSION, chart.version.as_str()),
            (ChartBlock::DIGEST, chart.digest.as_str()),
        ];
        pin.map(|(key, text)| Self {
            document,
            map: block.clone(),
            key,
            text: text.into(),
            after: ChartBlock::VERSION,
        })
    }
}

/// What to do about a value that is an alias.
#[derive(Clone, Copy, PartialEq)]
enum Aliases {
    /// Leave it, in the hope that its anchor gets the same value.
    Keep,
    Replace,
}

/// The source's text with the settings written in.
pub(crate) fn write_settings(
    source: &Source,
    documents: &[Node],
    settings: &[Setting],
) -> Result<String, Report> {
    let mut expected: Vec<Value> = documents.iter().map(Node::to_value).collect();
    for setting in settings {
        expected[setting.document].put(&setting.map.key(setting.key), setting.text.as_str().into());
    }
    for aliases in [Aliases::Keep, Aliases::Replace] {
        if let Some(text) =
            edit(source, documents, settings, aliases).and_then(|editor| editor.finish(&expected))
        {
            return Ok(text);
        }
    }
    let span = documents
        .first()
        .map(|document| document.locate("pools"))
        .unwrap_or_default();
    let message = "the change cannot be written without changing something else, such as a chart \
                   or an image that shares an anchor";
    let help = "give each pool that is to differ a `chart` block and an image of its own, with \
                each value on one line";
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
    settings: &[Setting],
    aliases: Aliases,
) -> Option<Editor<'a>> {
    let mut editor = Editor::new(source.text());
    for setting in settings {
        let map = documents[setting.document].at(&setting.map)?;
        let Some(entry) = map.entry(setting.key) else {
            editor.insert_after(map.entry(setting.after)?, setting.key, &setting.text)?;
            continue;
        };
        let may_stay = entry.value.text() == Some(&setting.text) || editor.is_alias(&entry.value);
        if aliases == Aliases::Replace || !may_stay {
            editor.replace(entry, &setting.text)?;
        }
    }
    Some(editor)
}
