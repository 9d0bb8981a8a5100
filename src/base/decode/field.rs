//! The fields of a record.
//!
//! A field remembers that its value was refused. A rule across fields then skips it, instead of
//! blaming the default for a value that was mistyped.

use serde::{Serialize, Serializer};

use super::{Decode, Decoder, InvalidValue, List, Table};
use crate::base::findings::Code;
use crate::base::yaml::{At, Node};

pub(crate) trait Field: Sized {
    type Value: Decode;
    const IS_REQUIRED: bool;

    /// Decodes the entry `key` of `map`.
    fn decode_entry(map: &Node, key: &str, parent: &At<'_>, decoder: &mut Decoder) -> Self;

    /// The field when its key was not written.
    fn unset() -> Self;

    /// The value, if it was written and is sound.
    fn get(&self) -> Option<&Self::Value>;

    /// Whether anything was written, sound or not.
    fn is_given(&self) -> bool;

    /// Whether this field was written, or with `below`, the key at that dotted path in it.
    fn holds(&self, below: Option<&str>) -> bool {
        match below {
            Some(path) => self.get().is_some_and(|value| value.holds(path)),
            None => self.is_given(),
        }
    }

    /// The value as text, if it was written and is sound.
    fn text(&self) -> Option<&str>
    where
        Self::Value: AsRef<str>,
    {
        self.get().map(AsRef::as_ref)
    }
}

fn written<'n, T: Decode>(map: &'n Node, key: &str, decoder: &Decoder) -> Option<&'n Node> {
    map.get(key)
        .filter(|node| !node.is_null() || T::decodes_null(node, &decoder.dialect))
}

/// A field that every sound record has.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Required<T> {
    /// In a record with an error this may be a placeholder, so a rule asks [`Field::get`] instead.
    pub value: T,
    is_sound: bool,
}

impl<T> From<T> for Required<T> {
    fn from(value: T) -> Self {
        Self {
            value,
            is_sound: true,
        }
    }
}

impl<T: Decode> Required<T> {
    /// For a value whose absence has been reported already.
    pub fn or_unset(value: Option<T>) -> Self {
        value.map_or_else(Self::unset, Self::from)
    }

    fn refused(as_written: &str) -> Self {
        Self {
            value: T::placeholder(as_written),
            is_sound: false,
        }
    }
}

impl<T: Decode> Field for Required<T> {
    type Value = T;
    const IS_REQUIRED: bool = true;

    fn decode_entry(map: &Node, key: &str, parent: &At<'_>, decoder: &mut Decoder) -> Self {
        let at = parent.key(key);
        let Some(node) = written::<T>(map, key, decoder) else {
            report_missing::<T>(key, &at, decoder);
            return Self::unset();
        };
        match decoder.decode::<T>(node, &at) {
            Some(value) => value.into(),
            None => Self::refused(node.text().unwrap_or_default()),
        }
    }

    fn unset() -> Self {
        Self::refused("")
    }

    fn get(&self) -> Option<&T> {
        self.is_sound.then_some(&self.value)
    }

    fn is_given(&self) -> bool {
        true
    }
}

pub(crate) fn report_missing<T: Decode>(key: &str, at: &At<'_>, decoder: &mut Decoder) {
    if !decoder.dialect.is_partial {
        let (message, help) = (format!("`{key}` is required"), format!("add `{key}`"));
        let plain = InvalidValue::new(Code::MissingKey, message, help);
        T::explain_absence(plain).report(at, &mut decoder.report);
    }
}

impl<T: Serialize> Serialize for Required<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

/// A field that may be left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Optional<T> {
    #[default]
    Unset,
    Set(T),
    /// What was written, so that a plan can start from a faulty request.
    Refused(Box<Node>),
}

/// An optional list.
pub(crate) type Many<T> = Optional<List<T>>;
/// An optional map with keys of the user's choice.
pub(crate) type Keyed<K, V> = Optional<Table<K, V>>;

impl<T> Optional<T> {
    /// What applies: `part` of the value, `default` if the field is unset, and nothing if it was
    /// refused.
    pub fn effective<'a, U>(
        &'a self,
        part: impl FnOnce(&'a T) -> Option<U>,
        default: Option<U>,
    ) -> Option<U> {
        match self {
            Self::Unset => default,
            Self::Set(value) => part(value),
            Self::Refused(_) => None,
        }
    }

    /// The same for the whole value as text.
    pub fn text_or<'a>(&'a self, default: Option<&'a str>) -> Option<&'a str>
    where
        T: AsRef<str>,
    {
        self.effective(|value| Some(value.as_ref()), default)
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Set(value) => Some(value),
            Self::Unset | Self::Refused(_) => None,
        }
    }

    /// Sets the field if there is a value, and otherwise leaves it as it is.
    pub fn update(&mut self, value: Option<T>) {
        if let Some(value) = value {
            *self = Self::Set(value);
        }
    }

    /// Becomes `other` if that was written, sound or not.
    pub fn take_over(&mut self, other: &Self)
    where
        T: Clone,
    {
        if !matches!(other, Self::Unset) {
            *self = other.clone();
        }
    }

    /// The value, unless it is the text that applies anyway.
    pub fn unless_default(value: Option<T>, default: &str) -> Self
    where
        T: AsRef<str>,
    {
        value.filter(|value| value.as_ref() != default).into()
    }
}

impl Optional<bool> {
    /// Whether it is set to `true`.
    pub fn is_on(&self) -> bool {
        *self == Self::Set(true)
    }

    /// Whether it is set to `false`. An unset field is neither on nor off.
    pub fn is_off(&self) -> bool {
        *self == Self::Set(false)
    }
}

impl<T> Many<T> {
    /// The sound items, with their positions in what was written.
    pub fn indexed(&self) -> impl Iterator<Item = (usize, &T)> {
        let list = if let Self::Set(list) = self {
            Some(list)
        } else {
            None
        };
        list.into_iter().flat_map(List::indexed)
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

impl<T: Decode> Field for Optional<T> {
    type Value = T;
    const IS_REQUIRED: bool = false;

    fn decode_entry(map: &Node, key: &str, parent: &At<'_>, decoder: &mut Decoder) -> Self {
        let Some(node) = written::<T>(map, key, decoder) else {
            return Self::Unset;
        };
        match decoder.decode(node, &parent.key(key)) {
            Some(value) => Self::Set(value),
            None => Self::Refused(Box::new(node.clone())),
        }
    }

    fn unset() -> Self {
        Self::Unset
    }

    fn get(&self) -> Option<&T> {
        match self {
            Self::Set(value) => Some(value),
            Self::Unset | Self::Refused(_) => None,
        }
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
