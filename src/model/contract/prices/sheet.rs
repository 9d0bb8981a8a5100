//! Finds the table of prices in what a spreadsheet has saved: its separator, its columns and its
//! rows.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::cells;
use super::dollars::without_dollar_sign;
use crate::base::decode::InvalidValue;
use crate::base::findings::{Code, Report, list, quoted};
use crate::base::yaml::{Path, Span};
use crate::model::names::is_digits;

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const MOST_ROWS_ABOVE_HEADER: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Region,
    InstanceType,
    Price,
    AsOf,
    Currency,
}

impl Column {
    const ALL: [Self; 5] = [
        Self::Region,
        Self::InstanceType,
        Self::Price,
        Self::AsOf,
        Self::Currency,
    ];
    const REQUIRED: [Self; 3] = [Self::Region, Self::InstanceType, Self::Price];

    pub fn name(self) -> &'static str {
        match self {
            Self::Region => "region",
            Self::InstanceType => "instanceType",
            Self::Price => "usdPerHour",
            Self::AsOf => "asOf",
            Self::Currency => "currency",
        }
    }

    /// The positions of the titles that are its name, or else of those that say the same.
    fn positions_in(self, header: &StringRecord) -> Vec<usize> {
        let titles: Vec<String> = header.iter().map(letters_of).collect();
        let with = |says: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..titles.len()).filter(|it| says(&titles[*it])).collect()
        };
        let named = with(&|title| title.eq_ignore_ascii_case(self.name()));
        if !named.is_empty() {
            return named;
        }
        with(&|title| match self {
            Self::Region => matches!(title, "awsregion" | "regioncode"),
            Self::InstanceType => matches!(title, "instance" | "ec2instancetype"),
            Self::Price => {
                title.contains("usd") && (title.contains("hour") || title.contains("perh"))
            }
            Self::AsOf | Self::Currency => false,
        })
    }
}

/// `Price ($/h)` becomes `priceusdperh`. After a letter, as in `C$`, the sign is another dollar's.
fn letters_of(title: &str) -> String {
    let title = title
        .to_lowercase()
        .replace("us$", "usd")
        .replace('/', "per");
    let spelt = match title.split_once('$') {
        Some((before, _)) if before.ends_with(char::is_alphabetic) => title,
        _ => title.replace('$', "usd"),
    };
    spelt.matches(char::is_alphanumeric).collect()
}

pub(super) struct Sheet {
    pub separator: char,
    header: StringRecord,
    /// The position of each of [`Column::ALL`].
    positions: [Option<usize>; 5],
    below_header: Vec<StringRecord>,
}

impl Sheet {
    /// `None` if the text is empty, or its header has a fault.
    pub fn find_in(text: &str, report: &mut Report) -> Option<Self> {
        // The reader counts lines by their `\n`, and takes one after a `\r` for the next row's.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (separator, index) = locate_header(&text)?;
        let mut records = records(&text, separator);
        for above in records.by_ref().take(index) {
            if names_region_and_type(above.iter()) {
                let (message, help) = ("a price stands above the header", "move it below");
                report
                    .error(Code::InvalidValue, Path::ROOT, message)
                    .help(help)
                    .at(start_of(&above));
            }
        }
        let header = records.next().filter(|it| check_header(it, report))?;
        Some(Self {
            separator,
            positions: Column::ALL.map(|column| column.positions_in(&header).first().copied()),
            header,
            below_header: records.collect(),
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let row = |record| Row {
            sheet: self,
            record,
        };
        // Exports that were joined have a header each.
        let rows = self.below_header.iter().filter(|it| **it != self.header);
        rows.map(row)
    }
}

/// The separator under which a row names the most columns, and that row's index. So a title or a
/// `sep=` line above it needs no rule.
fn locate_header(text: &str) -> Option<(char, usize)> {
    let mut best: Option<(usize, char, usize)> = None;
    for separator in SEPARATORS {
        let first_rows = records(text, separator).take(MOST_ROWS_ABOVE_HEADER + 1);
        for (index, record) in first_rows.enumerate() {
            let is_named = |column: &&Column| !column.positions_in(&record).is_empty();
            let named = Column::REQUIRED.iter().filter(is_named).count();
            if named == Column::REQUIRED.len() {
                return Some((separator, index));
            }
            if best.is_none_or(|(most, ..)| named > most) {
                best = Some((named, separator, index));
            }
        }
    }
    best.map(|(_, separator, index)| (separator, index))
}

fn records(text: &str, separator: char) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .delimiter(separator as u8)
        .from_reader(text.as_bytes());
    // Text in memory, with rows of any length, gives the reader nothing to fail on.
    let records = reader.into_records().flatten();
    records.filter(|record| !record.as_slice().is_empty())
}

fn check_header(header: &StringRecord, report: &mut Report) -> bool {
    let counts = Column::REQUIRED.map(|column| (column, column.positions_in(header).len()));
    let Some((column, count)) = counts.into_iter().find(|(_, count)| *count != 1) else {
        return true;
    };
    let name = column.name();
    let (message, help) = match column {
        _ if count > 1 => (
            format!("{count} columns may be `{name}`"),
            "give that name to one of them only",
        ),
        Column::Price => (
            format!(
                "none of the columns {} says that it is in US dollars per hour",
                list(header.iter().take(12).map(quoted))
            ),
            "convert another currency or unit, and name the column `usdPerHour`",
        ),
        _ => (
            format!("no header names the column `{name}`"),
            "start with `region,instanceType,usdPerHour`, and separate cells by commas, \
             semicolons or tabs",
        ),
    };
    report
        .error(Code::MissingKey, Path::ROOT, message)
        .help(help)
        .at(start_of(header));
    false
}

fn start_of(record: &StringRecord) -> Span {
    Span {
        line: record.position().map_or(0, |it| it.line() as u32),
        column: 1,
        ..Span::of_file(0)
    }
}

/// Whether this text is a row of prices, under whichever separator and in whichever order.
fn names_region_and_type<'a>(texts: impl Iterator<Item = &'a str>) -> bool {
    let cells = texts.flat_map(|text| text.split(SEPARATORS));
    let cells: Vec<&str> = cells.map(|it| it.trim().trim_matches('"')).collect();
    cells.iter().any(|cell| cells::is_region(cell)) && cells.iter().any(|it| is_like_type(it))
}

