//! Reads a price as a spreadsheet shows it, such as `0.85`, `0,85` or `$0.85`.

use crate::base::decode::InvalidValue;
use crate::base::findings::{Code, quoted};
use crate::model::names::{Amount, is_digits};

const DOLLAR_SIGNS: [&str; 3] = ["US$", "USD", "$"];
const OTHER_SIGNS: [char; 7] = ['€', '£', '¥', '₹', '₩', '₽', '$'];
const PER_HOUR: [&str; 3] = ["/hour", "/hr", "/h"];

/// Which marks stand before the decimals in one file. That tells how to read a price like `1,006`.
pub(super) struct DecimalMarks {
    comma: bool,
    point: bool,
}

impl DecimalMarks {
    /// The prices that can be read in only one way decide. Without any, it is the point, and
    /// between semicolons the comma too: a spreadsheet takes those where commas mark decimals.
    pub fn of<'a>(prices: impl Iterator<Item = &'a str>, separator: char) -> Self {
        let (mut has_comma, mut has_point) = (false, false);
        for number in prices.map(without_dollar_sign) {
            if !may_have_thousands(number) && amount(number).is_some() {
                has_comma |= number.contains(',');
                has_point |= number.contains('.');
            }
        }
        Self {
            comma: (has_comma || separator == ';') && !has_point,
            point: !has_comma,
        }
    }

    pub fn dollars(&self, cell: &str) -> Result<f64, InvalidValue> {
        refuse_other_currency(cell)?;
        let number = without_dollar_sign(cell);
        let has_decimals = if number.contains(',') {
            self.comma
        } else {
            self.point
        };
        if may_have_thousands(number) && !has_decimals {
            let (decimal, whole) = (number.replace(',', "."), number.replace([',', '.'], ""));
            let message = format!("{} could be read as {decimal} or as {whole}", quoted(cell));
            let help = format!("write it with four decimals, as `{decimal}0`");
            return Err(InvalidValue::new(Code::InvalidValue, message, help));
        }
        amount(number).ok_or_else(|| {
            let help = "write it like `0.85`, without a separator of thousands";
            InvalidValue::not_a(cell, "a price from 0 to a million", help)
        })
    }
}

fn amount(number: &str) -> Option<f64> {
    number.replace(',', ".").parse().map(Amount::get).ok()
}

/// Such as `1,006`: up to three digits without a leading zero, a mark, and three more.
fn may_have_thousands(number: &str) -> bool {
    number
        .split_once([',', '.'])
        .is_some_and(|(before, after)| {
            matches!((before.len(), after.len()), (1..=3, 3))
                && !before.starts_with('0')
                && is_digits(before)
                && is_digits(after)
        })
}

pub(super) fn without_dollar_sign(cell: &str) -> &str {
    let per_hour = PER_HOUR.iter().find_map(|unit| cell.strip_suffix(unit));
    let price = per_hour.unwrap_or(cell).trim();
    let without = |sign: &&str| price.strip_prefix(sign).or(price.strip_suffix(sign));
    DOLLAR_SIGNS
        .iter()
        .find_map(without)
        .unwrap_or(price)
        .trim()
}

/// A currency shows by its sign or by a code like `EUR`. So does another dollar, such as `C$`.
pub(super) fn refuse_other_currency(cell: &str) -> Result<(), InvalidValue> {
    let rest = without_dollar_sign(cell);
    let unit =
        rest.trim_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || ",.".contains(c));
    let is_code = unit.len() == 3 && unit.bytes().all(|b| b.is_ascii_uppercase());
    if (is_code && unit != "USD") || unit.ends_with(OTHER_SIGNS) {
        return Err(other_currency(cell));
    }
    Ok(())
}

/// For the cell of a column that names the currency.
pub(super) fn require_dollars(cell: &str) -> Result<(), InvalidValue> {
    match without_dollar_sign(&cell.to_ascii_uppercase()) {
        "" => Ok(()),
        _ => Err(other_currency(cell)),
    }
}

fn other_currency(cell: &str) -> InvalidValue {
    let message = format!("{} names another currency than US dollars", quoted(cell));
    let help = "convert the prices, since they are compared with AWS's";
    InvalidValue::new(Code::InvalidValue, message, help)
}
