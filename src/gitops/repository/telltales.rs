//! What the words of a text say about it, where it cannot be understood.

use std::collections::BTreeSet;

use crate::base::kubernetes::Kind;
use crate::model::contract::{Key, POOL_CHART};

/// The kinds of object that can be a pool, or hold one.
pub(super) const POOL_KINDS: [Kind; 2] = [Kind::HelmRelease, Kind::VultrCluster];

pub(super) fn mentions_pool_kind(text: &str) -> bool {
    POOL_KINDS.iter().any(|kind| text.contains(kind.name()))
}

/// Whether it has a word that hardly anything but a pool has.
pub(super) fn mentions_pool(text: &str) -> bool {
    let telltales = [
        POOL_CHART,
        Key::MachineImage.name(),
        Kind::VultrCluster.name(),
    ];
    telltales.iter().any(|word| text.contains(word))
}

/// The same with less proof, for what changes objects that lie in another repository.
pub(super) fn hints_at_pool(text: &str) -> bool {
    mentions_pool(text)
        || ["gpu", "nvidia", "values/pool"]
            .iter()
            .any(|word| text.contains(word))
}

/// Whether it has a word by which kustomize can be told to leave an object out.
pub(super) fn may_drop_objects(text: &str) -> bool {
    text.contains("$patch") || text.contains("local-config")
}

pub(super) fn seems_a_request(text: &str) -> bool {
    text.contains("controlPlaneVersion") && text.contains("pools")
}

pub(super) fn mentions_group_of(kind: Kind, text: &str) -> bool {
    kind.group().is_some_and(|group| text.contains(group))
}

/// Whatever in the text could be an object's name, or the part of one beside a variable.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_');
    let words = text.split(move |c| !is_in_name(c));
    words.filter(|word| word.contains(|c: char| c.is_ascii_alphanumeric()))
}

/// Whether two names are equal, or may be once the variables in them are filled in.
pub(crate) fn may_be_same(one: &str, other: &str) -> bool {
    let ends = |name| {
        let start = str::split_once(name, "${")?.0;
        Some((start, str::rsplit_once(name, '}')?.1))
    };
    match (ends(one), ends(other)) {
        (None, None) => one == other,
        (own, others) => {
            let (start, end) = own.unwrap_or((one, one));
            let (other_start, other_end) = others.unwrap_or((other, other));
            (start.starts_with(other_start) || other_start.starts_with(start))
                && (end.ends_with(other_end) || other_end.ends_with(end))
        }
    }
}

/// The names that a text may refer to.
#[derive(Clone, Default)]
pub(crate) struct Mentions {
    words: BTreeSet<String>,
}

impl Mentions {
    pub fn add(&mut self, text: &str) {
        self.words.extend(words(text).map(String::from));
    }

    /// Leaves out a name that needs no looking for elsewhere.
    pub fn forget(&mut self, name: &str) {
        for word in words(name) {
            self.words.remove(word);
        }
    }

    /// Those of the names that it has, whole or beside a variable.
    pub fn among<'a>(&self, names: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        for word in &self.words {
            if word.starts_with('-') {
                found.extend(names.iter().filter(|name| name.ends_with(word)));
            } else if word.ends_with('-') {
                found.extend(names.iter().filter(|name| name.starts_with(word)));
            } else {
                found.extend(names.get(word.as_str()));
            }
        }
        found
    }
}
