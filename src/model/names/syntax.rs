//! Small tests of text that the checks of several names share.

use crate::base::decode::InvalidValue;

pub(super) type Validity<T = ()> = Result<T, InvalidValue>;

/// Accepts `text` if `is_valid`, and otherwise says that it is not `what`.
pub(crate) fn require(is_valid: bool, text: &str, what: &str, help: &str) -> Validity {
    if is_valid {
        Ok(())
    } else {
        Err(InvalidValue::not_a(text, what, help))
    }
}

/// Whether `text` has only ASCII letters, digits and `others`.
pub(crate) fn is_made_of(text: &str, others: &[u8]) -> bool {
    text.bytes()
        .all(|b| b.is_ascii_alphanumeric() || others.contains(&b))
}

pub(super) fn has_alphanumeric_ends(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.ends_with(|c: char| c.is_ascii_alphanumeric())
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

pub(super) fn is_dns_label(text: &str) -> bool {
    text.len() <= 63
        && has_alphanumeric_ends(text)
        && text
            .bytes()
            .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

pub(super) fn is_dns_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}
