//! What a chart's own files say about it, where a render without a cluster cannot show that.

use std::collections::BTreeMap;

use crate::base::findings::quoted;
use crate::base::yaml::Source;
use crate::rules::manifest::Fingerprint;

/// What is known of one chart's files.
#[derive(Clone)]
pub(super) struct ChartSources {
    /// Why it may render other objects under Flux.
    hidden_input: Option<String>,
    /// Helm installs these without rendering them.
    definitions: BTreeMap<String, Fingerprint>,
}

impl ChartSources {
    pub fn of(files: &[Source]) -> Self {
        let (definitions, others): (Vec<&Source>, Vec<&Source>) =
            files.iter().partition(|file| is_definition(file.name()));
        let with_print = |file: &Source| (file.name().into(), Fingerprint::of(file.bytes()));
        Self {
            hidden_input: others.into_iter().find_map(hidden_input_of),
            definitions: definitions.into_iter().map(with_print).collect(),
        }
    }

    /// Why two equal renders need not mean that an upgrade to `new` changes nothing.
    pub fn doubt_about_upgrade_to(&self, new: &Self) -> Option<String> {
        let mut definitions = new.definitions.iter();
        let changed = definitions.find(|(name, it)| self.definitions.get(*name) != Some(it));
        let changed = changed.map(|(name, _)| {
            format!(
                "its chart's {} is new or differs, and is not rendered",
                quoted(name)
            )
        });
        let hidden_input = new.hidden_input.as_ref().or(self.hidden_input.as_ref());
        hidden_input.cloned().or(changed)
    }
}

/// It lies in `crds/` of the chart or of a subchart.
fn is_definition(name: &str) -> bool {
    let mut folders = name.split('/');
    while let Some(folder) = folders.next() {
        if folder != "charts" {
            return folder == "crds";
        }
        folders.next();
    }
    false
}

/// Any file but the notes may reach an object, through `tpl`.
fn hidden_input_of(file: &Source) -> Option<String> {
    let name = file.name();
    if [".md", ".md.gotmpl", "NOTES.txt"]
        .iter()
        .any(|it| name.ends_with(it))
    {
        return None;
    }
    if name.starts_with("charts/") && name.ends_with(".tgz") {
        return Some(format!("the subchart {} was not unpacked", quoted(name)));
    }
    let used = used_in_template(&file.searchable_text())?;
    Some(format!(
        "its chart's {} uses `{used}`, which gives something else under Flux",
        quoted(name)
    ))
}

/// The first thing that a template takes from the cluster or from the release's history.
fn used_in_template(mut text: &str) -> Option<&'static str> {
    while let Some((_, rest)) = text.split_once("{{") {
        text = rest;
        if let Some(comment) = rest.trim_start_matches(['-', ' ']).strip_prefix("/*") {
            text = comment.split_once("*/").map_or("", |(_, rest)| rest);
            continue;
        }
        while !text.is_empty() && !text.starts_with("}}") {
            let token;
            (token, text) = text.split_at(token_length(text));
            if let Some(used) = used_by_token(token) {
                return Some(used);
            }
        }
    }
    None
}

/// A token is a text in quotes, a name with its fields, or else one character.
fn token_length(text: &str) -> usize {
    let is_in_name = |c: char| c.is_alphanumeric() || "$._".contains(c);
    let mut characters = text.char_indices();
    let end = match characters.next() {
        Some((_, quote @ ('"' | '`' | '\''))) => {
            let mut is_escaped = false;
            let closing = characters.find(|(_, c)| {
                let closes = *c == quote && !is_escaped;
                is_escaped = *c == '\\' && quote != '`' && !is_escaped;
                closes
            });
            closing.map(|(position, _)| position + 1)
        }
        Some((_, first)) if is_in_name(first) => text.find(|c| !is_in_name(c)),
        first => first.map(|(_, c)| c.len_utf8()),
    };
    end.unwrap_or(text.len())
}

fn used_by_token(token: &str) -> Option<&'static str> {
    let is_quoted = token.starts_with(['"', '`']);
    // A text may be a key for `index`, or a template for `tpl`.
    let names = |field: &str| match is_quoted {
        true if token.contains("{{") => token.contains(field),
        true => token.trim_matches(['"', '`']) == field,
        false => !token.contains(".Values.") && token.split('.').skip(1).any(|it| it == field),
    };
    if token == "lookup" || (token.contains("{{") && names("lookup")) {
        Some("lookup")
    } else if names("Capabilities") {
        Some(".Capabilities")
    } else {
        names("Revision").then_some(".Release.Revision")
    }
}
