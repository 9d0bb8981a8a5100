//! Which files and commands differ between two bootstraps, line by line.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::findings::counted;
use crate::base::yaml::{Path, to_yaml};
use crate::gitops::plan::BootstrapChange;
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{BootFile, Difference, KubeadmConfigView, differences};

/// A comparison takes time and memory by the square of this.
const MOST_LINES_COMPARED: usize = 4000;
const MOST_LINES_SHOWN: usize = 60;
const LONGEST_LINE: usize = 400;

pub(super) fn bootstrap_changes(
    old: &KubeadmConfigView,
    new: &KubeadmConfigView,
    masked: &MaskedValues,
) -> Vec<BootstrapChange> {
    let change = |part: String, before: Vec<String>, after: Vec<String>| BootstrapChange {
        part: masked.removed_from_rendered(&part),
        lines: changed_lines(&before, &after, masked),
    };
    let mut changes = Vec::new();
    let paths: BTreeSet<&str> = old.files().chain(new.files()).map(BootFile::path).collect();
    for path in paths {
        let [before, after] = [old, new].map(|it| {
            let with_path = it.files().filter(|file| file.path() == path);
            with_path.collect::<Vec<_>>()
        });
        if before != after {
            let part = format!("file {path}");
            changes.push(change(part, file_lines(&before), file_lines(&after)));
        }
    }
    let have_files_changed = !changes.is_empty();
    let [before, after] =
        [old, new].map(|object| object.node.with_keys(|key| key == KubeadmConfigView::SPEC));
    for Difference { path, old, new } in differences(&before.to_value(), &after.to_value()) {
        if !path.is(KubeadmConfigView::FILES) {
            let part = path.iter().skip(1).collect::<Path>().to_string();
            changes.push(change(part, value_lines(old), value_lines(new)));
        } else if !have_files_changed {
            changes.push(change("the list of files".into(), Vec::new(), Vec::new()));
        }
    }
    changes
}

fn file_lines(files: &[BootFile<'_>]) -> Vec<String> {
    let mut lines = Vec::new();
    for file in files {
        let attributes = file.attributes();
        let attributes = attributes.entries().iter();
        lines.extend(attributes.map(|it| format!("({}: {})", it.key, it.value.to_value())));
        let text = file
            .text()
            .unwrap_or_else(|| "(compressed, or no text)".into());
        lines.extend(text.lines().map(String::from));
    }
    lines
}

/// A text or a list of commands stays as it is, and anything else is shown as YAML.
fn value_lines(value: Option<Value>) -> Vec<String> {
    let text = match value {
        None => String::new(),
        Some(Value::String(text)) => text,
        Some(Value::Array(items)) if items.iter().all(Value::is_string) => {
            Vec::from_iter(items.iter().filter_map(Value::as_str)).join("\n")
        }
        Some(other) => to_yaml(&other),
    };
    text.lines().map(String::from).collect()
}

/// Lines are masked after they are compared, so that a new password still shows as a change.
fn changed_lines(before: &[String], after: &[String], masked: &MaskedValues) -> Vec<String> {
    if before.len() + after.len() > MOST_LINES_COMPARED {
        return vec!["(too long to compare)".into()];
    }
    let changed = diff::slice(before, after)
        .into_iter()
        .filter_map(|line| match line {
            diff::Result::Left(removed) => Some(('-', removed)),
            diff::Result::Right(added) => Some(('+', added)),
            diff::Result::Both(..) => None,
        });
    let changed: Vec<(char, &String)> = changed.collect();
    let show = |(sign, line): &(char, &String)| {
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        let shown = format!("{sign} {indent}{}", masked.removed_from_rendered(line));
        shortened(shown)
    };
    let mut lines: Vec<String> = changed.iter().take(MOST_LINES_SHOWN).map(show).collect();
    if changed.len() > lines.len() {
        let more = counted(changed.len() - lines.len(), "more line");
        lines.push(format!("({more})"));
    }
    lines
}

pub(super) fn shortened(text: String) -> String {
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
