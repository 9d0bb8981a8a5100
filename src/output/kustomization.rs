//! Keeps a folder's `kustomization.yaml` in step, leaving others' entries and comments as they are.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::folder::{FolderUpdate, MARKER};
use crate::findings::{Code, Findings};
use crate::yaml::{Editor, Lookup, Node, Source, Span, to_yaml};

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Kustomization<'a> {
    api_version: &'static str,
    kind: &'static str,
    resources: &'a BTreeSet<String>,
}

fn fresh(resources: &BTreeSet<String>) -> String {
    let kustomization =
        Kustomization { api_version: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources };
    format!("{MARKER} Entries that you add are kept.\n{}", to_yaml(&kustomization))
}

/// Lists `wanted`, and no longer what `update` removes.
pub(super) fn update(
    existing: &[Source],
    wanted: &BTreeSet<String>,
    update: &mut FolderUpdate,
    findings: &mut Findings,
) {
    let Some((index, file)) = existing.iter().enumerate().find(|(_, file)| NAMES.contains(&file.name())) else {
        if !wanted.is_empty() {
            update.write.insert(NAMES[0].into(), fresh(wanted));
            warn_of_unlisted(existing, wanted, &update.remove, findings);
        }
        return;
    };
    let documents = findings.parse(file, index);
    let edited = match &documents[..] {
        [] => return,
        [document] if document.is_map() => edit(file.text(), document, wanted, &update.remove),
        _ => None,
    };
    match edited {
        Some(text) if text == file.text() => {}
        Some(text) if text.lines().eq(fresh(&BTreeSet::new()).lines()) => update.remove.push(file.name().into()),
        Some(text) => _ = update.write.insert(file.name().into(), text),
        None => {
            findings
                .error(
                    Code::CannotEdit,
                    "resources",
                    "the kustomization's resources cannot be changed without changing something else",
                )
                .help("write them as a list with one `- entry` a line")
                .at(Span { file: index as u32, ..Span::default() });
        }
    }
}

/// Flux applies every manifest of a folder only as long as it has no kustomization.
fn warn_of_unlisted(existing: &[Source], wanted: &BTreeSet<String>, removed: &[String], findings: &mut Findings) {
    for (index, file) in existing
        .iter()
        .enumerate()
        .filter(|(_, file)| !wanted.contains(file.name()) && !removed.iter().any(|name| name == file.name()))
    {
        if file
            .documents(index)
            .is_ok_and(|documents| documents.iter().any(|document| document.get("apiVersion").is_some()))
        {
            findings
                .warning(
                    Code::ForeignFile,
                    "",
                    "the new kustomization does not list this manifest, so Flux would stop applying it",
                )
                .help("add it to `resources` if it is in use")
                .at(Span { file: index as u32, ..Span::default() });
        }
    }
}

fn edit(text: &str, document: &Node, wanted: &BTreeSet<String>, removed: &[String]) -> Option<String> {
    let items = document.items_at("resources");
    let name = |item: &'_ Node| item.text().unwrap_or_default().trim_start_matches("./").to_owned();
    let listed: BTreeSet<String> = items.iter().map(name).collect();
    let mut missing = wanted.difference(&listed).peekable();
    if missing.peek().is_none() && !removed.iter().any(|name| listed.contains(name)) {
        return Some(text.into());
    }
    let (mut editor, mut resources) = (Editor::new(text), Vec::new());
    let mut is_line_by_line = !items.is_empty();
    // Each goes before the first entry that sorts after it, so a sorted list stays sorted.
    for (position, item) in items.iter().map(Some).chain([None]).enumerate() {
        while let Some(new) = missing.next_if(|new| item.is_none_or(|item| **new < name(item))) {
            is_line_by_line &=
                document.at("resources").and_then(|list| editor.insert_item(list, position, new)).is_some();
            resources.push(Value::from(new.as_str()));
        }
        match item {
            Some(item) if removed.contains(&name(item)) => editor.remove_item(item),
            item => resources.extend(item.map(Node::to_value)),
        }
    }
    let mut expected = document.to_value();
    expected.put("resources", resources.clone().into());
    let expected = [expected];
    is_line_by_line.then(|| editor.finish(&expected)).flatten().or_else(|| {
        let mut editor = Editor::new(text);
        editor.rewrite_top_key(document, "resources", &resources);
        editor
            .finish(&expected)
            .filter(|_| document.at("resources").is_none_or(|list| list.text().is_none() && !list.is_map()))
    })
}
