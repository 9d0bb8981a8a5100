//! Amounts of a resource, and sizes of volumes.

use std::str::FromStr;
use std::sync::Arc;

use super::syntax::{Validity, is_digits};
use crate::base::decode::{Decode, Decoder, InvalidValue, Outline, text_traits, text_type};
use crate::base::findings::{Code, quoted};
use crate::base::yaml::{At, Data, Node};

pub(crate) const GIB: f64 = (1u64 << 30) as f64;

/// A Kubernetes quantity of zero or more, such as `64`, `500m` or `512Gi`. It is written as text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quantity(Arc<str>);

impl Quantity {
    /// The text itself.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn whole(number: u32) -> Self {
        Self(number.to_string().into())
    }

    pub(crate) fn amount(&self) -> f64 {
        amount(&self.0).unwrap_or_default()
    }
}

fn amount(text: &str) -> Option<f64> {
    let (number, suffix) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len()),
    );
    let factor = match suffix {
        "" => 1.0,
        "m" => 0.001,
        _ if let Some(letter) = suffix.strip_suffix('i') => 1024f64.powi(power("KMGTPE", letter)?),
        _ if let Some(power) = power("kMGTPE", suffix) => 1000f64.powi(power),
        _ => 10f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    let amount = number.parse::<f64>().ok()? * factor;
    amount.is_finite().then_some(amount)
}

/// The position of `prefix` among the one-letter `prefixes`, counted from 1.
fn power(prefixes: &str, prefix: &str) -> Option<i32> {
    let index = prefixes.find(prefix)?;
    (prefix.len() == 1).then_some(index as i32 + 1)
}

impl FromStr for Quantity {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Validity<Self> {
        let invalid = || {
            InvalidValue::not_a(
                text,
                "a quantity of zero or more",
                "write it like `64` or `512Gi`",
            )
        };
        amount(text).map(|_| Self(text.into())).ok_or_else(invalid)
    }
}

impl Decode for Quantity {
    const OUTLINE: Outline = Outline::Plain;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        // Kubernetes takes a whole number for a quantity too.
        let text = match &node.data {
            Data::Bare(text) if is_digits(text) && !text.starts_with('0') => text.clone(),
            _ => decoder.numeric_text(node, at)?,
        };
        decoder.accept(text.parse(), node, at)
    }

    fn placeholder(as_written: &str) -> Self {
        Self(as_written.into())
    }
}

text_traits!(Quantity, {"pattern": "^([0-9]+\\.?[0-9]*|\\.[0-9]+)(m|[kMGTPE]|[KMGTPE]i|[eE][-+]?[0-9]+)?$"});

text_type! {
    /// An EBS volume's size as Karpenter takes it: a whole number of `Gi`, `G`, `Ti` or `T`, up to
    /// `59000Gi`.
    pub struct VolumeSize;
    check = volume_size;
    schema = {"pattern": "^[1-9][0-9]*(Gi|G|Ti|T)$"};
}

fn volume_size(text: &str) -> Validity {
    let units = [("Gi", 59_000), ("G", 64_000), ("Ti", 58), ("T", 64)];
    let split = units
        .iter()
        .find_map(|(unit, most)| Some((text.strip_suffix(unit)?, *most)));
    match split.filter(|(number, _)| is_digits(number) && !number.starts_with('0')) {
        Some((number, most)) if number.parse::<u32>().is_ok_and(|number| number <= most) => Ok(()),
        Some(_) => Err(InvalidValue::new(
            Code::OutOfRange,
            format!("{} is too large", quoted(text)),
            "write at most `59000Gi`",
        )),
        None => Err(InvalidValue::not_a(
            text,
            "a volume size",
            "write a whole number of `Gi`, `G`, `Ti` or `T`, such as `200Gi`",
        )),
    }
}

impl VolumeSize {
    pub(crate) fn gib(&self) -> f64 {
        amount(&self.0).unwrap_or_default() / GIB
    }

    /// The pattern in Karpenter's CRD has holes: it lacks 18, 19, 28, 29, 38, 39, 48 and 49 `Ti`.
    pub(crate) fn is_refused_by_crd(&self) -> bool {
        matches!(self.0.as_bytes(), [b'1'..=b'4', b'8' | b'9', b'T', b'i'])
    }
}
