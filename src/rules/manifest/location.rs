//! Where a file or folder lies in a repository.

use std::fmt;

/// A path with `/` between its steps, and without `.`. Only its first steps can be `..`.
///
/// It is only a name: nothing is looked up on a disk. The empty path is the current folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Location(String);

impl Location {
    pub fn new(path: &str) -> Self {
        Self::verbatim(&path.replace('\\', "/"))
    }

    /// A path in which a backslash is part of a name, as it is in a kustomization on Linux.
    pub fn verbatim(path: &str) -> Self {
        let start = if path.starts_with('/') { "/" } else { "" };
        Self(start.into()).join(path)
    }

    /// Follows a relative path from this folder.
    pub fn join(&self, path: &str) -> Self {
        let mut joined = self.clone();
        for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
            if step == ".."
                && let Some(parent) = joined.parent()
            {
                joined = parent;
                continue;
            }
            if !joined.name().is_empty() {
                joined.0.push('/');
            }
            joined.0.push_str(step);
        }
        joined
    }

    /// `None` at the top, and where the name does not tell.
    pub fn parent(&self) -> Option<Self> {
        if matches!(self.name(), "" | "..") {
            return None;
        }
        let end = self.0.rfind('/').map_or(0, |slash| slash.max(1));
        Some(Self(self.0[..end].into()))
    }

    /// The folder that holds this file.
    pub fn folder(&self) -> Self {
        self.parent().unwrap_or_default()
    }

    /// Itself, and then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// The last step.
    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    pub fn steps(&self) -> impl Iterator<Item = &str> {
        self.0.split('/').filter(|step| !step.is_empty())
    }

    /// The text with which every location below this folder starts.
    pub fn prefix(&self) -> String {
        match self.0.as_str() {
            "" | "/" => self.0.clone(),
            path => format!("{path}/"),
        }
    }

    /// Sorts just before every location below this folder.
    pub fn first_below(&self) -> Self {
        Self(self.prefix())
    }

    /// Whether this is `folder`, or lies below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        let rest = match folder.0.as_str() {
            "" | "/" => Some(self.0.trim_start_matches('/')),
            _ if self == folder => Some(""),
            start => self
                .0
                .strip_prefix(start)
                .and_then(|rest| rest.strip_prefix('/')),
        };
        rest.is_some_and(|rest| rest != ".." && !rest.starts_with("../"))
    }

    /// How deep the nearest common ancestor lies.
    pub fn shared_steps(&self, other: &Self) -> usize {
        let pairs = self.steps().zip(other.steps());
        pairs.take_while(|(own, others)| own == others).count()
    }

    pub fn common_ancestor(&self, other: &Self) -> Self {
        let mut ancestors = self.ancestors();
        ancestors
            .find(|ancestor| other.is_within(ancestor))
            .unwrap_or_default()
    }

    /// The way here from `folder`.
    pub fn relative_to(&self, folder: &Self) -> Self {
        let shared = self.shared_steps(folder);
        let up = folder.steps().skip(shared).map(|_| "..");
        let steps: Vec<&str> = up.chain(self.steps().skip(shared)).collect();
        Self(steps.join("/"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_empty() { "." } else { &self.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_followed_without_a_disk() {
        let cases = [
            ("./a/b/", "../c/./d", "a/c/d"),
            ("a", "../../b", "../b"),
            ("/a", "..", "/"),
            ("/", "a", "/a"),
            ("a\\b", "..", "a"),
        ];
        for (folder, path, joined) in cases {
            let folder = Location::new(folder);
            assert_eq!(folder.join(path).as_str(), joined);
            let way = Location::new(joined).relative_to(&folder);
            assert_eq!(folder.join(way.as_str()).as_str(), joined);
        }
        assert!(Location::new("a/b").is_within(&Location::new(".")));
        assert!(!Location::new("../b").is_within(&Location::new(".")));
        assert!(!Location::new("ab").is_within(&Location::new("a")));
    }
}
