//! Declares a struct whose fields are the keys of a map.

use schemars::{Schema, json_schema};
use serde::Deserialize;
use serde_json::Value;

use super::{Dialect, Read, Reader};
use crate::yaml::{At, Node, Span};

/// Each field is `name / setter ("key"): Slot<Type> = default for the schema`; setter and default are optional.
///
/// `explain` gives the reason why an expected key does not exist. `shorthand` names the key that a scalar stands for.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {$(
            $(#[doc = $doc:literal])+
            $field:ident $(/ $setter:ident)? ($key:literal): $slot:ident<$($type:ty),+> $(= $default:expr)?,
        )*}
        $(explain = $explain:expr;)?
        $(shorthand = $only:literal;)?
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        $visibility struct $name {
            $(pub(crate) $field: $crate::record::$slot<$($type),+>,)*
        }

        $crate::record::record!(@accessors $visibility $name {
            $($crate::record::accessors!($slot<$($type),+> $(#[doc = $doc])+ $field $(/ $setter)? ($key));)*
        });

        impl $crate::record::Read for $name {
            fn read(
                node: &$crate::yaml::Node,
                at: &$crate::yaml::At<'_>,
                reader: &mut $crate::record::Reader,
            ) -> Option<Self> {
                $(let node = &reader.spelt_out(node, $only);)?
                let entries = reader.entries(node, at)?;
                reader.unknown_keys(entries, at, &[$($key),*], |_key| None$(.or($explain(_key)))?);
                Some(Self { $($field: $crate::record::Slot::read_from(node, $key, at, reader),)* })
            }

            fn stand_in(_: &str) -> Self {
                Self { $($field: $crate::record::Slot::blank(),)* }
            }

            fn holds(&self, path: &str) -> bool {
                let (key, below) = path.split_once('.').map_or((path, None), |(key, below)| (key, Some(below)));
                match key {
                    $($key => $crate::record::Slot::holds(&self.$field, below),)*
                    _ => false,
                }
            }
        }

        impl ::serde::Serialize for $name {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use ::serde::ser::SerializeStruct;
                let length = 0 $(+ usize::from($crate::record::Slot::is_given(&self.$field)))*;
                let mut map = serializer.serialize_struct(stringify!($name), length)?;
                $(if $crate::record::Slot::is_given(&self.$field) {
                    map.serialize_field($key, &self.$field)?;
                })*
                map.end()
            }
        }

        $crate::record::deserialize_by_reading!($name);

        impl ::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut ::schemars::SchemaGenerator) -> ::schemars::Schema {
                use $crate::record::Slot;
                $crate::record::object_schema(vec![$((
                    $key,
                    <$crate::record::$slot<$($type),+>>::IS_REQUIRED,
                    $crate::record::describe(
                        generator.subschema_for::<<$crate::record::$slot<$($type),+> as Slot>::Value>(),
                        concat!($($doc),+),
                        None$(.or(Some(::serde_json::Value::from($default))))?,
                    ),
                )),*])
            }
        }
    };
    (@accessors $visibility:vis $name:ident { $($accessors:tt)* }) => {
        // A record of the crate's own is used through its fields.
        #[allow(dead_code)]
        impl $name { $($accessors)* }
    };
}

macro_rules! accessors {
    (Required<$type:ty> $(#[$doc:meta])+ $field:ident $(/ $setter:ident)? ($key:literal)) => {
        $(#[$doc])+
        pub fn $field(&self) -> &$type {
            &self.$field.value
        }
        $($crate::record::accessors!(@set $setter $field $key: $type => $field);)?
    };
    (Optional<$type:ty> $(#[$doc:meta])+ $field:ident $(/ $setter:ident)? ($key:literal)) => {
        $(#[$doc])+
        pub fn $field(&self) -> Option<&$type> {
            $crate::record::Slot::get(&self.$field)
        }
        $($crate::record::accessors!(@set $setter $field $key: $type => $field);)?
    };
    (Many<$type:ty> $(#[$doc:meta])+ $field:ident $(/ $setter:ident)? ($key:literal)) => {
        $(#[$doc])+
        pub fn $field(&self) -> &[$type] {
            $crate::record::Slot::get(&self.$field).map_or(&[], |list| &list.items)
        }
        $($crate::record::accessors!(
            @set $setter $field $key: impl IntoIterator<Item = $type> => $crate::record::List::from_iter($field)
        );)?
    };
    (Keyed<$by:ty, $type:ty> $(#[$doc:meta])+ $field:ident $(/ $setter:ident)? ($key:literal)) => {
        $(#[$doc])+
        pub fn $field(&self) -> impl Iterator<Item = (&$by, &$type)> {
            $crate::record::Slot::get(&self.$field).into_iter().flat_map($crate::record::Table::iter)
        }
        $($crate::record::accessors!(
            @set $setter $field $key: impl IntoIterator<Item = ($by, $type)> => $crate::record::Table::from_iter($field)
        );)?
    };
    (@set $setter:ident $field:ident $key:literal: $argument:ty => $value:expr) => {
        #[doc = concat!("Sets [`", $key, "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $setter(mut self, $field: $argument) -> Self {
            self.$field = $value.into();
            self
        }
    };
}

macro_rules! deserialize_by_reading {
    ($name:ident) => {
        impl<'de> ::serde::Deserialize<'de> for $name {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::record::deserialize(deserializer)
            }
        }
    };
}

pub(crate) use {accessors, deserialize_by_reading, record};

pub(crate) fn describe(mut schema: Schema, doc: &str, default: Option<Value>) -> Schema {
    schema.insert("description".into(), doc.trim().into());
    if let Some(default) = default {
        schema.insert("default".into(), default);
    }
    schema
}

pub(crate) fn object_schema(fields: Vec<(&str, bool, Schema)>) -> Schema {
    let required: Vec<&str> = fields.iter().filter(|(_, is_required, _)| *is_required).map(|(key, ..)| *key).collect();
    let properties: Value = fields.into_iter().map(|(key, _, schema)| (key, schema.to_value())).collect();
    let mut schema = json_schema!({"type": "object", "additionalProperties": false, "properties": properties});
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

/// Deserializes through the reader, so that serde accepts exactly what a document may hold.
pub(crate) fn deserialize<'de, T: Read, D: serde::Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let node = Node::from_value(&Value::deserialize(deserializer)?, Span::default());
    let mut reader = Reader::new(Dialect::REQUEST);
    let value = reader.read(&node, &At::ROOT).filter(|_| !reader.findings.has_errors());
    value.ok_or_else(|| serde::de::Error::custom(reader.findings.finished(&[])))
}
