//! The table of prices and offerings, and a caller's own.

use gpu_pool_composer::contract::{Accelerator, Prices, Size, SizeRow};
use gpu_pool_composer::{Findings, Source};
use serde_json::json;

use crate::support::*;

const HEADER: &str = "region,instanceType,usdPerHour";

fn row(prices: &Prices, size: Size, region: &str) -> SizeRow {
    prices
        .size_row(Accelerator::L4, size, Some(&region.parse().unwrap()))
        .unwrap()
}

fn own(content: impl AsRef<[u8]>) -> Result<Prices, Findings> {
    Prices::read(&Source::new("rates.csv", content))
}

#[test]
fn a_row_has_cluster_managers_fields() {
    let mut row = json!(row(
        &own(format!(
            "{HEADER},asOf\neu-central-1,g6.8xlarge,2.5,2026-01-01"
        ))
        .unwrap(),
        Size::Xlarge8,
        "eu-central-1"
    ));
    let regions = row.as_object_mut().unwrap().remove("offeredIn").unwrap();
    assert!(regions.as_array().unwrap().contains(&json!("eu-central-1")));
    assert_eq!(
        row,
        json!({
            "accelerator": "nvidia-l4", "instanceType": "g6.8xlarge", "size": "8xlarge", "vcpu": 32, "memoryGiB": 128,
            "gpus": 1, "gpuMemoryGiB": 24, "usableVcpu": 31, "usableMemoryGiB": 115.17, "computeCapability": "8.9",
            "instanceStoreDisks": 2, "instanceStoreDiskGB": 450, "instanceStoreGB": 900, "offered": true,
            "pricePerHourUSD": 2.5, "priceSource": "your own price in rates.csv", "priceAsOf": "2026-01-01",
        })
    );
}

#[test]
fn another_regions_price_never_stands_in() {
    let prices = own(format!("{HEADER}\neu-central-1,g6.xlarge,0.5")).unwrap();
    for (region, offered, note) in [
        (
            "ca-west-1",
            Some(false),
            "g6.xlarge is not offered in ca-west-1",
        ),
        (
            "eu-central-9",
            None,
            "the table has no price for g6.xlarge in eu-central-9",
        ),
    ] {
        let row = row(&prices, Size::Xlarge, region);
        assert_eq!(
            (row.price_per_hour_usd, row.price_source, row.offered),
            (None, None, offered)
        );
        assert_eq!(row.price_note.unwrap(), note);
    }
}

