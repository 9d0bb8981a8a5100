//! The fields of a record. Each remembers a refusal, so that rules across fields skip it instead of blaming a default.

use serde::{Serialize, Serializer};

use super::{List, Read, Reader, Table};
use crate::findings::Code;
use crate::yaml::{At, Data, Node};

pub(crate) trait Slot: Sized {
    type Value: Read;
    const IS_REQUIRED: bool;

    /// Reads the entry `key` of `map`.
    fn read_from(map: &Node, key: &str, parent: &At<'_>, reader: &mut Reader) -> Self;

    fn blank() -> Self;

    /// The value, if it was written and is sound.
    fn get(&self) -> Option<&Self::Value>;

    /// Whether anything was written, sound or not.
    fn is_given(&self) -> bool;

    /// Whether this field, or the key at `below` in it, was written.
    fn holds(&self, below: Option<&str>) -> bool {
        below.map_or(self.is_given(), |path| self.get().is_some_and(|value| value.holds(path)))
    }

    fn text(&self) -> Option<&str>
    where
        Self::Value: AsRef<str>,
    {
        self.get().map(AsRef::as_ref)
    }
}

fn written<'n>(map: &'n Node, key: &str, takes_null: bool) -> Option<&'n Node> {
    map.get(key).filter(|node| !node.is_null() || (takes_null && matches!(node.data, Data::Bare(_))))
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Required<T> {
    /// A stand-in unless `is_sound`.
    pub value: T,
    is_sound: bool,
}

impl<T> From<T> for Required<T> {
    fn from(value: T) -> Self {
        Self { value, is_sound: true }
    }
}

impl<T: Read> Slot for Required<T> {
    type Value = T;
    const IS_REQUIRED: bool = true;

    fn read_from(map: &Node, key: &str, parent: &At<'_>, reader: &mut Reader) -> Self {
        let at = At::Key(parent, key);
        let Some(node) = written(map, key, T::TAKES_NULL) else {
            report_missing(key, &at, reader);
            return Self::blank();
        };
        let stand_in = || Self { value: T::stand_in(node.text().unwrap_or_default()), is_sound: false };
        reader.read(node, &at).map_or_else(stand_in, |value: T| value.into())
    }

    fn blank() -> Self {
        Self { value: T::stand_in(""), is_sound: false }
    }

    fn get(&self) -> Option<&T> {
        self.is_sound.then_some(&self.value)
    }

    fn is_given(&self) -> bool {
        true
    }
}

fn report_missing(key: &str, at: &At<'_>, reader: &mut Reader) {
    if !reader.dialect.partial {
        reader.findings.error(Code::MissingKey, at, format!("`{key}` is required")).help(format!("add `{key}`"));
    }
}

impl<T: Serialize> Serialize for Required<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Optional<T> {
    #[default]
    Unset,
    Set(T),
    /// Kept as written, so that a plan can start from a faulty request.
    Refused(Box<Node>),
}

pub(crate) type Many<T> = Optional<List<T>>;
pub(crate) type Keyed<K, V> = Optional<Table<K, V>>;

impl<T> Optional<T> {
    /// What applies: a part of the value, `default` if there is no value, nothing if it was refused.
    pub fn effective<'a, U>(&'a self, part: impl FnOnce(&'a T) -> Option<U>, default: Option<U>) -> Option<U> {
        match self {
            Self::Unset => default,
            Self::Set(value) => part(value),
            Self::Refused(_) => None,
        }
    }

    pub fn text_or<'a>(&'a self, default: Option<&'a str>) -> Option<&'a str>
    where
        T: AsRef<str>,
    {
        self.effective(|value| Some(value.as_ref()), default)
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        if let Self::Set(value) = self { Some(value) } else { None }
    }
}

impl<T> From<T> for Optional<T> {
    fn from(value: T) -> Self {
        Self::Set(value)
    }
}

impl<T> From<Option<T>> for Optional<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unset, Self::Set)
    }
}

impl<T: Read> Slot for Optional<T> {
    type Value = T;
    const IS_REQUIRED: bool = false;

    fn read_from(map: &Node, key: &str, parent: &At<'_>, reader: &mut Reader) -> Self {
        written(map, key, T::TAKES_NULL).map_or(Self::Unset, |node| {
            reader.read(node, &At::Key(parent, key)).map_or_else(|| Self::Refused(Box::new(node.clone())), Self::Set)
        })
    }

    fn blank() -> Self {
        Self::Unset
    }

    fn get(&self) -> Option<&T> {
        if let Self::Set(value) = self { Some(value) } else { None }
    }

    fn is_given(&self) -> bool {
        !matches!(self, Self::Unset)
    }
}

impl<T: Serialize> Serialize for Optional<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unset => serializer.serialize_none(),
            Self::Set(value) => value.serialize(serializer),
            Self::Refused(node) => node.to_value().serialize(serializer),
        }
    }
}
