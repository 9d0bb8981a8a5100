//! Paths such as `cluster.registryMirrors["docker.io"][1]`: writing them, and following them.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;

/// The path of a value being read. It lives on the stack and becomes text only for a finding.
#[derive(Clone, Copy)]
pub(crate) enum At<'a> {
    Path(&'a str),
    Key(&'a At<'a>, &'a str),
    Index(&'a At<'a>, usize),
}

impl At<'_> {
    pub const ROOT: At<'static> = At::Path("");
}

impl fmt::Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            At::Path(path) => f.write_str(path),
            At::Key(parent, key) => f.write_str(&child_path(&parent.to_string(), key)),
            At::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

pub(crate) fn child_path(parent: &str, key: &str) -> String {
    if key.is_empty() || !key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_') {
        format!("{parent}[{}]", Value::from(key))
    } else if parent.is_empty() {
        key.to_owned()
    } else {
        format!("{parent}.{key}")
    }
}

/// Whether `path` is `ancestor` or lies below it.
pub(crate) fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

pub(super) enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

pub(super) fn steps(mut path: &str) -> impl Iterator<Item = Step<'_>> {
    std::iter::from_fn(move || {
        path = path.strip_prefix('.').unwrap_or(path);
        let (step, rest) = match path.strip_prefix('[') {
            Some(inner) if inner.starts_with('"') => {
                let mut keys = serde_json::Deserializer::from_str(inner).into_iter::<String>();
                let key = keys.next()?.ok()?;
                (Step::Key(key.into()), inner.get(keys.byte_offset() + 1..)?)
            }
            Some(inner) => {
                let (index, rest) = inner.split_once(']')?;
                (Step::Index(index.parse().ok()?), rest)
            }
            None if path.is_empty() => return None,
            None => {
                let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
                (Step::Key(key.into()), rest)
            }
        };
        path = rest;
        Some(step)
    })
}

/// Follows paths through JSON whose shape others decide.
pub(crate) trait Lookup {
    /// The value at `path`, unless it is null.
    fn at(&self, path: &str) -> Option<&Value>;

    /// Sets `path`, making maps on the way.
    fn put(&mut self, path: &str, value: Value);

    /// Removes the key at `path`, and the maps that this leaves empty.
    fn take_at(&mut self, path: &str) -> Option<Value>;

    fn text_at(&self, path: &str) -> Option<&str> {
        self.at(path)?.as_str()
    }

    fn items_at(&self, path: &str) -> &[Value] {
        self.at(path).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn is_on(&self, path: &str) -> bool {
        self.at(path) == Some(&Value::Bool(true))
    }
}

impl Lookup for Value {
    fn at(&self, path: &str) -> Option<&Value> {
        let found = steps(path).try_fold(self, |value, step| match step {
            Step::Key(key) => value.get(&*key),
            Step::Index(index) => value.get(index),
        });
        found.filter(|value| !value.is_null())
    }

    fn put(&mut self, path: &str, value: Value) {
        let place = steps(path).try_fold(self, |parent, step| match step {
            Step::Index(index) => parent.get_mut(index),
            Step::Key(key) => {
                if !parent.is_object() {
                    *parent = Value::Object(serde_json::Map::new());
                }
                parent.as_object_mut().map(|map| map.entry(key).or_insert(Value::Null))
            }
        });
        if let Some(place) = place {
            *place = value;
        }
    }

    fn take_at(&mut self, path: &str) -> Option<Value> {
        take(self, &steps(path).collect::<Vec<_>>())
    }
}

fn take(value: &mut Value, path: &[Step<'_>]) -> Option<Value> {
    match path.split_first()? {
        (Step::Index(index), rest) => take(value.get_mut(index)?, rest),
        (Step::Key(key), []) => value.as_object_mut()?.remove(&**key),
        (Step::Key(key), rest) => {
            let map = value.as_object_mut()?;
            let child = map.get_mut(&**key)?;
            let taken = take(child, rest)?;
            if child.as_object().is_some_and(serde_json::Map::is_empty) {
                map.remove(&**key);
            }
            Some(taken)
        }
    }
}
