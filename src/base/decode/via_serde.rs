//! Implements serde's `Deserialize` with the decoder, so that both apply the same rules.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Decode, Decoder, Dialect};
use crate::base::yaml::{At, Node, Span};

/// By the time that serde hands over `password: 12.50`, it is the number 12.5. That cannot be
/// undone, so [`Dialect::SERDE`] refuses a number or boolean where text is expected.
pub(crate) fn deserialize<'de, T: Decode, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let node = Node::from_value(&Value::deserialize(deserializer)?, Span::default());
    let mut decoder = Decoder::new(Dialect::SERDE);
    match decoder.decode(&node, &At::ROOT) {
        Some(value) if !decoder.report.has_errors() => Ok(value),
        _ => Err(serde::de::Error::custom(decoder.report.finish(&[]))),
    }
}

macro_rules! deserialize_by_decoding {
    ($name:ident) => {
        impl<'de> ::serde::Deserialize<'de> for $name {
            fn deserialize<D: ::serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                $crate::base::decode::deserialize(source)
            }
        }
    };
}

pub(crate) use deserialize_by_decoding;
