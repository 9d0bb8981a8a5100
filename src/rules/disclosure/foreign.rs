//! Shows what another program has said about an input, less that input's masked values.

use std::collections::BTreeSet;

use super::Document;
use super::pieces::{Piece, Visibility, pieces_in, pieces_of};
use super::text_set::TextSet;
use crate::base::findings::{printable, redact};
use crate::base::kubernetes::{flux, labels};
use crate::base::yaml::{Node, Source};
use crate::rules::manifest::{FoundRelease, Manifest, from_base64};

/// Go's YAML reader quotes this many characters of a long value, and then `...`.
const QUOTED_BY_GO: usize = 7;

/// The masked values of an input, in each form in which a program may quote them.
pub(crate) struct MaskedValues(TextSet);

impl MaskedValues {
    pub fn of_objects<'a>(objects: impl IntoIterator<Item = &'a Manifest>) -> Self {
        Self::of_trees(&Vec::from_iter(objects.into_iter().map(without_records)))
    }

    /// With the merged values, which have each value of a Secret by itself.
    pub fn of_releases(releases: &[&FoundRelease]) -> Self {
        let objects = releases.iter().flat_map(|release| release.objects());
        let mut trees: Vec<_> = objects.map(without_records).collect();
        trees.extend(
            releases
                .iter()
                .map(|release| (Document::Values, release.values.clone())),
        );
        Self::of_trees(&trees)
    }

    fn of_trees(trees: &[(Document, Node)]) -> Self {
        Self::of(
            &pieces_of(trees.iter().map(|(kind, tree)| (*kind, tree))),
            &[],
        )
    }

    /// Of a file that does not parse, nothing is known to be harmless.
    pub fn of_files<'a>(files: impl IntoIterator<Item = &'a Source>) -> Self {
        let (mut pieces, mut unparsed) = (Vec::new(), Vec::new());
        for file in files {
            // Any file of lines reads as one long text.
            match pieces_in(file).filter(|pieces| pieces.len() > 1) {
                Some(more) => pieces.extend(more),
                None => unparsed.push(file),
            }
        }
        Self::of(&pieces, &unparsed)
    }

    fn of(pieces: &[Piece], unparsed: &[&Source]) -> Self {
        let (shown, masked): (Vec<_>, Vec<_>) = pieces
            .iter()
            .partition(|piece| piece.visibility == Visibility::Shown);
        let mut forms = BTreeSet::new();
        for piece in masked {
            add_forms(&piece.text, &mut forms);
            add_forms(&from_base64(&piece.text).unwrap_or_default(), &mut forms);
        }
        for file in unparsed {
            add_forms(&file.searchable_text(), &mut forms);
        }
        // Hiding what is shown elsewhere would only cost the message its names.
        for piece in shown {
            forms.remove(&*piece.text);
        }
        Self(TextSet(forms))
    }

    /// The message on one line, without these values and without any login in a URL.
    pub fn removed_from(&self, message: &str) -> String {
        // The logins go first, since a value that is taken out of one could leave it unrecognised.
        let words: Vec<_> = message.split_whitespace().map(without_login).collect();
        printable(&self.0.removed_from(&words.join(" "))).into()
    }

    /// The same for what a template has written. It may have encoded a value, as containerd's
    /// `auth` has a user and a password in base64.
    pub fn removed_from_rendered(&self, text: &str) -> String {
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/".contains(c);
        let mut shown = String::new();
        for piece in text.split_inclusive(|c| !is_base64(c)) {
            let run = piece.trim_end_matches(|c| !is_base64(c));
            let hides_value = from_base64(&format!("{run:=<0$}", run.len().next_multiple_of(4)))
                .is_some_and(|decoded| self.is_any_in(&decoded));
            shown += if hides_value { redact::REDACTED } else { run };
            shown += &piece[run.len()..];
        }
        self.removed_from(&shown)
    }

    fn is_any_in(&self, text: &str) -> bool {
        self.removed_from(text).contains(redact::REDACTED)
    }
}

/// What the server and the controllers record is no input. A status holds the very message that is
/// to be shown, and `managedFields` name every field, in words that any message has too.
fn without_records(object: &Manifest) -> (Document, Node) {
    const RECORDS: [&str; 11] = [
        "creationTimestamp",
        "deletionTimestamp",
        "finalizers",
        "generation",
        "managedFields",
        "resourceVersion",
        "uid",
        flux::REQUESTED_AT,
        flux::RESET_AT,
        labels::REPLACING,
        labels::ROTATION,
    ];
    let metadata = object.node.get(Manifest::METADATA);
    let metadata = metadata.map(|it| it.filtered(&|entry| !RECORDS.contains(&&*entry.key)));
    let rest = object
        .node
        .with_keys(|key| ![Manifest::METADATA, "status"].contains(&key));
    let tree = match metadata {
        Some(metadata) => rest.merged(&metadata.nested_under(Manifest::METADATA)),
        None => rest,
    };
    (Document::of(object), tree)
}

/// A login has a scheme or a password before its `@`. So `gpu-node-pool@0.8.0` is none.
fn without_login(word: &str) -> String {
    let before_host = word.rsplit_once('@').map(|(before, _)| before);
    if word.contains("://") || before_host.is_some_and(|it| it.contains(':')) {
        redact::url(word).into()
    } else {
        word.into()
    }
}

/// Adds a value, and the parts of it that a program may have read by themselves.
fn add_forms(value: &str, forms: &mut BTreeSet<String>) {
    let is_separator = |c: char| "\n=:,@&#\"'`\\{}[]".contains(c);
    // What stands before a colon is a key or a user, and the whole value is added anyway.
    let parts = value.split_inclusive(is_separator);
    let parts = parts.filter(|part| !part.ends_with(':'));
    let parts = parts.map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()));
    let assigned = value
        .split('=')
        .skip(1)
        .filter_map(|it| it.split_whitespace().next());
    for form in parts.chain(assigned).chain([value]) {
        let form = form.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = form.char_indices().nth(QUOTED_BY_GO) {
            forms.insert(format!("{}...", &form[..end]));
        }
        forms.insert(form);
    }
}
