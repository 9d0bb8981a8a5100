//! Reads a caller's own prices from a CSV file.

use std::sync::Arc;

use super::cells;
use super::dollars::{self, DecimalMarks};
use super::lookup::{OwnPrice, Prices};
use super::sheet::{Column, Row, Sheet};
use crate::base::decode::InvalidValue;
use crate::base::findings::{Code, Draft, Findings, Report, counted, list};
use crate::base::yaml::{Path, Source, Span};
use crate::model::contract::{Accelerator, Size};

/// AWS has far fewer regions than would fill this, with 31 instance types in each.
const MOST_ROWS: usize = 5_000;
/// How a file of Excel, LibreOffice or Numbers begins, and one of Excel before 2007.
const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];

impl Prices {
    /// Your own prices, laid over the compiled-in ones.
    ///
    /// The file is CSV as a spreadsheet saves it, with the columns `region`, `instanceType`,
    /// `usdPerHour` and optionally `asOf`. Other columns, titles and totals are skipped. So are the
    /// rows of other instance families, with a [warning](Self::warning). It may have 5,000 rows
    /// beside those.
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
        let own = read_file(source, &mut report).unwrap_or_default();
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

fn read_file(source: &Source, report: &mut Report) -> Option<Vec<OwnPrice>> {
    let bytes = source.bytes();
    if WORKBOOK_STARTS.iter().any(|start| bytes.starts_with(start)) {
        report
            .error(Code::Encoding, Path::ROOT, "the file is a workbook")
            .help("save its sheet of prices as CSV")
            .at(Span::of_file(0));
        return None;
    }
    let text = source.lossy_text(0);
    let text = text.map_err(|error| report.push(Draft::from(error))).ok()?;
    Some(read_rows(&Sheet::find_in(&text, report)?, report))
}

fn read_rows(sheet: &Sheet, report: &mut Report) -> Vec<OwnPrice> {
    let written = sheet.rows().map(|row| row.cell(Column::Price));
    let marks = DecimalMarks::of(written, sheet.separator);
    let (mut prices, mut skipped) = (Vec::<OwnPrice>::new(), Vec::new());
    let mut counted_rows = 0;
    for row in sheet.rows() {
        let instance = match read_instance(&row, report) {
            Reading::NoPrice => continue,
            Reading::OtherFamily => {
                skipped.push(row.start());
                continue;
            }
            Reading::Faulty => None,
            Reading::Of(instance) => Some(instance),
        };
        counted_rows += 1;
        if counted_rows > MOST_ROWS {
            let message = format!("the file has more than {MOST_ROWS} rows of prices");
            let invalid = InvalidValue::new(Code::InputLimit, message, "keep those that you use");
            row.refuse(Column::Region, invalid, report);
            break;
        }
        let Some(price) = instance.and_then(|it| read_price(&row, it, &marks, report)) else {
            continue;
        };
        if prices
            .iter()
            .any(|entry| entry.instance == price.instance && entry.region == price.region)
        {
            let message = "an earlier row has this type in this region";
            let invalid = InvalidValue::new(Code::DuplicateItem, message, "keep one");
            row.refuse(Column::InstanceType, invalid, report);
        }
        prices.push(price);
    }
    if let Some(first) = skipped.first() {
        let families = list(Accelerator::ALL.iter().map(|it| it.family()));
        let message = format!(
            "skipped {}, from this one on, for other instance families than {families}",
            counted(skipped.len(), "row")
        );
        report
            .warning(Code::RowsSkipped, Column::InstanceType.name(), message)
            .at(*first);
    }
    prices
}

/// What a row is about.
enum Reading {
    Of((Accelerator, Size)),
    OtherFamily,
    /// It is a total, a footnote or the like.
    NoPrice,
    Faulty,
}

fn read_instance(row: &Row<'_>, report: &mut Report) -> Reading {
    if row.holds_other_rows() {
        let message = "a quote in this row is not closed, so it takes in the rows below";
        let invalid =
            InvalidValue::new(Code::InvalidValue, message, "close the quote, or remove it");
        row.refuse(Column::Price, invalid, report);
        return Reading::Faulty;
    }
    if !row.is_meant_as_price() {
        // A row of units, or a total, may be all that names the currency.
        let in_dollars = row.parse(Column::Price, dollars::refuse_other_currency, report);
        return in_dollars.map_or(Reading::Faulty, |()| Reading::NoPrice);
    }
    if let Some(invalid) = row.misalignment() {
        row.refuse(Column::Price, invalid, report);
        return Reading::Faulty;
    }
    match row.parse(Column::InstanceType, cells::instance_type, report) {
        Some(Some(instance)) => Reading::Of(instance),
        Some(None) => Reading::OtherFamily,
        None => Reading::Faulty,
    }
}

fn read_price(
    row: &Row<'_>,
    instance: (Accelerator, Size),
    marks: &DecimalMarks,
    report: &mut Report,
) -> Option<OwnPrice> {
    let region = row.parse(Column::Region, cells::region, report);
    let price = row.parse(Column::Price, |cell| marks.dollars(cell), report);
    let currency = row.parse(Column::Currency, dollars::require_dollars, report);
    let as_of = row.parse(Column::AsOf, |cell| Ok(cell.to_owned()), report);
    Some(OwnPrice {
        region: region?,
        instance,
        usd_per_hour: currency.and(price)?,
        as_of: as_of.filter(|text| !text.is_empty()),
    })
}
