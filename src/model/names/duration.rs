//! Durations as Flux and Karpenter take them.

use super::syntax::{Validity, is_digits};
use crate::base::decode::{InvalidValue, text_type};
use crate::base::findings::{Code, quoted};

/// A year. Go's durations overflow after 292 years, and one that does breaks `flux get` for the
/// whole namespace.
const LONGEST_SECONDS: f64 = 8760.0 * 3600.0;

text_type! {
    /// A duration as Flux takes it, such as `10m` or `1h30m`: more than zero, and at most a year.
    pub struct Interval;
    check = interval;
    schema = {"pattern": "^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$"};
}

text_type! {
    /// A duration as Karpenter takes it, in whole `s`, `m` and `h`, or `Never`.
    pub struct ConsolidateAfter;
    check = consolidate_after;
    schema = {"pattern": "^(([0-9]+[smh])+|Never)$"};
}

/// `ms` comes before `m`, which is its prefix.
const UNITS: [(&str, f64); 4] = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

fn seconds(mut text: &str) -> Option<f64> {
    let mut total = 0.0;
    loop {
        let (number, rest) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
        let (unit, factor) = UNITS.iter().find(|(unit, _)| rest.starts_with(unit))?;
        if !number.splitn(2, '.').all(is_digits) {
            return None;
        }
        total += number.parse::<f64>().ok()? * factor;
        text = &rest[unit.len()..];
        if text.is_empty() {
            return Some(total);
        }
    }
}

/// Whether it has the form that Flux's API takes, however long it is.
pub(crate) fn is_duration(text: &str) -> bool {
    seconds(text).is_some()
}

fn within_a_year(text: &str, seconds: f64) -> Validity {
    if seconds <= LONGEST_SECONDS {
        return Ok(());
    }
    Err(InvalidValue::new(
        Code::OutOfRange,
        format!("{} is more than a year", quoted(text)),
        "write at most `8760h`",
    ))
}

fn interval(text: &str) -> Validity {
    match seconds(text) {
        Some(0.0) => Err(InvalidValue::new(
            Code::OutOfRange,
            "the duration is zero",
            "write it like `10m`",
        )),
        Some(seconds) => within_a_year(text, seconds),
        None => Err(InvalidValue::not_a(
            text,
            "a duration",
            "use the units `ms`, `s`, `m` and `h`, as in `1h30m`",
        )),
    }
}

fn consolidate_after(text: &str) -> Validity {
    let is_in_whole_units = !text.contains('.') && !text.contains("ms");
    match seconds(text) {
        Some(seconds) if is_in_whole_units => within_a_year(text, seconds),
        None if text == "Never" => Ok(()),
        _ => Err(InvalidValue::not_a(
            text,
            "a duration",
            "use whole `s`, `m` and `h`, as in `1h30m`, or `Never`",
        )),
    }
}

impl Interval {
    /// The length of time.
    pub fn to_duration(&self) -> std::time::Duration {
        seconds(&self.0)
            .and_then(|seconds| std::time::Duration::try_from_secs_f64(seconds).ok())
            .unwrap_or_default()
    }
}
