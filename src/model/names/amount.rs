//! Plain numbers that may have a fraction.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;

use crate::base::decode::{Decode, Decoder, InvalidValue, Outline, deserialize_by_decoding};
use crate::base::yaml::{At, Node};

const LARGEST: f64 = 1_000_000.0;

/// A number from zero to a million, such as a price or a model's size in GiB.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::names::Amount;
///
/// assert_eq!("2.5".parse::<Amount>()?.get(), 2.5);
/// assert!(Amount::new(f64::NAN).is_err());
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(transparent)]
pub struct Amount(f64);

impl Amount {
    /// Checks the bounds.
    pub fn new(value: f64) -> Result<Self, InvalidValue> {
        value.to_string().parse()
    }

    /// The number itself.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl FromStr for Amount {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text.parse::<f64>() {
            Ok(value) if value.is_sign_positive() && value <= LARGEST => Ok(Self(value)),
            _ => Err(InvalidValue::not_a(
                text,
                "a number from 0 to a million",
                "write it like `2.5`, with a point and without a unit",
            )),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Decode for Amount {
    const OUTLINE: Outline = Outline::Plain;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        match node.text() {
            Some(text) => decoder.accept(text.parse(), node, at),
            None => decoder.wrong_type(node, at, "a number", "write it like `2.5`"),
        }
    }

    fn placeholder(_: &str) -> Self {
        Self(0.0)
    }
}

deserialize_by_decoding!(Amount);

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": 0, "maximum": LARGEST})
    }
}