#[test]
fn own_prices_lie_over_the_list_and_tell_a_newer_offering() {
    let prices = own(format!(
        "{HEADER}\nca-west-1,g6.xlarge,0.5\neu-central-1,g6.xlarge,0.25\neu-central-1,m5.large,0.1"
    ))
    .unwrap();
    assert_eq!(row(&prices, Size::Xlarge, "ca-west-1").offered, Some(true));
    assert_eq!(
        row(&prices, Size::Xlarge, "eu-central-1").price_per_hour_usd,
        Some(0.25)
    );
    let listed = row(&prices, Size::Xlarge2, "eu-central-1");
    assert_eq!(
        listed,
        row(&Prices::default(), Size::Xlarge2, "eu-central-1")
    );
    assert!(
        listed.price_source.unwrap().contains("EU (Frankfurt)") && listed.price_as_of.is_some()
    );
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_gives_the_same_prices() {
    let headers = [
        ["region", "instanceType", "usdPerHour", "note"],
        [" Region", "Instance Type", "USD per hour ", "Geändert"],
        ["AWS_REGION", "instance-type", "Price ($/h)", ""],
    ];
    let prices = [
        ["0.85", "1.025"],
        ["0,85", "1,025"],
        ["$0.85", "$ 1.025/hr"],
        ["0,850\u{a0}USD", "US$1,025"],
        ["8.5E-01", "1.0250"],
    ];
    let surroundings = [
        ("", ""),
        ("sep=|\n", "|||\n"),
        (
            "Rates for g6.xlarge, agreed in eu-central-1|||\n|||\n",
            "Total||1.875|\n",
        ),
        (
            "# Exported: 2026-11-30\nWhere||How much|\n",
            "eu-central-1|Subtotal|1,875\n\nThe g6.xlarge is reserved.\n",
        ),
    ];
    let clean = own(format!(
        "{HEADER}\neu-central-1,g6.xlarge,0.85\nus-east-1,g5.2xlarge,1.025"
    ))
    .unwrap();
    for separator in [",", ";", "\t"] {
        let line = |cells: [&str; 4]| {
            let quoted = |cell: &str| match cell.contains([',', ';', '\n']) {
                true => format!("\"{cell}\""),
                false => cell.into(),
            };
            cells.map(quoted).join(separator) + "\n"
        };
        for header in headers {
            for [first, second] in prices {
                for (above, below) in surroundings {
                    let text = above.replace('|', separator)
                        + &line(header)
                        + &line([
                            "eu-central-1",
                            "g6.xlarge",
                            first,
                            "Zürich,\nor, if not; Bern, too",
                        ])
                        + &line(["US-EAST-1 ", "G5.2xlarge", second, ""])
                        + &below.replace('|', separator);
                    for file in saved(&text) {
                        assert_eq!(
                            own(file).unwrap_or_else(|it| panic!("{text}{it}")),
                            clean,
                            "{text}"
                        );
                    }
                }
            }
        }
    }
}

/// In each encoding, with each kind of line end.
fn saved(text: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let plain_spaces = text.replace('\u{a0}', " ");
    [
        text.trim_end().into(),
        text.replace('\n', "\r").into(),
        encoding_rs::WINDOWS_1252.encode(&plain_spaces).0.into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into(),
    ]
}

#[test]
fn columns_may_stand_in_any_order_and_exports_may_be_joined() {
    let header = "List USD per hour;usdPerHour;Currency;InstanceType;Region";
    let file = format!(
        "{header}\n9;1,006;usd;g6.xlarge;eu-west-3\n{header}\n9;1,222;;g6.2xlarge;eu-west-3"
    );
    let prices = own(file).unwrap();
    let price = |size| row(&prices, size, "eu-west-3").price_per_hour_usd.unwrap();
    assert_eq!([Size::Xlarge, Size::Xlarge2].map(price), [1.006, 1.222]);
}

#[test]
fn what_is_not_surely_dollars_per_hour_is_refused_with_its_cause() {
    let priced = |price: &str| format!("{HEADER}\neu-central-1,g6.xlarge,{price}").into_bytes();
    let titled = |title: &str, cells: &str| {
        format!("region,instanceType,{title}\neu-central-1,g6.xlarge,{cells}").into_bytes()
    };
    let many: String = (0..5001).map(|_| "\nus-east-1,g6.xlarge,1").collect();
    for (file, words) in [
        (priced("€0.85"), "another currency"),
        (priced("\"0,85 EUR\""), "another currency"),
        (priced("C$0.85"), "another currency"),
        (priced("0.85\n,,CHF"), "another currency"),
        ([priced("0.85 "), vec![0x80]].concat(), "not UTF-8"),
        (
            titled("usdPerHour,Currency", "0.85,EUR"),
            "another currency",
        ),
        (
            titled("EUR per hour", "0.85"),
            "\"EUR per hour\" says that it is in US dollars per hour",
        ),
        (titled("C$/h", "0.85"), "US dollars per hour"),
        (titled("USD per month", "620"), "US dollars per hour"),
        (
            titled("List $/h,Our $/h", "1,2"),
            "2 columns may be `usdPerHour`",
        ),
        (priced("\"1,006\""), "could be read as 1.006 or as 1006"),
        (
            priced("1.006\nus-east-1,g6.xlarge,\"0,85\""),
            "could be read as 1.006 or as 1006",
        ),
        (
            format!("{HEADER}\nus-east-1;g6.xlarge;1,006\nus-east-1;g5.xlarge;0.5")
                .replacen(',', ";", 2)
                .into(),
            "could be read",
        ),
        (priced("\"1,006.50\""), "separator of thousands"),
        (priced("$0,85"), "more cells"),
        (
            priced("1\nus-east-1;g6.xlarge;2"),
            "is not an instance type",
        ),
        (
            priced("1\nus-east-1 g6.xlarge,2"),
            "is not an instance type",
        ),
        (
            priced("1\nus-east-1 g6.xlarge 2"),
            "is not an instance type",
        ),
        (
            priced("1\nus-east-1;g6.xlarge;2;total rate"),
            "is not an instance type",
        ),
        (priced("1\nus-east-1,,2"), "is not an instance type"),
        (priced("1\nVirginia,g6xlarge,2"), "is not an instance type"),
        (
            [b"us-east-1,g6.xlarge,2\n".to_vec(), priced("1")].concat(),
            "above the header",
        ),
        (b"PK\x03\x04\x14\0\x06\0".to_vec(), "as CSV"),
        (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0".to_vec(), "as CSV"),
        (
            HEADER.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "NUL",
        ),
        (format!("{HEADER}{many}").into(), "more than 5000 rows"),
    ] {
        let findings = own(&file).unwrap_err();
        let last = findings.last().unwrap().to_string();
        assert!(last.contains(words), "want {words}: {last}");
    }
}

#[test]
fn every_faulty_row_is_named_with_its_line() {
    let rows = [
        HEADER,
        "Frankfurt,g6.xlarge,€1",
        "eu-central-1,g6.metal,1",
        "eu-central-1,g6.xlarge,0,85",
        "eu-central-1,g6.xlarge,-1",
        "eu-central-1,g6.xlarge,NaN",
        "eu-central-1,g6.xlarge",
        "eu-central-1,g6,1",
        "eu-central-1,g5.xlarge,1",
        "eu-central-1,g5.xlarge,2",
    ];
    for end in ["\n", "\r\n"] {
        let findings = own(rows.join(end)).unwrap_err();
        let lines: Vec<_> = findings.iter().map(|it| it.line.unwrap()).collect();
        assert_eq!(lines, [2, 2, 3, 4, 5, 6, 7, 8, 10], "{findings}");
    }
    let spaces = own(HEADER.replace(',', " ")).unwrap_err();
    assert!(spaces.to_string().contains("separate cells by commas"));
    for empty in [
        String::new(),
        HEADER.into(),
        format!("{HEADER}\nus-east-1,m5.large,1"),
    ] {
        assert_eq!(brief(&own(empty).unwrap_err())[0], "error empty-input");
    }
}

#[test]
fn a_row_that_could_be_read_in_two_ways_is_refused() {
    for (rows, words) in [
        ("eu-central-1,g6.xlarge,0,85", "decimal comma"),
        ("eu-central-1,g6.xlarge,12,5,", "decimal comma"),
        (
            "eu-central-1,g6.xlarge,1.0,\"May\neu-west-2,g6.xlarge,1.1",
            "not closed",
        ),
        (
            "eu-central-1,m5.large,\"1\neu-west-2,g6.xlarge,1.1\neu-north-1,g6.xlarge,1\"",
            "not closed",
        ),
        ("eu-centrl-1,g6.xlarge,0.85", "did you mean `eu-central-1`"),
        ("eu-central-9,g6.xlarge,0.85", "not a known AWS region"),
    ] {
        let file = format!("{HEADER},asOf\nus-east-1,g5.xlarge,1\n{rows}\n");
        let findings = own(file).unwrap_err();
        assert_eq!(
            (findings.len(), findings[0].line),
            (1, Some(3)),
            "{findings}"
        );
        assert!(findings.to_string().contains(words), "{findings}");
    }
}

#[test]
fn a_result_says_how_many_rows_were_skipped() {
    let rows = "us-east-1,m5.large,1\nmx-central-1,g6.xlarge,2\nus-east-1,gb.xlarge,3";
    let prices = own(format!("{HEADER}\n{rows}")).unwrap();
    let composition = composed(&request(json!({}))).with_prices(&prices);
    let [warning] = &composition.warnings()[..] else {
        panic!("{}", composition.warnings());
    };
    assert!(warning.message.starts_with("skipped 2 rows") && warning.line == Some(2));
}
