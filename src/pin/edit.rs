use super::{ResolvedChart, Target};
use crate::findings::{Code, Findings};
use crate::yaml::{Editor, Lookup, Node, Source};

/// The source's text with the versions and digests written in.
pub(super) fn write_pins(
    source: &Source,
    documents: &[Node],
    pins: &[(&Target, &ResolvedChart)],
) -> Result<String, Findings> {
    let mut expected: Vec<_> = documents.iter().map(Node::to_value).collect();
    for (target, answer) in pins {
        expected[target.document].put(&format!("{}.version", target.path), answer.version.as_str().into());
        expected[target.document].put(&format!("{}.digest", target.path), answer.digest.as_str().into());
    }
    let attempt = |keeps_aliases: bool| {
        let mut editor = Editor::new(source.text());
        for (target, answer) in pins {
            let chart = documents[target.document].at(&target.path)?;
            for (key, text) in [("version", answer.version.as_str()), ("digest", answer.digest.as_str())] {
                match chart.entry(key) {
                    Some(entry) if entry.value.text() == Some(text) && keeps_aliases => {}
                    Some(entry) if keeps_aliases && editor.is_alias(&entry.value) => {}
                    Some(entry) => editor.replace(entry, text)?,
                    None => editor.insert_after(chart.entry("version")?, key, text)?,
                }
            }
        }
        editor.finish(&expected)
    };
    attempt(true).or_else(|| attempt(false)).ok_or_else(|| {
        let mut findings = Findings::default();
        let span = documents.first().map(|document| document.locate("pools")).unwrap_or_default();
        findings
            .error(
                Code::CannotEdit,
                "",
                "the pins cannot be written without changing something else, such as a chart that shares an anchor",
            )
            .help("give each chart that is to differ a `chart` block of its own, with the version on one line")
            .at(span);
        findings
    })
}
