//! Declares a struct whose fields are the keys of a map.

use schemars::{Schema, json_schema};
use serde_json::{Map, Value};

/// Declares a struct, and gives it a decoder, accessors, serde's traits and a JSON Schema.
///
/// ```text
/// record!(
///     /// A disk.
///     pub struct Disk {
///         /// Its size.
///         #[field(key = "size")]
///         size: Required<VolumeSize>,
///         /// Where it is mounted.
///         #[field(key = "mountPath", setter = with_mount_path, default = "/var/lib")]
///         mount_path: Optional<FreeText>,
///     }
/// );
/// ```
///
/// A caller gets `disk.size()`, `disk.mount_path()` and `disk.with_mount_path(..)`. A rule in this
/// crate reads the field itself, as in `disk.size.get()`, which is `None` for a refused value. The
/// test at the end of this file runs this example.
///
/// | In `#[field(..)]`, in this order | Meaning |
/// |---|---|
/// | `key` | The key in a document |
/// | `setter` | The name of a builder method |
/// | `default` | What applies while the field is unset. It goes into the docs and the schema; the field stays unset |
/// | `constant` | The name under which this crate can use a default that is text |
/// | `sets` | For a tool's argument, the places in a request that come from it. A finding there is shown at the argument |
///
/// | In `#[record(..)]`, on the struct | Meaning |
/// |---|---|
/// | `explain` | A function that says why a key that people expect does not exist |
/// | `shorthand` | The key that a plain scalar is short for |
macro_rules! record {
    (
        $(#[doc = $summary:literal])+
        $(#[derive($derived:ident)])?
        $(#[record(explain = $explain:path)])?
        $(#[record(shorthand = $only_key:literal)])?
        $visibility:vis struct $name:ident {$(
            $(#[doc = $doc:literal])+
            #[field(
                key = $key:literal
                $(, setter = $setter:ident)?
                $(, default = $default:expr $(, constant = $constant:ident)?)?
                $(, sets = [$($target:literal),+])?
            )]
            $field:ident: $kind:ident<$($type:ty),+>,
        )*}
    ) => {
        $(#[doc = $summary])+
        #[derive(Clone, Debug, PartialEq $(, $derived)?)]
        $visibility struct $name {
            $(pub(crate) $field: $crate::base::decode::$kind<$($type),+>,)*
        }

        #[allow(dead_code, reason = "a private record is used through its fields")]
        impl $name {
            $($($(pub(crate) const $constant: &str = $default;)?)?)*

            /// Each key in its order, with the places of a request that it sets.
            pub(crate) const KEYS: &[(&str, &[&str])] = &[$(($key, &[$($($target),+)?])),*];

            /// A record with no field set, for a constructor to fill in.
            pub(crate) fn unset() -> Self {
                Self { $($field: $crate::base::decode::Field::unset(),)* }
            }

            $($crate::base::decode::getter! {
                $(#[doc = $doc])+
                $(#[doc = concat!("\n While it is unset, `", stringify!($default), "` applies.")])?
                $field: $kind<$($type),+>
            })*

            $($crate::base::decode::setter! {
                #[doc = concat!(" Sets [`", $key, "`](Self::", stringify!($field), ").\n")]
                $(#[doc = $doc])+
                ($($setter)?) $field: $kind<$($type),+>
            })*
        }

        impl $crate::base::decode::Decode for $name {
            const OUTLINE: $crate::base::decode::Outline = $crate::base::decode::Outline::Record(&[$((
                $key,
                <<$crate::base::decode::$kind<$($type),+> as $crate::base::decode::Field>::Value
                    as $crate::base::decode::Decode>::OUTLINE,
            )),*]);

            fn decode(
                node: &$crate::base::yaml::Node,
                at: &$crate::base::yaml::At<'_>,
                decoder: &mut $crate::base::decode::Decoder,
            ) -> Option<Self> {
                $(let node = &decoder.expand_shorthand(node, $only_key);)?
                let entries = decoder.entries(node, at)?;
                decoder.unknown_keys(entries, at, &[$($key),*], None$(.or(Some($explain as _)))?);
                Some(Self {
                    $($field: $crate::base::decode::Field::decode_entry(node, $key, at, decoder),)*
                })
            }

            fn placeholder(_: &str) -> Self {
                Self::unset()
            }

            fn holds(&self, path: &str) -> bool {
                let (key, below) = match path.split_once('.') {
                    Some((key, below)) => (key, Some(below)),
                    None => (path, None),
                };
                match key {
                    $($key => $crate::base::decode::Field::holds(&self.$field, below),)*
                    _ => false,
                }
            }
        }

        impl ::serde::Serialize for $name {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use ::serde::ser::SerializeStruct;
                let length = 0 $(+ usize::from($crate::base::decode::Field::is_given(&self.$field)))*;
                let mut map = serializer.serialize_struct(stringify!($name), length)?;
                $(if $crate::base::decode::Field::is_given(&self.$field) {
                    map.serialize_field($key, &self.$field)?;
                })*
                map.end()
            }
        }

        $crate::base::decode::deserialize_by_decoding!($name);

        impl ::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut ::schemars::SchemaGenerator) -> ::schemars::Schema {
                use $crate::base::decode::{Field, FieldSchema};
                let fields = vec![$(FieldSchema {
                    key: $key,
                    is_required: <$crate::base::decode::$kind<$($type),+>>::IS_REQUIRED,
                    doc: concat!($($doc),+),
                    default: None$(.or(Some(::serde_json::Value::from($default))))?,
                    schema: generator
                        .subschema_for::<<$crate::base::decode::$kind<$($type),+> as Field>::Value>(),
                }),*];
                $crate::base::decode::object_schema(&[$($summary),+], fields)
            }
        }
    };
}

macro_rules! getter {
    ($(#[$doc:meta])+ $field:ident: Required<$type:ty>) => {
        $(#[$doc])+
        pub fn $field(&self) -> &$type {
            &self.$field.value
        }
    };
    ($(#[$doc:meta])+ $field:ident: Optional<$type:ty>) => {
        $(#[$doc])+
        pub fn $field(&self) -> Option<&$type> {
            $crate::base::decode::Field::get(&self.$field)
        }
    };
    ($(#[$doc:meta])+ $field:ident: Many<$type:ty>) => {
        $(#[$doc])+
        pub fn $field(&self) -> &[$type] {
            $crate::base::decode::Field::get(&self.$field).map_or(&[], |list| &list.items)
        }
    };
    ($(#[$doc:meta])+ $field:ident: Keyed<$key:ty, $type:ty>) => {
        $(#[$doc])+
        pub fn $field(&self) -> impl Iterator<Item = (&$key, &$type)> {
            let table = $crate::base::decode::Field::get(&self.$field);
            table.into_iter().flat_map($crate::base::decode::Table::iter)
        }
    };
}

macro_rules! setter {
    ($(#[$doc:meta])+ () $($field_without_setter:tt)*) => {};
    ($(#[$doc:meta])+ ($setter:ident) $field:ident: Many<$type:ty>) => {
        $(#[$doc])+
        #[must_use]
        pub fn $setter(mut self, $field: impl IntoIterator<Item = $type>) -> Self {
            self.$field = $crate::base::decode::List::from_iter($field).into();
            self
        }
    };
    ($(#[$doc:meta])+ ($setter:ident) $field:ident: Keyed<$key:ty, $type:ty>) => {
        $(#[$doc])+
        #[must_use]
        pub fn $setter(mut self, $field: impl IntoIterator<Item = ($key, $type)>) -> Self {
            self.$field = $crate::base::decode::Table::from_iter($field).into();
            self
        }
    };
    ($(#[$doc:meta])+ ($setter:ident) $field:ident: $required_or_optional:ident<$type:ty>) => {
        $(#[$doc])+
        #[must_use]
        pub fn $setter(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    };
}

pub(crate) use {getter, record, setter};

pub(crate) struct FieldSchema {
    pub key: &'static str,
    pub is_required: bool,
    pub doc: &'static str,
    pub default: Option<Value>,
    pub schema: Schema,
}

/// The summary of a doc comment, for a schema's description.
pub(crate) fn first_paragraph(doc_lines: &[&str]) -> String {
    let summary: String = doc_lines
        .iter()
        .copied()
        .take_while(|line| !line.is_empty())
        .collect();
    summary.trim().to_owned()
}

pub(crate) fn object_schema(doc_lines: &[&str], fields: Vec<FieldSchema>) -> Schema {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for mut field in fields {
        field
            .schema
            .insert("description".into(), field.doc.trim().into());
        if let Some(default) = field.default {
            field.schema.insert("default".into(), default);
        }
        if field.is_required {
            required.push(field.key);
        }
        properties.insert(field.key.into(), field.schema.to_value());
    }
    let mut schema = json_schema!({
        "type": "object",
        "description": first_paragraph(doc_lines),
        "additionalProperties": false,
        "properties": properties,
    });
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::base::decode::{Decoder, Dialect, Field};
    use crate::base::yaml::{At, parse_last};
    use crate::model::names::{FreeText, VolumeSize};

    record!(
        /// A disk.
        pub struct Disk {
            /// Its size.
            #[field(key = "size")]
            size: Required<VolumeSize>,
            /// Where it is mounted.
            #[field(key = "mountPath", setter = with_mount_path, default = "/var/lib")]
            mount_path: Optional<FreeText>,
        }
    );

    #[test]
    fn a_record_reports_every_fault_and_keeps_its_sound_fields() {
        let document = parse_last("{size: big, mountPath: /data, sise: 1}").unwrap();
        let mut decoder = Decoder::new(Dialect::REQUEST);
        let disk: Disk = decoder.decode(&document, &At::ROOT).unwrap();

        let findings = decoder.report.finish(&[]);
        let paths: Vec<_> = findings.iter().map(|finding| &finding.path).collect();
        assert_eq!(paths, ["size", "sise"]);
        assert_eq!(disk.size.get(), None);
        assert_eq!(disk.mount_path.text(), Some("/data"));
    }

    #[test]
    fn a_default_is_in_the_schema_and_not_in_the_value() {
        let disk: Disk = serde_json::from_value(json!({"size": "15Gi"})).unwrap();
        assert_eq!(json!(disk), json!({"size": "15Gi"}));
        let schema = schemars::schema_for!(Disk).to_value();
        assert_eq!(schema["properties"]["mountPath"]["default"], "/var/lib");
    }
}
