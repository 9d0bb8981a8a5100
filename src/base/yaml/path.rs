//! Places in a document, such as `cluster.registryMirrors["docker.io"][1]`.
//!
//! A path is a list of steps, and becomes text only when it is shown. Text becomes a path only if
//! it is a literal in this crate, so a dot in a user's key is never taken for a separator.

use std::fmt;

use serde_json::Value;

/// One step down a tree.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PathStep<'a> {
    Key(&'a str),
    Index(usize),
}

/// A [`Path`], or a literal such as `"spec.valuesFrom[0].name"`.
pub(crate) trait Steps {
    fn steps(&self) -> impl Iterator<Item = PathStep<'_>>;
}

impl Steps for &'static str {
    fn steps(&self) -> impl Iterator<Item = PathStep<'_>> {
        let parts = self.split(['.', '[']).filter(|part| !part.is_empty());
        parts.map(|part| match part.strip_suffix(']').map(str::parse) {
            Some(Ok(index)) => PathStep::Index(index),
            _ => PathStep::Key(part),
        })
    }
}

impl Steps for &Path {
    fn steps(&self) -> impl Iterator<Item = PathStep<'_>> {
        self.iter()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Path(Vec<OwnedStep>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum OwnedStep {
    Key(String),
    Index(usize),
}

impl Path {
    /// The whole document.
    pub const ROOT: Self = Self(Vec::new());

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = PathStep<'_>> {
        self.0.iter().map(|step| match step {
            OwnedStep::Key(key) => PathStep::Key(key),
            OwnedStep::Index(index) => PathStep::Index(*index),
        })
    }

    /// Its keys, without the positions in lists.
    pub fn keys(&self) -> Vec<&str> {
        let keys = self.iter().filter_map(|step| match step {
            PathStep::Key(key) => Some(key),
            PathStep::Index(_) => None,
        });
        keys.collect()
    }

    pub fn key(&self, key: &str) -> Self {
        self.iter().chain([PathStep::Key(key)]).collect()
    }

    pub fn index(&self, index: usize) -> Self {
        self.iter().chain([PathStep::Index(index)]).collect()
    }

    pub fn join(&self, rest: impl Steps) -> Self {
        self.iter().chain(rest.steps()).collect()
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is(&self, other: impl Steps) -> bool {
        self.iter().eq(other.steps())
    }

    /// Whether this is `ancestor`, or lies below it.
    pub fn starts_with(&self, ancestor: impl Steps) -> bool {
        let mut own = self.iter();
        ancestor.steps().all(|step| own.next() == Some(step))
    }

    pub fn ends_with(&self, tail: impl Steps) -> bool {
        let skipped = self.0.len().saturating_sub(tail.steps().count());
        self.iter().skip(skipped).eq(tail.steps())
    }

    /// The steps that lead here from `ancestor`.
    pub fn strip_prefix(&self, ancestor: impl Steps) -> Option<Self> {
        let mut own = self.iter();
        let is_below = ancestor.steps().all(|step| own.next() == Some(step));
        is_below.then(|| own.collect())
    }

    /// The path of the enclosing map and the key in it, if the last step is a key.
    pub fn split_key(&self) -> Option<(Self, &str)> {
        match self.0.split_last()? {
            (OwnedStep::Key(key), parent) => Some((Self(parent.to_vec()), key)),
            (OwnedStep::Index(_), _) => None,
        }
    }
}

impl<'a> FromIterator<PathStep<'a>> for Path {
    fn from_iter<I: IntoIterator<Item = PathStep<'a>>>(steps: I) -> Self {
        let owned = steps.into_iter().map(|step| match step {
            PathStep::Key(key) => OwnedStep::Key(key.to_owned()),
            PathStep::Index(index) => OwnedStep::Index(index),
        });
        Self(owned.collect())
    }
}

impl From<&'static str> for Path {
    fn from(literal: &'static str) -> Self {
        literal.steps().collect()
    }
}

impl From<&Path> for Path {
    fn from(path: &Path) -> Self {
        path.clone()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.iter().enumerate() {
            match step {
                PathStep::Index(index) => write!(f, "[{index}]")?,
                PathStep::Key(key) if !is_plain(key) => write!(f, "[{}]", Value::from(key))?,
                PathStep::Key(key) if position == 0 => f.write_str(key)?,
                PathStep::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

/// Whether a key can be shown without quotes.
fn is_plain(key: &str) -> bool {
    !key.is_empty()
        && key
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_')
}

/// The place of a value that is being read or checked.
///
/// It lives on the stack, so sound input pays nothing for it. A finding turns it into a [`Path`].
#[derive(Clone, Copy)]
pub(crate) enum At<'a> {
    Start(&'static str),
    Key(&'a At<'a>, &'a str),
    Index(&'a At<'a>, usize),
}

impl At<'_> {
    pub const ROOT: At<'static> = At::Start("");

    pub fn key<'a>(&'a self, key: &'a str) -> At<'a> {
        At::Key(self, key)
    }

    pub fn index(&self, index: usize) -> At<'_> {
        At::Index(self, index)
    }
}

impl From<&At<'_>> for Path {
    fn from(at: &At<'_>) -> Self {
        match *at {
            At::Start(literal) => literal.into(),
            At::Key(parent, key) => Self::from(parent).key(key),
            At::Index(parent, index) => Self::from(parent).index(index),
        }
    }
}

impl From<At<'_>> for Path {
    fn from(at: At<'_>) -> Self {
        Self::from(&at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_with_a_dot_is_one_step() {
        let path = Path::from("pools[0].limits").key("nvidia.com/gpu");
        assert_eq!(path.to_string(), r#"pools[0].limits["nvidia.com/gpu"]"#);
        assert!(path.starts_with("pools[0].limits"));
        assert!(!path.starts_with("pools[0].lim"));
        assert!(!path.ends_with("com/gpu"));
    }
}