/// Such as `g6.xlarge`, unlike `Total` or `0.85`.
fn is_like_type(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && cell.contains('.') && cell.contains(char::is_numeric)
}

pub(super) struct Row<'a> {
    sheet: &'a Sheet,
    record: &'a StringRecord,
}

impl<'a> Row<'a> {
    pub fn start(&self) -> Span {
        start_of(self.record)
    }

    pub fn cell(&self, column: Column) -> &'a str {
        self.cell_after(column, 0)
    }

    fn cell_after(&self, column: Column, steps: usize) -> &'a str {
        let position = self.sheet.positions[column as usize];
        let cell = position.and_then(|it| self.record.get(it + steps));
        cell.unwrap_or_default()
    }

    /// A row is passed over only if it is a total, or has nothing of a price. One with a slip must
    /// be refused.
    pub fn is_meant_as_price(&self) -> bool {
        if names_region_and_type(self.record.iter()) {
            return true;
        }
        let (region, instance_type) = (self.cell(Column::Region), self.cell(Column::InstanceType));
        if [region, instance_type]
            .join(" ")
            .to_lowercase()
            .contains("total")
        {
            return false;
        }
        // A footnote may name a size too, but it is one sentence.
        let text = self.record.as_slice().to_lowercase();
        let filled = self.record.iter().filter(|cell| !cell.is_empty()).count();
        let is_sentence = filled == 1 && !text.ends_with(char::is_numeric);
        cells::is_region(region)
            || (instance_type.starts_with(char::is_alphabetic)
                && instance_type.contains(char::is_numeric))
            || (!is_sentence && (text.contains("xlarge") || text.contains(".metal")))
    }

    /// Whether a quote that is not closed has taken in the rows below.
    pub fn holds_other_rows(&self) -> bool {
        let mut later_lines = self.record.iter().flat_map(|cell| cell.lines().skip(1));
        later_lines.any(|line| names_region_and_type(std::iter::once(line)))
    }

    /// Why its cells may not be those of the columns.
    pub fn misalignment(&self) -> Option<InvalidValue> {
        let mut beyond_header = self.record.iter().skip(self.sheet.header.len());
        let (message, help) = if beyond_header.any(|cell| !cell.is_empty()) {
            (
                "the row has more cells than there are columns",
                "write a price with a point, like `2.5`, and quote a cell that holds the separator",
            )
        } else if self.sheet.separator == ','
            && is_digits(without_dollar_sign(self.cell(Column::Price)))
            && is_digits(without_dollar_sign(self.cell_after(Column::Price, 1)))
        {
            (
                "this cell and the next may be one price with a decimal comma",
                "write a price with a point, like `2.5` or `2.0`",
            )
        } else {
            return None;
        };
        Some(InvalidValue::new(Code::InvalidValue, message, help))
    }

    /// The cell's value, or `None` and a finding.
    pub fn parse<T>(
        &self,
        column: Column,
        parse: impl FnOnce(&str) -> Result<T, InvalidValue>,
        report: &mut Report,
    ) -> Option<T> {
        let cell = self.cell(column);
        let parsed = match cell.contains(char::REPLACEMENT_CHARACTER) {
            true => Err(InvalidValue::new(
                Code::Encoding,
                "the cell has a character that is not UTF-8, such as another currency's sign",
                "save the file as UTF-8",
            )),
            false => parse(cell),
        };
        parsed.map_err(|it| self.refuse(column, it, report)).ok()
    }

    pub fn refuse(&self, column: Column, invalid: InvalidValue, report: &mut Report) {
        invalid.report(column.name(), report).at(self.start());
    }
}
