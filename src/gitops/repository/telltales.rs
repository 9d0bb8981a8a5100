//! What the words of a text say about it, where it cannot be understood.

use std::collections::BTreeSet;

use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;
use crate::model::contract::{Key, POOL_CHART};

/// The kinds of object that can be a pool, or hold one.
const POOL_KINDS: [Kind; 3] = [Kind::HelmRelease, Kind::VultrCluster, Kind::GpuCluster];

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

/// Whether a text that cannot be parsed holds a pool's manifest.
pub(super) fn writes_pool(text: &str) -> bool {
    mentions_pool(text) && mentions_pool_kind(text)
}

/// Whether an object of one of those kinds lies inside it, as a tree or as text.
pub(super) fn embeds_pool_kind(object: &Node) -> bool {
    let is_one = |node: &&Node| match node.text() {
        Some(text) => {
            mentions_pool_kind(text) && text.contains("apiVersion") && text.contains("spec")
        }
        None => {
            let is_kind = |kind: &Kind| node.text_at("kind") == Some(kind.name());
            POOL_KINDS.iter().any(is_kind) && node.get("spec").is_some()
        }
    };
    object.descendants().iter().skip(1).any(is_one)
}

/// All that can be asked of a route that leads out of sight.
pub(super) fn speaks_of_gpus(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let words = ["gpu", "nvidia", "accelerator", "values/pool"];
    mentions_pool(text) || words.iter().any(|word| lower.contains(word))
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

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    /// Whether it has this name, whole or beside a variable.
    pub fn has(&self, name: &str) -> bool {
        self.words().any(|word| {
            word == name
                || (word.starts_with('-') && name.ends_with(word))
                || (word.ends_with('-') && name.starts_with(word))
        })
    }
}
