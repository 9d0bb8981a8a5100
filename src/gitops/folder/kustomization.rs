//! Keeps a folder's `kustomization.yaml` in step, and leaves the entries and comments of others as
//! they are.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::FolderUpdate;
use super::layout::MARKER;
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Editor, JsonPaths, Node, Path, Source, Span, to_yaml};
use crate::rules::manifest::{KustomizationView, Manifest};

const NAMES: [&str; 3] = KustomizationView::FILE_NAMES;
const RESOURCES: &str = "resources";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Kustomization<'a> {
    api_version: &'static str,
    kind: &'static str,
    resources: &'a BTreeSet<String>,
}

fn fresh(resources: &BTreeSet<String>) -> String {
    let kustomization = Kustomization {
        api_version: "kustomize.config.k8s.io/v1beta1",
        kind: "Kustomization",
        resources,
    };
    format!(
        "{MARKER} Entries that you add are kept.\n{}",
        to_yaml(&kustomization)
    )
}

/// Has the kustomization list the files that are `wanted`, and no longer those that `update`
/// removes.
pub(super) fn update(
    existing: &[Source],
    wanted: &BTreeSet<String>,
    update: &mut FolderUpdate,
    report: &mut Report,
) {
    let Some((position, file)) = existing
        .iter()
        .enumerate()
        .find(|(_, file)| NAMES.contains(&file.name()))
    else {
        if !wanted.is_empty() {
            let resources = with_other_manifests(existing, wanted, &update.remove, report);
            update.write.insert(NAMES[0].into(), fresh(&resources));
        }
        return;
    };
    let edited = match &report.parse(file, position)[..] {
        [] => return,
        [document] if document.is_map() => edit(file.text(), document, wanted, &update.remove),
        _ => None,
    };
    match edited {
        Some(text) if text == file.text() => {}
        Some(text) if text.lines().eq(fresh(&BTreeSet::new()).lines()) => {
            update.remove.push(file.name().into())
        }
        Some(text) => {
            update.write.insert(file.name().into(), text);
        }
        None => {
            let message =
                "the kustomization's resources cannot be changed without changing something else";
            report
                .error(Code::CannotEdit, RESOURCES, message)
                .help("write them as a list with one `- entry` a line")
                .at(Span::of_file(position));
        }
    }
}

/// Flux applies every manifest below a folder only as long as that has no kustomization. What the
/// first one does not list would be pruned.
fn with_other_manifests(
    existing: &[Source],
    wanted: &BTreeSet<String>,
    removed: &[String],
    report: &mut Report,
) -> BTreeSet<String> {
    let mut resources = wanted.clone();
    for (position, file) in existing.iter().enumerate() {
        let is_settled =
            wanted.contains(file.name()) || removed.iter().any(|name| name == file.name());
        if is_settled || !holds_manifest(file) {
            continue;
        }
        // Whether a subfolder counts as a whole or file by file is for kustomize to say.
        let finding = if file.name().contains('/') {
            let message = "a new kustomization would have Flux stop applying this, and prune it";
            report
                .error(Code::ForeignFile, Path::ROOT, message)
                .help("write a kustomization that lists what is in use, or take another folder")
        } else {
            resources.insert(file.name().into());
            let message = "the new kustomization lists this too, so that Flux goes on applying it";
            report
                .warning(Code::ForeignFile, Path::ROOT, message)
                .help("remove it from `resources` if it is not in use")
        };
        finding.at(Span::of_file(position));
    }
    resources
}

fn holds_manifest(file: &Source) -> bool {
    let documents = file.documents(0).unwrap_or_default();
    documents
        .into_iter()
        .any(|document| Manifest::new(document).api_version().is_some())
}

fn file_of(entry: &Node) -> &str {
    entry.text().unwrap_or_default().trim_start_matches("./")
}

/// What becomes of the list, entry by entry.
enum Edit<'a> {
    Keep(&'a Node),
    Remove(&'a Node),
    /// A new entry, before the existing one at this position.
    Insert(usize, &'a str),
}

fn edit(
    text: &str,
    document: &Node,
    wanted: &BTreeSet<String>,
    removed: &[String],
) -> Option<String> {
    let edits = edits_of(document.items_at(RESOURCES), wanted, removed);
    if edits.iter().all(|edit| matches!(edit, Edit::Keep(_))) {
        return Some(text.into());
    }
    let mut resources = Vec::new();
    for edit in &edits {
        match edit {
            Edit::Keep(entry) => resources.push(entry.to_value()),
            Edit::Insert(_, name) => resources.push(Value::from(*name)),
            Edit::Remove(_) => {}
        }
    }
    let mut expected = document.to_value();
    expected.put(RESOURCES, resources.clone().into());
    let expected = [expected];
    if let Some(edited) =
        line_by_line(text, document, &edits).and_then(|editor| editor.finish(&expected))
    {
        return Some(edited);
    }
    // Rewriting something that is no list would lose it.
    if document
        .at(RESOURCES)
        .is_some_and(|list| list.text().is_some() || list.is_map())
    {
        return None;
    }
    let mut editor = Editor::new(text);
    editor.rewrite_top_key(document, RESOURCES, &resources);
    editor.finish(&expected)
}

/// Each new entry goes before the first one that sorts after it, so a sorted list stays sorted.
fn edits_of<'a>(
    entries: &'a [Node],
    wanted: &'a BTreeSet<String>,
    removed: &[String],
) -> Vec<Edit<'a>> {
    let listed: BTreeSet<&str> = entries.iter().map(file_of).collect();
    let mut missing = wanted
        .iter()
        .map(String::as_str)
        .filter(|name| !listed.contains(name))
        .peekable();
    let mut edits = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        while let Some(name) = missing.next_if(|name| *name < file_of(entry)) {
            edits.push(Edit::Insert(position, name));
        }
        let is_removed = removed.iter().any(|name| name == file_of(entry));
        edits.push(if is_removed {
            Edit::Remove(entry)
        } else {
            Edit::Keep(entry)
        });
    }
    edits.extend(missing.map(|name| Edit::Insert(entries.len(), name)));
    edits
}

/// This keeps the comments in the list. It needs an entry to copy the layout from.
fn line_by_line<'a>(text: &'a str, document: &Node, edits: &[Edit<'_>]) -> Option<Editor<'a>> {
    let list = document
        .at(RESOURCES)
        .filter(|list| !list.items().is_empty())?;
    let mut editor = Editor::new(text);
    for edit in edits {
        match edit {
            Edit::Keep(_) => {}
            Edit::Remove(entry) => editor.remove_item(entry),
            Edit::Insert(position, name) => editor.insert_item(list, *position, name)?,
        }
    }
    Some(editor)
}
