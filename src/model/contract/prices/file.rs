//! Reads a caller's own prices from a CSV file.

use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::lookup::{OwnPrice, Prices};
use super::table::LISTINGS;
use crate::base::decode::InvalidValue;
use crate::base::findings::{Code, Findings, Report, counted, list, nearest};
use crate::base::yaml::{Path, Source, Span};
use crate::model::contract::{Accelerator, Size};
use crate::model::names::{Amount, Region};

const REGION: &str = "region";
const INSTANCE_TYPE: &str = "instanceType";
const USD_PER_HOUR: &str = "usdPerHour";
const AS_OF: &str = "asOf";
/// AWS has far fewer regions than would fill this, with 31 instance types in each.
const MOST_PRICES: usize = 5_000;
/// AWS's regions of which the table knows nothing.
const UNLISTED_REGIONS: [&str; 9] = [
    "ap-east-2",
    "ap-southeast-6",
    "ap-southeast-7",
    "cn-north-1",
    "cn-northwest-1",
    "eusc-de-east-1",
    "mx-central-1",
    "us-gov-east-1",
    "us-gov-west-1",
];

impl Prices {
    /// Your own prices, laid over the compiled-in ones.
    ///
    /// The file is CSV, with the columns `region`, `instanceType`, `usdPerHour` and optionally
    /// `asOf`. Other columns are skipped. So are the rows of other instance families, with a
    /// [warning](Self::warning).
    ///
    /// # Errors
    ///
    /// Returns every faulty row, with its line.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::contract::{Accelerator, Prices, Size};
    ///
    /// let file = "region,instanceType,usdPerHour\neu-west-3,g6.xlarge,0.85\n";
    /// let prices = Prices::read(&Source::new("rates.csv", file))?;
    ///
    /// let row = prices.size_row(Accelerator::L4, Size::Xlarge, Some(&"eu-west-3".parse()?));
    /// assert_eq!(row.expect("g6 has this size").price_per_hour_usd, Some(0.85));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(source: &Source) -> Result<Self, Findings> {
        let mut report = Report::default();
        let own = match source.decoded(0) {
            Ok(text) => read_rows(text, &mut report),
            Err(error) => {
                report.push(error.into());
                Vec::new()
            }
        };
        if own.is_empty() && !report.has_errors() {
            let message = "the file has no price for an instance type that a pool can have";
            report
                .error(Code::EmptyInput, Path::ROOT, message)
                .help("add a row such as `eu-central-1,g6.xlarge,0.85`")
                .at(Span::of_file(0));
        }
        let warnings = report.conclude(std::slice::from_ref(source))?;
        let own_source = match source.name() {
            "" => "your own price".into(),
            name => format!("your own price in {name}").into(),
        };
        Ok(Self {
            own: own.into(),
            own_source,
            warning: warnings.into_iter().next().map(Arc::new),
        })
    }
}

fn read_rows(text: &str, report: &mut Report) -> Vec<OwnPrice> {
    // The reader counts lines by their `\n`, and takes one after a `\r` for the next row's.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    // Text in memory, with rows of any length, gives the reader nothing to fail on.
    let records = reader.records().flatten();
    let mut records = records.filter(|record| !record.as_slice().is_empty());
    let Some(header) = records.next().filter(|record| check_header(record, report)) else {
        return Vec::new();
    };
    let mut prices: Vec<OwnPrice> = Vec::new();
    let mut skipped = Vec::new();
    for record in records {
        let mut row = PriceRow {
            header: &header,
            record: &record,
            report,
        };
        if !row.is_well_formed() {
            continue;
        }
        let price = match row.parse(INSTANCE_TYPE, instance_type) {
            Some(Some(instance)) => row.price(instance),
            Some(None) => {
                skipped.push(start_of(&record));
                None
            }
            None => None,
        };
        let Some(price) = price else { continue };
        if prices.len() == MOST_PRICES {
            let message = format!("the file has more than {MOST_PRICES} prices");
            let help = "keep the regions that you use";
            row.refuse(REGION, InvalidValue::new(Code::InputLimit, message, help));
            break;
        }
        if prices
            .iter()
            .any(|entry| entry.instance == price.instance && entry.region == price.region)
        {
            let message = "an earlier row has this type in this region";
            row.refuse(
                INSTANCE_TYPE,
                InvalidValue::new(Code::DuplicateItem, message, "keep one"),
            );
        }
        prices.push(price);
    }
    if let Some(first) = skipped.first() {
        let families = list(
            Accelerator::ALL
                .iter()
                .map(|accelerator| accelerator.family()),
        );
        let message = format!(
            "skipped {}, from this one on, for other instance families than {families}",
            counted(skipped.len(), "row")
        );
        report
            .warning(Code::RowsSkipped, INSTANCE_TYPE, message)
            .at(*first);
    }
    prices
}

