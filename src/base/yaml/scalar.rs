//! What YAML readers make of an unquoted scalar.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Typed {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// `.inf` or `.nan`, which JSON cannot carry.
    NotFinite,
    Text,
}

/// Types a bare scalar as the YAML 1.1 reader of Helm and kubectl does.
pub(crate) fn type_as_helm(text: &str) -> Typed {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Typed::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Typed::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Typed::Bool(false)
        }
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) => {
            Typed::Text
        }
        ".nan" | ".NaN" | ".NAN" => Typed::NotFinite,
        _ if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => Typed::NotFinite,
        _ if text.contains('_') && !text.starts_with('.') => number(&text.replace('_', "")),
        _ => number(text),
    }
}

/// Up to here, a 64-bit float has every whole number.
pub(crate) const EXACT_IN_A_FLOAT: u64 = 1 << 53;

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn number(text: &str) -> Typed {
    let body = unsigned(text);
    let (radix, digits) = match body.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if body.starts_with('0') => (8, body),
        _ => (10, body),
    };
    if let (Ok(magnitude), false) = (u64::from_str_radix(digits, radix), digits.starts_with('+')) {
        let value = if text.starts_with('-') {
            -i128::from(magnitude)
        } else {
            i128::from(magnitude)
        };
        return i64::try_from(value).map_or(Typed::Float(value as f64), Typed::Integer);
    }
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Typed::Float(value),
        _ => Typed::Text,
    }
}

/// Whether it is written as a whole number that 64 bits do not hold, so that reading it rounds it.
pub(super) fn is_inexact_integer(text: &str) -> bool {
    let is_hexadecimal = unsigned(text).to_ascii_lowercase().starts_with("0x");
    // A decimal with a leading zero, such as `089`, is read as a float too.
    matches!(type_as_helm(text), Typed::Float(value) if value.abs() >= EXACT_IN_A_FLOAT as f64)
        && (is_hexadecimal || !text.contains(['.', 'e', 'E']))
}

/// Whether Helm, kubectl or kustomize would turn this text into something else if it stood
/// unquoted.
pub(crate) fn is_retyped(text: &str) -> bool {
    let digits = |part: &str, lengths: &[usize]| {
        lengths.contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit())
    };
    let mut parts = text.splitn(3, '-');
    let is_date = [&[4][..], &[1, 2], &[1, 2]]
        .iter()
        .all(|lengths| parts.next().is_some_and(|p| digits(p, lengths)));
    is_date || type_as_helm(text) != Typed::Text
}

/// Whether every YAML 1.1 and 1.2 reader takes this for the same text when it is written unquoted
/// in a block.
pub(super) fn is_safe_bare(text: &str) -> bool {
    let bytes = text.as_bytes();
    let plain = |b: &u8| {
        b.is_ascii_alphanumeric() || matches!(b, b'-' | b'.' | b'/' | b'_' | b':' | b'@' | b'+')
    };
    if !bytes.iter().all(plain) || text.ends_with(':') {
        return false;
    }
    match bytes.first() {
        Some(b'a'..=b'z' | b'A'..=b'Z') => {
            const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
            text.len() > 5 || !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
        }
        Some(b'0'..=b'9') => {
            // Letters that occur in no number and no timestamp, as in `10m` or `2xlarge`.
            let has_word_letter = bytes
                .iter()
                .any(|b| matches!(b.to_ascii_lowercase(), b'g'..=b'n' | b'q'..=b's'));
            let is_version = bytes.iter().all(|b| matches!(b, b'0'..=b'9' | b'.'))
                && text.matches('.').count() > 1;
            has_word_letter || is_version
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_scalars_get_the_types_measured_on_helm() {
        let integers = [
            ("0123", 83),
            ("0o17", 15),
            ("0b11", 3),
            ("0x1F", 31),
            ("1_000", 1000),
            ("+1", 1),
            ("-0", 0),
        ];
        for (text, value) in integers {
            assert_eq!(type_as_helm(text), Typed::Integer(value), "{text}");
        }
        for (text, value) in [
            ("0189", 189.0),
            ("1e3", 1000.0),
            ("1.30", 1.3),
            ("1.", 1.0),
            (".5", 0.5),
        ] {
            assert_eq!(type_as_helm(text), Typed::Float(value), "{text}");
        }
        for text in [
            "1:30",
            "=",
            "<<",
            "yEs",
            "12e4567",
            "1.30.2",
            "500m",
            "1Gi",
            "2026-01-01",
            "-inf",
            "0x",
            "0x+1",
        ] {
            assert_eq!(type_as_helm(text), Typed::Text, "{text}");
        }
        assert_eq!(type_as_helm("OFF"), Typed::Bool(false));
        assert_eq!(type_as_helm("-.inf"), Typed::NotFinite);
    }
}
