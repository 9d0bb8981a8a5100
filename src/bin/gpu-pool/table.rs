//! Lays rows out in columns.

use gpu_pool_composer::internal::printable;

/// Each column but the last is as wide as its widest cell.
pub fn table<const COLUMNS: usize>(rows: Vec<[String; COLUMNS]>) -> String {
    let rows = rows
        .into_iter()
        .map(|row| row.map(|cell| printable(&cell).into_owned()));
    let rows: Vec<[String; COLUMNS]> = rows.collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let mut table = String::new();
    for row in &rows {
        let cells = row.iter().zip(widths);
        let line: String = cells
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        table += line.trim_end();
        table.push('\n');
    }
    table
}