fn start_of(record: &StringRecord) -> Span {
    Span {
        line: record.position().map_or(0, |it| it.line() as u32),
        column: 1,
        ..Span::of_file(0)
    }
}

fn positions_of(column: &str, header: &StringRecord) -> impl Iterator<Item = usize> {
    (0..header.len()).filter(|index| header[*index].eq_ignore_ascii_case(column))
}

fn check_header(header: &StringRecord, report: &mut Report) -> bool {
    let columns = [REGION, INSTANCE_TYPE, USD_PER_HOUR];
    let faulty = columns
        .iter()
        .find(|column| positions_of(column, header).count() != 1);
    if let Some(column) = faulty {
        let message = format!("the first row must name the column `{column}`, once");
        let help = format!(
            "start with `{}`, and separate cells by commas",
            columns.join(",")
        );
        report
            .error(Code::MissingKey, Path::ROOT, message)
            .help(help)
            .at(start_of(header));
    }
    faulty.is_none()
}

struct PriceRow<'a> {
    header: &'a StringRecord,
    record: &'a StringRecord,
    report: &'a mut Report,
}

impl<'a> PriceRow<'a> {
    /// Whether its cells surely are those of the columns, and of no other row.
    fn is_well_formed(&mut self) -> bool {
        let cells = || self.record.iter();
        let is_digits = |cell: &str| !cell.is_empty() && cell.bytes().all(|b| b.is_ascii_digit());
        let after_price =
            positions_of(USD_PER_HOUR, self.header).find_map(|it| cells().nth(it + 1));
        let holds_rows = |cell: &str| cell.lines().skip(1).any(|it| it.matches(',').count() >= 2);
        let (message, help) = if cells().any(holds_rows) {
            (
                "a quote in this row is not closed, so it takes in the rows below",
                "close the quote, or remove it",
            )
        } else if cells().skip(self.header.len()).any(|it| !it.is_empty()) {
            (
                "the row has more cells than there are columns",
                "write a price with a point, like `2.5`",
            )
        } else if is_digits(self.cell(USD_PER_HOUR)) && after_price.is_some_and(is_digits) {
            (
                "this cell and the next may be one price with a decimal comma",
                "write a price with a point, like `2.5` or `2.0`",
            )
        } else {
            return true;
        };
        let invalid = InvalidValue::new(Code::InvalidValue, message, help);
        self.refuse(USD_PER_HOUR, invalid);
        false
    }

    fn price(&mut self, instance: (Accelerator, Size)) -> Option<OwnPrice> {
        let region = self.parse(REGION, region);
        let price = self.parse(USD_PER_HOUR, str::parse::<Amount>);
        Some(OwnPrice {
            region: region?,
            instance,
            usd_per_hour: price?.get(),
            as_of: Some(self.cell(AS_OF).into()).filter(|text: &String| !text.is_empty()),
        })
    }

    fn cell(&self, column: &str) -> &'a str {
        let cell = positions_of(column, self.header).find_map(|it| self.record.get(it));
        cell.unwrap_or_default()
    }

    fn parse<T>(
        &mut self,
        column: &'static str,
        parse: fn(&str) -> Result<T, InvalidValue>,
    ) -> Option<T> {
        parse(self.cell(column))
            .map_err(|invalid| self.refuse(column, invalid))
            .ok()
    }

    fn refuse(&mut self, column: &'static str, invalid: InvalidValue) {
        invalid
            .report(column, self.report)
            .at(start_of(self.record));
    }
}

/// A mistyped region still has the form of one, and its prices would never be used.
fn region(text: &str) -> Result<Region, InvalidValue> {
    let known = || {
        LISTINGS
            .iter()
            .map(|entry| entry.region)
            .chain(UNLISTED_REGIONS)
    };
    let region = text.parse()?;
    if known().any(|it| it == text) {
        return Ok(region);
    }
    let help = match nearest(text, known()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "write it like `eu-central-1`, or remove the row".into(),
    };
    Err(InvalidValue::not_a(text, "a known AWS region", help))
}

/// `None` for a type of a family that no pool runs on.
fn instance_type(text: &str) -> Result<Option<(Accelerator, Size)>, InvalidValue> {
    let Some((family, size)) = text.split_once('.') else {
        return Err(InvalidValue::not_a(
            text,
            "an instance type",
            "write it like `g6.xlarge`",
        ));
    };
    let mut accelerators = Accelerator::ALL.iter();
    let Some(&accelerator) =
        accelerators.find(|accelerator| accelerator.family().eq_ignore_ascii_case(family))
    else {
        return Ok(None);
    };
    let size = size.parse()?;
    accelerator.require_size(size)?;
    Ok(Some((accelerator, size)))
}
